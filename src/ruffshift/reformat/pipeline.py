"""The steps that every command takes to change Python files, in a sandbox."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from ruffshift.config.ruff_config import selects
from ruffshift.model import SORT_RULE, UNUSED_IMPORT, Finding, Progress, by_file, no_progress
from ruffshift.paths import is_plain_python
from ruffshift.reformat import fences, noqa_repair, yapf_pragmas
from ruffshift.reformat.import_guard import SHIELD, deletes_import, shielded
from ruffshift.reformat.proof import Fix, History
from ruffshift.reformat.settle import Settler
from ruffshift.ruff import Ruff
from ruffshift.source import directives
from ruffshift.source.fmt_regions import SKIP
from ruffshift.source.source import Source
from ruffshift.workspace.sandbox import Sandbox

# Their safe fixes touch only white space, comments and spelling. The proof holds them to that.
_KEEP_THE_TREE = (
    *("COM812", "COM819", "D201", "D202", "D204", "D211", "E1", "E2", "E3", "E502", "E703"),
    *("ISC001", "Q", "RUF100", "RUF101", "UP009", "UP025", "UP034", "UP039", "W2", "W3", "W605"),
)
_FILES_AT_ONCE = 2500  # bounds the memory that a huge repository takes
_MAX_FIX_ROUNDS = 6  # past it two steps are undoing each other, and what is left is parked

Rewriter = Callable[[str, str, Collection[int]], tuple[str, bool]]
"""Given a path, its text and its over-long rows: the new text, and whether the tree is the same."""


def keeps_the_tree(finding: Finding) -> bool:
    return any(selects(selector, finding.code) for selector in _KEEP_THE_TREE)


@dataclass(frozen=True)
class Policy:
    """What a command allows. Ruff's config still decides which files each step sees."""

    fixes: Callable[[Finding], bool] = keeps_the_tree
    deletes_imports: Callable[[Finding], bool] = lambda finding: False
    unsafe: bool = False
    sorts: Callable[[str], bool] = lambda path: True
    formats: Callable[[str], bool] = lambda path: True
    format_every_file: bool = True  # lay out every file, not only those that get a fix
    drop_pragmas: bool = False
    shorten: Rewriter | None = None


@dataclass
class Reformatted:
    histories: dict[str, History] = field(default_factory=dict)  # of the files that changed
    findings: list[Finding] = field(default_factory=list)  # what is left
    moved: Counter[str] = field(default_factory=Counter)  # comments, by kind
    kept_layout: Counter[str] = field(default_factory=Counter)  # statements, by file
    unsorted: dict[str, str] = field(default_factory=dict)  # to the reason
    noqa_repaired: int = 0
    pragmas_translated: int = 0
    pragmas_removed: int = 0
    wholly_unformatted: list[str] = field(default_factory=list)


def reformat(
    sandbox: Sandbox,
    ruff: Ruff,
    paths: Collection[str],
    policy: Policy,
    progress: Progress = no_progress,
) -> Reformatted:
    """Change `paths`, which are loaded and are UTF-8 that parses. `proof.prove` comes after."""
    return _Run(sandbox, ruff, paths, policy).run(progress)


class _Run:
    def __init__(
        self, sandbox: Sandbox, ruff: Ruff, paths: Collection[str], policy: Policy
    ) -> None:
        self.sandbox, self.ruff, self.policy = sandbox, ruff, policy
        self.configs = sandbox.configs
        self.layout = Settler(sandbox, ruff, self.configs, self._sorts, policy.formats)
        self.originals = {path: sandbox.snapshot(path) for path in paths}
        self.texts = {path: content.decode() for path, content in self.originals.items()}
        self.fixes: dict[str, list[Fix]] = defaultdict(list)
        self.findings: dict[str, list[Finding]] = {}
        self.refused: set[tuple[str, str]] = set()  # a file, and a rule whose fix it does not get
        self.enabled: dict[str, frozenset[str]] = {}
        self.result = Reformatted()

    def run(self, progress: Progress) -> Reformatted:
        if self.policy.format_every_file:
            progress("Translating pragmas")
            self._translate_pragmas()
            self._protect_fragile()
        self._repair_noqa()
        progress("Sorting and formatting")
        self._lay_out(self.texts if self.policy.format_every_file else self._changed())
        progress("Checking and fixing")
        self._check(self.texts)
        touched: Collection[str] = self.texts
        for _ in range(_MAX_FIX_ROUNDS):
            touched = self._fix(touched) | self._shorten(touched)
            if not touched:
                break
            self._lay_out(touched)
            self._check(touched)
        return self._summary()

    def _sorts(self, path: str) -> bool:
        config = self.configs.governing(path)
        if config is None or not self.policy.sorts(path) or path.endswith((".md", ".toml")):
            return False
        if config.path not in self.enabled:
            option = f"--config=./{config.path}"
            self.enabled[config.path] = self.ruff.enabled_rules(self.sandbox.root, option)
        ignored = config.excludes(path, "lint") or config.ignores(path, SORT_RULE)
        return SORT_RULE in self.enabled[config.path] and not ignored

    def _set(self, path: str, text: str) -> None:
        if text != self.texts[path]:
            self.texts[path] = text
            self.sandbox.write(path, text)

    def _in_scope(self, step: str, wanted: Callable[[str], object]) -> list[str]:
        return [
            path
            for path, text in self.texts.items()
            if is_plain_python(path)
            and wanted(text)
            and (step != "format" or self.policy.formats(path))
            if not ((config := self.configs.governing(path)) and config.excludes(path, step))
        ]

    def _translate_pragmas(self) -> None:
        for path in self._in_scope("format", yapf_pragmas.may_have_yapf_pragma):
            unmarked = partial(self._needs_skip, path)
            drop = self.policy.drop_pragmas
            done = yapf_pragmas.translate(self.texts[path], self._sorts(path), drop, unmarked)
            self._set(path, done.text)
            self.result.pragmas_translated += done.translated
            self.result.pragmas_removed += done.removed
            if done.wholly_unformatted:
                self.result.wholly_unformatted.append(path)

    def _protect_fragile(self) -> None:
        for path in self._in_scope("format", fences.may_need_fence):
            source = Source(self.texts[path])
            starts = fences.fragile_lines(source)
            self._set(path, fences.freeze(source, starts, self.layout.width(path)))
            self.layout.kept_layout[path] += len(starts)

    def _needs_skip(self, path: str, line: str) -> bool:
        """A `fmt: skip` would make the line too long, and the formatter leaves it as it is."""
        room = self.layout.width(path) - len(line)
        if "\n" in line or not 0 <= room < len(f"  {SKIP}"):
            return True
        code = f"{line.strip()}\n"
        whole = f"{code}def f(): ...\n" if code[0] == "@" else f"{code}    pass\n"
        return not (self.ruff.format_text(self.sandbox.root, path, whole) or "").startswith(code)

    def _repair_noqa(self) -> None:
        paths = self._in_scope("lint", noqa_repair.suspects)
        findings = by_file(self.ruff.check(self.sandbox.root, paths))
        for path in paths:
            done = noqa_repair.repair(self.texts[path], findings[path], self.layout.known_codes)
            self._set(path, done.text)
            self.result.noqa_repaired += done.repairs

    def _changed(self) -> list[str]:
        return [path for path, text in self.texts.items() if text.encode() != self.originals[path]]

    def _lay_out(self, paths: Iterable[str]) -> None:
        pending = list(paths)
        for start in range(0, len(pending), _FILES_AT_ONCE):
            batch = pending[start : start + _FILES_AT_ONCE]
            self.texts |= self.layout.settle({path: self.texts[path] for path in batch})

    def _check(self, paths: Collection[str]) -> None:
        checkable = [path for path in paths if not path.endswith(".md")]
        found = by_file(self.ruff.check(self.sandbox.root, checkable))
        self.findings |= {path: found[path] for path in paths}

    def _fix(self, paths: Iterable[str]) -> set[str]:
        """Apply the fixes that the policy allows, one rule at a time so that each can be named."""
        wanted: dict[str, dict[str, Finding]] = defaultdict(dict)
        touched = set()
        for finding in (finding for path in paths for finding in self.findings[path]):
            if finding.code == SORT_RULE:
                touched |= {finding.path} if self.layout.may_sort(finding.path) else set()
            elif self._may_fix(finding):
                wanted[finding.code][finding.path] = finding
        for rule, findings in sorted(wanted.items()):
            for path in findings if rule == UNUSED_IMPORT else ():
                self._shield_spared_imports(path)
            self.ruff.fix(
                self.sandbox.root, findings, f"--fixable={rule}", unsafe=self.policy.unsafe
            )
            touched |= {path for path, finding in findings.items() if self._accept_fix(finding)}
        for path in touched:
            self.findings[path] = []  # their rows are stale now
        return touched

    def _may_fix(self, finding: Finding) -> bool:
        available = finding.fix == "safe" or (finding.fix == "unsafe" and self.policy.unsafe)
        refused = (finding.path, finding.code) in self.refused
        return available and not refused and self.policy.fixes(finding)

    def _shield_spared_imports(self, path: str) -> None:
        found = [f for f in self.findings[path] if f.code == UNUSED_IMPORT]
        spared = {(f.code, f.message) for f in found if not self.policy.fixes(f)}
        if spared:
            # Asked anew, as the fix of another rule may have moved the rows.
            now = self.ruff.check(self.sandbox.root, [path])
            rows = {f.row for f in now if (f.code, f.message) in spared}
            self.sandbox.write(path, shielded(self.texts[path], rows))

    def _accept_fix(self, finding: Finding) -> bool:
        path, rule = finding.path, finding.code
        before, after = self.texts[path], self.sandbox.text(path)
        if SHIELD in after:
            after = after.replace(SHIELD, "")
            self.sandbox.write(path, after)
        deletes = deletes_import(path, before, after)
        loses_comment = len(directives.suppressions(after)) < len(directives.suppressions(before))
        if (
            before == after
            or (deletes and not self.policy.deletes_imports(finding))
            or (loses_comment and not deletes and not rule.startswith("RUF10"))
        ):
            self.refused.add((path, rule))
            self.sandbox.write(path, before)
            return False
        self.texts[path] = after
        neutral = keeps_the_tree(finding) and not self.policy.unsafe
        self.fixes[path].append(Fix(rule, before, after, may_change_tree=not neutral))
        return True

    def _shorten(self, paths: Iterable[str]) -> set[str]:
        shorten, policy = self.policy.shorten, self.policy
        if shorten is None:
            return set()
        rows = {
            path: [f.row for f in self.findings[path] if f.code == "E501" and policy.fixes(f)]
            for path in paths
            if is_plain_python(path) and policy.formats(path)
        }
        long = [path for path in rows if rows[path]]
        with ThreadPoolExecutor(os.cpu_count()) as pool:  # it mostly waits for ruff
            results = list(pool.map(lambda p: shorten(p, self.texts[p], rows[p]), long))
        touched = set()
        for path, (after, same_tree) in zip(long, results, strict=True):
            if after != self.texts[path]:
                self.fixes[path].append(Fix("E501", self.texts[path], after, not same_tree))
                self._set(path, after)
                touched.add(path)
        return touched

    def _summary(self) -> Reformatted:
        result = self.result
        for path in self._changed():
            config = self.configs.governing(path)
            docstring_code = bool(config and config.get("format.docstring-code-format"))
            history = History(
                self.originals[path], self.fixes[path], self.texts[path], docstring_code
            )
            result.histories[path] = history
        result.findings = [finding for found in self.findings.values() for finding in found]
        result.moved, result.kept_layout = self.layout.moved, +self.layout.kept_layout
        result.unsorted = self.layout.unsorted
        return result
