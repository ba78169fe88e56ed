"""Making the lines that E501 reports fit."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.rewrite import ask_ruff, pragmas
from ruffshift.rewrite.ask_ruff import Job, UnsafeError, formatted
from ruffshift.rewrite.long_lines import comments
from ruffshift.rewrite.long_lines.values import LongValues, same_tree
from ruffshift.rewrite.statements import Edit, code_of, replaced, statements_at, unprotected
from ruffshift.rewrite.ternaries.fit import fit_in_place
from ruffshift.rewrite.ternaries.names import Module, Scope
from ruffshift.rewrite.width import LineWidth, PhysicalLine, indent_of, rows
from ruffshift.ruff import Ruff
from ruffshift.source.source import Source, Span
from ruffshift.text import BOM, apply_edits


class Shortened(NamedTuple):
    text: str
    same_tree: bool  # false once a ternary has become other statements


class _Rewritten(NamedTuple):
    span: Span
    code: str
    same_tree: bool


def shorten(
    ruff: Ruff, root: str, config: RuffConfig | None, path: str, text: str, rows: Collection[int]
) -> Shortened:
    """Shorten the 1-based `rows` of a formatted file. What cannot be done safely stays as it is."""
    layout = LineWidth.of(config)
    body = text.removeprefix(BOM)
    source = Source(body)
    module = Module(source)
    offsets = [source.offset(row) for row in sorted(rows)]
    spans = unprotected(source, statements_at(source, offsets))
    is_stub = path.endswith(".pyi")
    jobs = [_shorten_statement(module, s, layout, is_stub) for s in spans if source.has_code(s)]
    jobs += _rewrap_comments(source, [span for span in spans if not source.has_code(span)], layout)
    results = ask_ruff.run(ruff, root, jobs)
    new = replaced(source, {result.span: result.code for result in results})
    return Shortened(BOM * (body != text) + new, all(result.same_tree for result in results))


def _rewrap_comments(source: Source, spans: list[Span], layout: LineWidth) -> list[Job[_Rewritten]]:
    def checked(span: Span, new: str) -> Job[_Rewritten]:
        old, statement = code_of(source, span), f"\n{indent_of(new)}pass"
        added = yield from ask_ruff.new_violations(old + statement, new + statement, layout)
        return _Rewritten(span, old if added else new, same_tree=True)

    edits = [comments.rewrapped(source, rows(source, span)[0], layout) for span in spans]
    return [checked(Span(start, end), new) for start, end, new in _apart(filter(None, edits))]


def _shorten_statement(
    module: Module, span: Span, layout: LineWidth, is_stub: bool
) -> Job[_Rewritten]:
    code = original = code_of(module.source, span)
    moved = _with_comments_fitted(original, layout, Scope(module, span))
    for start in dict.fromkeys([moved, original]):
        with suppress(UnsafeError):
            new = yield from _with_values_fitted(start, layout, is_formatted=start == original)
            if new != original:
                yield from ask_ruff.require_no_new_violation(original, new, layout)
            code = new
            break
    if is_stub or not _too_long(Source(code), layout):
        return _Rewritten(span, code, same_tree=True)
    fitted = yield from fit_in_place(module, span, code, layout, "auto", only_reported=True)
    unchanged = fitted.code == code or same_tree(code, fitted.code, layout)
    return _Rewritten(fitted.span, fitted.code, unchanged)


def _too_long(source: Source, layout: LineWidth) -> list[PhysicalLine]:
    return [row for row in layout.reported(source) if not pragmas.excuses_length(row.comment)]


def _with_comments_fitted(code: str, layout: LineWidth, scope: Scope) -> str:
    source = Source(code)
    moves: list[Edit] = []
    wraps: list[Edit] = []
    for row in _too_long(source, layout):
        if row.comment and row.code:
            moves += comments.moved_above(source, row, layout)
        elif row.comment and (edit := comments.rewrapped(source, row, layout)):
            wraps.append(edit)
    if scope.pragma_above and any(start == 0 for start, _, _ in moves):
        moves = []
    new = apply_edits(code, moves + _apart(wraps))
    # The import sorter wants a blank line above a comment between imports.
    return f"\n{new}" if scope.is_later_import and new.lstrip().startswith("#") else new


def _with_values_fitted(code: str, layout: LineWidth, is_formatted: bool) -> Job[str]:
    source = Source(code)
    too_long = _too_long(source, layout)
    if not too_long:
        return code if is_formatted else (yield from _formatted_safely(code, [], layout))
    edits = _apart(filter(None, map(LongValues(source, layout).edit_for, too_long)))
    if edits:
        with suppress(UnsafeError):
            new = yield from _formatted_safely(code, edits, layout)
            if len(_too_long(Source(new), layout)) <= len(too_long) - len(edits):
                return new
    # Not every edit helped, so find those that do.
    helpful = []
    for edit in edits if edits[1:] else ():
        with suppress(UnsafeError):
            new = yield from _formatted_safely(code, [edit], layout)
            if len(_too_long(Source(new), layout)) < len(too_long):
                helpful.append(edit)
    if is_formatted and not helpful:
        return code
    return (yield from _formatted_safely(code, helpful, layout))


def _formatted_safely(code: str, edits: list[Edit], layout: LineWidth) -> Job[str]:
    # A value's last row changes with it. Should that row still be too long, the edit is dropped.
    source = Source(code)
    last_rows = {rows(source, Span(end, end))[0] for _, end, _ in edits}
    removals = pragmas.length_noqa_removals(code, list(last_rows))
    new = yield from formatted(apply_edits(code, edits + removals), layout)
    if pragmas.displaced(apply_edits(code, removals), new) or (
        edits and not same_tree(code, new, layout)
    ):
        raise UnsafeError("it would mean something else")
    return "\n" * code.startswith("\n") + new


def _apart(edits: Iterable[Edit]) -> list[Edit]:
    """Of edits that overlap, the first."""
    kept: list[Edit] = []
    for edit in sorted(edits):
        if not kept or kept[-1][1] <= edit[0]:
            kept.append(edit)
    return kept
