"""Telling a file's new violations from the ones that it already had."""

import re
from collections.abc import Callable, Hashable, Sequence

from ruffshift.model import Finding


def new_findings(
    before: bytes, old: Sequence[Finding], after: bytes, found: Sequence[Finding]
) -> list[Finding]:
    """A violation is old if its line was left alone, was moved, or was edited where it stood."""
    old_lines, new_lines = before.splitlines(), after.splitlines()

    def by_text(lines: list[bytes]) -> Callable[[Finding], Hashable]:
        def key(finding: Finding) -> Hashable:
            line = lines[finding.row - 1 : finding.row] if finding.cell is None else []
            return _gist(finding), b"".join(b"".join(line).split())

        return key

    if not _unmatched(old, by_text(old_lines), found, by_text(new_lines))[1]:
        return []
    from difflib import SequenceMatcher

    old_places: dict[int, tuple[int, int]] = {}
    new_places: dict[int, tuple[int, int]] = {}
    opcodes = SequenceMatcher(None, old_lines, new_lines).get_opcodes()
    for number, (kind, old_start, old_stop, new_start, new_stop) in enumerate(opcodes):
        step = kind == "equal"  # an unchanged line is its own place; an edited stretch is one place
        old_places |= {i + 1: (number, (i - old_start) * step) for i in range(old_start, old_stop)}
        new_places |= {i + 1: (number, (i - new_start) * step) for i in range(new_start, new_stop)}

    def by_place(places: dict[int, tuple[int, int]], same: bool) -> Callable[[Finding], Hashable]:
        text = by_text(old_lines if places is old_places else new_lines)
        return lambda finding: (text(finding) if same else _gist(finding), places.get(finding.row))

    old, found = _unmatched(old, by_place(old_places, True), found, by_place(new_places, True))
    old, found = _unmatched(old, by_text(old_lines), found, by_text(new_lines))
    return _unmatched(old, by_place(old_places, False), found, by_place(new_places, False))[1]


def _gist(finding: Finding) -> tuple[str, str]:
    """Messages hold line numbers and lengths, which change when nothing else does."""
    return finding.code, re.sub(r"\b\d+\b", "", finding.message)


def _unmatched(
    old: Sequence[Finding],
    old_key: Callable[[Finding], Hashable],
    new: Sequence[Finding],
    new_key: Callable[[Finding], Hashable],
) -> tuple[list[Finding], list[Finding]]:
    spare: dict[Hashable, list[Finding]] = {}
    for finding in old:
        spare.setdefault(old_key(finding), []).append(finding)
    fresh = []
    for finding in new:
        if twins := spare.get(new_key(finding)):
            twins.pop()
        else:
            fresh.append(finding)
    return [finding for twins in spare.values() for finding in twins], fresh
