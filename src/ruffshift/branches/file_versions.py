"""Which versions of which of a branch's files a reformat would have reached."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ruffshift.branches.find_reformats import Reformat
from ruffshift.branches.pinned_tree import PinnedTree, is_config
from ruffshift.branches.series import Series
from ruffshift.git.store import Item
from ruffshift.paths import PYTHON_SUFFIXES
from ruffshift.workspace.tree import GitTree


class FileVersion(NamedTuple):
    path: str
    item: Item
    origin: str  # the file's first name in the series, which is upstream's name for it


def python_versions(series: Series, style: PinnedTree) -> list[list[FileVersion]]:
    """For each tree, its version of each Python file that the series touches."""
    paths = sorted(series.touched_paths())
    per_tree = []
    for tree, old_names in zip(series.trees, series.old_names(), strict=True):
        versions = []
        for path in paths:
            item = series.store.item(tree, path)
            if item and item.is_file and _is_python(path, item, style):
                versions.append(FileVersion(path, item, old_names.get(path, path)))
        per_tree.append(versions)
    return per_tree


def _is_python(path: str, item: Item, style: PinnedTree) -> bool:
    """That depends on upstream's config, and on this version's shebang and run bit."""
    if path.endswith(PYTHON_SUFFIXES):  # spares writing a tree
        return True
    tree = style.store.edited(style.oid, {path: item})
    return GitTree(style.store, tree).is_python(path)


def versions_in_scope(
    series: Series,
    per_tree: Sequence[Sequence[FileVersion]],
    reformat: Reformat,
    with_new_files: bool,
) -> list[FileVersion]:
    """Those of the files that upstream had, and of the new files that its formatter would get."""
    store = series.store
    parent_tree = reformat.parent_tree
    distinct: dict[FileVersion, None] = {}
    in_scope = set()
    new_file_tags = {}
    for tree, versions in zip(series.trees, per_tree, strict=True):
        for version in versions:
            distinct[version] = None
            if store.item(parent_tree, version.origin):
                in_scope.add(version.origin)
            elif with_new_files:
                new_file_tags[version.origin] = GitTree(store, tree).tags(version.path)
    new_files = set(reformat.style.given_to_ruff_hook("format", new_file_tags))
    in_scope |= new_files - excluded_by_branch(series, new_files)
    if reformat.is_payoff:
        in_scope.intersection_update(reformat.commit.paths)
    return [version for version in distinct if version.origin in in_scope]


def excluded_by_branch(series: Series, paths: Collection[str]) -> set[str]:
    """Those that the branch itself excluded from formatting, as it would vendored code."""
    if not paths:
        return set()
    changed = series.store.differences(series.base, series.tip)
    if not any(is_config(path) or path == ".yapfignore" for path in changed):
        return set()
    excluded_before = _excluded_from_formatting(PinnedTree(series.store, series.base), paths)
    excluded_now = _excluded_from_formatting(PinnedTree(series.store, series.tip), paths)
    return excluded_now - excluded_before


def _excluded_from_formatting(tree: PinnedTree, paths: Collection[str]) -> set[str]:
    """Those that a pattern leaves out, in the hooks, ruff's config or yapf's ignore lists.

    The hooks' file types do not count: yapf never got a stub, and yet a branch can exclude one.
    """
    from ruffshift.legacy.tool import fnmatcher
    from ruffshift.legacy.yapf import ignored_patterns

    hook_filters = []
    for hook_file in tree.hook_files:
        for hook in hook_file.hooks:
            if hook.ruff_step == "format" or hook.id == "yapf":
                hook_filters.append(hook_file.path_filter(hook))
    _, patterns = ignored_patterns(tree.read)
    yapf_ignores = fnmatcher(patterns)
    excluded = set()
    for path in paths:
        hooks_skip = bool(hook_filters) and not any(passes(path) for passes in hook_filters)
        if hooks_skip or yapf_ignores(path):
            excluded.add(path)
            continue
        config = tree.configs.governing(path)
        if config and config.excludes(path, "format"):
            excluded.add(path)
    return excluded
