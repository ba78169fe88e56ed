"""Running ruff as if nothing were parked.

No option turns off some per-file ignores and keeps the rest. So ruff runs on a copy of each config
that lacks the parked entries, from the real config's directory.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ruffshift.config import globs, toml
from ruffshift.config.reading import disk_reader, read_text
from ruffshift.config.ruff_config import IGNORE_TABLES, RuffConfig
from ruffshift.debt.ledger import Ledger
from ruffshift.model import Finding
from ruffshift.paths import join, relative_to, write_under
from ruffshift.ruff import Ruff, unexpanded

_PATTERN_TABLES = (*IGNORE_TABLES, "per-file-target-version")
_PATTERN_LISTS = ("exclude", "extend-exclude", "include", "extend-include")


class UnparkedRuff:
    """`root` is where the configs really are."""

    def __init__(
        self, ruff: Ruff, root: str, scratch: str, ledger_of: Callable[[RuffConfig], Ledger]
    ) -> None:
        self._ruff = ruff
        self._root = root
        self._scratch = scratch
        self._ledger_of = ledger_of

    def check(self, config: RuffConfig, files_root: str, paths: Sequence[str]) -> list[Finding]:
        """`paths` are files of `config`, in the real tree or in a copy of it."""
        directory = os.path.join(files_root, config.directory)
        names = [relative_to(path, config.directory) for path in paths]
        findings = self._ruff.check_every(directory, names, self._option(config))
        return [found._replace(path=join(config.directory, found.path)) for found in findings]

    def enabled_rules(self, config: RuffConfig) -> frozenset[str]:
        return self._ruff.enabled_rules(self._root, self._option(config))

    def _option(self, config: RuffConfig) -> str:
        return f"--config={self._copy(config, config)}"

    def _copy(self, config: RuffConfig, governing: RuffConfig) -> str:
        home = os.path.join(self._root, config.directory)
        data = toml.lookup(self._ledger_of(config).unparked(), config.prefix, {})
        if config.directory != governing.directory:
            data = _anchored(data, home)
        if config.own("src") or (config is governing and not config.get("src")):
            # So that first-party modules are looked for in the real tree, also from a copy of it.
            roots = data.get("src", [".", "src"])
            data["src"] = [os.path.join(globs.escape(unexpanded(home)), root) for root in roots]
        if config.base:
            data["extend"] = self._copy(config.base, governing)
        lines = [f"tool.ruff = {toml.render(data)}"]
        # As a pyproject.toml, the copy can carry what ruff infers the target version from.
        if python := self._requires_python(config):
            lines.append(f"project.requires-python = {toml.render(python)}")
        path = f"{os.urandom(8).hex()}/pyproject.toml"
        return unexpanded(write_under(self._scratch, path, "\n".join(lines).encode()))

    def _requires_python(self, config: RuffConfig) -> Any:
        project = config.document
        beside = join(config.directory, "pyproject.toml")
        if config.path != beside and (text := read_text(disk_reader(self._root), beside)):
            project = toml.parse(text, beside)
        return toml.lookup(project, ("project", "requires-python"))


def _anchored(data: Mapping[str, Any], directory: str) -> dict[str, Any]:
    """Under `--config`, ruff reads every path from the working directory, even an inherited one."""
    anchored = dict(data)
    for key, value in data.items():
        if key in _PATTERN_TABLES:
            anchored[key] = {_anchored_glob(glob, directory): v for glob, v in value.items()}
        elif key in _PATTERN_LISTS:
            anchored[key] = [_anchored_glob(glob, directory) for glob in value]
        elif key == "namespace-packages":
            base = globs.escape(unexpanded(directory))
            anchored[key] = [os.path.join(base, path) for path in value]
        elif key == "lint":
            anchored[key] = _anchored(value, directory)
    return anchored


def _anchored_glob(glob: str, directory: str) -> str:
    if glob.startswith("!"):
        return "!" + _anchored_glob(glob[1:], directory)
    if "/" not in glob or os.path.isabs(glob):  # a bare name matches at any depth
        return glob
    base = globs.escape(directory.replace(os.sep, "/").rstrip("/"))
    return f"{base}/{glob.removeprefix('./')}"
