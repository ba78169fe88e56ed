"""What `ignore` turned on and parked."""

from ruffshift.commands.ignore import Ignored
from ruffshift.report import proof
from ruffshift.report.screen import Screen
from ruffshift.wording import count, listed


def show(result: Ignored, screen: Screen) -> None:
    if not result.changed_files:
        screen.line(f"Nothing to do: ruff {result.version} finds nothing new in the tracked files.")
        screen.unchecked(result.unchecked)
        screen.todos(result.adopted.todos)
        return
    moved = result.old_version not in (None, result.version)
    screen.line(
        (
            f"ruff {result.old_version} → {result.version}" if moved else f"ruff {result.version}",
            "bold",
        )
    )
    screen.line()
    adopted = result.adopted
    if result.selected:
        screen.row("Selected", ", ".join(result.selected))
    if adopted.left_off:
        screen.row(
            "Left off", f"{listed(sorted(adopted.left_off))}: they fight the formatter", "yellow"
        )
    if adopted.removed:
        screen.row("Dropped", f"{listed(adopted.removed)}: this ruff no longer has them", "yellow")
    if result.reformatted.total:
        files = count(result.reformatted.total, "file")
        screen.row(
            "Reformatted", f"{files} in this version's style · {proof.summary(result.reformatted)}"
        )
    rules = listed(
        [f"{code} {number:,}" for code, number in result.newly_parked.most_common()], most=5
    )
    more = f"{result.newly_parked.total():,} more ({rules})" if rules else "nothing more"
    screen.row("Parked", f"{more} · {result.total:,} in all")
    restyled = {
        *result.reformatted.same,
        *result.reformatted.changed,
        *result.reformatted.not_compared,
    }
    screen.row(
        "Config",
        ", ".join(path for path in result.changed_files if path not in restyled) or "unchanged",
    )
    screen.unchecked(result.unchecked)
    if todos := [*adopted.todos, *proof.exceptions(result.reformatted)]:
        screen.heading("Left for you")
        screen.todos(todos)
    screen.line()
    if result.dry_run:
        screen.line(("This was a dry run: nothing was written.", "bold"))
    else:
        screen.command(
            "Next", "git commit -a", "then `ruffshift status` shows what to pay off first"
        )
