"""Finding which old tools a repository uses, on which files, and with which settings."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ruffshift.config.arguments import Arguments
from ruffshift.config.reading import text_of
from ruffshift.legacy import TOOLS, sections
from ruffshift.legacy.flake8 import FLAKE8
from ruffshift.legacy.invocation import Calls, Invocation
from ruffshift.legacy.offered import OfferedFiles
from ruffshift.legacy.pydocstyle import PYDOCSTYLE
from ruffshift.legacy.sections import Section
from ruffshift.legacy.settings import (
    NEWEST,
    Fate,
    Outcome,
    Setting,
    ToolSettings,
    Version,
    unnecessary,
)
from ruffshift.legacy.tool import Role, RuffEquivalent, Tool
from ruffshift.model import UserError
from ruffshift.paths import (
    join,
    parent,
    within,
    within_any,
)
from ruffshift.ruff import Ruff, release
from ruffshift.workspace.tree import Tree

# Where a tool may be run in a way that no invocation shows.
_MAY_RUN_A_TOOL = re.compile(r"contributing|makefile|jenkinsfile|\.(sh|ya?ml|toml)$", re.I)
_OFF = ("", "false", "none")


@dataclass(frozen=True, eq=False)
class ToolUse:
    """One tool, with one set of settings, on some files."""

    tool: Tool
    invocation: Invocation | None  # None if only a config or a dependency shows that it is used
    config: Sequence[Section]  # the sections that it reads
    shadowed: Sequence[Section]  # present, and never read
    settings: ToolSettings
    equivalent: RuffEquivalent
    files: frozenset[str]
    takes: Callable[[str], bool]  # also answers for a file that does not exist yet
    skip_globs: Sequence[str]  # guesses at patterns for what it leaves alone
    guessed: frozenset[str] = frozenset()  # the files that only a list which was not read gives it
    is_only_config: bool = False  # nothing installs the tool, or speaks of running it

    def outcome(self, name: str) -> Outcome:
        if name in self.equivalent.outcomes:
            return self.equivalent.outcomes[name]
        outcome = self.tool.outcome(name)
        if outcome.fate is Fate.LOST and self.settings.text(name).lower() in _OFF:
            return unnecessary("it was off")
        return outcome

    def report(self, revised: Mapping[str, Outcome]) -> list[Setting]:
        """Every setting with its fate. Those in `revised` turned out otherwise than was read."""
        tool = self.tool.name
        report = []
        for name, value in self.settings.given.items():
            outcome = revised.get(name) or self.outcome(name)
            report.append(Setting(tool, name, _shown(value), self.settings.origins[name], outcome))
        never_read = unnecessary(f"{tool} never read this file")
        for section in self.shadowed:
            for name, value in section.values.items():
                report.append(Setting(tool, name, _shown(value), section.path, never_read))
        return report


def _shown(value: object) -> str:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return " ".join(str(value).split())


def discover(tree: Tree, calls: Calls, files: Collection[str], ruff: Ruff) -> list[ToolUse]:
    """`files` are those that ruff could handle."""
    flake8 = _uses_of(tree, calls, files, ruff, FLAKE8, calls.of(FLAKE8.name))
    uses = []
    for tool in TOOLS:
        if tool is FLAKE8:
            uses += flake8
        else:
            invocations = calls.of(tool.name) or _through_flake8(flake8, tool)
            uses += _uses_of(tree, calls, files, ruff, tool, invocations)
    # A check of docstrings leaves out much of the code, and so shows nothing of the others' files.
    called = [use for use in uses if use.invocation and use.tool is not PYDOCSTYLE]
    return [use if use.invocation or not called else _limited_to(called, use) for use in uses]


def _uses_of(
    tree: Tree,
    calls: Calls,
    files: Collection[str],
    ruff: Ruff,
    tool: Tool,
    invocations: Sequence[Invocation],
) -> list[ToolUse]:
    uses = []
    for invocation in invocations:
        uses += _UseFinder(tree, calls, ruff, tool, invocation).uses(files)
    if invocations or not tool.places:
        return uses
    finder = _UseFinder(tree, calls, ruff, tool, None)
    if sections.in_directory(tree, tool, tool.extra_places, ""):
        return finder.uses(files)
    projects = _listing_projects(tree, calls, tool)
    if not (projects or finder.has_own_config()):
        return []
    for use in finder.uses(files):
        # Where ruff runs already, a config in a subdirectory is a test's or a stranger's.
        is_stray = calls.runs_ruff and use.settings.directory
        if _has_own_section(use.config) and not is_stray:
            is_only_config = not _has_other_signs(tree, calls, tool)
            if not (is_only_config and _skips_everything(use)):
                uses.append(replace(use, is_only_config=is_only_config))
        elif projects:
            uses.append(_limited_to_projects(projects, use))
    return uses


def _skips_everything(use: ToolUse) -> bool:
    """Such a config is there to keep editors from running the tool."""
    return not (use.files or use.settings.directory or use.takes("a_new_file.py"))


def _listing_projects(tree: Tree, calls: Calls, tool: Tool) -> Collection[str]:
    """A dependency alone is sign enough only where nothing else shows what is used."""
    if f"pytest-{tool.name}" in calls.packages and tool.role is Role.FORMAT:
        return [""]  # the tests run it, and would fail after a reformat
    if calls.invocations or tree.configs.for_directory(""):
        return ()
    if tool.role is Role.LINT and not tool.checks_everything:  # editors' plugins bring these along
        return ()
    return calls.developed_with(tool.name)


def _has_other_signs(tree: Tree, calls: Calls, tool: Tool) -> bool:
    if any(tool.name in package.split("-") for package in calls.packages):
        return True
    mention = re.compile(rf"(?<![\w.:\[-]){tool.name}(?![\w-])")
    for path in filter(_MAY_RUN_A_TOOL.search, tree.paths):
        text = text_of(tree.read, path)
        if tool.name in text and mention.search(re.sub(r"#.*", "", text)):
            return True
    return False


def _through_flake8(flake8: Sequence[ToolUse], tool: Tool) -> list[Invocation]:
    found = []
    runners = [use.invocation for use in flake8 if tool.name in use.equivalent.runs]
    for call in filter(None, dict.fromkeys(runners)):
        paths = [] if call.paths else call.arguments.values(None)
        arguments = Arguments(paths, (), {})
        found.append(replace(call, tool=tool.name, arguments=arguments, version=None, key=None))
    return found


def _limited_to_projects(directories: Collection[str], use: ToolUse) -> ToolUse:
    def takes(path: str) -> bool:
        return within_any(path, directories) and use.takes(path)

    files = frozenset(path for path in use.files if within_any(path, directories))
    return replace(use, files=files, takes=takes)


def _limited_to(called: Sequence[ToolUse], use: ToolUse) -> ToolUse:
    """A config or a dependency alone never widens what the callers show."""

    def takes(path: str) -> bool:
        return use.takes(path) and any(other.takes(path) for other in called)

    files = use.files & frozenset().union(*(other.files for other in called))
    return replace(use, files=files, takes=takes)


def _has_own_section(config: Sequence[Section]) -> bool:
    return any(not section.place.shared for section in config)


class _UseFinder:
    """Divides the files that a tool is run on by the config that governs them."""

    def __init__(
        self, tree: Tree, calls: Calls, ruff: Ruff, tool: Tool, invocation: Invocation | None
    ) -> None:
        self.tree = tree
        self.calls = calls
        self.ruff = ruff
        self.tool = tool
        self.invocation = invocation
        self.arguments = {}
        self.skip_globs = calls.skip_globs
        if invocation:
            for name, value in invocation.arguments.as_settings().items():
                self.arguments[tool.full_name(name)] = value
            self.skip_globs = [*calls.skip_globs, *invocation.skip_globs]
        self._offered = OfferedFiles(tree, calls, tool, invocation, self._replaces_unwalked)
        names = tuple(f"/{place.file}" for place in tool.places)
        self.config_directories = {""}
        for path in tree.paths:
            if path.endswith(names) and not calls.is_someone_elses(path):
                self.config_directories.add(parent(path))
        self.governing = cache(self._governing)
        self._config = cache(self._read_config)
        self._version_of = cache(self._pinned_version)
        if tool.stub_plugin and tool.stub_plugin in self._no_settings("").packages:
            self._offered.file_types.add("pyi")

    def has_own_config(self) -> bool:
        return any(_has_own_section(self._sections_in(d)) for d in self.config_directories)

    def uses(self, files: Collection[str]) -> list[ToolUse]:
        by_config: dict[str | None, list[str]] = defaultdict(list)
        for path in files:
            if self._offered.has(path):
                by_config[self.governing(parent(path))].append(path)
        if not by_config:
            by_config[self.governing("")] = []
        return [self._use(directory, paths) for directory, paths in by_config.items()]

    def _replaces_unwalked(self, path: str) -> bool:
        given = [self.arguments, *(s.values for s in self._config(self.governing(parent(path))))]
        return any(self.tool.replaces_unwalked in values for values in given)

    def _pinned_version(self, package: str) -> Version:
        call = self.invocation
        if call is None:
            return self.calls.version_of(package, None, False) or NEWEST
        if call.version is None or package != self.tool.name:
            return self.calls.version_of(package, call.path, call.version is not None) or NEWEST
        # A commit, or the tag of a collection of hooks, is not the tool's version.
        if re.match(r"\d+\.\d", call.version) and release(call.version) >= (3,):
            return release(call.version)
        return NEWEST

    def _governing(self, directory: str) -> str | None:
        """The directory whose config governs `directory`. None means that no directory's does."""
        if any(option in self.arguments for option in self.tool.config_options):
            return None
        if not directory:
            return "" if self._sections_in("") else None
        if self.invocation and self.invocation.directory is not None:
            is_run_here = within(self.invocation.directory, directory)
        else:
            is_run_here = not self.calls.runs_from_root
        looks_here = self.tool.looks_beside_files or is_run_here
        if looks_here and directory in self.config_directories and self._sections_in(directory):
            return directory
        return self.governing(parent(directory))

    def _sections_in(self, directory: str) -> list[Section]:
        try:
            return sections.in_directory(self.tree, self.tool, self.tool.places, directory)
        except UserError:
            if directory:  # a template or a test's input, which the tool could not read either
                return []
            raise

    def _sections_named_by_argument(self) -> list[Section]:
        for option in self.tool.config_options:
            if isinstance(self.arguments.get(option), str):
                path = join("", self.arguments[option])
                if path in self.tree.paths:
                    return sections.in_file(self.tree, self.tool, path)
                if found := self._sections_in(path):
                    return found
        return []

    def _appended_sections(self) -> list[Section]:
        if self.invocation is None or not self.tool.appends_config:
            return []
        found = []
        for name in self.invocation.arguments.values(self.tool.appends_config):
            path = join("", str(name))
            if path in self.tree.paths:
                found += sections.in_file(self.tree, self.tool, path)
        return found

    def _read_config(self, directory: str | None) -> list[Section]:
        """The sections that count, the weakest first."""
        if directory is None:
            return self._chosen(self._sections_named_by_argument())
        config = self._chosen(self._sections_in(directory))
        inherits = self.tool.inherits and directory
        if inherits and str(config[-1].values.get("inherit")).lower() not in ("false", "no", "0"):
            return [*self._config(self.governing(parent(directory))), *config]
        return config

    def _chosen(self, present: Sequence[Section]) -> list[Section]:
        by_place = {section.place: section for section in present}
        return [by_place[place] for place in self.tool.reads(self._no_settings(""), [*by_place])]

    def _use(self, directory: str | None, paths: Sequence[str]) -> ToolUse:
        config = self._config(directory)
        appended = self._appended_sections()
        present = self._sections_in(directory or "")
        shadowed = [s for s in present if s not in [*config, *appended] and not s.place.shared]
        settings = self._settings(config, appended, paths, is_named=directory is None)
        equivalent = self.tool.read(settings)

        def takes(path: str) -> bool:
            if not self._offered.has(path) or self.governing(parent(path)) != directory:
                return False
            return not equivalent.skips(path)

        files = frozenset(path for path in paths if not equivalent.skips(path))
        return ToolUse(
            tool=self.tool,
            invocation=self.invocation,
            config=[*config, *appended],
            shadowed=shadowed,
            settings=settings,
            equivalent=equivalent,
            files=files,
            guessed=self._offered.guessed(files),
            takes=takes,
            skip_globs=[*equivalent.skip_globs, *self.skip_globs],
        )

    def _no_settings(self, directory: str) -> ToolSettings:
        packages, call = self.calls.packages, self.invocation
        return ToolSettings(
            self.tree, self.ruff, packages, directory, call, version_of=self._version_of
        )

    def _settings(
        self,
        config: Sequence[Section],
        appended: Sequence[Section],
        paths: Sequence[str],
        is_named: bool,
    ) -> ToolSettings:
        directory = ""  # a config that is kept in a folder of its own speaks of the root
        if config and all(within(path, parent(config[-1].path)) for path in paths):
            directory = parent(config[-1].path)
        settings = self._no_settings(directory)
        for section in [*config, *appended]:
            settings.update(section.values, section.path)
            settings.comments.update(sections.comments_of(self.tree, section))
        if self.invocation:
            settings.update(self.arguments, self.invocation.path)
            if is_named and config:
                settings.update({"config": config[0].path}, self.invocation.path)
        return settings
