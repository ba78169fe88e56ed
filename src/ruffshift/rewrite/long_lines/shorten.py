"""Making the lines that E501 reports fit."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.rewrite import ask_ruff
from ruffshift.rewrite.ask_ruff import Task, formatted
from ruffshift.rewrite.long_lines import comments
from ruffshift.rewrite.long_lines.values import LongValues
from ruffshift.rewrite.statements import (
    UnsafeError,
    code_of,
    directive_above,
    line_above,
    replaced,
    require_directives_kept,
    same_tree,
)
from ruffshift.rewrite.ternaries.fit import StatementFitter
from ruffshift.rewrite.ternaries.names import NameIndex, Surroundings
from ruffshift.rewrite.width import (
    LineWidth,
    PhysicalLine,
    indent_of,
    length_noqa_removals,
    line_at,
)
from ruffshift.ruff import Ruff
from ruffshift.source import directives
from ruffshift.source.comment_blocks import comments_above, is_doc, metadata_rows
from ruffshift.source.source import Source, Span
from ruffshift.text import BOM, Edit, apply_edits

_LEADING_COMMENTS = re.compile(r"(?:\s*#.*\n)+")


class Shortened(NamedTuple):
    text: str
    same_tree: bool  # false once a ternary has become other statements


class _Replacement(NamedTuple):
    span: Span
    code: str
    same_tree: bool = True


def shorten(
    ruff: Ruff, root: str, config: RuffConfig | None, path: str, text: str, rows: Collection[int]
) -> Shortened:
    """Shorten the 1-based `rows` of a formatted file. What cannot be done safely stays as it is."""
    width = LineWidth.of(config)
    source = Source(text.removeprefix(BOM))
    names = NameIndex(source)
    offsets = [source.offset(row) for row in sorted(rows)]
    tasks = []
    rewraps = []
    # A wrap there would break a block of settings, or push a coding line out of its place.
    fixed_rows = metadata_rows(source) | set(range(1, directives.opening_rows(source.text) + 1))
    for span in source.logical_lines_at(offsets):
        if source.is_hands_off(span) or source.row(span.start) in fixed_rows:
            continue
        if source.has_code(span):
            tasks.append(_shorten_statement(names, span, width, is_stub=path.endswith(".pyi")))
        elif edit := comments.rewrapped(source, line_at(source, span.start), width):
            rewraps.append(edit)
    for start, end, comment in _without_overlaps(rewraps):
        tasks.append(_replace_comment(source, Span(start, end), comment, width))

    results = [each for each in ask_ruff.run(ruff, root, tasks) if _stays_covered(source, each)]
    rewritten: dict[Span, str] = {}
    for result in results:
        rewritten |= _with_docs_in_place(source, result)
    new = replaced(source, rewritten)
    if text.startswith(BOM):
        new = BOM + new
    return Shortened(new, all(result.same_tree for result in results))


def _stays_covered(source: Source, result: _Replacement) -> bool:
    """Whether each row that a comment covers from above is as it was."""
    above = [source[comment] for comment in comments_above(source, result.span.start)]
    head = "".join(f"{comment}\n" for comment in reversed(above))
    return _covered_rows(head + code_of(source, result.span)) == _covered_rows(head + result.code)


def _covered_rows(code: str) -> list[str]:
    rows = []
    for match in directives.suppressions(code):
        if below := directives.covered_below(code, match.start()):
            rows.append(code[slice(*below)])
    return rows


def _with_docs_in_place(source: Source, result: _Replacement) -> dict[Span, str]:
    """A comment that moved above a variable also goes above the variable's `#:` lines."""
    span, code, _ = result
    docs = list(takewhile(lambda doc: is_doc(source[doc]), comments_above(source, span.start)))
    moved = _LEADING_COMMENTS.match(code)
    if not docs or not moved or not source.has_code(span):
        return {span: code}
    if is_doc(moved[0].strip()):  # Sphinx takes a trailing one instead of those above
        return {}
    top = source.line(docs[-1].start).start
    return {Span(top, top): moved[0], span: code[moved.end() :]}


def _replace_comment(source: Source, span: Span, new: str, width: LineWidth) -> Task[_Replacement]:
    old = code_of(source, span)
    statement = f"\n{indent_of(new)}pass"  # ruff is asked about statements
    added = yield from ask_ruff.new_violations(old + statement, new + statement, width)
    if added:
        return _Replacement(span, old)
    return _Replacement(span, new)


def _shorten_statement(
    names: NameIndex, span: Span, width: LineWidth, is_stub: bool
) -> Task[_Replacement]:
    code = yield from _with_comments_and_values_fitted(names.source, span, width)
    if is_stub or not _too_long(code, width):
        return _Replacement(span, code)
    fitter = StatementFitter(width, Surroundings(names, span), "auto")
    fitted = yield from fitter.fit_in_place(code, only_reported=True)
    is_same = fitted.code == code or same_tree(code, fitted.code, width)
    return _Replacement(fitted.span, fitted.code, is_same)


def _too_long(code: str, width: LineWidth) -> list[PhysicalLine]:
    return [row for row in width.reported(Source(code)) if not row.has_length_noqa]


def _with_comments_and_values_fitted(source: Source, span: Span, width: LineWidth) -> Task[str]:
    """Should the moved comments be refused, the values alone get a try."""
    original = code_of(source, span)
    moved = _with_comments_fitted(source, span, width)
    for start in dict.fromkeys([moved, original]):
        with suppress(UnsafeError):
            new = yield from _with_values_fitted(start, width, is_formatted=start == original)
            if new != original:
                yield from ask_ruff.require_no_new_violation(original, new, width)
            return new
    return original


def _with_comments_fitted(file: Source, span: Span, width: LineWidth) -> str:
    code = code_of(file, span)
    source = Source(code)
    moves: list[Edit] = []
    rewraps: list[Edit] = []
    for row in _too_long(code, width):
        if not row.comment:
            continue
        if row.code:
            moves += comments.moved_above(source, row, width)
        elif edit := comments.rewrapped(source, row, width):
            rewraps.append(edit)
    moves_to_top = any(start == 0 for start, _, _ in moves)
    if moves_to_top and directive_above(file, span):
        moves = []
    new = apply_edits(code, moves + _without_overlaps(rewraps))
    # The import sorter wants a blank line above a comment between imports.
    if new.lstrip().startswith("#") and _is_import_below_import(file, span):
        return f"\n{new}"
    return new


def _is_import_below_import(source: Source, span: Span) -> bool:
    if not source.has_code(line_above(source, span)):
        return False
    for block in source.import_blocks:
        for later in block.imports[1:]:
            if source.line(later.statement.start).start == span.start:
                return later.statement.starts_line
    return False


def _with_values_fitted(code: str, width: LineWidth, is_formatted: bool) -> Task[str]:
    too_long = _too_long(code, width)
    edits = []
    if too_long:
        values = LongValues(Source(code), width)
        edits = _without_overlaps(filter(None, map(values.edit_for, too_long)))
    if edits:
        with suppress(UnsafeError):
            new = yield from _formatted_safely(code, edits, width)
            if len(_too_long(new, width)) <= len(too_long) - len(edits):
                return new

    # Not every edit helped, so find those that do.
    helpful = []
    if len(edits) > 1:
        for edit in edits:
            with suppress(UnsafeError):
                new = yield from _formatted_safely(code, [edit], width)
                if len(_too_long(new, width)) < len(too_long):
                    helpful.append(edit)
    if is_formatted and not helpful:
        return code
    return (yield from _formatted_safely(code, helpful, width))


def _formatted_safely(code: str, edits: list[Edit], width: LineWidth) -> Task[str]:
    # A value's last row changes with it. Should that row still be too long, the edit is dropped.
    source = Source(code)
    last_rows = {line_at(source, end) for _, end, _ in edits}
    removals = length_noqa_removals(source, list(last_rows))
    new = yield from formatted(apply_edits(code, edits + removals), width)
    require_directives_kept(apply_edits(code, removals), new)
    if edits and not same_tree(code, new, width):
        raise UnsafeError("it would mean something else")
    if code.startswith("\n"):  # the formatter drops the blank line above an import's comment
        return f"\n{new}"
    return new


def _without_overlaps(edits: Iterable[Edit]) -> list[Edit]:
    """Of edits that overlap, the first."""
    kept = []
    free_from = 0
    for start, end, new in sorted(edits):
        if start >= free_from:
            kept.append((start, end, new))
            free_from = end
    return kept
