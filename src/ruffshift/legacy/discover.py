"""Finding which old tools a repository uses, on which files, and with which settings."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache

from ruffshift.config import globs
from ruffshift.config.arguments import Arguments
from ruffshift.config.reading import text_of
from ruffshift.legacy import TOOLS, sections
from ruffshift.legacy.flake8 import FLAKE8
from ruffshift.legacy.invocation import Calls, Invocation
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
    PYTHON_SUFFIXES,
    ancestors,
    join,
    parent,
    relative_to,
    within,
    within_any,
)
from ruffshift.ruff import Ruff, release
from ruffshift.workspace.tree import Tree

# Installed packages are not the project's code, whichever tool would enter them.
_INSTALLED = ("./venv", ".venv", "node_modules")
# With no caller to show what is checked, these are taken for a build's output.
_BUILT = ("**/build/lib", "**/build/lib.*", "./dist", "_build", "venv")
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


def _shell_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path is, or is under, one of these. The shell's `*` does not cross a slash."""
    plain = {pattern for pattern in patterns if not globs.has_wildcard(pattern)}
    with_stars = [pattern.split("/") for pattern in patterns if pattern not in plain]

    def matches(path: str) -> bool:
        if path in plain or not plain.isdisjoint(ancestors(path)):
            return True
        parts = path.split("/")
        for pattern in with_stars:
            if "**" in pattern:
                pattern = pattern[: pattern.index("**")]
            if len(parts) >= len(pattern) and all(map(fnmatchcase, parts, pattern)):
                return True
        return False

    return matches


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
        self._has_a_hook = any(call.is_given for call in calls.of(tool.name))
        self.arguments = {}
        self.walked_paths = [""]
        self.file_types = set(tool.file_types)
        self.skip_globs = calls.skip_globs
        if invocation:
            for name, value in invocation.arguments.as_settings().items():
                self.arguments[tool.full_name(name)] = value
            self.walked_paths = [join("", p) for p in invocation.arguments.values(None)] or [""]
            self.file_types = set(invocation.file_types or tool.file_types)
            self.skip_globs = [*calls.skip_globs, *invocation.skip_globs]
        never = _INSTALLED if invocation else (*_INSTALLED, *_BUILT)
        self._is_never_walked = globs.tree_matcher(never)
        self._is_unwalked_by_default = globs.tree_matcher(tool.unwalked)
        self._is_under_named = _shell_matcher((invocation and invocation.paths) or ())
        names = tuple(f"/{place.file}" for place in tool.places)
        self.config_directories = {""}
        for path in tree.paths:
            if path.endswith(names) and not calls.is_someone_elses(path):
                self.config_directories.add(parent(path))
        self.governing = cache(self._governing)
        self._config = cache(self._read_config)
        self._version_of = cache(self._pinned_version)
        if tool.stub_plugin and tool.stub_plugin in self._no_settings("").packages:
            self.file_types.add("pyi")

    def has_own_config(self) -> bool:
        return any(_has_own_section(self._sections_in(d)) for d in self.config_directories)

    def uses(self, files: Collection[str]) -> list[ToolUse]:
        by_config: dict[str | None, list[str]] = defaultdict(list)
        for path in files:
            if self._is_offered(path):
                by_config[self.governing(parent(path))].append(path)
        if not by_config:
            by_config[self.governing("")] = []
        return [self._use(directory, paths) for directory, paths in by_config.items()]

    def _is_offered(self, path: str) -> bool:
        """Whether the tool meets a file, before its own excludes apply."""
        if self.invocation and self.invocation.is_given:
            return self.invocation.is_given(path) and not path.endswith(".md")
        if self.invocation and self.invocation.paths is not None:
            return self._is_on_command_line(self.invocation, path)
        if self._is_passed_over(path, self.walked_paths) or not self.calls.allows(path):
            return False
        if self.file_types.isdisjoint(self.tree.tags(path)):
            return False
        return any(within(path, top) for top in self.walked_paths)

    def _is_on_command_line(self, invocation: Invocation, path: str) -> bool:
        named = invocation.paths or ()
        if path in named:
            return self.tree.is_python(path)
        is_python = not self.file_types.isdisjoint(self.tree.tags(path))
        if not is_python or self._is_passed_over(path, named):
            return False
        # A walk passes over scripts that have no suffix.
        if path.endswith(PYTHON_SUFFIXES) and self._is_under_named(path):
            return invocation.is_in_ci or not self._is_kept_from_its_hook(path, named)
        is_listed = invocation.is_listed is not None and invocation.is_listed(path)
        return is_listed and self.calls.allows(path)

    def _is_kept_from_its_hook(self, path: str, named: Sequence[str]) -> bool:
        """What every hook skips is not to be edited, even if a command's walk comes to it."""
        if self.tool.role is Role.LINT or self.calls.allows(path) or not self._has_a_hook:
            return False
        tops = [top for top in named if within(path, top)]
        return bool(tops) and all(self.calls.allows(join(top, "a.py")) for top in tops)

    def _is_passed_over(self, path: str, named: Sequence[str]) -> bool:
        """Whether a walk skips one of its folders. A folder that is named is entered."""
        entered = [relative_to(path, top) for top in named if top and within(path, top)]
        if all(map(self._is_never_walked, [path, *entered])):
            return True
        if not all(map(self._is_unwalked_by_default, [path, *entered])):
            return False
        given = [self.arguments, *(s.values for s in self._config(self.governing(parent(path))))]
        return not any(self.tool.replaces_unwalked in values for values in given)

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
            if not self._is_offered(path) or self.governing(parent(path)) != directory:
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
            guessed=self._guessed(files),
            takes=takes,
            skip_globs=[*equivalent.skip_globs, *self.skip_globs],
        )

    def _guessed(self, files: Collection[str]) -> frozenset[str]:
        call = self.invocation
        if call is None or call.is_given or call.is_surely_listed is None:
            return frozenset()
        unnamed = [path for path in files if not self._is_under_named(path)]
        return frozenset(path for path in unnamed if not call.is_surely_listed(path))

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
