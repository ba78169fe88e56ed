"""JSON with comments and trailing commas, as editors write it: read, and edited by position."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from ruffshift.config.reading import MAX_DEPTH
from ruffshift.text import Edit, line_end, line_start, newline_of

_TOKEN = re.compile(
    r"(?>[\s\ufeff]|//[^\n]*|/\*.*?\*/)*+" r'("(?>[^"\\\n]|\\.)*+"|[\w.+-]+|[][{}:,]|\Z)', re.S
)
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(eq=False)
class Value:
    """What is not there is a false value."""

    start: int = 0
    end: int = 0
    opener: str = ""  # a bracket, a brace or a quote
    string: str = ""
    is_false: bool = False
    children: list["Value"] = field(default_factory=list)
    key: "Value | None" = None
    comma: int | None = None  # where the one after it is

    def __bool__(self) -> bool:
        return self.end > 0

    def __getitem__(self, name: str) -> "Value":
        for child in reversed(self.children):
            if child.name == name:
                return child
        return Value()

    @property
    def name(self) -> str:
        return self.key.string if self.key else ""

    @property
    def start_with_key(self) -> int:
        return (self.key or self).start


def parse(text: str, start: int = 0, end: int | None = None) -> Value:
    """False if it is not valid."""
    tokens = _tokens(text, start, len(text) if end is None else end)
    try:
        value = _value(next(tokens), tokens, 0)
        return Value() if next(tokens)[1] else value
    except (ValueError, StopIteration):
        return Value()


def _tokens(text: str, position: int, end: int) -> Iterator[re.Match[str]]:
    while token := _TOKEN.match(text, position, end):
        yield token
        position = token.end()


def _value(token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> Value:
    value = Value(*token.span(1))
    if token[1] not in _CLOSERS:
        scalar = json.loads(token[1], strict=False)
        value.is_false = scalar is False
        if isinstance(scalar, str):
            value.opener, value.string = '"', scalar
        return value
    if depth > MAX_DEPTH:
        raise ValueError("too deep")
    value.opener = token[1]
    closer = _CLOSERS[value.opener]
    token = next(tokens)
    while token[1] != closer:
        child = _value(token, tokens, depth + 1)
        if value.opener == "{":
            if child.opener != '"' or next(tokens)[1] != ":":
                raise ValueError("no key")
            key, child = child, _value(next(tokens), tokens, depth + 1)
            child.key = key
        value.children.append(child)
        token = next(tokens)
        if token[1] == ",":
            child.comma = token.start(1)
            token = next(tokens)
        elif token[1] != closer:
            raise ValueError("no comma")
    value.end = token.end()
    return value


def indent_of(text: str, value: Value) -> str | None:
    """None if it does not start a line."""
    before = text[line_start(text, value.start_with_key) : value.start_with_key]
    return None if before.strip() else before


def change(
    text: str, holder: Value, removed: Collection[Value], added: Sequence[str] = ()
) -> list[Edit]:
    """Remove some of an object's or a list's members, and add others after the rest."""
    if not holder.children:
        return [(holder.start + 1, holder.start + 1, ", ".join(added))] if added else []
    edits = []
    kept: list[Value] = []
    for child in holder.children:
        if child in removed:
            edits.append(_removal(text, child, is_first=not kept))
        else:
            kept.append(child)
    has_trailing_comma = holder.children[-1].comma is not None
    at = holder.start + 1
    if kept:
        last = kept[-1]
        at = last.end if last.comma is None else last.comma + 1
        if added and last.comma is None:
            edits.append((at, at, ","))
        elif last.comma is not None and not (added or has_trailing_comma):
            edits.append((last.comma, at, ""))
    if not added:
        return edits
    gap = " "
    indent = indent_of(text, (kept or holder.children)[-1])
    if indent is not None:
        gap = newline_of(text) + indent
        if comment := re.compile(r"[ \t]*//[^\r\n]*").match(text, at):
            at = comment.end()
    new = ",".join(gap + member for member in added)
    return [*edits, (at, at, new + "," * has_trailing_comma)]


def _removal(text: str, child: Value, is_first: bool) -> Edit:
    """One that has its lines to itself takes them along, with a comment at their end."""
    start = child.start_with_key
    end = child.end if child.comma is None else child.comma + 1
    rest = text[end : line_end(text, end)].strip()
    if indent_of(text, child) is not None and (not rest or rest.startswith("//")):
        return line_start(text, start), line_end(text, end), ""
    while is_first and text[end] == " ":
        end += 1
    while not is_first and text[start - 1] == " ":
        start -= 1
    return start, end, ""
