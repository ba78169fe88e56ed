"""Comparing two versions of a file."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from ruffshift.paths import PYTHON_SUFFIXES, is_plain_python
from ruffshift.reformat import ast_compare
from ruffshift.text import BOM

SOME_LAYOUT = 0.2  # a change with a lower `layout_share` is no reformat
MOSTLY_LAYOUT = 0.8
_STRING_PREFIX = re.compile(rb"""\b[fu](?=["'])""")
_LAYOUT_CHARACTERS = b" \t\r\n\f\"'(),;\\"


def is_python_source(path: str) -> bool:
    """Whether its name shows that it can be compared as code. A notebook cannot."""
    return path.endswith(PYTHON_SUFFIXES) and is_plain_python(path)


def without_layout(text: bytes) -> bytes:
    """Without the characters that a formatter adds and removes."""
    return _STRING_PREFIX.sub(b"", text.lower()).translate(None, _LAYOUT_CHARACTERS)


def same_characters(one: bytes, other: bytes) -> bool:
    """In any order, since imports get sorted."""
    return Counter(without_layout(one)) == Counter(without_layout(other))


def same_code(one: bytes, other: bytes) -> bool:
    """Syntax trees leave out the comments, and the characters leave out the structure."""
    return same_characters(one, other) and same_tree(one, other)


def same_tree(one: bytes, other: bytes) -> bool:
    verdict = ast_compare.compare("", one.decode(errors="replace"), other.decode(errors="replace"))
    return verdict == ast_compare.SAME


def parses(text: bytes) -> bool:
    """Not by `same_tree`, which parses only the statements that differ."""
    code = text.decode(errors="replace").removeprefix(BOM)
    return ast_compare.compare_whole(code, code) == ast_compare.SAME


def distance(one: bytes, other: bytes) -> int:
    """Grows with the size of the diff, and takes linear time."""
    if one == other:
        return 0
    pairs, other_pairs = _neighbouring_lines(one), _neighbouring_lines(other)
    return (pairs - other_pairs).total() + (other_pairs - pairs).total()


def _neighbouring_lines(text: bytes) -> Counter[tuple[bytes, bytes]]:
    """Pairs of lines show that a line has moved, where single lines would not."""
    return Counter(pairwise([b"", *text.split(b"\n"), b""]))


def layout_share(before: bytes, after: bytes) -> float:
    """How much of a change is lines that were only wrapped, respelled or moved: from 0 to 1."""
    old_lines, new_lines = Counter(before.splitlines()), Counter(after.splitlines())
    removed = _contents_of(old_lines - new_lines)
    added = _contents_of(new_lines - old_lines)
    if not removed and not added:
        return 1
    all_removed, all_added = b"".join(removed), b"".join(added)
    still_there = [line for line in removed if line in all_added]
    there_before = [line for line in added if line in all_removed]
    return (len(still_there) + len(there_before)) / (len(removed) + len(added))


def _contents_of(lines: Iterable[bytes]) -> list[bytes]:
    """Each without its layout, less those that hold nothing else."""
    return [content for content in map(without_layout, lines) if content]
