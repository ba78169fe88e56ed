"""Small pieces of English that reports and commit messages share."""

from collections.abc import Mapping, Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else f'{noun}s'}"


def tallied(counts: Mapping[str, int]) -> str:
    """`3 carried · 1 lost`, without what is zero."""
    return " · ".join(f"{number:,} {what}" for what, number in counts.items() if number)


def listed(items: Sequence[str], most: int | None = None) -> str:
    """`a, b and c`, or past `most`, `a, b and 5 more`."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else "".join(items)
