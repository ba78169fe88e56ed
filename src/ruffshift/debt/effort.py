"""How much work a parked violation is, and which command to run next."""

import shlex
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ruffshift.config.reading import Reader, disk_reader
from ruffshift.git.repo import Repo
from ruffshift.model import LONG_LINE, UNUSED_IMPORT, Finding

SAFE, UNSAFE, BY_HAND = "safe", "unsafe", "by hand"
EFFORTS = (SAFE, UNSAFE, BY_HAND)  # the least first
NOTE = "ruffshift-tried"
# Ruff calls these fixes safe, but they delete an import, which may be there for its side effect.
_DELETE_IMPORTS = (UNUSED_IMPORT, "F811", "UP010", "UP029")
_EXAMPLE_CHECK = "pytest"


class Rating(NamedTuple):
    finding: Finding
    effort: str
    reason: str | None = None  # why it takes more than ruff says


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
    """As far as the finding itself tells."""
    if finding.code == LONG_LINE:
        return SAFE
    if finding.fix == SAFE and finding.code in _DELETE_IMPORTS:
        return UNSAFE
    return finding.fix or BY_HAND


class FailedFixes:
    """The fixes that were tried in vain in this clone, so that they need no second look.

    The note lives in the git directory, and holds for one content of a file only.
    """

    def __init__(self, repo: Repo, read: Reader) -> None:
        self._checksum = lru_cache(maxsize=1)(lambda path: zlib.crc32(read(path) or b""))
        note = disk_reader(repo.git_dir)(NOTE) or b""
        self._failed = set(note.decode(errors="replace").split())

    def has_failed(self, finding: Finding, effort: str) -> bool:
        return bool(self._failed) and self._key(finding, effort) in self._failed

    def record(self, left: Iterable[Finding], tried_unsafe: bool) -> str:
        """`left` survived an attempt, in the files as they now are. Returns the new note."""
        self._checksum.cache_clear()
        for finding in left:
            self._failed.add(self._key(finding, SAFE))
            if tried_unsafe:
                self._failed.add(self._key(finding, UNSAFE))
        return "".join(f"{key}\n" for key in sorted(self._failed))

    def _key(self, finding: Finding, effort: str) -> str:
        return f"{self._checksum(finding.path):08x}:{finding.code}:{effort}"


def by_rule(ratings: Iterable[Rating]) -> list[RuleDebt]:
    """The largest first."""
    efforts: dict[str, Counter[str]] = defaultdict(Counter)
    files: dict[str, set[str]] = defaultdict(set)
    for finding, effort, _ in ratings:
        efforts[finding.code][effort] += 1
        files[finding.code].add(finding.path)
    rules = [
        RuleDebt(code, n.total(), len(files[code]), n[SAFE], n[UNSAFE], n[BY_HAND])
        for code, n in efforts.items()
    ]
    return sorted(rules, key=lambda rule: (-rule.violations, rule.code))


def best_rule(rules: Iterable[RuleDebt]) -> RuleDebt | None:
    """The one with the most safe fixes, or else unsafe ones. None if all need a person."""
    fixable = [rule for rule in rules if rule.safe or rule.unsafe]
    return max(fixable, key=lambda rule: (rule.safe, rule.unsafe, -rule.violations), default=None)


def next_step(rules: Iterable[RuleDebt], check: str | None = None) -> NextCommand | None:
    """`check` is the user's command for `--verify`, if they have named one."""
    best = best_rule(rules)
    if best is None:
        return None
    command = f"ruffshift unignore --rule {best.code}"
    if best.safe:
        return NextCommand(command, f"clears up to {best.safe:,}")
    command += f" --unsafe-fixes --verify {shlex.quote(check or _EXAMPLE_CHECK)}"
    effect = f"clears up to {best.unsafe:,} with unsafe fixes"
    if check:
        return NextCommand(command, f"{effect}, so read the diff")
    return NextCommand(command, f"{effect}, so give --verify your own tests")
