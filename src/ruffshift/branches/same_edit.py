"""Merging an edit that both sides made, in another layout or among other new imports."""

import re
from typing import NamedTuple

from ruffshift.branches.replay import TextConflict
from ruffshift.branches.similarity import is_python_source, parses, same_code
from ruffshift.git.merging import Hunk
from ruffshift.source.imports import Imported
from ruffshift.source.source import Source
from ruffshift.text import apply_edits

_WORD = re.compile(rb"[\w\x80-\xff]+")


class _Version(NamedTuple):
    imports: list[tuple[int, Imported]]  # each with its indent
    rest: list[str]  # the other lines, and the comments of the imports


def same_edit(conflict: TextConflict) -> bytes | None:
    """In each conflict, the side wins whose edit holds all of the other's."""
    if not is_python_source(conflict.path):
        return None
    hunks = conflict.hunks()
    parts = [hunk.base for hunk in hunks]
    for number in range(1, len(hunks), 2):
        hunk = hunks[number]
        # A conflict can lie within the brackets of one import, so it is read in its place.
        above, below = b"".join(parts[:number]), b"".join(parts[number + 1 :])
        whole = Hunk(*(above + lines + below for lines in hunk))
        ours, base, theirs = map(_read, whole)
        has_same_words = _WORD.findall(hunk.ours) == _WORD.findall(hunk.theirs)
        if has_same_words and same_code(whole.ours, whole.theirs):
            parts[number] = hunk.ours
        elif _is_part_of(ours, theirs, base):
            parts[number] = hunk.theirs
        elif _is_part_of(theirs, ours, base):
            parts[number] = hunk.ours
        else:
            return None
    merged = b"".join(parts)
    if hunks and parses(merged):
        return merged
    return None


def _read(content: bytes) -> _Version:
    source = Source(content.decode(errors="surrogateescape"))
    imports = []
    removals = []
    for statement, names in source.imports:
        imports += [(statement.indent, name) for name in names.values()]
        comments = source.comments_in((statement.start, statement.end))
        removals.append((statement.start, statement.end, "\n".join(source[c] for c in comments)))
    lines = apply_edits(source.text, removals).splitlines()
    return _Version(imports, [line for line in lines if line.strip()])


def _is_part_of(smaller: _Version, larger: _Version, base: _Version) -> bool:
    """Whether all that `smaller` did is add imports, and `larger` added each of them too."""
    added = set(smaller.imports) - set(base.imports)
    if not added or smaller.rest not in (base.rest, larger.rest):
        return False
    if [name for name in smaller.imports if name not in added] != base.imports:
        return False
    return added <= set(larger.imports)
