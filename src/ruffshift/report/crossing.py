"""What `rebase` and `merge` did."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ruffshift.branches.review import BranchResult, BranchReview, ReformatSummary
from ruffshift.report.screen import Screen
from ruffshift.wording import count, listed

if TYPE_CHECKING:
    from ruffshift.commands.refresh import Refreshed

DRY_RUN_NOTE = " · dry run, nothing written"


def show(result: "BranchResult | Refreshed", screen: Screen) -> None:
    if not isinstance(result, BranchResult):
        from ruffshift.report import refresh  # it loads all of `migrate`

        refresh.show(result, screen)
        return
    sides = result.sides
    if sides.is_up_to_date:
        upstream = f"{sides.upstream_name}{_upstream_note(result)}"
        screen.line(f"{sides.branch_name} already has all of {upstream}, as last fetched.")
        return
    show_title(result, screen)
    show_reformats(result.review, result.operation, screen)
    show_outcome(result, screen)


def _upstream_note(result: BranchResult) -> str:
    return " (the remote's default branch)" if result.sides.is_default_upstream else ""


def show_title(result: BranchResult, screen: Screen) -> None:
    dry_run_note = DRY_RUN_NOTE if result.dry_run else ""
    screen.line((_title(result), "bold"), _upstream_note(result), dry_run_note)
    screen.line()


def show_outcome(result: BranchResult, screen: Screen) -> None:
    _show_commits("Dropped", result.dropped, "already upstream", screen)
    _show_commits("Now empty", result.only_layout, "only the layout changed", screen)
    if result.review.has_conflict:
        _show_conflicts(result, screen)
    else:
        _show_success(result, screen)


def _title(result: BranchResult) -> str:
    branch, upstream = result.sides.branch_name, result.sides.upstream_name
    if result.operation == "rebase":
        return f"Rebase {branch} onto {upstream}"
    return f"Merge {upstream} into {branch}"


def show_reformats(review: BranchReview, operation: str, screen: Screen) -> None:
    if not review.reformats:
        screen.row("Reformat", f"none lies between the two, so this is a plain {operation}")
        return
    paid: set[str] = set()
    for reformat in review.reformats:
        paid.update(reformat.paid_rules)
        if not reformat.paid_rules:
            screen.row("Reformat", f"{reformat.commit[:7]} {reformat.subject} · {_ruff(reformat)}")
    if paid:
        screen.row("Paid off", f"{listed(sorted(paid), most=5)}, in files that both sides changed")
    if review.restyled_files:
        screen.row("Restyled", f"{count(review.restyled_files, 'file')} from the old style")


def _ruff(reformat: ReformatSummary) -> str:
    if reformat.pinned_version in (None, reformat.ruff_version):
        return f"ruff {reformat.ruff_version}"
    return f"ruff {reformat.ruff_version}, the nearest supported to {reformat.pinned_version}"


def _show_commits(label: str, subjects: Sequence[str], reason: str, screen: Screen) -> None:
    if subjects:
        quoted = [f'"{subject}"' for subject in subjects]
        screen.row(label, f"{listed(quoted, 3)}: {reason}", "yellow")


def _show_success(result: BranchResult, screen: Screen) -> None:
    screen.row("Would make" if result.dry_run else "Made", _made(result))
    show_findings(result.review, screen)
    if result.dry_run:
        return
    screen.line()
    if result.operation == "rebase" and result.commits and result.sides.branch_name != "HEAD":
        screen.command("Next", "git push --force-with-lease", "nothing was pushed")
    screen.command("Undo", f"git reset --keep {result.sides.head[:12]}")


def show_findings(review: BranchReview, screen: Screen) -> None:
    if review.kept:
        screen.heading("Worth a look")
        screen.todos(review.kept)
    if review.violations:
        screen.heading(f"The hooks will reject {count(len(review.violations), 'violation')}")
        screen.todos(review.violations)


def _made(result: BranchResult) -> str:
    if not result.commits:
        return "no commit: the branch moves up to upstream"
    if result.operation == "rebase":
        return f"{count(result.commits, 'commit')}, with no conflict"
    return "1 merge commit, with no conflict"


def show_conflict_list(review: BranchReview, screen: Screen) -> None:
    if review.conflicts:
        screen.heading(f"True conflicts in {count(len(review.conflicts), 'file')}")
    else:
        screen.heading("True conflicts in a moved directory")
    screen.todos(review.conflicts)


def _show_conflicts(result: BranchResult, screen: Screen) -> None:
    if result.stopped_at:
        label = "Would stop" if result.dry_run else "Stopped"
        screen.row(label, f'at "{result.stopped_at}"', "red")
    show_conflict_list(result.review, screen)
    if result.dry_run:
        return
    screen.line()
    screen.command("Next", f"git {result.operation} --continue", "after you resolve and git add")
    screen.command("Then", "ruff check", "it was not run on the unfinished result")
    screen.command("Undo", f"git {result.operation} --abort")
