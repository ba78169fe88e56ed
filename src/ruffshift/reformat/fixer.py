"""Applying ruff's fixes and the long-line rewrites, and undoing those that do harm."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ruffshift.model import LONG_LINE, SORT_RULE, UNUSED_NOQA, Finding, by_file
from ruffshift.paths import is_plain_python
from ruffshift.reformat import noqa_spelling
from ruffshift.reformat.import_guard import deletes_import
from ruffshift.reformat.policy import Policy, keeps_the_tree
from ruffshift.reformat.proof import Fix
from ruffshift.reformat.risks.hiding import Hidden, hide
from ruffshift.reformat.risks.review import FixRisks
from ruffshift.reformat.settle import Settler
from ruffshift.ruff import Ruff
from ruffshift.source import directives
from ruffshift.workspace.sandbox import Sandbox

Findings = Mapping[str, Sequence[Finding]]  # by file


class Fixer:
    def __init__(self, sandbox: Sandbox, ruff: Ruff, policy: Policy, settler: Settler) -> None:
        self.sandbox = sandbox
        self.ruff = ruff
        self.policy = policy
        self.settler = settler
        self._risk = policy.risk or FixRisks(sandbox.original).reason
        self.fixes: dict[str, list[Fix]] = defaultdict(list)  # those that were kept, by file
        self.refused: dict[str, set[str]] = defaultdict(set)  # by file, the rules not to fix

    def fix(self, findings: Findings) -> set[str]:
        """Returns the files that must be laid out and checked again."""
        touched = self._apply_ruffs_fixes(findings)
        # The rows of the others' findings still hold.
        untouched = {path: found for path, found in findings.items() if path not in touched}
        return touched | self._shorten(untouched)

    def _apply_ruffs_fixes(self, all_findings: Findings) -> set[str]:
        """Apply the fixes that the policy allows, one rule at a time so that each can be named."""
        wanted: dict[str, dict[str, Finding]] = defaultdict(dict)  # by rule, then by file
        to_sort = set()
        in_part = set()  # the files and rules with a finding that must stay
        for path, found in all_findings.items():
            if not found:
                continue
            content = self.sandbox.read(path) or b""
            for finding in found:
                if finding.code == SORT_RULE:
                    if self.settler.may_sort(path):
                        to_sort.add(path)
                elif self._ruff_would_fix(finding):
                    if self._must_stay(finding, content):
                        in_part.add((path, finding.code))
                    else:
                        wanted[finding.code][path] = finding
        fixed: set[str] = set()
        for rule, findings in sorted(wanted.items()):
            before = {path: self.sandbox.text(path) for path in findings}
            # Ask anew where the fix of another rule has moved the rows, or brought new findings.
            stale = set()
            for path in fixed & findings.keys():
                if (path, rule) in in_part or not keeps_the_tree(findings[path]):
                    stale.add(path)
            current = by_file(self.ruff.check(self.sandbox.root, stale))
            hidden = {}
            for path in findings:
                if path in stale:
                    hidden[path] = self._hide_what_must_stay(path, rule, current[path])
                elif (path, rule) in in_part:
                    hidden[path] = self._hide_what_must_stay(path, rule, all_findings[path])
            if rule == UNUSED_NOQA:
                for path in filter(is_plain_python, findings):
                    self.sandbox.write(path, noqa_spelling.with_tails_apart(before[path]))
            option = f"--fixable={rule}"
            self.ruff.fix(self.sandbox.root, findings, option, unsafe=self.policy.unsafe)
            for path, finding in findings.items():
                if path in hidden:
                    after = hidden[path].reveal(self.sandbox.text(path))
                    self.sandbox.write(path, before[path] if after is None else after)
                if self._accept_fix(finding, before[path]):
                    fixed.add(path)
        return to_sort | fixed

    def _ruff_would_fix(self, finding: Finding) -> bool:
        if finding.fix is None or (finding.fix == "unsafe" and not self.policy.unsafe):
            return False
        return finding.code not in self.refused[finding.path]

    def _must_stay(self, finding: Finding, content: bytes) -> bool:
        return not self.policy.fixes(finding) or self._risk(finding, content) is not None

    def _hide_what_must_stay(self, path: str, rule: str, findings: Sequence[Finding]) -> Hidden:
        content = self.sandbox.read(path) or b""
        fixable = [each for each in findings if each.code == rule and self._ruff_would_fix(each)]
        staying = [finding for finding in fixable if self._must_stay(finding, content)]
        hidden = hide(path, content.decode(), staying)
        self.sandbox.write(path, hidden.text)
        return hidden

    def _accept_fix(self, finding: Finding, before: str) -> bool:
        """Keep what ruff just did to a file, or put the file back."""
        path, rule = finding.path, finding.code
        after = self.sandbox.text(path)
        if before == after or not self._is_allowed(finding, before, after):
            self.refused[path].add(rule)
            self.sandbox.write(path, before)
            return False
        may_change_tree = self.policy.unsafe or not keeps_the_tree(finding)
        self.fixes[path].append(Fix(rule, before, after, may_change_tree))
        return True

    def _is_allowed(self, finding: Finding, before: str, after: str) -> bool:
        if self.settler.harms(finding.path, before, after):
            return False
        if deletes_import(finding.path, before, after):
            return self.policy.deletes_imports(finding)
        if finding.code.startswith("RUF10"):  # these rules are about the `noqa` itself
            return True
        return len(directives.suppressions(after)) >= len(directives.suppressions(before))

    def _shorten(self, findings: Findings) -> set[str]:
        shorten = self.policy.shorten
        if shorten is None:
            return set()
        rows = defaultdict(list)
        for path, found in findings.items():
            if not is_plain_python(path) or not self.policy.formats(path):
                continue
            for finding in found:
                if finding.code == LONG_LINE and self.policy.fixes(finding):
                    rows[path].append(finding.row)
        if not rows:
            return set()
        touched = set()
        for path, (after, same_tree) in zip(rows, shorten(rows), strict=True):
            before = self.sandbox.text(path)
            if after != before and not self.settler.harms(path, before, after):
                self.fixes[path].append(Fix(LONG_LINE, before, after, not same_tree))
                self.sandbox.write(path, after)
                touched.add(path)
        return touched
