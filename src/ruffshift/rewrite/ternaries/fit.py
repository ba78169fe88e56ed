"""Making the ternaries of whole files fit."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ruffshift.rewrite import ask_ruff
from ruffshift.rewrite.ask_ruff import Job, UnsafeError, formatted, new_violations
from ruffshift.rewrite.statements import code_of, lines_of, replaced
from ruffshift.rewrite.ternaries.find import candidates
from ruffshift.rewrite.ternaries.names import Module, Scope
from ruffshift.rewrite.ternary import Fitter, Left
from ruffshift.rewrite.width import LineWidth, indent_of
from ruffshift.ruff import Ruff
from ruffshift.source.source import Source, Span


class Replacement(NamedTuple):
    span: Span
    code: str
    left: list[Left]


class Unfit(NamedTuple):
    """A ternary that stays as it is."""

    old_row: int
    new_row: int
    reason: str


class FittedFile(NamedTuple):
    text: str
    rewritten: int  # statements
    unfit: list[Unfit]


def fit_files(
    ruff: Ruff, root: str, files: Sequence[tuple[Source, LineWidth]], style: str
) -> list[FittedFile]:
    jobs = []
    for source, layout in files:
        module = Module(source)
        spans = dict.fromkeys(found.statement for found in candidates(source, layout, style))
        jobs.append([fit_in_place(module, s, code_of(source, s), layout, style) for s in spans])
    results = iter(ask_ruff.run(ruff, root, [job for own in jobs for job in own]))
    return [
        _assembled(source, [next(results) for _ in own])
        for (source, _), own in zip(files, jobs, strict=True)
    ]


def fit_in_place(
    module: Module,
    span: Span,
    code: str,
    layout: LineWidth,
    style: str,
    only_reported: bool = False,
) -> Job[Replacement]:
    """Rewrite `code`, which is to stand where the statement at `span` does."""
    scope = Scope(module, span)
    new, left = yield from Fitter(layout, scope, style).fit(code, only_reported)
    if new != code and new.lstrip().startswith("if ") and (header := scope.lone_else):
        with suppress(UnsafeError):
            merged = yield from _as_elif(code_of(module.source, header), new, layout)
            return Replacement(Span(header.start, span.end), merged, left)
    return Replacement(span, new, left)


def _as_elif(header: str, code: str, layout: LineWidth) -> Job[str]:
    """Merge an `if` into the `else` that holds it, where `ruff check --fix` would."""
    if "PLR5501" not in (yield from new_violations(header, f"{header}\n{code}", layout)):
        raise UnsafeError("PLR5501 is content")
    inner, outer = indent_of(code), indent_of(header)
    lines = [outer + line.removeprefix(inner) for line in lines_of(code)]
    return (yield from formatted(f"{outer}el{''.join(lines).lstrip()}", layout))


def _assembled(source: Source, replacements: list[Replacement]) -> FittedFile:
    unfit = []
    rewritten = growth = 0
    for span, code, left in replacements:
        old, row = code_of(source, span), source.row(span.start)
        for rows_down, reason in left:
            old_row = row + min(rows_down, old.count("\n"))
            unfit.append(Unfit(old_row, row + growth + rows_down, reason))
        rewritten += code != old
        growth += code.count("\n") - old.count("\n")
    text = replaced(source, {span: code for span, code, _ in replacements})
    return FittedFile(text, rewritten, unfit)
