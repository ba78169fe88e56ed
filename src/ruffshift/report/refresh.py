"""What `rebase` did on a branch that holds a migration."""

import shlex

from ruffshift.commands.migrate import Migrated
from ruffshift.commands.refresh import Refreshed
from ruffshift.model import Todo
from ruffshift.report import crossing, mend, migrate, migrate_summary, pull_request
from ruffshift.report.screen import Screen
from ruffshift.wording import listed

_ROWS = ("Stage", "Reformatted", "Left as is", "Parked")


def show(result: Refreshed, screen: Screen) -> None:
    branch = result.branch
    upstream = branch.sides.upstream_name
    crossing.show_title(branch, screen)
    if result.upstream_has_it:
        left_out = "what it has done already" if result.redone else "the branch's own migration"
        screen.row("Migration", f"{upstream} has moved to ruff too, so {left_out} is left out")
    todos: list[Todo] = []
    last = None
    for outcome in result.redone:
        if isinstance(outcome, Migrated):
            last = outcome
            screen.row("Made again", migrate_summary.title(outcome))
            for label, text in migrate_summary.rows(outcome):
                if text and label in _ROWS:
                    screen.row(label, text)
        else:
            screen.row("Mended", "what ruff still rejected")
            mend.show_rows(outcome, screen)
            todos += mend.notes(outcome)
    if result.hand_edited:
        screen.row("Hand edits", f"{listed(result.hand_edited, most=3)}: now a commit of their own")
    if last:
        todos += migrate.for_a_person(last)
    if not branch.exit_code:
        review = branch.review._replace(kept=[*todos, *branch.review.kept])
        branch = branch._replace(review=review)
    crossing.show_outcome(branch, screen)
    if branch.dry_run:
        return

    if result.waits_for_conflict:
        again = shlex.join(["ruffshift", "rebase", upstream])
        screen.command("Then", again, "makes the migration fit what you resolved")
        return
    if branch.exit_code and result.redone:
        screen.command("Then", migrate.MEND_COMMAND, "if ruff rejects the result")
    if last and (path := pull_request.save(last)):
        migrate.save_in_full(last, None)
        edit = shlex.join(["gh", "pr", "edit", "--body-file", pull_request.short_path(path)])
        screen.command("Text", edit, "the hashes in it are new")
