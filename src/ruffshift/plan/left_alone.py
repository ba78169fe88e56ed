"""Saying in ruff's config which files the formatter must leave as they are, and why."""

from collections.abc import Mapping

from ruffshift.config import globs
from ruffshift.paths import relative_to
from ruffshift.ruff import Ruff
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox

_OPTION = "format.exclude"


def exclude_from_formatter(sandbox: Sandbox, ruff: Ruff, reasons: Mapping[str, str]) -> None:
    """Such a file is still linted."""
    for path, reason in sorted(reasons.items()):
        config = sandbox.configs.governing(path)
        if config is None or config.excludes(path, "format"):
            continue
        editor = ConfigEditor(sandbox, ruff, config.path)
        if config.own(_OPTION) is None:  # a list of its own replaces the inherited one
            editor.extend(_OPTION, config.get(_OPTION) or [])
        editor.extend(_OPTION, [globs.plainly(relative_to(path, config.directory))], reason)
