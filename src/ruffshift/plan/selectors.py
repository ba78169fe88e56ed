"""Ruff's rule selectors: which rules they stand for, and spelling rules as few of them."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import groupby

from ruffshift.config.ruff_config import RuffConfig, selects
from ruffshift.model import UserError
from ruffshift.ruff import Ruff

DEFAULT = ["E4", "E7", "E9", "F"]
# People write a family and its exceptions sooner than a list of odd prefixes.
_IGNORE_COST = 0.6
_FEW_CODES = 3


def parse(text: str | None, ruff: Ruff, option: str) -> list[str]:
    """The selectors that a user typed after `option`."""
    typed = re.findall(r"[^\s,]+", (text or "").upper())
    for selector in typed:
        if not is_known(selector, ruff):
            raise UserError(
                f"{option} {selector}: ruff {ruff.version} has no such rule",
                "`ruff linter` lists the families, and `ruff rule --all` the rules.",
            )
    return typed


def is_known(selector: str, ruff: Ruff) -> bool:
    try:
        rules_of([selector], ruff)
    except UserError:
        return False
    return True


def rules_of(typed: Sequence[str], ruff: Ruff) -> frozenset[str]:
    """Unlike `expand`, this asks ruff, which also knows the old names of rules."""
    if not typed:
        return frozenset()
    return ruff.isolated_rules(f"--select={','.join(typed)}")


def expand(selectors: Collection[str], universe: Collection[str]) -> frozenset[str]:
    rules: set[str] = set()
    for selector in selectors:
        rules.update(code for code in universe if selects(selector, code))
    return frozenset(rules)


def named_by(selectors: Collection[str], rules: Collection[str], ruff: Ruff) -> frozenset[str]:
    """Like `expand`, for a config's own selectors: preview also takes names and categories."""
    named = set(expand(selectors, rules))
    if words := {selector for selector in selectors if selector.islower()}:
        for code, rule in ruff.rules().items():
            if code in rules and not words.isdisjoint([rule.name, rule.category]):
                named.add(code)
    return frozenset(named)


def explicitly_ignored(
    rules: Collection[str], config: RuffConfig | None, ruff: Ruff
) -> frozenset[str]:
    """Those of `rules` that the team's own ruff config turns off by name."""
    if config is None:
        return frozenset()
    ignored = [*config.get("lint.ignore", []), *config.get("lint.extend-ignore", [])]
    return named_by(ignored, rules, ruff)


def spell(wanted: Collection[str], unwanted: Collection[str], exact: bool = False) -> list[str]:
    """Prefixes that take in all of `wanted`.

    With `exact` they take in none of `unwanted`; otherwise they may, where ignoring those few is
    shorter than listing the rest.
    """
    selectors = []
    for prefix, group in groupby(sorted(wanted, key=_family_then_code), family):
        others = [code for code in unwanted if family(code) == prefix and code not in wanted]
        prefixes, _ = _cheapest(prefix, list(group), others, exact)
        selectors += prefixes
    return selectors


def spell_exactly(wanted: Collection[str], unwanted: Collection[str]) -> list[str]:
    """For an ignore list, where a prefix for a few rules would hide more than it says."""
    spelled = []
    for prefix in spell(wanted, unwanted, exact=True):
        codes = sorted(expand([prefix], wanted))
        looks_mistyped = len(codes) <= _FEW_CODES and len(prefix) + 1 == len(codes[0])
        spelled += codes if len(codes) == 1 or looks_mistyped else [prefix]
    return spelled


def as_usual(selector: str, ruff: Ruff) -> str:
    """The same rules as ruff's docs spell them: C90 for C9 or C901."""
    stable = ruff.stable_rules()
    members = expand([selector], stable)
    for usual in (*DEFAULT, *ruff.linters().values()):
        if usual[:1] == selector[0] and members and expand([usual], stable) == members:
            return usual
    return selector


def _cheapest(
    prefix: str, wanted: list[str], unwanted: list[str], exact: bool
) -> tuple[list[str], float]:
    """The selectors for the codes under one prefix, and what they cost to write."""
    if not unwanted:
        return [prefix], 1
    parts = []
    cost = 0.0
    for longer, group in groupby(wanted, lambda code: code[: len(prefix) + 1]):
        others = [code for code in unwanted if code.startswith(longer)]
        own_parts, own_cost = _cheapest(longer, list(group), others, exact)
        parts += own_parts
        cost += own_cost
    if not exact:
        cost_with_ignores = 1 + len(spell(unwanted, wanted, exact=True)) * _IGNORE_COST
        if cost_with_ignores <= cost:
            return [prefix], cost_with_ignores
    return [_code_if_alone(part, wanted) for part in parts], cost


def _code_if_alone(prefix: str, codes: Collection[str]) -> str:
    """A prefix that stands for one rule reads better as that rule."""
    members = expand([prefix], codes)
    if len(members) == 1:
        return min(members)
    return prefix


@cache
def family(code: str) -> str:
    return re.sub(r"\d+$", "", code)


def _family_then_code(code: str) -> tuple[str, str]:
    return family(code), code
