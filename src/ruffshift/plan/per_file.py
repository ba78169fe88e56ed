"""Writing the per-file ignores that keep each rule to the files that it was asked for in."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from ruffshift.config import globs
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.config.toml_edit import NewKey
from ruffshift.paths import join, relative_to, within_any
from ruffshift.plan import selectors
from ruffshift.plan.patterns import Hints, all_but, patterns_for, rebased
from ruffshift.plan.scope import Linter
from ruffshift.ruff import Ruff
from ruffshift.wording import listed
from ruffshift.workspace.config_editor import ConfigEditor

_FEW_RULES = 5
_FEW_PATTERNS = 5


def write_per_file(
    editor: ConfigEditor,
    ruff: Ruff,
    linters: Sequence[Linter],
    linted: set[str],
    active: frozenset[str],
    nested: Sequence[str],
) -> None:
    """Turn each `active` rule off for the files that nothing asked it for."""
    config = editor.config
    rules_by_askers: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for rule in active:
        if indexes := tuple(n for n, linter in enumerate(linters) if rule in linter.rules):
            rules_by_askers[indexes].add(rule)

    ignores: dict[str, set[str]] = defaultdict(set)
    skipped_by: dict[str, list[str]] = defaultdict(list)
    for indexes, own in sorted(rules_by_askers.items()):
        askers = [linters[index] for index in indexes]
        for pattern in _skipped_by_all(askers, config.directory, linted, nested):
            ignores[pattern] |= own
            skipped_by[pattern] += [linter.name for linter in askers]
    reasons = {}
    for pattern, names in skipped_by.items():
        deed = "ran these only there" if pattern.startswith("!") else "skipped these"
        reasons[pattern] = f"{listed(list(dict.fromkeys(names)))} {deed}"

    for linter in linters:
        for pattern in linter.per_file_ignores:
            own_pattern = rebased(pattern, config.directory)
            if not own_pattern:
                continue
            if own_pattern.endswith("/*") and f"{own_pattern}*" in ignores:  # which means the same
                own_pattern += "*"
            paths = _matched(own_pattern, config.directory, linted)
            for rule in active & _its_to_ignore(linter, linters, pattern, paths):
                if not all(config.ignores(path, rule) for path in paths):
                    ignores[own_pattern].add(rule)
            reasons.setdefault(own_pattern, linter.comments.get(pattern, ""))

    @cache  # many patterns share their rules
    def spelled(own: frozenset[str]) -> list[str]:
        # A prefix for a few rules would hide more than it says, once more rules are selected.
        if len(own) <= _FEW_RULES:
            return selectors.spell_exactly(own, ruff.stable_rules() | active)
        return selectors.spell_exactly(own, active)

    entries = []
    for pattern, own in _without_covered(ignores, config).items():
        if own:
            entries.append(NewKey(pattern, spelled(frozenset(own)), reasons[pattern]))
    editor.ignore_in_each(entries)


def _is_one_path(pattern: str) -> bool:
    return "/" in pattern and not re.search(r"[*?\[{!\\]", pattern)


def _matched(pattern: str, directory: str, paths: set[str]) -> set[str]:
    if _is_one_path(pattern):
        return paths & {join(directory, pattern)}
    matches = globs.matcher([pattern])
    return {path for path in paths if matches(relative_to(path, directory))}


def _without_covered(ignores: Mapping[str, set[str]], config: RuffConfig) -> dict[str, set[str]]:
    """One file needs no entry for what the config, or a wider pattern, ignores in it."""
    wider: list[tuple[Callable[[str], bool], set[str]]] = []
    for pattern, rules in ignores.items():
        if not _is_one_path(pattern) and not pattern.startswith("!"):
            wider.append((globs.matcher([pattern]), rules))
    needed = dict(ignores)
    for pattern in filter(_is_one_path, ignores):
        path = join(config.directory, pattern)
        needed[pattern] = {rule for rule in ignores[pattern] if not config.ignores(path, rule)}
        for matches, rules in wider:
            if matches(relative_to(path, config.directory)):
                needed[pattern] -= rules
    return needed


def _its_to_ignore(
    linter: Linter, linters: Sequence[Linter], pattern: str, paths: set[str]
) -> set[str]:
    """A rule stays on if a tool of higher rank, or another run of this one, checked it there."""
    rules = set(linter.per_file_ignores[pattern])
    for index, other in enumerate(linters):
        if other.name == linter.name:
            if paths <= other.files:
                rules -= other.rules - _ignored_in_all(other, pattern, paths)
        elif index < linters.index(linter) and not paths.isdisjoint(other.files):
            rules -= other.rules
    return rules


def _ignored_in_all(linter: Linter, pattern: str, paths: set[str]) -> set[str]:
    """Another config may spell a pattern for the same files in another way."""
    if pattern in linter.per_file_ignores:
        return set(linter.per_file_ignores[pattern])
    found: set[str] = set()
    for own, rules in linter.per_file_ignores.items():
        if paths and _matched(own, "", paths) == paths:
            found.update(rules)
    return found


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
    patterns = patterns_for(directory, linted - inside, inside, is_outside, Hints(guesses, nested))
    # A negated pattern matches all that it does not name, also for a config that extends this one.
    if len(patterns) <= _FEW_PATTERNS or directory or not all(each.only_in for each in linters):
        return patterns
    places = sorted({place for linter in linters for place in linter.only_in})
    is_exact = inside == {path for path in linted if within_any(path, places)}
    if is_exact and 2 * (len(places) + len(nested)) <= len(patterns):
        return [all_but(sorted({*places, *nested}), linted)]
    return patterns
