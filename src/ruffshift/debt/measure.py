"""Asking ruff for the violations that parked entries hide.

No option turns off some per-file ignores and keeps the rest. So ruff runs on a copy of each config
that lacks the parked entries, from the real config's directory.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ruffshift.config import globs, toml
from ruffshift.config.reading import disk_reader, read_text
from ruffshift.config.ruff_config import IGNORE_TABLES, RuffConfig
from ruffshift.debt.ledger import Debt
from ruffshift.model import UNREADABLE, Finding
from ruffshift.paths import ancestors, join, parent, relative_to
from ruffshift.ruff import Ruff
from ruffshift.workspace.write import scratch_directory

_PATTERN_TABLES = (*IGNORE_TABLES, "per-file-target-version")
_PATTERN_LISTS = ("exclude", "extend-exclude", "include", "extend-include")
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
        return self._findings_under(self._root, paths)

    def findings_in(self, contents: Mapping[str, bytes]) -> list[Finding]:
        """The same, if the files held `contents`."""
        mirror = os.path.join(self._scratch, os.urandom(8).hex(), os.path.basename(self._root))
        inits = {join(folder, "__init__.py") for path in contents for folder in ancestors(path)}
        packages = {init: b"" for init in inits if os.path.exists(os.path.join(self._root, init))}
        for path, content in {**packages, **contents}.items():
            os.makedirs(os.path.join(mirror, parent(path)), exist_ok=True)
            with open(os.path.join(mirror, path), "wb") as file:
                file.write(content)
            os.chmod(file.name, os.stat(os.path.join(self._root, path)).st_mode)
        return self._findings_under(mirror, contents)

    def enabled_rules(self, config: RuffConfig) -> frozenset[str]:
        return self._ruff.enabled_rules(self._root, self._options(config)[0])

    def _findings_under(self, root: str, paths: Iterable[str]) -> list[Finding]:
        groups: dict[RuffConfig, list[str]] = {}
        for path in paths:
            config = self._debt.configs.governing(path)
            if config and not config.excludes(path, "lint"):
                groups.setdefault(config, []).append(relative_to(path, config.directory))
        return [
            finding._replace(path=join(config.directory, finding.path))
            for config, names in groups.items()
            for finding in self._ruff.check(
                os.path.join(root, config.directory), names, *self._options(config)
            )
        ]

    def _options(self, config: RuffConfig) -> tuple[str, ...]:
        if config.path not in self._copies:
            self._copies[config.path] = self._copy(config, config)
        return (f"--config={self._copies[config.path]}", *_OPTIONS)

    def _copy(self, config: RuffConfig, governing: RuffConfig) -> str:
        data = toml.lookup(self._debt.ledger(config).unparked(), config.prefix, {})
        if config.directory != governing.directory:
            data = _anchored(data, os.path.join(self._root, config.directory))
        if config.own("src") or (config is governing and not config.get("src")):
            # So that first-party modules are looked for in the real tree, also from a mirror.
            home = os.path.join(self._root, config.directory)
            data["src"] = [os.path.join(home, root) for root in data.get("src", [".", "src"])]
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
        elif key == "namespace-packages":
            anchored[key] = [os.path.join(directory, path) for path in value]
        elif key == "lint":
            anchored[key] = _anchored(value, directory)
    return anchored
