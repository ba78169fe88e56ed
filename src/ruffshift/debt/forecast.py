"""What `unignore` would make of each parked violation.

Each fix is drafted by the code that would make it. What takes the time in `unignore` is left out:
laying out whole files, the guards that read the repository, and the proof.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from ruffshift.debt.effort import BY_HAND, EFFORTS, SAFE, UNSAFE, FailedFixes, Rating, least_effort
from ruffshift.debt.fixable import GENERATED, UNFORMATTED, added_rules, formatted_among
from ruffshift.model import LONG_LINE, SORT_RULE, Counts, Finding, blockers, by_file, tally
from ruffshift.paths import is_plain_python
from ruffshift.reformat.policy import keeps_the_tree
from ruffshift.reformat.risks.review import FixRisks
from ruffshift.reformat.shortening import long_files
from ruffshift.ruff import Ruff
from ruffshift.source.generated import says_generated
from ruffshift.source.source import Source
from ruffshift.text import BOM, Edit, apply_edits
from ruffshift.workspace.sandbox import Sandbox

# The formatter, the long-line rewrites and the sort follow every fix.
_MENDED_AFTERWARDS = frozenset((LONG_LINE, SORT_RULE))


class Forecast:
    """`sandbox` has nothing parked, and reads the same afterwards.

    `findings` are all that ruff finds in the files concerned, of any rule. `findings_if` gives
    those that it would find if some files had other contents.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        ruff: Ruff,
        counts: Counts,
        findings: Mapping[str, Sequence[Finding]],
        findings_if: Callable[[Mapping[str, bytes]], list[Finding]],
        failed: FailedFixes,
    ) -> None:
        self._sandbox = sandbox
        self._ruff = ruff
        self._counts = counts
        self._findings = findings
        self._findings_if = findings_if
        self._failed = failed

    def rate(self, parked: Iterable[Finding]) -> list[Rating]:
        """In no particular order."""
        ratings = []
        long_lines, sorts, fixes = [], [], []
        risks = FixRisks(self._sandbox.original)
        for finding in parked:
            if reason := risks.reason(finding):
                ratings.append(Rating(finding, BY_HAND, reason))
            elif least_effort(finding) == BY_HAND or self._failed.has_failed(finding, UNSAFE):
                ratings.append(Rating(finding, BY_HAND))
            elif finding.code == LONG_LINE:
                long_lines.append(finding)
            elif finding.code == SORT_RULE:
                sorts.append(finding)
            else:
                fixes.append(finding)
        self._sandbox.load_with_configs({finding.path for finding in long_lines})
        drafted = [*self._rate_long_lines(long_lines), *self._rate_sorts(sorts)]
        drafted += self._rate_fixes(fixes)
        return ratings + list(self._without_untouchable(drafted))

    def _without_untouchable(self, ratings: Sequence[Rating]) -> Iterator[Rating]:
        """Some files are left as they are, whatever could be done in them."""
        hopeful = [rating.finding for rating in ratings if rating.effort != BY_HAND]
        paths = {finding.path for finding in hopeful}
        generated = {path for path in paths if says_generated(self._sandbox.read(path) or b"")}
        in_doubt = generated | {finding.path for finding in hopeful if finding.code == LONG_LINE}
        self._sandbox.load_with_configs(generated)
        unformatted = in_doubt - formatted_among(self._sandbox, self._ruff, in_doubt)
        for rating in ratings:
            finding = rating.finding
            if finding.path in unformatted and finding.path in generated:
                yield Rating(finding, BY_HAND, GENERATED)
            elif finding.path in unformatted and finding.code == LONG_LINE:
                yield Rating(finding, BY_HAND, UNFORMATTED)
            elif self._failed.has_failed(finding, rating.effort):
                yield rating._replace(effort=BY_HAND)
            else:
                yield rating

    def _rate_long_lines(self, findings: Sequence[Finding]) -> Iterator[Rating]:
        in_modules = [finding for finding in findings if is_plain_python(finding.path)]
        untried = [each for each in in_modules if not self._failed.has_failed(each, SAFE)]
        shortened = self._shortened(untried)
        wrapped = self._wrapped([finding for finding in in_modules if finding not in shortened])
        for finding in findings:
            if finding in shortened:
                yield Rating(finding, SAFE)
            elif finding in wrapped:
                yield Rating(finding, UNSAFE)
            else:
                yield Rating(finding, BY_HAND)

    def _shortened(self, findings: Sequence[Finding]) -> set[Finding]:
        if not findings:
            return set()
        from ruffshift.rewrite.long_lines.shorten import fitted_rows

        rows = {path: _rows(found) for path, found in by_file(findings).items()}
        fitted = fitted_rows(self._ruff, self._sandbox.root, long_files(self._sandbox, rows))
        return {finding for finding in findings if finding.row in fitted[finding.path]}

    def _wrapped(self, findings: Sequence[Finding]) -> set[Finding]:
        candidates = {}
        for path, found in by_file(findings).items():
            if _any_in_triple_quotes(self._sandbox.text(path), _rows(found)):
                candidates[path] = found
        if not candidates:
            return set()
        from ruffshift.reformat.docstring_wrap import DocstringWrapper

        sandbox = self._sandbox
        wrapper = DocstringWrapper(sandbox.original)
        wrapped = set()
        for path, found in candidates.items():
            if config := sandbox.configs.governing(path):
                rules = sandbox.enabled_rules(self._ruff, config)
                fitted = wrapper.fitted_rows(path, sandbox.text(path), _rows(found), config, rules)
                wrapped |= {finding for finding in found if finding.row in fitted}
        return wrapped

    def _rate_sorts(self, findings: Sequence[Finding]) -> Iterator[Rating]:
        """Ruff calls every sort safe. The import guard knows better."""
        if not findings:
            return
        from ruffshift.reformat.import_guard import ImportGuard

        sandbox = self._sandbox
        sandbox.load_with_context({finding.path for finding in findings})
        guard = ImportGuard(sandbox.original)
        texts = {finding.path: sandbox.text(finding.path) for finding in findings}
        self._ruff.fix(sandbox.root, texts, f"--select={SORT_RULE}")
        for path, found in by_file(findings).items():
            objection = guard.objection(path, texts[path], sandbox.text(path))
            sandbox.write(path, texts[path])
            for finding in found:
                if objection is None:
                    yield Rating(finding, SAFE)
                else:
                    effort = UNSAFE if objection.is_doubt else BY_HAND
                    yield Rating(finding, effort, objection.reason)

    def _rate_fixes(self, findings: Sequence[Finding]) -> Iterator[Rating]:
        """Most fixes add no violation, which one draft with all of a file's fixes shows."""
        to_draft = []
        for finding in findings:
            if keeps_the_tree(finding) or not is_plain_python(finding.path):
                yield Rating(finding, least_effort(finding))
            else:
                to_draft.append(finding)
        fixes = by_file(to_draft)
        in_doubt = []
        for path, after in self._findings_after(fixes).items():
            expected = _codes(self._findings[path]) - _codes(fixes[path])
            if (_codes(after) - expected).keys() - _MENDED_AFTERWARDS:
                in_doubt.append(fixes[path])
            else:
                yield from (Rating(finding, least_effort(finding)) for finding in fixes[path])
        # `unignore` fixes one rule at a time. Each run of ruff sees one draft of each file.
        for one_of_each in zip_longest(*map(_by_step, in_doubt)):
            fixes = {group[0].path: group for group in one_of_each if group}
            for path, after in self._findings_after(fixes).items():
                effort, reason = self._judge_draft(fixes[path][0], after)
                yield from (Rating(finding, effort, reason) for finding in fixes[path])

    def _findings_after(self, fixes: Mapping[str, Sequence[Finding]]) -> dict[str, list[Finding]]:
        drafts = {}
        for path in fixes:
            drafts[path] = _with_fixes(self._sandbox.text(path), fixes[path]).encode()
        found = by_file(self._findings_if(drafts))
        return {path: found[path] for path in fixes}

    def _judge_draft(self, fixed: Finding, after: Sequence[Finding]) -> tuple[str, str | None]:
        """A violation that a fix brings in is fixed in turn, if it is of a rule new to the file."""
        path = fixed.path
        effort, reason = least_effort(fixed), None
        if blockers(after):  # the draft is at fault: ruff checks its own fixes
            return effort, reason
        before = tally(self._findings[path])[path]
        added = added_rules(before, tally(after).get(path, {}), self._counts.get(path, {}))
        for finding in after:
            if finding.code not in added or finding.code in _MENDED_AFTERWARDS:
                continue
            needed = least_effort(finding)
            if finding.code in before and finding.code != fixed.code:
                needed = BY_HAND
            if EFFORTS.index(needed) > EFFORTS.index(effort):
                effort, reason = needed, f"its fix would add {finding.code}"
        return effort, reason


def _rows(findings: Iterable[Finding]) -> Collection[int]:
    return [finding.row for finding in findings]


def _any_in_triple_quotes(text: str, rows: Iterable[int]) -> bool:
    """If none is, the wrap of docstrings need not be imported, nor ruff asked for its rules."""
    source = Source(text.removeprefix(BOM))
    lines = (source[source.line(source.offset(row))] for row in rows)
    return any('"""' in line or "'''" in line for line in lines)


def _codes(findings: Iterable[Finding]) -> Counter[str]:
    return Counter(finding.code for finding in findings)


def _by_step(findings: Iterable[Finding]) -> Iterable[list[Finding]]:
    """Those that one run of `unignore` would fix together."""
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.code, least_effort(finding)].append(finding)
    return groups.values()


def _with_fixes(text: str, findings: Iterable[Finding]) -> str:
    """Of fixes that overlap, the first. Several may share an edit, such as a new import."""
    source = Source(text.removeprefix(BOM))  # ruff's columns do not count it
    edits: set[Edit] = set()
    taken = bytearray(len(source.text))
    for finding in findings:
        own = {(source.offset(*e.start), source.offset(*e.end), e.text) for e in finding.edits}
        own -= edits
        if any(1 in taken[start:end] for start, end, _ in own):
            continue
        edits |= own
        for start, end, _ in own:
            taken[start:end] = b"\1" * (end - start)
    return apply_edits(source.text, sorted(edits))
