"""Finding which old tools a repository uses, on which files, and with which settings."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from identify.identify import tags_from_filename

from ruffshift.config import globs
from ruffshift.config.precommit import Hook, HookFile
from ruffshift.legacy import TOOLS, arguments, sections
from ruffshift.legacy.sections import Section
from ruffshift.legacy.tool import Project, Reading, Setting, Tool, ToolSettings, unnecessary
from ruffshift.model import UserError
from ruffshift.paths import join, parent, within

Tags = Mapping[str, Collection[str]]
"""The files that ruff could handle, each with its pre-commit file types."""

# Run by hand on a directory, none of the old tools enters these.
_NEVER_WALKED = globs.tree_matcher(["build", "dist", "_build", "venv", ".venv", "node_modules"])


@dataclass(eq=False)
class Use:
    """One tool, with one set of settings, on some files."""

    tool: Tool
    hook: Hook | None
    hook_path: str | None
    version: str | None
    config: list[Section]  # the sections that it reads
    values: ToolSettings
    reading: Reading
    takes: Callable[[str], bool]  # also answers for a file that does not exist yet
    files: frozenset[str]
    globs: list[str]  # guesses at patterns for what it leaves alone
    shadowed: list[Section] = field(default_factory=list)  # present, and never read

    @property
    def settings(self) -> Iterator[Setting]:
        for name, value in self.values.given.items():
            row = self.reading.rows.get(name) or self.tool.row(name)
            yield Setting(self.tool.name, name, _shown(value), self.values.origins[name], row)
        for section in self.shadowed:
            for name, value in section.values.items():
                row = unnecessary(f"{self.tool.name} never read this file")
                yield Setting(self.tool.name, name, _shown(value), section.path, row)


def _shown(value: object) -> str:
    return " ".join((", ".join(map(str, value)) if isinstance(value, list) else str(value)).split())


def tool_of(hook: Hook) -> Tool | None:
    """Mirrors and forks keep a hook's id. A local one is known by what it runs, else by its id."""
    names = (
        []
        if hook.ruff_step
        else [*(command[0] for command in hook.commands if hook.is_local), hook.id]
    )
    found = (tool for name in names for tool in TOOLS if name in (tool.name, *tool.other_names))
    return next(found, None)


def is_opaque(hook: Hook) -> bool:
    """It runs an old tool from a script, or among other commands."""
    tool = tool_of(hook)
    program = hook.program
    return bool(tool and hook.is_local and program not in (tool.name, *tool.other_names))


def file_filter(
    hook_file: HookFile | None, hook: Hook | None, types: Mapping[str, list[str]], tags: Tags
) -> Callable[[str], bool]:
    """Whether pre-commit would hand a file to `hook`; with no hook, to any of such types."""

    def tags_of(path: str) -> Collection[str]:
        return tags.get(path) or {"file", "text", *tags_from_filename(path)}

    hook_file = hook_file or HookFile("", "repos: []")
    (file_types,) = types.values()
    return hook_file.file_filter(hook or Hook(0, 0, "", "", {}), tags_of, file_types)


def filter_globs(hook_file: HookFile | None, hook: Hook | None) -> list[str]:
    levels = (hook_file.data if hook_file else {}, hook.settings if hook else {})
    return [glob for level in levels for glob in globs.guesses(str(level.get("exclude", "")))]


def discover(project: Project, hook_file: HookFile | None, tags: Tags, by_name: bool) -> list[Use]:
    """With `by_name`, a development dependency is sign enough that a tool is used."""
    hooks = [(tool_of(hook), hook) for hook in hook_file.hooks] if hook_file else []
    hooked_roles = {tool.role for tool, _ in hooks if tool}
    has_ruff = any(hook.ruff_step for _, hook in hooks)
    uses: list[Use] = []
    for tool in TOOLS:
        own = [hook for hooked, hook in hooks if hooked is tool]
        for hook in own:
            uses += _Finder(project, tool, hook_file, hook, tags).uses()
        if not own and tool.places:
            named = by_name and not hooked_roles and tool.name in project.requirements
            finder = _Finder(project, tool, hook_file, None, tags)
            if named or _has_extras(project, tool):
                uses += finder.uses()
            elif finder.has_config():
                # Where ruff has hooks, a config in a subdirectory is a test's or a stranger's.
                found = (use for use in finder.uses() if _is_its_own(use.config))
                uses += (use for use in found if not (has_ruff and use.values.directory))
    return uses


def _is_its_own(config: list[Section]) -> bool:
    return any(not section.place.shared for section in config)


def _has_extras(project: Project, tool: Tool) -> bool:
    return bool(sections.in_directory(tool, tool.extra_places, project.read, ""))


class _Finder:
    def __init__(
        self,
        project: Project,
        tool: Tool,
        hook_file: HookFile | None,
        hook: Hook | None,
        tags: Tags,
    ) -> None:
        self.project, self.tool, self.hook_file, self.hook = project, tool, hook_file, hook
        self.tags = tags
        readable = hook and not is_opaque(hook)
        parsed = arguments.parse(
            hook.arguments() if hook and readable else [], tool.switches, tool.aliases
        )
        self.arguments = arguments.settings(parsed)
        named = [join("", argument.value) for argument in parsed if argument.name is None]
        self.is_walking = not hook or hook.settings.get("pass_filenames") is False
        self.roots = named if named and self.is_walking else [""]
        names = tuple(f"/{place.file}" for place in tool.places)
        self.holders = {"", *(parent(path) for path in project.listing if path.endswith(names))}
        self.config_of = cache(self._config_of)

    def has_config(self) -> bool:
        return any(_is_its_own(self._sections(directory)) for directory in self.holders)

    def uses(self) -> Iterator[Use]:
        types = dict(self.tool.hook_types)
        if self.hook and self.hook.id.endswith("-jupyter"):
            types["types_or"] = [*types["types_or"], "jupyter"]
        passes = file_filter(
            self.hook_file, None if self.is_walking else self.hook, types, self.tags
        )

        def offered(path: str) -> bool:
            walked = any(within(path, root) for root in self.roots) and not _NEVER_WALKED(path)
            return passes(path) and (walked or not self.is_walking)

        groups: dict[str | None, list[str]] = defaultdict(list)
        for path in filter(offered, self.tags):
            groups[self.config_of(parent(path))].append(path)
        for directory in groups or [self.config_of("")]:
            yield self._use(directory, groups[directory], offered)

    def _config_of(self, directory: str) -> str | None:
        """The directory whose config governs `directory`. None means that no config does."""
        if not set(self.tool.config_options).isdisjoint(self.arguments):
            return None
        searches = self.tool.looks_beside_files or not self.hook_file or not directory
        if searches and directory in self.holders and self._sections(directory):
            return directory
        return self.config_of(parent(directory)) if directory else None

    def _sections(self, directory: str) -> list[Section]:
        try:
            return sections.in_directory(self.tool, self.tool.places, self.project.read, directory)
        except UserError:
            if directory:  # a template or a test's input, which the tool could not read either
                return []
            raise

    def _named_config(self) -> list[Section]:
        for option in self.tool.config_options:
            path = join("", str(self.arguments.get(option, "\0")))
            if option in self.arguments and isinstance(self.arguments[option], str):
                if path in self.project.listing:
                    return sections.in_file(self.tool, self.project.read, path)
                if found := self._sections(path):
                    return found
        return []

    def _use(
        self, directory: str | None, paths: Sequence[str], offered: Callable[[str], bool]
    ) -> Use:
        present = self._named_config() if directory is None else self._sections(directory)
        config = [section for section in present if section.path == present[0].path]
        values = ToolSettings(self.project, config[0].directory if config else "", self.hook)
        if any(not within(path, values.directory) for path in paths):
            values.directory = ""  # a config kept in a folder of its own speaks of the root
        for section in config:
            values.update(section.values, section.path)
        if self.hook and self.hook_file:
            values.update(self.arguments, self.hook_file.path)
            if directory is None and config:
                values.update({"config": config[0].path}, self.hook_file.path)
        reading = self.tool.read(values)

        def takes(path: str) -> bool:
            governed = self.config_of(parent(path)) == directory
            return offered(path) and governed and not reading.skips(path)

        unread = [*present, *(self._sections("") if directory is None else [])]
        return Use(
            tool=self.tool,
            hook=self.hook,
            hook_path=self.hook_file.path if self.hook_file else None,
            version=self.hook_file.version(self.hook) if self.hook and self.hook_file else None,
            config=config,
            values=values,
            reading=reading,
            takes=takes,
            files=frozenset(path for path in paths if not reading.skips(path)),
            globs=[*reading.skip_globs, *filter_globs(self.hook_file, self.hook)],
            shadowed=[s for s in dict.fromkeys(unread) if s not in config and not s.place.shared],
        )
