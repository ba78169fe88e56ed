"""Leaving flake8 with only the plugins that ruff lacks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from ruffshift.legacy import flake8_options
from ruffshift.legacy.flake8_plugins import Plugins
from ruffshift.legacy.flake8_selection import is_reported
from ruffshift.legacy.settings import ToolSettings, carried, unnecessary
from ruffshift.legacy.tool import Narrowing, RuffEquivalent

_LAYOUT_PREFIXES = ["E1", "E2", "E3", "E5", "W1", "W2", "W3", "W5"]
_CODE_LISTS = ("ignore", "extend_ignore", "per_file_ignores", "enable_extensions")


def to_foreign_plugins(
    settings: ToolSettings, plugins: Plugins, equivalent: RuffEquivalent, unclaimed: Sequence[str]
) -> RuffEquivalent:
    """Flake8 stays for the plugins that ruff lacks, if they report anything.

    `unclaimed` are the settings that neither flake8 nor a plugin of ruff's reads.
    """
    if not plugins.foreign:
        return equivalent
    prefixes = {re.sub(r"(\d)\d*", r"\1", code) for code in plugins.owners}
    if "flake8-black" in plugins.outcomes:  # it may stay installed, and black's settings go
        prefixes.add("BLK1")
    taken = sorted(prefixes.union(_LAYOUT_PREFIXES))  # by ruff, such as F4
    families = {prefix[:-1] for prefix in taken}
    known = tuple(chain.from_iterable(plugins.foreign.values()))
    all_are_known = all(plugins.foreign.values())

    def is_foreign(code: str) -> bool:
        if code.startswith(known):
            return True
        return not (all_are_known or code in families or code.startswith(tuple(taken)))

    def foreign_codes(name: str) -> list[str]:
        return list(filter(is_foreign, settings.codes(name)))

    named = foreign_codes("select") + foreign_codes("extend_select")
    reported = [prefix for prefix in known if is_reported(settings, prefix)]
    selected = foreign_codes("select") + [p for p in reported if not p.startswith(tuple(named))]
    narrowed = {"select": selected}
    # Under a letter such as B, a plugin that is not known may have codes beside ruff's.
    letters = [] if all_are_known else [c for c in settings.codes("select") if c in families]
    if not all_are_known and (letters or "select" not in settings.given):
        ignored = [code for code in settings.codes("extend_ignore") if code not in taken]
        narrowed = {"extend_ignore": ignored + taken}
        if letters:
            narrowed["select"] = letters + selected
    elif not (selected or named):
        off = dict.fromkeys(plugins.foreign, unnecessary("its checks were off"))
        return replace(equivalent, outcomes={**equivalent.outcomes, **off})
    elif not selected:
        narrowed = {"select": named}
    if settings.codes("extend_select"):
        narrowed["extend_select"] = foreign_codes("extend_select")

    retired = [name for name in plugins.outcomes if name in (*plugins.taken, "flake8-black")]
    dropped = ["max_complexity", "doctests"]
    for package in retired:
        dropped += [option.name for option in flake8_options.of_plugin(settings, package)]
    dead_items = {"require_plugins": retired}
    if "extend_ignore" not in narrowed:
        for name in _CODE_LISTS:
            codes = re.findall(r"\b[A-Z]+\d*\b", " ".join(settings.words(name)))
            shorter = [code for code in codes if any(p.startswith(code) for p in selected)]
            dead_items[name] = [c for c in codes if not is_foreign(c) and c not in shorter]
    if "wemake-python-styleguide" in plugins.foreign:  # it reads some of them too
        dropped = []

    stays = carried(None, "it stays in flake8's config")
    outcomes = {**equivalent.outcomes, **dict.fromkeys(unclaimed, stays)}
    for name in ("select", "extend_select"):  # the codes that ruff lacks stay too
        outcomes.pop(name, None)
    return replace(
        equivalent,
        narrowing=Narrowing(narrowed, retired, dropped, dead_items, plugins.foreign.keys()),
        external=sorted({*known, *named}),
        outcomes=outcomes,
    )
