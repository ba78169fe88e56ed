"""Writing a zone's width, target version, and the options that the old tools' settings became."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruffshift.config import globs, toml
from ruffshift.config.ruff_config import DEFAULT_WIDTH, RuffConfig
from ruffshift.legacy import tool
from ruffshift.legacy.discover import Use
from ruffshift.legacy.tool import Role, approximated, unnecessary
from ruffshift.paths import relative_to
from ruffshift.plan import first_party, python_version
from ruffshift.plan.survey import OLDEST_TARGET, Survey
from ruffshift.plan.zones import Zone
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.sandbox import Sandbox

_WIDTH, _LINT_WIDTH = "line-length", "lint.pycodestyle.max-line-length"
_MAX_WIDTH = 320
_ADD_UP = ("lint.isort.known-first-party", "lint.isort.known-third-party")


@dataclass
class Options:
    """One zone's options. `before` is the config that governed it, whose settings stay."""

    zone: Zone
    editor: ConfigEditor
    before: RuffConfig | None
    defaults: Mapping[str, Any]
    written: dict[str, Any] = field(default_factory=dict)

    def _was(self, option: str) -> Any:
        return self.before.get(option) if self.before else None

    def write_width(
        self, chosen: int | None, kept: Sequence[Use], ruff_formatted: bool, checked_width: bool
    ) -> None:
        """`checked_width` says that ruff was already reporting long lines here."""
        uses = [*(use for use in kept if use.tool.role is Role.FORMAT), *self.zone.leaders]
        by_role = sorted(uses, key=lambda use: list(Role).index(use.tool.role))
        old = next((use.reading.width for use in by_role if use.reading.width), None)
        inherited = self.editor.config.get(_WIDTH)
        ruffs = self._was(_WIDTH) or (DEFAULT_WIDTH if ruff_formatted else None)
        width = min(chosen or ruffs or old or inherited or DEFAULT_WIDTH, _MAX_WIDTH)
        if width != inherited:
            self.editor.set(_WIDTH, width)
        linters = [use for use in by_role if "E501" in use.reading.rules]
        limits = [use.reading.width or 0 for use in linters]
        if checked_width and self._was(_WIDTH) is None:
            limits.append(DEFAULT_WIDTH)
        limit = min(max(min(limits, default=0), width), _MAX_WIDTH)
        if self._was(_LINT_WIDTH) is None and limit != self.editor.config.get(_LINT_WIDTH, width):
            self.editor.set(_LINT_WIDTH, limit)
        for use in by_role:
            self._account(use, _WIDTH, use.reading.width, width)
            self._account(use, _LINT_WIDTH, use.reading.width, self._was(_LINT_WIDTH) or limit)
            if use.tool.role is Role.LINT and use not in linters:
                self._mark(use, _LINT_WIDTH, unnecessary("long lines were not reported"))

    def write_target(self, sandbox: Sandbox, survey: Survey, files: Collection[str]) -> None:
        """Unwritten, it would be a recent Python, and ruff would rewrite code for that."""
        needs = {path: v for path, v in survey.needs_python.items() if path in files}
        told = [use.reading.python for use in self.zone.leaders if use.reading.python]
        target = (
            tool.python_version(str(self._was("target-version")))
            or python_version.declared(sandbox.read, self.zone.directory)
            or max([min(told, default=OLDEST_TARGET), OLDEST_TARGET, *needs.values()])
        )
        if self.editor.config.get("target-version") != python_version.spelled(target):
            self.editor.set("target-version", python_version.spelled(target))
        newer = {
            globs.exactly(relative_to(path, self.zone.directory)): python_version.spelled(version)
            for path, version in sorted(needs.items())
            if version > target
        }
        present = self.editor.config.get("per-file-target-version", {})
        is_listed = globs.matcher(present)
        for pattern, version in newer.items():
            if not is_listed(pattern[2:]):
                self.editor.set_entry("per-file-target-version", pattern, version)

    def write_carried(self, sandbox: Sandbox, inherited: Mapping[str, Any]) -> None:
        """`inherited` is what we wrote in the config that this one extends."""
        wanted: dict[str, Any] = {}
        for use in self.zone.leaders:
            own = use.reading.options
            if use.tool.role is Role.SORT:
                files = use.files & self.zone.files
                own = first_party.options(use.reading, self.editor.config, sandbox, files)
            wanted = own | wanted
        if "src" in wanted:
            wanted["src"] = [relative_to(r, self.zone.directory) or "." for r in wanted["src"]]
        self._agree_with_formatter(wanted)
        resets = {
            o: self.defaults[o]
            for o in inherited
            if o not in wanted and self.defaults.get(o) is not None
        }
        for option, value in (resets | wanted).items():
            if option in _ADD_UP and self.editor.config.own(option) is not None:
                self.editor.extend(option, value)
            elif self._was(option) is None:
                self.written[option] = value
                if value != self.editor.config.get(option, self.defaults.get(option)):
                    self.editor.set(option, value)
        for use in self.zone.uses:
            for option, value in use.reading.options.items():
                if option not in (*_ADD_UP, "src"):
                    actual = self.editor.config.get(option, self.defaults.get(option))
                    self._account(use, option, value, actual)

    def _agree_with_formatter(self, wanted: dict[str, Any]) -> None:
        skips_commas = "format.skip-magic-trailing-comma"
        if wanted.get(skips_commas) or self._was(skips_commas):
            wanted["lint.isort.split-on-trailing-comma"] = False
        if quotes := self._was("lint.flake8-quotes.inline-quotes"):
            wanted.setdefault("format.quote-style", quotes)

    def _account(self, use: Use, option: str, value: Any, actual: Any) -> None:
        if value != actual and value is not None:
            self._mark(use, option, approximated(f"{option} is {toml.render(actual)}", option))

    def _mark(self, use: Use, option: str, row: tool.Outcome) -> None:
        for name in use.values.given:
            if use.tool.row(name).option == option:
                use.reading.rows[name] = row
