"""Telling which parked rules a commit of upstream's paid off."""

import re
from collections.abc import Collection

from ruffshift.branches.pinned_tree import PinnedTree
from ruffshift.branches.restyle_batch import Recipe
from ruffshift.commit_messages import PAYOFF_TRAILER, UNSAFE_FIXES
from ruffshift.debt.recount import Debt
from ruffshift.git.history import Commit
from ruffshift.git.store import Store
from ruffshift.model import UserError
from ruffshift.paths import CONFIG_NAMES, name_of
from ruffshift.workspace.tree import GitTree

# A squash merge leaves these in the middle of its message, perhaps indented or in a list.
_TRAILER = re.compile(rf"^[^\w\n]*{PAYOFF_TRAILER}: ([A-Z]+\d+)\b(.*)", re.M)
_SUBJECT = re.compile(r"^[^\w\n]*Fix ([A-Z]+\d+) in [\d,]+ files?\b", re.M)


def stated_payoff(store: Store, commit: Commit) -> Recipe | None:
    """What its message says. A subject alone leaves open whether the fixes were safe."""
    rules = set(_SUBJECT.findall(commit.message))
    if rules and not _changes_ruffs_config(store, commit):  # a person's, perhaps for flake8
        rules.clear()
    unsafe = set(rules)
    trailers = _TRAILER.findall(commit.message)
    for rule, _ in trailers:
        rules.add(rule)
        unsafe.discard(rule)
    unsafe.update(rule for rule, options in trailers if UNSAFE_FIXES in options)
    if not rules:
        return None
    return Recipe(paid=frozenset(rules), paid_unsafely=frozenset(unsafe))


def _changes_ruffs_config(store: Store, commit: Commit) -> bool:
    return bool(_configs_of(commit)) and PinnedTree(store, commit.tree).uses_ruff


def _configs_of(commit: Commit) -> list[str]:
    return [path for path in commit.paths if name_of(path) in CONFIG_NAMES]


def counted_payoff(store: Store, commit: Commit, names: Collection[str]) -> Recipe | None:
    """The rules whose parked count it lowered, in the files of those names that it edited."""
    configs = _configs_of(commit)
    edited = [path for path in commit.paths if name_of(path) in names and path not in configs]
    if not configs or not edited:
        return None
    try:
        before = Debt(GitTree(store, store.tree_of(commit.parents[0])), configs).counts
        after = Debt(GitTree(store, commit.tree), configs).counts
    except UserError:
        return None  # a config that a later commit mended
    rules = set()
    for path in edited:
        for rule, count in before.get(path, {}).items():
            if after.get(path, {}).get(rule, 0) < count:
                rules.add(rule)
    if not rules:
        return None
    return Recipe(paid=frozenset(rules), paid_unsafely=frozenset(rules))
