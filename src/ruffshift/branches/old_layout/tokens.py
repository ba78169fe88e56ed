"""A logical line as tokens, and tokens from two layouts of it put together as one line."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ruffshift.source.source import Source

OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")
_TOKEN = re.compile(r'[rbfutRBFUT]{0,2}"+|#+|\w+|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=|->|[^\s\\]')


class Token(NamedTuple):
    text: str
    space: str  # all that lies before it, but for a trailing comma
    offset: int
    row: int
    column: int
    row_indent: int
    has_trailing_comma: bool  # of a closing bracket; such commas come and go with the layout

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("#")

    @property
    def is_string(self) -> bool:
        return self.text.endswith(("'", '"')) and not self.is_comment

    @property
    def starts_row(self) -> bool:
        return "\n" in self.space


def tokens_of(line: str) -> list[Token]:
    source = Source(line)
    masked = list(source.masked)
    for start, end in source.comments:
        masked[start:end] = "#" * (end - start)
    tokens: list[Token] = []
    end = row = row_indent = 0
    last_code = None
    for found in _TOKEN.finditer("".join(masked)):
        start = found.start()
        text, space = line[start : found.end()], line[end:start]
        column = start - line.rfind("\n", 0, start) - 1
        if "\n" in space or not tokens:
            row += 1
            row_indent = column
        has_comma = False
        if text in CLOSING and last_code is not None and tokens[last_code].text == ",":
            has_comma = True
            del tokens[last_code]
        if not text.startswith("#"):
            last_code = len(tokens)
        tokens.append(Token(text, space, start, row, column, row_indent, has_comma))
        end = found.end()
    return tokens


@dataclass
class Piece:
    """A token of the result, with what it is in the old line and in the later one."""

    text: str
    old: Token | None  # or the one whose place it takes
    later: Token | None
    follows_same: bool = False  # the token before it is the one that it had in the old line
    is_led: bool = False  # a new token has taken over its line break
    is_edited: bool = False
    row: int = 0  # in the result


@dataclass
class _Bracket:
    """The line itself counts as the outermost."""

    is_old: bool
    shift: int  # how far the rows that start inside it move
    item_space: str = " "  # what puts an item on a row of its own
    first_space: str = ""
    has_item_per_row: bool = False


def render(pieces: list[Piece], old: list[Token], indent: str, width: int) -> str:
    """Rows that line up with a bracket move with it. Sets the row of each piece."""
    contents = _contents_of_brackets(old)
    parts: list[str] = []
    brackets = [_Bracket(is_old=True, shift=len(indent) - old[0].column)]
    row, column, row_indent = 1, 0, len(indent)
    last_code = 0
    for index, piece in enumerate(pieces):
        bracket = brackets[-1]
        space = indent
        if index:
            space = _space_before(piece, pieces[index - 1], bracket)
        is_new_item = index and pieces[index - 1].text == "," and not piece.follows_same
        if is_new_item and bracket.is_old and column + len(piece.text) + 2 > width:
            space = bracket.item_space
        if piece.text in CLOSING and len(brackets) > 1:
            brackets.pop()
            is_empty = pieces[last_code].text in OPENING
            if _model(piece, bracket.is_old).has_trailing_comma and not is_empty:
                parts[last_code] += ","
        parts.append(space + piece.text)
        if "\n" in space:
            row += 1
            row_indent = len(space.rpartition("\n")[2])
        if "\n" in parts[-1]:
            column = 0
        column += len(parts[-1].rpartition("\n")[2])
        piece.row = row
        if not piece.text.startswith("#"):
            last_code = index
        if piece.text in OPENING:
            brackets.append(_opened(piece, contents, column, row_indent))
    return "".join(parts)


def _model(piece: Piece, prefers_old: bool) -> Token:
    token = piece.later or piece.old
    if prefers_old:
        token = piece.old or piece.later
    assert token is not None
    return token


def _contents_of_brackets(tokens: list[Token]) -> dict[int, list[Token]]:
    """What is directly inside each opening bracket, by its offset."""
    contents: dict[int, list[Token]] = {}
    open_now: list[int] = []
    for token in tokens:
        if token.text in CLOSING and open_now:
            open_now.pop()
        elif open_now:
            contents[open_now[-1]].append(token)
        if token.text in OPENING:
            open_now.append(token.offset)
            contents[token.offset] = []
    return contents


def _opened(
    piece: Piece, contents: dict[int, list[Token]], column: int, row_indent: int
) -> _Bracket:
    """`column` is the one after the bracket."""
    if piece.old is None or piece.old.text != piece.text:
        return _Bracket(is_old=False, shift=row_indent - _model(piece, False).row_indent)
    inside = [token for token in contents[piece.old.offset] if not token.is_comment]
    items = inside[:1] + [token for before, token in pairwise(inside) if before.text == ","]
    on_own_row = [item for item in items if item.starts_row]
    shift = column - 1 - piece.old.column
    is_hanging = bool(inside) and inside[0].starts_row
    if is_hanging:
        shift = row_indent - piece.old.row_indent
    item_space = "\n" + " " * column
    if on_own_row:
        item_space = "\n" + _shifted(on_own_row[-1].space, shift).rpartition("\n")[2]
    first_space = item_space if is_hanging else ""
    has_item_per_row = bool(on_own_row) and all(item.starts_row for item in items[1:])
    return _Bracket(True, shift, item_space, first_space, has_item_per_row)


def _space_before(piece: Piece, before: Piece, bracket: _Bracket) -> str:
    model = _model(piece, bracket.is_old)
    space = _shifted(model.space, bracket.shift)
    if not bracket.is_old or piece.follows_same:
        return space
    starts_row_as_before = piece.old is not None and model.starts_row and not piece.is_led
    if before.text.startswith("#") or (model.is_comment and model.starts_row):
        return space if starts_row_as_before else bracket.item_space
    if model.is_comment or (piece.text in CLOSING and before.text not in OPENING):
        return space
    if piece.text == "," or piece.text in CLOSING:
        return ""
    if before.text in OPENING:
        return bracket.first_space
    if starts_row_as_before:
        return space
    if before.text == ",":
        return bracket.item_space if bracket.has_item_per_row else " "
    later = _model(piece, prefers_old=False)
    return bracket.item_space if later.starts_row else later.space


def _shifted(space: str, shift: int) -> str:
    if not shift or "\n" not in space:
        return space
    above, _, indent = space.rpartition("\n")
    if shift > 0:
        return f"{above}\n{indent}{' ' * shift}"
    return f"{above}\n{indent[:shift]}"
