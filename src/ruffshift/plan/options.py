"""Writing a zone's width, target version, and the options that the old tools' settings became."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ruffshift.config import globs, ini, toml
from ruffshift.config.reading import read_text
from ruffshift.config.ruff_config import DEFAULT_WIDTH, RuffConfig
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.settings import Outcome, approximated, carried, unnecessary
from ruffshift.legacy.tool import PythonVersion, Role, RuffEquivalent, python_version
from ruffshift.model import LONG_LINE
from ruffshift.paths import ancestors, join, name_of, relative_to, within
from ruffshift.plan.decide import Plan
from ruffshift.plan.files import OLDEST_TARGET, as_target
from ruffshift.plan.kept_tools import with_role
from ruffshift.plan.zones import Zone
from ruffshift.source.imports import imported_packages
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.tree import Tree

_WIDTH = "line-length"
_LINT_WIDTH = "lint.pycodestyle.max-line-length"
_MAX_WIDTH = 320
_IN_SETUP_PY = re.compile(r"""python_requires["']?\s*[=:]\s*["']?([<>=~!][^"'\r\n#]*)""")
_FIRST_PARTY = "lint.isort.known-first-party"
_THIRD_PARTY = "lint.isort.known-third-party"
_ADDED_TO = (_FIRST_PARTY, _THIRD_PARTY)  # where the team has a list too
_PLACING_OPTIONS = ("lint.isort.known-", "lint.isort.sections.", "lint.isort.extra-")
_NEVER_IMPORTED = frozenset(["setup", "conftest", "noxfile", "src"])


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

        width = min(self._choose_width(uses), _MAX_WIDTH)
        if width != self._editor.config.get(_WIDTH):
            self._editor.set(_WIDTH, width)

        linters = [use for use in uses if LONG_LINE in use.equivalent.rules]
        # A run that does not govern, such as a second one that only warns, may have the rule.
        others = [use for use in with_role(self._zone.uses, Role.LINT) if use not in uses]
        if not linters:
            linters = [use for use in others if LONG_LINE in use.equivalent.rules]
        limits = [use.equivalent.width or 0 for use in linters]
        if LONG_LINE in ruffs_rules and self._was(_WIDTH) is None:
            limits.append(DEFAULT_WIDTH)
        strictest = min(limits, default=0)
        limit = min(max(strictest, width), _MAX_WIDTH)
        if self._was(_LINT_WIDTH) is not None:
            limit = self._was(_LINT_WIDTH)
        elif limit != self._editor.config.get(_LINT_WIDTH, width):
            self._editor.set(_LINT_WIDTH, limit)

        written = _LINT_WIDTH if self._editor.config.get(_LINT_WIDTH) else _WIDTH
        for use in [*uses, *others]:
            self._compare(use, _WIDTH, use.equivalent.width, width)
            if use.equivalent.width not in (None, limit):
                self._revise(use, _LINT_WIDTH, approximated(f"{written} is {limit}", written))
            elif written == _WIDTH:
                self._revise(use, _LINT_WIDTH, carried(_WIDTH))
            if use.tool.role is Role.LINT and LONG_LINE not in use.equivalent.rules:
                self._revise(use, _LINT_WIDTH, unnecessary("long lines were not reported"))

    def _choose_width(self, uses: Sequence[ToolUse]) -> int:
        if self._plan.options.line_length:
            return self._plan.options.line_length
        if self._was(_WIDTH):
            return int(self._was(_WIDTH))
        if self._plan.existing.formatted & self._zone.files:
            return DEFAULT_WIDTH
        for use in uses:
            if use.equivalent.width:
                return use.equivalent.width
        return self._editor.config.width

    def write_target(self, tree: Tree, files: Collection[str]) -> None:
        """Unwritten, it would be a recent Python, and ruff would rewrite code for that."""
        directory = self._zone.directory
        needs = {p: version for p, version in self._plan.files.needs_python.items() if p in files}
        target = python_version(str(self._was("target-version")))
        if target is None:
            target = _declared_python(tree, directory)
        if target is None:
            told = [use.equivalent.python for use in self._zone.governing_uses]
            oldest_told = min(filter(None, told), default=OLDEST_TARGET)
            target = max(OLDEST_TARGET, oldest_told, *needs.values())
        if self._editor.config.get("target-version") != as_target(target):
            self._editor.set("target-version", as_target(target))

        is_listed = globs.matcher(self._editor.config.get("per-file-target-version", {}))
        for path, version in sorted(needs.items()):
            own_path = relative_to(path, directory)
            if version > target and not is_listed(own_path):
                pattern = globs.exactly(own_path)
                self._editor.set_entry("per-file-target-version", pattern, as_target(version))

    def write_carried(self, tree: Tree, inherited: Mapping[str, Any]) -> None:
        """`inherited` is what was carried into the config that this one extends."""
        wanted = self._wanted(tree)
        resets = {}
        for option in inherited:
            if option not in wanted and self._defaults.get(option) is not None:
                resets[option] = self._defaults[option]
        for option, value in (resets | wanted).items():
            if option in _ADDED_TO and self._editor.config.own(option) is not None:
                self._editor.extend(option, value)
            elif self._was(option) is None:
                self.carried[option] = value
                if value != self._is_now(option):
                    self._editor.set(option, value)
        for use in self._zone.uses:
            for option, value in use.equivalent.options.items():
                if option not in (*_ADDED_TO, "src"):
                    self._compare(use, option, value, self._is_now(option))

    def _wanted(self, tree: Tree) -> dict[str, Any]:
        wanted: dict[str, Any] = {}
        for use in self._zone.governing_uses:
            own = use.equivalent.options
            if use.tool.role is Role.SORT:
                files = use.files & self._zone.files
                own = _with_first_party(use.equivalent, self._editor.config, tree, files)
            wanted = {**own, **wanted}  # the earlier tool wins
        if "src" in wanted:
            wanted["src"] = [relative_to(r, self._zone.directory) or "." for r in wanted["src"]]
        # The sorter and the quote rules must agree with the formatter.
        skips_commas = "format.skip-magic-trailing-comma"
        if wanted.get(skips_commas) or self._was(skips_commas):
            wanted["lint.isort.split-on-trailing-comma"] = False
        if quotes := self._was("lint.flake8-quotes.inline-quotes"):
            wanted.setdefault("format.quote-style", quotes)
        return wanted

    def _compare(self, use: ToolUse, option: str, wanted: Any, actual: Any) -> None:
        if wanted is not None and wanted != actual:
            self._revise(use, option, approximated(f"{option} is {toml.render(actual)}", option))

    def _revise(self, use: ToolUse, option: str, outcome: Outcome) -> None:
        for name in use.settings.given:
            if use.tool.outcome(name).option == option:
                self.revised.setdefault(use, {})[name] = outcome


def _declared_python(tree: Tree, directory: str) -> PythonVersion | None:
    """The oldest that the project supports, from the nearest project file that says."""
    for folder in ancestors(join(directory, "file")):
        for specifiers in _ranges_in(tree, folder):
            if version := _oldest(specifiers):
                return version
    return None


def _ranges_in(tree: Tree, folder: str) -> Iterator[str]:
    path = join(folder, "pyproject.toml")
    data = toml.parse(read_text(tree.read, path) or "", path)
    yield str(toml.lookup(data, ("project", "requires-python"), ""))

    poetry = str(toml.lookup(data, ("tool", "poetry", "dependencies", "python"), ""))
    first_choice = poetry.split("|")[0].strip()
    yield re.sub(r"^[\^~](?!=)|^(?=\d)", ">=", first_choice)

    setup_cfg = (tree.read(join(folder, "setup.cfg")) or b"").decode(errors="replace")
    for section in ini.parse_if_valid(setup_cfg).values():
        yield section.get("python_requires", "").strip("\"'")

    # It is read as text, and never run.
    setup_py = (tree.read(join(folder, "setup.py")) or b"").decode(errors="replace")
    yield from _IN_SETUP_PY.findall(setup_py)


def _oldest(specifiers: str) -> PythonVersion | None:
    try:
        allowed = SpecifierSet(specifiers)
    except InvalidSpecifier:
        return None
    if not allowed:
        return None
    for minor in range(OLDEST_TARGET[1], 40):
        if f"3.{minor}.0" in allowed or f"3.{minor}.99" in allowed:
            return (3, minor)
    return None


def _with_first_party(
    sorter: RuffEquivalent, config: RuffConfig, tree: Tree, files: Collection[str]
) -> dict[str, Any]:
    """The sorter's options, with the modules that it would have detected spelled out.

    Every version of ruff then groups the imports as isort did.
    """
    result = dict(sorter.options)
    placed = []
    for option, names in result.items():
        if option.startswith(_PLACING_OPTIONS):
            placed += names
    is_placed = globs.matcher(placed)

    def unplaced(names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if not is_placed(name))

    detected = _modules(tree, sorter.source_roots)
    result[_FIRST_PARTY] = result.get(_FIRST_PARTY, []) + unplaced(detected)

    # Ruff's own `src` can name a directory that isort never looked in.
    ruffs_roots = [join(config.directory, root) for root in config.get("src", [".", "src"])]
    if surplus := unplaced(_modules(tree, ruffs_roots) - detected):
        imported: set[str] = set()
        for path in files:
            imported.update(imported_packages(tree.read(path) or b""))
        result[_THIRD_PARTY] = result.get(_THIRD_PARTY, []) + sorted(imported.intersection(surplus))

    # Ruff also takes the importing file's own package for first-party, wherever that is.
    if unplaced(_self_importing_packages(tree, files) - detected):
        result["lint.isort.detect-same-package"] = False
    return {option: value for option, value in result.items() if value != []}


def _modules(tree: Tree, roots: Collection[str]) -> set[str]:
    names = set()
    for root in roots:
        for path in tree.paths:
            if path.endswith(".py") and within(path, root):
                names.add(relative_to(path, root).partition("/")[0].removesuffix(".py"))
    importable = {name for name in names if name.isidentifier() and not name.startswith("__")}
    return importable - sys.stdlib_module_names - _NEVER_IMPORTED


def _self_importing_packages(tree: Tree, files: Iterable[str]) -> set[str]:
    """The top-level packages, away from the root, that one of their own files imports by name."""
    names: set[str] = set()
    for path in files:
        package = ""
        for directory in ancestors(path):
            if f"{directory}/__init__.py" not in tree.paths:
                break
            package = directory
        name = name_of(package)
        if (
            "/" in package
            and name not in names
            and name in imported_packages(tree.read(path) or b"")
        ):
            names.add(name)
    return names
