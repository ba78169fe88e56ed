"""Splitting adjacent string literals between words, without changing what they add up to."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source

_LITERAL = re.compile(r"""([a-zA-Z]*)(["'])(?!\2\2)(.*)\2""")
_CLOSING_BRACE = re.compile(r"\}")
_LINE_BREAK = r"\n"
_ESCAPE = r"\\N\{[^{}]*\}|\\[^{}]"
# A field for `str.format` is only text to Python, but it reads as one thing.
_PLAIN_ATOM = re.compile(rf"{_ESCAPE}|\{{\w*[!:][^{{}}\\]{{,12}}\}}|.")
# Most raw strings are regular expressions, in which a class of characters is one thing.
_RAW_ATOM = re.compile(r"\\.|\[(?:\\.|[^\\\]]){,30}\]|.")
_TEMPLATE_ATOM = re.compile(rf"{_ESCAPE}|\{{\{{|\}}\}}|.")
_RAW_TEMPLATE_ATOM = re.compile(r"\\[^{}]|\{\{|\}\}|.")


class StringAtom(NamedTuple):
    """What is never split: a character, an escape or a replacement field."""

    plain: str
    in_template: str
    needs_f: bool = False


class StringLiteral(NamedTuple):
    """It is written with an `f` only if it holds a field, for F541."""

    prefix: str  # without the `f`
    quote: str
    atoms: list[StringAtom]

    @property
    def needs_f(self) -> bool:
        return any(atom.needs_f for atom in self.atoms)

    def holding(self, atoms: list[StringAtom]) -> "StringLiteral":
        return StringLiteral(self.prefix, self.quote, atoms)

    def __str__(self) -> str:
        if self.needs_f:
            body = "".join(atom.in_template for atom in self.atoms)
            return f"{self.prefix}f{self.quote}{body}{self.quote}"
        body = "".join(atom.plain for atom in self.atoms)
        return f"{self.prefix}{self.quote}{body}{self.quote}"


def split(texts: list[str], indent: str, tail: str, width: LineWidth) -> list[str] | None:
    """The literals to write, one a line at `indent`, with `tail` after the last.

    What spills over runs on into the next literal, as in a paragraph, unless it ends a line.
    A literal with a word that fits no line stays whole.
    """
    literals = _read_all(texts)
    if literals is None:
        return None
    lines: list[str] = []
    spilled: list[StringAtom] = []
    for text, literal, following in zip_longest(texts, literals, literals[1:]):
        end = "" if following else tail
        if not spilled and width.fits(indent + text + end):
            lines.append(text)
            continue
        filled = _filled(literal.holding(spilled + literal.atoms), indent, end, width)
        if filled is None:
            if spilled:
                lines.append(str(literal.holding(spilled)))
            filled = []
            lines.append(text)
        spilled = []
        if len(filled) > 1 and following and _runs_on(filled[-1], following):
            spilled = filled.pop().atoms
        lines += map(str, filled)
    return lines


def _runs_on(literal: StringLiteral, following: StringLiteral) -> bool:
    is_alike = literal.prefix == following.prefix and literal.quote == following.quote
    return is_alike and literal.atoms[-1].plain != _LINE_BREAK


def _read_all(texts: list[str]) -> list[StringLiteral] | None:
    """None if one of them has triple quotes or takes several lines."""
    literals = []
    templates = []
    for text in texts:
        match = _LITERAL.fullmatch(text)
        if not match:
            return None
        prefix, quote, body = match.groups()
        is_raw = "r" in prefix.lower()
        if "f" in prefix.lower():
            atoms = list(_template_atoms(body, is_raw))
            templates.append(atoms)
        else:
            atoms = list(_plain_atoms(body, is_raw))
        literals.append(StringLiteral(re.sub("[fF]", "", prefix), quote, atoms))

    if not any(literal.needs_f for literal in literals):
        # An f-string with no field at all is another kind of node, so it keeps an `f`.
        for atoms in filter(None, templates):
            atoms[0] = atoms[0]._replace(needs_f=True)
    return literals


def _plain_atoms(body: str, is_raw: bool) -> Iterator[StringAtom]:
    pattern = _RAW_ATOM if is_raw else _PLAIN_ATOM
    for text in pattern.findall(body):
        if text.startswith(r"\N") and not is_raw:
            yield StringAtom(text, text)
        else:
            yield StringAtom(text, text.replace("{", "{{").replace("}", "}}"))


def _template_atoms(body: str, is_raw: bool) -> Iterator[StringAtom]:
    pattern = _RAW_TEMPLATE_ATOM if is_raw else _TEMPLATE_ATOM
    position = 0
    while match := pattern.match(body, position):
        text = match[0]
        if text == "{":
            text = body[position : _field_end(body, position)]
            yield StringAtom(text, text, needs_f=True)
        elif text in ("{{", "}}"):
            yield StringAtom(text[0], text)
        else:
            yield StringAtom(text, text)
        position += len(text)


def _field_end(body: str, start: int) -> int:
    """Only the text up to a brace is read, since the string may be long."""
    for brace in _CLOSING_BRACE.finditer(body, start):
        # A `#` in a format specification is no comment.
        masked = Source(body[start : brace.end()].replace("#", " ")).masked
        if masked.count("{") == masked.count("}"):
            return brace.end()
    return len(body)


def _filled(
    literal: StringLiteral, indent: str, tail: str, width: LineWidth
) -> list[StringLiteral] | None:
    """One literal as several, each with as many words as fit its line. None if a word fits none."""

    def fits(atoms: list[StringAtom], end: str = "") -> bool:
        return width.fits(f"{indent}{literal.holding(atoms)}{end}")

    lines: list[StringLiteral] = []
    start = 0
    while True:
        ahead = literal.atoms[start : start + width.limit]
        if start + len(ahead) == len(literal.atoms) and fits(ahead, tail):
            return [*lines, literal.holding(ahead)]
        breaks = _breaks(ahead)
        while breaks and not fits(ahead[: breaks[-1]]):
            breaks.pop()
        if not breaks:
            return None
        at = _best_break(ahead, breaks)
        lines.append(literal.holding(ahead[:at]))
        start += at


def _best_break(atoms: list[StringAtom], breaks: list[int]) -> int:
    """The end of a line of the text, unless that leaves a stub, or else the last."""
    for at in reversed(breaks):
        if atoms[at - 1].plain == _LINE_BREAK and at > breaks[-1] / 3:
            return at
    return breaks[-1]


def _breaks(atoms: list[StringAtom]) -> list[int]:
    """Where a word starts after a space, or a line after a line break, but never the first."""
    found = []
    has_word = False
    for at, atom in enumerate(atoms):
        if has_word and atom.plain != _LINE_BREAK:
            previous = atoms[at - 1].plain
            if previous == _LINE_BREAK or (previous == " " and atom.plain != " "):
                found.append(at)
        if atom.plain not in (" ", _LINE_BREAK):
            has_word = True
    return found
