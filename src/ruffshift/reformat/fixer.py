"""Applying ruff's fixes and the long-line rewrites, and undoing those that do harm."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ruffshift.model import LONG_LINE, SORT_RULE, UNUSED_IMPORT, UNUSED_NOQA, Finding
from ruffshift.paths import is_plain_python
from ruffshift.reformat import noqa_spelling
from ruffshift.reformat.import_guard import deletes_import
from ruffshift.reformat.policy import Policy, keeps_the_tree
from ruffshift.reformat.proof import Fix
from ruffshift.reformat.settle import Settler
from ruffshift.ruff import Ruff
from ruffshift.source import directives
from ruffshift.source.source import Source
from ruffshift.text import apply_edits
from ruffshift.workspace.sandbox import Sandbox

_UP_TO_COMMENT = re.compile(r"[^#\r\n]*")
_TEMPORARY_NOQA = f"# noqa: {UNUSED_IMPORT} for one run "

Findings = Mapping[str, Sequence[Finding]]  # by file


class Fixer:
    def __init__(self, sandbox: Sandbox, ruff: Ruff, policy: Policy, settler: Settler) -> None:
        self.sandbox = sandbox
        self.ruff = ruff
        self.policy = policy
        self.settler = settler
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
        touched = set()
        for path, found in all_findings.items():
            for finding in found:
                if finding.code != SORT_RULE and self._may_fix(finding):
                    wanted[finding.code][path] = finding
                elif finding.code == SORT_RULE and self.settler.may_sort(path):
                    touched.add(path)
        for rule, findings in sorted(wanted.items()):
            before = {path: self.sandbox.text(path) for path in findings}
            if rule == UNUSED_IMPORT:
                for path in findings:
                    self._hide_spared_imports(path, all_findings[path])
            if rule == UNUSED_NOQA:
                for path in filter(is_plain_python, findings):
                    self.sandbox.write(path, noqa_spelling.with_tails_apart(before[path]))
            option = f"--fixable={rule}"
            self.ruff.fix(self.sandbox.root, findings, option, unsafe=self.policy.unsafe)
            for path, finding in findings.items():
                if self._accept_fix(finding, before[path]):
                    touched.add(path)
        return touched

    def _may_fix(self, finding: Finding) -> bool:
        if finding.fix is None or (finding.fix == "unsafe" and not self.policy.unsafe):
            return False
        return finding.code not in self.refused[finding.path] and self.policy.fixes(finding)

    def _hide_spared_imports(self, path: str, findings: Sequence[Finding]) -> None:
        """Put a `noqa` on the unused imports that the policy keeps, so that ruff leaves them in."""
        spared = set()
        for finding in findings:
            if finding.code == UNUSED_IMPORT and not self.policy.fixes(finding):
                spared.add(finding.message)
        if not spared:
            return
        source = Source(self.sandbox.text(path))
        edits = set()
        # Ask anew, as the fix of another rule may have moved the rows.
        for finding in self.ruff.check(self.sandbox.root, [path]):
            if finding.code == UNUSED_IMPORT and finding.message in spared:
                code = _UP_TO_COMMENT.match(source.text, source.offset(finding.row))
                assert code is not None
                edits.add((code.end(), code.end(), _TEMPORARY_NOQA))
        self.sandbox.write(path, apply_edits(source.text, edits))

    def _accept_fix(self, finding: Finding, before: str) -> bool:
        """Keep what ruff just did to a file, or put the file back."""
        path, rule = finding.path, finding.code
        after = self.sandbox.text(path)
        if _TEMPORARY_NOQA in after:
            after = after.replace(_TEMPORARY_NOQA, "")
            self.sandbox.write(path, after)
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
