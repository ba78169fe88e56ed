"""Keeping ruff from stripping the `noqa` comments of a parked rule.

With a rule parked, RUF100 takes that rule's comments for unused. So where RUF100 is on, every
parked file has it parked too, with a count that may be zero.
"""

from collections.abc import Callable, Collection
from functools import cache

from ruffshift.config.ruff_config import RuffConfig, RuffConfigs, selects
from ruffshift.model import UNUSED_NOQA, Counts


def guarded(
    counts: Counts, configs: RuffConfigs, enabled: Callable[[RuffConfig], Collection[str]]
) -> Counts:
    @cache
    def strips(config: RuffConfig | None) -> bool:
        return bool(config and _may_select(config) and UNUSED_NOQA in enabled(config))

    return {
        path: rules | {UNUSED_NOQA: 0}
        if rules and UNUSED_NOQA not in rules and strips(configs.governing(path))
        else rules
        for path, rules in counts.items()
    }


def _may_select(config: RuffConfig) -> bool:
    """Spares the hook a call to ruff. With no `select`, it depends on the version."""
    lists = [
        link.own(f"lint.{name}") or []
        for link in config.chain
        for name in ("select", "extend-select")
    ]
    named = (str(selector) for listed in lists for selector in listed)
    return config.get("lint.select") is None or any(
        s.islower() or selects(s, UNUSED_NOQA) for s in named
    )
