"""Small pieces of English that reports and commit messages share."""

import re
from collections.abc import Mapping, Sequence

_URL_LOGIN = r"(://)(?:[^\s/:@]*:(?!\d+/)\S*|(?!git@)[^\s/]+)@"
_SECRET_NAME = r"(?:token|secret|passw(?:or)?d|(?:api|access|private)[_-]?key|signature)"
_SECRET_VALUE = (
    rf"(?i)({_SECRET_NAME}(?:[_-]\w+)?=|--[\w-]*{_SECRET_NAME} +)"
    r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s&'"`]+)"""
)


def without_credentials(text: str) -> str:
    """Reports get pasted into pull requests and kept in CI logs."""
    if "://" in text:
        text = re.sub(_URL_LOGIN, r"\1***@", text)
    if "=" in text or "--" in text:
        text = re.sub(_SECRET_VALUE, r"\1***", text)
    return text


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def tallied(counts: Mapping[str, int]) -> str:
    """`3 carried · 1 lost`, without what is zero."""
    return " · ".join(f"{number:,} {what}" for what, number in counts.items() if number)


def listed(items: Sequence[str], most: int | None = None) -> str:
    """`a, b and c`, or past `most`, `a, b and 5 more`."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"
