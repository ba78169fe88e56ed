"""The ruff set-up that a repository already has: which files it covers, and with which rules."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ruffshift.config import globs
from ruffshift.config.files import join
from ruffshift.config.precommit import Hook, HookFile
from ruffshift.config.ruff_config import RuffConfig, RuffConfigs
from ruffshift.legacy import arguments
from ruffshift.legacy.discover import Tags, file_filter, filter_globs
from ruffshift.model import UserError
from ruffshift.workspace.config_editor import ConfigEditor

HOOK_TYPES = {"types_or": ["python", "pyi", "jupyter"]}
_SWITCHES = (
    "fix no_fix fix_only unsafe_fixes no_unsafe_fixes show_fixes exit_non_zero_on_fix exit_zero "
    "exit_non_zero_on_format force_exclude no_cache preview check diff quiet silent verbose"
)
_RULE_ARGUMENTS = ("select", "extend_select", "ignore", "extend_ignore")
_OPTIONS = {
    "line_length": "line-length",
    "target_version": "target-version",
    "preview": "preview",
    "fixable": "lint.fixable",
    "unfixable": "lint.unfixable",
    "exclude": "extend-exclude",
    "extend_exclude": "extend-exclude",
}
# A bare ruff does not see a hook's arguments, so these move into the config.
MOVED_ARGUMENTS = (*_RULE_ARGUMENTS, *_OPTIONS, "config")


def parse_arguments(words: list[str]) -> list[arguments.Argument]:
    return arguments.parse(words, _SWITCHES.split(), {"q": "quiet", "n": "no_cache"})


@dataclass(frozen=True)
class RuffHook:
    hook: Hook
    takes: Callable[[str], bool]
    arguments: list[arguments.Argument]

    def has(self, name: str) -> bool:
        return any(argument.name == name for argument in self.arguments)

    @property
    def rule_options(self) -> list[str]:
        given = (a for a in self.arguments if a.name in _RULE_ARGUMENTS)
        return [f"--{str(a.name).replace('_', '-')}={a.value}" for a in given]


class Existing:
    """`configs` are as they were committed, parked entries and all."""

    def __init__(
        self, configs: RuffConfigs, hook_file: HookFile | None, tags: Tags, excludes: list[str]
    ) -> None:
        self.configs = configs
        hooks = [hook for hook in hook_file.hooks if hook.ruff_step] if hook_file else []
        self.hooks = [
            RuffHook(h, file_filter(hook_file, h, HOOK_TYPES, tags), parse_arguments(h.arguments()))
            for h in hooks
        ]
        self.checks = [hook for hook in self.hooks if hook.hook.ruff_step == "check"]
        self.formatters = [hook for hook in self.hooks if hook.hook.ruff_step == "format"]
        self.globs = [glob for hook in hooks for glob in filter_globs(hook_file, hook)]
        self._any_hook_could_take = file_filter(hook_file, None, HOOK_TYPES, tags)
        self._excluded_by_default = globs.tree_matcher(excludes)

    def _reaches(self, path: str, step: str) -> bool:
        config = self.configs.governing(path)
        by_default = config is None or config.get("exclude") is None
        hidden = by_default and self._excluded_by_default(path)
        return not hidden and not (config and config.excludes(path, step))

    def lints(self, path: str) -> bool:
        """With a config and no hook, ruff is taken to be run by hand or in CI."""
        if self.checks:
            runs = any(hook.takes(path) for hook in self.checks)
        else:
            runs = bool(self.configs.governing(path)) and self._any_hook_could_take(path)
        return runs and not path.endswith(".md") and self._reaches(path, "lint")

    def formats(self, path: str) -> bool:
        return any(hook.takes(path) for hook in self.formatters) and self._reaches(path, "format")

    def fixer_of(self, path: str) -> RuffHook | None:
        fixers = (hook for hook in self.checks if hook.has("fix") or self._fixes_by_config(path))
        return next((hook for hook in fixers if hook.takes(path) and self.lints(path)), None)

    def _fixes_by_config(self, path: str) -> bool:
        config = self.configs.governing(path)
        return bool(config and config.get("fix"))

    def move_arguments(self, root: ConfigEditor, hook_path: str) -> None:
        for argument in (argument for hook in self.hooks for argument in hook.arguments):
            value = argument.value
            if argument.name == "config" and "=" in str(value):
                for option, setting in _flattened(_inline(value, hook_path)).items():
                    root.set(option, setting)
            elif argument.name == "config":
                _adopt_config(root, join("", str(value)), hook_path)
            elif argument.name in ("line_length", "target_version", "preview"):
                root.set(_OPTIONS[argument.name], int(value) if str(value).isdigit() else value)
            elif argument.name in _OPTIONS:
                root.extend(_OPTIONS[argument.name], str(value).split(","))


def _adopt_config(root: ConfigEditor, path: str, hook_path: str) -> None:
    config: RuffConfig = root.config
    if path in (link.path for link in config.chain):
        return
    if config.data:
        raise UserError(
            f"the ruff hook reads {path}, and a bare ruff reads {config.path}",
            "Merge them into one, drop --config from the hook, and run the command again.",
            hook_path,
        )
    root.set("extend", path)


def _inline(setting: str, hook_path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(setting)
    except tomllib.TOMLDecodeError:
        cause = f"--config {setting} is neither a file nor a setting"
        raise UserError(cause, "Correct it, and try again.", hook_path) from None


def _flattened(data: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in data.items():
        is_group = isinstance(value, dict) and "per-file" not in key
        flat |= _flattened(value, f"{prefix}{key}.") if is_group else {f"{prefix}{key}": value}
    return flat
