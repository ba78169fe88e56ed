"""`ruffshift rebase`: the branch's commits, each in the new style, on top of upstream."""

from typing import TYPE_CHECKING

from ruffshift.branches import own_migration
from ruffshift.branches.carry import straighten
from ruffshift.branches.rebasing import NewBranch
from ruffshift.branches.review import BranchResult, explaining_invalid_toml
from ruffshift.branches.sides import find_sides
from ruffshift.git.repo import Repo
from ruffshift.model import Progress, no_progress
from ruffshift.workspace.transaction import transaction

if TYPE_CHECKING:
    from ruffshift.commands.refresh import Refreshed


def rebase(
    upstream: str | None, dry_run: bool, progress: Progress = no_progress
) -> "BranchResult | Refreshed":
    with transaction(Repo.find(), "rebase", dry_run) as tx:
        sides = find_sides(tx, "rebase", upstream)
        if sides.is_up_to_date and not own_migration.is_stale(tx.store, sides):
            return BranchResult("rebase", sides, dry_run)

        result: BranchResult | Refreshed
        with explaining_invalid_toml(sides.upstream_name):
            branch = straighten(tx.store, sides.head, sides.upstream, progress)
            new = NewBranch(tx.store, sides, dry_run, progress)
            if migrations := own_migration.find(branch.commits):
                from ruffshift.commands.refresh import Refresh  # it loads all of `migrate`

                result = Refresh(branch, migrations, new).run()
            else:
                new.carry(branch)
                result = new.result()

        if not dry_run:
            progress("Writing")
            tx.write_state(new.state())
    return result
