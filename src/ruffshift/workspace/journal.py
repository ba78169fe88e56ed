"""Swapping files into the user's tree, in a way that can be undone at any point.

A journal is a directory that holds `plan.json` and, for the Nth path, `N.new` until that is in
place and `N.old` once the original is taken out. Undoing only renames, so it needs no free space.
The change is final once HEAD has moved or, where it does not move, the plan is named `kept.json`.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ruffshift.git.repo import NO_HOOKS, GitCommand, Repo, split_paths
from ruffshift.model import UserError
from ruffshift.paths import ancestors, is_outside
from ruffshift.workspace import disk
from ruffshift.workspace.disk import EMPTY_DIRECTORY, Content, fingerprint, fingerprint_at

_OUR_LOCK = b"ruffshift"
_SAVED = "ruffshift-journal-edits"


class FileChange(NamedTuple):
    """None stands for a path with nothing at it."""

    expected: str | None  # the fingerprint of what was read
    new: Content | None


class GitUpdate(NamedTuple):
    """What follows the files. Moving HEAD is the step that makes the whole change final."""

    index_commands: Sequence[GitCommand]
    ref_command: GitCommand
    new_head: str | None
    head_name: str = "HEAD"  # where only other branches move, one of them stands for all


class Journal:
    def __init__(self, repo: Repo, directory: str) -> None:
        self._repo = repo
        self._directory = directory
        self._plan_path = os.path.join(directory, "plan.json")
        self._kept_path = os.path.join(directory, "kept.json")
        self._files: list[tuple[str, str | None, str | None]] = []  # path, before, after
        self._new_directories: list[str] = []
        self._head: str | None = None
        self._new_head: str | None = None
        self._head_name = "HEAD"
        self._index: str | None = None
        self.saved_in: str | None = None  # where versions that lost their place were put

    def prepare(self, changes: Mapping[str, FileChange], update: GitUpdate | None) -> None:
        """Do all that needs disk space. The tree is not touched."""
        os.mkdir(self._directory, 0o700)
        # Removals go first, since a directory can take a file's name.
        for path in sorted(changes, key=lambda path: changes[path].new is not None):
            expected, new = changes[path]
            if new is not None:
                self._stage(path, new, must_reach_disk=update is None)
            self._files.append((path, expected, fingerprint(new)))
            if expected is None:
                self._plan_directories(path)
        if self._repo.git_dir:
            self._head = self._repo.resolve("HEAD")
        if update:
            self._index = self._repo.git_path("index")
            self._new_head, self._head_name = update.new_head, update.head_name
        plan = [self._files, self._new_directories, self._head, self._new_head, self._index]
        if self._head_name != "HEAD":
            plan.append(self._head_name)
        disk.write_file(f"{self._plan_path}.part", json.dumps(plan).encode(), must_reach_disk=True)
        os.replace(f"{self._plan_path}.part", self._plan_path)

    def _stage(self, path: str, new: Content, must_reach_disk: bool) -> None:
        staged = self._slot(len(self._files), "new")
        target = self._absolute(path)
        if new.kind == "directory":
            os.mkdir(staged)
        elif new.kind == "link":
            os.symlink(os.fsdecode(new.data), staged)
        else:
            disk.write_file(staged, new.data, must_reach_disk, bool(new.is_executable))
            if disk.keeps_mode(target, new):
                shutil.copystat(target, staged)
                os.utime(staged)
        disk.copy_owner(target, staged)

    def _plan_directories(self, path: str) -> None:
        is_there = True  # once one is missing, so are those inside it
        for directory in reversed(ancestors(path)):
            target = self._absolute(directory)
            # In the repository, a link in a directory's place is one that the change removes.
            if not os.path.isdir(target) or (os.path.islink(target) and not is_outside(path)):
                is_there = False
            if not is_there and directory not in self._new_directories:
                self._new_directories.append(directory)

    def swap_in(self) -> None:
        """Take each original out before looking at it, so that no save can slip in unseen."""
        missing_directories = set(self._new_directories)
        for number, (path, before, after) in enumerate(self._files):
            target = self._absolute(path)
            try:
                for directory in reversed(ancestors(path)):
                    if directory in missing_directories:
                        self._make_directory(directory)
                        missing_directories.remove(directory)
                if before is not None:
                    disk.rename(target, self._slot(number, "old"))
                if after is not None:
                    disk.put_in_free_place(self._slot(number, "new"), target)
            except (FileExistsError, FileNotFoundError):
                raise _not_as_read(path, before) from None
            except OSError as error:
                way_out = "Make it and its folder writable, and run the command again."
                raise UserError(f"cannot be written: {error.strerror}", way_out, path) from None
        for number, (path, before, _) in enumerate(self._files):
            if before is not None and fingerprint_at(self._slot(number, "old")) != before:
                raise _not_as_read(path, before)

    def _make_directory(self, directory: str) -> None:
        target = self._absolute(directory)
        os.mkdir(target)
        disk.copy_owner(os.path.dirname(target), target)

    def keep(self, update: GitUpdate | None) -> None:
        if update and update.index_commands:
            self._swap_index(update.index_commands)
        if update:
            self._repo.run_command(update.ref_command)
        if self._new_head is None:
            os.replace(self._plan_path, self._kept_path)

    def _swap_index(self, commands: Sequence[GitCommand]) -> None:
        """Git's own lock is held to the end, so that the old index can simply be put back."""
        assert self._index is not None
        lock = f"{self._index}.lock"
        disk.write_file(self._slot("lock", "new"), _OUR_LOCK)
        try:
            disk.put_in_free_place(self._slot("lock", "new"), lock)
        except FileExistsError:
            way_out = "Let the other git command finish. If none is running, delete this file."
            raise UserError("git's index is locked", way_out, lock) from None
        new, old = self._slot("index", "new"), self._slot("index", "old")
        disk.copy_file(self._index, new)
        disk.copy_file(self._index, old)
        env = {"GIT_INDEX_FILE": new}
        for command in commands:
            self._repo.run_command(command, env)
        # Only an optimisation: it spares the next `git status` from reading every file.
        self._repo.run_unchecked(
            *NO_HOOKS, "update-index", "-q", "--unmerged", "--refresh", env=env
        )
        disk.copy_owner(self._index, new)
        disk.rename(new, self._index)

    def is_final(self) -> bool:
        if os.path.exists(self._kept_path):
            return True
        return self._new_head is not None and self._repo.resolve(self._head_name) == self._new_head

    def undo(self, set_edits_aside: bool) -> None:
        """A file that was edited since it was written stays, unless someone can be told."""
        old_index = self._slot("index", "old")
        was_swapped = os.path.exists(old_index) and not os.path.exists(self._slot("index", "new"))
        if self._index and was_swapped and self._holds_index_lock():
            disk.rename(old_index, self._index)
        taken_over = self._committed_since()
        for number in reversed(range(len(self._files))):
            path, before, _ = self._files[number]
            if path not in taken_over:
                self._undo_file(number, set_edits_aside)
            elif os.path.lexists(self._slot(number, "old")):
                self._save(self._slot(number, "old"), path)
            if before is None:
                self._remove_new_directories(path)

    def _committed_since(self) -> set[str]:
        """If the user has committed or switched branch meanwhile, these files are theirs now."""
        if self._head is None or self._repo.resolve("HEAD") in (self._head, None):
            return set()
        arguments = ("diff-tree", "-r", "-z", "--name-only", self._head, "HEAD")
        return set(split_paths(self._repo.run_unchecked(*arguments).stdout))

    def _remove_new_directories(self, path: str) -> None:
        for directory in ancestors(path):
            if directory in self._new_directories:
                with suppress(OSError):  # it is not empty yet, or was never made
                    os.rmdir(self._absolute(directory))

    def _undo_file(self, number: int, set_edits_aside: bool) -> None:
        path, before, after = self._files[number]
        target, old = self._absolute(path), self._slot(number, "old")
        has_original = os.path.lexists(old)
        if before is not None and not has_original:
            return  # it was never taken out
        new = self._slot(number, "new")
        was_written = after is not None and (not os.path.lexists(new) or disk.is_same(new, target))
        if was_written and os.path.lexists(target):
            undone = self._slot(number, "undone")
            disk.rename(target, undone)
            if fingerprint_at(undone) not in (after, before):
                if set_edits_aside:
                    self._save(undone, path)
                else:
                    disk.put_in_free_place(undone, target)
        if has_original and not disk.is_same(old, target):
            try:
                disk.put_in_free_place(old, target)
            except (FileExistsError, FileNotFoundError):
                self._save(old, path)

    def _save(self, source: str, path: str) -> None:
        if self.saved_in is None:
            home = os.path.join(os.path.dirname(self._directory), _SAVED)
            os.makedirs(home, exist_ok=True)
            self.saved_in = tempfile.mkdtemp(prefix="", dir=home)
        if is_outside(path):
            path = f"{os.path.basename(source)}-{os.path.basename(path)}"
        target = os.path.join(self.saved_in, path)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        disk.rename(source, target)

    def close(self, is_kept: bool) -> None:
        """The outcome is settled. What cannot be cleared away now, the next run clears."""
        with suppress(OSError):
            if self._holds_index_lock():
                os.remove(f"{self._index}.lock")
            with suppress(FileNotFoundError):
                os.remove(self._plan_path)
            shutil.rmtree(self._directory)
        if is_kept:
            self._remove_emptied_directories()

    def _remove_emptied_directories(self) -> None:
        """As git does, when the last file leaves one. A submodule's stays, empty or not."""
        written = {path for path, _, after in self._files if after is not None}
        for path in {path for path, _, _ in self._files} - written:
            with suppress(OSError):
                for directory in ancestors(path)[:-1]:
                    target = self._absolute(directory)
                    if directory in written or os.path.samefile(target, os.curdir):
                        break
                    os.rmdir(target)

    def _holds_index_lock(self) -> bool:
        ours = Content("file", _OUR_LOCK).fingerprint
        return self._index is not None and fingerprint_at(f"{self._index}.lock") == ours

    def recover(self) -> bool:
        """Settle a journal whose process is gone, as after a power cut. True if it was undone."""
        plans = list(filter(os.path.exists, (self._plan_path, self._kept_path)))
        if not plans:
            self.close(is_kept=False)
            return False
        with open(plans[0], encoding="utf-8") as file:
            plan = json.load(file)
        self._files, self._new_directories, self._head, self._new_head, self._index = plan[:5]
        if plan[5:]:
            self._head_name = plan[5]
        is_final = self.is_final()
        if not is_final:
            self.undo(set_edits_aside=False)
        self.close(is_final)
        return not is_final

    def _slot(self, name: int | str, version: str) -> str:
        return os.path.join(self._directory, f"{name}.{version}")

    def _absolute(self, path: str) -> str:
        return os.path.join(self._repo.root, path)


def _not_as_read(path: str, before: str | None) -> UserError:
    if before in (None, EMPTY_DIRECTORY.fingerprint):
        return UserError("is in the way", "Move it, and run the command again.", path)
    return UserError("changed while ruffshift was working", "Run the command again.", path)
