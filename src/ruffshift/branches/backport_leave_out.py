"""What a backport leaves behind, since it only has a meaning where ruff runs."""

import re

from ruffshift.branches.series import Series, TreeChange
from ruffshift.branches.similarity import is_python_source
from ruffshift.config import toml_edit
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.debt.ledger import Ledger
from ruffshift.git.store import Item, Store
from ruffshift.model import UserError
from ruffshift.paths import CONFIG_NAMES, name_of
from ruffshift.source.directives import FMT_OFF, FMT_ON, FMT_SKIP, YAPF_OFF
from ruffshift.source.source import Source
from ruffshift.text import apply_edits
from ruffshift.workspace.tree import GitTree

_MARKER = re.compile(rf"#\s*(?:{FMT_OFF}|{FMT_SKIP}|(?P<on>{FMT_ON}))\b")
_YAPF_PRAGMA = re.compile(rf"#\s*{YAPF_OFF}")


def without_ruff_settings(
    store: Store, change: TreeChange, onto: str
) -> tuple[TreeChange, list[str]]:
    """The change, and the configs in which some of it was left out."""
    before, after = change
    left_out = []
    for path, (was, now) in store.differences(*change).items():
        if name_of(path) not in CONFIG_NAMES or _is_test_data(store, change.after, path):
            continue
        try:
            branch = _config(path, store.content(onto, path))
            old, new = (_config(path, store.content(tree, path)) for tree in change)
            old_text, new_text = _for_branch(old, branch), _for_branch(new, branch)
            if _dropped(old, old_text) != _dropped(new, new_text):
                left_out.append(path)
        except (UserError, UnicodeDecodeError):
            continue  # git merges a broken config as any other text
        before = _with_text(store, before, path, was, old.text, old_text)
        after = _with_text(store, after, path, now, new.text, new_text)
    return TreeChange(before, after), left_out


def _is_test_data(store: Store, tree: str, path: str) -> bool:
    from ruffshift.callers.ownership import foreign_kind  # the package is slow to load

    return bool(foreign_kind(GitTree(store, tree), path))


def _config(path: str, content: bytes | None) -> RuffConfig:
    return RuffConfig(path, (content or b"").decode())


def _for_branch(config: RuffConfig, branch: RuffConfig) -> str:
    """A branch that has settings or parked entries of its own gets the changes to those."""
    if not config.data or Ledger(branch).counts:
        return config.text
    if branch.data:
        return Ledger(config).render({})
    if config.prefix:
        return toml_edit.delete(config.text, config.path, config.prefix)
    return ""


def _dropped(config: RuffConfig, kept_text: str) -> set[str]:
    return set(config.text.splitlines()) - set(kept_text.splitlines())


def _with_text(store: Store, tree: str, path: str, item: Item | None, old: str, new: str) -> str:
    if item is None or old == new:
        return tree
    if new.strip():
        return store.rewritten(tree, {path: new.encode()})
    return store.edited(tree, {path: None})


def without_markers(series: Series, original: TreeChange, onto: str) -> Series:
    """Takes out the `fmt:` comments that came with moved code. The change's own new ones stay."""
    store = series.store
    edited = _python_paths(store, *original) + _python_paths(store, series.base, series.tip)
    paths = list(dict.fromkeys(edited))
    before, after, on_branch = (_marker_count(store, tree, paths) for tree in (*original, onto))
    if not after or after > before or on_branch:
        return series
    has_pragmas = any(_YAPF_PRAGMA.search(_text(store, onto, path)) for path in paths)
    trees = []
    for tree in series.trees:
        texts = {}
        for path in paths:
            if _MARKER.search(text := _text(store, tree, path)):
                texts[path] = _unmarked(text, has_pragmas).encode(errors="surrogateescape")
        trees.append(store.rewritten(tree, texts))
    return Series(store, trees)


def _python_paths(store: Store, tree: str, other_tree: str) -> list[str]:
    return list(filter(is_python_source, store.differences(tree, other_tree)))


def _text(store: Store, tree: str, path: str) -> str:
    return (store.content(tree, path) or b"").decode(errors="surrogateescape")


def _marker_count(store: Store, tree: str, paths: list[str]) -> int:
    return sum(len(_MARKER.findall(_text(store, tree, path))) for path in paths)


def _unmarked(text: str, as_yapf_pragmas: bool) -> str:
    def replacement(marker: re.Match[str]) -> str:
        if not as_yapf_pragmas:
            return ""
        return "# yapf: enable" if marker["on"] else "# yapf: disable"

    source = Source(text)
    edits = []
    for comment in source.comments:
        if _MARKER.search(source[comment]):
            rest = _MARKER.sub(replacement, source[comment]).strip()
            if rest and not rest.startswith("#"):
                rest = f"# {rest}"
            edits.append(source.set_comment(source.line(comment.start), rest))
    return apply_edits(text, edits)
