"""The comments that a team wrote on an old setting, so that they can move with it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruffshift.config import ini, toml
from ruffshift.text import line_end, line_start

_ITEM = re.compile(r"""[^\s,:"'\[\]]+""")
# A setting or some codes that were switched off, which explain nothing.
_DISABLED = re.compile(r"[\w-]+ ?= ?\S*|([A-Z]+\d+,? ?)+")


class Comments(NamedTuple):
    """Lines of text, without their `#`."""

    own: Sequence[str] = ()  # above the setting, and beside it
    items: Mapping[str, Sequence[str]] = {}  # by an item of its list, as that is written


class _Line(NamedTuple):
    value: str
    comment: str


def in_ini(text: str, section: str, key: str) -> Comments:
    start, end = ini.span_of_value(text, section, key)
    if not start:
        return Comments()
    lines = []
    for line in text[start:end].splitlines():
        value, *comment = re.split(r"(?:^|\s)[#;]+", line, maxsplit=1)
        lines.append(_Line(value, "".join(comment).strip()))
    return _assigned(_above(text, start), lines)


def in_toml(text: str, entry: toml.TomlEntry) -> Comments:
    lines = []
    value = comment = ""
    for piece, _ in toml.pieces(text[: entry.end], entry.value_start):
        if piece[0] == "\n":
            lines.append(_Line(value, comment))
            value = comment = ""
        elif piece[0].startswith("#"):
            comment = piece[0].lstrip("#").strip()
        else:
            value += piece[0]
    if value:
        lines.append(_Line(value, comment))
    return _assigned(_above(text, entry.start), lines)


def _above(text: str, offset: int) -> list[str]:
    """A comment that is indented further belongs to the list before."""
    start = line_start(text, offset)
    own_line = text[start : line_end(text, start)]
    indent = own_line[: len(own_line) - len(own_line.lstrip())]
    found = []
    for line in reversed(text[:start].splitlines()):
        if not line.startswith((f"{indent}#", f"{indent};")):
            break
        found.append(line.lstrip("#; \t").rstrip())
    return found[::-1]


def _assigned(above: Sequence[str], lines: Sequence[_Line]) -> Comments:
    """A comment is about the items that it names, else those beside it, else those below it."""
    listed = set(_ITEM.findall(" ".join(line.value for line in lines)))
    own: list[str] = []
    items: dict[str, list[str]] = {}

    def assign(comments: Sequence[str], neighbours: Sequence[str]) -> None:
        about = neighbours
        for comment in comments:
            if not comment or _DISABLED.fullmatch(comment):
                continue
            # One that names none continues the one before.
            about = [code for code in re.findall(r"[A-Z]+\d+", comment) if code in listed] or about
            for item in dict.fromkeys(about):
                items.setdefault(item, []).append(comment)
            if not about:
                own.append(comment)

    assign(above, [])
    if len(lines) == 1:
        assign([lines[0].comment], [])
        return Comments(own, items)
    waiting = []
    for row, line in enumerate(lines):
        waiting.append(line.comment)
        neighbours = _ITEM.findall(line.value)
        if neighbours or row == 0:
            assign(waiting, neighbours)
            waiting = []
    return Comments(own, items)
