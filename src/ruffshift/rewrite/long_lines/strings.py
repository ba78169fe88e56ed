"""Splitting adjacent string literals between words, without changing what they add up to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source

_LITERAL = re.compile(r"""([a-zA-Z]*)(["'])(?!\2\2)(.*)\2""")
_ESCAPE = r"\\N\{[^{}]*\}|\\[^{}]"
# A field for `str.format` is only text to Python, but it reads as one thing.
_PLAIN_UNIT = re.compile(rf"{_ESCAPE}|\{{\w*[!:][^{{}}\\]{{,12}}\}}|.")
# Most raw strings are regular expressions, in which a class of characters is one thing.
_RAW_UNIT = re.compile(r"\\.|\[(?:\\.|[^\\\]]){,30}\]|.")
_TEMPLATE_UNIT = re.compile(rf"{_ESCAPE}|\{{\{{|\}}\}}|.")
_RAW_TEMPLATE_UNIT = re.compile(r"\\[^{}]|\{\{|\}\}|.")


class StringAtom(NamedTuple):
    """What is never split: a character, an escape or a replacement field."""

    plain: str
    in_template: str
    needs_prefix: bool = False


class Piece(NamedTuple):
    """One literal. It gets an `f` only if it holds a field, for F541."""

    prefix: str
    quote: str
    units: list[StringAtom]

    def __str__(self) -> str:
        if any(unit.needs_prefix for unit in self.units):
            body = "".join(unit.in_template for unit in self.units)
            return f"{self.prefix}f{self.quote}{body}{self.quote}"
        return f"{self.prefix}{self.quote}{''.join(u.plain for u in self.units)}{self.quote}"


def split(literals: list[str], indent: str, tail: str, layout: LineWidth) -> list[str] | None:
    """The literals to write, one a line at `indent`, with `tail` after the last.

    What spills over runs on into the next literal, as in a paragraph, unless it ends a line.
    """
    pieces = [piece for piece in map(_read, literals) if piece]
    if len(pieces) < len(literals):
        return None
    if not any(unit.needs_prefix for piece in pieces for unit in piece.units):
        # An f-string with no field at all is another kind of node, so it keeps an `f`.
        for literal, piece in zip(literals, pieces, strict=True):
            if "f" in literal.partition(piece.quote)[0].lower() and piece.units:
                piece.units[0] = piece.units[0]._replace(needs_prefix=True)
    lines: list[str] = []
    carried: list[StringAtom] = []
    for literal, piece, following in zip(literals, pieces, [*pieces[1:], None], strict=True):
        end = "" if following else tail
        if not carried and layout.fits(indent + literal + end):
            lines.append(literal)
            continue
        *full, last = _filled(piece._replace(units=carried + piece.units), indent, end, layout)
        ends_line = any(unit.plain == r"\n" for unit in last.units[-1:])
        runs_on = full and following and following[:2] == piece[:2] and not ends_line
        carried = last.units if runs_on else []
        lines += map(str, full if runs_on else [*full, last])
    return lines


def _read(literal: str) -> Piece | None:
    match = _LITERAL.fullmatch(literal)
    if not match:
        return None
    prefix, quote, body = match.groups()
    raw = "r" in prefix.lower()
    if "f" in prefix.lower():
        return Piece(re.sub("[fF]", "", prefix), quote, list(_template_units(body, raw)))
    units = [
        StringAtom(
            text, text if text.startswith(r"\N") and not raw else re.sub("([{}])", r"\1\1", text)
        )
        for text in (_RAW_UNIT if raw else _PLAIN_UNIT).findall(body)
    ]
    return Piece(prefix, quote, units)


def _template_units(body: str, raw: bool) -> Iterator[StringAtom]:
    pattern = _RAW_TEMPLATE_UNIT if raw else _TEMPLATE_UNIT
    position = 0
    while match := pattern.match(body, position):
        text = match[0]
        if text == "{":
            text = body[position : _field_end(body, position)]
            yield StringAtom(text, text, needs_prefix=True)
        else:
            yield StringAtom(text[0] if text in ("{{", "}}") else text, text)
        position += len(text)


def _field_end(body: str, start: int) -> int:
    depth = 0
    # A `#` in a format specification is no comment.
    for brace in re.finditer("[{}]", Source(body[start:].replace("#", " ")).masked):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return start + brace.end()
    return len(body)


def _filled(piece: Piece, indent: str, tail: str, layout: LineWidth) -> list[Piece]:
    def fits(units: list[StringAtom], end: str = "") -> bool:
        return layout.fits(f"{indent}{piece._replace(units=units)}{end}")

    lines = []
    rest = piece.units
    while not fits(rest, tail) and (breaks := _breaks(rest)):
        possible = [at for at in breaks if at <= layout.limit and fits(rest[:at])] or breaks[:1]
        # The end of a line of the text is the best place, unless it leaves a stub.
        line_ends = [at for at in possible if rest[at - 1].plain == r"\n" and at * 3 > possible[-1]]
        at = (line_ends or possible)[-1]
        lines.append(piece._replace(units=rest[:at]))
        rest = rest[at:]
    return [*lines, piece._replace(units=rest)]


def _breaks(units: list[StringAtom]) -> list[int]:
    """Where a word starts after a space, or a line after a line break."""
    texts = [unit.plain for unit in units]
    first = next((at for at, text in enumerate(texts) if text not in (" ", r"\n")), len(texts))
    return [
        at
        for at in range(first + 1, len(texts))
        if texts[at] != r"\n" and (texts[at - 1] == r"\n" or texts[at - 1] == " " != texts[at])
    ]
