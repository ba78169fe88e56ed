"""Writing an edit that was made after the reformat as it would have looked before it."""

import io
import tokenize
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

from ruffshift.branches.similarity import squeezed
from ruffshift.text import apply_edits

_SKIPPED = (tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


class _Token(NamedTuple):
    """A piece of code, or the line break and indent before a statement."""

    text: str
    start: int
    end: int


def in_old_style(old: bytes, formatted: bytes, later: bytes) -> bytes | None:
    """`old`, with those of the edits from `formatted` to `later` that have a place in it.

    The result only serves as the base of a merge with `later`, which makes good what it lacks.
    """
    try:
        texts = [f"\n{side.decode('utf-8-sig')}" for side in (old, formatted, later)]
        was, base, now = map(_tokens, texts)
    except (ValueError, SyntaxError, tokenize.TokenError):
        return None
    places = {
        index: was[start + index - first]
        for kind, first, stop, start, _ in _opcodes(base, was, _respelled)
        if kind == "equal"
        for index in range(first, stop)
    }
    # The sort moves imports, which a diff takes for new ones.
    old_imports, imports = _imports(was), _imports(base)
    for words, indexes in imports.items():
        places |= zip(indexes, (was[n] for n in old_imports.get(words, ())), strict=False)
    edits = []
    for kind, first, stop, new_first, new_stop in _opcodes(base, now, str):
        if kind == "equal":
            continue
        gone = [run for run in imports.values() if first <= run.start and run.stop <= stop]
        if kind == "delete" and sum(map(len, gone)) == stop - first:
            spans = ((places.get(run[0]), places.get(run[-1])) for run in gone)
            edits += [(one.start, last.end, "") for one, last in spans if one and last]
            continue
        # A replacement leaves the space before it alone: that may be a line break of the old style.
        anchor = first if kind == "replace" else first - 1
        if anchor not in places or stop - 1 not in places:
            continue
        if kind == "replace":
            start, new_start = places[anchor].start, now[new_first].start
        else:
            start, new_start = places[anchor].end, now[new_first - 1].end
        edits.append((start, places[stop - 1].end, texts[2][new_start : now[new_stop - 1].end]))
    edits = [edit for edit in edits if edit[0] <= edit[1]]  # else it spans imports that swapped
    return apply_edits(texts[0], edits)[1:].encode()


def _statements(tokens: Sequence[_Token]) -> list[range]:
    cuts = [0, *(n for n, token in enumerate(tokens) if token.text.isspace()), len(tokens)]
    return [range(*pair) for pair in pairwise(cuts)]


def _imports(tokens: Sequence[_Token]) -> dict[tuple[str, ...], range]:
    """By their words, those that stand only once."""
    runs = [(tuple(tokens[n].text for n in run), run) for run in _statements(tokens)]
    counts = Counter(words for words, _ in runs)
    return {w: run for w, run in runs if w[1:2] in (("import",), ("from",)) and counts[w] == 1}


def _respelled(text: str) -> str:
    return text if text.isspace() else squeezed(text.encode()).decode() or text.replace("'", '"')


def _tokens(text: str) -> list[_Token]:
    """Without trailing commas, which come and go with the layout."""
    rows = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    tokens = [_Token("", 0, 0)]
    depth, starts_line = 0, True
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type in _SKIPPED:
            starts_line = not depth
            continue
        start, end = (rows[row - 1] + column for row, column in (token.start, token.end))
        if starts_line:
            tokens.append(_Token("\n" + " " * token.start[1], tokens[-1].end, start))
        starts_line = False
        if token.type == tokenize.OP and token.string in "([{":
            depth += 1
        elif token.type == tokenize.OP and token.string in ")]}":
            depth -= 1
            if tokens[-1].text == ",":
                tokens.pop()
        tokens.append(_Token(token.string, start, end))
    return tokens


def _opcodes(
    one: Sequence[_Token], other: Sequence[_Token], key: Callable[[str], str]
) -> Iterator[tuple[str, int, int, int, int]]:
    """Whole statements are matched first: token by token, a long file would take minutes."""
    a, b = ([key(token.text) for token in side] for side in (one, other))
    a_cuts, b_cuts = ([*(run.start for run in _statements(s)), len(s)] for s in (one, other))
    a_statements, b_statements = (
        [tuple(side[start:stop]) for start, stop in pairwise(cuts)]
        for side, cuts in ((a, a_cuts), (b, b_cuts))
    )
    for kind, i1, i2, j1, j2 in SequenceMatcher(None, a_statements, b_statements).get_opcodes():
        i1, i2, j1, j2 = a_cuts[i1], a_cuts[i2], b_cuts[j1], b_cuts[j2]
        if kind != "replace":
            yield kind, i1, i2, j1, j2
            continue
        for inner, k1, k2, l1, l2 in SequenceMatcher(None, a[i1:i2], b[j1:j2]).get_opcodes():
            yield inner, i1 + k1, i1 + k2, j1 + l1, j1 + l2
