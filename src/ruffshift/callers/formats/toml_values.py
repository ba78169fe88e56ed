"""The values of a TOML file, each with its place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ruffshift.callers.command import Fragment
from ruffshift.callers.formats.fragments import NOWHERE
from ruffshift.config import toml
from ruffshift.model import UserError
from ruffshift.source.source import Span

_ESCAPE = r"\\(?:[ \t]*\r?\n\s*|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_COMMA = re.compile(r"\s*+,[ \t]*")
_LINE_END = re.compile(r"[ \t]*+\r?\n")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


@dataclass
class TomlValue:
    """One that is missing is false, and so is all that is asked of it."""

    span: Span = NOWHERE
    written: str = ""  # for a scalar, with its quotes
    items: list["TomlValue"] = field(default_factory=list)
    entries: dict[str, "TomlValue"] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.written or self.items or self.entries)

    def get(self, *key: str) -> "TomlValue":
        value = self
        for part in key:
            value = value.entries.get(part, TomlValue())
        return value

    @property
    def quote(self) -> str:
        """Empty for what is no string."""
        if self.written[:3] in ('"""', "'''"):
            return self.written[:3]
        return self.written[:1] if self.written[:1] in ('"', "'") else ""

    @property
    def fragment(self) -> Fragment:
        """What a string says."""
        size = len(self.quote)
        start, end = self.span.start + size, self.span.end - size
        if not size:
            return Fragment.of("")
        inside = Fragment(self.written[size:-size], range(start, end), range(start + 1, end + 1))
        if self.quote[0] == '"':
            inside = inside.sub(_ESCAPE, _unescaped)
        return inside.sub(r"\r(?=\n)", "")

    @property
    def text(self) -> str:
        return self.fragment.text

    def separator(self, text: str) -> str:
        """What to put between two items of an array. `text` is the file's."""
        if not self.items:
            return ", "
        before = text[self.span.start : self.items[0].span.start]
        if len(self.items) > 1:
            before = text[self.items[0].span.end : self.items[1].span.start]
        line_break = re.search(r"\r?\n[ \t]*\Z", before)
        return f",{line_break[0]}" if line_break else ", "

    def item_removal(self, text: str, index: int, first_stays: bool = False) -> Span | None:
        """An item of an array and a comma, but no comment. None for the only one.

        The array stays valid whichever of its items go.
        """
        if len(self.items) < 2:
            return None
        start, end = self.items[index].span
        is_last = index + 1 == len(self.items)
        is_one_line = text.find("\n", *self.span) == -1
        if is_one_line and index > 0 and (first_stays or is_last):
            return Span(self.items[index - 1].span.end, end)
        comma = _COMMA.match(text, end)
        if comma:
            end = comma.end()
        elif not is_last:
            return None
        gap_start = self.items[index - 1].span.end if index else self.span.start
        indent = re.search(r"\n([ \t]*+)\Z", text[gap_start:start])
        line_end = _LINE_END.match(text, end)
        if indent and line_end:
            return Span(start - len(indent[1]), line_end.end())
        return Span(start, end)


def document(text: str) -> TomlValue:
    """Empty if it is not valid. Each `[[table]]` is an item."""
    try:
        toml.parse(text, "")
    except UserError:
        return TomlValue()
    root = TomlValue()
    for statement in toml.statements(text):
        owner = _table(root, statement.key[:-1])
        name = statement.key[-1]
        if not statement.is_header:
            tokens = _tokens(text, statement.value_start)
            owner.entries[name] = _value(text, next(tokens), tokens)
        elif text.startswith("[[", statement.start):
            owner.entries.setdefault(name, TomlValue()).items.append(TomlValue())
    return root


def _table(root: TomlValue, key: Sequence[str]) -> TomlValue:
    table = root
    for part in key:
        table = table.entries.setdefault(part, TomlValue())
        if table.items:
            table = table.items[-1]
    return table


def _tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    for piece, _ in toml.pieces(text, start):
        if piece[0][0] not in "#\n":
            yield piece


def _value(text: str, first: re.Match[str], tokens: Iterator[re.Match[str]]) -> TomlValue:
    if first[0] not in "[{":
        return TomlValue(Span(*first.span()), first[0])
    value = TomlValue()
    token = next(tokens)
    while token[0] not in "]}":
        if first[0] == "[":
            value.items.append(_value(text, token, tokens))
        else:
            _read_entry(text, value, token, tokens)
        token = next(tokens)
        while token[0] not in ",]}":  # the time that follows a date
            token = next(tokens)
        if token[0] == ",":
            token = next(tokens)
    value.span = Span(first.start(), token.end())
    return value


def _read_entry(
    text: str, table: TomlValue, first: re.Match[str], tokens: Iterator[re.Match[str]]
) -> None:
    token = first
    while token[0][0] in "\"'" or "=" not in token[0]:
        token = next(tokens)
    name, _, scalar = token[0].partition("=")
    key = toml.statements(text[first.start() : token.start()] + f"{name}=0")[0].key
    if scalar:  # as in `{a=1}`
        value = TomlValue(Span(token.end() - len(scalar), token.end()), scalar)
    else:
        value = _value(text, next(tokens), tokens)
    _table(table, key[:-1]).entries[key[-1]] = value


def _unescaped(escape: re.Match[str]) -> str:
    letter = escape[0][1]
    if letter.isspace():
        return ""
    if letter in "uU":
        return chr(int(escape[0][2:], 16))
    return _ESCAPED.get(letter, letter)
