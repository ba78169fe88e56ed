"""Writing a zone's rules, so that each file is checked for what it was checked for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.plan import selectors
from ruffshift.plan.target import as_ruff_reads
from ruffshift.ruff import Ruff
from ruffshift.wording import listed
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.tree import Tree

FORMATTERS_JOB = "the formatter's job"
_OBVIOUS = re.compile(r"[EWFI]\d*")
_DESCRIPTIONS = {
    "B0": "flake8-bugbear, less its opinionated B9",
    "E": "pycodestyle errors",
    "E4": "pycodestyle errors in imports",
    "E7": "pycodestyle errors in statements",
    "E9": "files that cannot be read",
    "N8": "pep8-naming, less ruff's own N999",
    "W": "pycodestyle warnings",
}
# Where both of a pair are selected, ruff turns the first off, and warns on every run.
_OVERRULED_BY = {"D203": "D211", "D213": "D212"}
# These report nothing without that option.
_NEEDS_OPTION = {
    "I002": "lint.isort.required-imports",
    "TID251": "lint.flake8-tidy-imports.banned-api",
    "TID253": "lint.flake8-tidy-imports.banned-module-level-imports",
    "W505": "lint.pycodestyle.max-doc-length",
}
# For an older Python, these report nothing, or only what pyupgrade rewrites for any version.
_NEEDS_PYTHON = {
    "UP011": (3, 8),
    **dict.fromkeys(["UP006", "UP033", "UP035"], (3, 9)),
    **dict.fromkeys(["UP007", "UP045"], (3, 10)),
    **dict.fromkeys(["UP017", "UP042", "UP044"], (3, 11)),
    **dict.fromkeys(["UP040", "UP046", "UP047", "UP049"], (3, 12)),
    "UP043": (3, 13),
}
_CONFLICTING = (
    *("E111", "E114", "E117", "D203"),
    *("Q000", "Q001", "Q002", "Q003", "Q004", "COM812", "COM819"),
)


def conflicting_with_formatter(rules: frozenset[str], config: RuffConfig) -> frozenset[str]:
    conflicting = set(_CONFLICTING)
    if config.get("format.indent-style") == "tab":
        conflicting.update(["W191", "D206"])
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


def inert(config: RuffConfig, tree: Tree, ruff: Ruff) -> frozenset[str]:
    """The rules that add no check under a config, so that a prefix may take them in."""
    rules = {rule for rule, option in _NEEDS_OPTION.items() if not config.get(option)}
    target = as_ruff_reads(tree, config, ruff)
    if target and not config.get("per-file-target-version"):
        rules.update(rule for rule, python in _NEEDS_PYTHON.items() if target < python)
    return frozenset(rules)


def overruled(editor: ConfigEditor, *options: str) -> frozenset[str]:
    """The rules that are selected, and that ruff turns off with a warning."""
    enabled = editor.enabled(*options)
    if enabled.isdisjoint(_OVERRULED_BY.values()):
        return frozenset()
    return editor.enabled(*options, f"--ignore={','.join(_OVERRULED_BY.values())}") - enabled


class RuleWriter:
    """What a config turns on is ruff's to say, so it is asked again after each edit."""

    def __init__(self, editor: ConfigEditor, ruff: Ruff, tree: Tree) -> None:
        self._editor = editor
        self._ruff = ruff
        self.inert = inert(editor.config, tree, ruff)

    def write(
        self, wanted: frozenset[str], typed: Sequence[str], reasons: Mapping[str, str], is_new: bool
    ) -> None:
        """Make `wanted` the rules that are on. `typed` are selectors to write as they are."""
        editor = self._editor
        harmless = self.inert.difference(reasons)
        if not typed and (editor.enabled() ^ wanted) <= harmless:
            return
        universe = editor.enabled("--select=ALL") | overruled(editor, "--select=ALL")
        unwanted = universe - wanted - harmless
        inherited = selectors.spell_exactly(editor.enabled() & unwanted, wanted)
        if (
            is_new
            and editor.config.base
            and len(inherited) > len(selectors.spell(wanted, unwanted))
        ):
            editor.set("lint.select", [])  # starting afresh is shorter
        default = selectors.expand(selectors.DEFAULT, universe)
        chosen = []
        if editor.config.own("lint.select") == [] and selectors.expand("EF", wanted) == default:
            chosen = selectors.DEFAULT
        given = selectors.rules_of([*chosen, *typed], self._ruff)
        missing = wanted - editor.enabled() - given
        self._select([*chosen, *selectors.spell(missing, unwanted)])
        self.select_typed(typed)
        self.ignore((editor.enabled() | overruled(editor)) & unwanted, reasons)
        # An ignore of the same length wins over a select, so whole codes always work.
        editor.ignore(sorted(editor.enabled() & unwanted))
        # A longer prefix is ignored, or a convention leaves them out.
        self._select(sorted(wanted - editor.enabled()))

    def select_typed(self, typed: Sequence[str]) -> None:
        """An ignore of the very same selector would win, so that goes."""
        editor = self._editor
        if not typed:
            return
        names = [rule.name for code, rule in self._ruff.rules().items() if code in typed]
        for option in ("lint.ignore", "lint.extend-ignore"):
            had_items = editor.config.own(option)
            editor.remove(option, [*typed, *names])
            if had_items and not editor.config.own(option):
                editor.delete(option)
        if editor.config.own("lint.select") == []:  # its comment says why it was empty
            editor.delete("lint.select")
            editor.set("lint.select", list(typed))
        enabled = editor.enabled()
        if editor.config.base and editor.config.own("lint.select") is None:
            typed = [selector for selector in typed if not selectors.expand([selector], enabled)]
        editor.select([selector for selector in typed if selector not in enabled])

    def _select(self, chosen: Sequence[str]) -> None:
        """Once one needs a comment, each has a line of its own, and so each gets one."""
        chosen = [selectors.as_usual(selector, self._ruff) for selector in chosen]
        if all(map(_OBVIOUS.fullmatch, chosen)):
            self._editor.select(chosen)
            return
        for selector in chosen:
            self._editor.select([selector], self._describe(selector))

    def _describe(self, selector: str) -> str:
        rules, stable = self._ruff.rules(), self._ruff.stable_rules()
        if selector in rules:
            return rules[selector].name
        if selector in _DESCRIPTIONS:
            return _DESCRIPTIONS[selector]
        members = selectors.expand([selector], stable)
        linters = sorted({rules[code].linter for code in members})
        if any(rules[code].linter in linters for code in stable.difference(members)):
            return f"the part of {', '.join(linters)} that was on"
        return ", ".join(linters)

    def ignore(self, codes: Collection[str], reasons: Mapping[str, str]) -> None:
        by_reason = defaultdict(set)
        for code in codes:
            reason = reasons.get(code, "")
            if code in _OVERRULED_BY and not reason:
                reason = f"the opposite of {_OVERRULED_BY[code]}"
            by_reason[reason].add(code)
        rules = self._ruff.rules()
        known = self._ruff.stable_rules() | self._editor.enabled() | set(_OVERRULED_BY)
        comments = {}
        for reason, group in by_reason.items():
            for selector in selectors.spell_exactly(group, known - group):
                names = [rules[code].name for code in sorted(selectors.expand([selector], group))]
                comments[selector] = reason or listed(names, most=1)
        for comment, run in groupby(sorted(comments), key=comments.__getitem__):
            # One that stands above its code is said once for all that follow.
            if "\n" in comment:
                self._editor.ignore(list(run), comment)
                continue
            for selector in run:
                self._editor.ignore([selector], comment)


def write_external(editor: ConfigEditor, codes: Iterable[str], known: Collection[str]) -> None:
    """Name other tools' codes, or ruff would warn about their `noqa` comments and strip them."""
    inherited = editor.config.get("lint.external", [])
    foreign = [
        code for code in codes if code not in known and not code.startswith(tuple(inherited))
    ]
    prefixes = set()
    for code in foreign:
        letters = len(code.rstrip("0123456789"))
        starts = [code[:length] for length in range(letters, len(code))]
        free = [start for start in starts if not any(each.startswith(start) for each in known)]
        prefixes.add([*free, code][0])
    if prefixes:
        comment = "other tools' codes in noqa comments"
        if editor.config.own("lint.external") is None:
            editor.set("lint.external", [*inherited, *sorted(prefixes)], comment)
        else:
            editor.extend("lint.external", sorted(prefixes))
