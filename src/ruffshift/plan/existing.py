"""The ruff set-up that a repository already has: its files, its rules and its fixes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from ruffshift.config import globs
from ruffshift.config.precommit import Hook, HookFile
from ruffshift.config.ruff_config import RuffConfig, RuffConfigs
from ruffshift.legacy import arguments
from ruffshift.legacy.discover import Tags, file_filter, filter_globs
from ruffshift.legacy.tool import Project
from ruffshift.model import Finding
from ruffshift.plan import hook_arguments, rules, selectors
from ruffshift.ruff import release

HOOK_TYPES = {"types_or": ["python", "pyi", "jupyter"]}
_FEW = 10  # files; past it, one run over them all is quicker than one for each
_MANY_DEFAULT_RULES = (0, 16)


@dataclass(frozen=True)
class RuffHook:
    hook: Hook
    takes: Callable[[str], bool]
    arguments: list[arguments.Argument]

    def has(self, name: str) -> bool:
        return any(argument.name == name for argument in self.arguments)

    def words(self, names: Collection[str]) -> list[str]:
        """Its arguments of these names, as they were written."""
        typed = self.hook.arguments()
        return [typed[n] for a in self.arguments if a.name in names for n in a.words]


class Existing:
    """`configs` are as they were committed, parked entries and all."""

    def __init__(
        self, project: Project, hook_file: HookFile | None, tags: Tags, pin: str | None
    ) -> None:
        self._project, self._tags, self._pin = project, tags, pin
        self.configs = RuffConfigs(project.read)
        hooks = [hook for hook in hook_file.hooks if hook.ruff_step] if hook_file else []
        self.hooks = [self._read_hook(hook_file, hook) for hook in hooks]
        self.checks = [hook for hook in self.hooks if hook.hook.ruff_step == "check"]
        self.formatters = [hook for hook in self.hooks if hook.hook.ruff_step == "format"]
        self.globs = [glob for hook in hooks for glob in filter_globs(hook_file, hook)]
        self._any_hook_could_take = file_filter(hook_file, None, HOOK_TYPES, tags)
        self._excluded_by_default = globs.tree_matcher(project.option_defaults["exclude"])

    def _read_hook(self, hook_file: HookFile | None, hook: Hook) -> RuffHook:
        parsed = hook_arguments.parse(hook.arguments())
        listed = (str(a.value) for a in parsed if a.name in hook_arguments.EXCLUDES)
        excluded = globs.tree_matcher(pattern for text in listed for pattern in text.split(","))
        passes = file_filter(hook_file, hook, HOOK_TYPES, self._tags)
        return RuffHook(hook, lambda path: passes(path) and not excluded(path), parsed)

    def lints(self, path: str) -> bool:
        """With a config and no hook, ruff is taken to be run by hand or in CI."""
        if self.checks:
            runs = any(hook.takes(path) for hook in self.checks)
        else:
            runs = bool(self.configs.governing(path)) and self._any_hook_could_take(path)
        return runs and not path.endswith(".md") and self._reaches(path, "lint")

    def formats(self, path: str) -> bool:
        return any(hook.takes(path) for hook in self.formatters) and self._reaches(path, "format")

    def _reaches(self, path: str, step: str) -> bool:
        config = self.configs.governing(path)
        by_default = config is None or config.get("exclude") is None
        hidden = by_default and self._excluded_by_default(path)
        return not hidden and not (config and config.excludes(path, step))

    @cached_property
    def linted(self) -> frozenset[str]:
        return frozenset(filter(self.lints, self._tags))

    @cached_property
    def formatted(self) -> frozenset[str]:
        return frozenset(filter(self.formats, self._tags))

    @property
    def ran_many_default_rules(self) -> bool:
        """If so, and `select` is unwritten, writing the few classic ones would lose checks."""
        oldest = min(release(self._pin or "0"), release(self._project.ruff.version))
        return oldest >= _MANY_DEFAULT_RULES and not all(h.has("select") for h in self.checks)

    def rules(self, config: RuffConfig | None) -> frozenset[str]:
        """The rules that ran under `config`: in each check hook, and in a bare run."""
        found: frozenset[str] = frozenset()
        for hook in self.checks:
            own = None if hook.has("isolated") else config
            found |= self._rules_with(own, hook.words(hook_arguments.RULES), hook.has("select"))
        spelled_out = config and config.get("lint.select") is not None
        if not self.checks or (spelled_out and all(hook.has("select") for hook in self.checks)):
            found |= self._rules_with(config, [], False)
        return found

    def _rules_with(
        self, config: RuffConfig | None, words: list[str], selects: bool
    ) -> frozenset[str]:
        project = self._project
        source = f"--config=./{config.path}" if config else "--isolated"
        if (
            selects
            or self.ran_many_default_rules
            or (config and config.get("lint.select") is not None)
        ):
            return project.ruff.enabled_rules(project.root, source, *words)
        extended = config.get("lint.extend-select", []) if config else []
        classic = f"--select={','.join([*selectors.DEFAULT, *extended])}"
        enabled = project.ruff.enabled_rules(project.root, source, classic, *words)
        return enabled - rules.explicitly_ignored(enabled, config)  # `--select` voids `ignore`

    def would_fix(self, root: str) -> Callable[[Finding], bool]:
        """Whether a hook would have fixed that rule in that file, as the file is in `root`."""
        hooks = self.checks if self._pin in (None, self._project.ruff.version) else []
        fixable: set[tuple[str, str]] = set()
        asked: set[str] = set()

        def would(finding: Finding) -> bool:
            if finding.path not in asked:
                paths = self.linted - asked if len(asked) > _FEW else self.linted & {finding.path}
                asked.update(paths, [finding.path])
                for hook in hooks:
                    own = (path for path in paths if hook.takes(path) and self._fixes(hook, path))
                    found = self._project.ruff.check(
                        root, own, *hook.words(hook_arguments.DECIDING)
                    )
                    fixable.update((each.path, each.code) for each in found if each.fix == "safe")
            return (finding.path, finding.code) in fixable

        return would

    def _fixes(self, hook: RuffHook, path: str) -> bool:
        config = self.configs.governing(path)
        by_config = config and config.get("fix") and not hook.has("isolated")
        return not (hook.has("no_fix") or hook.has("diff")) and bool(hook.has("fix") or by_config)
