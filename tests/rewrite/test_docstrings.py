"""Wrapping docstrings, against the real ruff, docutils with napoleon, and a Markdown parser."""

import ast
import random
import textwrap
from collections import Counter

import pytest

from ruffshift.reformat import ast_compare
from ruffshift.reformat.docstring_wrap import DocstringWrapper
from ruffshift.reformat.proof import Fix, History, UnprovenError, prove
from ruffshift.workspace.tree import Checkout
from tests.rewrite.rendering import by_markdown, by_sphinx
from tests.rewrite.tools import Project

LONG = "The parcel goes by freight when it weighs too much for the van."


class Docs(Project):
    """A project of 50 columns."""

    def __init__(self, root, settings="", files=("docs/conf.py",)):
        super().__init__(root, f"line-length = 50\n{settings}")
        self.wrapper = DocstringWrapper(Checkout(self.root, frozenset(files)))
        self.rules = self.config.get("lint.select", [])

    def long_rows(self, text):
        return [finding.row for finding in self.check(text, "--select=E501")]

    def wrap(self, text):
        rows = self.long_rows(text)
        arguments = ("a.py", text, rows, self.config, self.rules)
        new = self.wrapper.rewrapped(*arguments)
        assert len(self.long_rows(new)) == len(rows) - len(self.wrapper.fitted_rows(*arguments))
        assert ast_compare.compare("a.py", text, new, rewrapped=True) == ast_compare.SAME
        if self.format(text) == text:
            assert self.format(new) == new
        return new


def function(body):
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f'def ship():\n    """Ship it.\n\n{body}\n    """\n'


def sides(diff):
    """The text before and after a change that is written as a diff."""
    lines = textwrap.dedent(diff).strip("\n").split("\n")
    return ["".join(f"{line[1:]}\n" for line in lines if line[:1] != other) for other in "+-"]


WRAPPED = {
    "the spill joins its sentence, and no more": """
        -The parcel goes by freight when it weighs too much
        -for the van.
        +The parcel goes by freight when it weighs too
        +much for the van.
         Small ones go by post.
        """,
    "a remark keeps its own line": """
        -The number of parcels that went by freight today
        +The number of parcels that went by freight
        +today
         Unit: parcels
        """,
    "Google": """
         Args:
        -    weight (int): How much the parcel weighs, in kilos.
        +    weight (int): How much the parcel weighs,
        +      in kilos.
             size: The longest of its three
               sides.

         Returns:
        -    bool: Whether the parcel went by freight today.
        +    bool: Whether the parcel went by freight
        +    today.
        """,
    "NumPy": """
         Parameters
         ----------
         weight : int or float or decimal.Decimal, optional
        -    How much the parcel weighs, in whole kilograms.
        +    How much the parcel weighs, in whole
        +    kilograms.
        """,
    "Sphinx": """
        -:param weight: How much the parcel weighs, in kilos.
        +:param weight: How much the parcel weighs, in
        +    kilos.
        -:return: Whether the parcel went by freight today or
        -         not.
        +:return: Whether the parcel went by freight
        +         today or not.
        """,
    "lists and notes": """
        -10. The parcel goes by freight when it is heavy.
        +10. The parcel goes by freight when it is
        +    heavy.

         .. note::
        -   The parcel goes by freight when it is heavy.
        +   The parcel goes by freight when it is
        +   heavy.
        """,
    "no word becomes markup": """
        -The price of a parcel is what the van costs us - or less.
        +The price of a parcel is what the van costs
        +us - or less.

        -The price of a parcel is as the van's driver returns.
        +The price of a parcel is as the van's
        +driver returns.
        """,
    "code and links stay whole": """
        -The parcel goes by freight if ``weight > limit`` holds.
        +The parcel goes by freight if
        +``weight > limit`` holds.

        -The prices are in [the list](https://example.com/prices/of/all/parcels) now.
        +The prices are in
        +[the list](https://example.com/prices/of/all/parcels)
        +now.
        """,
    "wide characters": """
        -小包 は 重い とき 貨物 で 送り ます 小包 は 重い
        +小包 は 重い とき 貨物 で 送り ます 小包 は
        +重い
        """,
}


@pytest.mark.parametrize("diff", WRAPPED.values(), ids=WRAPPED)
def test_wraps(tmp_path, diff):
    before, after = map(function, sides(diff))
    assert Docs(tmp_path).wrap(before) == after


def test_what_is_not_prose_stays(tmp_path):
    bodies = [
        f">>> ship()\n{LONG}",
        f"Like so::\n\n    {LONG}",
        f"Like so::\n\n> {LONG}",
        f"Like so:\n\n    {LONG}",
        f"```text\n\n{LONG}\n```",
        f".. code-block:: text\n\n    {LONG}",
        f".. note:: {LONG}",
        f"[list]: https://example.com '{LONG}'",
        f"==== ====\nvan  post\n\n{LONG}\n==== ====",
        f"van | post\n--- | ---\nyes | {LONG}",
        f"freight    {LONG}",
        f"{LONG}\n{'=' * len(LONG)}",
        f"# {LONG}",
        f"{LONG}\n    A term is one line.",
        "Example:\n    ship the parcel by freight when it is much too heavy",
        f"{LONG} \\\nIt goes on.",
        f"Split at \\n marks.\n\n{LONG}",
        f"\\b\n{LONG}",
    ]
    text = "\n\n".join(map(function, bodies))
    text += f'\n\nTEXT = """{LONG}"""\nprint(TEXT)\n"""{LONG}"""\n'
    text += f'\n\ndef a():\n    """{LONG}"""  # noqa: E501\n'
    text += f'\n\ndef b():\n    """{LONG}"""  # fmt: skip\n'
    assert Docs(tmp_path).wrap(text) == text


def test_a_list_that_sphinx_would_misread_is_wrapped_only_without_sphinx(tmp_path):
    before = function(f"It goes like so:\n- {LONG}")
    assert Docs(tmp_path).wrap(before) == before
    assert "weighs\n      too much" in Docs(tmp_path, files=()).wrap(before)


ALMOST = "The parcel goes by freight if it is heavy."


@pytest.mark.parametrize(
    ("rules", "summary", "expected"),
    [
        ([], ALMOST, f"\n{ALMOST}\n"),
        (["D205"], ALMOST, f"\n{ALMOST}\n"),
        (["D200"], ALMOST, "The parcel goes by freight if it is\nheavy.\n"),
        (["D212"], ALMOST, "The parcel goes by freight if it is\nheavy.\n"),
        (["D200", "D205"], ALMOST, ALMOST),
        (
            ["D209", "D400"],
            LONG,
            "The parcel goes by freight when it weighs\ntoo much for the van.\n",
        ),
        (["D213"], LONG, "\nThe parcel goes by freight when it weighs too\nmuch for the van.\n"),
        (["D205"], LONG, LONG),
        (
            ["D205"],
            "The parcel goes by the freight when it is too\nheavy.\n",
            "The parcel goes by the freight when it is\ntoo heavy.\n",
        ),
        (["W505"], LONG, "The parcel goes by freight when\nit weighs too much for the van.\n"),
    ],
)
def test_a_summary_follows_the_selected_rules(tmp_path, rules, summary, expected):
    docs = Docs(tmp_path, f"lint.select = {rules}\nlint.pycodestyle.max-doc-length = 40")
    before, after = (
        'def ship():\n    """{}"""\n'.format(each.replace("\n", "\n    "))
        for each in (summary, expected)
    )
    assert docs.wrap(before) == after
    assert docs.codes(after) <= docs.codes(before)


@pytest.mark.parametrize(
    ("settings", "dress"),
    [
        ("", lambda text: "\ufeff" + text.replace("\n", "\r\n")),
        ("", lambda text: text.replace('"""Ship', 'r"""Ship')),
        ("", lambda text: text.replace('"""', "'''")),
        ("", lambda text: text.replace('"""\n', '"""  # noqa: D417\n')),
        ("format.indent-style = 'tab'", lambda text: text.replace("    ", "\t")),
    ],
)
def test_other_spellings_get_the_same_wrap(tmp_path, settings, dress):
    before = function(f"Args:\n    van: {LONG}")
    after = Docs(tmp_path).wrap(before)
    assert after != before
    assert Docs(tmp_path, settings).wrap(dress(before)) == dress(after)


@pytest.mark.parametrize(
    "header",
    [
        "@click.command()\ndef ship():",
        "@app.post('/ship')\nasync def ship():",
        "import fire\ndef ship():",
        "class Parcel(Base):",
        "class Parcel(Base):\n    weight: int",
        "def main():\n    print(ship.__doc__)\ndef ship():",
        "def helped():",
    ],
)
def test_a_docstring_that_the_program_reads_stays(tmp_path, header):
    (tmp_path / "b.py").write_text(
        "from a import helped\nclass Base(BaseModel): ...\nArgumentParser(epilog=helped.__doc__)\n"
    )
    read = f'{header}\n    """{LONG}"""\n'
    new = Docs(tmp_path, files=["b.py"]).wrap(f'"""{LONG}"""\n{read}')
    assert new.endswith(read) and new.count(LONG) == 1


def test_the_proof_holds_a_wrap_to_the_same_words_and_paragraphs():
    def proved(after, rewraps=True):
        before = '"""One two three."""\nx = "a b"\n'
        fix = Fix("E501", before, after, may_change_tree=False, rewraps_docstrings=rewraps)
        return prove({"a.py": History(before.encode(), [fix], after)}).same

    good = '"""One two\nthree.\n"""\nx = "a b"\n'
    assert proved(good) == ["a.py"]
    for old, new in [("two", "too"), ("two\n", "two\n\n"), ("One ", "One"), ("a b", "a  b")]:
        with pytest.raises(UnprovenError):
            proved(good.replace(old, new))
    with pytest.raises(UnprovenError):
        proved(good, rewraps=False)


PLAIN = ["the", "parcel", "goes", "by", "freight", "when", "it", "is", "heavy.", "Python"]
TRICKY = [
    *("-", "*", "+", "1.", "2)", "(a)", "#", "..", ">", ">>>", "|", "==", "--", "::", ":x:"),
    *("Args:", "Returns", "note:", "``a - b``", ":class:`A <b.A>`", "*so much*", "--fast"),
    *("[a b](https://example.com/c)", "<div>", "$a + b$", "e.g.", "~~~"),
]
LISTS = ["{}\n{}", "{}", "- {}\n- {}\n  {}", "1. {}\n2. {}", "{}\n\n    {}"]
SECTIONS = [
    "Args:\n    a (int): {}\n    b: {}\n        {}",
    "Returns:\n    int: {}\n    {}",
    "Raises:\n    KeyError: {}",
    "Note:\n    {}",
    "Parameters\n----------\na : int\n    {}\n    {}",
    ":param a: {}\n:return: {}\n    {}",
    "{}::\n\n    {}",
    "{}\n- {}",
    ".. warning::\n   {}",
]


@pytest.mark.parametrize(
    ("render", "shapes", "files"),
    [(by_sphinx, LISTS + SECTIONS, ["conf.py"]), (by_markdown, LISTS, [])],
    ids=["Sphinx", "Markdown"],
)
def test_random_docstrings_render_the_same(tmp_path, render, shapes, files):
    chance = random.Random(0)

    def line():
        words = chance.choices(PLAIN * 10 + TRICKY, k=chance.randint(2, 18))
        return " ".join(["The", *words, chance.choice(PLAIN)])

    def body():
        chosen = chance.sample(shapes, 2)
        return "\n\n".join(shape.format(line(), line(), line()) for shape in chosen)

    docs = Docs(
        tmp_path, "lint.select = ['D2', 'D4']\nlint.pydocstyle.convention = 'google'", files
    )
    before = "\n\n".join(function(body()) for _ in range(150))
    after = docs.wrap(before)
    assert len(docs.long_rows(after)) < len(docs.long_rows(before)) / 2
    for old, new in zip(ast.parse(before).body, ast.parse(after).body, strict=True):
        old_text, new_text = ast.get_docstring(old), ast.get_docstring(new)
        assert render(new_text) == render(old_text), f"{old_text}\n{new_text}"
    old_codes, new_codes = (Counter(f.code for f in docs.check(text)) for text in (before, after))
    assert new_codes <= old_codes
