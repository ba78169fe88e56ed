"""Refusing a ruff version or config that comes from a branch, which may be a stranger's."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from ruffshift.branches.pinned_tree import PinnedTree, before_running_ruff, is_config
from ruffshift.branches.sides import Sides
from ruffshift.config import toml
from ruffshift.debt.ledger import Ledger
from ruffshift.git import history
from ruffshift.git.store import Store
from ruffshift.model import UserError


class NotUpstreamsError(Exception):
    """No `UserError`, since carrying goes on after some of those as if ruff had nothing to say."""


@contextmanager
def only_upstreams_ruff(store: Store, sides: Sides) -> Iterator[None]:
    token = before_running_ruff.set(partial(_require_upstreams, store, sides))
    try:
        yield
    finally:
        before_running_ruff.reset(token)


def _require_upstreams(store: Store, sides: Sides, tree: PinnedTree) -> None:
    line = history.first_parents(store, sides.upstream, sides.head)
    for commit in line:
        if commit.tree == tree.oid and (tree.stated_version or "") in commit.message:
            return
    revisions = [sides.upstream, *sides.bases]
    revisions += [commit.oid for commit in line if any(map(is_config, commit.paths))]
    settings = _settings(tree)
    for revision in revisions:
        upstreams = PinnedTree(store, store.tree_of(revision))
        with suppress(UserError):  # a config that a later commit mended
            if settings == store.remembered((_settings, revision), partial(_settings, upstreams)):
                return
    raise NotUpstreamsError


def _settings(tree: PinnedTree) -> object:
    """All that ruff is told, but for the parked entries."""
    tables = {}
    for config in tree.configs.among(tree.paths):
        for link in config.chain:
            tables[link.path] = toml.lookup(Ledger(link).unparked(), link.prefix)
    return tree.version, tables
