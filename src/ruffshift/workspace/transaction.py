"""The one way in which a change reaches the user: whole, or not at all."""

import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from subprocess import Popen

from ruffshift.background import Meanwhile
from ruffshift.git import commits
from ruffshift.git.operations import NewState
from ruffshift.git.refs import Move
from ruffshift.git.repo import GitCommand, IndexEntry, Repo
from ruffshift.git.scratch_index import ScratchIndex
from ruffshift.git.store import Store
from ruffshift.model import RunState, UserError
from ruffshift.paths import scratch_directory
from ruffshift.ruff import cache_directory
from ruffshift.workspace import guardian, switch
from ruffshift.workspace.disk import Content, fingerprint, fingerprint_at
from ruffshift.workspace.guardian import WriteOrder, WriteOutcome
from ruffshift.workspace.journal import FileChange, GitUpdate
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Checkout, Overlay, Tree
from ruffshift.workspace.verify import Check, Verification, passes_before, run_check


@contextmanager
def transaction(repo: Repo, command: str, dry_run: bool = False) -> Iterator["Transaction"]:
    """The last step inside it is one of its writes. Until then, the user sees no change."""
    with ExitStack() as cleanup:
        tx = Transaction(repo, command, dry_run, cleanup)
        tx.recover()
        yield tx


class Transaction:
    def __init__(self, repo: Repo, command: str, dry_run: bool, cleanup: ExitStack) -> None:
        self.repo = repo
        self.dry_run = dry_run
        self._reason = f"ruffshift {command}"  # for the reflog
        self._cleanup = cleanup
        self._state_directory = _state_directory(repo)
        self._has_recovered = False
        self._is_committed_only = False
        self._known_committed: set[str] = set()
        self._known_replaceable: set[str] = set()
        self._tip: str | None = None
        if not dry_run:
            _ = self._guardian  # it gets ready while the change is worked out

    def recover(self) -> None:
        if not guardian.has_journal(self._state_directory):
            return
        if self.dry_run:
            _tell("Another run has not finished writing. A dry run leaves its files as they are.")
            return
        outcome = guardian.recover(self.repo, self._state_directory)
        self._has_recovered = not outcome.is_kept
        if outcome.saved_in:
            _tell(f"An earlier run was cut short. The files that it replaced: {outcome.saved_in}")
        elif self._has_recovered:
            _tell("An earlier run was cut short, and the files that it wrote are now put back.")

    @cached_property
    def _guardian(self) -> "Popen[bytes]":
        return self._cleanup.enter_context(guardian.start())

    @cached_property
    def head(self) -> str:
        return self.repo.head()

    @cached_property
    def entries(self) -> dict[str, IndexEntry]:
        return self.repo.entries()

    @cached_property
    def store(self) -> Store:
        return self._cleanup.enter_context(Store.open(self.repo, self._scratch, self.dry_run))

    @cached_property
    def _scratch(self) -> str:
        return self._cleanup.enter_context(scratch_directory())

    def open_work_tree(self, paths: Collection[str]) -> Sandbox:
        """A sandbox over these files, as they are on disk."""
        return self._open_sandbox(self._open_checkout(paths))

    def open_committed(self) -> Sandbox:
        """A sandbox over what HEAD holds. The work tree must have no other changes."""
        _ = self.head  # settled before any file is read
        self.repo.require_clean()
        self._is_committed_only = True
        # Git does not look at these, so they can hold anything, such as a password.
        unseen = {
            path: self.store.read(entry.blob)
            for path, entry in self.entries.items()
            if entry.hidden and entry.is_file and self.repo.has_file(path)
        }
        return self._open_sandbox(Overlay(self._open_checkout(self.entries), unseen))

    def _open_checkout(self, paths: Collection[str]) -> Checkout:
        executables = None
        if not self.repo.is_on("core.fileMode", default=True):
            executables = {path for path, entry in self.entries.items() if entry.is_executable}
        self._checkout = Checkout(self.repo.root, paths, executables)
        return self._checkout

    def _open_sandbox(self, original: Tree) -> Sandbox:
        self._sandbox = self._cleanup.enter_context(Sandbox.open(original))
        return self._sandbox

    def require_committed(self, paths: Collection[str]) -> None:
        """Refuse unless these files, as they were read, are what HEAD holds."""
        unknown = [path for path in paths if path not in self._known_committed]
        self._require_watched(unknown)
        contents = {path: self._checkout.read(path) for path in unknown}
        for path in switch.uncommitted(self.store, self.head, contents):
            if path not in self.entries:
                raise UserError("is not committed", "Commit it or move it first.", path)
            raise switch.uncommitted_error(path)
        self._known_committed.update(unknown)

    def _require_watched(self, paths: Collection[str]) -> None:
        for path in paths:
            if path in self.entries and self.entries[path].hidden:
                raise UserError(
                    "git is told not to look at it, so it may hold changes that are private",
                    "Move those aside, and clear the mark with `git update-index "
                    "--no-skip-worktree` or `--no-assume-unchanged`.",
                    path,
                )

    @cached_property
    def _index(self) -> ScratchIndex:
        return ScratchIndex.at(self.store, self._sandbox.root, self.head)

    def require_stageable(self, paths: Collection[str]) -> None:
        for path in paths:
            if path not in self._known_replaceable:
                require_replaceable(self.repo, path)
        self._known_replaceable.update(paths)
        self.require_committed(paths)

    def stage(self, paths: Collection[str]) -> None:
        """Take these files of the sandbox, as they are now, for the next commit."""
        self.require_stageable(paths)
        self._index.add(paths)

    def staged_tree(self) -> str:
        return self._index.write_tree()

    def commit(self, message: str, signoff: bool = False) -> str:
        """Stack a commit of what was staged. No hook runs, and no ref moves until the write."""
        if signoff:
            message = f"{message.rstrip()}\n\nSigned-off-by: {commits.identity(self.repo)}\n"
        parent = self._tip or self.head
        self._tip = commits.create(self.store, self.staged_tree(), [parent], message.encode())
        return self._tip

    def patch(self) -> bytes:
        """Everything staged so far, as `git apply` takes it."""
        return self._index.patch()

    def write(self, check: Check | None = None) -> Verification | None:
        """Write the sandbox's changes, and move the branch to the last commit.

        If the change makes the user's own check fail, nothing is kept.
        """
        changes = self._sandbox_changes()
        update = None
        if self._tip:
            update = switch.git_update(self.head, NewState(self._tip, self._tip), self._reason)
        self._clear_meanwhile(self._sandbox.root)
        if check:
            return self._write_verified(changes, update, check)
        self._write(changes, update)
        return None

    def _sandbox_changes(self) -> dict[str, FileChange]:
        if not self._is_committed_only:
            return self._replacements(self._checkout, self._sandbox.changes())
        with Meanwhile(self.repo.uncommitted) as edited:
            contents = self._sandbox.changes()
            self.require_committed(contents)
            changes = self._replacements(self._checkout, contents)
        # The counts and the config must not rest on a file that was saved meanwhile.
        for path in self._checkout.already_read.keys() & edited.result():
            raise switch.uncommitted_error(path)
        return changes

    def write_files(self, checkout: Checkout, contents: Mapping[str, bytes]) -> None:
        """Replace files that a hook has read. A symbolic link stays, and its file is written."""
        if self._has_recovered:
            raise UserError("the files were read before that", "Run the command again.")
        changes = {}
        for path, content in contents.items():
            real = os.path.realpath(os.path.join(checkout.root, path))
            name = real.removeprefix(os.path.join(self.repo.root, "")).replace(os.sep, "/")
            require_replaceable(self.repo, name)
            changes[name] = _replacement(checkout.read(path), content)
        self._write(changes, None)

    def write_state(self, state: NewState) -> None:
        """Bring the files, the index and the branch from HEAD to `state`."""
        new_root = os.path.join(self._scratch, "checked-out")
        changes, left_out = switch.file_changes(self.store, self.head, state, new_root)
        self._clear_meanwhile(new_root)
        self.repo.require_no_operation()
        self._write(changes, switch.git_update(self.head, state, self._reason, left_out))

    def write_refs(self, moves: Sequence[Move]) -> None:
        """Move branches that no work tree has. If one has moved meanwhile, none moves."""
        if not moves:
            return
        script = "".join(f"update {ref} {new} {old}\n" for ref, old, new in moves)
        command = GitCommand(("update-ref", "-m", self._reason, "--stdin"), os.fsencode(script))
        self._write({}, GitUpdate((), command, moves[0].new, moves[0].ref))

    def _clear_meanwhile(self, directory: str) -> None:
        """Deleting a large tree takes about as long as the write."""
        self._cleanup.enter_context(Meanwhile(lambda: shutil.rmtree(directory, ignore_errors=True)))

    def save_note(self, name: str, text: str) -> str | None:
        """Keep a text that nothing depends on in the git directory. Returns its path."""
        path = os.path.join(self._state_directory, name)
        if not self.dry_run:
            with suppress(OSError), open(path, "w", encoding="utf-8", errors="replace") as file:
                file.write(text)
                return path
        return None

    def _replacements(
        self, original: Tree, contents: Mapping[str, bytes | None]
    ) -> dict[str, FileChange]:
        changes = {}
        for path, content in contents.items():
            require_replaceable(self.repo, path)
            changes[path] = _replacement(original.read(path), content)
        return changes

    def _write_verified(
        self, changes: Mapping[str, FileChange], update: GitUpdate | None, check: Check
    ) -> Verification:
        """The check runs in the user's own tree, since that is what an editable install imports."""
        if self.dry_run:
            clone = self._cleanup.enter_context(self.repo.working_in_a_clone(self._scratch))
            in_clone = {
                path: change._replace(expected=fingerprint_at(os.path.join(clone.root, path)))
                for path, change in changes.items()
            }
            order = WriteOrder(clone, clone.git_dir, in_clone, None)
        else:
            order = WriteOrder(self.repo, self._state_directory, changes, update)
        command = check.command
        passed_before = check.is_known_to_pass or passes_before(command, order.repo.root)
        verification = Verification(command, passed_before, False, "")

        def still_passes() -> bool:
            nonlocal verification
            exit_code, output = run_check(command, order.repo.root)
            verification = Verification(command, passed_before, exit_code == 0, output)
            order.repo.require_no_operation()
            return not (verification.broke or check.is_trial)

        outcome = self._send(order, still_passes)
        if self.dry_run:
            return verification
        return verification._replace(edits_saved_in=outcome.saved_in)

    def _write(self, changes: Mapping[str, FileChange], update: GitUpdate | None) -> None:
        if (changes or update) and not self.dry_run:
            self._send(WriteOrder(self.repo, self._state_directory, changes, update), lambda: True)

    def _send(self, order: WriteOrder, accept: Callable[[], bool]) -> WriteOutcome:
        outcome = guardian.write(self._guardian, order, accept)
        RunState.has_written = outcome.is_kept and not self.dry_run
        if outcome.error:
            if outcome.saved_in:
                _tell(
                    f"Where a file was saved meanwhile, its other version is in {outcome.saved_in}"
                )
            raise outcome.error
        return outcome


def _state_directory(repo: Repo) -> str:
    """The hooks also work outside git, and where its directory is read-only."""
    if repo.git_dir and os.access(repo.git_dir, os.W_OK):
        return repo.git_dir
    name = Content("file", os.fsencode(repo.root)).fingerprint[-32:]
    return os.path.join(cache_directory(), "journals", name)


def _replacement(old: bytes | None, new: bytes | None) -> FileChange:
    before = after = None
    if old is not None:
        before = Content("file", old)
    if new is not None:
        after = Content("file", new)
    return FileChange(fingerprint(before), after)


def require_replaceable(repo: Repo, path: str) -> None:
    target = os.path.join(repo.root, path)
    if os.path.islink(target):
        raise UserError("is a symbolic link", "Replace it with the file that it names.", path)
    if not os.access(target, os.W_OK) and os.path.exists(target):
        raise UserError("cannot be written", "Make it and its folder writable.", path)


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
