"""Sorting and formatting files until they settle, with every suppression on its code."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ruffshift.background import Meanwhile
from ruffshift.config.ruff_config import DEFAULT_WIDTH
from ruffshift.model import SORT_RULE, Finding, by_file
from ruffshift.paths import is_plain_python
from ruffshift.readers.rows import RowMap
from ruffshift.reformat import fences
from ruffshift.reformat.alignment import AlignedStatement
from ruffshift.reformat.checkers import Checkers
from ruffshift.reformat.harm import Guard, Harm, KeptLayout
from ruffshift.reformat.import_guard import ImportGuard, Objection, SortGuard
from ruffshift.reformat.suppressions import MovedDirectives, RepairResult, find_moved
from ruffshift.ruff import Ruff
from ruffshift.source.imports import may_have_commented_import, reindents_imports, starts_import
from ruffshift.source.notebook import as_script, is_notebook, with_script
from ruffshift.source.source import Source
from ruffshift.workspace.sandbox import Sandbox

_MAX_REPAIRS = 4  # a comment that still moves after this many has no stable place
_MAX_ROUNDS = 20
_COMMENT_WOULD_MOVE = "formatting would move code away from the comment that covers it"
_IGNORE_NOTHING = ("--ignore-noqa", "--config=lint.per-file-ignores={}", "--config=lint.exclude=[]")


@dataclass
class _Settling:
    """How far one file has come. Its present text is in the sandbox.

    In a notebook, places and comments are those of its `as_script`.
    """

    unfenced: str  # as it came, which is what the guards compare with
    baseline: str  # its script with fences, which the comments are matched against
    approved: str  # the last text that no guard objected to
    sorts_first: bool  # at each new start
    needs_sort: bool  # in the next round
    kept: dict[int, KeptLayout] = field(default_factory=dict)  # by place in `unfenced`
    widened: set[int] = field(default_factory=set)  # those that a narrow fence did not protect
    repairs: int = 0
    moved: Counter[str] = field(default_factory=Counter)


class _Outcome(NamedTuple):
    """What one round made of a file."""

    text: str
    findings: list[Finding]
    missed_sort: bool
    harms: list[Harm]
    repair: tuple[MovedDirectives, RepairResult] | None
    is_stable: bool  # formatting it again changes nothing

    @property
    def is_settled(self) -> bool:
        return self.is_stable and not (self.missed_sort or self.harms or self.repair)


class Settler:
    def __init__(
        self,
        sandbox: Sandbox,
        ruff: Ruff,
        sorts: Callable[[str], bool],
        sorts_in_doubt: Callable[[str], bool],
        formats: Callable[[str], bool],
        guards: Sequence[Guard],
        leave_alone: Callable[[str, str], None],
        sort_guard: SortGuard | None = None,
        checkers: Checkers | None = None,
        on_settled: Callable[[Mapping[str, str]], object] | None = None,
    ) -> None:
        self._sandbox = sandbox
        self._ruff = ruff
        self._sorts = sorts
        self._sorts_in_doubt = sorts_in_doubt
        self._formats = formats
        self._guards = guards
        self._on_settled = on_settled
        self._leave_alone = leave_alone
        self._sort_guard = sort_guard or ImportGuard(sandbox.original).objections
        self.checkers = checkers or Checkers(sandbox)
        self.unsorted: dict[str, str] = {}  # to the reason
        self.overruled: dict[str, set[Objection]] = defaultdict(set)
        self.moved: Counter[str] = Counter()
        self.kept_layout: list[KeptLayout] = []

    def width(self, path: str) -> int:
        if config := self._sandbox.configs.governing(path):
            return config.width
        return DEFAULT_WIDTH

    def may_sort(self, path: str) -> bool:
        return path not in self.unsorted and self._sorts(path)

    def harms(self, path: str, before: str, after: str) -> list[Harm]:
        found: list[Harm] = []
        for guard in self._guards:
            found += guard(path, before, after)
        return found

    def settle(
        self, paths: Iterable[str], out_of_order: Container[str] = ()
    ) -> dict[str, list[Finding]]:
        """Returns what ruff finds in each file afterwards.

        Most sorts only wrap lines as the formatter does. So a file is formatted first, and that
        round is made again with a sort if it needs one. The files that are `out_of_order` are
        sorted at once, and so are those with a comment on an import, which the sort places better.
        """
        waiting = self._read(paths)
        files = {}
        for path, text in waiting.items():
            script = as_script(path, text)
            is_due = path in out_of_order or may_have_commented_import(script)
            sorts_first = is_due and self.may_sort(path)
            files[path] = _Settling(text, script, text, sorts_first, needs_sort=sorts_first)
        findings: dict[str, list[Finding]] = {}
        for _ in range(_MAX_ROUNDS):
            if not waiting:
                break
            settled = self._run_round(files, waiting)
            findings |= settled
            waiting = self._read(path for path in waiting if path not in settled)
        for path in waiting:
            self._give_up(path, files[path], "ruff format changes it again on every run")
        for path, file in files.items():
            self._record(path, file)
        return findings | findings_by_file(self._ruff, self._sandbox.root, waiting)

    def _run_round(
        self, files: Mapping[str, _Settling], before: Mapping[str, str]
    ) -> dict[str, list[Finding]]:
        """Returns the findings of the files that are now settled."""
        self._sort(files, before)
        self._ruff.format(self._sandbox.root, filter(self._formats, before))
        outcomes = self._judge(files, before, self._read(before))
        settled = {path: outcome for path, outcome in outcomes.items() if outcome.is_settled}
        if self._on_settled:
            self._on_settled({path: outcome.text for path, outcome in settled.items()})
        for path, outcome in outcomes.items():
            file = files[path]
            if outcome.missed_sort:
                file.sorts_first = file.needs_sort = True
                self._sandbox.write(path, before[path])
            elif outcome.harms:
                self._undo_harm(path, file, outcome.harms)
            else:
                file.approved = outcome.text
                if outcome.repair:
                    self._apply(path, file, *outcome.repair)
        return {path: outcome.findings for path, outcome in settled.items()}

    def _judge(
        self, files: Mapping[str, _Settling], before: Mapping[str, str], after: Mapping[str, str]
    ) -> dict[str, _Outcome]:
        """Ruff reads the files while the guards run, so nothing is written here."""
        changed = [path for path in after if after[path] != before[path]]
        formatted = list(filter(self._formats, changed))
        with Meanwhile(lambda: self._ask_ruff(after, formatted)) as asking:
            harms = {path: self._new_harms(path, files[path], text) for path, text in after.items()}
            repairs = self._repairs(files, {p: after[p] for p in changed if not harms[p]})
            shifted = {p for p in changed if reindents_imports(before[p], after[p])}
        findings, unstable = asking.result()
        outcomes = {}
        for path, text in after.items():
            # The sort wraps an import by its old indentation. That must not depend on whether
            # some other import needs a sort, or an edit on a branch would change its layout.
            wants_sort = path in shifted or any(each.code == SORT_RULE for each in findings[path])
            outcomes[path] = _Outcome(
                text,
                findings[path],
                missed_sort=wants_sort and not files[path].sorts_first and self.may_sort(path),
                harms=harms[path],
                repair=repairs.get(path),
                is_stable=path not in unstable,
            )
        return outcomes

    def _ask_ruff(
        self, paths: Collection[str], formatted: Collection[str]
    ) -> tuple[dict[str, list[Finding]], set[str]]:
        """The findings, and those of the `formatted` files that formatting would change again."""
        root = self._sandbox.root
        findings = findings_by_file(self._ruff.beside_us(), root, paths)
        return findings, self._ruff.unformatted(root, formatted)  # the guards are mostly done

    def _record(self, path: str, file: _Settling) -> None:
        self.moved.update(file.moved)
        if not file.kept:
            return
        original = (self._sandbox.original.read(path) or b"").decode(errors="replace")
        script = as_script(path, file.unfenced)
        rows = None
        if script != original:  # earlier steps have added comments or fixes
            rows = RowMap(script, original)
        for _, kept in sorted(file.kept.items()):
            if rows:
                kept = kept._replace(row=rows.row(kept.row) or kept.row)
            self.kept_layout.append(kept)

    def _new_harms(self, path: str, file: _Settling, after: str) -> list[Harm]:
        if after == file.approved:
            return []
        return self.harms(path, file.unfenced, after)

    def _undo_harm(self, path: str, file: _Settling, harms: Sequence[Harm]) -> None:
        """Start the file again, with the places that a guard objects to kept as they are."""
        if is_plain_python(path):
            self._start_again(path, file, Source(file.unfenced), harms)
        else:
            self._give_up(path, file, harms[0].reason)

    def _start_again(
        self, path: str, file: _Settling, source: Source, harms: Sequence[Harm]
    ) -> None:
        """Each place gets the narrowest fence, then a wider one. If that fails, the file stays.

        `source` is the unfenced script.
        """
        reasons: dict[int, str] = {}
        for offset, reason in harms:
            place = None
            if offset is not None:
                place = fences.place_at(source, offset)
            if place is None or place in file.widened:
                self._give_up(path, file, reason)
                return
            reasons.setdefault(place, reason)
        imports = [place for place in sorted(reasons) if starts_import(source.masked, place)]
        if imports and self.may_sort(path):
            # The sort pays no heed to a fence. Without it, an import may well need none.
            for start in imports:
                self.unsorted[path] = reasons.pop(start)
        file.widened |= file.kept.keys() & reasons.keys()
        for place, reason in reasons.items():
            file.kept.setdefault(place, KeptLayout(path, source.row(place), reason))
        file.baseline = fences.freeze(source, file.kept, file.widened, self.width(path))
        file.needs_sort = file.sorts_first and self.may_sort(path)
        file.repairs = 0
        file.moved = Counter()
        self._sandbox.write(path, with_script(path, file.unfenced, file.baseline))

    def _give_up(self, path: str, file: _Settling, reason: str) -> None:
        self._leave_alone(path, reason)
        self.unsorted.pop(path, None)
        file.approved = self._sandbox.text(path)
        file.needs_sort = False
        file.kept = {}
        file.moved = Counter()

    def _read(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._sandbox.text(path) for path in paths}

    def _sort(self, files: Mapping[str, _Settling], before: Mapping[str, str]) -> None:
        paths = [path for path in before if files[path].needs_sort]
        self._ruff.fix(self._sandbox.root, paths, f"--select={SORT_RULE}")
        for path in paths:
            files[path].needs_sort = False
            for objection in self._sort_guard(path, before[path], self._sandbox.text(path)):
                if not (objection.is_doubt and self._sorts_in_doubt(path)):
                    self.unsorted[path] = objection.reason
                    self._sandbox.write(path, before[path])
                    break
                self.overruled[path].add(objection)

    def _repairs(
        self, files: Mapping[str, _Settling], changed: Mapping[str, str]
    ) -> dict[str, tuple[MovedDirectives, RepairResult]]:
        """For the files in which a comment has left its code."""
        moved_in = {}
        for path, text in changed.items():
            if not is_plain_python(path) and not is_notebook(path):
                continue
            moved = find_moved(files[path].baseline, as_script(path, text))
            if moved and moved.statements:
                moved_in[path] = moved
        findings = by_file(self._findings_without_noqa(moved_in))
        repairs = {}
        for path, moved in moved_in.items():
            result = moved.repair(findings[path], self._ruff.stable_rules(), self.checkers)
            if result.repaired or result.unknowable:
                repairs[path] = moved, result
        return repairs

    def _apply(
        self, path: str, file: _Settling, moved: MovedDirectives, result: RepairResult
    ) -> None:
        """Write the repair, or else start again with the layout of some statements kept."""
        file.repairs += 1
        stuck = list(result.unknowable)
        if file.repairs > _MAX_REPAIRS:
            stuck += result.repaired
        if not stuck:
            file.moved = file.moved or result.moved
            file.needs_sort = file.sorts_first and self.may_sort(path)
            self._sandbox.write(path, with_script(path, self._sandbox.text(path), result.text))
            return
        if any(aligned.old_imports for aligned in stuck) and self.may_sort(path):
            self.unsorted[path] = "a suppression comment would lose its import"
            stuck = [aligned for aligned in stuck if not aligned.old_imports]
        unfenced = moved.old
        if file.kept:
            unfenced = Source(as_script(path, file.unfenced))
        harms = []
        for aligned in stuck:
            for start in _lines_to_freeze(moved, aligned):
                statement = unfenced.statements[moved.old.index_after(start) - 1]
                harms.append(Harm(statement.start, _COMMENT_WOULD_MOVE))
        self._start_again(path, file, unfenced, harms)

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


def findings_by_file(ruff: Ruff, root: str, paths: Collection[str]) -> dict[str, list[Finding]]:
    """Every path is a key. Ruff only formats Markdown."""
    found = by_file(ruff.check(root, [path for path in paths if not path.endswith(".md")]))
    return {path: found[path] for path in paths}


def _lines_to_freeze(moved: MovedDirectives, aligned: AlignedStatement) -> list[int]:
    """Where they start. Of a block of imports, only those whose comment moved are frozen."""
    if not aligned.old_imports:
        return [aligned.old[0].start]
    starts = []
    for statement in aligned.old:
        start, end = moved.old.lines_of([statement])
        if any(start <= line.start < end for line in moved.old_lines):
            starts.append(statement.start)
    return starts or [statement.start for statement in aligned.old]
