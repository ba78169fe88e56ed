"""Making the ternaries of one statement fit: which rewrites to try, and which to accept."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ruffshift.rewrite import pragmas
from ruffshift.rewrite.ask_ruff import Job, UnsafeError, formatted, require_no_new_violation
from ruffshift.rewrite.statements import all_statements
from ruffshift.rewrite.ternaries.find import (
    Candidate,
    candidates,
    is_wrapped,
    overflows,
    ternaries_in,
)
from ruffshift.rewrite.ternaries.names import Scope
from ruffshift.rewrite.width import LineWidth, rows
from ruffshift.source.source import Source
from ruffshift.text import apply_edits


class Left(NamedTuple):
    """A ternary that still does not fit."""

    rows_down: int  # from the first row of the statement
    reason: str


class Fitted(NamedTuple):
    code: str
    left: list[Left]


class Draft(NamedTuple):
    code: str
    keeps_statement: bool  # it ends with the original statement, less what was taken out


class Fitter(NamedTuple):
    layout: LineWidth
    scope: Scope
    style: str

    def fit(self, code: str, only_reported: bool = False) -> Job[Fitted]:
        """Rewrite one statement. `only_reported` leaves alone what E501 does not report."""
        left: list[Left] = []
        passed = 0
        while found := candidates(source := Source(code), self.layout, self.style)[passed:]:
            statement, ternary = found[0]
            reported = self.layout.reported(source, ternary)
            new = old = source[statement]
            if not only_reported or not all(pragmas.excuses_length(r.comment) for r in reported):
                try:
                    new = yield from self._within(code)._fit_one(
                        old, ternaries_in(source, statement).index(ternary)
                    )
                except UnsafeError as error:
                    if reported or self.style == "if-else":
                        left.append(Left(source.row(ternary.start) - 1, str(error)))
            passed += new == old
            code = apply_edits(code, [(*statement, new)])
        return Fitted(code, left)

    def _within(self, code: str) -> "Fitter":
        return self._replace(scope=self.scope.around(code))

    def _fit_one(self, code: str, index: int) -> Job[str]:
        """Make the statement's ternary number `index` fit."""
        layout = self.layout
        source = Source(code)
        ternary = _candidate(source, index).ternary
        bare = apply_edits(code, pragmas.length_noqa_removals(code, rows(source)))
        wrapped = yield from formatted(bare, layout)
        if bare != code and layout.reported(Source(wrapped)):
            # The rest of the statement still needs its own `noqa`.
            needed = set(layout.reported(source)) - set(rows(source, ternary))
            needless = [row for row in rows(source) if row not in needed]
            bare = apply_edits(code, pragmas.length_noqa_removals(code, needless))
            wrapped = yield from formatted(bare, layout)
        _require_pragmas_kept(bare, wrapped)

        after = Source(wrapped)
        place = _candidate(after, index)
        wrapping_fits = not overflows(after, layout, place.ternary)
        wrapping_passes = not layout.reported(after, place.ternary)
        if wrapping_fits and not (self.style == "if-else" and is_wrapped(after, place)):
            return wrapped if overflows(source, layout, ternary) else code
        try:
            statement = after[place.statement]
            new = yield from self._restructure(
                statement, ternaries_in(after, place.statement).index(place.ternary)
            )
        except UnsafeError:
            if (wrapping_fits or wrapping_passes) and layout.reported(source, ternary):
                return wrapped
            raise
        return apply_edits(wrapped, [(*place.statement, new)])

    def _restructure(self, code: str, index: int) -> Job[str]:
        refusal = None
        try:
            for draft in self._drafts(code, index):
                try:
                    return (yield from self._finish(code, draft))
                except UnsafeError as error:
                    refusal = error
        except UnsafeError as error:
            refusal = error
        assert refusal
        raise refusal

    def _drafts(self, code: str, index: int) -> Iterator[Draft]:
        # Importing libcst takes several times as long as a run that does not need it.
        from ruffshift.rewrite.ternaries import evaluation_order, extract, to_if
        from ruffshift.rewrite.ternaries.parsed import Parsed

        if comment := self.scope.pragma_above:
            raise UnsafeError(f"`{comment}` would no longer cover the same code")
        parsed = Parsed(code, self.layout)
        path, ternary = parsed.ternary_at(_candidate(parsed.source, index).ternary)
        evaluation_order.evaluated_before(path)
        to_if.require_variable(parsed, self.scope)
        if self.style == "hoist":
            with suppress(UnsafeError):
                yield Draft(extract.hoisted(parsed, path, ternary, self.layout, self.scope), False)
        if to_if.is_whole_value(parsed, ternary):
            yield from (Draft(new, False) for new in to_if.expansions(parsed, ternary, self.scope))
        else:
            yield Draft(extract.lifted(parsed, path, self.scope), keeps_statement=True)

    def _finish(self, code: str, draft: Draft) -> Job[str]:
        """Format a draft, narrow what is still too wide, and check that it is no worse."""
        source = Source((yield from formatted(draft.code, self.layout)))
        statements = all_statements(source)
        inner = self._within(source.text)
        edits = []
        for statement in statements[:-1] if draft.keeps_statement else statements:
            edits.append((*statement, (yield from inner._narrow(source[statement]))))
        new = apply_edits(source.text, edits)
        _require_pragmas_kept(code, new)
        yield from require_no_new_violation(code, new, self.layout)
        return new

    def _narrow(self, code: str) -> Job[str]:
        """Make a statement that came out of a ternary fit."""
        from ruffshift.rewrite.ternaries import extract
        from ruffshift.rewrite.ternaries.parsed import Parsed

        source = Source(code)
        if candidates(source, self.layout, self.style):
            new, left = yield from self.fit(code)
            if left and self.layout.reported(Source(new)):
                raise UnsafeError(left[0].reason)
            return new
        if not self.layout.overflowing(source):
            return code
        try:
            named = extract.named_chain(Parsed(code, self.layout), self.layout, self.scope)
            return (yield from self._finish(code, Draft(named, keeps_statement=False)))
        except UnsafeError:
            if self.layout.reported(source):
                raise
            return code


def _candidate(source: Source, index: int) -> Candidate:
    """The formatter can make several statements of one line, so count through all of them."""
    return [
        Candidate(statement, ternary)
        for statement in all_statements(source)
        for ternary in ternaries_in(source, statement)
    ][index]


def _require_pragmas_kept(before: str, after: str) -> None:
    if comment := pragmas.displaced(before, after):
        raise UnsafeError(f"`{comment}` would no longer cover the same code")
