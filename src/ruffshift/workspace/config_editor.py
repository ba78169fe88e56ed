"""Editing one ruff config in a sandbox, by option name."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from ruffshift.config import toml, toml_edit
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.config.toml_edit import NewKey
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox


class ConfigEditor:
    def __init__(self, sandbox: Sandbox, ruff: Ruff, path: str) -> None:
        self._sandbox = sandbox
        self._ruff = ruff
        self.path = path
        self.config: RuffConfig = sandbox.configs.load(path, sandbox.text(path))

    def write(self, text: str) -> None:
        if text != self.config.text:
            self._sandbox.write(self.path, text)
            self.config = self._sandbox.configs.load(self.path, text)

    def set(self, option: str, value: Any, comment: str = "") -> None:
        if self.config.own(option) != value:
            key = self.config.key(option)
            self.write(toml_edit.set_value(self.config.text, self.path, key, value, comment))

    def set_entry(self, option: str, name: str, value: Any) -> None:
        key = (*self.config.key(option), name)
        self.write(toml_edit.set_value(self.config.text, self.path, key, value))

    def allow_version(self) -> None:
        """Make a `required-version` allow the ruff at work. A range stays a range."""
        from packaging.specifiers import InvalidSpecifier, SpecifierSet  # it is slow to import

        required = str(self.config.own("required-version") or "")
        specifiers = re.sub(r"^(?=\d)", "==", required)  # a bare version is an exact one
        with suppress(InvalidSpecifier):
            if self._ruff.version in SpecifierSet(specifiers):
                return
        operator = "==" if specifiers.startswith("==") else ">="
        self.set("required-version", f"{operator}{self._ruff.version}")

    def pin_version(self, comment: str = "") -> None:
        """For where nothing else pins it: ruff refuses to start once a bot bumps a second pin."""
        if self.config.own("required-version") is None:
            self.set("required-version", f"=={self._ruff.version}", comment)

    def extend(
        self, option: str, items: Iterable[Any], comment: str = "", tidy: bool = True
    ) -> None:
        """Add what is missing to a list."""
        present = self.config.own(option) or []
        new = [item for item in dict.fromkeys(items) if item not in present]
        key = self.config.key(option)
        self.write(toml_edit.append(self.config.text, self.path, key, new, comment, tidy))

    def delete(self, option: str) -> None:
        self.write(toml_edit.delete(self.config.text, self.path, self.config.key(option)))

    def remove(self, option: str, items: Iterable[Any]) -> None:
        doomed = list(items)
        indexes = [n for n, item in enumerate(self.config.own(option) or []) if item in doomed]
        if indexes:
            key = self.config.key(option)
            self.write(toml_edit.remove_items(self.config.text, self.path, key, indexes))

    def select(self, selectors: Sequence[str], comment: str = "") -> None:
        if self.config.own("lint.select") is None:
            self.extend("lint.extend-select", selectors, comment)
        else:
            self.extend("lint.select", selectors, comment)

    def ignore(self, selectors: Sequence[str], comment: str = "") -> None:
        if self.config.own("lint.extend-ignore") and not self.config.own("lint.ignore"):
            self.extend("lint.extend-ignore", selectors, comment)
        else:
            self.extend("lint.ignore", selectors, comment)

    def ignore_in(self, pattern: str, selectors: Sequence[str], comment: str) -> None:
        """A permanent per-file ignore."""
        self.ignore_in_each([NewKey(pattern, list(selectors), comment)])

    def ignore_in_each(self, entries: Sequence[NewKey]) -> None:
        table, text = self.config.ignore_table, self.config.text
        present = toml.lookup(self.config.document, table, {})
        for pattern, selectors, _ in entries:
            if pattern in present:
                missing = [selector for selector in selectors if selector not in present[pattern]]
                text = toml_edit.append(text, self.path, (*table, pattern), missing)
        if new := [entry for entry in entries if entry.name not in present]:
            text = toml_edit.add_keys(text, self.path, table, new)
        self.write(text)

    def enabled(self, *options: str) -> frozenset[str]:
        return self._sandbox.enabled_rules(self._ruff, self.config, *options)
