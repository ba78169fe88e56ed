"""Working out what it takes to bring the user's checkout from HEAD to another state."""

import os
import tempfile
from collections.abc import Collection, Mapping

from ruffshift.background import Meanwhile
from ruffshift.git.operations import NewState
from ruffshift.git.repo import NO_HOOKS, GitCommand, join_paths
from ruffshift.git.scratch_index import ScratchIndex
from ruffshift.git.store import Item, Store, blob_id
from ruffshift.model import UserError
from ruffshift.paths import ancestors, write_under
from ruffshift.workspace.disk import (
    EMPTY_DIRECTORY,
    Content,
    content_at,
    fingerprint,
    fingerprint_at,
)
from ruffshift.workspace.journal import FileChange, GitUpdate


def uncommitted(store: Store, head: str, contents: Mapping[str, bytes | None]) -> list[str]:
    """The paths whose content git would store otherwise than `head` has it."""
    tree = store.tree_of(head)
    differing = []
    doubtful = {}
    for path, content in contents.items():
        item = store.item(tree, path)
        if item is None and content is None:
            continue
        if item is None or content is None:
            differing.append(path)
        elif blob_id(content, like=item.oid) != item.oid:
            doubtful[path] = content
    if doubtful:
        # Git converts line ends and runs filters, so other bytes can still be the same file.
        work_tree = tempfile.mkdtemp(dir=store.scratch)
        for path, content in doubtful.items():
            write_under(work_tree, path, content)
        differing += ScratchIndex.at(store, work_tree, head).differing(doubtful)
    return differing


def uncommitted_error(path: str) -> UserError:
    return UserError("has uncommitted changes", "Commit or stash them first.", path)


def file_changes(
    store: Store, head: str, state: NewState, new_root: str
) -> tuple[dict[str, FileChange], list[str]]:
    """The changes, and the paths that a sparse checkout leaves out."""
    repo = store.repo
    differences = store.differences(store.tree_of(head), store.tree_of(state.tree))
    # Git writes the new files to `new_root`, with its filters and line ends.
    os.mkdir(new_root)
    index = ScratchIndex.copy_of_real(store, new_root, head)
    with Meanwhile(lambda: index.check_out(state.tree, differences)) as checking_out:
        expected = _fingerprints(store, head, differences)
        checking_out.result()
    emptied = {directory for path in differences for directory in ancestors(path)}
    changes = {}
    left_out = []
    for path, (_, now) in differences.items():
        new = None
        if now:
            new = content_at(os.path.join(new_root, path))
        if now and new is None and path in state.conflicts:
            new = Content("file", store.read(now.oid), now.is_executable)
        if now and new is None:
            left_out.append(path)
        is_directory = expected[path] == EMPTY_DIRECTORY.fingerprint and path not in emptied
        if now and now.is_submodule and is_directory:
            continue  # as in git, a submodule's own files stay
        if expected[path] or new:
            changes[path] = FileChange(expected[path], new)
    for name, data in state.git_files.items():
        path = os.path.join(repo.git_dir, name).replace(os.sep, "/")
        changes[path] = FileChange(fingerprint_at(path), Content("file", data))
    return changes, left_out


def _fingerprints(
    store: Store, head: str, differences: Mapping[str, tuple[Item | None, Item | None]]
) -> dict[str, str | None]:
    """Of what stands at each path. It refuses a file that is not as `head` has it."""
    fingerprints: dict[str, str | None] = dict.fromkeys(differences)
    replaced = {}
    for path, (was, now) in differences.items():
        if not was and not differences.keys().isdisjoint(ancestors(path)):
            continue  # a file or a link stands above it, and goes first
        old = _old_content(os.path.join(store.repo.root, path), was, now)
        fingerprints[path] = fingerprint(old)
        if old and old.kind != "directory":
            replaced[path] = old.data
    for path in uncommitted(store, head, replaced):
        # A filter that salts what it stores never gives the same blob twice.
        if replaced[path] != store.repo.as_checked_out(head, path):
            raise uncommitted_error(path)
    return fingerprints


def _old_content(path: str, was: Item | None, now: Item | None) -> Content | None:
    """What must be taken out. Anything else at a new path is in the way, which the write finds."""
    if os.path.isdir(path) and not os.path.islink(path):
        # It must be empty once the files that HEAD has in it are gone.
        return EMPTY_DIRECTORY if now or content_at(path) == EMPTY_DIRECTORY else None
    return content_at(path) if was else None


def git_update(
    head: str, state: NewState, reason: str, left_out: Collection[str] = ()
) -> GitUpdate:
    # A two-way merge keeps what the user has staged, and refuses to overwrite any of it.
    # A sparse index would hide a file that takes the place of a folder which it leaves out.
    commands = [
        GitCommand(
            (*NO_HOOKS, "-c", "index.sparse=false", "read-tree", "-m", "-i", head, state.tree)
        )
    ]
    update_index = (*NO_HOOKS, "update-index", "-z")
    if left_out:
        commands.append(
            GitCommand((*update_index, "--skip-worktree", "--stdin"), join_paths(left_out))
        )
    rows = []
    for path, stages in state.conflicts.items():
        rows.append(f"0 {'0' * len(head)}\t{path}")
        for stage, item in stages.items():
            rows.append(f"{item.mode} {item.oid} {stage}\t{path}")
    if rows:
        commands.append(GitCommand((*update_index, "--index-info"), join_paths(rows)))

    lines = []
    if state.detaches:
        lines.append("option no-deref")
    if state.commit:
        lines.append(f"update HEAD {state.commit} {head}")
    else:
        lines.append(f"verify HEAD {head}")
    for name, commit in state.other_refs.items():
        lines.append(f"update {name} {commit}")
    script = "".join(f"{line}\n" for line in lines).encode()
    refs = GitCommand(("update-ref", "-m", reason, "--stdin"), script)
    return GitUpdate(commands, refs, state.commit)
