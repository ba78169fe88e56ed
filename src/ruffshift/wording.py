"""Small pieces of English that reports and commit messages share."""

from collections.abc import Sequence


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def listed(items: Sequence[str], most: int | None = None) -> str:
    """`a, b and c`, or past `most`, `a, b and 5 more`."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else "".join(items)
