"""Writing a zone's width, its quotes, and the options that the old tools' settings became."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ruffshift.config import toml
from ruffshift.config.ruff_config import DEFAULT_WIDTH, RuffConfig
from ruffshift.legacy.autopep8 import AUTOPEP8
from ruffshift.legacy.black import BLACK
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.invocation import RUFF_FORMAT
from ruffshift.legacy.settings import Outcome, approximated, carried, unnecessary
from ruffshift.legacy.tool import Role
from ruffshift.model import LINE_LENGTHS, LONG_LINE
from ruffshift.paths import relative_to
from ruffshift.plan import first_party, stages, team_comments
from ruffshift.plan.decide import Plan
from ruffshift.plan.flake8_runs import merged_options, only_warns
from ruffshift.plan.kept_tools import with_role
from ruffshift.plan.scope import ZoneScope
from ruffshift.plan.zones import Zone
from ruffshift.source.quotes import mostly_single
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.tree import Tree

_WIDTH = "line-length"
_INDENT = "indent-width"
_LINT_WIDTH = "lint.pycodestyle.max-line-length"
_QUOTES = "format.quote-style"
_SPLITS_ON_COMMA = "lint.isort.split-on-trailing-comma"
_WIDEST_REAL_LIMIT = 160  # a linter's wider one only turns the check off
_WIDTH_FOR_NO_LIMIT = 120
_FILES_TO_COUNT = 400  # for quotes; more would not change the answer
_REASONS = {
    _LINT_WIDTH: "for lines that the formatter cannot wrap",
    first_party.SAME_PACKAGE: "only the source roots hold first-party code",
    first_party.THIRD_PARTY: "even if a local folder has that name",
}


class OptionWriter:
    """`before` is the config that governed the zone, whose settings stay."""

    def __init__(
        self, plan: Plan, zone: Zone, editor: ConfigEditor, before: RuffConfig | None
    ) -> None:
        self._plan = plan
        self._zone = zone
        self._editor = editor
        self._before = before
        self._defaults = plan.ruff.option_defaults()
        self.found_single_quotes = False
        self.carried: dict[str, Any] = {}  # the options that came from the old tools
        self.revised: dict[ToolUse, dict[str, Outcome]] = {}  # settings that did not get their way

    def _was(self, option: str) -> Any:
        return self._before.get(option) if self._before else None

    def _is_now(self, option: str) -> Any:
        return self._editor.config.get(option, self._defaults.get(option))

    def write_width(self, ruffs_rules: Collection[str]) -> None:
        kept_formatters = with_role(self._plan.tools.kept, Role.FORMAT)
        uses = [use for use in kept_formatters if use.files & self._zone.files]
        for role in Role:
            uses += with_role(self._zone.governing_uses, role)

        width = min(self._choose_width(uses, ruffs_rules), max(LINE_LENGTHS))
        if width != self._editor.config.width:
            self._set(_WIDTH, width)
        for use in with_role(self._zone.governing_uses, Role.FORMAT)[:1]:
            indent = use.equivalent.options.get(_INDENT)
            if self._was(_INDENT) is None and indent not in (None, self._is_now(_INDENT)):
                self._set(_INDENT, indent)
        self._write_limit(uses, width, ruffs_rules)

    def _write_limit(
        self, uses: Sequence[ToolUse], width: int, ruffs_rules: Collection[str]
    ) -> None:
        """The length past which the linter reports a line."""
        linters = [use for use in uses if LONG_LINE in use.equivalent.rules]
        # A run that does not govern, such as a second one that only warns, may have the rule.
        others = [use for use in with_role(self._zone.uses, Role.LINT) if use not in uses]
        limiting = [use for use in others if LONG_LINE in use.equivalent.rules]
        gates = [use for use in limiting if not only_warns(use)]
        if linters:
            checked = linters[0].files & self._zone.files
            linters += [use for use in gates if checked <= use.files]
        else:
            linters = gates or limiting
        limits = [use.equivalent.width or 0 for use in linters]
        # A command may select the rule too, so a limit that was written stays in any case.
        if LONG_LINE in ruffs_rules or (self._was(_WIDTH) and not limits):
            limits.append(self._was(_WIDTH) or DEFAULT_WIDTH)
        strictest = min(limits, default=0)
        limit = min(max(strictest, width), max(LINE_LENGTHS))
        if self._was(_LINT_WIDTH) is not None:
            limit = self._was(_LINT_WIDTH)
        elif limit != self._editor.config.get(_LINT_WIDTH, width):
            self._set(_LINT_WIDTH, limit)

        written = _LINT_WIDTH if self._editor.config.get(_LINT_WIDTH) else _WIDTH
        for use in [*uses, *others]:
            self._compare(use, _WIDTH, use.equivalent.width, width)
            if use.equivalent.width not in (None, limit):
                self._revise(use, _LINT_WIDTH, self._is_instead(written, limit))
            elif written == _WIDTH:
                self._revise(use, _LINT_WIDTH, carried(_WIDTH))
            if use.tool.role is Role.LINT and LONG_LINE not in use.equivalent.rules:
                self._revise(use, _LINT_WIDTH, unnecessary("long lines were not reported"))

    def _choose_width(self, uses: Sequence[ToolUse], ruffs_rules: Collection[str]) -> int:
        if self._plan.options.line_length:
            return self._plan.options.line_length
        if self._was_formatted():
            return int(self._was(_WIDTH) or DEFAULT_WIDTH)
        if limit := self._was(_WIDTH):
            theirs = _width_of_code(uses) or limit
            if theirs > limit and LONG_LINE in ruffs_rules:
                return int(limit)  # the code has kept to it
            # One column, as from 79 to 80, is not worth a change.
            return int(theirs if abs(theirs - limit) > 1 else limit)
        for use in uses:
            width = use.equivalent.width
            if width and width > _WIDEST_REAL_LIMIT and use.tool.role is Role.LINT:
                return _WIDTH_FOR_NO_LIMIT
            if width:
                return width
        return self._editor.config.width

    def write_carried(self, tree: Tree, scope: ZoneScope, inherited: Mapping[str, Any]) -> None:
        """`inherited` is what was carried into the config that this one extends."""
        wanted = self._wanted(tree, scope)
        resets = {}
        for option in inherited:
            is_needed = option in wanted or not self._is_read(option, scope)
            if not is_needed and self._defaults.get(option) is not None:
                resets[option] = self._defaults[option]
        if self._plan.options.quote_style and self._was(_QUOTES):
            self._editor.set(_QUOTES, self._plan.options.quote_style)
        for option, value in (resets | wanted).items():
            if option in first_party.LISTS and self._editor.config.own(option) is not None:
                self._editor.extend(option, value)
            elif self._was(option) is None:
                self.carried[option] = value
                if value != self._is_now(option):
                    self._set(option, value)
        for use in self._zone.uses:
            for option, value in use.equivalent.options.items():
                if not self._is_read(option, scope):
                    self._revise(use, option, unnecessary("no rule that is on reads it"))
                elif option in first_party.LISTS and not self._is_now(option):
                    self._revise(use, option, unnecessary("ruff places the imports so by itself"))
                elif option not in (*first_party.LISTS, "src"):
                    self._compare(use, option, value, self._is_now(option))

    def _set(self, option: str, value: Any) -> None:
        uses = self._zone.governing_uses
        comment = team_comments.on_option(uses, option, value)
        if option == _WIDTH and not comment:  # it is the linter's limit too, if they are equal
            comment = team_comments.on_option(uses, _LINT_WIDTH, value)
        self._editor.set(option, value, comment or _REASONS.get(option, ""))

    def _is_read(self, option: str, scope: ZoneScope) -> bool:
        """False for the option of a plugin whose rules are all off."""
        step, table, *_ = f"{option}.".split(".")
        prefix = step == "lint" and self._plan.ruff.linters().get(table)
        if not prefix:
            return True
        return any(rule.startswith(prefix) for linter in scope.linters for rule in linter.rules)

    def _wanted(self, tree: Tree, scope: ZoneScope) -> dict[str, Any]:
        wanted: dict[str, Any] = {}
        for use in self._zone.governing_uses:
            own = use.equivalent.options
            if use.tool.role is Role.SORT:
                files = use.files & self._zone.files
                config = self._editor.config
                own = first_party.placing_options(
                    use.equivalent, files, config, self._before, tree, self._plan.repo
                )
            wanted = {**own, **wanted}  # the earlier tool wins
        wanted = merged_options(self._zone.uses, self._zone.files, wanted)
        if "src" in wanted:
            wanted["src"] = [relative_to(r, self._zone.directory) or "." for r in wanted["src"]]
        # The sorter must agree with the formatter.
        skips_commas = "format.skip-magic-trailing-comma"
        if wanted.get(skips_commas) or self._was(skips_commas):
            wanted[_SPLITS_ON_COMMA] = False
        if wanted.get(_QUOTES) == "preserve":  # black left the quotes to another tool
            for use in self._zone.governing_uses:
                if use.tool is not BLACK:
                    wanted[_QUOTES] = use.equivalent.options.get(_QUOTES, wanted[_QUOTES])
        if quotes := self._plan.options.quote_style or wanted.get(_QUOTES):
            wanted[_QUOTES] = quotes
        elif scope.formatting.files and self._was(_QUOTES) is None:
            wanted[_QUOTES] = self._choose_quotes(tree, scope)
        return {option: value for option, value in wanted.items() if self._is_read(option, scope)}

    def _choose_quotes(self, tree: Tree, scope: ZoneScope) -> str:
        """What was enforced, or else what changes the fewest lines."""
        if quotes := self._was("lint.flake8-quotes.inline-quotes"):
            return str(quotes)
        files = scope.formatting.files
        uses = [*self._plan.tools.replaced, *self._plan.tools.kept]
        blacks = [use for use in uses if use.tool is BLACK and use.files & files]
        if blacks:
            return str(blacks[0].equivalent.options.get(_QUOTES, "double"))
        ruffs = [linter.rules for linter in scope.linters if linter.name == "ruff"]
        if any("Q000" in rules for rules in ruffs) or self._was_formatted():
            return "double"
        if earlier := self._plan.options.earlier_quotes.get(self._zone.directory):
            return earlier
        code = sorted(path for path in files if not path.endswith((".md", ".ipynb")))
        sample = code[:: len(code) // _FILES_TO_COUNT + 1]
        self.found_single_quotes = mostly_single(tree.read(path) or b"" for path in sample)
        return "single" if self.found_single_quotes else "double"

    def _was_formatted(self) -> bool:
        """Whether ruff formats here already, so that what its config leaves out is its default."""
        existing = self._plan.existing
        is_later_stage = stages.done_so_far(existing.configs.for_directory("")) is not None
        if is_later_stage or not existing.formatted.isdisjoint(self._zone.files):
            return True
        commands = [call for call in self._plan.calls.ruff_commands if call.tool == RUFF_FORMAT]
        if not (commands and self._before):
            return False
        taken = [path for path in self._zone.files if any(call.takes(path) for call in commands)]
        return len(taken) * 2 > len(self._zone.files)

    def _compare(self, use: ToolUse, option: str, wanted: Any, actual: Any) -> None:
        if wanted is not None and wanted != actual:
            self._revise(use, option, self._is_instead(option, actual))

    def _is_instead(self, option: str, actual: Any) -> Outcome:
        where = f" in {self._editor.path}" if self._zone.directory else ""
        return approximated(f"{option} is {toml.render(actual)}{where}", option)

    def _revise(self, use: ToolUse, option: str, outcome: Outcome) -> None:
        for name in use.settings.given:
            if use.outcome(name).option == option:
                self.revised.setdefault(use, {})[name] = outcome


def _width_of_code(uses: Sequence[ToolUse]) -> int | None:
    """That of a formatter in use. Autopep8 leaves most lines as they are, and so does not count."""
    for use in with_role(uses, Role.FORMAT):
        if use.files and not use.is_only_config and use.tool is not AUTOPEP8:
            return use.equivalent.width
    return None
