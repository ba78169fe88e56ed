"""Ruff's config files: which one governs a path, and what it says once `extend` is followed."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from ruffshift.config import globs, toml
from ruffshift.config.reading import Reader, read_text
from ruffshift.config.toml import Key, Table
from ruffshift.model import SORT_RULE, UserError
from ruffshift.paths import CONFIG_NAMES, join, name_of, parent, relative_to

IGNORE_TABLES = ("per-file-ignores", "extend-per-file-ignores")
DEFAULT_WIDTH = 88
# Top-level keys of these names are ruff's own, not the deprecated spelling of a `lint` key.
_NOT_AN_ALIAS = ("exclude", "preview")
_RULE_NAMES = {SORT_RULE: "unsorted-imports"}  # preview takes names too
_NO_RULES = (
    *("lint", "format", "isort", "exclude", "extend-exclude", "force-exclude", "external"),
    *IGNORE_TABLES,
)
_CORRECT_EXTEND = "Correct `extend`."
_tree_matcher = cache(globs.tree_matcher)


class _Patterns(NamedTuple):
    directory: str  # of the config that lists them
    matcher: Callable[[str], bool]

    def match(self, path: str) -> bool:
        return self.matcher(relative_to(path, self.directory))


class _PerFileIgnore(NamedTuple):
    patterns: _Patterns
    is_negated: bool
    selectors: Sequence[str]


class RuffConfig:
    def __init__(self, path: str, text: str, base: "RuffConfig | None" = None) -> None:
        self.path = path
        self.directory = parent(path)
        self.text = text
        self.base = base
        self.prefix: Key = ()
        if path.endswith("pyproject.toml"):
            self.prefix = ("tool", "ruff")
        self.document = toml.parse(text, path)
        self.data: Table = toml.lookup(self.document, self.prefix, {})
        self._matchers: dict[str, list[_Patterns]] = {}

    @property
    def chain(self) -> list["RuffConfig"]:
        """This config, then those that it extends."""
        if self.base is None:
            return [self]
        return [self, *self.base.chain]

    def key(self, option: str) -> Key:
        """Where an option such as `lint.select` is, or would go, in this file."""
        key = tuple(option.split("."))
        aliased = key[0] == "lint" and key[1] not in _NOT_AN_ALIAS
        if aliased and key[1] in self.data and toml.lookup(self.data, key[:2]) is None:
            key = key[1:]
        return self.prefix + key

    def own(self, option: str) -> Any:
        return toml.lookup(self.document, self.key(option))

    def get(self, option: str, default: Any = None) -> Any:
        for config in self.chain:
            value = config.own(option)
            if value is not None:
                return value
        return default

    @property
    def ignore_table(self) -> Key:
        """Where new per-file ignores go. A child's own table would void the inherited one."""
        if self.base and self.own("lint.per-file-ignores") is None:
            return self.key("lint.extend-per-file-ignores")
        return self.key("lint.per-file-ignores")

    @cached_property
    def rule_settings(self) -> str:
        """Equal for two configs that differ only in what cannot turn a rule on or off."""
        lint = self.data.get("lint")
        tables = [self.data, lint if isinstance(lint, dict) else {}]
        kept = [[item for item in table.items() if item[0] not in _NO_RULES] for table in tables]
        return repr(kept)

    @property
    def width(self) -> int:
        return int(self.get("line-length", DEFAULT_WIDTH))

    def excludes(self, path: str, step: str | None = None) -> bool:
        """Whether its own patterns keep ruff, or the `lint` or `format` step, off `path`."""
        if step and self._lists(f"{step}.exclude", path):
            return True
        return self._lists("exclude", path) or self._lists("extend-exclude", path)

    def includes(self, path: str) -> bool:
        return self._lists("include", path) or self._lists("extend-include", path)

    def _lists(self, option: str, path: str) -> bool:
        if option not in self._matchers:
            matcher = globs.matcher
            if option in ("exclude", "extend-exclude"):  # only these take in a directory's files
                matcher = globs.tree_matcher
            self._matchers[option] = [
                _Patterns(config.directory, matcher(config.own(option)))
                for config in self._sources(option)
            ]
        return any(patterns.match(path) for patterns in self._matchers[option])

    def ignores(self, path: str, code: str) -> bool:
        """Whether a per-file ignore turns `code` off for `path`."""
        for ignore in self._per_file_ignores:
            names_code = any(selects(selector, code) for selector in ignore.selectors)
            names_code |= _RULE_NAMES.get(code) in ignore.selectors
            if names_code and ignore.patterns.match(path) != ignore.is_negated:
                return True
        return False

    @cached_property
    def _per_file_ignores(self) -> list[_PerFileIgnore]:
        ignores = []
        # One regex for all the keys that share their rules: there can be thousands of keys.
        groups: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for table in IGNORE_TABLES:
            for config in self._sources(f"lint.{table}"):
                for glob, selectors in config.own(f"lint.{table}").items():
                    if glob.startswith("!"):
                        patterns = _Patterns(config.directory, globs.matcher([glob[1:]]))
                        ignores.append(_PerFileIgnore(patterns, True, selectors))
                    else:
                        groups.setdefault((config.directory, tuple(selectors)), []).append(glob)
        for (directory, selectors), group in groups.items():
            patterns = _Patterns(directory, globs.matcher(group))
            ignores.append(_PerFileIgnore(patterns, False, selectors))
        return ignores

    def _sources(self, option: str) -> list["RuffConfig"]:
        """The configs whose value counts: `extend-` options add up, and others replace."""
        holders = [config for config in self.chain if config.own(option) is not None]
        if "extend-" in option:
            return holders
        return holders[:1]


def selects(selector: str, code: str) -> bool:
    """`E5` selects E501 and `PL` selects PLR0913, but `E` does not select ERA001."""
    if selector == "ALL":
        return True
    if not code.startswith(selector):
        return False
    is_another_family = code.removeprefix(selector)[:1].isalpha()
    return not is_another_family or selector[-1:].isdigit() or selector == "PL"


class RuffConfigs:
    """The configs of one tree, each read when it is first needed."""

    def __init__(self, read: Reader) -> None:
        self._read = read
        self._by_directory: dict[str, RuffConfig | None] = {}

    def governing(self, path: str) -> RuffConfig | None:
        return self.for_directory(parent(path))

    def for_directory(self, directory: str) -> RuffConfig | None:
        if directory not in self._by_directory:
            config = self._own(directory)
            if config is None and directory:
                config = self.for_directory(parent(directory))
            self._by_directory[directory] = config
        return self._by_directory[directory]

    def is_excluded_by_default(self, path: str, defaults: Sequence[str]) -> bool:
        """`defaults` is ruff's own `exclude`, which holds until a config sets one."""
        config = self.governing(path)
        if config and config.get("exclude") is not None:
            return False
        return _tree_matcher(tuple(defaults))(path)

    def among(self, paths: Iterable[str]) -> list[RuffConfig]:
        """The configs that govern a directory, from a listing that holds their files."""
        directories = sorted({parent(p) for p in paths if name_of(p) in CONFIG_NAMES})
        found = {}
        for directory in directories:
            try:
                config = self.for_directory(directory)
            except UserError:
                above = directory and self.for_directory(parent(directory))
                if above and above.excludes(directory):  # a template that ruff never opens
                    continue
                raise
            if config:
                found[config.path] = config
        return list(found.values())

    def _own(self, directory: str) -> RuffConfig | None:
        for name in CONFIG_NAMES:
            path = join(directory, name)
            text = read_text(self._read, path)
            if text is not None:
                config = self.load(path, text)
                if not config.prefix or toml.lookup(config.document, config.prefix) is not None:
                    return config
        return None

    def load(self, path: str, text: str, seen: tuple[str, ...] = ()) -> RuffConfig:
        config = RuffConfig(path, text)
        if not isinstance(config.data, dict):
            raise UserError("tool.ruff is not a table", "Make it one.", path)
        if extended := config.data.get("extend"):
            target = join(config.directory, os.path.expanduser(os.path.expandvars(str(extended))))
            base_text = read_text(self._read, target)
            if base_text is None:
                raise UserError(f"extends {extended}, which does not exist", _CORRECT_EXTEND, path)
            if target in seen:
                raise UserError(
                    f"extends {extended}, which leads back to it", _CORRECT_EXTEND, path
                )
            config.base = self.load(target, base_text, (*seen, path))
        return config
