"""What `branches` found, and what it updated."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Sequence

from ruffshift.branches.survey import State, Verdict
from ruffshift.commands.branches import Branch, BranchesResult
from ruffshift.model import Todo
from ruffshift.report.crossing import DRY_RUN_NOTE
from ruffshift.report.screen import Screen
from ruffshift.wording import count, listed

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COMMAND_WIDTH = 70  # beside its label, and before a backslash
_MOST_CONFLICTS = 5  # of one branch, on a terminal
_NOT_MIGRATED = (
    "{} has not moved to ruff. To try them against the migration, name its branch with --onto."
)
_NOTHING_TO_DO = {State.FINE: "Fine", State.MERGED: "Merged", State.UNRELATED: "Unrelated"}


def show(result: BranchesResult, screen: Screen) -> None:
    if not result.branches:
        which = "matches" if result.patterns else f"but {result.onto} is here"
        screen.line(f"No branch {which}.")
        return
    title = f"{_branches(result.branches)} against {result.onto}"
    if result.update and result.dry_run:
        title += DRY_RUN_NOTE
    screen.hanging("", title)
    if not result.onto_uses_ruff:
        screen.hanging("", _NOT_MIGRATED.format(result.onto))
    by_state = defaultdict(list)
    for branch in result.branches:
        by_state[branch.verdict.state].append(branch)

    _show_conflicts(by_state[State.CONFLICT], screen)
    _show_group("Could not check {}", by_state[State.UNCHECKED], _error, screen, "red")
    unformatted = "Run ruff on {}: git merges cleanly, and carrying does not help"
    _show_group(unformatted, by_state[State.UNFORMATTED], _failures, screen, "yellow")
    carried = by_state[State.CARRY]
    _show_carried(carried, screen)
    if any(by_state[state] for state in _NOTHING_TO_DO):
        screen.heading("Nothing to do")
    for state, label in _NOTHING_TO_DO.items():
        _show_names(label, by_state[state], screen)
    if carried:
        _show_update(result, carried, screen)


def _branches(branches: Sequence[Branch]) -> str:
    if len(branches) == 1:
        return "1 branch"
    return f"{len(branches):,} branches"


def _plain(text: str) -> str:
    """A stranger's file name must not drive the terminal."""
    return _CONTROL.sub("?", text.replace("\n", " "))


def _show_conflicts(branches: Sequence[Branch], screen: Screen) -> None:
    if branches:
        screen.heading(f"True conflicts in {_branches(branches)}")
    for branch in branches:
        screen.line((f"  {_plain(branch.ref.name)}", "red"))
        conflicts = branch.verdict.conflicts
        shown = conflicts if screen.shows_everything else conflicts[:_MOST_CONFLICTS]
        for todo in shown:
            screen.hanging("    ", _plain(f"{todo.place}  {todo.text}"), indent=6)
        screen.more(len(conflicts) - len(shown))
        if not conflicts:
            screen.line("    in a directory that was moved")


def _show_carried(branches: Sequence[Branch], screen: Screen) -> None:
    conflicting, failing, differing = [], [], []
    for branch in branches:
        if branch.verdict.git_conflicts is not None:
            conflicting.append(branch)
        elif any(branch.verdict.failures):
            failing.append(branch)
        else:
            differing.append(branch)
    _show_group("Can carry {} that git merges to another result", differing, _differs, screen)
    _show_group("Can carry {} that git merges and ruff then rejects", failing, _failures, screen)
    _show_group("Can carry {} where git conflicts", conflicting, _git_conflicts, screen)


def _show_group(
    title: str,
    branches: Sequence[Branch],
    detail: Callable[[Verdict], str],
    screen: Screen,
    style: str = "green",
) -> None:
    if not branches:
        return
    screen.heading(title.format(_branches(branches)))
    shown = screen.room(len(branches)) if style == "green" else len(branches)
    for branch in branches[:shown]:
        screen.hanging(f"  {_plain(branch.ref.name)}  ", _plain(detail(branch.verdict)), style, 6)
        for todo in branch.verdict.kept:
            screen.hanging("    ", _plain(f"{todo.place}  {todo.text}"), indent=6)
    screen.more(len(branches) - shown)


def _error(verdict: Verdict) -> str:
    return verdict.error or ""


def _git_conflicts(verdict: Verdict) -> str:
    return f"in {_files(verdict.git_conflicts or ['a directory'])}"


def _differs(verdict: Verdict) -> str:
    return f"in {_files(verdict.differs)}"


def _failures(verdict: Verdict) -> str:
    parts = []
    if unformatted := verdict.failures.unformatted:
        parts.append(f"format check in {_files(unformatted)}")
    if unsorted := verdict.failures.unsorted:
        parts.append(f"import order in {_files(unsorted)}")
    return f"fails the {' and the '.join(parts)}"


def _files(paths: Sequence[str]) -> str:
    if len(paths) == 1:
        return paths[0]
    return count(len(paths), "file")


def _show_names(label: str, branches: Sequence[Branch], screen: Screen, note: str = "") -> None:
    """A pipe gets a line for each."""
    names = [_plain(branch.ref.name) for branch in branches]
    if names and not screen.shows_everything:
        names = [listed(names, 8)]
    for name in names:
        screen.row(label, f"{name}{note}")


def _show_update(result: BranchesResult, carried: Sequence[Branch], screen: Screen) -> None:
    updatable = [branch for branch in carried if branch.can_be_updated]
    if result.update:
        merging = f"Merge {result.onto} into {_branches(updatable)}"
        screen.heading(merging if updatable else "None can be updated")
        _show_names("Would update" if result.dry_run else "Updated", updatable, screen)
        for reason in sorted({branch.left_because or "" for branch in carried} - {""}):
            left = [branch for branch in carried if branch.left_because == reason]
            _show_names("Left", left, screen, f": {reason}")
    screen.line()
    if result.update and not result.dry_run:
        _show_commands("Next", _push_commands(updatable), screen)
        _show_commands("Undo", [_undo(branch) for branch in updatable], screen)
    elif updatable:
        words = ["ruffshift", "branches", *result.patterns, "--onto", result.onto, "--update"]
        screen.command("Next", shlex.join(words), f"merges into {_branches(updatable)}")
    if not updatable:
        screen.command("Next", shlex.join(["ruffshift", "merge", result.onto]), "on each of them")


def _show_commands(label: str, commands: Sequence[Sequence[str]], screen: Screen) -> None:
    """A long one goes on after a backslash, so that it can be pasted."""
    for words in commands:
        line = ""
        for word in map(shlex.quote, words):
            if line and len(line) + len(word) > _COMMAND_WIDTH:
                screen.line((f"{label:<6}", "bold"), (f"{line}\\", "cyan"))
                label, line = "", "  "
            line += f"{word} "
        screen.line((f"{label:<6}", "bold"), (line.rstrip(), "cyan"))
        label = ""


def _push_commands(updated: Sequence[Branch]) -> list[list[str]]:
    commands: dict[str, list[str]] = {}
    for branch in updated:
        if push := branch.push:
            commands.setdefault(push.remote, ["git", "push", push.remote]).append(push.refspec)
    return list(commands.values())


def _undo(branch: Branch) -> list[str]:
    """Git refuses it if the branch has moved on since."""
    ref = branch.ref
    return ["git", "update-ref", ref.full_name, ref.commit[:12], (branch.new_commit or "")[:12]]


def as_data(result: BranchesResult) -> dict[str, object]:
    return {
        "onto": result.onto,
        "onto_commit": result.onto_commit,
        "branches": [_branch_data(branch) for branch in result.branches],
    }


def _branch_data(branch: Branch) -> dict[str, object]:
    verdict = branch.verdict
    push = undo = None
    if branch.push:
        push = shlex.join(_push_commands([branch])[0])
    if branch.new_commit:
        undo = shlex.join(_undo(branch))
    return {
        "name": branch.ref.name,
        "ref": branch.ref.full_name,
        "commit": branch.ref.commit,
        "state": verdict.state.value,
        "git_conflicts": verdict.git_conflicts,
        "unformatted": verdict.failures.unformatted,
        "unsorted": verdict.failures.unsorted,
        "differs": verdict.differs,
        "conflicts": [_todo_data(todo) for todo in verdict.conflicts],
        "kept": [_todo_data(todo) for todo in verdict.kept],
        "error": verdict.error,
        "left_because": branch.left_because,
        "new_commit": branch.new_commit,
        "push": push,
        "undo": undo,
    }


def _todo_data(todo: Todo) -> dict[str, object]:
    return {"path": todo.path, "row": todo.row, "text": todo.text}
