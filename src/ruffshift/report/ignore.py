"""What `ignore` turned on and parked."""

from ruffshift.commands.ignore import Ignored
from ruffshift.report import proof
from ruffshift.report.screen import Screen, commits_by_step
from ruffshift.wording import count, listed


def show(result: Ignored, screen: Screen) -> None:
    if not result.changed_files:
        screen.line(f"Nothing to do: ruff {result.version} finds nothing new in the tracked files.")
        screen.unchecked(result.unchecked)
        screen.todos(result.todos)
        return
    title = f"ruff {result.version}"
    if result.old_version not in (None, result.version):
        title = f"ruff {result.old_version} → {result.version}"
    screen.line((title, "bold"))
    screen.line()
    _show_rows(result, screen)
    screen.unchecked(result.unchecked)
    if todos := [*result.todos, *proof.exceptions(result.reformatted)]:
        screen.heading("Left for you")
        screen.todos(todos)
    screen.line()
    if result.dry_run:
        screen.line(("This was a dry run: nothing was written.", "bold"))
    elif result.commits:
        screen.command("Next", "ruffshift status", "shows what to pay off first")
    else:
        remark = "then `ruffshift status` shows what to pay off first"
        screen.command("Next", "git commit -a", remark)


def _show_rows(result: Ignored, screen: Screen) -> None:
    if pins := result.upgraded.pin_files:
        screen.row("Pins", ", ".join(pins))
    if result.selected:
        screen.row("Selected", ", ".join(result.selected))
    if left_off := listed(sorted(result.upgraded.left_off)):
        screen.row("Left off", f"{left_off}: they fight the formatter", "yellow")
    if removed := listed(result.upgraded.removed):
        screen.row("Dropped", f"{removed}: this ruff no longer has them", "yellow")
    if renamed := [f"{rule.code} → {rule.successor}" for rule in result.upgraded.renamed]:
        screen.row("Renamed", ", ".join(renamed))
    if result.upgraded.keeps_markdown_out:
        screen.row("Excluded", "*.md: this ruff would format the code in Markdown", "yellow")
    if paths := listed(result.upgraded.not_parked, most=3):
        screen.row("Ignored", f"for good in {paths}: generated, vendored or a test's input")
    done = result.reformatted
    if done.total:
        files = count(done.total, "file")
        screen.row("Reformatted", f"{files} in this version's style · {proof.summary(done)}")
    more = "nothing more"
    if result.newly_parked:
        rules = [f"{code} {number:,}" for code, number in result.newly_parked.most_common()]
        more = f"{result.newly_parked.total():,} more ({listed(rules, most=5)})"
    screen.row("Parked", f"{more} · {result.total:,} in all")
    others = {*done.same, *done.changed, *pins}
    if configs := [path for path in result.changed_files if path not in others]:
        screen.row("Config", ", ".join(configs))
    if result.commits:
        screen.row("Committed", commits_by_step(result.commits))
