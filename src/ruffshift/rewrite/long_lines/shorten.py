"""Making the lines that E501 reports fit."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

from ruffshift.model import LONG_LINE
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
_FILES_AT_ONCE = 500  # bounds the memory that their syntax trees take


class LongFile(NamedTuple):
    """A file in the formatter's style, and the rows to shorten, which count from 1."""

    path: str
    text: str
    rows: Collection[int]
    width: LineWidth


class Shortened(NamedTuple):
    text: str
    same_tree: bool  # false once a ternary has become other statements


class _Replacement(NamedTuple):
    span: Span
    code: str
    same_tree: bool = True


def shorten(ruff: Ruff, root: str, files: Sequence[LongFile]) -> list[Shortened]:
    """What cannot be made to fit safely stays as it is."""
    shortened = []
    for file, source, replacements in _replacements(ruff, root, files):
        rewritten: dict[Span, str] = {}
        for replacement in replacements:
            rewritten |= _with_docs_in_place(source, replacement)
        new = replaced(source, rewritten)
        if file.text.startswith(BOM):
            new = BOM + new
        shortened.append(Shortened(new, all(each.same_tree for each in replacements)))
    return shortened


def fitted_rows(ruff: Ruff, root: str, files: Sequence[LongFile]) -> dict[str, set[int]]:
    """By path, the rows that `shorten` would make fit."""
    fitted: dict[str, set[int]] = {file.path: set() for file in files}
    for file, source, replacements in _replacements(ruff, root, files):
        for replacement in replacements:
            if not _with_docs_in_place(source, replacement):
                continue
            still_wide = _wide_rows(replacement.code, file.width)
            for row in file.width.reported(source, replacement.span):
                if _bare_text(source, row) not in still_wide:
                    fitted[file.path].add(source.row(row.start))
    return fitted


def _replacements(
    ruff: Ruff, root: str, files: Sequence[LongFile]
) -> Iterator[tuple[LongFile, Source, list[_Replacement]]]:
    """Each run of ruff serves many files."""
    for first in range(0, len(files), _FILES_AT_ONCE):
        batch = files[first : first + _FILES_AT_ONCE]
        sources = [Source(file.text.removeprefix(BOM)) for file in batch]
        tasks = list(map(_tasks_for, batch, sources))
        results = iter(ask_ruff.run(ruff, root, list(chain(*tasks))))
        for file, source, own_tasks in zip(batch, sources, tasks, strict=True):
            own = islice(results, len(own_tasks))
            yield file, source, [each for each in own if _stays_covered(source, each)]


def _tasks_for(file: LongFile, source: Source) -> list[Task[_Replacement]]:
    width = file.width
    names = NameIndex(source)
    offsets = [source.offset(row) for row in sorted(file.rows)]
    tasks = []
    rewraps = []
    # A wrap there would break a block of settings, or push a coding line out of its place.
    fixed_rows = metadata_rows(source) | set(range(1, directives.opening_rows(source.text) + 1))
    for span in source.logical_lines_at(offsets):
        if source.is_hands_off(span) or source.row(span.start) in fixed_rows:
            continue
        if source.has_code(span):
            tasks.append(_shorten_statement(names, span, width, is_stub=file.path.endswith(".pyi")))
        elif edit := comments.rewrapped(source, line_at(source, span.start), width):
            rewraps.append(edit)
    for start, end, comment in _without_overlaps(rewraps):
        tasks.append(_replace_comment(source, Span(start, end), comment, width))
    return tasks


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
    """Should the moved comments be refused, the code alone gets a try."""
    original = code_of(names.source, span)
    moved = _with_comments_fitted(names.source, span, width)
    for start in dict.fromkeys([moved, original]):
        try:
            code = yield from _with_values_fitted(start, width, is_formatted=start == original)
            if code != original:
                yield from ask_ruff.require_no_new_violation(original, code, width)
        except UnsafeError:
            continue
        if not is_stub and _too_long(code, width):
            fitter = StatementFitter(width, Surroundings(names, span), "auto")
            fitted = yield from fitter.fit_in_place(code, only_reported=True)
            if fitted.code != code and _all_new_rows_fit(original, fitted.code, width):
                return _Replacement(fitted.span, fitted.code, same_tree(code, fitted.code, width))
        if _all_new_rows_fit(original, code, width):
            return _Replacement(span, code)
    return _Replacement(span, original)


def _too_long(code: str, width: LineWidth) -> list[PhysicalLine]:
    if not width.may_overflow(code):
        return []
    return [row for row in width.reported(Source(code)) if not row.has_length_noqa]


def _all_new_rows_fit(old: str, new: str, width: LineWidth) -> bool:
    """E501 excuses a row of one word, or one that ends in a URL. To write such a row is no fix."""
    if new == old or not width.may_overflow(new):
        return True
    return _wide_rows(new, width) <= _wide_rows(old, width)


def _wide_rows(code: str, width: LineWidth) -> Counter[str]:
    source = Source(code)
    return Counter(_bare_text(source, row) for row in width.too_wide(source))


def _bare_text(source: Source, row: PhysicalLine) -> str:
    """Without what the formatter may change in a row that no rewrite touched."""
    return source.text[row.start : row.end].strip(" \t,")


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
    edits = []
    if too_long := _too_long(code, width):
        source = Source(code)
        offered = LongValues(source, too_long, width).edits()
        edits = _without_overlaps(edit for edit in offered if _keeps_directives(source, edit))
    if edits:
        if new := (yield from _fitted_by(code, edits, width)):
            return new
        edits = yield from _helpful_among(code, edits, width)
    if is_formatted and not edits:
        return code
    return (yield from _formatted_safely(code, edits, width))


def _keeps_directives(source: Source, edit: Edit) -> bool:
    """Judged on the edit's own rows, so that it does not spoil the try of all the others."""
    start, end, new = edit
    last_row = line_at(source, end)
    comment = directives.without_code(last_row.comment, LONG_LINE)
    if not directives.is_directive(comment):
        return True
    head = source.text[line_at(source, start).start : start]
    tail = f"{source.text[end : last_row.start + len(last_row.code)]}  {comment}"
    try:
        require_directives_kept(head + source.text[start:end] + tail, head + new + tail)
    except UnsafeError:
        return False
    return True


def _fitted_by(code: str, edits: list[Edit], width: LineWidth) -> Task[str | None]:
    """The statement with these edits, provided that each makes a row fit."""
    try:
        new = yield from _formatted_safely(code, edits, width)
    except UnsafeError:
        return None
    cleared = len(_too_long(code, width)) - len(_too_long(new, width))
    if cleared >= len(edits) and _all_new_rows_fit(code, new, width):
        return new
    return None


def _helpful_among(code: str, edits: list[Edit], width: LineWidth) -> Task[list[Edit]]:
    """Not all of these edits help, so find those that do by halving."""
    if len(edits) == 1:
        return []
    helpful = []
    middle = len(edits) // 2
    for half in (edits[:middle], edits[middle:]):
        if (yield from _fitted_by(code, half, width)):
            helpful += half
        else:
            helpful += yield from _helpful_among(code, half, width)
    return helpful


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
