"""Sorting and formatting files until they settle, with every suppression on its code."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ruffshift.config.ruff_config import DEFAULT_WIDTH
from ruffshift.model import SORT_RULE, Finding, UserError, by_file
from ruffshift.paths import is_plain_python
from ruffshift.reformat import fences
from ruffshift.reformat.alignment import AlignedStatement
from ruffshift.reformat.harm import Guard, Harm, KeptLayout
from ruffshift.reformat.import_guard import ImportGuard
from ruffshift.reformat.suppressions import MovedDirectives, RepairResult, find_moved
from ruffshift.ruff import Ruff
from ruffshift.source.source import Source
from ruffshift.workspace.sandbox import Sandbox

_MAX_REPAIRS = 4  # a comment that still moves after this many has no stable place
_MAX_ROUNDS = 20
_COMMENT_WOULD_MOVE = "a comment that a tool reads would leave its code"
_IGNORE_NOTHING = ("--ignore-noqa", "--config=lint.per-file-ignores={}")


@dataclass
class _Settling:
    """How far one file has come. Its present text is in the sandbox."""

    baseline: str  # what the comments are matched against
    needs_sort: bool
    repairs: int = 0
    harms: set[str] = field(default_factory=set)  # the reasons that guards have given
    moved: Counter[str] = field(default_factory=Counter)


class Settler:
    def __init__(
        self,
        sandbox: Sandbox,
        ruff: Ruff,
        sorts: Callable[[str], bool],
        formats: Callable[[str], bool],
        guards: Sequence[Guard],
        leave_alone: Callable[[str, str], None],
    ) -> None:
        self._sandbox = sandbox
        self._ruff = ruff
        self._sorts = sorts
        self._formats = formats
        self._guards = guards
        self._leave_alone = leave_alone
        self._guard = ImportGuard(sandbox.original)
        self.unsorted: dict[str, str] = {}  # to the reason
        self.moved: Counter[str] = Counter()
        self.kept_layout: list[KeptLayout] = []

    def width(self, path: str) -> int:
        if config := self._sandbox.configs.governing(path):
            return config.width
        return DEFAULT_WIDTH

    def may_sort(self, path: str) -> bool:
        return path not in self.unsorted and self._sorts(path)

    def settle(self, paths: Iterable[str]) -> None:
        before = self._read(paths)
        files = {path: _Settling(text, self.may_sort(path)) for path, text in before.items()}
        for _ in range(_MAX_ROUNDS):
            self._sort(files, before)
            self._ruff.format(self._sandbox.root, filter(self._formats, before))
            after = self._read(before)
            changed = {path: text for path, text in after.items() if text != before[path]}
            if not changed:
                for file in files.values():
                    self.moved.update(file.moved)
                return
            unharmed = {}
            for path, text in changed.items():
                if not self._undo_harm(path, files[path], text):
                    unharmed[path] = text
            self._repair_comments(files, unharmed)
            before = self._read(changed)
        raise UserError(
            "ruff format changes it again on every run",
            "Add the file to ruff's `format.exclude`, commit, and run the command again.",
            next(iter(before)),
        )

    def freeze(self, path: str, source: Source, reasons: Mapping[int, str]) -> str:
        """The text, with the layout kept of the logical lines that start at some offsets."""
        for start, reason in sorted(reasons.items()):
            self.kept_layout.append(KeptLayout(path, source.row(start), reason))
        return fences.freeze(source, reasons, self.width(path))

    def _undo_harm(self, path: str, file: _Settling, after: str) -> bool:
        """If a guard objects, start the file again with those places kept as they are."""
        harms: list[Harm] = []
        for guard in self._guards:
            harms += guard(path, file.baseline, after)
        if not harms:
            return False
        source = Source(file.baseline)
        reasons = {}
        for offset, reason in harms:
            if offset is None or reason in file.harms:  # keeping the layout did not help
                self._leave_alone(path, reason)
                file.needs_sort = False
                return True
            reasons[fences.start_of_line(source, offset)] = reason
        file.harms.update(reasons.values())
        self._start_again(path, file, source, reasons)
        file.needs_sort = self.may_sort(path)
        return True

    def _start_again(
        self, path: str, file: _Settling, source: Source, reasons: Mapping[int, str]
    ) -> None:
        file.baseline = self.freeze(path, source, reasons)
        file.repairs = 0
        file.moved = Counter()
        self._sandbox.write(path, file.baseline)

    def _read(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._sandbox.text(path) for path in paths}

    def _sort(self, files: Mapping[str, _Settling], before: Mapping[str, str]) -> None:
        paths = [path for path in before if files[path].needs_sort]
        self._ruff.fix(self._sandbox.root, paths, f"--select={SORT_RULE}")
        for path in paths:
            files[path].needs_sort = False
            if reason := self._guard.objection(path, before[path], self._sandbox.text(path)):
                self.unsorted[path] = reason
                self._sandbox.write(path, before[path])

    def _repair_comments(self, files: Mapping[str, _Settling], changed: Mapping[str, str]) -> None:
        moved_in = {}
        for path in filter(is_plain_python, changed):
            moved = find_moved(files[path].baseline, changed[path])
            if moved and moved.statements:
                moved_in[path] = moved
        findings = by_file(self._findings_without_noqa(moved_in))
        for path, moved in moved_in.items():
            result = moved.repair(findings[path], self._ruff.stable_rules())
            if result.repaired or result.unknowable:
                self._apply(path, files[path], result)
                files[path].needs_sort = self.may_sort(path)

    def _apply(self, path: str, file: _Settling, result: RepairResult) -> None:
        """Write the repair, or else start again with the layout of some statements kept."""
        file.repairs += 1
        stuck = list(result.unknowable)
        if file.repairs > _MAX_REPAIRS:
            stuck += result.repaired
        if not stuck:
            file.moved = file.moved or result.moved
            self._sandbox.write(path, result.text)
            return
        if self.may_sort(path) and any(aligned.old_imports for aligned in stuck):
            self.unsorted[path] = "a suppression comment would lose its import"
            stuck = [aligned for aligned in stuck if not aligned.old_imports]
        source = Source(file.baseline)
        starts = set()
        for aligned in stuck:
            starts.update(_lines_to_freeze(source, aligned))
        self._start_again(path, file, source, dict.fromkeys(starts, _COMMENT_WOULD_MOVE))

    def _findings_without_noqa(self, moved_in: Mapping[str, MovedDirectives]) -> list[Finding]:
        """Ask ruff where each rule that a moved `noqa` could mean is now reported."""
        codes = set()
        with_codes = set()
        with_blanket = set()
        for path, moved in moved_in.items():
            for noqa in moved.noqas:
                codes.update(noqa.codes)
                if noqa.codes:
                    with_codes.add(path)
                else:
                    with_blanket.add(path)
        findings = []
        runs = {"--extend-select": with_blanket, "--select": with_codes - with_blanket}
        for option, paths in runs.items():
            options = list(_IGNORE_NOTHING)
            if paths and (known := codes & self._ruff.stable_rules()):
                options.append(f"{option}={','.join(sorted(known))}")
            findings += self._ruff.check(self._sandbox.root, paths, *options)
        return findings


def _lines_to_freeze(source: Source, aligned: AlignedStatement) -> list[int]:
    """Where they start. Of a block of imports, only those with a comment are frozen."""
    if not aligned.old_imports:
        return [aligned.old[0].start]
    commented = []
    for statement in aligned.old:
        if source.comments_in(source.lines_of([statement])):
            commented.append(statement.start)
    return commented or [statement.start for statement in aligned.old]
