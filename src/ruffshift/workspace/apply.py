"""Changing the user's tree: all of the files, or none."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ruffshift.git.repo import Repo
from ruffshift.model import UserError
from ruffshift.workspace import guardian

_JOURNAL = "ruffshift-journal"


class Change(NamedTuple):
    """None stands for a file that does not exist."""

    before: bytes | None
    after: bytes | None


class NewHead(NamedTuple):
    """A commit that holds the changes, for the branch to move to."""

    head: str
    commit: str
    reason: str


def apply(
    repo: Repo,
    changes: Mapping[str, Change],
    new_head: NewHead | None = None,
    accept: Callable[[], bool] = lambda: True,
) -> bool:
    """Write `changes`, and keep them if `accept`, which sees them in place, agrees."""
    if not changes:
        return True
    journal = os.path.join(repo.git_dir, _JOURNAL)
    recover(repo)
    os.mkdir(journal)
    try:
        _prepare(journal, repo.root, changes, new_head)
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", guardian.__file__, journal],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except BaseException:
        shutil.rmtree(journal)
        raise
    assert process.stdout is not None
    keep = False
    try:
        keep = bool(process.stdout.readline()) and accept()
    finally:
        _, complaint = process.communicate(b"keep\n" if keep else b"")
    if process.returncode:
        recover(repo)
        raise UserError(
            f"writing failed, so nothing was changed:\n{os.fsdecode(complaint).strip()}",
            "Correct what it names, and run the command again.",
        )
    return keep


def recover(repo: Repo) -> None:
    """Finish undoing a run that lost its guardian too, as in a power cut."""
    directory = os.path.join(repo.git_dir, _JOURNAL)
    _wait_until_abandoned(directory)
    if os.path.exists(os.path.join(directory, "plan.json")):
        journal = guardian.Journal(directory)
        if journal.plan["head"] == repo.resolve("HEAD"):
            journal.undo(whatever_they_hold=False)
    shutil.rmtree(directory, ignore_errors=True)


def _wait_until_abandoned(journal: str) -> None:
    for _ in range(20):
        try:
            silence = abs(time.time() - os.stat(journal).st_mtime)
        except FileNotFoundError:
            return
        if silence > guardian.HEARTBEAT_SECONDS * 10:
            return
        time.sleep(guardian.HEARTBEAT_SECONDS)
    raise UserError("another ruffshift is changing this repository", "Let it finish first.")


def _prepare(
    journal: str, root: str, changes: Mapping[str, Change], new_head: NewHead | None
) -> None:
    for number, (path, (before, after)) in enumerate(changes.items()):
        target = os.path.join(root, path)
        stem = os.path.join(journal, str(number))
        if os.path.islink(target):
            raise UserError("is a symbolic link", "Replace it with the file that it names.", path)
        if guardian.read(target) != before:
            cause = "is in the way" if before is None else "changed while ruffshift was working"
            raise UserError(cause, "Commit it or move it, and run the command again.", path)
        if after is not None:
            with open(f"{stem}.new", "wb") as file:
                file.write(after)
        if before is not None:
            _back_up(target, f"{stem}.old")
            if after is not None:
                shutil.copymode(target, f"{stem}.new")
    plan = {
        "root": root,
        "files": {path: list(map(guardian.checksum, change)) for path, change in changes.items()},
        "head": Repo(root, "").resolve("HEAD"),
        "commit": None,
        **(new_head._asdict() if new_head else {}),
    }
    with open(os.path.join(journal, "plan.part"), "w", encoding="utf-8") as plan_file:
        json.dump(plan, plan_file)
    os.rename(os.path.join(journal, "plan.part"), os.path.join(journal, "plan.json"))


def _back_up(path: str, backup: str) -> None:
    try:
        os.link(path, backup)
    except OSError:  # another device, or a file system without hard links
        shutil.copy2(path, backup)
