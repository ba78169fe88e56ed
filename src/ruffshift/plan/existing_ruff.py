"""The ruff set-up that a repository already has: its files, its rules and its fixes."""

from collections.abc import Callable, Collection, Sequence

from ruffshift.config import globs
from ruffshift.config.precommit import RUFF_FILE_TYPES
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.invocation import RUFF_CHECK, RUFF_FORMAT, Calls, Invocation
from ruffshift.model import Finding
from ruffshift.plan import ruff_arguments, selectors
from ruffshift.ruff import Ruff, release
from ruffshift.workspace.tree import DiskTree, Tree

_FEW_FILES = 10  # past this many, one run over all files is quicker than one for each
_MANY_DEFAULT_RULES_SINCE = (0, 16)


class ExistingRuff:
    """It describes the tree as it was committed, parked entries and all."""

    def __init__(self, tree: Tree, calls: Calls, paths: Collection[str], ruff: Ruff) -> None:
        self._tree = tree
        self._calls = calls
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
        if self.configs.is_excluded_by_default(path, self.ruff.option_defaults()["exclude"]):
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
            words = call.arguments.only(ruff_arguments.RULES)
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
    for value in call.arguments.values(*ruff_arguments.EXCLUDES):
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
            words = call.arguments.only(ruff_arguments.DECIDING)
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
