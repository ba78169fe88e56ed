"""What `migrate` did: one screen, results first, then what is left for a person."""

import os
import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TextIO

from ruffshift.branches.blame import BLAME_FILE
from ruffshift.callers.hooks.own_hook import OwnHook
from ruffshift.commands.migrate import Migrated, NothingToDo
from ruffshift.config import yaml_edit
from ruffshift.legacy.settings import Fate, Setting, inexact_by_reason
from ruffshift.model import Todo
from ruffshift.reformat.pipeline import Reformatted
from ruffshift.report import proof, pull_request, verify
from ruffshift.report.screen import Screen, print_json
from ruffshift.source.directives import CHECKER, COVERAGE, NOQA
from ruffshift.wording import count, listed, tallied

_KINDS = {NOQA: "noqa", CHECKER: "checker", COVERAGE: "coverage"}
_SAVED_REPORT = "ruffshift-report.txt"
BRANCH_COMMAND = "ruffshift rebase"


def publish(result: Migrated | NothingToDo, stream: TextIO) -> None:
    """A migration runs once, so what a terminal has no room for is saved."""
    if isinstance(result, Migrated) and result.patch:
        sys.stdout.buffer.write(result.patch)
        sys.stdout.flush()
    screen = Screen(stream)
    pull_request_command = None
    if isinstance(result, Migrated) and result.was_applied:
        if text_path := pull_request.save(result):
            pull_request_command = pull_request.command(result, text_path)
        path = os.path.join(result.git_dir, _SAVED_REPORT)
        with suppress(OSError), open(path, "w", encoding="utf-8", errors="replace") as file:
            _show(result, Screen(file), pull_request_command)
            screen = Screen(stream, f"all are in {path}")
    _show(result, screen, pull_request_command)


def _show(result: Migrated | NothingToDo, screen: Screen, pull_request_command: str | None) -> None:
    if isinstance(result, NothingToDo):
        _show_nothing(result, screen)
        return
    if result.verification and result.verification.broke:
        verify.show_broken(result.verification, result.options.bisect, screen)
        screen.line("To look into it, use --no-commit without --verify.")
        screen.section("This may be why", [todo for todo in result.todos if todo.urgent])
        return
    screen.hanging("", _title(result))
    screen.line()
    _show_results(result, screen)
    _show_settings(result.settings, screen)
    screen.section("Worth a look", _notes(result))
    screen.section("Left for you", result.todos)
    if screen.shows_everything:
        kept = [Todo(*place) for place in result.reformatted.kept_layout]
        screen.section("Kept their layout", kept)
    if result.has_hooks and not result.has_own_hook and result.parked:
        screen.heading("To keep parked counts from growing, add above the ruff hooks")
        entry = OwnHook("RUFFSHIFT_GIT_URL", "TAG_OR_COMMIT").entry()
        screen.line(yaml_edit.render(entry).rstrip())
    screen.line()
    _show_next(result, screen, pull_request_command)


def _show_nothing(result: NothingToDo, screen: Screen) -> None:
    for dead, alive in result.blame_repaired.items():
        verb = "is now" if result.options.writes else "would become"
        screen.line(f"{BLAME_FILE}: {dead[:7]} is not in this history, and {verb} {alive[:7]}.")
    if not result.blame_repaired:
        screen.line(f"Nothing to do: {result.reason}.")


def _title(result: Migrated) -> str:
    tools = [f"{name} {version or ''}".strip() for name, version in result.plan.replaced.items()]
    old_pin = result.plan.existing.pin
    version = result.plan.ruff.version
    if old_pin is None:
        why = "now pinned"
    elif old_pin == version:
        why = "the version you pin"
    elif result.options.ruff_version:
        why = f"was {old_pin}"
    else:
        why = f"raised from {old_pin}, which is too old"
    return f"{' + '.join(tools)} → ruff {version} ({why})"


def _show_results(result: Migrated, screen: Screen) -> None:
    def row(label: str, text: str) -> None:
        if text:
            screen.row(label, text)

    plan = result.plan
    done = result.reformatted
    if plan.stages_done:
        row("Stage", f"{listed(plan.stages_done)}; the old hooks keep the rest")
    fates = Counter(setting.outcome.fate for setting in result.settings)
    row("Settings", tallied({fate: fates[fate] for fate in Fate}) or "none were written")
    files = f"{result.proof.total:,} of {count(len(result.files), 'file')}"
    if result.proof.total:
        files += f" · {proof.summary(result.proof)}"
    row("Reformatted", files)
    row("Kept working", _kept_working(done))
    pragmas = {"translated": done.pragmas_translated, "removed": done.pragmas_removed}
    row("Pragmas", tallied(pragmas))
    row("Parked", _parked(result))
    row("Stays", listed(plan.kept))
    if result.verification:
        row("Verified", verify.verdict(result.verification))
    row("Config", ", ".join(result.config_files))
    row("Committed", " · ".join(f"{oid[:7]} {what}" for what, oid in result.commits.items()))


def _kept_working(done: Reformatted) -> str:
    parts = []
    for kind, name in _KINDS.items():
        if done.moved[kind]:
            parts.append(f"{count(done.moved[kind], f'{name} comment')} moved")
    if done.noqa_repaired:
        parts.append(f"{count(done.noqa_repaired, 'noqa spelling')} repaired")
    if done.kept_layout:
        parts.append(f"{count(len(done.kept_layout), 'statement')} kept the old layout")
    return " · ".join(parts)


def _parked(result: Migrated) -> str:
    if not result.parked:
        return "nothing"
    violations = count(result.parked.total(), "violation")
    rules = [f"{code} {number:,}" for code, number in result.parked.most_common()]
    return f"{violations} in {count(result.parked_files, 'file')} ({listed(rules, most=5)})"


def _show_settings(settings: Sequence[Setting], screen: Screen) -> None:
    groups = inexact_by_reason(settings)
    if groups:
        screen.heading("Settings that did not carry over exactly")
    for (fate, tool, note), names in groups.items():
        screen.row(fate, f"{tool} {', '.join(names)}: {note}", "yellow")


def _notes(result: Migrated) -> list[Todo]:
    notes = list(proof.exceptions(result.proof))
    for path, why in result.plan.left_out.items():
        notes.append(Todo(path, None, f"left alone and excluded: {why}"))
    for path, why in result.reformatted.left_alone.items():
        notes.append(Todo(path, None, f"not reformatted: {why}"))
    for path, why in result.reformatted.unsorted.items():
        notes.append(Todo(path, None, f"imports not sorted: {why}"))
    for path in result.reformatted.wholly_unformatted:
        notes.append(Todo(path, None, "a pragma leaves it wholly unformatted"))
    return notes


def _show_next(result: Migrated, screen: Screen, pull_request_command: str | None) -> None:
    if not result.options.writes:
        screen.line(("This was a dry run: nothing was written.", "bold"))
        return
    if pull_request_command:
        screen.command("Open", pull_request_command)
    if result.next_step:
        screen.command("Next", *result.next_step)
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


def publish_json(result: Migrated | NothingToDo) -> None:
    data = _as_data(result)
    if isinstance(result, Migrated):
        data["pull_request"] = None
        if result.was_applied:
            data["pull_request"] = pull_request.save(result)
    print_json(data)


def _as_data(result: Migrated | NothingToDo) -> dict[str, Any]:
    if isinstance(result, NothingToDo):
        return {
            "outcome": "nothing to do",
            "reason": result.reason,
            "blame_repaired": dict(result.blame_repaired),
        }
    plan = result.plan
    done = result.reformatted
    if result.exit_code:
        outcome = "verify failed"
    elif result.options.writes:
        outcome = "migrated"
    else:
        outcome = "dry run"
    return {
        "outcome": outcome,
        "replaced": plan.replaced,
        "kept": plan.kept,
        "ruff": {"version": plan.ruff.version, "previous_pin": plan.existing.pin},
        "stages_done": plan.stages_done,
        "settings": [_setting_as_data(setting) for setting in result.settings],
        "files": len(result.files),
        "reformatted": result.proof.total,
        "proof": proof.as_data(result.proof),
        "suppressions": {
            "moved": dict(done.moved),
            "noqa_repaired": done.noqa_repaired,
            "kept_layout": Counter(kept.path for kept in done.kept_layout),
        },
        "pragmas": {
            "translated": done.pragmas_translated,
            "removed": done.pragmas_removed,
            "wholly_unformatted": done.wholly_unformatted,
        },
        "kept_layout": [kept._asdict() for kept in done.kept_layout],
        "not_reformatted": done.left_alone,
        "unsorted": done.unsorted,
        "excluded": plan.left_out,
        "parked": {"files": result.parked_files, "rules": dict(result.parked.most_common())},
        "config_files": result.config_files,
        "commits": result.commits,
        "base": result.base,
        "verify": result.verification and result.verification._asdict(),
        "todos": [todo._asdict() for todo in result.todos],
        "has_ruffshift_hook": result.has_own_hook,
        "next": result.next_step and result.next_step.command,
        "branch_command": BRANCH_COMMAND,
        "patch": result.patch and result.patch.decode(errors="replace"),
    }


def _setting_as_data(setting: Setting) -> dict[str, Any]:
    data = setting._asdict()
    del data["outcome"]
    return data | setting.outcome._asdict()
