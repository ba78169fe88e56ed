"""Rewriting the commands of one file, and leaving whole each one whose meaning is not sure."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from ruffshift.callers import empty_lists, to_ruff
from ruffshift.callers.changes import CallerChanges, RuffNeeds
from ruffshift.callers.command import UNKNOWN, Command
from ruffshift.callers.hooks import hook_commands
from ruffshift.callers.hooks.precommit import TASK_RUNNERS
from ruffshift.callers.known_paths import KnownPaths
from ruffshift.callers.names import HOOK_RUNNERS, WRAPPERS
from ruffshift.callers.packages import installs
from ruffshift.callers.plain_commands import TOOL_NAME
from ruffshift.callers.runs import ToolRun, as_tool_run, obstacle, tool_named
from ruffshift.callers.to_ruff import CannotRewriteError
from ruffshift.legacy import TOOL_NAMED
from ruffshift.model import Todo
from ruffshift.source.source import Span
from ruffshift.text import Edit, row_of
from ruffshift.wording import listed

_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "sed", "awk")
_DOWNLOADED_SCRIPT = re.compile(rf"https?://\S*[/_-]({TOOL_NAME.pattern})(?:[_-][\w-]*)?\.sh\b")
_ALL_ARGUMENTS = re.compile(r'"?\$\{?[@*]\}?"?')
_PIP_INSTALLS_A_TOOL = re.compile(rf" pip3? install(?: \S+)*? ({TOOL_NAME.pattern})(?![\w-])")
_MAY_REQUIRE = re.compile(r"exist|require|ensure|install|need|have|check|assert")
_LOOKS_FOR_A_PROGRAM = ("command", "which", "type", "hash", "where")
# The names of their tasks and environments stay, whatever they are.
_NODE_RUNNERS = ("npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all")
_TAKE_NAMES = (*TASK_RUNNERS, *_NODE_RUNNERS, "git", *HOOK_RUNNERS)


class RewrittenCommands(NamedTuple):
    edits: list[Edit]
    rewritten: list[ToolRun]
    left: list[Todo]
    still_needed: set[str]  # the tools that those run


def rewrite_runs(
    text: str,
    commands: Sequence[Command],
    runs: Sequence[ToolRun],
    changes: CallerChanges,
    paths: KnownPaths,
) -> RewrittenCommands:
    run_of = {run.command: run for run in runs}
    edits: list[Edit] = []
    planned: dict[ToolRun, list[Edit]] = {}
    reasons: dict[Command, tuple[str, str]] = {}
    for command in commands:
        run = run_of.get(command)
        if run is None:
            if name := _may_be_run_by(text, command, paths):
                reasons[command] = name, f"it is not known what {command.values[0]} does with it"
        elif not changes.moves_commands_of(run.tool.name):
            overriding = changes.dropped_arguments.get(run.tool.name, ())
            edits += to_ruff.without_options(run, overriding)
        else:
            try:
                if changes.stages_done is not None:
                    raise CannotRewriteError(f"keep it out of {listed(changes.stages_done)}")
                if reason := obstacle(text, run, paths):
                    raise CannotRewriteError(reason)
                planned[run] = to_ruff.edits(text, run, changes)
            except CannotRewriteError as error:
                reasons[command] = run.tool.name, str(error)
    while run := _first_in_conflict(planned, commands):
        apart = to_ruff.without_variables(text, run, planned[run])
        if apart != planned[run] and not run.command.refusal(apart):
            planned[run] = apart
            continue
        del planned[run]
        reasons[run.command] = run.tool.name, "it shares a variable with another command"
    dropped = _duplicates(planned, commands, changes)
    planned |= dropped
    replaced = [run for run in planned if run.tool.name not in changes.kept_tools]

    for each in planned.values():
        edits += each
    edits += empty_lists.guards(text, [run for run in replaced if run not in dropped])
    left = []
    still_needed = set()
    for command, (name, reason) in reasons.items():
        if changes.moves_commands_of(name):
            row = row_of(text, command.span.start)
            advice = f"still runs {name}: {reason}".replace(UNKNOWN, "…")
            is_urgent = not command.is_example
            if is_urgent:
                still_needed.add(name)
            if command.may_fail or (command in run_of and run_of[command].only_shows):
                is_urgent = False
            if command.program == "nbqa":  # it reads only notebooks, and so goes on passing
                advice, is_urgent = f"runs {name} on notebooks, so that stays installed", False
            left.append(Todo(command.path, row, advice, None, is_urgent, (name,)))
    left.sort(key=lambda todo: todo.row or 0)
    return RewrittenCommands(list(dict.fromkeys(edits)), list(planned), left, still_needed)


def rewrite_others(
    text: str, commands: Sequence[Command], changes: CallerChanges
) -> tuple[list[Edit], list[Todo]]:
    """The commands that look for a tool, or name its hook."""
    edits, todos = hook_commands.rewrite(text, commands, changes.hook_ids)
    for command in commands:
        if not _looks_for_a_program(command):
            continue
        for word in command.words[1:]:
            name = word.value.rpartition("/")[2]
            is_gone = name in changes.removed_tools and tool_named(name)
            if is_gone and not command.refusal(changed=[word]):
                with suppress(CannotRewriteError):
                    edits.append((*word.span, to_ruff.renamed(text, word, name, (), "ruff")))
    return list(dict.fromkeys(edits)), todos


def _looks_for_a_program(command: Command) -> bool:
    if re.fullmatch(r"pip[\d.]*", command.program):
        return "show" in command.values
    return command.values[0] in _LOOKS_FOR_A_PROGRAM and as_tool_run(command) is None


def _may_be_run_by(text: str, command: Command, paths: KnownPaths) -> str | None:
    """The tool, if an unknown program is handed what looks like its command line."""
    if command.only_prints or command.is_example or command.program in (*_SEARCHERS, *_TAKE_NAMES):
        return None
    if _looks_for_a_program(command) or installs.is_install(command):
        return None
    if command.program in WRAPPERS:
        return WRAPPERS[command.program][0]
    if downloaded := _DOWNLOADED_SCRIPT.search(" ".join(command.values)):
        return downloaded[1]
    for value, following in zip(command.values[1:], command.words[2:], strict=False):
        tool = tool_named(value)
        is_a_path = paths.resolve(command.directory, following.value) is not None
        is_passed_on = _ALL_ARGUMENTS.fullmatch(text, *following.place)
        is_its_argument = following.value.startswith("-") or is_a_path or is_passed_on
        if tool and value == tool.name and is_its_argument:
            return tool.name
    if installed := _PIP_INSTALLS_A_TOOL.search(" ".join(command.values)):
        return installed[1]
    *before, last = command.values
    is_launched = any(re.fullmatch(r"-m|exec|(.*-)?run", word) for word in before)
    is_required = before and _MAY_REQUIRE.search(command.program)
    if (is_launched or is_required) and last in TOOL_NAMED and tool_named(last):
        return last
    return None


def _first_in_conflict(
    planned: dict[ToolRun, list[Edit]], commands: Sequence[Command]
) -> ToolRun | None:
    """Commands share text through variables. Whatever one changes there, the others must too."""
    edits_of = {run.command: edits for run, edits in planned.items()}
    sharing: dict[object, list[Command]] = {}
    for command in commands:
        if command.only_prints or _looks_for_a_program(command) or installs.is_install(command):
            continue
        for span in {command.span, *(word.span for word in command.words if word.reference)}:
            sharing.setdefault(span, []).append(command)

    for run, edits in planned.items():
        for span in (run.command.span, *(word.span for word in run.command.words)):
            for other in sharing.get(span, ()):
                own = _touching(span, _seen_by(other, run.command, edits))
                theirs = _touching(span, _seen_by(run.command, other, edits_of.get(other, [])))
                if own and theirs != own:
                    return run
    return None


def _seen_by(other: Command, command: Command, edits: Sequence[Edit]) -> list[Edit]:
    """The command's edits, less those to words that the other command does not have."""
    shared = {word.span for word in other.words}
    unseen: set[Span] = set()
    for word in command.words:
        if word.span not in shared:
            unseen.update((word.span, word.removal))
    return [edit for edit in edits if Span(edit[0], edit[1]) not in unseen]


def _touching(span: Span, edits: Sequence[Edit]) -> list[Edit]:
    """Those that change a part of `span`, or add to its end."""
    found = []
    for start, end, new in edits:
        if span.start < end and (start < span.end or start == end == span.end):
            found.append((start, end, new))
    return found


def _duplicates(
    runs: Collection[ToolRun], commands: Sequence[Command], changes: CallerChanges
) -> dict[ToolRun, list[Edit]]:
    """Each with its removal. Of two that now do the same in one block, the later one stays."""
    found = {}
    lines = {run: _new_line(run, changes) for run in runs}
    last = {line: run for run, line in lines.items()}
    for run, line in lines.items():
        if line is None or run.command.removal is None:
            continue
        # A check of every rule makes a check of the sort or the docstrings needless.
        narrowing = ["--select", "I", "--diff"] if "I" in line else []
        if not run.tool.checks_everything:
            narrowing += changes.needs.get(run.key, RuffNeeds()).rule_options
        full_check = tuple(word for word in line if word not in narrowing)
        is_covered = full_check != line and "--fix" not in line and full_check in last
        if (last[line] is not run or is_covered) and not _is_announced(run, commands):
            found[run] = [(*run.command.removal, "")]
    return found


def _is_announced(run: ToolRun, commands: Sequence[Command]) -> bool:
    """By a message that would be about nothing if the run went."""
    own = run.command
    block = [each for each in commands if each.block == own.block and not each.is_example]
    earlier = [each for each in block if each.span.start < own.span.start]
    later = [each for each in block if each.span.start > own.span.start]
    if not earlier or not earlier[-1].only_prints:
        return False
    names_it = run.tool.name in " ".join(earlier[-1].values).lower()
    return names_it or not later or later[0].only_prints


def _new_line(run: ToolRun, changes: CallerChanges) -> tuple[object, ...] | None:
    """What it does from now on, for comparing. None if it must stay in any case."""
    command = run.command
    new = to_ruff.ruff_commands(run, changes)
    has_unknown_part = any(UNKNOWN in word.value for word in command.words)
    if command.block is None or len(new) > 1 or run.tool.name in changes.kept_tools:
        return None
    if has_unknown_part or command.words[run.index].reference:
        return None
    return command.block, command.directory, *command.values[: run.index], *new[0].arguments(run)
