"""Spelling a set of rules as few prefixes."""

import re
from collections.abc import Collection
from itertools import groupby

from ruffshift.config.ruff_config import selects

DEFAULT = ["E4", "E7", "E9", "F"]
# They report nothing until an option is set, so a prefix may take them in or leave them out.
DORMANT = frozenset(["I002", "W505"])
# People write a family and its exceptions sooner than a list of odd prefixes.
_IGNORE_COST = 0.5


def expand(selectors: Collection[str], universe: Collection[str]) -> frozenset[str]:
    return frozenset(code for code in universe if any(selects(s, code) for s in selectors))


def spell(wanted: Collection[str], unwanted: Collection[str], exact: bool = False) -> list[str]:
    """Prefixes that take in all of `wanted`.

    With `exact` they take in none of `unwanted`; otherwise they may, where ignoring those few is
    shorter than listing the rest.
    """

    def shortest(prefix: str, inside: list[str], outside: list[str]) -> tuple[list[str], float]:
        if not outside:
            return [prefix], 1
        parts: list[str] = []
        cost = 0.0
        for longer, group in groupby(inside, lambda code: code[: len(prefix) + 1]):
            found = shortest(longer, list(group), [c for c in outside if c.startswith(longer)])
            parts, cost = parts + found[0], cost + found[1]
        if not exact and 1 + len(outside) * _IGNORE_COST <= cost:
            return [prefix], 1 + len(outside) * _IGNORE_COST
        # A prefix that stands for one rule reads better as that rule.
        return [_single(part, inside) for part in parts], cost

    selectors = []
    for family, group in groupby(sorted(wanted, key=_family_then_code), _family):
        others = [code for code in unwanted if _family(code) == family and code not in wanted]
        selectors += shortest(family, list(group), others)[0]
    return selectors


def spell_exactly(wanted: Collection[str], unwanted: Collection[str]) -> list[str]:
    """For an ignore list, where a prefix for one rule would hide more than it says."""
    return [_single(prefix, wanted) for prefix in spell(wanted, unwanted, exact=True)]


def _single(prefix: str, codes: Collection[str]) -> str:
    members = [code for code in codes if selects(prefix, code)]
    return prefix if members[1:] else members[0]


def _family(code: str) -> str:
    return re.sub(r"\d+$", "", code)


def _family_then_code(code: str) -> tuple[str, str]:
    return _family(code), code
