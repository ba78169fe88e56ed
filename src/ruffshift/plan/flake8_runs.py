"""Several runs of a linter on the same files, which one ruff config has to serve."""

from collections.abc import Sequence
from typing import Any

from ruffshift.legacy.discover import ToolUse

LIMITS = {"lint.mccabe.max-complexity": "C901", "lint.pycodestyle.max-doc-length": "W505"}


def only_warns(use: ToolUse) -> bool:
    """Its rules stay on its own command line, or they would fail every other run of ruff."""
    if use.invocation is None or not use.tool.checks_everything:
        return False
    return use.invocation.may_fail or use.invocation.arguments.has("exit_zero")


def merged_options(
    uses: Sequence[ToolUse], files: frozenset[str], governing: dict[str, Any]
) -> dict[str, Any]:
    """Each run's options count. Of two limits for the same files, the code kept the lower."""
    linters = [use for use in uses if use.tool.checks_everything]
    options = dict(governing)
    for use in linters:
        for option, value in use.equivalent.options.items():
            options.setdefault(option, value)
    for option, rule in LIMITS.items():
        limits = []
        for use in linters:
            if rule in use.equivalent.rules and option in use.equivalent.options:
                unchecked = len(files - use.files)
                limits.append((only_warns(use), unchecked, use.equivalent.options[option]))
        if limits:
            options[option] = min(limits)[-1]
    return options
