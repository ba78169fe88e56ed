"""What `rebase` and `merge` did."""

from ruffshift.branches.crossing import Crossed, Result
from ruffshift.report.screen import Screen
from ruffshift.wording import count, listed


def show(result: Result, screen: Screen) -> None:
    which = " (the remote's default branch)" if result.is_default_upstream else ""
    if result.up_to_date:
        screen.line(
            f"{result.branch} already has all of {result.upstream}{which}, as last fetched."
        )
        return
    screen.line((_title(result), "bold"), which, " · dry run, nothing written" * result.dry_run)
    screen.line()
    for crossed in result.reformats:
        screen.row("Reformat", f"{crossed.commit[:7]} {crossed.subject} · {_ruff(crossed)}")
    if result.reformats:
        screen.row("Restyled", f"{count(result.restyled, 'file')} that the branch touches")
    else:
        screen.row("Reformat", f"none lies between the two, so this is a plain {result.operation}")
    for label, subjects, why in (
        ("Dropped", result.dropped, "already upstream"),
        ("Now empty", result.only_layout, "only the layout changed"),
    ):
        if quoted := listed([f'"{subject}"' for subject in subjects], 3):
            screen.row(label, f"{quoted}: {why}", "yellow")
    if result.stopped:
        _conflicts(result, screen)
        return
    screen.row("Would make" if result.dry_run else "Made", _made(result))
    if result.violations:
        screen.heading(f"The hooks will reject {count(len(result.violations), 'violation')}")
        screen.todos(result.violations)
    if not result.dry_run:
        screen.line()
        if result.operation == "rebase" and result.commits:
            screen.command("Next", "git push --force-with-lease", "nothing was pushed")
        screen.command("Undo", f"git reset --keep {result.head[:12]}")


def _title(result: Result) -> str:
    if result.operation == "rebase":
        return f"Rebase {result.branch} onto {result.upstream}"
    return f"Merge {result.upstream} into {result.branch}"


def _ruff(crossed: Crossed) -> str:
    if crossed.pinned_version in (None, crossed.ruff_version):
        return f"ruff {crossed.ruff_version}"
    return f"ruff {crossed.ruff_version}, the nearest supported to {crossed.pinned_version}"


def _made(result: Result) -> str:
    if not result.commits:
        return "no commit: the branch moves up to upstream"
    noun = "commit" if result.operation == "rebase" else "merge commit"
    return f"{count(result.commits, noun)}, with no conflict"


def _conflicts(result: Result, screen: Screen) -> None:
    if result.stopped_at:
        screen.row(
            "Would stop" if result.dry_run else "Stopped", f'at "{result.stopped_at}"', "red"
        )
    files = count(len(result.conflicts), "file") if result.conflicts else "a moved directory"
    screen.heading(f"True conflicts in {files}")
    screen.todos(result.conflicts)
    if not result.dry_run:
        screen.line()
        screen.command(
            "Next", f"git {result.operation} --continue", "after you resolve and git add"
        )
        screen.command("Undo", f"git {result.operation} --abort")
