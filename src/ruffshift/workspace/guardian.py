"""The process that writes to the user's tree, and undoes that unless it is told to keep it.

It runs in a session of its own and listens on a pipe, so however ruffshift dies, the pipe closes
and every file goes back.
"""

import os
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from ruffshift import child_process
from ruffshift.child_process import receive, send
from ruffshift.git.repo import Repo
from ruffshift.model import HalfWrittenError, UserError
from ruffshift.workspace import disk
from ruffshift.workspace.journal import FileChange, GitUpdate, Journal

_JOURNAL, _LOCK = "ruffshift-journal", "ruffshift-lock"
_WAIT_FOR_LOCK_SECONDS = 4
_WRITTEN, _KEEP, _UNDO = "written", "keep", "undo"


class WriteOrder(NamedTuple):
    repo: Repo
    state_directory: str  # holds the journal and the lock
    changes: Mapping[str, FileChange]
    update: GitUpdate | None


class WriteOutcome(NamedTuple):
    is_kept: bool
    saved_in: str | None = None  # where files that were edited meanwhile were put
    error: UserError | None = None


def has_journal(state_directory: str) -> bool:
    return os.path.exists(os.path.join(state_directory, _JOURNAL))


def recover(repo: Repo, state_directory: str) -> WriteOutcome:
    """Settle a write that lost its guardian too."""
    journal = Journal(repo, os.path.join(state_directory, _JOURNAL))
    with _locked(state_directory):
        try:
            was_undone = journal.recover()
        except (OSError, ValueError) as error:
            raise _half_written(error, state_directory) from None
    return WriteOutcome(not was_undone, journal.saved_in)


@contextmanager
def _locked(state_directory: str) -> Iterator[None]:
    """SQLite's is the standard library's one file lock that is the same on every system.

    The system releases it when its process dies, so it is never stale.
    """
    path = os.path.join(state_directory, _LOCK)
    os.makedirs(state_directory, exist_ok=True)
    if not os.path.exists(path):
        open(path, "ab").close()
        disk.copy_owner(state_directory, path)
    lock = sqlite3.connect(path, timeout=_WAIT_FOR_LOCK_SECONDS, isolation_level=None)
    with closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                cause = "another ruffshift is changing this repository"
                raise UserError(cause, "Let it finish first.") from None
            raise UserError(f"cannot be locked: {error}", "Delete it.", path) from None
        yield


def start() -> "subprocess.Popen[bytes]":
    """It waits for an order, and ends quietly if its input is closed first."""
    return child_process.start(__name__)


def write(
    process: "subprocess.Popen[bytes]", order: WriteOrder, accept: Callable[[], bool]
) -> WriteOutcome:
    """Have a guardian make the change, and keep it if `accept`, which sees it in place, agrees."""
    verdict = None
    try:
        send(order, process.stdin)
        answer = receive(process.stdout)
        if answer == _WRITTEN:
            verdict = _KEEP if accept() else _UNDO
            with _uninterrupted():
                send(verdict, process.stdin)
                answer = receive(process.stdout)
    finally:
        with _uninterrupted():
            process.communicate()
    if isinstance(answer, WriteOutcome) and not isinstance(answer.error, HalfWrittenError):
        return answer
    outcome = recover(order.repo, order.state_directory)
    if verdict == _KEEP and outcome.is_kept:
        return outcome
    stopped = UserError("the process that writes the files was stopped", "Run the command again.")
    return WriteOutcome(False, outcome.saved_in, stopped)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """The guardian goes on regardless, and the user must hear how it ended."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32":
        numbers.append(signal.SIGHUP)
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def main() -> None:
    with _uninterrupted():
        order = receive(sys.stdin.buffer)
        if order is None:
            os._exit(0)
        try:
            with _locked(order.state_directory):
                _carry_out(order)
        except (OSError, UserError) as error:
            send(WriteOutcome(False, error=_explained(error)), sys.stdout.buffer)
    os._exit(0)  # flushing a closed pipe would only print a complaint


def _carry_out(order: WriteOrder) -> None:
    if has_journal(order.state_directory):
        raise UserError("another ruffshift was interrupted just now", "Run the command again.")
    journal = Journal(order.repo, os.path.join(order.state_directory, _JOURNAL))
    verdict = error = None
    is_kept = False
    try:
        journal.prepare(order.changes, order.update)
        journal.swap_in()
        send(_WRITTEN, sys.stdout.buffer)
        verdict = receive(sys.stdin.buffer)
        if verdict == _KEEP:
            journal.keep(order.update)
            is_kept = True
    except (OSError, UserError) as failure:
        error = _explained(failure)
    try:
        # Git can fail after it has moved HEAD.
        is_kept = is_kept or (verdict == _KEEP and journal.is_final())
        if not is_kept:
            journal.undo(set_edits_aside=verdict is not None)
    except OSError as failure:
        raise _half_written(failure, order.state_directory) from None
    if journal.saved_in and verdict is None and error is None:  # no one is left to report it
        with suppress(OSError):
            print(f"Edited files stay. Their originals: {journal.saved_in}", file=sys.stderr)
    send(WriteOutcome(is_kept, journal.saved_in, None if is_kept else error), sys.stdout.buffer)
    journal.close(is_kept)


def _half_written(error: Exception, state_directory: str) -> HalfWrittenError:
    return HalfWrittenError(
        f"holds your original files, which could not be put back: {error}",
        "Correct that, and run the command again. It puts them back first.",
        os.path.join(state_directory, _JOURNAL),
    )


def _explained(error: OSError | UserError) -> UserError:
    if isinstance(error, UserError):
        return error
    way_out = "Nothing was changed. Correct that, and run the command again."
    return UserError(f"writing failed: {error.strerror or error}", way_out, error.filename)
