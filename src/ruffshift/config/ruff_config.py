"""Ruff's config files: which one governs a path, and what it says once `extend` is followed."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any

from ruffshift.config import globs, toml
from ruffshift.config.reading import Reader, read_text
from ruffshift.config.toml import Key, Table
from ruffshift.model import UserError
from ruffshift.paths import join, parent, relative_to

NAMES = (".ruff.toml", "ruff.toml", "pyproject.toml")  # the first one present wins
IGNORE_TABLES = ("per-file-ignores", "extend-per-file-ignores")
DEFAULT_WIDTH = 88
# Top-level keys of these names are ruff's own, not the deprecated spelling of a `lint` key.
_NOT_AN_ALIAS = ("exclude", "preview")
_tree_matcher = cache(globs.tree_matcher)


class RuffConfig:
    def __init__(self, path: str, text: str, base: "RuffConfig | None" = None) -> None:
        self.path = path
        self.directory = parent(path)
        self.text = text
        self.base = base
        self.prefix: Key = ("tool", "ruff") if path.endswith("pyproject.toml") else ()
        self.document = toml.parse(text, path)
        self.data: Table = toml.lookup(self.document, self.prefix, {})
        self._matchers: dict[tuple[str, ...], list[tuple[str, Callable[[str], bool]]]] = {}

    @property
    def chain(self) -> list["RuffConfig"]:
        """This config, then those that it extends."""
        return [self, *(self.base.chain if self.base else [])]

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
        values = (config.own(option) for config in self.chain)
        return next((value for value in values if value is not None), default)

    @property
    def ignore_table(self) -> Key:
        """Where new per-file ignores go. A child's own table would void the inherited one."""
        inherits = self.base and self.own("lint.per-file-ignores") is None
        return self.key(f"lint.{IGNORE_TABLES[bool(inherits)]}")

    @property
    def width(self) -> int:
        return int(self.get("line-length", DEFAULT_WIDTH))

    def excludes(self, path: str, step: str | None = None) -> bool:
        """Whether its own patterns keep ruff, or the `lint` or `format` step, off `path`."""
        return self._lists(
            path, ("exclude", "extend-exclude", *([f"{step}.exclude"] if step else ()))
        )

    def includes(self, path: str) -> bool:
        return self._lists(path, ("include", "extend-include"))

    def _lists(self, path: str, options: tuple[str, ...]) -> bool:
        if options not in self._matchers:
            whole_trees = ("exclude", "extend-exclude")
            self._matchers[options] = [
                (c.directory, (globs.tree_matcher if o in whole_trees else globs.matcher)(c.own(o)))
                for o in options
                for c in self._sources(o)
            ]
        return any(matches(relative_to(path, at)) for at, matches in self._matchers[options])

    def ignores(self, path: str, code: str) -> bool:
        """Whether a per-file ignore turns `code` off for `path`."""
        return any(
            matches(relative_to(path, directory)) != negated
            for directory, negated, matches, selectors in self._per_file_ignores
            if any(selects(selector, code) for selector in selectors)
        )

    @cached_property
    def _per_file_ignores(self) -> list[tuple[str, bool, Callable[[str], bool], list[str]]]:
        # One regex for all the keys that share their rules: there can be thousands of keys.
        groups: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}
        for table in IGNORE_TABLES:
            for config in self._sources(f"lint.{table}"):
                for pattern, selectors in config.own(f"lint.{table}").items():
                    negation = pattern if pattern.startswith("!") else ""
                    group = (config.directory, negation, tuple(selectors))
                    groups.setdefault(group, []).append(pattern.removeprefix("!"))
        return [
            (directory, bool(negation), globs.matcher(patterns), list(selectors))
            for (directory, negation, selectors), patterns in groups.items()
        ]

    def _sources(self, option: str) -> list["RuffConfig"]:
        """The configs whose value counts: `extend-` options add up, and others replace."""
        holders = [config for config in self.chain if config.own(option) is not None]
        return holders if "extend-" in option else holders[:1]


def selects(selector: str, code: str) -> bool:
    """`E5` selects E501 and `PL` selects PLR0913, but `E` does not select ERA001."""
    if selector == "ALL":
        return True
    whole_family = selector[-1:].isdigit() or selector == "PL"
    return code.startswith(selector) and (whole_family or not code[len(selector) :][:1].isalpha())


class RuffConfigs:
    """The configs of one tree, each read when it is first needed."""

    def __init__(self, read: Reader) -> None:
        self._read = read
        self._by_directory: dict[str, RuffConfig | None] = {}

    def governing(self, path: str) -> RuffConfig | None:
        return self.for_directory(parent(path))

    def for_directory(self, directory: str) -> RuffConfig | None:
        if directory not in self._by_directory:
            own = self._own(directory)
            inherited = self.for_directory(parent(directory)) if directory and not own else None
            self._by_directory[directory] = own or inherited
        return self._by_directory[directory]

    def is_excluded_by_default(self, path: str, defaults: Sequence[str]) -> bool:
        """`defaults` is ruff's own `exclude`, which holds until a config sets one."""
        config = self.governing(path)
        if config and config.get("exclude") is not None:
            return False
        return _tree_matcher(tuple(defaults))(path)

    def among(self, paths: Iterable[str]) -> list[RuffConfig]:
        """The configs that govern a directory, from a listing that holds their files."""
        directories = sorted({parent(p) for p in paths if p.rpartition("/")[2] in NAMES})
        found = {}
        for directory in directories:
            try:
                config = self.for_directory(directory)
            except UserError:
                above = self.for_directory(parent(directory)) if directory else None
                if above and above.excludes(directory):  # a template that ruff never opens
                    continue
                raise
            if config:
                found[config.path] = config
        return list(found.values())

    def _own(self, directory: str) -> RuffConfig | None:
        for name in NAMES:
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
            if base_text is None or target in seen:
                cause = "does not exist" if base_text is None else "leads back to it"
                raise UserError(f"extends {extended}, which {cause}", "Correct `extend`.", path)
            config.base = self.load(target, base_text, (*seen, path))
        return config
