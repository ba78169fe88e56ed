"""Finding which old tools a repository uses, on which files, and with which settings."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache

from ruffshift.config import globs
from ruffshift.config.arguments import Arguments
from ruffshift.legacy import TOOLS, sections
from ruffshift.legacy.invocation import Calls, Invocation
from ruffshift.legacy.sections import Section
from ruffshift.legacy.settings import Outcome, Setting, ToolSettings, unnecessary
from ruffshift.legacy.tool import RuffEquivalent, Tool
from ruffshift.model import UserError
from ruffshift.paths import PYTHON_SUFFIXES, ancestors, join, parent, relative_to, within
from ruffshift.ruff import Ruff
from ruffshift.workspace.tree import Tree

# Installed packages are not the project's code, whichever tool would enter them.
_INSTALLED = ("./venv", ".venv", "node_modules")
# With no caller to show what is checked, these are taken for a build's output.
_BUILT = ("build", "dist", "_build", "venv")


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

    def outcome(self, name: str) -> Outcome:
        return self.equivalent.outcomes.get(name) or self.tool.outcome(name)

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
    # A dependency alone is sign enough only where nothing else shows what is used.
    trusts_dependencies = not calls.invocations and not tree.configs.for_directory("")
    uses = []
    for tool in TOOLS:
        invocations = calls.of(tool.name) or _through_flake8(calls, tool)
        for invocation in invocations:
            uses += _UseFinder(tree, calls, ruff, tool, invocation).uses(files)
        if invocations or not tool.places:
            continue
        finder = _UseFinder(tree, calls, ruff, tool, None)
        is_listed = trusts_dependencies and tool.name in calls.packages
        if is_listed or sections.in_directory(tree, tool, tool.extra_places, ""):
            uses += finder.uses(files)
        elif finder.has_own_config():
            for use in finder.uses(files):
                # Where ruff runs already, a config in a subdirectory is a test's or a stranger's.
                is_stray = calls.runs_ruff and use.settings.directory
                if _has_own_section(use.config) and not is_stray:
                    uses.append(use)
    called = [use for use in uses if use.invocation]
    return [use if use.invocation or not called else _limited_to(called, use) for use in uses]


def _through_flake8(calls: Calls, tool: Tool) -> list[Invocation]:
    found = []
    for call in calls.of("flake8"):
        packages = calls.packages if call.packages is None else call.packages
        if tool.flake8_plugin in packages:
            paths = [] if call.paths else call.arguments.values(None)
            arguments = Arguments(paths, (), {})
            found.append(replace(call, tool=tool.name, arguments=arguments, version=None, key=None))
    return found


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
    plain = {pattern for pattern in patterns if not re.search(r"[*?\[]", pattern)}
    with_stars = [pattern.split("/") for pattern in patterns if pattern not in plain]

    def matches(path: str) -> bool:
        if not plain.isdisjoint(ancestors(path)):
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
        self.arguments = {}
        self.walked_paths = [""]
        self.file_types = set(tool.file_types)
        self.skip_globs = calls.skip_globs
        if invocation:
            self.arguments = invocation.arguments.as_settings()
            self.walked_paths = [join("", p) for p in invocation.arguments.values(None)] or [""]
            self.file_types = set(invocation.file_types or tool.file_types)
            self.skip_globs = [*calls.skip_globs, *invocation.skip_globs]
        unwalked = tool.unwalked if invocation else (*tool.unwalked, *_BUILT)
        self._is_unwalked = globs.tree_matcher([*_INSTALLED, *unwalked])
        self._is_under_named = _shell_matcher((invocation and invocation.paths) or ())
        names = tuple(f"/{place.file}" for place in tool.places)
        self.config_directories = {""}
        for path in tree.paths:
            if path.endswith(names) and not calls.is_someone_elses(path):
                self.config_directories.add(parent(path))
        self.governing = cache(self._governing)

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
            return self.invocation.is_given(path)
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
        if path.endswith(PYTHON_SUFFIXES) and self._is_under_named(path):
            return True  # a walk passes over scripts that have no suffix
        in_directory = within(path, invocation.directory or "")
        return invocation.has_unknown_paths and in_directory and self.calls.allows(path)

    def _is_passed_over(self, path: str, named: Sequence[str]) -> bool:
        """Whether a walk skips one of its folders. A folder that is named is entered."""
        if not self._is_unwalked(path):
            return False
        for top in named:
            if top and within(path, top) and not self._is_unwalked(relative_to(path, top)):
                return False
        return True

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

    def _use(self, directory: str | None, paths: Sequence[str]) -> ToolUse:
        if directory is None:
            found = self._sections_named_by_argument()
            present = [*found, *self._sections_in("")]
        else:
            found = present = self._sections_in(directory)
        config = [section for section in found if section.path == found[0].path]
        shadowed = [s for s in dict.fromkeys(present) if s not in config and not s.place.shared]
        settings = self._settings(config, paths, is_named=directory is None)
        equivalent = self.tool.read(settings)

        def takes(path: str) -> bool:
            if not self._is_offered(path) or self.governing(parent(path)) != directory:
                return False
            return not equivalent.skips(path)

        return ToolUse(
            tool=self.tool,
            invocation=self.invocation,
            config=config,
            shadowed=shadowed,
            settings=settings,
            equivalent=equivalent,
            files=frozenset(path for path in paths if not equivalent.skips(path)),
            takes=takes,
            skip_globs=[*equivalent.skip_globs, *self.skip_globs],
        )

    def _settings(
        self, config: Sequence[Section], paths: Sequence[str], is_named: bool
    ) -> ToolSettings:
        directory = ""  # a config that is kept in a folder of its own speaks of the root
        if config and all(within(path, parent(config[0].path)) for path in paths):
            directory = parent(config[0].path)
        packages = self.calls.packages
        settings = ToolSettings(self.tree, self.ruff, packages, directory, self.invocation)
        for section in config:
            settings.update(section.values, section.path)
            settings.comments.update(sections.comments_of(self.tree, section))
        if self.invocation:
            settings.update(self.arguments, self.invocation.path)
            if is_named and config:
                settings.update({"config": config[0].path}, self.invocation.path)
        return settings
