"""Making a recorded migration again, over another commit."""

from collections.abc import Mapping, Sequence
from functools import partial

from ruffshift import migration_record
from ruffshift.branches.own_migration import OwnMigration
from ruffshift.commands.migrate import Outcome, until_proven, work_out
from ruffshift.config.pin import HOOK_FILES
from ruffshift.git import commits
from ruffshift.git.merging import join_hunks, merge_texts
from ruffshift.git.store import Store
from ruffshift.migration_record import Record
from ruffshift.model import Progress
from ruffshift.plan.decide import MigrateOptions
from ruffshift.workspace.draft import MakeCommit, draft_over


def run_over(
    store: Store, base: str, record: Record, make_commit: MakeCommit | None, progress: Progress
) -> tuple[Outcome, str]:
    """The outcome and the last commit. With no `make_commit`, they are only temporary ones."""
    options = MigrateOptions(
        line_length=record.line_length,
        quote_style=record.quote_style,
        select=record.select,
        extend_select=record.extend_select,
        ruff_version=record.ruff_version,
        keep=record.keep,
        only=record.only,
        drop_pragmas=record.drop_pragmas,
        hook_repo=record.hook,
        mend=record.mends,
        earlier_ruff=record.ruff,
        earlier_quotes=record.quotes,
    )
    tips = []
    held = [path for path in record.held if store.item(store.tree_of(base), path)]

    def run(left_alone: Mapping[str, str]) -> Outcome:
        with draft_over(store, base, make_commit or partial(commits.temporary, store)) as draft:
            outcome = work_out(draft, draft.sandbox, options, progress, held, left_alone)
            tips.append(draft.tip)
            return outcome

    return until_proven(run, held), tips[-1]


def trusted(store: Store, migration: OwnMigration, record: Record) -> Record:
    """A hook is code that teammates run. One that the commit's own files do not show is left out.

    Without its revision, the URL would be asked for one.
    """
    url, _, rev = (record.hook or "").rpartition("@")
    for path in HOOK_FILES:
        text = store.content(migration.commits[-1].tree, path) or b""
        if url and ":" not in rev and url.encode() in text and rev.encode() in text:
            return record
    return record._replace(hook=None)


def following_files(store: Store, record: Record, old_base: str, new_base: str) -> Record:
    """With the files that `--bisect` left alone under the names that they have now."""
    if not record.held:
        return record
    renames = store.renames(store.tree_of(old_base), store.tree_of(new_base))
    return record._replace(held=[renames.get(path, path) for path in record.held])


def commit_like(
    store: Store,
    migration: OwnMigration,
    as_made: Mapping[str, str],
    may_sign: bool,
    tree: str,
    parent: str,
    message: str,
) -> str:
    """A step's new commit, with the old one's author, date, trailers and reworded lines.

    `as_made` has the message that each step had before the author touched it.
    """
    step = migration_record.step_of(message) or ""
    old = migration.steps.get(step, migration.commits[0])
    prose, trailers, _ = migration_record.split(message)
    old_prose, _, authors_trailers = migration_record.split(old.message)
    if migration_record.is_squash(old.message):
        others = [message for name, message in as_made.items() if name != step]
        old_prose = _without_paragraphs_of(others, old_prose)
    if step in migration.steps and step in as_made:
        base = migration_record.split(as_made[step]).prose
        texts = [
            text.rstrip().encode(errors="replace") + b"\n" for text in (base, prose, old_prose)
        ]
        prose = join_hunks(merge_texts(store, *texts)).theirs.decode() or old_prose
    if step not in migration.steps:  # a `Change-Id` belongs to one commit
        authors_trailers = [line for line in authors_trailers if "-by:" in line.lower()]
    message = migration_record.joined(prose, [*trailers, *authors_trailers])
    author, _ = commits.author_and_message(store, old.oid)
    encoded = message.encode(errors="replace")
    return commits.create(store, tree, [parent], encoded, author, may_sign=may_sign)


def _without_paragraphs_of(messages: Sequence[str], prose: str) -> str:
    left_out: set[tuple[str, ...]] = set()
    for message in messages:
        left_out.update(tuple(paragraph.split()) for paragraph in message.split("\n\n"))
    paragraphs = [paragraph.strip("\n") for paragraph in prose.split("\n\n")]
    return "\n\n".join(each for each in paragraphs if each and tuple(each.split()) not in left_out)
