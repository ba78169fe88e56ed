"""Which commands run an old tool, what each asks of it, and on which files."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ruffshift.callers.command import UNKNOWN, Command, FileList, Word
from ruffshift.callers.file_lists.listed import ListedFiles
from ruffshift.callers.known_paths import KnownPaths
from ruffshift.config.arguments import Arguments, program_name
from ruffshift.legacy import TOOLS, flake8_plugins
from ruffshift.legacy.invocation import Invocation
from ruffshift.legacy.settings import HOW_IT_RUNS
from ruffshift.legacy.tool import Mode, Tool
from ruffshift.text import line_end, line_start

_QUESTIONS = dict.fromkeys(["--version", "-V", "--vn", "--version-number"], "--version")
_QUESTIONS |= dict.fromkeys(["--help", "-h"], "--help")
_LISTS_FILES = ("xargs", "find", "parallel")


@dataclass(frozen=True, eq=False)
class ToolRun:
    command: Command
    tool: Tool
    index: int  # of the word that names the tool
    arguments: Arguments
    settings: Sequence[str] = ()  # its arguments that bear on the code, with paths from the root
    plugins: Sequence[str] | None = None  # installed beside it; None means the project's own
    # Where the same command fixes unless it gets one more option: that option's position.
    check_switch: int | None = None
    takes_excluded: bool = False  # it must format the files that it names, whatever the config says

    @property
    def key(self) -> object:
        """Runs that differ only in their paths and their mode have the same."""
        where = self.command.directory, str(self.plugins)
        return self.tool.name, self.may_fail, *where, *sorted(self.settings)

    @property
    def may_fail(self) -> bool:
        """It matters only for a linter, whose rules the code then need not have kept."""
        return self.command.may_fail and self.tool.checks_everything

    @property
    def asks_about_itself(self) -> bool:
        return bool(self.questions)

    @property
    def questions(self) -> dict[int, str]:
        """By position, the options that ask for its version or help, as ruff spells them."""
        words = enumerate(self.arguments.words)
        return {position: _QUESTIONS[word] for position, word in words if word in _QUESTIONS}

    @property
    def mode(self) -> Mode | None:
        assert self.tool.command_line is not None
        mode = self.tool.command_line.mode(self.arguments)
        if mode is None and self.command.is_example and self.arguments.has("diff"):
            return Mode.CHECK  # a person reads the diff, and not the exit code
        return mode

    @property
    def only_shows(self) -> bool:
        """It prints a diff for a person, and passes whatever the style is."""
        return self.mode is None and self.arguments.has("diff") and not self.command.output_is_read

    @property
    def path_words(self) -> list[Word]:
        arguments = self.command.words[self.index + 1 :]
        return [
            arguments[each.positions.start] for each in self.arguments.parsed if each.name is None
        ]

    @property
    def needs_force_exclude(self) -> bool:
        """Whether it names paths that the config's excludes must hold for."""
        if self.takes_excluded:
            return False
        return self.gets_more_paths or any(path != "." for path in self.arguments.values(None))

    @property
    def gets_more_paths(self) -> bool:
        return any(name in _LISTS_FILES for name in self.command.programs[: self.index])


def tool_named(word: str) -> Tool | None:
    """From a program's name or path, which may start with a variable, as in `${PREFIX}black`."""
    name = program_name(word).rpartition(UNKNOWN)[2]
    for tool in TOOLS:
        if tool.command_line and tool.is_called(name):
            return tool
    return None


def as_tool_run(command: Command) -> ToolRun | None:
    values = command.values
    index = command.program_index
    if index >= len(values):
        return None
    follows_an_option = index > 1 and re.fullmatch(r"-[^m-]", values[index - 1])
    if follows_an_option and values[index - 2].endswith(UNKNOWN):
        return None  # the value of an unknown program's option, as in `$NOX -s black`
    word = values[index]
    if "hatch" in values[:index]:
        word = word.rpartition(":")[2]  # after the name of an environment
    tool = tool_named(word)
    if tool is None:
        return None
    return ToolRun(
        command, tool, index, Arguments(values[index + 1 :], tool.switches, tool.aliases)
    )


def obstacle(text: str, run: ToolRun, paths: KnownPaths) -> str | None:
    """Why no ruff command is known to mean the same, if none is."""
    if reason := run.command.refusal():
        return reason
    start, end = run.command.span
    line = text[line_start(text, start) : line_end(text, end)]
    if run.command.output_is_read and not _prints_only_a_diff(run, line):
        return "its output is read, and ruff's is different"
    if run.asks_about_itself:
        return None
    if re.search(r"\.(pyx|pxd|pxi)\b", line):
        return "it is given Cython files, which ruff cannot read"
    assert run.tool.command_line is not None
    if run.mode is None:
        return "it prints what it would change without failing, and ruff has no such mode"
    for name, value, positions in run.arguments.parsed:
        written = run.arguments.words[positions.start].partition("=")[0]
        if written == "-":
            return "it reads its input from a pipe"
        if name is None:
            continue
        if UNKNOWN in written:
            return "it takes an option from a variable"
        if name in run.tool.command_line.unsupported:
            return f"ruff has nothing like {written}"
        if not (run.tool.knows(name) or run.arguments.values(None) or run.tool.only_reports):
            return f"it is not known what {written} does"
        if value is not True and not _is_understood(run, name, value, len(positions), paths):
            return f"it is not clear what {written} is set to"
    return None


def _prints_only_a_diff(run: ToolRun, line: str) -> bool:
    """Ruff's standard output then holds the same, and is empty when the old tool's was."""
    reads_messages = re.search(r"2>|&>|\|&|stderr|grep", line)
    return run.arguments.has("diff") and not run.tool.only_reports and not reads_messages


def _is_understood(run: ToolRun, name: str, value: str, words: int, paths: KnownPaths) -> bool:
    is_a_path = paths.resolve(run.command.directory, value) is not None
    if not run.tool.knows(name):
        return words == 1 or not is_a_path  # else it may be a switch, with a path after it
    return UNKNOWN not in value or is_a_path or _is_only_how_it_runs(run.tool, name)


def _is_only_how_it_runs(tool: Tool, name: str) -> bool:
    return tool.outcome(name) is HOW_IT_RUNS and name not in tool.config_options


def with_settings(run: ToolRun, packages: Collection[str] | None, paths: KnownPaths) -> ToolRun:
    plugins = None
    if packages is not None and run.tool.checks_everything:
        plugins = flake8_plugins.among(packages)
    return replace(run, settings=list(_settings_as_words(run, paths)), plugins=plugins)


def with_check_switches(runs: Sequence[ToolRun]) -> list[ToolRun]:
    fixing = {}
    for run in runs:
        if run.mode is Mode.FIX:
            fixing[run.command.span] = {word.span for word in run.command.words}
    found = []
    for run in runs:
        shared = fixing.get(run.command.span)
        if shared and run.mode is Mode.CHECK:
            for name, _, positions in run.arguments.parsed:
                if name and run.command.words[run.index + 1 + positions.start].span not in shared:
                    run = replace(run, check_switch=positions.start)
        found.append(run)
    return found


def invocations(runs: Iterable[ToolRun], paths: KnownPaths) -> list[Invocation]:
    groups: dict[object, list[ToolRun]] = {}
    for run in runs:
        if not (run.asks_about_itself or run.command.is_example or run.command.is_for_users):
            groups.setdefault(run.key, []).append(run)
    return [_invocation(group, paths) for group in groups.values()]


def _settings_as_words(run: ToolRun, paths: KnownPaths) -> Iterator[str]:
    for name, value, _ in run.arguments.parsed:
        if name is None or UNKNOWN in name or _is_only_how_it_runs(run.tool, name):
            continue
        if value is True:
            yield f"--{name}"
            continue
        if name in (*run.tool.config_options, run.tool.appends_config) or UNKNOWN in value:
            resolved = paths.resolve(run.command.directory, value)
            if resolved is not None:
                value = resolved or "."
        if UNKNOWN not in value:
            yield f"--{name}={value}"


def _invocation(runs: Sequence[ToolRun], paths: KnownPaths) -> Invocation:
    first = runs[0]
    directory = first.command.directory
    if not paths.exists(directory):
        directory = ""
    named = []
    lists: dict[FileList | None, ListedFiles] = {}
    gates = set()  # whether each one's files are known
    # One that a loop fills is also read as empty, which does not mean the whole folder.
    given_a_list = {run.command.span for run in runs if any(w.file_list for w in run.path_words)}
    for run in runs:
        own_paths, own_lists = _paths_and_lists(run, directory, paths)
        named += own_paths
        if not run.path_words and not run.gets_more_paths and run.command.span not in given_a_list:
            named.append(directory)
        for each in own_lists:
            if each not in lists:
                lists[each] = _listed(each, directory, paths, first.command.path)
        is_for_single_files = own_paths and not own_lists and all(map(paths.is_file, own_paths))
        if (run.mode is Mode.CHECK or _is_in_ci(run)) and not is_for_single_files:
            gates.add(all(lists[each].is_known for each in own_lists))
    listed = list(lists.values())
    known = [each for each in listed if each.is_known]
    return Invocation(
        tool=first.tool.name,
        arguments=Arguments(first.settings, first.tool.switches, first.tool.aliases),
        path=first.command.path,
        label=f"its {first.tool.name} command",
        paths=named,
        is_listed=partial(_is_in_any, listed) if listed else None,
        is_surely_listed=partial(_is_in_any, known) if known != listed else None,
        is_in_ci=any(map(_is_in_ci, runs)),
        is_a_gate=True in gates,
        checks_a_guess=False in gates,
        skip_globs=[glob for each in listed for glob in each.skip_globs],
        directory=directory,
        sees_only=max((run.command.sees_only for run in runs), key=len),
        key=first.key,
        packages=first.plugins,
        may_fail=first.may_fail,
    )


def _is_in_ci(run: ToolRun) -> bool:
    """A workflow may fix and then look for changes. Elsewhere only a check is likely to be CI's."""
    path = run.command.path
    if path.startswith(".github/workflows/"):
        return True
    return run.mode is Mode.CHECK and path.endswith((".yml", ".yaml", "tox.ini", "noxfile.py"))


def without_needless_guesses(calls: Sequence[Invocation]) -> list[Invocation]:
    """Where a hook or a check shows a tool's files, a helper such as `black "$@"` adds none."""
    shown = {call.tool for call in calls if call.is_a_gate or call.is_given}
    shown -= {call.tool for call in calls if call.checks_a_guess}
    found = []
    for call in calls:
        if call.tool in shown and call.is_surely_listed and not call.is_given:
            call = replace(call, is_listed=call.is_surely_listed, is_surely_listed=None)
        found.append(call)
    return found


def _paths_and_lists(
    run: ToolRun, directory: str, paths: KnownPaths
) -> tuple[list[str], list[FileList | None]]:
    named = []
    file_lists = []
    for word in run.path_words:
        for value in paths.spelled_out(word.value):
            path = paths.resolve(directory, value)
            if path is not None:
                named.append(path)
            elif UNKNOWN in value or word.file_list:
                file_lists.append(word.file_list)
    if run.gets_more_paths:
        file_lists.append(run.command.fed_with)
    return named, file_lists


def _is_in_any(lists: Iterable[ListedFiles], path: str) -> bool:
    return any(each.takes(path) for each in lists)


def _listed(
    file_list: FileList | None, directory: str, paths: KnownPaths, origin: str
) -> ListedFiles:
    """A list with no code in it was misread, and counts as one of which nothing is known."""
    listed = ListedFiles(file_list or FileList(), directory, paths, origin)
    if paths.has_code_that(listed.takes):
        return listed
    return ListedFiles(FileList(), directory, paths, origin)
