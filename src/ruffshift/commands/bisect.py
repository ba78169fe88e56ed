"""`--verify CMD --bisect`: finding the files whose change fails the user's check.

Each trial is a whole run of the command with some files left alone. So the check sees a result
that could be committed, and it may include the project's own lint.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Generic, Protocol, TypeVar

from ruffshift.model import Progress, UserError
from ruffshift.paths import name_of
from ruffshift.wording import count
from ruffshift.workspace.switch import uncommitted_error
from ruffshift.workspace.verify import Check, Verification


class Attempted(Protocol):
    @property
    def verification(self) -> Verification | None: ...

    @property
    def changed_code(self) -> Collection[str]: ...


Result = TypeVar("Result", bound=Attempted)
Attempt = Callable[[Check | None, Sequence[str]], Result]
"""Runs the command with these files left as they are."""


def run_verified(
    attempt: Attempt[Result], command: str | None, bisects: bool, announce: Progress
) -> Result:
    """The result of the attempt that was kept, or else of one that failed the check."""
    if not command:
        if bisects:
            raise UserError("--bisect needs a check to run", "Add one, as in --verify 'pytest -q'.")
        return attempt(None, ())
    result = attempt(Check(command), ())
    if not bisects:
        return result
    return _Search(attempt, command, announce).finish(result)


class _Search(Generic[Result]):
    def __init__(self, attempt: Attempt[Result], command: str, announce: Progress) -> None:
        self._attempt = attempt
        self._command = command
        self._announce = announce
        self._at_fault: list[str] = []
        self._failures = 0

    def finish(self, result: Result) -> Result:
        """Find one file at a time, until the check passes without those found."""
        suspects = sorted(result.changed_code)
        while (failure := _failure(result)) and suspects and not failure.edits_saved_in:
            suspects, named = _named_first(suspects, failure.output)
            index = self._first_needed(suspects, named)
            if index is None:
                break
            if not self._failures:
                # A check that fails only now and then would put the blame on the first suspect.
                result = self._run((), is_trial=False)
                if not _failure(result):
                    break
            self._at_fault.append(suspects[index])
            self._announce(f"  at fault: {suspects[index]}")
            suspects = suspects[:index]
            result = self._run((), is_trial=False)
        return result

    def _first_needed(self, suspects: list[str], named: int) -> int | None:
        """The lowest index such that the check passes without the suspects up to and at it.

        None if it fails without any of them.
        """
        failing, passing = 0, len(suspects)  # numbers of suspects left alone
        if 0 < named < len(suspects):
            if _failure(self._run(suspects[:named])):
                failing = named
            else:
                passing = named
        is_untried = passing == len(suspects) and not self._at_fault
        if is_untried and _failure(self._run(suspects)):
            return None
        while passing - failing > 1:
            middle = (failing + passing) // 2
            if _failure(self._run(suspects[:middle])):
                failing = middle
            else:
                passing = middle
        return passing - 1

    def _run(self, suspects: Sequence[str], is_trial: bool = True) -> Result:
        left_alone = [*self._at_fault, *suspects]
        check = Check(self._command, is_known_to_pass=True, is_trial=is_trial)
        try:
            result = self._attempt(check, left_alone)
        except UserError as error:
            if not error.cause.startswith(uncommitted_error("").cause):
                raise
            # The check's writes cannot be told from a person's, so neither is undone.
            raise UserError(
                "changed while the check ran, so the search stopped",
                "If the check writes it, restore it and use a check that changes no tracked file.",
                error.path,
            ) from None
        failure = _failure(result)
        verdict = "passes"
        if failure:
            self._failures += 1
            verdict = "fails"
        self._announce(f"With {count(len(left_alone), 'file')} left alone, the check {verdict}.")
        if is_trial and result.verification and result.verification.edits_saved_in:
            raise UserError(
                "holds files that were edited during the check, so the search stopped",
                "Copy back what you need, and run the command again.",
                result.verification.edits_saved_in,
            )
        return result


def _failure(result: Attempted) -> Verification | None:
    if result.verification and result.verification.broke:
        return result.verification
    return None


def _named_first(paths: list[str], output: str) -> tuple[list[str], int]:
    """The paths, with those first that the output names most, and how many it names."""
    output = output.replace("\\", "/")
    mentions = {path: output.count(path) for path in paths}
    if not any(mentions.values()):  # the check may run in a subdirectory
        mentions = {path: output.count(name_of(path)) for path in paths}
    named = [path for path in paths if mentions[path]]
    return sorted(paths, key=lambda path: -mentions[path]), len(named)
