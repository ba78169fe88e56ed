"""Making ternaries fit: which rewrites to try, and which to accept."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from ruffshift.rewrite import ask_ruff
from ruffshift.rewrite.ask_ruff import Task, formatted, new_violations, require_no_new_violation
from ruffshift.rewrite.statements import (
    UnsafeError,
    code_of,
    directive_above,
    displaced_error,
    indentable_lines,
    line_above,
    replaced,
    require_directives_kept,
)
from ruffshift.rewrite.ternaries.find import (
    Candidate,
    candidates,
    is_wrapped,
    overflows,
    ternaries_in,
)
from ruffshift.rewrite.ternaries.names import NameIndex, Surroundings
from ruffshift.rewrite.width import LineWidth, indent_of, length_noqa_removals, physical_lines
from ruffshift.ruff import Ruff
from ruffshift.source.source import Source, Span
from ruffshift.text import apply_edits


class UnfitTernary(NamedTuple):
    """A ternary that stays too wide. Its rows count from 1, before and after the rewrites."""

    old_row: int
    new_row: int
    reason: str


class FittedFile(NamedTuple):
    text: str
    rewritten: int  # statements
    unfit: list[UnfitTernary]


class Refusal(NamedTuple):
    rows_down: int  # from the first row of the statement to the ternary
    reason: str


class FittedStatement(NamedTuple):
    span: Span  # what it replaces in the file
    code: str
    refusals: list[Refusal]


class _Attempt(NamedTuple):
    """Statements that do what one statement did, not yet formatted or checked."""

    code: str
    keeps_statement: bool = False  # it ends with the original statement, less what was taken out


def fit_files(
    ruff: Ruff, root: str, files: Sequence[tuple[Source, LineWidth]], style: str
) -> list[FittedFile]:
    tasks_by_file = [_tasks_for(source, width, style) for source, width in files]
    results = iter(ask_ruff.run(ruff, root, list(chain(*tasks_by_file))))
    fitted = []
    for (source, _), tasks in zip(files, tasks_by_file, strict=True):
        fitted.append(_assembled(source, list(islice(results, len(tasks)))))
    return fitted


def _tasks_for(source: Source, width: LineWidth, style: str) -> list[Task[FittedStatement]]:
    names = NameIndex(source)
    tasks = []
    for span in dict.fromkeys(found.statement for found in candidates(source, width, style)):
        fitter = StatementFitter(width, Surroundings(names, span), style)
        tasks.append(fitter.fit_in_place(code_of(source, span)))
    return tasks


def _assembled(source: Source, statements: list[FittedStatement]) -> FittedFile:
    unfit = []
    rewritten = {}
    added_rows = 0
    for span, code, refusals in statements:
        old = code_of(source, span)
        row = source.row(span.start)
        for rows_down, reason in refusals:
            old_row = row + min(rows_down, old.count("\n"))
            unfit.append(UnfitTernary(old_row, row + added_rows + rows_down, reason))
        if code != old:
            rewritten[span] = code
            added_rows += code.count("\n") - old.count("\n")
    return FittedFile(replaced(source, rewritten), len(rewritten), unfit)


class StatementFitter(NamedTuple):
    width: LineWidth
    around: Surroundings
    style: str

    def fit_in_place(self, code: str, only_reported: bool = False) -> Task[FittedStatement]:
        """Rewrite one statement. `only_reported` leaves alone what E501 does not report."""
        fitted = yield from self._fit_all(code, only_reported)
        if fitted.code != code:
            with suppress(UnsafeError):
                return (yield from self._merged_into_else(fitted))
        return fitted

    def _merged_into_else(self, fitted: FittedStatement) -> Task[FittedStatement]:
        """Make an `elif` of an `if` that is alone in an `else`, where `ruff check --fix` would."""
        source = self.around.file.source
        above = line_above(source, fitted.span)
        header = source[above]
        if header.strip() != "else:" or not fitted.code.lstrip().startswith("if "):
            return fitted
        added = yield from new_violations(header, f"{header}\n{fitted.code}", self.width)
        if "PLR5501" not in added or not self.around.fills_else_block:
            return fitted
        inner = indent_of(fitted.code)
        outer = indent_of(header)
        lines = [outer + line.removeprefix(inner) for line in indentable_lines(fitted.code)]
        merged = yield from formatted(f"{outer}el{''.join(lines).lstrip()}", self.width)
        return FittedStatement(Span(above.start, fitted.span.end), merged, fitted.refusals)

    def _fit_all(self, code: str, only_reported: bool = False) -> Task[FittedStatement]:
        refusals: list[Refusal] = []
        passed_over = 0
        while True:
            source = Source(code)
            found = candidates(source, self.width, self.style)
            if passed_over >= len(found):
                return FittedStatement(self.around.statement, code, refusals)
            statement, ternary = found[passed_over]
            reported = self.width.reported(source, ternary)
            if only_reported and all(row.has_length_noqa for row in reported):
                passed_over += 1
                continue

            old = new = source[statement]
            index = ternaries_in(source, statement).index(ternary)
            try:
                new = yield from self._inside(code)._fit_one(old, index)
            except UnsafeError as error:
                if reported or self.style == "if-else":
                    refusals.append(Refusal(source.row(ternary.start) - 1, str(error)))
            if new == old:
                passed_over += 1
            code = apply_edits(code, [(*statement, new)])

    def _inside(self, draft: str) -> "StatementFitter":
        return self._replace(around=self.around.inside(draft))

    def _fit_one(self, code: str, index: int) -> Task[str]:
        """Make the statement's ternary number `index` fit, by wrapping it if that is enough."""
        width = self.width
        before = Source(code)
        old_ternary = _candidate(before, index).ternary
        after = Source((yield from self._wrapped(before, old_ternary)))
        candidate = _candidate(after, index)
        statement, ternary = candidate

        wrapping_fits = not overflows(after, width, ternary)
        must_expand = self.style == "if-else" and is_wrapped(after, candidate)
        if wrapping_fits and not must_expand:
            if overflows(before, width, old_ternary):
                return after.text
            return code

        index = ternaries_in(after, statement).index(ternary)
        try:
            new = yield from self._restructure(after[statement], index)
        except UnsafeError:
            wrapping_passes = wrapping_fits or not width.reported(after, ternary)
            if wrapping_passes and width.reported(before, old_ternary):
                return after.text
            raise
        return apply_edits(after.text, [(*statement, new)])

    def _wrapped(self, source: Source, ternary: Span) -> Task[str]:
        """The statement as the formatter writes it, less each `noqa: E501` that it can lose."""
        rows = physical_lines(source)
        bare = apply_edits(source.text, length_noqa_removals(source, rows))
        wrapped = yield from formatted(bare, self.width)
        if bare != source.text and self.width.reported(Source(wrapped)):
            # The rest of the statement still needs its own `noqa`.
            needed = set(self.width.reported(source)) - set(physical_lines(source, ternary))
            needless = [row for row in rows if row not in needed]
            bare = apply_edits(source.text, length_noqa_removals(source, needless))
            wrapped = yield from formatted(bare, self.width)
        require_directives_kept(bare, wrapped)
        return wrapped

    def _restructure(self, code: str, index: int) -> Task[str]:
        """The first attempt that works out. If none does, the last refusal is raised."""
        refusals = []
        for attempt in self._attempts(code, index):
            try:
                return (yield from self._finish(code, attempt))
            except UnsafeError as error:
                refusals.append(error)
        raise refusals[-1]

    def _attempts(self, code: str, index: int) -> Iterator[_Attempt]:
        # Importing libcst takes several times as long as a run that does not need it.
        from ruffshift.rewrite.ternaries import evaluation_order, extract, to_if
        from ruffshift.rewrite.ternaries.parsed import ParsedStatement

        around = self.around
        if comment := directive_above(around.file.source, around.statement):
            raise displaced_error(comment)
        parsed = ParsedStatement(code, self.width)
        path, ternary = parsed.ternary_at(_candidate(parsed.source, index).ternary)
        evaluation_order.evaluated_before(path)  # refuses unless the ternary runs exactly once
        to_if.require_variable(parsed, around)

        if self.style == "hoist":
            with suppress(UnsafeError):
                yield _Attempt(extract.hoisted(parsed, path, ternary, around))
        if to_if.is_whole_value(parsed, ternary):
            yield from map(_Attempt, to_if.drafts(parsed, ternary, around))
        else:
            yield _Attempt(extract.extracted(parsed, path, around), keeps_statement=True)

    def _finish(self, code: str, attempt: _Attempt) -> Task[str]:
        """Format an attempt, narrow what is still too wide, and check that it is no worse."""
        source = Source((yield from formatted(attempt.code, self.width)))
        statements = source.logical_lines
        if attempt.keeps_statement:
            statements = statements[:-1]
        inner = self._inside(source.text)
        edits = []
        for statement in statements:
            narrowed = yield from inner._narrow(source[statement])
            edits.append((*statement, narrowed))
        new = apply_edits(source.text, edits)
        require_directives_kept(code, new)
        yield from require_no_new_violation(code, new, self.width)
        return new

    def _narrow(self, code: str) -> Task[str]:
        """Make a statement that came out of a ternary fit."""
        from ruffshift.rewrite.ternaries import extract
        from ruffshift.rewrite.ternaries.parsed import ParsedStatement

        source = Source(code)
        if candidates(source, self.width, self.style):
            fitted = yield from self._fit_all(code)
            if fitted.refusals and self.width.reported(Source(fitted.code)):
                raise UnsafeError(fitted.refusals[0].reason)
            return fitted.code
        if not self.width.overflowing(source):
            return code
        try:
            named = extract.with_chain_extracted(ParsedStatement(code, self.width), self.around)
            return (yield from self._finish(code, _Attempt(named)))
        except UnsafeError:
            if self.width.reported(source):
                raise
            return code


def _candidate(source: Source, index: int) -> Candidate:
    """The formatter can make several statements of one line, so count through all of them."""
    found = []
    for statement in source.logical_lines:
        for ternary in ternaries_in(source, statement):
            found.append(Candidate(statement, ternary))
    return found[index]
