"""What `migrate` did: one screen, results first, then what is left for a person."""

import os
import shlex
import sys
from collections import Counter
from contextlib import suppress
from typing import Any, TextIO

from ruffshift.branches.blame import BLAME_FILE
from ruffshift.commands.migrate import Migrated, NothingToDo
from ruffshift.config import yaml_edit
from ruffshift.legacy.tool import Fate, Setting
from ruffshift.model import Todo
from ruffshift.plan.own_hook import OwnHook
from ruffshift.reformat.pipeline import Reformatted
from ruffshift.report import proof
from ruffshift.report.screen import Screen
from ruffshift.source.directives import CHECKER, COVERAGE, NOQA
from ruffshift.wording import count, listed, tallied
from ruffshift.workspace.verify import Verification

_KINDS = {NOQA: "noqa", CHECKER: "checker", COVERAGE: "coverage"}
_SAVED_REPORT = "ruffshift-report.txt"
BRANCH_COMMAND = "ruffshift rebase"


def publish(result: Migrated | NothingToDo, stream: TextIO) -> None:
    """A migration runs once, so what a terminal has no room for is saved."""
    if isinstance(result, Migrated) and result.patch:
        sys.stdout.buffer.write(result.patch)
        sys.stdout.flush()
    screen = Screen(stream)
    if isinstance(result, Migrated) and result.request.writes and not result.exit_code:
        path = os.path.join(result.git_dir, _SAVED_REPORT)
        with suppress(OSError), open(path, "w", encoding="utf-8", errors="replace") as file:
            _show(result, Screen(file))
            screen = Screen(stream, f"all are in {path}")
    _show(result, screen)


def _show(result: Migrated | NothingToDo, screen: Screen) -> None:
    if isinstance(result, NothingToDo):
        _show_nothing(result, screen)
        return
    if result.verification and result.verification.broke:
        screen.line(result.verification.output.rstrip())
        screen.heading(
            f"`{result.verification.command}` passed before the migration and fails after it."
        )
        screen.line(
            "The migration was not applied. To look into it, use --no-commit without --verify."
        )
        if saved := result.verification.edits_saved_in:
            screen.line(f"Files that were edited during the check are now in {saved}")
        _show_list(screen, "This may be why", [todo for todo in result.todos if todo.urgent])
        return
    screen.hanging("", _title(result))
    screen.line()
    _show_results(result, screen)
    _show_settings(result.plan.settings, screen)
    _show_list(screen, "Worth a look", _notes(result))
    _show_list(screen, "Left for you", result.todos)
    if not result.plan.has_own_hook and result.plan.hook_files and result.parked:
        screen.heading("To keep parked counts from growing, add above the ruff hooks")
        screen.line(
            yaml_edit.render(OwnHook("RUFFSHIFT_GIT_URL", "TAG_OR_COMMIT").entry()).rstrip()
        )
    screen.line()
    _show_next(result, screen)


def _show_nothing(result: NothingToDo, screen: Screen) -> None:
    for dead, alive in result.blame_repaired.items():
        verb = "is now" if result.request.writes else "would become"
        screen.line(f"{BLAME_FILE}: {dead[:7]} is not in this history, and {verb} {alive[:7]}.")
    if not result.blame_repaired:
        screen.line(f"Nothing to do: {result.reason}.")


def _title(result: Migrated) -> str:
    old = " + ".join(
        f"{name} {version or ''}".strip() for name, version in result.plan.replaced.items()
    )
    if result.old_pin == result.ruff_version:
        why = "the version you pin"
    elif result.old_pin and not result.request.ruff_version:
        why = f"raised from {result.old_pin}, which is too old"
    else:
        why = f"was {result.old_pin}" if result.old_pin else "now pinned"
    return f"{old} → ruff {result.ruff_version} ({why})"


def _show_results(result: Migrated, screen: Screen) -> None:
    plan, done = result.plan, result.reformatted
    fates = Counter(setting.row.fate for setting in plan.settings)
    files = f"{result.proof.total:,} of {count(len(plan.files), 'file')}"
    rules = listed([f"{code} {number:,}" for code, number in result.parked.most_common()], most=5)
    parked = f"{count(result.parked.total(), 'violation')} in {count(result.parked_files, 'file')}"
    pragmas = {"translated": done.pragmas_translated, "removed": done.pragmas_removed}
    rows = {
        "Stage": plan.stages_done and f"{listed(plan.stages_done)}; the old hooks keep the rest",
        "Settings": tallied({fate: fates[fate] for fate in Fate}) or "none were written",
        "Reformatted": f"{files} · {proof.summary(result.proof)}" if result.proof.total else files,
        "Kept working": _care(done),
        "Pragmas": tallied(pragmas),
        "Parked": f"{parked} ({rules})" if result.parked else "nothing",
        "Stays": listed(plan.kept),
        "Verified": result.verification and _verdict(result.verification),
        "Config": ", ".join(result.config_files),
        "Committed": " · ".join(f"{oid[:7]} {what}" for what, oid in result.commits.items()),
    }
    for label, text in rows.items():
        if text:
            screen.row(label, str(text))


def _care(done: Reformatted) -> str:
    deeds = [(done.moved[kind], f"{name} comment", "moved") for kind, name in _KINDS.items()]
    deeds.append((done.noqa_repaired, "noqa spelling", "repaired"))
    deeds.append((done.kept_layout.total(), "statement", "kept the old layout"))
    return " · ".join(f"{count(number, noun)} {verb}" for number, noun, verb in deeds if number)


def _verdict(check: Verification) -> str:
    if check.passed_before:
        return f"`{check.command}` passes before and after"
    if check.passed_after:
        return f"`{check.command}` passes now, and failed before"
    return f"nothing: `{check.command}` fails, as it did before"


def _show_settings(settings: list[Setting], screen: Screen) -> None:
    """Those that did not carry over as they were, grouped by their reason."""
    groups: dict[tuple[Fate, str, str], list[str]] = {}
    for setting in settings:
        if setting.row.fate in (Fate.LOST, Fate.APPROXIMATED):
            shown = setting.value if setting.tool == "ruff" else setting.name
            groups.setdefault((setting.row.fate, setting.tool, setting.row.note), []).append(shown)
    if groups:
        screen.heading("Settings that did not carry over exactly")
    for (fate, tool, note), names in sorted(groups.items(), reverse=True):
        screen.row(fate, f"{tool} {', '.join(dict.fromkeys(names))}: {note}", "yellow")


def _notes(result: Migrated) -> list[Todo]:
    done = result.reformatted
    return [
        *proof.exceptions(result.proof),
        *(
            Todo(path, None, f"left alone and excluded: {why}")
            for path, why in result.plan.unreadable.items()
        ),
        *(Todo(path, None, f"imports not sorted: {why}") for path, why in done.unsorted.items()),
        *(
            Todo(path, None, "a pragma leaves it wholly unformatted")
            for path in done.wholly_unformatted
        ),
    ]


def _show_list(screen: Screen, title: str, todos: list[Todo]) -> None:
    if todos:
        screen.heading(title)
        screen.todos(todos)


def _show_next(result: Migrated, screen: Screen) -> None:
    if not result.request.writes:
        screen.line(("This was a dry run: nothing was written.", "bold"))
        return
    if result.next_step:
        screen.command("Next", *result.next_step)
    if result.proof.total:
        screen.command("Share", BRANCH_COMMAND, "carries an open branch across the reformat")
    if result.commits:
        screen.command("Undo", f"git reset --keep {result.base[:7]}")
    else:
        new = [path for path in result.config_files if path not in result.plan.tracked]
        removal = f" && git clean -f -- {shlex.join(f':/{path}' for path in new)}" if new else ""
        screen.command("Undo", f"git restore :/{removal}", "nothing is committed yet")


def as_data(result: Migrated | NothingToDo) -> dict[str, Any]:
    if isinstance(result, NothingToDo):
        return {
            "outcome": "nothing to do",
            "reason": result.reason,
            "blame_repaired": dict(result.blame_repaired),
        }
    plan, done, check = result.plan, result.reformatted, result.verification
    outcome = "migrated" if result.request.writes else "dry run"
    return {
        "outcome": "verify failed" if result.exit_code else outcome,
        "replaced": plan.replaced,
        "kept": plan.kept,
        "ruff": {"version": result.ruff_version, "previous_pin": result.old_pin},
        "stages_done": plan.stages_done,
        "settings": [
            {
                "tool": s.tool,
                "name": s.name,
                "value": s.value,
                "origin": s.origin,
                **s.row._asdict(),
            }
            for s in plan.settings
        ],
        "files": len(plan.files),
        "reformatted": result.proof.total,
        "proof": proof.as_data(result.proof),
        "suppressions": {
            "moved": dict(done.moved),
            "noqa_repaired": done.noqa_repaired,
            "kept_layout": dict(done.kept_layout),
        },
        "pragmas": {
            "translated": done.pragmas_translated,
            "removed": done.pragmas_removed,
            "wholly_unformatted": done.wholly_unformatted,
        },
        "unsorted": done.unsorted,
        "excluded": plan.unreadable,
        "parked": {"files": result.parked_files, "rules": dict(result.parked.most_common())},
        "config_files": result.config_files,
        "commits": result.commits,
        "base": result.base,
        "verify": check and check._asdict(),
        "todos": [todo._asdict() for todo in result.todos],
        "has_ruffshift_hook": result.plan.has_own_hook,
        "next": result.next_step and result.next_step.command,
        "branch_command": BRANCH_COMMAND,
        "patch": result.patch and result.patch.decode(errors="replace"),
    }
