"""Taking a change from the new style to a branch that stays in the old one.

The branch's files are restyled, and the change is merged with those. That tells what the result
must mean. The same edits are then made to the files as the branch has them.
"""

import re
from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from ruffshift.branches import turns
from ruffshift.branches.backport_leave_out import without_markers, without_ruff_settings
from ruffshift.branches.find_reformats import Reformat
from ruffshift.branches.old_layout.file import in_old_style
from ruffshift.branches.replay import advance, keep_both_settings
from ruffshift.branches.restyle import restyle
from ruffshift.branches.series import Series, TreeChange
from ruffshift.branches.similarity import same_tree
from ruffshift.git.merging import count_conflicts, join_hunks, merge_texts
from ruffshift.git.store import Item, Store
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source
from ruffshift.text import apply_edits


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

    def in_branch_style(names: _Names) -> tuple[bytes, bytes | None]:
        file = _FileBackport(store, names, reformats, originals[names], restyled[names])
        before = store.content(change.before, names.before) or b""
        after = store.content(change.after, names.after)
        if after is None:
            return file.base_for(before), None
        return file.carry(_Versions(before, after))

    differing = [names for names in files if originals[names] != restyled[names]]
    befores, afters = {}, {}
    for names, (before, after) in turns.by_turns(in_branch_style, differing):
        befores[names.before] = before
        if after is not None:
            afters[names.after] = after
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
        on_branch = _name_in(store, when_reformatted, first.parent_tree, onto)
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
    restyled = dict(texts)
    for reformat in reformats:
        parent = reformat.parent_tree
        paths, items = {}, {}
        for names, text in restyled.items():
            path = names.before if store.item(parent, names.before) else names.when_reformatted
            if not reformat.is_payoff or path in reformat.commit.paths:
                known = store.item(parent, path)
                paths[names] = path
                items[path] = Item(known.mode if known else "100644", store.write(text))
        # Each is deleted first, so that it counts as touched even if it is just as upstream had it.
        trees = [parent, store.edited(parent, dict.fromkeys(items)), store.edited(parent, items)]
        after = restyle(Series(store, trees), reformat, with_new_files=not reformat.is_payoff).after
        for names, path in paths.items():
            restyled[names] = store.content(after.tip, path) or b""
    return restyled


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
        for attempt in (self._with_edits, self._with_edits_and_their_fixes):
            text = attempt(self.restyled, later)
            if text is not None and (lacking := self._lacking_imports(text)):
                text = attempt(_without_imports(self.restyled, lacking), later)  # so it adds them
            if text is not None and self._means(text, later):
                return text
        return None

    def _with_edits(self, restyled: bytes, later: bytes) -> bytes | None:
        return in_old_style(self.original, restyled, later, self.width)

    def _with_edits_and_their_fixes(self, restyled: bytes, later: bytes) -> bytes | None:
        """Code that a payoff rewrote comes in its new form, if the change edits it."""
        if self._unpaid == self.restyled:
            return None
        hunks = merge_texts(self.store, restyled, self._unpaid, later)
        return self._with_edits(self._unpaid, join_hunks(hunks).theirs)

    @cached_property
    def _unpaid(self) -> bytes:
        """The branch's version in the new layout, with no payoff's fixes."""
        layouts = [reformat for reformat in self.reformats if not reformat.is_payoff]
        return self._restyle(self.original, layouts)

    def _lacking_imports(self, text: bytes) -> set[str]:
        """The names that a fix imported, and that the change brings into `text` without that."""
        lacking = set()
        for name in _imported_names(self.restyled) - _imported_names(text):
            use = re.compile(rb"(?<![\w.])%b\b" % re.escape(name.encode(errors="replace")))
            if len(use.findall(text)) > len(use.findall(self.original)):
                lacking.add(name)
        return lacking - _imported_names(self.original)

    def _merged(self, change: _Versions, text: bytes) -> bytes | None:
        hunks = merge_texts(self.store, change.before, text, change.after)
        if not hunks or count_conflicts(hunks):
            return None
        return join_hunks(hunks).ours

    def _means(self, old_style: bytes, new_style: bytes) -> bool:
        if same_tree(new_style, old_style):
            return True
        if same_tree(self.restyled, self.original) or self._lacking_imports(old_style):
            return False
        # The reformat also fixed some code, so only what went through it can be compared.
        return same_tree(new_style, self._restyle(old_style, self.reformats))

    def _restyle(self, text: bytes, reformats: Sequence[Reformat]) -> bytes:
        return _restyled(self.store, {self.names: text}, reformats)[self.names]


def _imported_names(content: bytes) -> set[str]:
    names: set[str] = set()
    for _, imported in Source(content.decode(errors="replace")).imports:
        names.update(each.binds for each in imported.values())
    return names


def _without_imports(content: bytes, names: Set[str]) -> bytes:
    source = Source(content.decode(errors="surrogateescape"))
    removals = []
    for statement, imported in source.imports:
        if all(each.binds in names for each in imported.values()):
            lines = source.lines_of([statement])
            removals.append((lines.start, lines.end + len(source.newline), ""))
    return apply_edits(source.text, removals).encode(errors="surrogateescape")
