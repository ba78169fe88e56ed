"""The team's own comments on old settings, worded for the lines that those settings become."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ruffshift.legacy import TOOL_NAMED
from ruffshift.legacy.comments import Comments
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.pyupgrade import KEPT_BY, PYUPGRADE
from ruffshift.legacy.settings import SCOPE

_IGNORES = ("ignore", "extend_ignore", "add_ignore")
_CODE = re.compile(r"\b[A-Z]+\d+\b")
# On an option, such a comment is about an old tool, or about the list of codes beside it.
_IS_ABOUT_MORE = re.compile(
    rf"(?i:\b({'|'.join(TOOL_NAMED)})\b)|\b(?!E501|B950|W505|C901)[A-Z]+\d{{3}}\b"
)
_GOES_ON_A_SENTENCE = r"\s+(is|are|was|has|and|or|can\w*|does\w*|should|will|conflicts?)\b"
_FITS_BESIDE = 50
# A comment made of these alone says no more than the option's name, as yapf's own ones do.
_PLAIN_WORD = re.compile(
    r"\b(?:a|characters?|columns?|for|indentation|length|limit|line|max(?:imum)?|number|of|spaces"
    r"|tab|the|to|use|width)\b"
)


def on_option(uses: Iterable[ToolUse], option: str, value: Any) -> str:
    """A comment on a value that ruff did not get would no longer be true."""
    for use in uses:
        own_value = use.equivalent.options.get(option, use.equivalent.width)
        if own_value != value and not isinstance(value, list):
            continue
        for name, comments in use.settings.comments.items():
            if use.outcome(name).option != option or _IS_ABOUT_MORE.search(" ".join(comments.own)):
                continue
            if _explains(comments.own):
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
                    names_the_setting = re.search(r"\w[-_]exclude|`exclude", " ".join(lines))
                    if _explains(lines) and not names_the_setting:
                        return _joined(lines)
    return ""


def on_ignored(uses: Iterable[ToolUse], rules: Collection[str]) -> dict[str, str]:
    """By ruff's code."""
    found: dict[str, str] = {}
    for use in uses:
        for name, kept in KEPT_BY.items():
            if use.tool is PYUPGRADE and use.settings.flag(name):
                found |= dict.fromkeys(kept, f"as with pyupgrade's --{name.replace('_', '-')}")
        for name in _IGNORES:
            for item in use.settings.codes(name):
                text = _on_code(use.settings.comments.get(name, Comments()), item)
                for rule in rules:
                    if text and use.equivalent.old_codes.get(rule, rule).startswith(item):
                        found[rule] = text
    return found


def _on_code(comments: Comments, code: str) -> str:
    """A comment on the whole list speaks of each code, unless it names some."""
    lines = comments.items.get(code) or [line for line in comments.own if code in line]
    if not lines and not any(map(_CODE.search, comments.own)):
        lines = comments.own
    if not lines:
        return ""
    return re.sub(rf"^{re.escape(code)}\b(?!{_GOES_ON_A_SENTENCE})[\s:,-]*", "", _joined(lines))


def on_patterns(use: ToolUse) -> dict[str, str]:
    """By a pattern of its per-file ignores."""
    comments = use.settings.comments.get("per_file_ignores", Comments())
    found = dict(use.equivalent.ignore_reasons)
    for pattern in use.equivalent.per_file_ignores:
        for item, lines in comments.items.items():
            if lines and f"/{pattern}".endswith(f"/{item.removeprefix('./')}"):
                found[pattern] = _joined(lines)
    return found


def _explains(lines: Sequence[str]) -> bool:
    """One that ends in a colon heads a group of settings."""
    text = " ".join(lines).lower()
    return not text.endswith(":") and bool(re.search(r"\w", _PLAIN_WORD.sub("", text)))


def _bare(pattern: str) -> str:
    return re.sub(r"^(?:\./|\*+/|/)|/\**$", "", pattern)


def _joined(lines: Sequence[str]) -> str:
    """A line break puts it above the line that it is about."""
    if len(lines) == 1 and len(lines[0]) <= _FITS_BESIDE:
        return lines[0]
    return "\n".join(lines) + "\n"
