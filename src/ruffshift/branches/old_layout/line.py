"""An edit to one logical line, made in its old layout."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from ruffshift.branches.old_layout.matching import Gap, gaps, in_any_spelling, match
from ruffshift.branches.old_layout.strings import edited_string, with_quote
from ruffshift.branches.old_layout.tokens import CLOSING, OPENING, Piece, Token, render, tokens_of
from ruffshift.reformat import ast_compare
from ruffshift.rewrite.statements import frame_for
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.directives import is_directive


def edited_line(old: str, formatted: str, later: str, indent: str, width: LineWidth) -> str | None:
    """None if the old layout cannot hold the edit, and the line must come as it is."""
    edit = _LineEdit(tokens_of(old), tokens_of(formatted), tokens_of(later))
    pieces = edit.pieces()
    if not pieces:
        return None
    edited = render(pieces, edit.old, indent, width.limit)
    if not _directives_hold(pieces, edit.later):
        return None
    if _long_rows(edited, width) > max(_long_rows(old, width), _long_rows(later, width)):
        return None
    if _same_line(later, edited, width):
        return edited
    # A fix changed the line, so only the caller can tell whether the new words mean the same.
    swaps_words = len(edit.later) == len(edit.formatted) and len(pieces) == len(edit.old)
    if swaps_words and not _same_line(old, formatted, width):
        return edited
    return None


def _same_line(one: str, other: str, width: LineWidth) -> bool:
    modules = [frame_for(" " + line.lstrip(), width).module for line in (one, other)]
    return ast_compare.compare("", *modules) == ast_compare.SAME


class _LineEdit:
    def __init__(self, old: list[Token], formatted: list[Token], later: list[Token]) -> None:
        self.old = old = _with_joined_strings(old, formatted)
        self.formatted = formatted
        self.later = later
        self.in_old = match(_keys(formatted), _keys(old))  # by the index in `formatted`
        self.places = _paired_comments(formatted, old, self.in_old) | self.in_old
        self.is_docstring = len(formatted) == 1
        self.kept: dict[int, Piece] = {}  # by the index in `old`
        self.added: dict[int, list[Piece]] = defaultdict(list)  # by the old index that follows
        for index, token in enumerate(old):
            self.kept[index] = Piece(token.text, token, None)
        quotes = Counter(token.text[-1] for token in old if token.is_string)
        self.quote = max(quotes, key=quotes.__getitem__, default=None)

    def pieces(self) -> list[Piece] | None:
        same = match([each.text for each in self.formatted], [each.text for each in self.later])
        for index, later_index in same.items():
            if index in self.places:
                self.kept[self.places[index]].later = self.later[later_index]
        for gap in gaps(same, len(self.formatted), len(self.later)):
            for index in gap.left:
                # Only brackets are the formatter's own. Any other token must be found to go.
                if index not in self.places and self.formatted[index].text not in "()":
                    return None
            self._edit(gap)

        pieces = []
        for index in range(len(self.old) + 1):
            pieces += self.added[index]
            if piece := self.kept.get(index):
                piece.follows_same = index - 1 in self.kept and not self.added[index]
                pieces.append(piece)
        return pieces

    def _edit(self, gap: Gap) -> None:
        removed, added = gap
        if len(removed) == len(added) and all(map(self._is_swap, removed, added)):
            for index, later_index in zip(removed, added, strict=True):
                self._swap(self.formatted[index], self.later[later_index], self.places[index])
            return
        for index in removed:
            if index in self.places:
                self._remove(self.places[index])
        in_order = [self.in_old[index] for index in removed if index in self.in_old]
        at = in_order[0] if in_order else self._place_after(removed.start - 1)
        new_pieces = [self._new_piece(self.later[index]) for index in added]
        self.added[at] += new_pieces
        if not new_pieces or at == len(self.old) or not self.old[at].starts_row:
            return
        # The line break goes before what replaces the first token of an item, or now leads it.
        last = new_pieces[-1].text
        leads = self.old[at - 1].text in (",", *OPENING) and last != "," and last[0] != "#"
        if in_order or (leads and self.old[at].text not in CLOSING):
            new_pieces[0].old = self.old[at]._replace(text="", has_trailing_comma=False)
            if piece := self.kept.get(at):
                piece.is_led = True

    def _remove(self, place: int) -> None:
        """Its line break passes to the token that follows."""
        removed, following = self.kept.pop(place, None), self.kept.get(place + 1)
        if not removed or not removed.old or not following or not following.old:
            return
        is_code = not removed.old.is_comment and following.text not in (",", *CLOSING)
        if is_code and removed.old.starts_row and not following.old.starts_row:
            following.old = following.old._replace(space=removed.old.space)

    def _is_swap(self, index: int, later_index: int) -> bool:
        before, after = self.formatted[index], self.later[later_index]
        return index in self.places and _kind(before) == _kind(after)

    def _swap(self, before: Token, after: Token, place: int) -> None:
        old = self.old[place]
        text = after.text
        if after.is_string:
            text = edited_string(old.text, before.text, after.text, self.is_docstring)
        self.kept[place] = Piece(text, old, after, is_edited=True)

    def _place_after(self, index: int) -> int:
        while index >= 0 and index not in self.in_old:
            index -= 1
        return self.in_old.get(index, -1) + 1

    def _new_piece(self, token: Token) -> Piece:
        text = token.text
        if token.is_string and self.quote:
            text = with_quote(text, self.quote)
        return Piece(text, None, token, is_edited=True)


def _keys(tokens: list[Token]) -> list[str]:
    return [in_any_spelling(token.text) for token in tokens]


def _paired_comments(
    formatted: list[Token], old: list[Token], in_old: Mapping[int, int]
) -> dict[int, int]:
    """Those that the reformat moved or respelled."""
    taken = set(in_old.values())
    lefts = [n for n, token in enumerate(formatted) if token.is_comment and n not in in_old]
    rights = [n for n, token in enumerate(old) if token.is_comment and n not in taken]
    if len(lefts) != len(rights):
        return {}
    return dict(zip(lefts, rights, strict=True))


def _kind(token: Token) -> str:
    """Tokens of one kind take the same spaces around them."""
    if token.is_comment:
        return "comment"
    if token.is_string:
        return "string"
    if token.text.replace("_", "a").isalnum():
        return "word"
    if token.text in "()[]{},.:=":
        return token.text
    return "operator"


def _with_joined_strings(old: list[Token], formatted: list[Token]) -> list[Token]:
    """The strings that the formatter made one are one token here too."""
    wanted = set(_keys(formatted))
    joined: list[Token] = []
    run: list[Token] = []
    for token in [*old, None]:
        if token and token.is_string:
            run.append(token)
            continue
        if len(run) > 1:
            text = run[0].text + "".join(each.space + each.text for each in run[1:])
            if in_any_spelling(text) in wanted:
                run = [run[0]._replace(text=text)]
        joined += run
        run = []
        if token:
            joined.append(token)
    return joined


def _directives_hold(pieces: list[Piece], later: list[Token]) -> bool:
    """Whether each `noqa` and its like is on the row of the code that the edit put under it."""
    by_later_row: dict[int, list[Piece]] = defaultdict(list)
    for piece in pieces:
        if piece.later:
            by_later_row[piece.later.row].append(piece)
    for token in later:
        if not token.is_comment or token.starts_row or not is_directive(token.text):
            continue
        row = by_later_row[token.row]
        comment = next((piece for piece in row if piece.later == token), None)
        if comment and comment.is_edited:
            covered = row
        else:
            # Other words in a plain string need no suppression.
            covered = [piece for piece in row if piece.is_edited and piece.text[0] not in "'\""]
        if any(comment is None or piece.row != comment.row for piece in covered):
            return False
    return True


def _long_rows(line: str, width: LineWidth) -> int:
    return sum(width.columns(row) > width.limit for row in line.split("\n"))
