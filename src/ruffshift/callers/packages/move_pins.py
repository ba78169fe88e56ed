"""Moving every pin of ruff that the callers hold to one version."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from ruffshift.callers import files, locks
from ruffshift.callers.hooks import precommit, precommit_edit
from ruffshift.callers.locks import compiled
from ruffshift.callers.locks.lockers import LOCKERS
from ruffshift.callers.packages import dependencies, requirement_files, ruff_pins
from ruffshift.callers.packages.package_changes import PackageChanges
from ruffshift.callers.packages.ruff_pins import HeldPin, allows
from ruffshift.config.pin import asked_for, exact, is_lock
from ruffshift.config.precommit import HookFile
from ruffshift.config.reading import text_of
from ruffshift.config.requirements import is_pip_file
from ruffshift.git.repo import Repo
from ruffshift.model import Todo
from ruffshift.paths import name_of
from ruffshift.ruff import Ruff, release
from ruffshift.text import apply_edits
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_HASH = re.compile(r"[^\n]*?(?:\\\r?\n[ \t]*)?--hash=")


class MovedPins(NamedTuple):
    dropped: list[str]  # the hooks' flags that this ruff no longer has
    todos: list[Todo]


def move(sandbox: Sandbox, repo: Repo, ruff: Ruff) -> MovedPins:
    tree = sandbox.original
    pins = ruff_pins.every_pin(tree, with_examples=True)
    behind = [pin for pin in pins if not allows(pin.written.wanted, ruff.version)]
    locked = {pin.path for pin in pins if _needs_its_locker(tree, pin)}
    movable = [pin for pin in behind if not pin.why_it_stays and pin.path not in locked]
    for path, own in groupby(movable, lambda pin: pin.path):
        edits = []
        for wanted, start, end in (pin.written for pin in own):
            edits.append((start, end, moved(wanted, ruff.version)))
        text = apply_edits(text_of(tree.read, path), edits)
        sandbox.write(path, text.encode(errors="surrogateescape"))

    dropped, todos = _move_hooks(sandbox, repo, ruff)
    staying = {pin.path for pin in behind if pin.why_it_stays}
    for file in files.caller_files(tree):
        if not (tree.is_link(file.path) or file.path in staying):
            todos += [left.todo for left in files.mend_ruff_commands(sandbox, file, ruff)]
    lock_todos = _move_locks(sandbox, ruff.version, locked, staying)
    listed = {todo.path for todo in lock_todos}
    left = [pin for pin in behind if pin.path not in listed]
    return MovedPins(dropped, [*lock_todos, *todos, *_left_behind(sandbox, left, ruff.version)])


def moved(wanted: str, version: str) -> str:
    """A version or a range that allows `version`, in the form of the old one."""
    series = ".".join(version.split(".")[:2])
    if single := re.fullmatch(r"(\s*(?:=*|~=?|\^|>=|<=)\s*)\d+\.\d+\.\d+", wanted):
        return single[1] + version
    single = re.fullmatch(r"(\s*(?:=*|[~^])\s*)\d+\.\d+(\.[*x])?", wanted)
    if single and (single[2] or "==" not in single[1]):
        return single[1] + series + (single[2] or "")
    if re.search(r"<(?!=)", wanted):
        major, minor, _ = release(version)
        comma = ", " if ", " in wanted else ","
        ceiling = f"<{major}.{minor + 1}"
        return f">={version}{comma}{ceiling}" if ">" in wanted else ceiling
    if wanted.lstrip().startswith(">") and "," not in wanted:
        return f">={version}"
    return f"=={version}"


def _needs_its_locker(tree: Tree, pin: HeldPin) -> bool:
    """Ruff needs no other package, so without hashes a compiled file changes in one number."""
    if is_lock(pin.path):
        return True
    return bool(_HASH.match(text_of(tree.read, pin.path), pin.written.end))


def _move_hooks(sandbox: Sandbox, repo: Repo, ruff: Ruff) -> MovedPins:
    commit_of = cache(partial(repo.remote_tag, tag=f"v{ruff.version}"))
    dropped = []
    todos = []
    for hook_file in precommit.editable_hook_files(sandbox):
        frozen = _frozen_behind(hook_file, ruff.version)
        commits = {url: commit for url in frozen if (commit := commit_of(url))}
        dropped += [setting.value for setting in precommit_edit.pin(hook_file, ruff, commits)]
        sandbox.write(hook_file.path, hook_file.text)
        for url in sorted(
            {hook.url for hook in hook_file.ruff_hooks if not hook.is_frozen} & frozen
        ):
            command = ["pre-commit", "autoupdate", "--freeze", "--repo", url]
            if hook_file.path.endswith(".toml"):
                command[:2] = ["prek", "auto-update"]
            elif hook_file.path != ".pre-commit-config.yaml":
                command += ["--config", hook_file.path]
            advice = (
                "had a frozen rev and now has the tag, since git could not look up its hash; "
                "this freezes the newest release"
            )
            todos.append(Todo(hook_file.path, None, advice, shlex.join(command)))
    return MovedPins(dropped, todos)


def _frozen_behind(hook_file: HookFile, version: str) -> set[str]:
    frozen = [hook for hook in hook_file.ruff_hooks if hook.is_frozen]
    return {hook.url for hook in frozen if hook_file.version(hook) != version}


def _move_locks(
    sandbox: Sandbox, version: str, locked: Collection[str], staying: Collection[str]
) -> list[Todo]:
    """A locker keeps the version that it has while a range allows it, so that range gets pinned."""
    tree = sandbox.original
    changes = PackageChanges(version)

    def may_edit(path: str) -> bool:
        return not (path in staying or tree.is_link(path) or precommit.is_left_alone(tree, path))

    def needs_locking(path: str) -> bool:
        return may_edit(path) and (path in locked or not is_pip_file(path))

    for path in dict.fromkeys(listed.path for listed in requirement_files.every_list(tree)):
        if may_edit(path) and locks.holds_another_ruff(sandbox, path, version):
            lists = requirement_files.lists_in(sandbox, path)
            sandbox.write(path, dependencies.edited_text(sandbox.text(path), lists, changes, True))
    changed = [path for path in sandbox.written if sandbox.read(path) != tree.read(path)]
    return locks.update(sandbox, changed, changes, needs_locking)


def _left_behind(sandbox: Sandbox, pins: Sequence[HeldPin], version: str) -> Iterator[Todo]:
    for pin in pins:
        wanted = pin.written.wanted
        text = text_of(sandbox.read, pin.path)
        advice = f"still asks for ruff {exact(wanted) or wanted}"
        if pin.why_it_stays:
            yield Todo(pin.path, pin.row, f"{advice}: {pin.why_it_stays}")
        elif _needs_its_locker(sandbox.original, pin) and wanted in asked_for(pin.path, text):
            command = _locking_command(sandbox, pin.path, text, version)
            yield Todo(pin.path, pin.row, f"{advice}; lock it again", command, urgent=True)


def _locking_command(tree: Tree, path: str, text: str, version: str) -> str | None:
    pin = PackageChanges(version).pin
    if is_pip_file(path):
        return compiled.compilation(tree, path, text).command
    if name_of(path) == "uv.lock":  # it may be there only because another package needs it
        return f"uv lock --upgrade-package {pin}"
    locker = LOCKERS.get(name_of(path))
    return locker.command.format(pin=pin) if locker else None
