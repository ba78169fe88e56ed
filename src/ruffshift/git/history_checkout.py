"""The last step of a rebase or merge: the only one that touches the user's branch and files."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ruffshift.git.history_merge import Merged
from ruffshift.git.history_store import Store
from ruffshift.git.repo import Repo, join_paths
from ruffshift.model import UserError


def move_branch(repo: Repo, head: str, commit: str, reason: str) -> None:
    _require_room(repo, head, commit)
    arguments = ("reset", "-q", "--keep", "--no-recurse-submodules", commit, "--")
    if complaint := _undisturbed(repo, arguments, {"GIT_REFLOG_ACTION": reason}):
        raise _stopped(complaint)


def start_rebase(store: Store, head: str, onto: str, picks: Sequence[tuple[str, str]]) -> None:
    """Leave git's own rebase stopped at the first of `picks`, each a commit and its subject.

    It starts from the user's branch as it is, so that is what `--abort` returns to.
    """
    repo = store.repo
    _require_room(repo, head, onto)
    _require_room(repo, head, picks[0][0])
    todo = os.path.join(store.scratch, "todo")
    with open(todo, "wb") as file:
        file.write(os.fsencode("".join(f"pick {oid} {subject}\n" for oid, subject in picks)))
    # Git runs its editors through its own shell, on Windows too.
    editor = {"GIT_SEQUENCE_EDITOR": f"cat {shlex.quote(todo.replace(os.sep, '/'))} >"}
    off = ("--no-autosquash", "--no-autostash", "--no-update-refs", "--no-fork-point")
    arguments = ("rebase", "--interactive", "--empty=drop", *off, "--onto", onto, head)
    complaint = _undisturbed(repo, arguments, editor)
    if complaint and repo.operation() != "rebase":
        raise _stopped(complaint)


def start_merge(store: Store, head: str, upstream: str, merged: Merged, message: str) -> None:
    """Leave the state that `git merge` leaves at a conflict."""
    repo = store.repo
    _require_room(repo, head, merged.tree)
    rows = []
    for path, stages in merged.conflicts.items():
        rows.append(f"0 {'0' * len(head)}\t{path}")
        rows += [f"{item.mode} {item.oid} {stage}\t{path}" for stage, item in stages.items()]
    options = ("--strategy=ours", "--no-commit", "--no-ff", "--no-squash", "--no-autostash")
    steps = [
        (("merge", "-q", *options, "-m", message, upstream), b""),
        (("read-tree", "-m", "-u", "--no-recurse-submodules", head, merged.tree), b""),
        (("update-index", "-z", "--index-info"), join_paths(rows)),
    ]
    try:
        for arguments, stdin in steps:
            if complaint := _undisturbed(repo, arguments, {}, stdin):
                raise _stopped(complaint)
    except BaseException:
        # Committed as it stands, half a merge would drop upstream's changes.
        _undisturbed(repo, ("merge", "--abort"), {})
        raise


def _require_room(repo: Repo, head: str, target: str) -> None:
    """Refuse if the user committed or edited meanwhile, or has an untracked file in the way."""
    if repo.head() != head:
        raise UserError("the branch moved while ruffshift was working", "Run the command again.")
    repo.attempt("update-index", "-q", "--refresh")
    repo.run("read-tree", "--dry-run", "-m", "-u", "--no-recurse-submodules", head, target)


def _undisturbed(
    repo: Repo, arguments: Sequence[str], env: Mapping[str, str], stdin: bytes = b""
) -> str | None:
    """Run git to its end, whatever signal we get. Returns what it said, if it failed."""
    process = subprocess.Popen(
        ["git", *arguments],
        cwd=repo.root,
        env={**os.environ, **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    unsent: bytes | None = stdin
    while True:
        with suppress(KeyboardInterrupt):
            sending, unsent = unsent, None
            said = process.communicate(sending)[0].decode(errors="replace").strip()
            return (said or f"exit status {process.returncode}") if process.returncode else None


def _stopped(complaint: str) -> UserError:
    return UserError(f"git stopped:\n{complaint}", "Correct what it names, and run it again.")
