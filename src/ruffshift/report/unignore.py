"""What `unignore` cleared, and what needs a person."""

from typing import Any

from ruffshift.commands.unignore import Unignored
from ruffshift.model import Finding, Todo
from ruffshift.report import proof, verify
from ruffshift.report.screen import Screen
from ruffshift.wording import count, listed


def show(result: Unignored, screen: Screen, has_bisected: bool) -> None:
    if result.verification and result.verification.broke:
        verify.show_broken(result.verification, has_bisected, screen)
        return
    _show_headline(result, screen)
    if result.payments:
        screen.line()
    for payment in result.payments:
        done = f"{payment.cleared:,} stale"
        if payment.files:
            files = count(len(payment.files), "file")
            done = f"{payment.cleared:,} in {files} · {proof.summary(payment.proof)}"
        if commit := result.commits.get(payment.rule):
            done += f" · commit {commit[:7]}"
        screen.row(payment.rule, done)
    if result.verification:
        screen.row(*verify.row(result.verification))
    screen.unchecked(result.unchecked)
    screen.section("Left for you", result.todos)
    screen.section("Still parked", list(map(_todo, result.left)))
    if result.dry_run or result.next_step or result.base:
        screen.line()
    if result.dry_run:
        screen.line(("This was a dry run: nothing was written.", "bold"))
    if result.next_step:
        screen.command("Next", *result.next_step)
    if result.base:
        screen.command("Undo", f"git reset --keep {result.base[:7]}")


def _show_headline(result: Unignored, screen: Screen) -> None:
    if result.cleared or result.left or result.unchecked:
        verb = "Would clear" if result.dry_run else "Cleared"
        cleared = f"{verb} {count(result.cleared, 'violation')}"
        screen.line((cleared, "bold"), f"; {result.still_parked.total():,} still parked")
    elif result.still_parked:
        rules = listed(sorted(result.still_parked), most=8)
        screen.line(f"Nothing parked matches. Parked: {rules}.")
    else:
        screen.line("No violation is parked.")


def _todo(finding: Finding) -> Todo:
    place = finding.path
    if finding.cell:
        place += f":cell {finding.cell}"
    return Todo(place, finding.row, f"{finding.code} {finding.message}")


def as_data(result: Unignored) -> dict[str, Any]:
    check = result.verification and result.verification._asdict()
    if result.exit_code:
        return {"dry_run": result.dry_run, "cleared": 0, "changed_files": [], "verify": check}
    return {
        "dry_run": result.dry_run,
        "cleared": result.cleared,
        "rules": [
            {
                "code": payment.rule,
                "cleared": payment.cleared,
                "files": payment.files,
                "proof": proof.as_data(payment.proof),
                "commit": result.commits.get(payment.rule),
            }
            for payment in result.payments
        ],
        "changed_files": result.changed_files,
        "left": [
            {"path": f.path, "row": f.row, "code": f.code, "message": f.message}
            for f in result.left
        ],
        "todos": [todo._asdict() for todo in result.todos],
        "unchecked": [finding.path for finding in result.unchecked],
        "still_parked": result.still_parked.total(),
        "verify": check,
        "held": sorted(result.held),
        "next": result.next_step and result.next_step.command,
    }
