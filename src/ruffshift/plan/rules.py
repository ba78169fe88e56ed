"""Writing a zone's rules, so that each file is checked for what it was checked for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.plan import selectors
from ruffshift.plan.patterns import Hints, patterns_for, rebased
from ruffshift.plan.scope import Linter
from ruffshift.plan.selectors import INACTIVE_WITHOUT_OPTION
from ruffshift.ruff import Ruff
from ruffshift.workspace.config_editor import ConfigEditor

_CONFLICTING = (
    *("W191", "E111", "E114", "E117", "D203", "D206", "D300"),
    *("Q000", "Q001", "Q002", "Q003", "Q004", "COM812", "COM819"),
)


def conflicting_with_formatter(rules: frozenset[str], config: RuffConfig) -> frozenset[str]:
    conflicting = set(_CONFLICTING)
    bans_multiline = config.get("lint.flake8-implicit-str-concat.allow-multiline") is False
    if bans_multiline and "ISC001" not in rules:
        conflicting.add("ISC002")
    return rules & conflicting


def drop_removed(editor: ConfigEditor, ruff: Ruff) -> list[str]:
    """Stop selecting rules that this version of ruff no longer has: it would refuse to run."""
    dropped: list[str] = []
    for option in ("lint.select", "lint.extend-select"):
        removed = [s for s in editor.config.own(option) or [] if _is_removed(str(s), ruff)]
        editor.remove(option, removed)
        dropped += map(str, removed)
    return dropped


def _is_removed(selector: str, ruff: Ruff) -> bool:
    if not re.fullmatch(r"[A-Z\d]+", selector) or selectors.expand([selector], ruff.stable_rules()):
        return False
    return not selectors.is_known(selector, ruff)


def select_typed(editor: ConfigEditor, typed: Sequence[str]) -> None:
    """An ignore of the very same selector would win, so that goes."""
    editor.remove("lint.ignore", typed)
    editor.remove("lint.extend-ignore", typed)
    if editor.config.base and editor.config.own("lint.select") is None:
        inherited = editor.enabled()
        typed = [selector for selector in typed if not selectors.expand([selector], inherited)]
    editor.select(typed)


def write(editor: ConfigEditor, wanted: frozenset[str], typed: Sequence[str]) -> None:
    """Make `wanted` the rules that are on. `typed` are selectors to write as they are.

    What a config turns on is ruff's to say, so it is asked again after each edit.
    """
    if not typed and (editor.enabled() ^ wanted) <= INACTIVE_WITHOUT_OPTION:
        return
    universe = editor.enabled("--select=ALL")
    default = selectors.expand(selectors.DEFAULT, universe)
    if editor.config.own("lint.select") == [] and selectors.expand(["E", "F"], wanted) == default:
        editor.select(selectors.DEFAULT)
    select_typed(editor, typed)
    if missing := wanted - editor.enabled():
        editor.select(selectors.spell(missing, universe - wanted - INACTIVE_WITHOUT_OPTION))
    enabled = editor.enabled()
    if unreached := wanted - enabled:  # a longer prefix is ignored, or a convention leaves them out
        editor.select(sorted(unreached))
    if surplus := enabled - wanted - INACTIVE_WITHOUT_OPTION:
        # An ignore of the same length wins over a select, so whole codes always work.
        editor.ignore(sorted(surplus))


def write_per_file(
    editor: ConfigEditor,
    linters: Sequence[Linter],
    linted: set[str],
    enabled: frozenset[str],
    nested: Sequence[str],
) -> None:
    """Turn each rule off for the files that nothing asked it for."""
    directory = editor.config.directory
    active = enabled - INACTIVE_WITHOUT_OPTION
    rules_by_askers: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for rule in active:
        if indexes := tuple(n for n, linter in enumerate(linters) if rule in linter.rules):
            rules_by_askers[indexes].add(rule)

    ignores: dict[str, set[str]] = defaultdict(set)
    skipped_by: dict[str, list[str]] = defaultdict(list)
    for indexes, rules in sorted(rules_by_askers.items()):
        askers = [linters[index] for index in indexes]
        for pattern in _skipped_by_all(askers, directory, linted, nested):
            ignores[pattern] |= rules
            skipped_by[pattern] += [linter.name for linter in askers]

    for index, linter in enumerate(linters):
        its_to_ignore = enabled
        for earlier in linters[:index]:
            if earlier.name != linter.name:
                its_to_ignore -= earlier.rules
        for pattern, listed in linter.per_file_ignores.items():
            own_pattern = rebased(pattern, directory)
            if own_pattern and not its_to_ignore.isdisjoint(listed):
                ignores[own_pattern] |= its_to_ignore.intersection(listed)

    for pattern, rules in ignores.items():
        reason = ""
        if pattern in skipped_by:
            reason = f"{' and '.join(dict.fromkeys(skipped_by[pattern]))} skipped these"
        editor.ignore_in(pattern, selectors.spell_exactly(rules, active), reason)


def _skipped_by_all(
    linters: Sequence[Linter], directory: str, linted: set[str], nested: Sequence[str]
) -> list[str]:
    def is_outside(path: str) -> bool:
        return not any(linter.takes(path) for linter in linters)

    inside: set[str] = set()
    guesses: list[str] = []
    for linter in linters:
        inside |= linter.files & linted
        guesses += linter.skip_globs
    return patterns_for(directory, linted - inside, inside, is_outside, Hints(guesses, nested))


def write_external(editor: ConfigEditor, codes: Iterable[str], known: Collection[str]) -> None:
    """Name other tools' codes, or ruff would warn about their `noqa` comments and strip them."""
    inherited = editor.config.get("lint.external", [])
    listed = list(inherited)
    for code in sorted(codes):  # a prefix comes before the codes that it covers
        if code not in known and not code.startswith(tuple(listed)):
            listed.append(code)
    if listed != inherited:
        editor.extend("lint.external", listed)
