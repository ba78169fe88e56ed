"""The last step of a rebase or merge: the only one that touches the user's branch and files."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryFile

from ruffshift.git.merging import Merged
from ruffshift.git.repo import Repo, join_paths
from ruffshift.git.store import Store
from ruffshift.model import UserError


def move_branch(store: Store, head: str, commit: str, reason: str) -> None:
    _require_room(store.repo, head, commit)
    arguments = ("reset", "-q", "--keep", "--no-recurse-submodules", commit, "--")
    if complaint := _undisturbed(store, arguments, {"GIT_REFLOG_ACTION": reason}):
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
    complaint = _undisturbed(store, arguments, editor)
    if complaint and repo.operation() != "rebase":
        raise _stopped(complaint)


def start_merge(store: Store, head: str, upstream: str, merged: Merged, message: str) -> None:
    """Leave the state that `git merge` leaves at a conflict."""
    _require_room(store.repo, head, merged.tree)
    rows = []
    for path, stages in merged.conflicts.items():
        rows.append(f"0 {'0' * len(head)}\t{path}")
        rows += [f"{item.mode} {item.oid} {stage}\t{path}" for stage, item in stages.items()]
    options = ("--strategy=ours", "--no-commit", "--no-ff", "--no-squash", "--no-autostash")
    steps = [
        ("merge", "-q", *options, "-m", message, upstream),
        ("read-tree", "-m", "-u", "--no-recurse-submodules", head, merged.tree),
        ("update-index", "-z", "--index-info"),
    ]
    # One command that outlives us: committed as it stands, half of this would drop upstream's work.
    script = " && ".join(shlex.join(["git", *step]) for step in steps)
    alias = f"alias.ruffshift-merge=!{script} || {{ git merge --abort; false; }}"
    if complaint := _undisturbed(store, ("-c", alias, "ruffshift-merge"), {}, join_paths(rows)):
        raise _stopped(complaint)


def _require_room(repo: Repo, head: str, target: str) -> None:
    """Refuse if the user committed or edited meanwhile, or has an untracked file in the way."""
    if repo.head() != head:
        raise UserError("the branch moved while ruffshift was working", "Run the command again.")
    repo.run_unchecked("update-index", "-q", "--refresh")
    repo.run("read-tree", "--dry-run", "-m", "-u", "--no-recurse-submodules", head, target)


def _undisturbed(
    store: Store, arguments: Sequence[str], env: Mapping[str, str], stdin: bytes = b""
) -> str | None:
    """Run git to its end, even if we are killed. Returns what it said, if it failed."""
    # Files, since git would die with us at the far end of a pipe.
    with TemporaryFile(dir=store.scratch) as given, TemporaryFile(dir=store.scratch) as said:
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(
            ["git", *arguments],
            cwd=store.repo.root,
            env={**os.environ, **env},
            stdin=given,
            stdout=said,
            stderr=said,
            start_new_session=True,
        )
        while process.returncode is None:
            with suppress(KeyboardInterrupt):
                process.wait()
        said.seek(0)
        complaint = said.read().decode(errors="replace").strip() or "it did not say why"
        return complaint if process.returncode else None


def _stopped(complaint: str) -> UserError:
    return UserError(f"git stopped:\n{complaint}", "Correct what it names, and run it again.")
