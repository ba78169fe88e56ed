"""Merging in the old layout what conflicts in the new one.

Two edits that were lines apart can share a line once the reformat has joined them. So for each file
that still conflicts, upstream's later edits are put in the old style too.
"""

import io
import tokenize
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from ruffshift.branches.replay import advance, overrule_layout
from ruffshift.branches.restyle import Restyling, restyle
from ruffshift.branches.same_imports import same_imports
from ruffshift.branches.series import Series, with_paths_from
from ruffshift.branches.similarity import parses, without_layout
from ruffshift.git.merging import count_conflicts, join_hunks, merge_texts
from ruffshift.git.store import Store
from ruffshift.source.source import Source, Span, lone_cr_as_lf
from ruffshift.text import Edit, apply_edits

_SKIPPED = (tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)
_CLOSING = (")", "]", "}")


def merge_in_old_style(series: Series, upstream: str, restylings: Sequence[Restyling]) -> Series:
    """The base of `series` is the tree `upstream`, but for the files that conflict.

    Those go through `restylings` a second time, and each keeps the better result.
    """
    store = series.store
    old_style_texts = {}
    for path in store.differences(series.base, upstream):
        if (text := _upstream_in_old_style(path, series, upstream, restylings)) is not None:
            old_style_texts[path] = text
    if not old_style_texts:
        return series
    names = {path: series.all_names([path], upstream) for path in old_style_texts}

    # The second attempt starts just before the reformat, with only the changes to these files.
    old = restylings[0].before
    every_name = set().union(*names.values())
    trees = [with_paths_from(store, old.base, tree, every_name) for tree in old.trees]
    retried = advance(Series(store, trees), store.rewritten(old.base, old_style_texts))
    for restyling in restylings:
        retried = restyle(retried, restyling.reformat, with_new_files=False).after
    retried = advance(retried, upstream, [overrule_layout, same_imports])

    still_conflicting = store.differences(retried.base, upstream)
    improved: set[str] = set()
    for path, its_names in names.items():
        if its_names.isdisjoint(still_conflicting):
            if not any(_is_broken_by_merge(name, series, retried) for name in its_names):
                improved |= its_names
        elif its_names == {path}:  # conflicts can be counted only in a file that kept its name
            conflicts_left = _conflicts_in(path, retried, upstream)
            is_better = conflicts_left < _conflicts_in(path, series, upstream)
            if is_better and not _is_broken_by_merge(path, series, retried):
                improved.add(path)
    trees = []
    for first_attempt, second_attempt in zip(series.trees, retried.trees, strict=True):
        trees.append(with_paths_from(store, first_attempt, second_attempt, improved))
    return Series(store, trees)


def _is_broken_by_merge(path: str, first: Series, second: Series) -> bool:
    before = first.store.content(first.tip, path) or b""
    after = first.store.content(second.tip, path) or b""
    return not parses(after) and parses(before)


def _upstream_in_old_style(
    path: str, series: Series, upstream: str, restylings: Sequence[Restyling]
) -> bytes | None:
    """Upstream's newest version of a file, as it would be without any of `restylings`."""
    store = series.store
    first = restylings[0]
    old = store.content(first.before.base, path)
    if old == store.content(first.after.base, path):  # then that is not what made it conflict
        return None
    text = store.content(upstream, store.renames(series.base, upstream).get(path, path))
    if not old or not store.item(series.base, path):
        return None
    for restyling in reversed(restylings):
        before = store.content(restyling.before.base, path)
        after = store.content(restyling.after.base, path)
        if text and before and after and before != after:
            text = in_old_style(before, after, text)
    if not text:
        return None
    if branch_text := store.content(first.before.tip, path):
        text = _without_conflicting_hunks(store, old, text, branch_text)
    if text == old:  # then a second attempt would end as the first did
        return None
    return text


def _without_conflicting_hunks(store: Store, base: bytes, upstream: bytes, branch: bytes) -> bytes:
    """Upstream's version without its edits that truly conflict: those are for the user to see."""
    hunks = merge_texts(store, base, upstream, branch)
    if not count_conflicts(hunks):
        return upstream
    # Let the branch win each conflict, and then take all of the branch's edits out again.
    with_both = join_hunks(hunks).theirs
    reverted = merge_texts(store, base=branch, ours=with_both, theirs=base)
    if not reverted or count_conflicts(reverted):
        return upstream
    return join_hunks(reverted).ours


def _conflicts_in(path: str, series: Series, upstream: str) -> int:
    store = series.store
    base = store.content(series.base, path) or b""
    ours = store.content(upstream, path) or b""
    theirs = store.content(series.tip, path) or b""
    return count_conflicts(merge_texts(store, base, ours, theirs))


class _Token(NamedTuple):
    """A piece of code, or the line break and indent before a logical line."""

    text: str
    start: int
    end: int


class _TokenDiff(NamedTuple):
    """One stretch of a comparison, as indexes into each side's tokens."""

    kind: str  # as difflib names it
    left: range
    right: range


class _TokenizedFile:
    """It has no trailing commas, since those come and go with the layout."""

    def __init__(self, content: bytes) -> None:
        # With a line break in front, the first line is like any other.
        self.source = source = Source("\n" + content.decode("utf-8-sig"))
        self.tokens = tokens = [_Token("", 0, 0)]  # so that an insertion always follows a token
        self.line_starts = [0]  # the index of each logical line's first token, and then the end
        starts = {statement.start for statement in source.statements if statement.starts_line}
        for token in tokenize.generate_tokens(io.StringIO(lone_cr_as_lf(source.text)).readline):
            if token.type in _SKIPPED:
                continue
            start, end = self._offset(*token.start), self._offset(*token.end)
            is_comment = token.type == tokenize.COMMENT
            if start in starts or (is_comment and not source.logical_line_of(Span(start, end))):
                _, indent = token.start
                self.line_starts.append(len(tokens))
                tokens.append(_Token("\n" + " " * indent, tokens[-1].end, start))
            if token.type == tokenize.OP and token.string in _CLOSING and tokens[-1].text == ",":
                tokens.pop()
            tokens.append(_Token(token.string, start, end))
        self.line_starts.append(len(tokens))

    def _offset(self, row: int, column: int) -> int:
        return self.source.offset(row) + column

    def unique_imports(self) -> dict[tuple[str, ...], range]:
        """The tokens of each import line that stands only once, by its words."""
        import_starts = {found.statement.start for found in self.source.imports}
        lines = {}
        counts: Counter[tuple[str, ...]] = Counter()
        for start, stop in pairwise(self.line_starts):
            line_break = self.tokens[start]
            if line_break.end in import_starts:
                words = tuple(token.text for token in self.tokens[start:stop])
                lines[words] = range(start, stop)
                counts[words] += 1
        return {words: line for words, line in lines.items() if counts[words] == 1}


def in_old_style(old: bytes, formatted: bytes, later: bytes) -> bytes | None:
    """`old`, with those of the edits from `formatted` to `later` that have a place in it.

    The result only serves as the base of a merge with `later`, which makes good what it lacks.
    """
    try:
        old_file = _TokenizedFile(old)
        formatted_file = _TokenizedFile(formatted)
        later_file = _TokenizedFile(later)
    except (ValueError, SyntaxError, tokenize.TokenError):
        return None
    old_tokens = _match_tokens(formatted_file, old_file)
    import_lines = list(formatted_file.unique_imports().values())
    edits: list[Edit] = []
    for diff in _compare(formatted_file, later_file, key=str):
        if diff.kind == "equal":
            continue
        if deleted := _deleted_imports(diff, import_lines):
            # They are neighbours only since the sort, so each is deleted where it stood.
            for line in deleted:
                if line[0] in old_tokens and line[-1] in old_tokens:
                    edits.append((old_tokens[line[0]].start, old_tokens[line[-1]].end, ""))
        elif edit := _as_edit(diff, old_tokens, later_file):
            edits.append(edit)
    # An edit that ends before it starts spans imports that the sort swapped.
    edits = [(start, end, new) for start, end, new in edits if start <= end]
    return apply_edits(old_file.source.text, edits).removeprefix("\n").encode()


def _match_tokens(formatted: _TokenizedFile, old: _TokenizedFile) -> dict[int, _Token]:
    """By the index of a token in `formatted`, the token of `old` that it was made from."""
    old_tokens = {}
    for diff in _compare(formatted, old, key=_in_any_spelling):
        if diff.kind == "equal":
            for index, old_index in zip(diff.left, diff.right, strict=True):
                old_tokens[index] = old.tokens[old_index]
    # The sort moves imports, which a diff takes for new ones.
    old_imports = old.unique_imports()
    for words, line in formatted.unique_imports().items():
        if words in old_imports:
            for index, old_index in zip(line, old_imports[words], strict=True):
                old_tokens[index] = old.tokens[old_index]
    return old_tokens


def _in_any_spelling(token: str) -> str:
    """What a token has in common with the ways in which a formatter can write it."""
    if token.isspace():
        return token
    if content := without_layout(token.encode()):
        return content.decode()
    return token.replace("'", '"')  # a bracket, a comma or an empty string


def _deleted_imports(diff: _TokenDiff, import_lines: Sequence[range]) -> list[range]:
    """The import lines that `diff` deletes, if it does nothing else."""
    if diff.kind != "delete":
        return []
    deleted = [line for line in import_lines if line[0] in diff.left and line[-1] in diff.left]
    if sum(map(len, deleted)) != len(diff.left):
        return []
    return deleted


def _as_edit(
    diff: _TokenDiff, old_tokens: Mapping[int, _Token], later: _TokenizedFile
) -> Edit | None:
    """The same change to the old text, if the tokens at both of its ends are there."""
    last = old_tokens.get(diff.left.stop - 1)
    if last is None:
        return None
    if diff.kind == "replace":
        # The space before it is left alone: that may be a line break of the old style.
        first = old_tokens.get(diff.left.start)
        if first is None:
            return None
        start = first.start
        new_start = later.tokens[diff.right.start].start
    else:
        previous = old_tokens.get(diff.left.start - 1)
        if previous is None:
            return None
        start = previous.end
        new_start = later.tokens[diff.right.start - 1].end
    new_end = later.tokens[diff.right.stop - 1].end
    return start, last.end, later.source.text[new_start:new_end]


def _compare(
    left: _TokenizedFile, right: _TokenizedFile, key: Callable[[str], str]
) -> Iterator[_TokenDiff]:
    """Whole logical lines are matched first: token by token, a long file would take minutes."""
    left_keys = [key(token.text) for token in left.tokens]
    right_keys = [key(token.text) for token in right.tokens]
    left_lines = [tuple(left_keys[start:stop]) for start, stop in pairwise(left.line_starts)]
    right_lines = [tuple(right_keys[start:stop]) for start, stop in pairwise(right.line_starts)]
    by_line = SequenceMatcher(None, left_lines, right_lines)
    for kind, left_start, left_stop, right_start, right_stop in by_line.get_opcodes():
        lefts = range(left.line_starts[left_start], left.line_starts[left_stop])
        rights = range(right.line_starts[right_start], right.line_starts[right_stop])
        if kind != "replace":
            yield _TokenDiff(kind, lefts, rights)
            continue
        by_token = SequenceMatcher(
            None, left_keys[lefts.start : lefts.stop], right_keys[rights.start : rights.stop]
        )
        for kind, left_start, left_stop, right_start, right_stop in by_token.get_opcodes():
            yield _TokenDiff(kind, lefts[left_start:left_stop], rights[right_start:right_stop])
