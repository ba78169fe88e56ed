"""What `migrate` did to a repository that was on ruff, and no longer green."""

from typing import Any

from ruffshift.commands.mend import Mended
from ruffshift.model import Todo
from ruffshift.report import proof, verify
from ruffshift.report.screen import Screen, commits_by_step
from ruffshift.wording import count, listed


def show(result: Mended, screen: Screen) -> None:
    screen.line(f"Mending what came in since the move to ruff, with ruff {result.version}")
    screen.line()
    show_rows(result, screen)
    if result.verification:
        screen.row(*verify.row(result.verification))
    if result.commits:
        screen.row("Committed", commits_by_step(result.commits))
    screen.section("Worth a look", notes(result))
    screen.line()
    if not result.options.writes:
        screen.line(("This was a dry run: nothing was written.", "bold"))
    elif result.commits:
        screen.command("Undo", f"git reset --keep {result.base[:7]}")
    else:
        screen.command("Undo", "git restore :/", "nothing is committed yet")


def show_rows(result: Mended, screen: Screen) -> None:
    if result.proof.total:
        files = listed(sorted(result.changed_code), most=3)
        screen.row("Reformatted", f"{files} · {proof.summary(result.proof)}")
    if parked := result.newly_parked:
        rules = [f"{code} {number:,}" for code, number in parked.most_common()]
        screen.row("Parked", f"{count(parked.total(), 'more violation')} ({listed(rules, most=3)})")


def notes(result: Mended) -> list[Todo]:
    found = [*result.todos, *proof.exceptions(result.proof)]
    for path, why in result.reformatted.left_alone.items():
        found.append(Todo(path, None, f"not reformatted: {why}"))
    for path, why in result.reformatted.unsorted.items():
        found.append(Todo(path, None, f"imports not sorted: {why}"))
    return found


def as_data(result: Mended) -> dict[str, Any]:
    outcome = "mended" if result.options.writes else "dry run"
    if result.exit_code:
        outcome = "verify failed"
    return {
        "outcome": outcome,
        "ruff": {"version": result.version},
        "reformatted": result.proof.total,
        "proof": proof.as_data(result.proof),
        "not_reformatted": result.reformatted.left_alone,
        "unsorted": result.reformatted.unsorted,
        "newly_parked": dict(result.newly_parked.most_common()),
        "config_files": result.config_files,
        "commits": result.commits,
        "base": result.base,
        "verify": result.verification and result.verification._asdict(),
        "todos": [todo._asdict() for todo in result.todos],
        "patch": result.patch and result.patch.decode(errors="replace"),
    }
