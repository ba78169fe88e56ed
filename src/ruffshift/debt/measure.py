"""Asking ruff for the violations that parked entries hide.

No option turns off some per-file ignores and keeps the rest. So ruff runs on a copy of each config
that lacks the parked entries, from the real config's directory.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ruffshift.config import globs, toml
from ruffshift.config.files import disk_reader, join, read_text, relative_to
from ruffshift.config.ruff_config import IGNORE_TABLES, RuffConfig
from ruffshift.debt.ledger import Debt
from ruffshift.model import UNREADABLE, Finding
from ruffshift.ruff import Ruff
from ruffshift.workspace.write import scratch_directory

_PATTERN_TABLES = (*IGNORE_TABLES, "per-file-target-version")
_PATTERN_LISTS = ("exclude", "extend-exclude", "include", "extend-include")
_PATH_LISTS = ("src", "namespace-packages")
# Without E902, a file that ruff cannot read looks clean. Ruff's own exclusion is off because it
# takes in the checkout's name: in one called `dist`, every file would look clean.
_OPTIONS = (f"--extend-select={UNREADABLE}", "--no-force-exclude")


class Measurer:
    def __init__(self, ruff: Ruff, root: str, debt: Debt, scratch: str) -> None:
        self._ruff, self._root, self._debt, self._scratch = ruff, root, debt, scratch
        self._copies: dict[str, str] = {}

    @classmethod
    @contextmanager
    def open(cls, ruff: Ruff, root: str, debt: Debt) -> Iterator["Measurer"]:
        with scratch_directory() as scratch:
            yield cls(ruff, root, debt, scratch)

    def findings(self, paths: Iterable[str]) -> list[Finding]:
        """Everything that ruff would report for `paths` if nothing were parked."""
        groups: dict[RuffConfig, list[str]] = {}
        for path in paths:
            config = self._debt.configs.governing(path)
            if config and not config.excludes(path, "lint"):
                groups.setdefault(config, []).append(relative_to(path, config.directory))
        return [
            finding._replace(path=join(config.directory, finding.path))
            for config, names in groups.items()
            for finding in self._ruff.check(self._home(config), names, *self._options(config))
        ]

    def findings_in(self, path: str, content: bytes) -> list[Finding]:
        """The same, if the file at `path` held `content`."""
        config = self._debt.configs.governing(path)
        if config is None:
            return []
        name = relative_to(path, config.directory)
        found = self._ruff.check_text(self._home(config), name, content, *self._options(config))
        return [finding._replace(path=path) for finding in found]

    def _home(self, config: RuffConfig) -> str:
        return os.path.join(self._root, config.directory)

    def _options(self, config: RuffConfig) -> tuple[str, ...]:
        if config.path not in self._copies:
            self._copies[config.path] = self._copy(config, config)
        return (f"--config={self._copies[config.path]}", *_OPTIONS)

    def _copy(self, config: RuffConfig, governing: RuffConfig) -> str:
        data = toml.lookup(self._debt.ledger(config).unparked(), config.prefix, {})
        if config.directory != governing.directory:
            data = _anchored(data, os.path.join(self._root, config.directory))
        if config.base:
            data["extend"] = self._copy(config.base, governing)
        # As a pyproject.toml, the copy can carry the `requires-python` that ruff infers from.
        beside = join(config.directory, "pyproject.toml")
        text = None if config.prefix else read_text(disk_reader(self._root), beside)
        project = toml.parse(text, beside) if text else config.document
        python = toml.lookup(project, ("project", "requires-python"))
        lines = [f"project.requires-python = {toml.render(python)}"] if python else []
        directory = os.path.join(self._scratch, os.urandom(8).hex())
        os.mkdir(directory)
        with open(os.path.join(directory, "pyproject.toml"), "w", encoding="utf-8") as file:
            file.write("\n".join([*lines, f"tool.ruff = {toml.render(data)}"]))
            return file.name


def _anchored(data: Mapping[str, Any], directory: str) -> dict[str, Any]:
    """Under `--config`, ruff reads every path from the working directory, even an inherited one."""
    base = globs.escape(directory.replace(os.sep, "/").rstrip("/"))

    def pattern(text: str) -> str:
        negation, rest = ("!", text[1:]) if text.startswith("!") else ("", text)
        by_name = "/" not in rest or os.path.isabs(rest)
        return text if by_name else f"{negation}{base}/{rest.removeprefix('./')}"

    anchored = dict(data)
    for key, value in data.items():
        if key in _PATTERN_TABLES:
            anchored[key] = {pattern(text): rules for text, rules in value.items()}
        elif key in _PATTERN_LISTS:
            anchored[key] = [pattern(text) for text in value]
        elif key in _PATH_LISTS:
            anchored[key] = [os.path.join(directory, path) for path in value]
        elif key == "lint":
            anchored[key] = _anchored(value, directory)
    return anchored
