"""What `cherry-pick` did."""

from ruffshift.commands.cherry_pick import PickResult
from ruffshift.report.crossing import (
    DRY_RUN_NOTE,
    show_conflict_list,
    show_findings,
    show_reformats,
)
from ruffshift.report.screen import Screen
from ruffshift.wording import count, listed


def show(result: PickResult, screen: Screen) -> None:
    picks = [*result.made, *result.rest]
    title = f"Cherry-pick {count(len(picks), 'commit')} onto {result.branch_name}"
    screen.line((title, "bold"), DRY_RUN_NOTE if result.dry_run else "")
    screen.line()
    show_reformats(result.review, "cherry-pick", screen)
    if any(pick.undone for pick in picks):
        screen.row("Style", f"{result.branch_name} keeps its own, and new code comes as it is")
    if result.passed_over:
        passed_over = count(result.passed_over, "commit")
        screen.row("Left out", f"{passed_over} of the migration or an upgrade", "yellow")
    if left_out := sorted({path for pick in picks for path in pick.left_out}):
        screen.row("Left out", f"the changes to ruff's settings in {listed(left_out, 3)}", "yellow")
    if result.made:
        label = "Would make" if result.dry_run else "Made"
        screen.row(label, f"{count(len(result.made), 'commit')}, with no conflict")
    if result.rest:
        _show_stop(result, screen)
    show_findings(result.review, screen)
    if not result.dry_run:
        screen.line()
        _show_commands(result, screen)


def _show_stop(result: PickResult, screen: Screen) -> None:
    first, *to_come = result.rest
    place = f'at "{first.commit.subject}"'
    if first.is_empty:
        place += ", which changes nothing here"
    screen.row("Would stop" if result.dry_run else "Stopped", place, "red")
    if to_come:
        screen.row("To come", f"{count(len(to_come), 'commit')}, in this branch's style")
    if result.review.has_conflict:
        show_conflict_list(result.review, screen)


def _show_commands(result: PickResult, screen: Screen) -> None:
    if not result.rest:
        screen.command("Undo", f"git reset --keep {result.head[:12]}")
        return
    if result.rest[0].is_empty:
        screen.command("Next", "git cherry-pick --skip", "or keep it: git commit --allow-empty")
    else:
        screen.command("Next", "git cherry-pick --continue", "after you resolve and git add")
    screen.command("Undo", "git cherry-pick --abort")
