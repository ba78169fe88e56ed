"""Choosing a zone's rules, so that each file is checked for what it was checked for."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.model import UserError
from ruffshift.plan import selectors
from ruffshift.plan.cover import Hints, cover, rebased
from ruffshift.plan.selectors import DORMANT
from ruffshift.ruff import Ruff
from ruffshift.workspace.config_editor import ConfigEditor

FIGHT_THE_FORMATTER = frozenset(
    [
        "W191",
        "E111",
        "E114",
        "E117",
        "D203",
        "D206",
        "D300",
        "Q000",
        "Q001",
        "Q002",
        "Q003",
        "Q004",
        "COM812",
        "COM819",
    ]
)


@dataclass
class Linter:
    """Something that asks for rules on some files: an old tool, ruff itself, or the user."""

    name: str
    rules: frozenset[str]
    takes: Callable[[str], bool]
    files: frozenset[str]
    guesses: Sequence[str] = ()
    per_file_ignores: Mapping[str, Collection[str]] = field(default_factory=dict)


def parse(text: str | None, ruff: Ruff, root: str, option: str) -> list[str]:
    """The selectors that a user typed."""
    typed = [word.upper() for word in re.findall(r"[^\s,]+", text or "")]
    for selector in typed:
        if not _is_selectable(selector, ruff, root):
            raise UserError(
                f"{option} {selector}: ruff {ruff.version} has no such rule",
                "`ruff linter` lists the families, and `ruff rule --all` the rules.",
            )
    return typed


def _is_selectable(selector: str, ruff: Ruff, root: str) -> bool:
    try:
        ruff.enabled_rules(root, "--isolated", f"--select={selector}")
    except UserError:
        return False
    return True


def drop_removed(editor: ConfigEditor, ruff: Ruff, root: str, stable: Collection[str]) -> list[str]:
    """Stop selecting rules that this version of ruff no longer has: it would refuse to run."""
    dropped = []
    for option in ("lint.select", "lint.extend-select"):
        listed = [
            str(s) for s in editor.config.own(option) or [] if re.fullmatch(r"[A-Z\d]+", str(s))
        ]
        unknown = [s for s in listed if not selectors.expand([s], stable)]
        gone = [selector for selector in unknown if not _is_selectable(selector, ruff, root)]
        editor.remove(option, gone)
        dropped += gone
    return dropped


def fighting(rules: Collection[str], config: RuffConfig) -> frozenset[str]:
    multiline_banned = config.get("lint.flake8-implicit-str-concat.allow-multiline") is False
    joins = {"ISC002"} if multiline_banned and "ISC001" not in rules else set()
    return (FIGHT_THE_FORMATTER | joins).intersection(rules)


def explicitly_ignored(rules: Iterable[str], config: RuffConfig | None) -> frozenset[str]:
    """Those of `rules` that the team's own ruff config turns off by name."""
    lists = (
        [config.get(f"lint.{name}", []) for name in ("ignore", "extend-ignore")] if config else []
    )
    return selectors.expand([selector for listed in lists for selector in listed], list(rules))


def select_typed(editor: ConfigEditor, typed: Sequence[str]) -> None:
    """An ignore of the very same selector would win, so that goes."""
    for option in ("lint.ignore", "lint.extend-ignore"):
        editor.remove(option, typed)
    inherited = editor.config.base and editor.config.own("lint.select") is None
    on = editor.enabled() if inherited else ()
    editor.select([selector for selector in typed if not selectors.expand([selector], on)])


def write(editor: ConfigEditor, wanted: frozenset[str], typed: Sequence[str] = ()) -> None:
    """Make `wanted` the rules that are on. `typed` are selectors to write as they are."""
    if not typed and editor.enabled() - DORMANT == wanted - DORMANT:
        return
    universe = editor.enabled("--select=ALL")
    default = selectors.expand(selectors.DEFAULT, universe)
    beyond_default = selectors.expand(["E", "F"], wanted) - default
    if editor.config.own("lint.select") == [] and default <= wanted and not beyond_default:
        editor.select(selectors.DEFAULT)
    select_typed(editor, typed)
    if missing := wanted - editor.enabled():
        editor.select(selectors.spell(missing, universe - wanted - DORMANT))
    enabled = editor.enabled()
    if unreached := wanted - enabled:  # a longer prefix is ignored, or a convention leaves them out
        editor.select(sorted(unreached))
    if surplus := enabled - wanted - DORMANT:
        # An ignore of the same length wins over a select, so whole codes always work.
        editor.ignore(sorted(surplus))


def write_per_file(
    editor: ConfigEditor,
    linters: Sequence[Linter],
    linted: Collection[str],
    on: frozenset[str],
    nested: Sequence[str],
) -> None:
    """Turn each rule off for the files that nothing asked it for."""
    directory = editor.config.directory
    askers: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for rule in on - DORMANT:
        if indexes := tuple(n for n, linter in enumerate(linters) if rule in linter.rules):
            askers[indexes].add(rule)
    ignores: dict[str, set[str]] = defaultdict(set)
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for indexes, rules in sorted(askers.items()):
        group = [linters[index] for index in indexes]
        inside = {path for linter in group for path in linter.files if path in linted}
        outside = [path for path in linted if path not in inside]
        guesses = (guess for linter in group for guess in linter.guesses)
        for pattern in cover(
            directory, outside, inside, _taken_by_none(group), Hints(guesses, nested)
        ):
            ignores[pattern] |= rules
            reasons[pattern] |= dict.fromkeys(linter.name for linter in group)
    for index, linter in enumerate(linters):
        earlier = {
            rule for other in linters[:index] if other.name != linter.name for rule in other.rules
        }
        for pattern, listed in linter.per_file_ignores.items():
            if (own := rebased(pattern, directory)) and (rules := set(listed) & (on - earlier)):
                ignores[own] |= rules
    for pattern, rules in ignores.items():
        reason = f"{' and '.join(reasons[pattern])} skipped these" if pattern in reasons else ""
        editor.ignore_in(pattern, selectors.spell_exactly(rules, on - DORMANT), reason)


def _taken_by_none(linters: Sequence[Linter]) -> Callable[[str], bool]:
    return lambda path: not any(linter.takes(path) for linter in linters)


def write_external(editor: ConfigEditor, codes: Iterable[str], known: Collection[str]) -> None:
    """Name other tools' codes, or ruff would warn about their `noqa` comments and strip them."""
    inherited = editor.config.get("lint.external", [])
    wanted = sorted(code for code in codes if code not in known)
    new = [c for c in wanted if not any(c.startswith(p) for p in [*inherited, *wanted] if p != c)]
    if set(new) - set(inherited):
        editor.extend("lint.external", [*inherited, *new])
