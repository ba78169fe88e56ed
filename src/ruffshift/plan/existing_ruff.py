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
from ruffshift.paths import join, parent
from ruffshift.plan import selectors
from ruffshift.ruff import Ruff, release
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.tree import DiskTree, Tree

_FEW_FILES = 10  # past this many, one run over all files is quicker than one for each
_MANY_DEFAULT_RULES_SINCE = (0, 16)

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
        self.invocations = calls.of(RUFF_CHECK, RUFF_FORMAT)
        self.checks = calls.of(RUFF_CHECK)
        self.formatters = calls.of(RUFF_FORMAT)
        self._excludes = {call: _excluded_by_arguments(call) for call in self.invocations}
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
            return self.is_given(path, self.checks) and self._reaches(path, "lint")
        # With a config and no caller, ruff is taken to be run by hand or in CI.
        if not (self.configs.governing(path) and self._calls.allows(path)):
            return False
        return not self._tree.tags(path).isdisjoint(RUFF_FILE_TYPES) and self._reaches(path, "lint")

    def formats(self, path: str) -> bool:
        return self.is_given(path, self.formatters) and self._reaches(path, "format")

    def _reaches(self, path: str, step: str) -> bool:
        if self.configs.is_excluded_by_default(path, self._default_excludes):
            return False
        config = self.configs.governing(path)
        return config is None or not config.excludes(path, step)

    @property
    def _every_check_selects(self) -> bool:
        return all(call.arguments.has("select") for call in self.checks)

    @property
    def ran_many_default_rules(self) -> bool:
        """If so, and `select` is unwritten, writing the few classic ones would lose checks."""
        oldest = min(release(self.pin or "0"), release(self.ruff.version))
        return oldest >= _MANY_DEFAULT_RULES_SINCE and not self._every_check_selects

    def rules(self, tree: DiskTree, config: RuffConfig | None) -> frozenset[str]:
        """The rules that ran under a config of `tree`: for each caller, and in a bare run."""
        rules: frozenset[str] = frozenset()
        for call in self.checks:
            own = None if call.arguments.has("isolated") else config
            words = call.arguments.only(_RULES)
            rules |= self._enabled(tree, own, words, call.arguments.has("select"))
        if not self.checks or (_has_select(config) and self._every_check_selects):
            rules |= self._enabled(tree, config, [], selects=False)
        return rules

    def _enabled(
        self, tree: DiskTree, config: RuffConfig | None, words: list[str], selects: bool
    ) -> frozenset[str]:
        has_classic_defaults = not (selects or _has_select(config) or self.ran_many_default_rules)
        if has_classic_defaults:
            extended = config.get("lint.extend-select", []) if config else []
            words = [f"--select={','.join([*selectors.DEFAULT, *extended])}", *words]
        if config is None:
            return self.ruff.isolated_rules(*words)
        enabled = tree.enabled_rules(self.ruff, config, *words)
        if has_classic_defaults:  # `--select` voids the config's `ignore`
            enabled -= selectors.explicitly_ignored(enabled, config)
        return enabled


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
        if len(self._asked) > _FEW_FILES:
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
