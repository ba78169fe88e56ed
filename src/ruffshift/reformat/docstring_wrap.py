"""Wrapping the long lines of those docstrings in a file that only people read."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.paths import is_plain_python, name_of
from ruffshift.reformat.data_docstrings import DataDocstrings, docstrings_in
from ruffshift.rewrite.long_lines.docstrings.wrap import Style, wrap
from ruffshift.rewrite.width import LineWidth
from ruffshift.source.source import Source, Span
from ruffshift.text import BOM, Edit, apply_edits
from ruffshift.workspace.tree import Tree

_LAYOUT_RULES = ("D200", "D205", "D212", "D213", "E101", "W505")


class DocstringWrapper:
    """Each method takes the 1-based rows that E501 reports, and the rules that `config` enables."""

    def __init__(self, tree: Tree, path_in_tree: Callable[[str], str] = str) -> None:
        self._path_in_tree = path_in_tree
        self._tree = tree
        self._data = DataDocstrings(tree)

    @cached_property
    def _has_sphinx(self) -> bool:
        return any(name_of(path) in ("conf.py", "conf.py.in") for path in self._tree.paths)

    def fitted_rows(
        self,
        path: str,
        text: str,
        rows: Collection[int],
        config: RuffConfig | None,
        rules: Collection[str],
    ) -> set[int]:
        """Those that `rewrapped` would clear."""
        style = self._style(path, config, rules)
        return set().union(*(cleared for _, cleared in self._wraps(path, text, rows, style)))

    def rewrapped(
        self,
        path: str,
        text: str,
        rows: Collection[int],
        config: RuffConfig | None,
        rules: Collection[str],
    ) -> str:
        style = self._style(path, config, rules)
        edits = [edit for edit, _ in self._wraps(path, text, rows, style)]
        body = text.removeprefix(BOM)
        return text.removesuffix(body) + apply_edits(body, edits)

    def _style(self, path: str, config: RuffConfig | None, rules: Collection[str]) -> Style:
        width = LineWidth.of(config)
        if config is None:
            return Style(width, (), self._has_sphinx)
        held_to = [rule for rule in _LAYOUT_RULES if rule in rules]
        held_to = [rule for rule in held_to if not config.ignores(path, rule)]
        doc_limit = config.get("lint.pycodestyle.max-doc-length")
        if "W505" in held_to and isinstance(doc_limit, int):
            width = width._replace(limit=min(width.limit, doc_limit))
        return Style(width, held_to, self._has_sphinx)

    def _wraps(
        self, path: str, text: str, rows: Collection[int], style: Style
    ) -> Iterator[tuple[Edit, set[int]]]:
        if not is_plain_python(path) or ('"""' not in text and "'''" not in text):
            return
        source = Source(text.removeprefix(BOM))
        rising = sorted(rows)
        wraps = {}
        for docstring in docstrings_in(source, with_attributes=True):
            span = Span(docstring.offset, docstring.offset + len(docstring.literal))
            top, bottom = source.row(span.start), source.row(span.end)
            inside = rising[bisect_left(rising, top) : bisect_right(rising, bottom)]
            if not inside or source.is_hands_off(source.line(span.start)):
                continue
            own_style = style
            if docstring.is_of_an_attribute:  # ruff's D rules pass over these
                own_style = style._replace(rules=[r for r in style.rules if r[0] != "D"])
            if wrapped := wrap(source, span, [row - top for row in inside], own_style):
                wraps[docstring] = (*span, wrapped.literal), {top + row for row in wrapped.rows}
        if wraps:
            for docstring in self._data.only_for_people(
                self._path_in_tree(path), source.text, wraps
            ):
                yield wraps[docstring]
