"""Docs that show a part of a file: Sphinx's `literalinclude`, and MkDocs' snippets."""

import ast
import re
from collections.abc import Container, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ruffshift.paths import ancestors, join
from ruffshift.readers.pattern import Pattern
from ruffshift.readers.rows import RowMap
from ruffshift.source.syntax import parse
from ruffshift.text import Edit, line_end

_DIRECTIVE = re.compile(r"(?:\.\. +(?:literal)?include::|\{(?:literal)?include\}) +(\S+)")
_OPTION = re.compile(r"[ \t]*+(?:---|:?([a-z-]++):[ \t]*+([^\r\n]*+))\r?(?:\n|\Z)")
_SNIPPET = re.compile(r"""-8<-++ +["']([^"':\n]++)(?::([^"'\n]*+))?["']""")
_SNIPPET_BLOCK = re.compile(r"-8<-++\r?\n((?>[ \t]*+[^\s-]\S*+\r?\n)++)[ \t]*+-+8<-")
_HIGHLIGHT = re.compile(r"""hl_lines=["']([\d -]+)["'][^\n]*\n[ \t]*-*\Z""")
_MARKS = ("start-after", "start-at", "end-before", "end-at")
_NUMBERED = {"lines": "-", "snippet-lines": ":", "emphasize-lines": "-"}  # to a range's dash
_SLICE = ("start-line", "end-line")  # of `include`, which counts as Python does
_RANGE = re.compile(r"\d{1,9}(?:[:-]\d{0,9})?|[:-]\d{1,9}")
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class _Option(NamedTuple):
    start: int
    value: str


class Include(NamedTuple):
    page: str
    target: str  # as it is written
    options: dict[str, _Option]  # by Sphinx's names

    def target_among(self, paths: Container[str]) -> str | None:
        """It counts from the page, or from the root of the docs or of the project."""
        for directory in ancestors(self.page):
            path = join(directory, self.target.lstrip("/"))
            if path in paths:
                return path
        return None

    @property
    def may_go_stale(self) -> bool:
        if any(_respelled(self.mark(name)) for name in _MARKS):
            return True
        return not self.options.keys().isdisjoint([*_NUMBERED, *_SLICE])

    def mark(self, name: str) -> str:
        if name not in self.options:
            return ""
        return self.options[name].value


def is_page(path: str) -> bool:
    if path.endswith(".txt"):
        return "doc" in path
    return path.endswith((".rst", ".md", ".rest", ".inc"))


def find(page: str, text: str) -> Iterator[Include]:
    if "include" in text:
        for directive in _DIRECTIVE.finditer(text):
            yield Include(page, directive[1], _options(text, line_end(text, directive.end())))
    if "-8<-" not in text:
        return
    for snippet in _SNIPPET.finditer(text):
        options = _snippet_options(snippet)
        if lit := _HIGHLIGHT.search(text, max(snippet.start() - 200, 0), snippet.start()):
            options["emphasize-lines"] = _Option(lit.start(1), lit[1])
        yield Include(page, snippet[1], options)
    for block in _SNIPPET_BLOCK.finditer(text):
        for snippet in re.compile(r"([^\s:]++):(\S+)").finditer(text, *block.span(1)):
            yield Include(page, snippet[1], _snippet_options(snippet))


def _options(text: str, position: int) -> dict[str, _Option]:
    options = {}
    in_yaml = text.startswith("---", position)
    while option := _OPTION.match(text, position):
        position = option.end()
        if option[1]:
            start, value = option.start(2), option[2].rstrip()
            if (in_yaml or option[1].endswith("lines")) and re.fullmatch(r"""(["']).*\1""", value):
                start, value = start + 1, value[1:-1]
            options[option[1]] = _Option(start, value)
    return options


def _snippet_options(snippet: re.Match[str]) -> dict[str, _Option]:
    part = snippet[2]
    if not part:
        return {}
    if re.fullmatch(r"[\d:,]{1,200}", part):
        return {"snippet-lines": _Option(snippet.start(2), part)}
    return {"start-after": _Option(0, f"[start:{part}]"), "end-before": _Option(0, f"[end:{part}]")}


def patterns(include: Include, paths: Container[str]) -> Iterator[Pattern]:
    marks = [include.mark(name) for name in _MARKS if include.mark(name)]
    target = include.target_among(paths)
    if marks and target and not is_page(target):
        for mark in marks:
            # The page can follow a comment's new spelling. A fence would show in what it includes.
            yield Pattern(include.page, re.escape(mark), target.__eq__, follows=_respelled(mark))


def _respelled(mark: str) -> str | None:
    """If it is a comment that the formatter gives a space."""
    if re.match(r"#[^\s!:#']", mark):
        return f"# {mark[1:]}"
    return None


class _Choice(NamedTuple):
    """One range in a list of line numbers, and the rows of the file that it means."""

    spelled: str
    old: Sequence[int]
    new: Sequence[int]


def renumbered(include: Include, rows: RowMap) -> Iterator[Edit]:
    """Sphinx cuts a part out, takes `lines` from that, and emphasizes among what is left."""
    options = dict(include.options)
    for name in _MARKS:
        mark = include.mark(name)
        respelled = _respelled(mark)
        new_text = "\n".join(rows.new_lines)
        if respelled and mark not in new_text and respelled in new_text:
            yield _replaced(options[name], respelled)
            options[name] = options[name]._replace(value=respelled)
    old = _part(include, rows.old_lines)
    new = _part(include._replace(options=options), rows.new_lines)
    yield from _renumbered_slice(include, rows)
    for name, dash in _NUMBERED.items():
        if name not in include.options:
            continue
        if name == "emphasize-lines" and "prepend" in include.options:
            old, new = [0, *old], [0, *new]
        start, value = include.options[name]
        if not re.fullmatch(rf"[\d, {dash}]+", value):
            return
        if dash == ":" and value.isdigit():  # a snippet's lone number runs to the end
            choice = _choose(f"{value}:", dash, old, new, rows)
            yield start, start + len(value), choice.spelled.removesuffix(":")
            old, new = list(choice.old), list(choice.new)
            continue
        choices = []
        for item in _RANGE.finditer(value):
            choices.append(_choose(item[0], dash, old, new, rows))
            yield start + item.start(), start + item.end(), choices[-1].spelled
        old = list(chain.from_iterable(choice.old for choice in choices))
        new = list(chain.from_iterable(choice.new for choice in choices))
        if name == "lines" and old and new and include.mark("lineno-start") == str(old[0]):
            yield _replaced(options["lineno-start"], str(new[0]))


def _renumbered_slice(include: Include, rows: RowMap) -> Iterator[Edit]:
    start, end = map(include.mark, _SLICE)
    if not re.fullmatch(r"[0-9]{0,9}:[0-9]{0,9}", f"{start}:{end}") or not start + end:
        return
    now = rows.rows(int(start or 0) + 1, int(end or len(rows.old_lines)))
    if now and start:
        yield _replaced(include.options["start-line"], str(now[0] - 1))
    if now and end:
        yield _replaced(include.options["end-line"], str(now[-1]))


def _replaced(option: _Option, value: str) -> Edit:
    return option.start, option.start + len(option.value), value


def _choose(item: str, dash: str, old: list[int], new: list[int], rows: RowMap) -> _Choice:
    """`old` and `new` are the rows that the numbers count. An open end stays open."""
    first, has_dash, last = item.partition(dash)
    if not has_dash:
        last = first
    chosen = old[max(int(first or 1), 1) - 1 : int(last or len(old))]
    now = rows.rows(min(filter(None, chosen), default=1), max(chosen, default=0))
    numbers = [number for number, row in enumerate(new, 1) if row in now]
    if not numbers:
        return _Choice(item, chosen, [])
    if first:
        first = str(numbers[0])
    if last:
        last = str(numbers[-1])
    spelled = f"{first}{dash}{last}"
    if first == last and (dash == "-" or not has_dash):
        spelled = first
    return _Choice(spelled, chosen, new[int(first or 1) - 1 : int(last or len(new))])


def _part(include: Include, lines: Sequence[str]) -> list[int]:
    """The rows that are left by `pyobject`, and by the marks for a start and an end."""
    rows = list(range(1, len(lines) + 1))
    if name := include.mark("pyobject"):
        rows = _rows_of_object(name, lines)
    for option in _MARKS:
        mark = include.mark(option)
        if not mark:
            continue
        found = [index for index, row in enumerate(rows) if mark in lines[row - 1]]
        if option == "end-before" and found[:1] == [0]:  # Sphinx passes over the first line
            del found[0]
        if not found:
            return []
        cut = found[0] + (option in ("start-after", "end-at"))
        rows = rows[cut:] if option.startswith("start") else rows[:cut]
    return rows


def _rows_of_object(name: str, lines: Sequence[str]) -> list[int]:
    tree = parse("\n".join(lines))
    body = tree.body if tree else []
    rows: list[int] = []
    for part in name.split("."):
        rows = []
        for node in body:
            if isinstance(node, _Definition) and node.name == part:
                first = min(each.lineno for each in (node, *node.decorator_list))
                rows = list(range(first, (node.end_lineno or first) + 1))
                body = node.body
    return rows
