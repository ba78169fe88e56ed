"""Keeping lock files in step with the dependencies, by the project's own locker."""

import shlex
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ruffshift.callers.locks import compiled, contents, pins, poetry
from ruffshift.callers.locks.contents import CannotLockError, Locked
from ruffshift.callers.locks.entries import Swap
from ruffshift.callers.locks.lockers import LOCKERS, Locker
from ruffshift.callers.locks.scratch import Copy
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.config import toml
from ruffshift.config.requirements import is_compiled, is_pip_file
from ruffshift.model import Todo, UserError
from ruffshift.paths import ancestors, is_outside, join, name_of, parent, scratch_directory
from ruffshift.text import BOM, newline_of
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree


class _StaleLock(NamedTuple):
    path: str
    directory: str
    command: str
    read: Callable[[str], Locked]
    write: Callable[[str], str]  # gives the new text, working in that scratch directory
    write_ruff_alone: Callable[[str], str] | None = None


def holds_another_ruff(tree: Tree, manifest: str, version: str) -> bool:
    """Then a range for ruff would keep the old one installed."""
    for name, locker in LOCKERS.items():
        if locker.run and name_of(manifest) == locker.manifest:
            with suppress(CannotLockError):
                locked = contents.read(_text(tree, join(parent(manifest), name)))
                if locked.ruff_versions() - {version}:
                    return True
    output = f"{manifest.removesuffix('.in')}.txt"
    return bool(pins.read(_text(tree, output)).ruff_versions() - {version})


def update(
    sandbox: Sandbox,
    changed: Collection[str],
    changes: PackageChanges,
    may_edit: Callable[[str], bool],
) -> list[Todo]:
    """`changed` are the files whose requirements were edited."""
    todos = []
    stale = [*_stale_locks(sandbox, changed, changes), *_stale_compiled(sandbox, changed, changes)]
    for lock in stale:
        if not may_edit(lock.path):
            continue
        try:
            sandbox.write(lock.path, _locked_again(sandbox, lock, changes))
        except CannotLockError as error:
            command = lock.command
            if lock.directory:
                command = f"(cd {shlex.quote(lock.directory)} && {command})"
            todos.append(
                Todo(lock.path, None, f"is out of date, and {error}", command, urgent=True)
            )
    return todos


def _text(tree: Tree, path: str) -> str:
    return (tree.read(path) or b"").decode(errors="replace")


def _locked_again(tree: Tree, lock: _StaleLock, changes: PackageChanges) -> str:
    """The whole lock comes first, since only that is exactly what the locker would write."""
    try:
        return _accepted(tree, lock, lock.write, changes)
    except CannotLockError:
        if lock.write_ruff_alone is None:
            raise
        return _accepted(tree, lock, lock.write_ruff_alone, changes)


def _accepted(
    tree: Tree, lock: _StaleLock, write: Callable[[str], str], changes: PackageChanges
) -> str:
    old = _text(tree, lock.path)
    with scratch_directory() as scratch:
        try:
            new = write(scratch)
        except (UserError, OSError, ValueError, LookupError, TypeError, AttributeError):
            raise CannotLockError("its locker could not be run on a copy") from None
    contents.require_no_new_address(old, new, scratch)
    contents.require_only_the_swap(lock.read(old), lock.read(new), changes)
    return new.replace("\r\n", "\n").replace("\n", newline_of(old))


def _stale_locks(
    sandbox: Sandbox, changed: Collection[str], changes: PackageChanges
) -> Iterator[_StaleLock]:
    directories = {directory for path in changed for directory in ancestors(path)}
    for directory in sorted(directories):
        for name, locker in LOCKERS.items():
            path = join(directory, name)
            text = _text(sandbox, path)
            if not text:
                continue
            folders = ["."]
            if name == "uv.lock":  # it covers a whole workspace
                with suppress(CannotLockError):
                    folders += contents.read(text).folders
            manifests = [join(join(directory, folder), locker.manifest) for folder in folders]
            if any(each in changed and _differs(sandbox, each, locker) for each in manifests):
                command = locker.command.format(pin=changes.pin)
                if name == "poetry.lock" and poetry.is_from_poetry_1(text):
                    command += " --no-update"
                write = partial(_run_locker, sandbox, locker, path, changes)
                alone = (
                    partial(_merge_ruff, sandbox, locker, path, changes) if locker.merge else None
                )
                yield _StaleLock(path, directory, command, contents.read, write, alone)


def _differs(sandbox: Sandbox, manifest: str, locker: Locker) -> bool:
    """An edit to the environments of tox or Hatch leaves the lock as good as it was."""
    old = toml.parse(_text(sandbox.original, manifest), manifest)
    new = toml.parse(_text(sandbox, manifest), manifest)
    return any(toml.lookup(old, key) != toml.lookup(new, key) for key in locker.keys)


def _run_locker(
    tree: Tree,
    locker: Locker,
    path: str,
    changes: PackageChanges,
    scratch: str,
    only_ruff: bool = False,
) -> str:
    if locker.run is None:
        raise CannotLockError("ruffshift does not run its locker")
    old = contents.read(_text(tree, path))
    copy = Copy(tree, scratch, only_ruff)
    copy.add(path)
    locker.run(copy, path, old, changes.pin)
    return copy.read(path)


def _merge_ruff(
    sandbox: Sandbox, locker: Locker, path: str, changes: PackageChanges, scratch: str
) -> str:
    """Ruff needs no other package, so its entry is the same when it is resolved alone."""
    assert locker.merge is not None
    old = _text(sandbox, path).removeprefix(BOM).replace("\r\n", "\n")
    ruff_lock = _run_locker(sandbox, locker, path, changes, scratch, only_ruff=True)
    contents.require_no_new_address(old, ruff_lock, scratch)
    manifest = join(parent(path), locker.manifest)
    before = toml.parse(_text(sandbox.original, manifest), manifest)
    after = toml.parse(_text(sandbox, manifest), manifest)
    new = locker.merge(Swap(old, ruff_lock, before, after, changes.removed))
    if locker.check:
        copy = Copy(sandbox, scratch)
        copy.write(path, new)
        locker.check(copy, path)
    return new


def _stale_compiled(
    sandbox: Sandbox, changed: Collection[str], changes: PackageChanges
) -> list[_StaleLock]:
    found = []
    for path in sandbox.paths:
        has_a_source = path.endswith(".txt") and f"{path.removesuffix('.txt')}.in" in changed
        text = _text(sandbox, path) if has_a_source or is_pip_file(path) else ""
        if not is_compiled(text):
            continue
        job = compiled.compilation(sandbox, path, text)
        sources = [source for source in job.inputs if not is_outside(source)]
        is_edited = any(source in changed for source in sources)
        has_no_source = not any(map(sandbox.read, sources))
        # One of several that come from a manifest may cover none of the edited lists.
        has_a_tool = any(map(changes.gives_ruff, pins.read(text).releases))
        if has_a_tool and (is_edited or (has_no_source and changes.now_run_ruff)):
            write = partial(_compile, sandbox, job, text)
            alone = partial(_compile_ruff, sandbox, job, text, changes)
            stale = _StaleLock(path, job.directory, job.command, pins.read, write, alone)
            found.append((len(job.inputs), stale))
    # One that includes another has more inputs, and so comes after it.
    return [stale for _, stale in sorted(found, key=lambda each: each[0])]


def _compile(tree: Tree, job: compiled.Compilation, old: str, scratch: str) -> str:
    return pins.merged(old, compiled.compile_again(tree, Copy(tree, scratch), job))


def _compile_ruff(
    tree: Tree, job: compiled.Compilation, old: str, changes: PackageChanges, scratch: str
) -> str:
    with_ruff = compiled.compile_again(tree, Copy(tree, scratch, has_only_ruff=True), job)
    return pins.merged(old, pins.swapped(old, with_ruff, changes.removed))
