"""The three commits of a migration or an upgrade: the config, the reformat, and the blame file."""

from collections.abc import Callable, Sequence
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
    proof: Callable[[], Proof]  # which may wait for it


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
    signoff = []
    if options.signoff:
        signoff.append(f"Signed-off-by: {identity(draft.repo)}")

    def stamp(message: str, step: str, is_first: bool) -> str:
        return stamped(message, step, draft.staged_tree(), record if is_first else None, signoff)

    assert record.ruff is not None
    return Commits(
        make_commits(draft, sandbox, config_message, code, record.ruff, options.drop_pragmas, stamp)
    )


def make_commits(
    draft: Draft,
    sandbox: Sandbox,
    config_message: str | None,
    code: CodeChange,
    version: str,
    dropped_pragmas: bool = False,
    stamp: Callable[[str, str, bool], str] | None = None,
) -> dict[str, str]:
    """By step. `stamp` adds the trailers by which `rebase` makes a migration again."""
    commits: dict[str, str] = {}

    def commit(step: str, message: str) -> None:
        if stamp:
            message = stamp(message, step, not commits)
        commits[step] = draft.commit(message)

    reformatted, renumbered, proof = code
    if not reformatted.histories:
        draft.stage(renumbered)
    if config_message:
        commit(CONFIG, config_message)
    if not reformatted.histories:
        return commits

    draft.stage([*reformatted.histories, *renumbered])
    message = commit_messages.reformat(reformatted, proof(), version, dropped_pragmas)
    commit(REFORMAT, message)

    listed = read_text(sandbox.read, BLAME_FILE) or ""
    entry = f"{commit_messages.BLAME_COMMENT}\n{commits[REFORMAT]}\n"
    if listed:
        entry = f"\n{entry}"
    sandbox.write(BLAME_FILE, insert_lines(listed, len(listed), entry))
    draft.stage([BLAME_FILE])
    commit(BLAME, commit_messages.blame())
    return commits
