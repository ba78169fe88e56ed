"""Finding where a parked rule is broken more often than it may be, or somewhere new."""

import re
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

from ruffshift.background import Meanwhile
from ruffshift.config.reading import disk_reader
from ruffshift.debt.recount import Debt
from ruffshift.debt.renames import Followed
from ruffshift.git.store import Store
from ruffshift.model import Counts, Finding, UserError, blockers, by_file, tally
from ruffshift.paths import CONFIG_NAMES
from ruffshift.ruff import Ruff
from ruffshift.workspace.tree import GitTree

_MANY_FILES = 50  # past it, asking git which ones changed beats reading each
# For these the name is the offence. For other rules it only says where, and may be renamed.
_ABOUT_A_NAME = ("F4", "F81", "F82", "TID", "UP035")
_ALIKE = 0.6
_NEAR = 5


class Regression(NamedTuple):
    path: str
    code: str
    allowed: int
    found: int
    findings: list[Finding]
    are_new: bool  # else history could not tell, and these are all of them


class _Past(NamedTuple):
    """Some files at one commit. One that was missing or unreadable there is in neither field."""

    unchanged: set[str]
    edited: dict[str, tuple[bytes, list[Finding]]]  # to its content and findings there


class Ratchet:
    """A violation is old if any of the commits `bases` has it."""

    def __init__(
        self, store: Store, ruff: Ruff, debt: Debt, followed: Followed, bases: Sequence[str]
    ) -> None:
        self._store = store
        self._repo = store.repo
        self._ruff = ruff
        self._debt = debt
        self._counts = followed.counts
        self._old_names = followed.old_names
        self._bases = bases
        self._parked_at = cache(self._read_parked_at)
        self._read = disk_reader(self._repo.root)
        self._pasts: dict[str, _Past] = {}

    def reading_ahead(self, paths: Collection[str]) -> Meanwhile[None]:
        """Ruff checks the old versions of `paths` while the caller has it check the new ones."""
        return Meanwhile(lambda: self._read_pasts(paths))

    def regressions(self, parked: Sequence[Finding]) -> list[Regression]:
        if not parked:
            return []
        found = by_file(parked)
        new: dict[str, list[Finding]] = {}
        for base in self._bases:
            for path, findings in self._new_since(base, found).items():
                lacking = set(findings)
                new[path] = [finding for finding in new.get(path, findings) if finding in lacking]
        regressions = []
        for path, rules in tally(parked).items():
            for code, count in rules.items():
                allowed = self._counts[path][code]
                fresh = [finding for finding in new.get(path, ()) if finding.code == code]
                if count > allowed or (fresh and not self._was_raised(path, code)):
                    shown = fresh or [finding for finding in found[path] if finding.code == code]
                    regressions.append(Regression(path, code, allowed, count, shown, bool(fresh)))
        return regressions

    def is_sum_of_two_sides(self, regression: Regression) -> bool:
        """Each side of a merge accepted its own violations, and nothing else is new."""
        if len(self._bases) < 2 or regression.are_new:
            return False
        path, code = regression.path, regression.code
        shared = 0  # each side has these too, and they count once
        if start := self._repo.output_or_none("merge-base", "--octopus", *self._bases):
            shared = self._count_at(start, path, code)
        added = [max(self._count_at(base, path, code) - shared, 0) for base in self._bases]
        return regression.found <= shared + sum(added)

    def _new_since(self, base: str, found: Mapping[str, list[Finding]]) -> dict[str, list[Finding]]:
        """For each file that `base` has too, the findings that it lacks there."""
        past = self._pasts.get(base) or self._read_past(base, found)
        new: dict[str, list[Finding]] = {path: [] for path in past.unchanged & found.keys()}
        for path in past.edited.keys() & found.keys():
            old, had = past.edited[path]
            new[path] = new_findings(old, had, self._read(path) or b"", found[path])
        return new

    def _read_pasts(self, paths: Collection[str]) -> None:
        """An error is dropped. If it is about a file that matters, `_new_since` meets it again."""
        for base in self._bases:
            self._pasts[base] = self._read_past(base, paths)

    def _read_past(self, base: str, paths: Collection[str]) -> _Past:
        if base == "HEAD" and self._store.find_tree(base) is None:
            return _Past(set(), {})  # there is no commit yet
        suspects = set(paths)
        if len(suspects) > _MANY_FILES:
            suspects &= self._repo.maybe_changed_since(base) | self._old_names.keys()
        past = _Past(set(paths) - suspects, {})
        if not suspects:
            return past
        tree = GitTree(self._store, self._store.tree_of(base))
        edited = {}
        for path in suspects:
            old = tree.read(path) or tree.read(self._old_names.get(path, path))
            now = self._read(path)
            if not old or now is None:
                continue
            if old.splitlines() == now.splitlines():
                past.unchanged.add(path)
            else:
                edited[path] = old
        had = by_file(self._debt.findings_if(self._repo.root, self._ruff, edited))
        # What does not parse may have been stored through a filter, such as one that encrypts.
        unreadable = [path for path in edited if blockers(had[path]) and tree.read(path)]
        filtered = {path: self._repo.as_checked_out(base, path) for path in unreadable}
        for path in filtered:
            del had[path]
        had.update(by_file(self._debt.findings_if(self._repo.root, self._ruff, filtered)))
        for path, old in (edited | filtered).items():
            if not blockers(had[path]):
                past.edited[path] = (old, had[path])
        return past

    def _was_raised(self, path: str, code: str) -> bool:
        """Whether `migrate` or `ignore` accepted new violations at some point since the base."""
        base = self._bases[0]
        commits = [base, *self._repo.commits_touching(base, CONFIG_NAMES)]
        series = [self._count_at(commit, path, code) for commit in commits]
        if len(self._bases) == 1:
            series.append(self._counts[path][code])
        return any(later > earlier for earlier, later in pairwise(series))

    def _count_at(self, commit: str, path: str, code: str) -> int:
        counts = self._parked_at(commit)
        rules = counts.get(path) or counts.get(self._old_names.get(path, path), {})
        return rules.get(code, 0)

    def _read_parked_at(self, commit: str) -> Counts:
        tree = GitTree(self._store, self._store.tree_of(commit))
        try:
            return Debt(tree, [*self._repo.files_named(CONFIG_NAMES), *CONFIG_NAMES]).counts
        except UserError:  # that commit's config is broken
            return {}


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
