"""Removing the variables that the rewrite left unused or empty. Any other variable stays."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ruffshift.callers.kinds import passed
from ruffshift.config.reading import text_of
from ruffshift.source.source import Span
from ruffshift.text import BOM, Edit, apply_edits, remove_block
from ruffshift.workspace.tree import Tree


class Definition(NamedTuple):
    name: str
    value: str
    lines: Span
    is_local: bool = False  # no other file can see it


class Syntax(NamedTuple):
    definitions: Callable[[str], Iterator[Definition]]
    # A use that can go if the variable is empty, with NAME for its name.
    use: str = "(?!)"

    def tidied(self, tree: Tree, path: str, text: str) -> str:
        """`tree` has the file as it was."""
        old_text = text_of(tree.read, path)
        old_counts = Counter(re.findall(r"\w+", old_text))
        were_empty = {each.name for each in self.definitions(old_text) if _is_empty(each)}

        def without_one(text: str) -> str:
            counts = Counter(re.findall(r"\w+", text))
            for definition in self.definitions(text):
                name, _, lines, is_local = definition
                is_emptied = _is_empty(definition) and name not in were_empty
                if not is_emptied and not counts[name] == 1 < old_counts[name]:
                    continue
                if is_emptied and "+=" in text[slice(*lines)]:
                    return _without(text, lines, [])
                uses = list(re.finditer(self.use.replace("NAME", name), text))
                if len(uses) + 1 != counts[name]:
                    continue
                if is_local or not passed.is_named_elsewhere(tree, path, name):
                    return _without(text, lines, [(*use.span(), "") for use in uses])
            return text

        while (shorter := without_one(text)) != text:  # each may be the last to use another
            text = shorter
        return text


def _matching(pattern: str, text: str) -> Iterator[Definition]:
    for found in re.finditer(rf"(?m)(?:^|(?<=\A{BOM})){pattern}[ \t]*+(?:#.*)?\r?(?:\n|\Z)", text):
        yield Definition(found["name"], found["value"], Span(*found.span()))


def _in_shell(text: str) -> Iterator[Definition]:
    value = r"""\((?:[^()`]*+)\)|"[^"`(]*+"|'[^']*+'|[^\s"'`(;&|]*+"""
    pattern = rf"[ \t]*+(?:local |readonly )?(?P<name>\w+)\+?=(?P<value>{value})"
    ends_a_block = re.compile(r"(?>\s|#.*)*+(?:(?:fi|else|elif|done|esac)\b|[});])")
    for definition in _matching(pattern, text):
        start, end = definition.lines
        is_continued = text[max(start - 80, 0) : start].rstrip().endswith(("\\", "&&", "|"))
        if not (is_continued or ends_a_block.match(text, end)):
            yield definition


def _in_yaml(text: str) -> Iterator[Definition]:
    """With the last of them, the key above goes too."""
    for block in re.finditer(r"(?m)^( *+)(?:env|variables|environment):\s*\n(?>\1 .*\n?)++", text):
        pattern = r" +(?P<name>[A-Z][A-Z\d_]*+): +(?P<value>[^\s&|>#][^#\r\n]*+)"
        for name, value, (start, end), _ in _matching(pattern, block[0]):
            if not (block[0][end:] or "\n" in block[0][:start].strip()):
                start = 0
            yield Definition(name, value, Span(block.start() + start, block.start() + end))


_SHELL_USE = r"""(?<=\S) +(?:"\$\{NAME\[@\]\}"|\$\{NAME(?:\[[@*]\])?\}|\$NAME)(?![^\s;])"""
SHELL = Syntax(_in_shell, _SHELL_USE)
YAML = Syntax(_in_yaml)
DOCKERFILE = Syntax(partial(_matching, r"(?:ARG|ENV) +(?P<name>\w+)=(?P<value>\S*+)"))
MAKE = Syntax(
    partial(_matching, r"(?P<name>[A-Za-z]\w*+) *+[:+]?=(?P<value>(?>\\\r?\n|[^#\r\n])*+)"),
    r"(?<=\S) +\$[({]NAME[)}](?!\S)",
)
JUST = Syntax(
    partial(_matching, r"""(?P<name>\w+) *+:= *+(?P<value>"[^"\n]*+"|'[^'\n]*+')"""),
    r"(?<=\S) +\{\{ *NAME *\}\}(?!\S)",
)


def _is_empty(definition: Definition) -> bool:
    return "".join(definition.value.split()) in ("", "()", "[]", '""', "''")


def _without(text: str, lines: Span, uses: list[Edit]) -> str:
    start, end = lines
    shift = sum(stop - begin for begin, stop, _ in uses if stop <= start)
    return remove_block(apply_edits(text, uses), start - shift, end - shift)
