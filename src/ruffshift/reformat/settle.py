"""Sorting and formatting files until they settle, with every suppression on its code."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ruffshift.config.ruff_config import DEFAULT_WIDTH, RuffConfigs
from ruffshift.model import SORT_RULE, Finding, UserError
from ruffshift.paths import is_plain_python
from ruffshift.reformat import fences
from ruffshift.reformat.alignment import AlignedStatement
from ruffshift.reformat.import_guard import ImportGuard
from ruffshift.reformat.suppressions import Displacement, Placement
from ruffshift.ruff import Ruff
from ruffshift.source.source import Source
from ruffshift.workspace.sandbox import Sandbox

_MAX_PLACEMENTS = 4  # a comment that still moves after this many has no stable place
_MAX_ROUNDS = 20


@dataclass
class _Draft:
    baseline: str  # what the comments are matched against
    text: str
    sort: bool
    placements: int = 0
    moved: Counter[str] = field(default_factory=Counter)


class Settler:
    def __init__(
        self,
        sandbox: Sandbox,
        ruff: Ruff,
        configs: RuffConfigs,
        sorts: Callable[[str], bool],
        formats: Callable[[str], bool],
    ) -> None:
        self._sandbox, self._ruff, self._configs = sandbox, ruff, configs
        self._sorts, self._formats = sorts, formats
        self._guard = ImportGuard(sandbox.original.paths, sandbox.original.read)
        self.unsorted: dict[str, str] = {}  # to the reason
        self.moved: Counter[str] = Counter()
        self.kept_layout: Counter[str] = Counter()  # statements, by file

    @cached_property
    def known_codes(self) -> frozenset[str]:
        return self._ruff.stable_rules(self._sandbox.root)

    def width(self, path: str) -> int:
        config = self._configs.governing(path)
        return config.width if config else DEFAULT_WIDTH

    def may_sort(self, path: str) -> bool:
        return path not in self.unsorted and self._sorts(path)

    def settle(self, texts: dict[str, str]) -> dict[str, str]:
        """`texts` are the files as they are in the sandbox. Returns them as they end up."""
        drafts = {path: _Draft(text, text, self.may_sort(path)) for path, text in texts.items()}
        pending = dict(drafts)
        for _ in range(_MAX_ROUNDS):
            before = {path: draft.text for path, draft in pending.items()}
            self._sort(pending)
            self._ruff.format(self._sandbox.root, filter(self._formats, pending))
            for path, draft in pending.items():
                draft.text = self._sandbox.text(path)
            changed = {path: d for path, d in pending.items() if d.text != before[path]}
            self._place_comments(changed)
            pending = changed
            if not pending:
                for draft in drafts.values():
                    self.moved += draft.moved
                return {path: draft.text for path, draft in drafts.items()}
        raise UserError(
            "ruff format changes it again on every run",
            "Add the file to ruff's `format.exclude`, commit, and run the command again.",
            next(iter(pending)),
        )

    def _sort(self, drafts: dict[str, _Draft]) -> None:
        paths = [path for path, draft in drafts.items() if draft.sort]
        self._ruff.fix(self._sandbox.root, paths, f"--select={SORT_RULE}")
        for path in paths:
            draft = drafts[path]
            draft.sort = False
            after = self._sandbox.text(path)
            if after != draft.text and (reason := self._guard.objection(path, draft.text, after)):
                self.unsorted[path] = reason
                self._sandbox.write(path, draft.text)

    def _place_comments(self, drafts: dict[str, _Draft]) -> None:
        candidates = (
            (path, Displacement(draft.baseline, draft.text))
            for path, draft in drafts.items()
            if is_plain_python(path)
        )
        displaced = {path: found for path, found in candidates if found.units}
        findings = self._findings_without_noqa(displaced)
        for path, displacement in displaced.items():
            draft = drafts[path]
            placement = displacement.repair(findings[path], self.known_codes)
            if not placement.touched and not placement.unknowable:
                continue
            self._revise(path, draft, placement)
            draft.sort = self.may_sort(path)
            self._sandbox.write(path, draft.text)

    def _revise(self, path: str, draft: _Draft, placement: Placement) -> None:
        draft.placements += 1
        stuck = placement.unknowable
        if draft.placements > _MAX_PLACEMENTS:
            stuck = stuck + placement.touched
        if not stuck:
            draft.text = placement.text
            draft.moved = draft.moved or placement.moved
            return
        if self.may_sort(path) and any(unit.old_imports for unit in stuck):
            self.unsorted[path] = "a suppression comment would lose its import"
            stuck = [unit for unit in stuck if not unit.old_imports]
        draft.baseline = draft.text = self._frozen(path, draft.baseline, stuck)
        draft.placements, draft.moved = 0, Counter()

    def _frozen(self, path: str, text: str, stuck: Iterable[AlignedStatement]) -> str:
        source = Source(text)
        offsets = {offset for unit in stuck for offset in _commented_lines(source, unit)}
        self.kept_layout[path] += len(offsets)
        return fences.freeze(source, offsets, self.width(path))

    def _findings_without_noqa(self, files: dict[str, Displacement]) -> dict[str, list[Finding]]:
        """Ask ruff where each rule that a displaced `noqa` could mean is now reported."""
        noqas = {path: found for path, file in files.items() if (found := file.noqas)}
        named = {code for found in noqas.values() for noqa in found for code in noqa.codes}
        blanket = [path for path, found in noqas.items() if any(not n.codes for n in found)]
        findings: dict[str, list[Finding]] = defaultdict(list)
        runs: list[tuple[str, Collection[str]]] = [
            ("--extend-select", blanket),
            ("--select", noqas.keys() - set(blanket)),
        ]
        for option, paths in runs:
            codes = ",".join(sorted(named & self.known_codes)) if paths else ""
            unignored = ("--ignore-noqa", "--config=lint.per-file-ignores={}")
            selection = [f"{option}={codes}"] if codes else []
            for finding in self._ruff.check(self._sandbox.root, paths, *unignored, *selection):
                findings[finding.path].append(finding)
        return findings


def _commented_lines(source: Source, unit: AlignedStatement) -> list[int]:
    """Where the lines to freeze start. Of a block of imports, only those with a comment."""
    if not unit.old_imports:
        return [unit.old[0].start]
    commented = [
        statement.start
        for statement in unit.old
        if source.comments_in(source.lines_of(statement, statement))
    ]
    return commented or [statement.start for statement in unit.old]
