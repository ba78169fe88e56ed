"""Taking a change from the new style to a branch that stays in the old one.

The branch's files are restyled, and the change is merged with those. That tells what the result
must mean. The same edits are then made to the files as the branch has them.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruffshift.branches.backport_leave_out import without_markers, without_ruff_settings
from ruffshift.branches.find_reformats import Reformat
from ruffshift.branches.old_layout.file import in_old_style
from ruffshift.branches.replay import advance, keep_both_settings
from ruffshift.branches.restyle import restyle
from ruffshift.branches.series import Series, TreeChange
from ruffshift.git.merging import count_conflicts, join_hunks, merge_texts
from ruffshift.git.store import Item, Store
from ruffshift.reformat import ast_compare
from ruffshift.rewrite.width import LineWidth


class Backport(NamedTuple):
    series: Series  # one change, whose base is the branch's tree but for the files that conflict
    left_out: list[str]  # the configs in which it changed ruff's settings


class _Names(NamedTuple):
    """What one file is called."""

    before: str  # the change
    after: str
    on_branch: str
    when_reformatted: str


class _Versions(NamedTuple):
    before: bytes
    after: bytes


def backport(
    store: Store, change: TreeChange, onto: str, reformats: Sequence[Reformat]
) -> Backport:
    """`reformats` are those that the change has behind it and the tree `onto` lacks."""
    change, left_out = without_ruff_settings(store, change, onto)
    files = _names(store, change, onto, reformats[0])
    originals = {names: store.content(onto, names.on_branch) or b"" for names in files}
    restyled = _restyled(store, originals, reformats)

    befores, afters = {}, {}
    for names in files:
        if originals[names] == restyled[names]:
            continue
        file = _FileBackport(store, names, reformats, originals[names], restyled[names])
        before = store.content(change.before, names.before) or b""
        after = store.content(change.after, names.after)
        if after is None:
            befores[names.before] = file.base_for(before)
        else:
            befores[names.before], afters[names.after] = file.carry(_Versions(before, after))
    trees = [store.rewritten(change.before, befores), store.rewritten(change.after, afters)]
    series = advance(Series(store, trees), onto, [keep_both_settings])
    return Backport(without_markers(series, change, onto), left_out)


def _names(store: Store, change: TreeChange, onto: str, first: Reformat) -> list[_Names]:
    """Of the files that the change edits, renames or deletes, and that the branch has."""
    files = []
    for path, (item, _) in store.differences(*change).items():
        if not item or not item.is_file or path.endswith(".ipynb"):
            continue
        # Renames are followed on each side of the reformat, as it makes a file look like another.
        when_reformatted = _name_in(store, path, change.before, first.commit.tree)
        old_tree = store.tree_of(first.commit.parents[0])
        on_branch = _name_in(store, when_reformatted, old_tree, onto)
        if store.item(onto, path):
            on_branch = path
        if store.content(onto, on_branch):
            after = store.renames(*change).get(path, path)
            files.append(_Names(path, after, on_branch, when_reformatted))
    return files


def _name_in(store: Store, path: str, tree: str, other_tree: str) -> str:
    if store.item(other_tree, path):
        return path
    return store.renames(tree, other_tree).get(path, path)


def _restyled(
    store: Store, texts: Mapping[_Names, bytes], reformats: Sequence[Reformat]
) -> dict[_Names, bytes]:
    old_tree = store.tree_of(reformats[0].commit.parents[0])
    items = {}
    for names, text in texts.items():
        known = store.item(old_tree, names.when_reformatted)
        items[names.when_reformatted] = Item(known.mode if known else "100644", store.write(text))
    without = store.edited(old_tree, dict.fromkeys(items))
    series = Series(store, [without, store.edited(without, items)])
    for reformat in reformats:
        if not reformat.is_payoff or not items.keys().isdisjoint(reformat.commit.paths):
            series = restyle(series, reformat, with_new_files=not reformat.is_payoff).after
    return {names: store.content(series.tip, names.when_reformatted) or b"" for names in texts}


class _FileBackport:
    def __init__(
        self,
        store: Store,
        names: _Names,
        reformats: Sequence[Reformat],
        original: bytes,
        restyled: bytes,
    ) -> None:
        """`original` is the branch's version."""
        self.store = store
        self.names = names
        self.reformats = reformats
        self.original = original
        self.restyled = restyled
        self.width = LineWidth.of(reformats[0].style.configs.governing(names.when_reformatted))

    def base_for(self, before: bytes) -> bytes:
        """The file that the change starts from, with the branch's lines where the code agrees."""
        return self._in_branch_style(before) or before

    def carry(self, change: _Versions) -> _Versions:
        """The same change, such that git's merge of it with the branch is right or conflicts."""
        meant = self._merged(change, self.restyled)
        if meant is not None and (result := self._in_branch_style(meant)) is not None:
            return _Versions(self.original, result)

        # Edits that share a line in the new style can be lines apart in the old one.
        before = self.base_for(change.before)
        after = in_old_style(before, change.before, change.after, self.width)
        candidates = [change]
        if after is not None and self._means(after, change.after):
            candidates.insert(0, _Versions(before, after))
        for candidate in candidates:
            result = self._merged(candidate, self.original)
            if result is None or self._is_right(result, meant, candidate is not change):
                return candidate
        return _Versions(b"", change.after)  # with no base, every difference is a conflict

    def _is_right(self, result: bytes, meant: bytes | None, is_in_old_style: bool) -> bool:
        if meant is None:
            return is_in_old_style
        return self._means(result, meant)

    def _in_branch_style(self, later: bytes) -> bytes | None:
        text = in_old_style(self.original, self.restyled, later, self.width)
        if text is not None and self._means(text, later):
            return text
        return None

    def _merged(self, change: _Versions, text: bytes) -> bytes | None:
        hunks = merge_texts(self.store, change.before, text, change.after)
        if not hunks or count_conflicts(hunks):
            return None
        return join_hunks(hunks).ours

    def _means(self, old_style: bytes, new_style: bytes) -> bool:
        if _same_tree(new_style, old_style):
            return True
        if _same_tree(self.restyled, self.original):
            return False
        # The reformat also fixed some code, so only what went through it can be compared.
        restyled = _restyled(self.store, {self.names: old_style}, self.reformats)
        return _same_tree(new_style, restyled[self.names])


def _same_tree(one: bytes, other: bytes) -> bool:
    texts = [text.decode(errors="replace") for text in (one, other)]
    return ast_compare.compare("", *texts) == ast_compare.SAME
