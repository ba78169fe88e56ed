"""The steps that every command takes to change Python files, in a sandbox."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from ruffshift.model import (
    LONG_LINE,
    SORT_RULE,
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
from ruffshift.reformat.fixer import Fixer
from ruffshift.reformat.harm import Guard, KeptLayout
from ruffshift.reformat.import_guard import Objection
from ruffshift.reformat.policy import Policy
from ruffshift.reformat.proof import Fix, History, Proof, UnprovenError, prove
from ruffshift.reformat.settle import Settler, findings_by_file
from ruffshift.rewrite.ask_ruff import format_all
from ruffshift.rewrite.width import LineWidth
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

if TYPE_CHECKING:
    from ruffshift.reformat.docstring_wrap import DocstringWrapper

_FILES_AT_ONCE = 2500  # bounds the memory that a huge repository takes
_MAX_FIX_ROUNDS = 6  # past it two steps are undoing each other, and what is left is parked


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
    wrappers: Mapping[str, "DocstringWrapper"] | None = None,
    findings: Mapping[str, list[Finding]] | None = None,
) -> Reformatted:
    """Change `paths`, which are loaded and are UTF-8 that parses. `proof.prove` comes after.

    A file that has one of the `wrappers` gets the long lines of its docstrings wrapped.
    `findings` spare a run of ruff, if the caller has those of each file as it now is.
    """
    reformatter = _Reformatter(sandbox, ruff, paths, policy)
    reformatter.findings |= findings or {}
    return reformatter.run(progress, wrappers or {})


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
            policy.sort_guard,
            policy.checkers,
            policy.on_settled,
        )
        self.originals = {path: sandbox.snapshot(path) for path in paths}
        self.fixer = Fixer(sandbox, ruff, policy, self.settler)
        self.findings: dict[str, list[Finding]] = {}
        self.result = Reformatted(left_alone=dict(policy.left_alone))

    def run(self, progress: Progress, wrappers: Mapping[str, "DocstringWrapper"]) -> Reformatted:
        paths = list(self.originals)
        if self.policy.format_every_file:
            progress("Translating pragmas")
            self._protect_from_formatter()
        respelled = self._respell_noqas()
        progress("Sorting and formatting")
        self._settle(paths if self.policy.format_every_file else respelled)
        progress("Checking and fixing")
        unchecked = [path for path in paths if path not in self.findings]
        self._take_findings(findings_by_file(self.ruff, self.sandbox.root, unchecked))
        for _ in range(_MAX_FIX_ROUNDS):
            fixable = [path for path in paths if path not in self.result.left_alone]
            paths = list(self.fixer.fix({path: self.findings[path] for path in fixable}))
            if not paths:
                break
            self._settle(paths)
        if paths := [path for path in wrappers if self._wrap_docstrings(path, wrappers[path])]:
            self._settle(paths)
        return self._summary()

    def _wrap_docstrings(self, path: str, wrapper: "DocstringWrapper") -> bool:
        """A step of its own, so that the proof holds it to the same words."""
        too_long = [finding for finding in self.findings[path] if finding.code == LONG_LINE]
        rows = [finding.row for finding in too_long if self.policy.fixes(finding)]
        config = self.sandbox.configs.governing(path)
        if not rows or config is None or not self._formats(path):
            return False
        before = self.sandbox.text(path)
        rules = self.sandbox.enabled_rules(self.ruff, config)
        after = wrapper.rewrapped(path, before, rows, config, rules)
        if after == before or self.settler.harms(path, before, after):
            return False
        fix = Fix(LONG_LINE, before, after, may_change_tree=False, rewraps_docstrings=True)
        self.fixer.fixes[path].append(fix)
        self.sandbox.write(path, after)
        return True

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
            formatter=partial(self._formatted, path),
        )
        self.sandbox.write(path, translation.text)
        self.result.pragmas_translated += translation.translated
        self.result.pragmas_removed += translation.removed
        if translation.wholly_unformatted:
            self.result.wholly_unformatted.append(path)

    def _formatted(self, path: str, rows: Sequence[tuple[int, str]]) -> list[str | None]:
        width = LineWidth.of(self.sandbox.configs.governing(path))
        drafts = [" " * (width.indent_width * depth) + code for depth, code in rows]
        return format_all(self.ruff, self.sandbox.root, width, drafts) if drafts else []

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
        known = chain.from_iterable(self.findings.get(path, ()) for path in paths)
        out_of_order = {finding.path for finding in known if finding.code == SORT_RULE}
        for start in range(0, len(paths), _FILES_AT_ONCE):
            some = paths[start : start + _FILES_AT_ONCE]
            self._take_findings(self.settler.settle(some, out_of_order))

    def _take_findings(self, findings: Mapping[str, list[Finding]]) -> None:
        self.findings |= findings
        for finding in blockers(list(chain(*findings.values()))).values():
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

    def _summary(self) -> Reformatted:
        result = self.result
        reordered = self.settler.overruled.keys() - self.settler.unsorted.keys()
        for path, original in self.originals.items():
            result.findings += self.findings[path]
            final = self.sandbox.read(path) or b""
            if final == original:
                continue
            config = self.sandbox.configs.governing(path)
            formats_docstrings = bool(config and config.get("format.docstring-code-format"))
            result.histories[path] = History(
                content=original,
                fixes=self.fixer.fixes[path],
                final=final.decode(),
                formats_docstring_code=formats_docstrings,
                reorders_modules=path in reordered,
            )
        result.moved = self.settler.moved
        for kept in self.settler.kept_layout:
            if kept.path not in result.left_alone:
                result.kept_layout.append(kept)
        result.unsorted = self.settler.unsorted
        result.overruled = self.settler.overruled
        return result
