"""What Sphinx and Markdown make of a docstring, white space aside."""

import inspect
import re
from functools import cache

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from markdown_it import MarkdownIt
from sphinx.ext.napoleon import Config, GoogleDocstring, NumpyDocstring

_ROLE = re.compile(r":(?:[\w-]+:)+`")
_VERSION_NOTE = re.compile(r"\.\. (?:version\w+|deprecated|seealso|todo|attribute|method)::")
_CODE = re.compile(r"\.\. (?:code-block|sourcecode|testcode|doctest)::.*")


@cache
def _settings():
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = False
    settings.syntax_highlight = "none"
    return settings


def by_sphinx(docstring):
    lines = [*inspect.cleandoc(docstring).split("\n"), ""]
    for style in (NumpyDocstring, GoogleDocstring):
        lines = style(lines, Config()).lines()
    # Sphinx's own roles and directives, as the nearest ones that docutils has.
    text = _ROLE.sub(":literal:`", "\n".join(lines))
    text = _CODE.sub(".. code::", _VERSION_NOTE.sub(".. note::", text))
    document = utils.new_document("docstring", _settings())
    rst.Parser().parse(text, document)
    return _shape(document)


def _shape(node):
    if isinstance(node, nodes.Text):
        return " ".join(node.split())
    if isinstance(node, nodes.system_message):
        return "problem", node["level"]
    if isinstance(node, nodes.literal_block | nodes.doctest_block | nodes.math_block):
        return node.tagname, node.astext()
    children = [_shape(child) for child in node.children]
    return (
        node.tagname,
        node.get("refuri"),
        [child for child in children if child != ("problem", 1)],
    )


def by_markdown(docstring):
    html = MarkdownIt().enable("table").render(inspect.cleandoc(docstring))
    pieces = re.split(r"(?s)(<pre>.*?</pre>)", html)
    return [piece if piece.startswith("<pre>") else piece.split() for piece in pieces]
