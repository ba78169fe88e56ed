"""Comparing two versions of a file."""

import re
from collections import Counter
from itertools import pairwise

from ruffshift.reformat import ast_compare

_STRING_PREFIX = re.compile(rb"""\b[fu](?=["'])""")
_LAYOUT = b" \t\r\n\f\"'(),;\\"


def squeezed(text: bytes) -> bytes:
    """Without the characters that a formatter adds and removes."""
    return _STRING_PREFIX.sub(b"", text.lower()).translate(None, _LAYOUT)


def same_characters(one: bytes, other: bytes) -> bool:
    """In any order, since imports get sorted."""
    return Counter(squeezed(one)) == Counter(squeezed(other))


def same_code(one: bytes, other: bytes) -> bool:
    """Syntax trees leave out the comments, and the characters leave out the structure."""
    texts = (text.decode(errors="replace") for text in (one, other))
    return same_characters(one, other) and ast_compare.compare("", *texts) == ast_compare.SAME


def distance(one: bytes, other: bytes) -> int:
    """Grows with the size of the diff, moved lines included, and takes linear time."""
    if one == other:
        return 0
    a, b = (Counter(pairwise([b"", *text.split(b"\n"), b""])) for text in (one, other))
    return (a - b).total() + (b - a).total()


def layout_share(before: bytes, after: bytes) -> float:
    """How much of a change is lines that were only wrapped, respelled or moved: from 0 to 1."""
    old, new = Counter(before.splitlines()), Counter(after.splitlines())
    removed, added = ([*filter(None, map(squeezed, side))] for side in (old - new, new - old))
    if not removed and not added:
        return 1
    kept = 0
    for lines, others in ((removed, b"".join(added)), (added, b"".join(removed))):
        kept += sum(line in others for line in lines)
    return kept / (len(removed) + len(added))
