"""Fixing one parked rule at a time, without letting any count go up."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ruffshift.debt.ledger import Debt
from ruffshift.model import (
    LONG_LINE,
    SORT_RULE,
    UNREADABLE,
    Counts,
    Finding,
    blockers,
    by_file,
    tally,
)
from ruffshift.reformat.pipeline import Policy, reformat
from ruffshift.reformat.proof import Proof, prove
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox


@dataclass
class Payment:
    rule: str
    unsafe: bool
    files: list[str] = field(default_factory=list)
    proof: Proof = field(default_factory=Proof)
    cleared: int = 0


class Paydown:
    """While it works, the sandbox's configs have nothing parked."""

    def __init__(
        self, sandbox: Sandbox, ruff: Ruff, debt: Debt, paths: Collection[str], unsafe: bool
    ) -> None:
        self._sandbox, self._ruff, self._debt, self._unsafe = sandbox, ruff, debt, unsafe
        present = [path for path in paths if sandbox.read(path) is not None]
        sandbox.load_with_context(present)
        self._unparked = debt.written({})
        self._unpark()
        found = ruff.check(sandbox.root, present, f"--extend-select={UNREADABLE}")
        self.unchecked = list(blockers(found).values())
        grouped = by_file(found)
        checked = set(paths) - {finding.path for finding in self.unchecked}
        self.findings = {path: grouped[path] for path in checked}
        self.changed: set[str] = set()
        self.reasons: dict[tuple[str, str], str] = {}

    def _unpark(self) -> None:
        for path, text in self._unparked.items():
            self._sandbox.write(path, text)

    def write_configs(self, counts: Counts) -> list[str]:
        texts = self._debt.written(counts)
        paths = list(self._unparked | texts)
        for path in paths:
            self._sandbox.write(path, texts.get(path, self._debt.ledgers[path].config.text))
        return paths

    def pay(self, rule: str, paths: Collection[str], counts: Counts) -> Payment:
        payment = Payment(rule, self._unsafe)
        if not paths:
            return payment
        self._unpark()
        before = tally(finding for path in paths for finding in self.findings[path])
        result = reformat(self._sandbox, self._ruff, paths, self._policy(rule, paths, before))
        after, left = tally(result.findings), by_file(result.findings)
        self.reasons |= {(path, SORT_RULE): why for path, why in result.unsorted.items()}
        for path, history in list(result.histories.items()):
            had, has = before.get(path, {}), after.get(path, {})
            allowed = counts.get(path, {})
            worse = [c for c, n in has.items() if n > max(had.get(c, 0), allowed.get(c, 0))]
            if worse or has.get(rule, 0) >= had.get(rule, 0):
                self._sandbox.write(path, history.original)
                del result.histories[path]
                self.reasons |= {(path, rule): f"its fix would add {worse[0]}"} if worse else {}
            else:
                self.findings[path] = left[path]
        payment.proof = prove(result.histories)
        payment.files = sorted(result.histories)
        self.changed.update(payment.files)
        return payment

    def _policy(self, rule: str, paths: Collection[str], before: Counts) -> Policy:
        originals = {path: self._sandbox.text(path) for path in paths}
        formatted = self._already_formatted(originals)
        if rule == LONG_LINE:
            why = "too long, and only a file in `ruff format`'s style is rewritten"
            self.reasons |= {(path, rule): why for path in originals.keys() - formatted}

        def fixes(finding: Finding) -> bool:
            """The rule itself, and whatever its fix brought in."""
            if finding.code == rule or finding.code not in before.get(finding.path, ()):
                return True
            if finding.code != LONG_LINE:
                return False
            line = self._sandbox.text(finding.path).split("\n")[finding.row - 1 : finding.row]
            return "".join(line) not in originals[finding.path]

        return Policy(
            fixes=fixes,
            deletes_imports=lambda finding: self._unsafe,
            unsafe=self._unsafe,
            sorts=lambda path: rule == SORT_RULE or SORT_RULE not in before.get(path, ()),
            formats=formatted.__contains__,
            format_every_file=False,
            shorten=self._shorten,
        )

    def _already_formatted(self, texts: dict[str, str]) -> set[str]:
        """A file that is not in the formatter's style does not get it as a side effect."""
        self._ruff.format(self._sandbox.root, texts)
        untidy = {path for path, text in texts.items() if self._sandbox.text(path) != text}
        for path in untidy:
            self._sandbox.write(path, texts[path])
        configs = {path: self._debt.configs.governing(path) for path in texts.keys() - untidy}
        return {
            path
            for path, config in configs.items()
            if config and not config.excludes(path, "format")
        }

    def _shorten(self, path: str, text: str, rows: Collection[int]) -> tuple[str, bool]:
        from ruffshift.rewrite.long_lines.shorten import shorten

        config = self._debt.configs.governing(path)
        done = shorten(self._ruff, self._sandbox.root, config, path, text, rows)
        return done.text, done.same_tree
