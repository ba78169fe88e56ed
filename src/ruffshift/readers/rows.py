"""Where the rows of a text went in a later version of it.

The words are matched, not the lines, so it holds across a reformat, a sort and a fix alike.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

# All but what the formatter adds, drops or respells: round brackets, commas and short quotes.
_WORD = re.compile(r"""\w+|"{3}|[^\w\s(),;'"\\\ufeff]""")
_MAX_DEPTH = 20  # keeps the time linear; deeper down, words stay unmatched


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, this ends no line at a form feed."""
    lines = re.split(r"\r\n?|\n", text)
    if not lines[-1]:
        lines.pop()
    return lines


def words_of(line: str) -> list[str]:
    return _WORD.findall(line.lower().replace("'''", '"""'))


class RowMap:
    """Rows count from 1."""

    def __init__(self, before: str, after: str) -> None:
        self.old_lines = lines_of(before)
        self.new_lines = lines_of(after)
        old_words, old_rows = _placed_words(self.old_lines)
        new_words, new_rows = _placed_words(self.new_lines)
        self._old_with_words = set(old_rows)
        self._new_with_words = set(new_rows)
        self._went_to: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for old, new in matching_indexes(old_words, new_words):
            self._went_to[old_rows[old]].append((new_rows[new], new_words[new]))
        self._follow_imports()

    def _follow_imports(self) -> None:
        """An import that is in each text once is the same one, wherever a sort has put it."""
        old, new = _import_rows(self.old_lines), _import_rows(self.new_lines)
        for words, rows in old.items():
            if "import" in words and len(rows) == 1 and len(new[words]) == 1:
                self._went_to[rows[0]] = [(new[words][0], word) for word in words]

    def rows(self, first: int, last: int) -> range:
        """What now holds the code of those rows. Empty if none of it is left."""
        last = min(last, len(self.old_lines))
        known = [row for row in range(first, last + 1) if self._went_to[row]]
        if not known:
            return self._bare_rows(first, last)
        found: list[int] = []
        for row in known:
            found += [new_row for new_row, _ in self._went_to[row]]
        start, end = min(found), max(found)
        # Lines with no words, such as a closing bracket, go with the code beside them.
        while self._is_bare(start - 1) and start - 1 >= min(found) - (known[0] - first):
            start -= 1
        if last < len(self.old_lines) and self.old_lines[last].lstrip().startswith(")"):
            return range(start, end + 1)
        while self._is_bare(end + 1) and self.new_lines[end].lstrip().startswith(")"):
            end += 1
        for row in range(known[-1] + 1, last + 1):
            if not self.old_lines[row - 1].strip() and self._is_bare(end + 1):
                end += 1
        return range(start, end + 1)

    def _bare_rows(self, first: int, last: int) -> range:
        """For rows with no words: the row that ends the code above them, or the blank after it."""
        if first > last or not self._old_with_words.isdisjoint(range(first, last + 1)):
            return range(0)
        above = first
        while above and not self._went_to[above]:
            above -= 1
        if not above:
            return range(0)
        return self.rows(above, last)[-1:]

    def _is_bare(self, row: int) -> bool:
        return 1 <= row <= len(self.new_lines) and row not in self._new_with_words

    def row(self, old: int) -> int | None:
        """The one row that stands for it: that of its longest word."""
        if not self._went_to[old]:
            return None
        row, _ = max(self._went_to[old], key=lambda placed: len(placed[1]))
        return row


def _placed_words(lines: Sequence[str]) -> tuple[list[str], list[int]]:
    """Every word, and the row of each."""
    words: list[str] = []
    rows: list[int] = []
    for row, line in enumerate(lines, 1):
        on_line = words_of(line)
        words += on_line
        rows += [row] * len(on_line)
    return words, rows


def _import_rows(lines: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    found = defaultdict(list)
    for row, line in enumerate(lines, 1):
        if "import" in line:
            found[tuple(words_of(line))].append(row)
    return found


def matching_indexes(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Of the items that both lists have. Unlike difflib, it stays quick with many changes."""
    return _pairs(old, new, range(len(old)), range(len(new)), 0)


def _pairs(
    old: Sequence[str], new: Sequence[str], left: range, right: range, depth: int
) -> Iterator[tuple[int, int]]:
    """The indexes of the words that match, within a stretch of each list."""
    for step in (1, -1):  # from the start, and then from the end
        left, right = left[::step], right[::step]
        same = 0
        for old_index, new_index in zip(left, right, strict=False):
            if old[old_index] != new[new_index]:
                break
            same += 1
        yield from zip(left[:same], right[:same], strict=True)
        left, right = left[same:][::step], right[same:][::step]
    if not left or not right or depth > _MAX_DEPTH:
        return
    anchors = _longest_rising(_even_pairs(old, new, left, right))
    if not anchors:
        return
    yield from anchors
    bounds = [(left.start - 1, right.start - 1), *anchors, (left.stop, right.stop)]
    for (old_start, new_start), (old_stop, new_stop) in pairwise(bounds):
        gaps = range(old_start + 1, old_stop), range(new_start + 1, new_stop)
        yield from _pairs(old, new, *gaps, depth + 1)


def _even_pairs(
    old: Sequence[str], new: Sequence[str], left: range, right: range
) -> list[tuple[int, int]]:
    """A word that both stretches have equally often pairs off in order."""
    counts = Counter(old[index] for index in left)
    places = defaultdict(list)
    for index in reversed(right):
        places[new[index]].append(index)
    even = {word for word, count in counts.items() if len(places[word]) == count}
    return [(index, places[old[index]].pop()) for index in left if old[index] in even]


def _longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs that are in order on both sides, given that they are on the first."""
    ends: list[int] = []  # for each length, the pair that best ends a run of that length
    previous: dict[int, int] = {}
    for index, (_, new) in enumerate(pairs):
        length = bisect_left(ends, new, key=lambda end: pairs[end][1])
        if length:
            previous[index] = ends[length - 1]
        ends[length : length + 1] = [index]
    run = ends[-1:]
    while run and run[-1] in previous:
        run.append(previous[run[-1]])
    return [pairs[index] for index in reversed(run)]
