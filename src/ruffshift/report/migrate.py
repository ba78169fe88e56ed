"""What `migrate` did. A terminal gets one screen; a pipe and the saved report get the details."""

import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile
from operator import attrgetter
from typing import TextIO

from ruffshift.branches.blame import BLAME_FILE
from ruffshift.callers.hooks.own_hook import OwnHook
from ruffshift.commands.mend import Mended
from ruffshift.commands.migrate import Migrated, NothingToDo, Outcome
from ruffshift.config import yaml_edit
from ruffshift.legacy.settings import Setting, inexact_by_reason
from ruffshift.model import Todo
from ruffshift.plan.check_changes import CheckChanges
from ruffshift.reformat.pipeline import Reformatted
from ruffshift.report import mend, migrate_summary, proof, pull_request, verify
from ruffshift.report.screen import Screen
from ruffshift.source.directives import CHECKER, COVERAGE, NOQA
from ruffshift.wording import count, listed, tallied

_KINDS = {NOQA: "noqa", CHECKER: "checker", COVERAGE: "coverage"}
_SAVED_REPORT = "ruffshift-report.txt"
_SCREEN_HEIGHT = 23  # the prompt takes the last line
BRANCH_COMMAND = "ruffshift rebase"
MEND_COMMAND = "ruffshift migrate --mend"


def publish(result: Outcome, stream: TextIO) -> None:
    """A migration runs once, so what a terminal has no room for is saved."""
    screen = Screen(stream, the_rest="see the details")
    if isinstance(result, NothingToDo):
        _show_nothing(result, screen)
        return
    if result.patch:
        sys.stdout.buffer.write(result.patch)
        sys.stdout.flush()
    if result.verification and result.verification.broke:
        verify.show_broken(result.verification, result.options.bisect, screen)
        screen.line("To look into it, use --no-commit without --verify.")
        screen.section("This may be why", [todo for todo in result.todos if todo.urgent])
        return
    if isinstance(result, Mended):
        mend.show(result, screen)
        return
    open_command = None
    details = "pipe the output to see them, as in `| less`"
    if result.was_applied:
        if text_path := pull_request.save(result):
            open_command = pull_request.command(result, text_path)
        details = save_in_full(result, open_command) or details
    if screen.shows_everything:
        _show_in_full(result, open_command, screen)
    else:
        _show_on_one_screen(result, open_command, details, screen)


def save_in_full(result: Migrated, open_command: str | None) -> str | None:
    """Returns where, unless it could not be written."""
    path = os.path.join(result.git_dir, _SAVED_REPORT)
    with suppress(OSError), open(path, "w", encoding="utf-8", errors="replace") as file:
        _show_in_full(result, open_command, Screen(file))
        return pull_request.short_path(path)
    return None


def _show_on_one_screen(
    result: Migrated, open_command: str | None, details: str, screen: Screen
) -> None:
    """What needs a person comes first, and gets the lines that the summary leaves."""
    show_the_rest = partial(_show_summary, result, open_command, details)
    screen.hanging("", migrate_summary.title(result), most_lines=1)
    if todos := for_a_person(result):
        screen.heading(_heading_for(todos))
        screen.todos(todos, lines=_SCREEN_HEIGHT - 3 - screen.height_of(show_the_rest))
    show_the_rest(screen)


def for_a_person(result: Migrated) -> list[Todo]:
    urgent = [todo for todo in result.todos if todo.urgent]
    others = [todo for todo in result.todos if not todo.urgent]
    return [*urgent, *proof.exceptions(result.proof), *others]


def _heading_for(todos: Sequence[Todo]) -> str:
    """It says in words what red says, since a pipe and the saved report have no colour."""
    urgent = len(list(takewhile(attrgetter("urgent"), todos)))
    if not urgent:
        return "Left for you"
    if urgent == len(todos):
        return "Left for you, or your checks will fail"
    first = "the first" if urgent == 1 else f"the first {urgent:,}"
    return f"Left for you; without {first}, your checks will fail"


def _show_summary(result: Migrated, open_command: str | None, details: str, screen: Screen) -> None:
    screen.line()
    for label, text in migrate_summary.rows(result):
        if text:
            screen.row(label, text, most_lines=1 if label.startswith("Checks") else 2)
    if _needs_own_hook(result):
        screen.row("Hook", "add ruffshift's, so that parked counts cannot grow")
    screen.row("Details", details)
    _show_next(result, open_command, screen)


def _needs_own_hook(result: Migrated) -> bool:
    return bool(result.parked) and result.has_hooks and not result.has_own_hook


def _show_in_full(result: Migrated, open_command: str | None, screen: Screen) -> None:
    done = result.reformatted
    screen.line(migrate_summary.title(result))
    todos = for_a_person(result)
    screen.section(_heading_for(todos), todos)
    screen.line()
    tools = [f"{name} {version or ''}".strip() for name, version in result.plan.replaced.items()]
    pragmas = {"translated": done.pragmas_translated, "removed": done.pragmas_removed}
    for label, text in [
        ("Replaced", listed(tools)),
        *migrate_summary.rows(result),
        ("Config", ", ".join(result.config_files)),
        ("Comments", _repaired_comments(done)),
        ("Pragmas", tallied(pragmas)),
    ]:
        if text and not label.startswith("Checks"):
            screen.row(label, text)
    _show_checks(result.checks, screen)
    _show_settings(result.settings, screen)
    screen.section("Left as it is", _left_as_is(result))
    if _needs_own_hook(result):
        screen.heading("To keep parked counts from growing, add above the ruff hooks")
        entry = OwnHook("RUFFSHIFT_GIT_URL", "TAG_OR_COMMIT").entry()
        screen.line(yaml_edit.render(entry).rstrip())
    _show_next(result, open_command, screen)


def _show_nothing(result: NothingToDo, screen: Screen) -> None:
    for dead, alive in result.blame_repaired.items():
        verb = "is now" if result.options.writes else "would become"
        screen.line(f"{BLAME_FILE}: {dead[:7]} is not in this history, and {verb} {alive[:7]}.")
    if result.rejected:
        files = listed(result.rejected, most=3)
        screen.hanging("", f"There is no old tool to replace, but ruff rejects {files}.")
        screen.command("Next", MEND_COMMAND, "reformats, and parks what is left")
    elif not result.blame_repaired:
        screen.line(f"Nothing to do: {result.reason}.")


def _repaired_comments(done: Reformatted) -> str:
    parts = []
    for kind, name in _KINDS.items():
        if done.moved[kind]:
            parts.append(f"{count(done.moved[kind], f'{name} comment')} moved")
    if done.noqa_repaired:
        parts.append(f"{count(done.noqa_repaired, 'noqa spelling')} repaired")
    return " · ".join(parts)


def _show_checks(checks: CheckChanges, screen: Screen) -> None:
    if checks.by_change:
        screen.heading("Checks that changed")
    for change, group in checks.by_change:
        screen.row(change, f"{group.shown}: {group.reason}", "yellow")


def _show_settings(settings: Sequence[Setting], screen: Screen) -> None:
    groups = inexact_by_reason(settings)
    if groups:
        screen.heading("Settings that did not carry over exactly")
    for (fate, tool, note), names in groups.items():
        screen.row(fate, f"{tool} {', '.join(names)}: {note}", "yellow")


def _left_as_is(result: Migrated) -> list[Todo]:
    done = result.reformatted
    notes = []
    for path, why in result.plan.left_out.items():
        notes.append(Todo(path, None, f"excluded: {why}"))
    for path, why in done.left_alone.items():
        notes.append(Todo(path, None, f"not reformatted: {why}"))
    for path, why in done.unsorted.items():
        notes.append(Todo(path, None, f"imports not sorted: {why}"))
    for path in done.wholly_unformatted:
        notes.append(Todo(path, None, "a pragma leaves it wholly unformatted"))
    for path, row, why in done.kept_layout:
        notes.append(Todo(path, row, f"kept its layout: {why}"))
    return notes


def _show_next(result: Migrated, open_command: str | None, screen: Screen) -> None:
    screen.line()
    if not result.options.writes:
        screen.line(("This was a dry run: nothing was written.", "bold"))
        return
    if open_command:
        screen.command("Open", open_command)
    if result.next_step:
        screen.command("Next", *result.next_step)
    if turn_on := result.checks.turn_on_command:
        screen.command("Later", turn_on, "turns on what was left off")
    if result.proof.total:
        screen.command("Share", BRANCH_COMMAND, "carries an open branch across the reformat")
    if result.commits:
        screen.command("Undo", f"git reset --keep {result.base[:7]}")
        return
    undo = "git restore :/"
    new = [f":/{path}" for path in result.config_files if path not in result.plan.files.tracked]
    if new:
        undo += f" && git clean -f -- {shlex.join(new)}"
    screen.command("Undo", undo, "nothing is committed yet")
