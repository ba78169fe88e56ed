"""The states that a rebase, merge or cherry-pick ends in: done, or stopped as git's own stops.

Git cannot be asked to stop without letting it write the user's files, and that cannot be undone.
So its notes on an operation under way are written here. Editors and git's other implementations
share them, and git keeps them readable from one version to the next.
"""

import os
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ruffshift.git import commits
from ruffshift.git.merging import Merged, Stages
from ruffshift.git.store import Store


class NewState(NamedTuple):
    tree: str  # or a commit; the work tree and the index get it
    commit: str | None  # where HEAD goes, if it moves
    conflicts: Mapping[str, Stages] = MappingProxyType({})
    git_files: Mapping[str, bytes] = MappingProxyType({})  # by path in the git directory
    detaches: bool = False
    other_refs: Mapping[str, str] = MappingProxyType({})


class Pick(NamedTuple):
    commit: str
    subject: str


def finished(store: Store, head: str, commit: str) -> NewState:
    return _with_refs(store, NewState(commit, commit), {"ORIG_HEAD": head})


def stopped_merge(
    store: Store, head: str, upstream: str, name: str, merged: Merged, message: str
) -> NewState:
    """`name` is what the user calls the commit `upstream`."""
    notes = {"MERGE_HEAD": f"{upstream}\n", "MERGE_MODE": "no-ff", "MERGE_MSG": f"{message}\n"}
    files = {path: os.fsencode(text) for path, text in notes.items()}
    tree = _with_named_markers(store, merged, name)
    return _with_refs(store, NewState(tree, None, merged.conflicts, files), {"ORIG_HEAD": head})


def stopped_rebase(
    store: Store, head: str, onto: str, picks: Sequence[Pick], merged: Merged
) -> NewState:
    """`merged` is the conflict of the first of `picks` with `onto`. `--abort` returns to `head`."""
    first = picks[0]
    author, message = commits.author_and_message(store, first.commit)
    branch = store.repo.output_or_none("symbolic-ref", "-q", "HEAD")
    todo = [f"pick {commit} {subject}\n" for commit, subject in picks]
    notes = {
        "interactive": "",
        "drop_redundant_commits": "",
        "head-name": f"{branch or 'detached HEAD'}\n",
        "orig-head": f"{head}\n",
        "onto": f"{onto}\n",
        "done": todo[0],
        "git-rebase-todo": "".join(todo[1:]),
        "msgnum": "1\n",
        "end": f"{len(todo)}\n",
        "stopped-sha": f"{first.commit}\n",
        "author-script": "".join(f"{name}={_quoted(value)}\n" for name, value in author.items()),
    }
    if store.signs_commits:
        notes["gpg_sign_opt"] = "-S\n"
    files = {f"rebase-merge/{name}": os.fsencode(text) for name, text in notes.items()}
    files["rebase-merge/message"] = files["MERGE_MSG"] = message
    tree = _with_named_markers(store, merged, f"{first.commit[:7]} ({first.subject})")
    state = NewState(tree, onto, merged.conflicts, files, detaches=True)
    return _with_refs(store, state, {"ORIG_HEAD": head, "REBASE_HEAD": first.commit})


def stopped_cherry_pick(
    store: Store, head: str, tip: str, picks: Sequence[Pick], merged: Merged
) -> NewState:
    """The first of `picks` conflicts with `tip`, or is empty there. `--abort` returns to `head`."""
    first = picks[0]
    _, message = commits.author_and_message(store, first.commit)
    files = {"MERGE_MSG": message}
    if len(picks) > 1 or tip != head:  # for a single commit, git keeps no list
        todo = "".join(f"pick {commit} {subject}\n" for commit, subject in picks)
        notes = {"head": f"{head}\n", "abort-safety": f"{tip}\n", "todo": todo}
        files |= {f"sequencer/{name}": os.fsencode(text) for name, text in notes.items()}
    tree = merged.tree
    if not merged.is_clean:
        tree = _with_named_markers(store, merged, f"{first.commit[:7]} ({first.subject})")
    state = NewState(tree, tip if tip != head else None, merged.conflicts, files)
    return _with_refs(store, state, {"CHERRY_PICK_HEAD": first.commit})


def _with_refs(store: Store, state: NewState, refs: Mapping[str, str]) -> NewState:
    """As files where git keeps them so: a file can be put back."""
    if not store.repo.keeps_refs_in_files():
        return state._replace(other_refs=refs)
    files = {name: f"{commit}\n".encode() for name, commit in refs.items()}
    return state._replace(git_files={**state.git_files, **files})


def _quoted(value: str) -> str:
    """Git reads only this one form of shell quoting."""
    return "'" + value.replace("'", "'\\''") + "'"


def _with_named_markers(store: Store, merged: Merged, theirs: str) -> str:
    """The merge's tree, with the names on its conflict markers that git would put there."""
    our_label, their_label = (label.encode() for label in merged.labels)
    contents = {}
    for path in merged.conflicts:
        if content := store.content(merged.tree, path):
            content = content.replace(our_label, b"HEAD")
            contents[path] = content.replace(their_label, os.fsencode(theirs))
    return store.rewritten(merged.tree, contents)
