"""Pairing the items of two lists, in order."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ruffshift.branches.similarity import without_layout


class Gap(NamedTuple):
    """The indexes on each side between two pairs."""

    left: range
    right: range


def match(left: Sequence[Hashable], right: Sequence[Hashable]) -> dict[int, int]:
    """By an index on the left, the index of the same item on the right. Both rise."""
    # Most edits are small, and the matcher is slow on long lists.
    shortest = min(len(left), len(right))
    head = 0
    while head < shortest and left[head] == right[head]:
        head += 1
    tail = 0
    while head + tail < shortest and left[-1 - tail] == right[-1 - tail]:
        tail += 1
    left_stop, right_stop = len(left) - tail, len(right) - tail

    pairs = {index: index for index in range(head)}
    matcher = SequenceMatcher(None, left[head:left_stop], right[head:right_stop])
    for left_start, right_start, size in matcher.get_matching_blocks():
        for step in range(head, head + size):
            pairs[left_start + step] = right_start + step
    for step in range(tail):
        pairs[left_stop + step] = right_stop + step
    return pairs


def match_rest(
    pairs: Mapping[int, int], left: Sequence[Hashable], right: Sequence[Hashable]
) -> dict[int, int]:
    """`pairs`, and what else matches between them."""
    found = dict(pairs)
    for lefts, rights in gaps(pairs, len(left), len(right)):
        inner = match(left[lefts.start : lefts.stop], right[rights.start : rights.stop])
        for left_index, right_index in inner.items():
            found[lefts[left_index]] = rights[right_index]
    return found


def gaps(pairs: Mapping[int, int], left_size: int, right_size: int) -> Iterator[Gap]:
    left_start = right_start = 0
    for left, right in [*sorted(pairs.items()), (left_size, right_size)]:
        if left > left_start or right > right_start:
            yield Gap(range(left_start, left), range(right_start, right))
        left_start, right_start = left + 1, right + 1


def in_any_spelling(code: str) -> str:
    """What some code has in common with the ways in which a formatter can write it."""
    if content := without_layout(code.encode()):
        return content.decode()
    return code.replace("'", '"')  # a bracket, a comma or an empty string
