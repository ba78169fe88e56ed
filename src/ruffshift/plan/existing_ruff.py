"""The ruff set-up that a repository already has: its files, rules, fixes and arguments."""

import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from ruffshift.config import globs, toml
from ruffshift.config.precommit import RUFF_FILE_TYPES
from ruffshift.config.reading import read_text
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.invocation import RUFF_CHECK, RUFF_FORMAT, Calls, Invocation
from ruffshift.model import Finding, Todo, UserError
from ruffshift.obtain import installed, obtain
from ruffshift.paths import join, parent
from ruffshift.plan import selectors
from ruffshift.ruff import NOTEBOOKS_SINCE, Ruff, release
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.tree import DiskTree, Tree

_FILES_FOR_ONE_START = 50  # ruff checks about this many in the time that it takes to start
_MANY_DEFAULT_RULES_SINCE = (0, 16)
# They were TCH and TRY302, and ruff dates them from their renaming.
_ONLY_THE_CODE_IS_NEW = {"TC001", "TC002", "TC003", "TC004", "TC005", "TC010", "TRY203"}
_SIGNS_OF_LINTING = ("lint.select", "lint.extend-select", "lint.ignore", "lint.per-file-ignores")

# Ruff's arguments. The choice of rules and of scope reads the first two kinds,
# and writes them in its own way.
_RULES = ("select", "extend_select", "ignore", "extend_ignore")
_EXCLUDES = ("exclude", "extend_exclude")
_LISTS = ("fixable", "unfixable", "extend_fixable")
_PER_FILE = ("per_file_ignores", "extend_per_file_ignores")
_OTHERS = ("line_length", "target_version", "preview", "config", "isolated")
_DECIDING = _RULES + _LISTS + _PER_FILE + _OTHERS  # these bear on what is found and what is fixed
MOVED_ARGUMENTS = _DECIDING + _EXCLUDES


class ExistingRuff:
    """It describes the tree as it was committed, parked entries and all."""

    def __init__(self, tree: Tree, calls: Calls, paths: Collection[str], ruff: Ruff) -> None:
        self._tree = tree
        self._calls = calls
        self._default_excludes = ruff.option_defaults()["exclude"]
        self.ruff = ruff
        self.configs = tree.configs
        self.pin = tree.pin(unknown_ok=True)
        # The version that ran. An unpinned one is as new as any, and a bare hash is taken for old.
        self.version = self.pin or calls.ruff_version or ruff.version
        if not self.pin and _has_unknown_rev(tree):
            self.version = "0"
        self.invocations = calls.of(RUFF_CHECK, RUFF_FORMAT)
        self.checks = calls.of(RUFF_CHECK)
        self.formatters = calls.of(RUFF_FORMAT)
        self._commands = [call for call in calls.ruff_commands if _is_a_gate(call, ruff)]
        self._formats = bool(self.formatters)
        self._formats |= any(call.tool == RUFF_FORMAT for call in calls.ruff_commands)
        every = [*self.invocations, *self._commands]
        self._excludes = {call: _excluded_by_arguments(call) for call in every}
        self.skip_globs: list[str] = []
        for call in self.invocations:
            self.skip_globs += [*calls.skip_globs, *call.skip_globs]
        self.linted = frozenset(filter(self.lints, paths))
        self.formatted = frozenset(filter(self.formats, paths))

    def is_given(self, path: str, invocations: Sequence[Invocation]) -> bool:
        return any(call.takes(path) and not self._excludes[call](path) for call in invocations)

    def lints(self, path: str) -> bool:
        if path.endswith(".md"):
            return False
        if self.checks:
            return self.is_given(path, self.checks) and self.reaches(path, "lint")
        if not (self._calls.allows(path) and self._is_run_otherwise(path)):
            return False
        if path.endswith(".ipynb") and not self._walked_to_notebook(path):
            return False
        return not self._tree.tags(path).isdisjoint(RUFF_FILE_TYPES) and self.reaches(path, "lint")

    def _walked_to_notebook(self, path: str) -> bool:
        if self.version == "0" or release(self.version) >= NOTEBOOKS_SINCE:
            return True
        config = self.configs.governing(path)
        return config is not None and config.includes(path)

    def _is_run_otherwise(self, path: str) -> bool:
        """With no hook: by a command, or else by hand or in an editor."""
        only_formats = self._formats and not self._commands
        is_installed = "ruff" in self._calls.packages and not only_formats
        if config := self.configs.governing(path):
            has_settings = any(map(_has_lint_settings, [config, self.configs.for_directory("")]))
            return has_settings or is_installed or bool(self._commands)
        if self._commands:
            return self.is_given(path, self._commands)
        return is_installed and not (self._calls.of("flake8") or self._calls.other_linters())

    def formats(self, path: str) -> bool:
        return self.is_given(path, self.formatters) and self.reaches(path, "format")

    def reaches(self, path: str, step: str) -> bool:
        if self.configs.is_excluded_by_default(path, self._default_excludes):
            return False
        config = self.configs.governing(path)
        return config is None or not config.excludes(path, step)

    def _checks_under(self, config: RuffConfig | None) -> list[Invocation]:
        """A command keeps its arguments, so it counts only where nothing else says what ran."""
        if self.checks or config:
            return self.checks
        return self._commands

    @property
    def ran_many_default_rules(self) -> bool:
        """If so, and `select` is unwritten, writing the few classic ones would lose checks."""
        checks = self._checks_under(self.configs.for_directory(""))
        if not self.linted or (checks and _all_select(checks)):
            return False
        return min(release(self.version), release(self.ruff.version)) >= _MANY_DEFAULT_RULES_SINCE

    def rules(self, tree: DiskTree, config: RuffConfig | None) -> frozenset[str]:
        """The rules that ran under a config of `tree`: for each caller, and in a bare run."""
        rules: frozenset[str] = frozenset()
        checks = self._checks_under(config)
        for call in checks:
            own = None if call.arguments.has("isolated") else config
            words = call.arguments.only(_RULES)
            rules |= self._enabled(tree, own, words, call.arguments.has("select"))
        if not checks or (_has_select(config) and _all_select(checks)):
            rules |= self._enabled(tree, config, [], selects=False)
        return rules

    def _enabled(
        self, tree: DiskTree, config: RuffConfig | None, words: list[str], selects: bool
    ) -> frozenset[str]:
        had_other_defaults = self.version != self.ruff.version
        had_other_defaults &= not (selects or _has_select(config))
        if had_other_defaults:
            extended = config.get("lint.extend-select", []) if config else []
            words = [f"--select={','.join([*self._old_defaults(), *extended])}", *words]
        if config is None:
            return self.ruff.isolated_rules(*words)
        enabled = tree.enabled_rules(self.ruff, config, *words)
        if had_other_defaults:  # `--select` voids the config's `ignore`
            enabled -= selectors.explicitly_ignored(enabled, config, self.ruff)
        return enabled

    def _old_defaults(self) -> list[str]:
        if release(self.version) < _MANY_DEFAULT_RULES_SINCE:
            return selectors.DEFAULT
        try:
            old = obtain(self.version)
        except UserError:  # which may be why the user chose another
            old = installed()
        return sorted(old.isolated_rules() & self.ruff.stable_rules())

    def added_since(self, rules: Collection[str]) -> set[str]:
        """Those of `rules` that the old version did not have."""
        return {code for code in rules if self._is_later(code)} - _ONLY_THE_CODE_IS_NEW

    def removed_since(self, config: RuffConfig | None) -> set[str]:
        """The rules that a prefix took in, and that are gone. One with a new code is not."""
        if config is None or self.version == self.ruff.version:
            return set()
        gone = [code for code, rule in self.ruff.rules().items() if rule.is_removed]
        selected = [*config.get("lint.select", []), *config.get("lint.extend-select", [])]
        lost = selectors.expand(selected, list(filter(self._is_later, gone)))
        lost -= selectors.explicitly_ignored(lost, config, self.ruff)
        return {code for code in lost if not selectors.is_known(code, self.ruff)}

    def _is_later(self, code: str) -> bool:
        """Whether the rule came, or went, after the old version."""
        if self.version in ("0", self.ruff.version):
            return False
        return release(self.ruff.rules()[code].since) > release(self.version)


def _has_unknown_rev(tree: Tree) -> bool:
    try:
        tree.pin()
    except UserError:
        return True
    return False


def _is_a_gate(call: Invocation, ruff: Ruff) -> bool:
    """Whether it can fail, and names only rules that ruff has."""
    if call.tool != RUFF_CHECK or call.arguments.has("exit_zero", "fix_only"):
        return False
    named = ",".join(call.arguments.values(*_RULES))
    return not named or (named.isprintable() and selectors.is_known(named, ruff))


def _all_select(checks: Sequence[Invocation]) -> bool:
    return all(call.arguments.has("select") for call in checks)


def _has_lint_settings(config: RuffConfig | None) -> bool:
    return config is not None and any(config.get(each) is not None for each in _SIGNS_OF_LINTING)


def _has_select(config: RuffConfig | None) -> bool:
    return config is not None and config.get("lint.select") is not None


def _excluded_by_arguments(call: Invocation) -> Callable[[str], bool]:
    patterns = []
    for value in call.arguments.values(*_EXCLUDES):
        patterns += str(value).split(",")
    return globs.tree_matcher(patterns)


class OldFixes:
    """Which findings the old set-up would have fixed.

    Only the old sorter and ruff itself count. Any other fixer ran on every commit, so what ruff
    finds now is something that it would not have done.

    `root` holds the files as they were committed. Ruff only reads it, and only when a finding
    calls for that, which spares most migrations a whole run.
    """

    def __init__(self, existing: ExistingRuff, sorters: Sequence[ToolUse], root: str) -> None:
        self._existing = existing
        self._sorters = sorters
        self._root = root
        self._asked: set[str] = set()
        self._fixable: set[tuple[str, str]] = set()

    def includes(self, finding: Finding) -> bool:
        for use in self._sorters:
            is_its_rule = finding.code.startswith("I0") and finding.code in use.equivalent.rules
            if is_its_rule and finding.path in use.files:
                return True
        if self._existing.pin not in (None, self._existing.ruff.version):
            return False  # the old version's fixes cannot be known
        if finding.path not in self._asked:
            self._ask_ruff(finding.path)
        return (finding.path, finding.code) in self._fixable

    def _ask_ruff(self, path: str) -> None:
        paths = self._existing.linted & {path}
        if len(self._asked) * _FILES_FOR_ONE_START > len(self._existing.linted):
            paths = self._existing.linted - self._asked
        self._asked.update(paths, [path])
        for call in self._existing.checks:
            fixed = [each for each in paths if self._fixes(call, each)]
            words = call.arguments.only(_DECIDING)
            for finding in self._existing.ruff.check(self._root, fixed, *words):
                if finding.fix == "safe":
                    self._fixable.add((finding.path, finding.code))

    def _fixes(self, call: Invocation, path: str) -> bool:
        if call.arguments.has("no_fix", "diff") or not self._existing.is_given(path, [call]):
            return False
        if call.arguments.has("fix"):
            return True
        config = self._existing.configs.governing(path)
        return bool(config and config.get("fix") and not call.arguments.has("isolated"))


def move_arguments(
    invocations: Sequence[Invocation], root: ConfigEditor, tree: Tree
) -> Iterator[Todo]:
    """A bare ruff misses what its callers pass, so that goes into its config."""
    widths = {}
    for call in invocations:
        step = "lint" if call.tool == RUFF_CHECK else "format"
        for argument in call.arguments.parsed:
            name = argument.name
            value = str(argument.value)
            if name == "config" and "=" in value:
                _set_all(root, _inline_setting(value, call))
            elif name == "config":
                yield from _adopt_config(root, join("", value), tree, call)
            elif name == "line_length" and value.isdigit():
                widths[step] = int(value)
            elif name == "target_version":
                root.set("target-version", value)
            elif name == "preview":
                root.set(f"{step}.preview", True)
            elif name in _LISTS:
                root.extend(f"lint.{name.replace('_', '-')}", value.split(","))
            elif name in _PER_FILE:
                for pair in value.split(","):
                    pattern, _, code = pair.rpartition(":")
                    root.ignore_in(pattern, [code], "")
    if widths:
        root.set("line-length", widths.get("format") or widths["lint"])
    if len(set(widths.values())) > 1:
        root.set("lint.pycodestyle.max-line-length", widths["lint"])


def _adopt_config(root: ConfigEditor, path: str, tree: Tree, call: Invocation) -> Iterator[Todo]:
    """Under `--config`, paths count from the root. Under `extend`, they count from the file."""
    if any(link.path == path for link in root.config.chain):
        return
    text = read_text(tree.read, path)
    theirs = RuffConfig(path, text or "")
    if text is None or (root.config.data and root.config.data != theirs.data):
        raise UserError(
            f"the ruff hook reads {path}, and a bare ruff reads {root.path}",
            "Merge them into one, drop --config from the hook, and run the command again.",
            call.path,
        )
    if not parent(path):
        root.set("extend", path)
        return
    data = toml.copied(theirs.data)
    if "extend" in data:
        data["extend"] = join(parent(path), data["extend"])
    _set_all(root, data)
    yield Todo(path, None, f"is copied into {root.path}, where a bare ruff finds it; delete it")


def _inline_setting(setting: str, call: Invocation) -> dict[str, Any]:
    try:
        return tomllib.loads(setting)
    except tomllib.TOMLDecodeError:
        cause = f"--config {setting} is neither a file nor a setting"
        raise UserError(cause, "Correct it, and try again.", call.path) from None


def _set_all(root: ConfigEditor, data: dict[str, Any], table: str = "") -> None:
    for key, value in data.items():
        option = f"{table}.{key}".lstrip(".")
        if isinstance(value, dict) and "." not in key:
            _set_all(root, value, option)
        elif "per-file" in table or "." in key:  # a pattern or a module, not an option
            root.set_entry(table, key, value)
        else:
            root.set(option, value)
