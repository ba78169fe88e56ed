"""The parked violations, by rule and by directory."""

from typing import Any

from ruffshift.branches.blame import BLAME_FILE
from ruffshift.commands.status import Status
from ruffshift.debt.effort import RuleDebt
from ruffshift.debt.recount import Drift
from ruffshift.model import Todo
from ruffshift.plan.pin_drift import PinDrift
from ruffshift.report.screen import Screen
from ruffshift.wording import count

_BAR = 20


def show(status: Status, screen: Screen) -> None:
    parked = f"{count(status.violations, 'violation')} parked in {count(status.files, 'file')}"
    if status.count_error:
        screen.line((parked, "bold"), "; they could not be counted again")
        for line in status.count_error.splitlines():
            screen.line((f"  {line}", "dim"))
    elif status.violations:
        mechanical = sum(rule.safe + rule.unsafe for rule in status.rules)
        outlook = "none can be fixed mechanically"
        if mechanical:
            outlook = f"up to {mechanical:,} can be fixed mechanically"
        screen.line((parked, "bold"), f"; {outlook}")
        _show_bars(screen, "By rule", [(r.code, r.violations, _efforts(r)) for r in status.rules])
        _show_bars(
            screen, "By directory", [(name, n, "") for name, n in status.directories.items()]
        )
    else:
        screen.line("No violation is parked.")
    if status.has_idle_hook:
        screen.line("`ruffshift eject` would remove ruffshift's hooks, and leave plain ruff.")
    if status.pin_drift:
        pins = [Todo(pin.path, pin.row, pin.wanted) for pin in status.pin_drift.pins]
        screen.section("The pins of ruff have drifted apart", pins)
    screen.section("Over their count", list(map(_todo, status.over)))
    screen.section("Stale entries", list(map(_todo, status.stale)))
    unchecked = [Todo(path, None, "ruff cannot read or parse it") for path in status.unchecked]
    screen.section("Not counted", unchecked)
    dead = [
        Todo(BLAME_FILE, None, f"{commit[:7]} is not in this history")
        for commit in status.dead_blame_revisions
    ]
    screen.section("Git blame no longer skips the reformat", dead)
    if status.next_step:
        screen.line()
        screen.command("Next", *status.next_step)
    elif status.rules:
        screen.line()
        screen.command("List", "ruffshift unignore --dry-run", "shows where each one is")


def _efforts(rule: RuleDebt) -> str:
    parts = {"safe": rule.safe, "unsafe": rule.unsafe, "by hand": rule.by_hand}
    return ", ".join(f"{number:,} {effort}" for effort, number in parts.items() if number)


def _todo(drift: Drift) -> Todo:
    return Todo(drift.path, None, f"{drift.code}: {drift.parked} parked, {drift.found} found")


def _show_bars(screen: Screen, title: str, rows: list[tuple[str, int, str]]) -> None:
    screen.heading(title)
    shown = rows[: screen.room(len(rows))]
    name_width, largest = max(len(name) for name, _, _ in shown), shown[0][1]
    for name, number, note in shown:
        bar = "█" * max(round(number / largest * _BAR), 1)
        lead = f"  {name:<{name_width}}  {number:>{len(f'{largest:,}')},}  "
        if note:
            bar = f"{bar:<{_BAR}}  "
        screen.line(lead, (bar, "cyan"), (note, "dim"))
    screen.more(len(rows) - len(shown))


def as_data(status: Status) -> dict[str, Any]:
    return status._asdict() | {
        "rules": [rule._asdict() for rule in status.rules],
        "stale": [drift._asdict() for drift in status.stale],
        "over": [drift._asdict() for drift in status.over],
        "next_step": status.next_step and status.next_step._asdict(),
        "pin_drift": status.pin_drift and _drift_as_data(status.pin_drift),
    }


def _drift_as_data(drift: PinDrift) -> dict[str, Any]:
    return drift._asdict() | {"pins": [pin._asdict() for pin in drift.pins]}
