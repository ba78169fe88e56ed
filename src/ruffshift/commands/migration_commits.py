"""The three commits of a migration: the config, the reformat, and the blame file."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple

from ruffshift import commit_messages
from ruffshift.branches.blame import BLAME_FILE
from ruffshift.config.reading import read_text
from ruffshift.git.commits import identity
from ruffshift.migration_record import BLAME, CONFIG, REFORMAT, Record, stamped
from ruffshift.plan.decide import MigrateOptions
from ruffshift.reformat.pipeline import Reformatted
from ruffshift.reformat.proof import Proof
from ruffshift.text import insert_lines
from ruffshift.workspace.draft import Draft
from ruffshift.workspace.sandbox import Sandbox


class CodeChange(NamedTuple):
    reformatted: Reformatted
    renumbered: Sequence[str]  # the files that name its rows
    proof: Future[Proof]


class Commits(NamedTuple):
    commits: dict[str, str]  # by step
    patch: bytes | None = None  # in their place, for --diff


def commit_steps(
    draft: Draft,
    sandbox: Sandbox,
    options: MigrateOptions,
    record: Record,
    config_message: str | None,
    code: CodeChange,
) -> Commits:
    """The config is staged already. Waits for the proof as late as it can. No ref moves here."""
    if options.diff:
        draft.stage(sandbox.changes())
        return Commits({}, draft.patch())
    if not options.commits:
        return Commits({})
    commits: dict[str, str] = {}
    signoff = []
    if options.signoff:
        signoff.append(f"Signed-off-by: {identity(draft.repo)}")

    def commit(step: str, message: str) -> None:
        in_first = None if commits else record
        commits[step] = draft.commit(stamped(message, step, draft.staged_tree(), in_first, signoff))

    reformatted, renumbered, proof = code
    if not reformatted.histories:
        draft.stage(renumbered)
    if config_message:
        commit(CONFIG, config_message)
    if not reformatted.histories:
        return Commits(commits)

    draft.stage([*reformatted.histories, *renumbered])
    assert record.ruff is not None
    message = commit_messages.reformat(
        reformatted, proof.result(), record.ruff, options.drop_pragmas
    )
    commit(REFORMAT, message)

    listed = read_text(sandbox.read, BLAME_FILE) or ""
    entry = f"{commit_messages.BLAME_COMMENT}\n{commits[REFORMAT]}\n"
    if listed:
        entry = f"\n{entry}"
    sandbox.write(BLAME_FILE, insert_lines(listed, len(listed), entry))
    draft.stage([BLAME_FILE])
    commit(BLAME, commit_messages.blame())
    return Commits(commits)
