"""Fixing one parked rule at a time, without letting any count go up."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from ruffshift.debt.fixable import GENERATED, UNFORMATTED, added_rules, formatted_among
from ruffshift.debt.recount import Debt, clamp_to_found
from ruffshift.model import LONG_LINE, SORT_RULE, Counts, Finding, UserError, by_file, tally
from ruffshift.readers.renumber import renumber
from ruffshift.reformat.checkers import Checkers
from ruffshift.reformat.harm import Guard
from ruffshift.reformat.import_guard import ImportGuard
from ruffshift.reformat.pipeline import prove_or_put_back, reader_guards, reformat
from ruffshift.reformat.policy import Policy
from ruffshift.reformat.proof import Proof
from ruffshift.reformat.risks.review import FixRisks
from ruffshift.reformat.shortening import shorten_in
from ruffshift.ruff import Ruff
from ruffshift.source.generated import says_generated
from ruffshift.workspace.sandbox import Sandbox

if TYPE_CHECKING:
    from ruffshift.reformat.docstring_wrap import DocstringWrapper


class Payment(NamedTuple):
    rule: str
    unsafe: bool
    files: list[str]
    proof: Proof
    cleared: int
    left: int  # of this rule, in the whole repository
    renumbered: Sequence[str] = ()  # the docs and baselines that give line numbers of `files`


class Paydown:
    """Works down the `counts` of a sandbox. While it fixes, the configs have nothing parked."""

    def __init__(
        self,
        sandbox: Sandbox,
        ruff: Ruff,
        debt: Debt,
        counts: Counts,
        unsafe: bool,
        readers: Sequence[Guard] | None = None,
    ) -> None:
        self.counts = dict(counts)
        self.findings: dict[str, list[Finding]] = {}  # of the files that ruff has checked
        self.lowered: Counts = {}  # what their counts could come down to
        self.unchecked: dict[str, Finding] = {}
        self.reasons: dict[tuple[str, str], str] = {}  # why a file's rule was not fixed
        self._sandbox = sandbox
        self._ruff = ruff
        self._debt = debt
        self._unsafe = unsafe
        # These read the whole repository, so all the rules share them.
        self._readers = readers or reader_guards(sandbox, sandbox.original)
        self._sort_guard = ImportGuard(sandbox.original).objections
        self._checkers = Checkers(sandbox)
        self._risk = FixRisks(sandbox.original).reason
        self._formatted: dict[str, bool] = {}  # whether each file came in the formatter's style
        self._unparked_configs = debt.render_changed_configs({})
        self._is_unparked = False
        self._written_configs = set(self._unparked_configs)
        self._changed: set[str] = set()

    @cached_property
    def _wrapper(self) -> "DocstringWrapper":
        from ruffshift.reformat.docstring_wrap import DocstringWrapper  # it is slow to import

        return DocstringWrapper(self._sandbox.original)

    def recount(self, paths: Collection[str]) -> None:
        counts = {path: self.counts.get(path, {}) for path in paths}
        recount = self._debt.recount(self._sandbox.root, self._ruff, counts)
        found = by_file(recount.findings)
        self.findings |= {path: found[path] for path in recount.lowered}
        self.lowered |= recount.lowered
        self.unchecked |= recount.unchecked

    def write_configs(self) -> list[str]:
        """Park the counts as they now stand. Returns the configs that may have changed."""
        texts = self._debt.render_changed_configs(self.counts)
        self._written_configs.update(texts)
        self._is_unparked = False
        for path in self._written_configs:
            self._sandbox.write(path, texts.get(path) or self._sandbox.original.read(path))
        return sorted(self._written_configs)

    def pay(self, rule: str, paths: Collection[str], to_fix: Collection[str]) -> Payment | None:
        """Fix `rule` in `to_fix`, and lower its count in `paths`. None if nothing changes."""
        before = dict(self.counts)
        contents = {path: self._sandbox.snapshot(path) for path in to_fix}
        files, proof = self._fix(rule, to_fix)
        renumbered = renumber(self._sandbox, {path: contents[path] for path in files})
        self._changed.update(files)
        for path in files:
            found = tally(self.findings[path]).get(path, {})
            self.lowered[path] = clamp_to_found(self.counts.get(path, {}), found)
        for path in paths:
            if rule in self.counts.get(path, ()) and path in self.lowered:
                self._lower(path, rule)
        if self.counts == before and not files:
            return None
        left = _total(self.counts, rule)
        cleared = _total(before, rule) - left
        return Payment(rule, self._unsafe, files, proof, cleared, left, renumbered)

    def try_out(self, rule: str, paths: Collection[str]) -> list[str]:
        """The files in which `pay` would fix something. All stay as they are."""
        contents = {path: self._sandbox.snapshot(path) for path in paths}
        findings = {path: self.findings[path] for path in paths}
        try:
            files, _ = self._fix(rule, paths)
        except UserError as error:  # it is no reason to stop the command that only asked
            files = []
            self.reasons |= {(path, rule): error.cause for path in paths}
        for path, content in contents.items():
            self._sandbox.write(path, content)
        self.findings |= findings
        return files

    def _lower(self, path: str, rule: str) -> None:
        """In a file that a fix changed, every rule's count follows. Elsewhere only this one's."""
        counts = self.counts[path]
        found = self.lowered[path]
        if path not in self._changed:
            found = counts | {rule: found.get(rule, 0)}
        self.counts[path] = clamp_to_found(counts, found)

    def _fix(self, rule: str, paths: Collection[str]) -> tuple[list[str], Proof]:
        if not paths:
            return [], Proof()
        self._unpark()
        before: Counts = {}
        for path in paths:
            before |= tally(self.findings[path])
        policy = self._policy(rule, paths, before)
        wrappers = dict.fromkeys(paths, self._wrapper) if self._unsafe else {}
        result = reformat(
            self._sandbox, self._ruff, paths, policy, wrappers=wrappers, findings=self.findings
        )
        for path, reason in result.unsorted.items():
            self.reasons[path, SORT_RULE] = reason
        after = tally(result.findings)
        improved = {}
        for path, history in result.histories.items():
            if self._is_better(path, rule, before.get(path, {}), after.get(path, {})):
                improved[path] = history
            else:
                self._sandbox.write(path, history.original)
        result.histories = improved
        proof = prove_or_put_back(self._sandbox, result)
        for path, reason in result.left_alone.items():
            self.reasons[path, rule] = reason
        found = by_file(result.findings)
        self.findings |= {path: found[path] for path in result.histories}
        return sorted(result.histories), proof

    def _unpark(self) -> None:
        if self._is_unparked:
            return
        self._is_unparked = True
        for path in self._written_configs:
            text = self._unparked_configs.get(path)
            if text is None:
                self._sandbox.write(path, self._sandbox.original.read(path))
            else:
                self._sandbox.write(path, text)

    def _is_better(
        self, path: str, rule: str, before: Mapping[str, int], after: Mapping[str, int]
    ) -> bool:
        if added := added_rules(before, after, self.counts.get(path, {})):
            self.reasons[path, rule] = f"its fix would add {added[0]}"
            return False
        return after.get(rule, 0) < before.get(rule, 0)

    def _policy(self, rule: str, paths: Collection[str], before: Counts) -> Policy:
        originals = {path: self._sandbox.text(path) for path in paths}
        formatted = self._formatted_among(paths)
        if rule == LONG_LINE:
            for path in originals.keys() - formatted:
                self.reasons[path, rule] = UNFORMATTED

        def fixes(finding: Finding) -> bool:
            """The rule itself, and whatever its fix brought in."""
            if finding.code == rule or finding.code not in before.get(finding.path, ()):
                return True
            if finding.code != LONG_LINE:
                return False
            lines = (self._sandbox.read(finding.path) or b"").splitlines(keepends=True)
            if finding.row > len(lines):  # the fix of another rule has shortened the file
                return False
            return lines[finding.row - 1].decode().removesuffix("\n") not in originals[finding.path]

        generated = [
            p for p in originals.keys() - formatted if says_generated(originals[p].encode())
        ]
        return Policy(
            fixes=fixes,
            deletes_imports=lambda finding: self._unsafe,
            unsafe=self._unsafe,
            sorts=lambda path: rule == SORT_RULE or SORT_RULE not in before.get(path, ()),
            sorts_in_doubt=lambda path: self._unsafe,
            formats=formatted.__contains__,
            format_every_file=False,
            left_alone=dict.fromkeys(generated, GENERATED),
            readers=self._readers,
            risk=self._risk,
            sort_guard=self._sort_guard,
            checkers=self._checkers,
            shorten=partial(shorten_in, self._sandbox, self._ruff),
        )

    def _formatted_among(self, paths: Collection[str]) -> set[str]:
        unknown = [path for path in paths if path not in self._formatted]
        formatted = formatted_among(self._sandbox, self._ruff, unknown)
        self._formatted |= {path: path in formatted for path in unknown}
        return {path for path in paths if self._formatted[path]}


def _total(counts: Counts, rule: str) -> int:
    return sum(rules.get(rule, 0) for rules in counts.values())
