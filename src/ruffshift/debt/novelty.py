"""Telling a file's new violations from the ones that it already had."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from ruffshift.model import Finding

# For these the name is the offence. For other rules it only says where, and may be renamed.
_ABOUT_A_NAME = ("F4", "F81", "F82", "TID", "UP035")
_ALIKE = 0.6
_NEAR = 5


class _Seen(NamedTuple):
    finding: Finding
    line: bytes
    place: Hashable = None  # the same for an unchanged line, or within one edited stretch

    @property
    def text(self) -> Hashable:
        """Messages hold line numbers and lengths, which change when nothing else does."""
        gist = re.sub(r"\b\d+\b", "", self.finding.message)
        return self.finding.code, gist, b"".join(self.line.split())

    @property
    def offence(self) -> Hashable:
        is_about_a_name = self.finding.code.startswith(_ABOUT_A_NAME)
        noise = r"\b\d+\b" if is_about_a_name else r"`[^`]*`|\b\d+\b"
        return self.finding.code, re.sub(noise, "", self.finding.message)


def new_findings(
    before: bytes, old: Sequence[Finding], after: bytes, found: Sequence[Finding]
) -> list[Finding]:
    """A violation is old if its line was left alone, was moved, or was edited where it stood."""
    old_lines, new_lines = before.splitlines(), after.splitlines()
    was, now = _seen(old, old_lines, {}), _seen(found, new_lines, {})
    if not _unmatched(was, now, lambda seen: seen.text)[1]:
        return []
    from difflib import SequenceMatcher

    old_places: dict[int, Hashable] = {}
    new_places: dict[int, Hashable] = {}
    opcodes = SequenceMatcher(None, old_lines, new_lines).get_opcodes()
    for number, (kind, old_start, old_stop, new_start, new_stop) in enumerate(opcodes):
        step = kind == "equal"
        old_places |= {i + 1: (number, (i - old_start) * step) for i in range(old_start, old_stop)}
        new_places |= {i + 1: (number, (i - new_start) * step) for i in range(new_start, new_stop)}

    def is_an_edit(a: _Seen, b: _Seen) -> bool:
        """Of the lines near it that the edit wrote, `b` is the most like `a`, and like enough."""

        def likeness(line: bytes) -> float:
            return SequenceMatcher(None, a.line, line, autojunk=False).ratio()

        near = range(b.finding.row - _NEAR, b.finding.row + _NEAR)
        rivals = (new_lines[row - 1] for row in near if b.place and new_places.get(row) == b.place)
        return likeness(b.line) >= max([_ALIKE, *map(likeness, rivals)])

    was, now = _seen(old, old_lines, old_places), _seen(found, new_lines, new_places)
    was, now = _unmatched(was, now, lambda seen: (seen.text, seen.place))
    was, now = _unmatched(was, now, lambda seen: seen.text)
    _, now = _unmatched(was, now, lambda seen: (seen.offence, seen.place), is_an_edit)
    return [seen.finding for seen in now]


def _seen(
    findings: Sequence[Finding], lines: list[bytes], places: dict[int, Hashable]
) -> list[_Seen]:
    """A notebook's rows count within a cell, so only its messages can be compared."""
    return [
        _Seen(f, b"") if f.cell else _Seen(f, b"".join(lines[f.row - 1 : f.row]), places.get(f.row))
        for f in findings
    ]


def _unmatched(
    old: Sequence[_Seen],
    new: Sequence[_Seen],
    key: Callable[[_Seen], Hashable],
    accepts: Callable[[_Seen, _Seen], bool] = lambda a, b: True,
) -> tuple[list[_Seen], list[_Seen]]:
    spare: dict[Hashable, list[_Seen]] = {}
    for seen in old:
        spare.setdefault(key(seen), []).append(seen)
    fresh = []
    for seen in new:
        twins = spare.get(key(seen), [])
        if twin := next((twin for twin in twins if accepts(twin, seen)), None):
            twins.remove(twin)
        else:
            fresh.append(seen)
    return [seen for twins in spare.values() for seen in twins], fresh
