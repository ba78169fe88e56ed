"""What it will take to clear each parked violation, and where to start."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from ruffshift.config.reading import Reader, disk_reader
from ruffshift.git.repo import Repo
from ruffshift.model import LONG_LINE, UNUSED_IMPORT, Finding

SAFE, UNSAFE, BY_HAND = "safe", "unsafe", "by hand"
NOTE = "ruffshift-tried"
# Ruff calls these fixes safe, but they delete an import, which may be there for its side effect.
_DELETE_IMPORTS = (UNUSED_IMPORT, "F811", "UP010", "UP029")


class RuleDebt(NamedTuple):
    code: str
    violations: int
    files: int
    safe: int
    unsafe: int
    by_hand: int


class NextCommand(NamedTuple):
    command: str
    effect: str


def least_effort(finding: Finding) -> str:
    if finding.code == LONG_LINE:
        return SAFE
    return _effort_of_ruffs_fix(finding)


def _effort_of_ruffs_fix(finding: Finding) -> str:
    if finding.fix == SAFE and finding.code in _DELETE_IMPORTS:
        return UNSAFE
    return finding.fix or BY_HAND


class FailedFixes:
    """The fixes that were tried in vain, so that `status` does not suggest them again.

    The note lives in the git directory, and holds for one content of a file only.
    """

    def __init__(self, repo: Repo, read: Reader, held: Collection[str]) -> None:
        self._held = held
        self._read = lru_cache(maxsize=1)(read)
        note = disk_reader(repo.git_dir)(NOTE) or b""
        self._failed = set(note.decode(errors="replace").split())

    def expected_effort(self, finding: Finding) -> str:
        if finding.path in self._held:
            return BY_HAND
        effort = least_effort(finding)
        if finding.code == LONG_LINE and self._is_in_a_text_block(finding):
            effort = _effort_of_ruffs_fix(finding)
        if self._failed and self._key(finding, effort) in self._failed:
            return BY_HAND
        return effort

    def record(self, left: Iterable[Finding], tried_unsafe: bool) -> str:
        """`left` survived an attempt, in the files as they now are. Returns the new note."""
        self._read.cache_clear()
        for finding in left:
            effort = self.expected_effort(finding)
            if effort == SAFE or (effort == UNSAFE and tried_unsafe):
                self._failed.add(self._key(finding, effort))
        return "".join(f"{key}\n" for key in sorted(self._failed))

    def _is_in_a_text_block(self, finding: Finding) -> bool:
        """No rewrite touches a notebook or a triple-quoted string. A count is near enough."""
        if finding.cell:
            return True
        lines = (self._read(finding.path) or b"").split(b"\n", finding.row)
        above = b"\n".join(lines[: finding.row - 1])
        return above.count(b'"""') % 2 == 1

    def _key(self, finding: Finding, effort: str) -> str:
        return f"{zlib.crc32(self._read(finding.path) or b''):08x}:{finding.code}:{effort}"


def by_rule(findings: Iterable[Finding], failed: FailedFixes) -> list[RuleDebt]:
    """The largest first."""
    efforts: dict[str, Counter[str]] = defaultdict(Counter)
    files: dict[str, set[str]] = defaultdict(set)
    for finding in findings:
        efforts[finding.code][failed.expected_effort(finding)] += 1
        files[finding.code].add(finding.path)
    rules = [
        RuleDebt(code, n.total(), len(files[code]), n[SAFE], n[UNSAFE], n[BY_HAND])
        for code, n in efforts.items()
    ]
    return sorted(rules, key=lambda rule: (-rule.violations, rule.code))


def next_step(rules: list[RuleDebt]) -> NextCommand | None:
    if not rules:
        return None
    best = max(rules, key=lambda rule: (rule.safe, rule.unsafe, -rule.violations))
    command = f"ruffshift unignore --rule {best.code}"
    if best.safe:
        return NextCommand(command, f"clears up to {best.safe}")
    if best.unsafe:
        return NextCommand(f"{command} --unsafe-fixes", f"clears up to {best.unsafe}")
    return NextCommand(command, f"lists {best.violations} to fix by hand")
