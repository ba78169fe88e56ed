"""The steps that every command takes to change Python files, in a sandbox."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from ruffshift.config.ruff_config import selects
from ruffshift.model import (
    LONG_LINE,
    SORT_RULE,
    UNUSED_IMPORT,
    UNUSED_NOQA,
    Finding,
    Progress,
    blockers,
    by_file,
    no_progress,
)
from ruffshift.paths import is_plain_python
from ruffshift.readers.guard import TextReaders
from ruffshift.reformat import layout_guards, noqa_spelling, template_strings, yapf_pragmas
from ruffshift.reformat.data_docstrings import DataDocstrings
from ruffshift.reformat.harm import Guard, KeptLayout
from ruffshift.reformat.import_guard import Objection, deletes_import
from ruffshift.reformat.proof import Fix, History, Proof, UnprovenError, prove
from ruffshift.reformat.settle import Settler
from ruffshift.rewrite.statements import frame_for
from ruffshift.rewrite.width import LineWidth
from ruffshift.ruff import Ruff
from ruffshift.source import directives
from ruffshift.source.source import Source
from ruffshift.text import apply_edits
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

# Their safe fixes touch only white space, comments and spelling. The proof holds them to that.
_KEEP_THE_TREE = (
    *("COM812", "COM819", "D201", "D202", "D204", "D211", "E1", "E2", "E3", "E502", "E703"),
    *("ISC001", "Q", "RUF100", "RUF101", "UP009", "UP025", "UP034", "UP039", "W2", "W3", "W605"),
)
_FILES_AT_ONCE = 2500  # bounds the memory that a huge repository takes
_MAX_FIX_ROUNDS = 6  # past it two steps are undoing each other, and what is left is parked
_UP_TO_COMMENT = re.compile(r"[^#\r\n]*")
_TEMPORARY_NOQA = f"# noqa: {UNUSED_IMPORT} for one run "

Rewriter = Callable[[str, str, Collection[int]], tuple[str, bool]]
"""Given a path, its text and its over-long rows: the new text, and whether the tree is the same."""


def keeps_the_tree(finding: Finding) -> bool:
    return any(selects(selector, finding.code) for selector in _KEEP_THE_TREE)


def _always(_: object) -> bool:
    return True


def _never(_: object) -> bool:
    return False


@dataclass(frozen=True)
class Policy:
    """What a command allows. Ruff's config still decides which files each step sees."""

    fixes: Callable[[Finding], bool] = keeps_the_tree
    deletes_imports: Callable[[Finding], bool] = _never
    unsafe: bool = False
    sorts: Callable[[str], bool] = _always
    sorts_in_doubt: Callable[[str], bool] = _never  # even if modules then load in another order
    formats: Callable[[str], bool] = _always
    format_every_file: bool = True  # lay out every file, not only those that get a fix
    drop_pragmas: bool = False
    shorten: Rewriter | None = None
    readers: Sequence[Guard] | None = None  # in place of `reader_guards` for the sandbox
    left_alone: Mapping[str, str] = field(default_factory=dict)  # only checked; to the reason


@dataclass
class Reformatted:
    histories: dict[str, History] = field(default_factory=dict)  # of the files that changed
    findings: list[Finding] = field(default_factory=list)  # what is left
    moved: Counter[str] = field(default_factory=Counter)  # comments, by kind
    kept_layout: list[KeptLayout] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)  # to the reason
    unsorted: dict[str, str] = field(default_factory=dict)  # to the reason
    overruled: dict[str, set[Objection]] = field(default_factory=dict)  # by `sorts_in_doubt`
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
    return _Reformatter(sandbox, ruff, paths, policy).run(progress)


def prove_or_put_back(sandbox: Sandbox, result: Reformatted) -> Proof:
    """A file that fails is left alone after all. Its `findings` are then stale."""
    try:
        return prove(result.histories)
    except UnprovenError as error:
        for path in error.reasons:
            sandbox.write(path, result.histories.pop(path).content)
        result.left_alone |= error.reasons
        return error.rest


def reader_guards(tree: Tree, modules: Tree) -> list[Guard]:
    """Those that ask who else in a repository reads a file. `modules` must not change meanwhile."""
    return [TextReaders(tree).harms, DataDocstrings(modules).harms]


def _guards(sandbox: Sandbox, ruff: Ruff, policy: Policy) -> list[Guard]:
    """Each looks for one kind of harm in what the formatter did."""
    readers = policy.readers or reader_guards(sandbox, sandbox.original)
    guards = [*readers, layout_guards.harms, template_strings.respaced_fields]
    if not ruff.at_least("0.12.0"):
        guards.append(template_strings.reused_quotes)
    return guards


class _Reformatter:
    """A file's text is in the sandbox and nowhere else. Each step reads it and writes it there."""

    def __init__(
        self, sandbox: Sandbox, ruff: Ruff, paths: Collection[str], policy: Policy
    ) -> None:
        self.sandbox = sandbox
        self.ruff = ruff
        self.policy = policy
        guards = _guards(sandbox, ruff, policy)
        self.settler = Settler(
            sandbox,
            ruff,
            self._sorts,
            policy.sorts_in_doubt,
            self._formats,
            guards,
            self._leave_alone,
        )
        self.originals = {path: sandbox.snapshot(path) for path in paths}
        self.fixes: dict[str, list[Fix]] = defaultdict(list)
        self.findings: dict[str, list[Finding]] = {}
        self.refused: dict[str, set[str]] = defaultdict(set)  # by file, the rules not to fix
        self.result = Reformatted(left_alone=dict(policy.left_alone))

    def run(self, progress: Progress) -> Reformatted:
        paths = list(self.originals)
        if self.policy.format_every_file:
            progress("Translating pragmas")
            self._protect_from_formatter()
        respelled = self._respell_noqas()
        progress("Sorting and formatting")
        self._settle(paths if self.policy.format_every_file else respelled)
        progress("Checking and fixing")
        self._check(paths)
        for _ in range(_MAX_FIX_ROUNDS):
            paths = list(self._fix(paths) | self._shorten(paths))
            if not paths:
                break
            self._settle(paths)
            self._check(paths)
        return self._summary()

    def _leave_alone(self, path: str, reason: str) -> None:
        """Put a file back. From here on it is only checked."""
        self.result.left_alone[path] = reason
        self.sandbox.write(path, self.originals[path])

    def _formats(self, path: str) -> bool:
        return path not in self.result.left_alone and self.policy.formats(path)

    def _sorts(self, path: str) -> bool:
        if path in self.result.left_alone:
            return False
        config = self.sandbox.configs.governing(path)
        if config is None or not self.policy.sorts(path) or path.endswith((".md", ".toml")):
            return False
        if config.excludes(path, "lint") or config.ignores(path, SORT_RULE):
            return False
        return SORT_RULE in self.sandbox.enabled_rules(self.ruff, config)

    def _select(self, step: str, may_need_work: Callable[[str], bool]) -> Iterator[str]:
        """The plain Python files that ruff's `step` sees, and that came with such a text."""
        for path, content in self.originals.items():
            if path in self.result.left_alone:
                continue
            if not is_plain_python(path) or not may_need_work(content.decode()):
                continue
            config = self.sandbox.configs.governing(path)
            if config is None or not config.excludes(path, step):
                yield path

    def _protect_from_formatter(self) -> None:
        for path in self._select("format", yapf_pragmas.may_have_yapf_pragma):
            if self.policy.formats(path):
                self._translate_pragmas(path)

    def _translate_pragmas(self, path: str) -> None:
        translation = yapf_pragmas.translate(
            self.sandbox.text(path),
            sorts_imports=self._sorts(path),
            drop=self.policy.drop_pragmas,
            needs_skip=partial(self._needs_skip, path),
        )
        self.sandbox.write(path, translation.text)
        self.result.pragmas_translated += translation.translated
        self.result.pragmas_removed += translation.removed
        if translation.wholly_unformatted:
            self.result.wholly_unformatted.append(path)

    def _needs_skip(self, path: str, line: str) -> bool:
        """Not if it is one row, which the formatter leaves as it is."""
        if len(line.splitlines()) > 1:
            return True
        frame = frame_for(line, LineWidth.of(self.sandbox.configs.governing(path)))
        formatted = self.ruff.format_text(self.sandbox.root, path, frame.module)
        return formatted is None or line not in formatted.splitlines()

    def _respell_noqas(self) -> list[str]:
        """Returns the files that it changed."""
        paths = list(self._select("lint", noqa_spelling.may_have_bad_noqa))
        findings = by_file(self.ruff.check(self.sandbox.root, paths))
        changed = []
        for path in paths:
            text = self.sandbox.text(path)
            known = self.ruff.stable_rules()
            respelled = noqa_spelling.respell(text, findings[path], known, self.settler.checkers)
            self.result.noqa_repaired += respelled.comments
            if respelled.text != text:
                self.sandbox.write(path, respelled.text)
                changed.append(path)
        return changed

    def _settle(self, paths: list[str]) -> None:
        for start in range(0, len(paths), _FILES_AT_ONCE):
            self.settler.settle(paths[start : start + _FILES_AT_ONCE])

    def _check(self, paths: list[str]) -> None:
        checkable = [path for path in paths if not path.endswith(".md")]
        findings = self.ruff.check(self.sandbox.root, checkable)
        found = by_file(findings)
        for path in paths:
            self.findings[path] = found[path]
        for finding in blockers(findings).values():
            self._undo_syntax_error(finding)

    def _undo_syntax_error(self, error: Finding) -> None:
        """Some versions of ruff break a valid f-string."""
        path = error.path
        before = self.ruff.check_text(self.sandbox.root, path, self.originals[path])
        if not blockers(before):
            message = error.message.removeprefix("SyntaxError: ")
            self._leave_alone(
                path, f"ruff {self.ruff.version} would write a syntax error: {message}"
            )
            self.findings[path] = [finding._replace(path=path) for finding in before]

    def _fix(self, paths: list[str]) -> set[str]:
        """Apply the fixes that the policy allows, one rule at a time so that each can be named."""
        wanted: dict[str, dict[str, Finding]] = defaultdict(dict)  # by rule, then by file
        touched = set()
        for path in paths:
            for finding in self.findings[path]:
                if finding.code != SORT_RULE and self._may_fix(finding):
                    wanted[finding.code][path] = finding
                elif finding.code == SORT_RULE and self.settler.may_sort(path):
                    touched.add(path)
        for rule, findings in sorted(wanted.items()):
            before = {path: self.sandbox.text(path) for path in findings}
            if rule == UNUSED_IMPORT:
                for path in findings:
                    self._hide_spared_imports(path)
            if rule == UNUSED_NOQA:
                for path in filter(is_plain_python, findings):
                    self.sandbox.write(path, noqa_spelling.with_tails_apart(before[path]))
            option = f"--fixable={rule}"
            self.ruff.fix(self.sandbox.root, findings, option, unsafe=self.policy.unsafe)
            for path, finding in findings.items():
                if self._accept_fix(finding, before[path]):
                    touched.add(path)
        for path in touched:
            self.findings[path] = []  # their rows are stale now
        return touched

    def _may_fix(self, finding: Finding) -> bool:
        if finding.fix is None or (finding.fix == "unsafe" and not self.policy.unsafe):
            return False
        if finding.path in self.result.left_alone:
            return False
        return finding.code not in self.refused[finding.path] and self.policy.fixes(finding)

    def _hide_spared_imports(self, path: str) -> None:
        """Put a `noqa` on the unused imports that the policy keeps, so that ruff leaves them in."""
        spared = set()
        for finding in self.findings[path]:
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

    def _shorten(self, paths: list[str]) -> set[str]:
        shorten = self.policy.shorten
        if shorten is None:
            return set()
        rows = defaultdict(list)
        for path in paths:
            if not is_plain_python(path) or not self._formats(path):
                continue
            for finding in self.findings[path]:
                if finding.code == LONG_LINE and self.policy.fixes(finding):
                    rows[path].append(finding.row)
        texts = [self.sandbox.text(path) for path in rows]
        with ThreadPoolExecutor(os.cpu_count()) as pool:  # it mostly waits for ruff
            results = list(pool.map(shorten, rows, texts, rows.values()))
        touched = set()
        for path, before, (after, same_tree) in zip(rows, texts, results, strict=True):
            if after != before and not self.settler.harms(path, before, after):
                self.fixes[path].append(Fix(LONG_LINE, before, after, not same_tree))
                self.sandbox.write(path, after)
                touched.add(path)
        return touched

    def _summary(self) -> Reformatted:
        result = self.result
        for path, original in self.originals.items():
            result.findings += self.findings[path]
            final = self.sandbox.read(path) or b""
            if final == original:
                continue
            config = self.sandbox.configs.governing(path)
            formats_docstrings = bool(config and config.get("format.docstring-code-format"))
            history = History(original, self.fixes[path], final.decode(), formats_docstrings)
            result.histories[path] = history
        result.moved = self.settler.moved
        for kept in self.settler.kept_layout:
            if kept.path not in result.left_alone:
                result.kept_layout.append(kept)
        result.unsorted = self.settler.unsorted
        result.overruled = self.settler.overruled
        return result
