"""Telling a file's new violations from the ones that it already had."""

import re
from collections.abc import Callable, Hashable, Sequence
from itertools import chain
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
        noise = r"`[^`]*`|\b\d+\b"
        if self.finding.code.startswith(_ABOUT_A_NAME):
            noise = r"\b\d+\b"
        return self.finding.code, re.sub(noise, "", self.finding.message)


def new_findings(
    before: bytes, old: Sequence[Finding], after: bytes, found: Sequence[Finding]
) -> list[Finding]:
    """A violation is old if its line was left alone, was moved, or was edited where it stood."""
    old_lines, new_lines = before.splitlines(), after.splitlines()
    was, now = _seen(old, old_lines, {}), _seen(found, new_lines, {})
    _, unexplained = _unmatched(was, now, lambda seen: seen.text)
    if not unexplained:
        return []
    from difflib import SequenceMatcher

    old_places, new_places = _places(old_lines, new_lines)

    def is_an_edit(before: _Seen, after: _Seen) -> bool:
        """Of the nearby lines that the edit wrote, it is the most like the old, and like enough."""

        def likeness(line: bytes) -> float:
            return SequenceMatcher(None, before.line, line, autojunk=False).ratio()

        best = _ALIKE
        for row in range(after.finding.row - _NEAR, after.finding.row + _NEAR):
            if after.place and new_places.get(row) == after.place:
                best = max(best, likeness(new_lines[row - 1]))
        return likeness(after.line) >= best

    was, now = _seen(old, old_lines, old_places), _seen(found, new_lines, new_places)
    was, now = _unmatched(was, now, lambda seen: (seen.text, seen.place))
    was, now = _unmatched(was, now, lambda seen: seen.text)
    _, now = _unmatched(was, now, lambda seen: (seen.offence, seen.place), is_an_edit)
    return [seen.finding for seen in now]


def _places(old: list[bytes], new: list[bytes]) -> tuple[dict[int, Hashable], dict[int, Hashable]]:
    """For the rows of each version, a value that the corresponding rows of the other share."""
    from difflib import SequenceMatcher

    old_places: dict[int, Hashable] = {}
    new_places: dict[int, Hashable] = {}
    for opcode in SequenceMatcher(None, old, new).get_opcodes():
        kind, old_start, old_stop, new_start, new_stop = opcode
        if kind == "equal":
            for n in range(1, old_stop - old_start + 1):
                old_places[old_start + n] = new_places[new_start + n] = (opcode, n)
        else:
            old_places |= dict.fromkeys(range(old_start + 1, old_stop + 1), opcode)
            new_places |= dict.fromkeys(range(new_start + 1, new_stop + 1), opcode)
    return old_places, new_places


def _seen(
    findings: Sequence[Finding], lines: list[bytes], places: dict[int, Hashable]
) -> list[_Seen]:
    seen = []
    for finding in findings:
        if finding.cell:  # its row counts within the cell, so only its message can be compared
            seen.append(_Seen(finding, b""))
        else:
            line = b"".join(lines[finding.row - 1 : finding.row])
            seen.append(_Seen(finding, line, places.get(finding.row)))
    return seen


def _unmatched(
    old: Sequence[_Seen],
    new: Sequence[_Seen],
    key: Callable[[_Seen], Hashable],
    accepts: Callable[[_Seen, _Seen], bool] = lambda before, after: True,
) -> tuple[list[_Seen], list[_Seen]]:
    """Pair off those with the same key, and return the rest of each side."""
    spare: dict[Hashable, list[_Seen]] = {}
    for seen in old:
        spare.setdefault(key(seen), []).append(seen)
    fresh = []
    for seen in new:
        twins = spare.get(key(seen), [])
        for twin in twins:
            if accepts(twin, seen):
                twins.remove(twin)
                break
        else:
            fresh.append(seen)
    return list(chain.from_iterable(spare.values())), fresh
