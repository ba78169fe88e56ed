"""The team's own comments on old settings, worded for the lines that those settings become."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.settings import SCOPE

_FITS_BESIDE = 50


def on_option(uses: Iterable[ToolUse], option: str, value: Any) -> str:
    """A comment on a value that ruff did not get would no longer be true."""
    for use in uses:
        own_value = use.equivalent.options.get(option, use.equivalent.width)
        if own_value != value and not isinstance(value, list):
            continue
        for name, comments in use.settings.comments.items():
            if comments.own and use.outcome(name).option == option:
                return _joined(comments.own)
    return ""


def on_exclude(uses: Iterable[ToolUse], pattern: str) -> str:
    for use in uses:
        for name, comments in use.settings.comments.items():
            if use.outcome(name) != SCOPE:
                continue
            for item in use.settings.words(name):
                if _bare(item) == _bare(pattern):
                    is_alone = len(use.settings.words(name)) == 1
                    lines = comments.items.get(item) or (comments.own if is_alone else ())
                    if lines:
                        return _joined(lines)
    return ""


def _bare(pattern: str) -> str:
    return re.sub(r"^(?:\./|\*+/|/)|/\**$", "", pattern)


def _joined(lines: Sequence[str]) -> str:
    """A line break puts it above the line that it is about."""
    if len(lines) == 1 and len(lines[0]) <= _FITS_BESIDE:
        return lines[0]
    return "\n".join(lines) + "\n"
