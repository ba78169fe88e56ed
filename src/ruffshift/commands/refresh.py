"""Rebasing the migration's own branch: the migration is made again, and the rest is carried.

What the author amended into a migration's commits is told by making it again on its old base.
Whatever differs from that is theirs, and becomes a commit of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ruffshift import commit_messages
from ruffshift.branches import own_migration
from ruffshift.branches.blame import BLAME_FILE, HASH
from ruffshift.branches.carry import CarriedBranch, LinearBranch, carry
from ruffshift.branches.own_migration import OwnMigration
from ruffshift.branches.rebasing import NewBranch
from ruffshift.branches.replay import advance, apply, apply_by_force, keep_both_settings
from ruffshift.branches.review import BranchResult
from ruffshift.branches.series import Series, TreeChange
from ruffshift.commands import redo
from ruffshift.commands.mend import Mended
from ruffshift.commands.migrate import Migrated, NothingToDo
from ruffshift.config.pin import is_lock
from ruffshift.git import commits, history
from ruffshift.git.history import Commit
from ruffshift.migration_record import REFORMAT, Record, step_of
from ruffshift.model import Todo, UserError
from ruffshift.paths import within_any
from ruffshift.plan import stages
from ruffshift.workspace.tree import GitTree

_STYLE = {"line_length": ("line-length", 88), "quote_style": ("format.quote-style", "double")}


class Refreshed(NamedTuple):
    branch: BranchResult
    redone: list[Migrated | Mended]
    upstream_has_it: bool
    hand_edited: list[str]  # the files in which the migration's commits were amended
    waits_for_conflict: bool  # a migration comes after it, and rests on a guess at its outcome

    @property
    def exit_code(self) -> int:
        return self.branch.exit_code


class _AsMade(NamedTuple):
    """A migration as it was before the author touched it."""

    record: Record
    tree: str
    messages: Mapping[str, str] = {}  # by step
    reformat: str | None = None


class Refresh:
    def __init__(
        self, branch: LinearBranch, migrations: Sequence[OwnMigration], new: NewBranch
    ) -> None:
        self._branch = branch
        self._migrations = migrations
        self._new = new
        self._store = new.store
        self._start = branch.base  # the author's next commits have the style of this one
        self._redone: list[Migrated | Mended] = []
        self._tips: list[str] = []  # after each of those
        self._upstream_has_it = False
        self._hand_edited: set[str] = set()
        self._waits_for_conflict = False

    def run(self) -> Refreshed:
        new, branch = self._new, self._branch
        done = 0
        if squash := own_migration.find_squash(branch, self._migrations, new.sides.upstream):
            self._start, done = squash.commit.oid, squash.held
            self._upstream_has_it = True
            new.dropped += [commit.subject for commit in branch.commits[:done]]
        upstreams = own_migration.count_upstreams(self._store, self._migrations[0], new.tip)
        for number, migration in enumerate(self._migrations):
            if migration.end > done:
                self._add_own(done, migration.start)
                self._add_migration(migration, upstream_ran_it=number < upstreams)
                done = migration.end
        last_green = new.tip
        self._add_own(done, len(branch.commits))

        # The author's commits may bring rules or a style that upstream's new code has not met.
        has_own = self._hand_edited or new.tip != last_green
        if self._redone and has_own and not new.is_stopped:
            last = self._migrations[-1]
            record = Record(ruff=last.record and last.record.ruff, mends=True)
            self._redo(last._replace(steps={}), _AsMade(record, tree=""))
        return Refreshed(
            new.result(),
            list(map(self._less_what_is_done, self._redone, self._tips)),
            self._upstream_has_it,
            sorted(self._hand_edited),
            self._waits_for_conflict,
        )

    def _less_what_is_done(self, outcome: Migrated | Mended, tip: str) -> Migrated | Mended:
        """The author's later commits may have made the edits that the report asks for."""
        if not isinstance(outcome, Migrated):
            return outcome
        trees = [self._store.tree_of(commit) for commit in (tip, self._new.tip)]

        def is_done(todo: Todo) -> bool:
            then, now = (self._store.content(tree, todo.path) or b"" for tree in trees)
            if todo.row is None:
                return is_lock(todo.path) and then != now
            line = then.splitlines()[todo.row - 1 : todo.row]
            names = [tool.encode() for tool in todo.tools]
            names_less = all(now.count(name) < then.count(name) for name in names)
            return bool(line) and line[0] not in now.splitlines() and names_less

        return replace(outcome, todos=[todo for todo in outcome.todos if not is_done(todo)])

    def _add_migration(self, migration: OwnMigration, upstream_ran_it: bool) -> None:
        record = migration.record
        if record is None:
            raise self._unrecorded(migration, upstream_ran_it)
        made = self._as_made(migration, redo.trusted(self._store, migration, record))
        if record.mends:  # which is no job for a branch that only stood on the migration
            is_wanted = bool(self._redone) or not self._upstream_has_it
        else:
            is_wanted = not (upstream_ran_it and self._upstream_covers(record))
        outcome = self._redo(migration, made) if is_wanted else None
        if outcome is None:
            self._upstream_has_it |= not record.mends
            self._new.dropped += [commit.subject for commit in migration.steps.values()]

        listed = self._listed_reformat(migration)
        reformat = (outcome and outcome.commits.get(REFORMAT)) or listed
        if reformat:
            amended = migration.steps.get(REFORMAT)  # whose hash a repair may have listed since
            for old in filter(None, [listed, made.reformat, amended and amended.oid]):
                self._new.new_hashes[old] = reformat
        self._add_hand_edits(migration, made.tree)

    def _unrecorded(self, migration: OwnMigration, upstream_ran_it: bool) -> UserError:
        upstream = self._new.sides.upstream_name
        first, last = migration.commits[0], migration.commits[-1]
        way_out = (
            f"Run `ruffshift merge {upstream}`, and then `ruffshift migrate` with the options "
            "that you gave it before."
        )
        if upstream_ran_it:
            way_out = (
                f"{upstream} has moved to ruff too. To leave out that commit and all up to "
                f"{last.oid[:7]}, run `git rebase --onto {upstream} {last.oid[:12]}`."
            )
        cause = (
            f"commit {first.oid[:7]} is a migration with no record of its options, so it cannot "
            "be made again (an earlier ruffshift made it, or its message was replaced)"
        )
        return UserError(cause, way_out)

    def _upstream_covers(self, record: Record) -> bool:
        tree = GitTree(self._store, self._store.tree_of(self._new.sides.upstream))
        done = stages.done_so_far(tree.configs.for_directory(""))
        if done is None:
            return True
        return bool(record.only) and all(within_any(path, done) for path in record.only)

    def _redo(self, migration: OwnMigration, made: _AsMade) -> Migrated | Mended | None:
        """Add it to the new branch, unless there is nothing for it to do there."""
        store, new = self._store, self._new
        make_commit = None
        if not new.dry_run:
            may_sign = not new.is_stopped
            make_commit = partial(redo.commit_like, store, migration, made.messages, may_sign)
        record = redo.following_files(store, made.record, migration.commits[0].parents[0], new.tip)
        outcome, tip = redo.run_over(store, new.tip, record, make_commit, new.progress)
        if isinstance(outcome, NothingToDo) or isinstance(outcome, Mended) != record.mends:
            return None
        self._waits_for_conflict |= new.is_stopped
        if not self._redone:
            self._start = new.tip
        self._redone.append(outcome)
        self._tips.append(tip)
        new.add_green(tip)
        return outcome

    def _as_made(self, migration: OwnMigration, record: Record) -> _AsMade:
        amended = migration.commits[-1].tree
        if migration.is_as_made:
            return _AsMade(record, amended)
        made = self._run_on_old_base(migration, record)
        # A style that was set by hand goes into the reformat, and not into a second one.
        ours, theirs = self._style_of(made.tree), self._style_of(amended)
        changed = {name: value for name, value in theirs.items() if value != ours.get(name, value)}
        if changed and not record.mends:
            return self._run_on_old_base(migration, record._replace(**changed))
        return made

    def _style_of(self, tree: str) -> dict[str, Any]:
        config = GitTree(self._store, tree).configs.for_directory("")
        if config is None:
            return {}
        return {name: config.get(*option) for name, option in _STYLE.items()}

    def _run_on_old_base(self, migration: OwnMigration, record: Record) -> _AsMade:
        """Not on its parent: after git's own rebase, upstream's code would look put back."""
        store = self._store
        parent = migration.commits[0].parents[0]
        base = (record.base and store.repo.resolve(record.base)) or parent
        _, tip = redo.run_over(store, base, record, None, self._new.progress)
        steps = {}
        for commit in history.first_parents(store, tip, base):
            steps[step_of(commit.message) or ""] = commit
        change = TreeChange(store.tree_of(base), store.tree_of(tip))
        return _AsMade(
            record,
            apply_by_force(store, change, store.tree_of(parent)),
            {step: commit.message for step, commit in steps.items()},
            steps[REFORMAT].oid if REFORMAT in steps else None,
        )

    def _listed_reformat(self, migration: OwnMigration) -> str | None:
        """The hash that the migration put in the blame file. An amend leaves it dead."""
        store = self._store
        before = store.content(store.tree_of(migration.commits[0].parents[0]), BLAME_FILE) or b""
        after = store.content(migration.commits[-1].tree, BLAME_FILE) or b""
        _, _, entry = after.rpartition(commit_messages.BLAME_COMMENT.encode())
        for listed in HASH.findall(entry):
            if listed not in before:
                return str(listed.decode())
        return None

    def _add_hand_edits(self, migration: OwnMigration, as_made: str) -> None:
        """First the commits that the author put between the steps, then what was amended."""
        store = self._store
        own = []
        trees = [self._new.with_new_hashes(as_made)]
        for commit in migration.commits:
            if commit not in migration.steps.values():
                change = TreeChange.of(store, commit)
                own.append(commit)
                trees.append(apply_by_force(store, change, trees[-1]))
        self._add(own, trees)

        amended = self._new.with_new_hashes(migration.commits[-1].tree)
        if amended == trees[-1]:
            return
        tip = self._new.tip
        self._add([self._commit_for_hand_edits(migration, amended)], [trees[-1], amended])
        if self._new.tip == tip:  # upstream has them, and the user knows no such commit
            self._new.dropped.pop()
        else:
            self._hand_edited.update(store.differences(trees[-1], amended))

    def _commit_for_hand_edits(self, migration: OwnMigration, tree: str) -> Commit:
        first = migration.commits[0]
        message = commit_messages.hand_edits()
        if self._new.dry_run:
            oid = commits.temporary(self._store, tree)
        else:
            unmarked = migration._replace(steps={})
            oid = redo.commit_like(self._store, unmarked, {}, False, tree, first.oid, message)
        return first._replace(oid=oid, message=message)

    def _add_own(self, start: int, end: int) -> None:
        self._add(self._branch.commits[start:end], self._branch.series.trees[start : end + 1])

    def _add(self, own: list[Commit], trees: Sequence[str]) -> None:
        store = self._store
        if own and not self._redone:
            series = Series(store, [self._new.with_new_hashes(tree) for tree in trees])
            self._new.carry(LinearBranch(own, series, self._start, []))
            return
        for number, commit in enumerate(own):
            change = [self._new.with_new_hashes(tree) for tree in trees[number : number + 2]]
            branch = LinearBranch([commit], Series(store, change), self._start, [])
            self._new.add(branch, self._first_that_applies(branch))

    def _first_that_applies(self, branch: LinearBranch) -> CarriedBranch:
        """Or else the commit as it was written, so that its conflict is a plain one."""
        onto = self._store.tree_of(self._new.tip)
        for series in self._ways_to_apply(branch, onto):
            if apply(self._store, series.changes[0], onto).is_clean:
                return CarriedBranch(series, [])
        return CarriedBranch(branch.series, [])

    def _ways_to_apply(self, branch: LinearBranch, onto: str) -> Iterator[Series]:
        store, new, series = self._store, self._new, branch.series
        yield advance(series, onto, [keep_both_settings])

        # The commit may be a payoff or a reformat itself, which upstream's changes can cross.
        parent = commits.temporary(store, series.base)
        commit = commits.temporary(store, series.tip, parent, branch.commits[0].message)
        upstreams = carry(Series(store, [series.base, onto]), parent, commit, new.progress)
        merged = apply(store, upstreams.series.changes[0], series.tip)
        if merged.is_clean:
            yield Series(store, [onto, merged.tree])

        # Or it edits code in the old style, which came in with a merge of upstream.
        if own_migration.is_stale(store, new.sides):
            yield carry(series, branch.base, new.tip, new.progress).series
