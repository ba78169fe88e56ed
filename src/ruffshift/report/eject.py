"""What `eject` removed."""

from ruffshift.commands.eject import Ejected
from ruffshift.report.screen import Screen
from ruffshift.wording import count, listed


def show(result: Ejected, screen: Screen) -> None:
    if not result.changed_files:
        screen.line("Nothing to do: this repository has no hook or mark of ruffshift's.")
        screen.section("Left for you", result.todos)
        return
    screen.line(("ruffshift → plain ruff", "bold"))
    screen.line()
    _show_rows(result, screen)
    screen.section("Left for you", result.todos)
    screen.line()
    if result.dry_run:
        screen.line(("This was a dry run: nothing was written.", "bold"))
    else:
        screen.command("Next", "git commit -a")


def _show_rows(result: Ejected, screen: Screen) -> None:
    if result.hooks:
        screen.row("Hooks", f"removed {listed(result.hooks)}")
    if result.entries:
        screen.row("Unmarked", f"{count(result.entries, 'per-file ignore')}, with no count now")
    ruf100 = []
    if result.ruf100_dropped:
        ruf100.append(f"no longer needed in {count(result.ruf100_dropped, 'file')}")
    if result.ruf100_kept:
        kept = count(result.ruf100_kept, "file")
        ruf100.append(f"still ignored in {kept}, where it would remove `noqa` comments")
    if ruf100:
        screen.row("RUF100", " · ".join(ruf100))
    if result.stages_done is not None:
        text = (
            f"ruff keeps {listed(result.stages_done, most=3)}, and the old tools keep the rest. "
            "To move that too, go back to before `eject`, and run `ruffshift migrate`."
        )
        screen.row("Unfinished", text, "yellow")
    screen.row("Changed", ", ".join(result.changed_files))
