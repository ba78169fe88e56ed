"""A regular expression that a repository wrote, which must not be able to hang a run."""

import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from ruffshift.model import UserError

if TYPE_CHECKING:
    import regex

_MAX_REPEATS = 100_000  # the engine writes each counted repeat out in full
_SECONDS_FOR_A_PATH = 2


def compiled(expression: str, flags: int = 0) -> "regex.Pattern[str]":
    """Raises ValueError if it is not valid, and TimeoutError if it is too big to compile."""
    import regex  # unlike `re`, it can give up on a match

    on_groups = map(int, re.findall(r"\)\{0*([1-9]\d{0,11})", expression))
    on_others = map(int, re.findall(r"(?<!\))\{0*([1-9]\d{0,11})", expression))
    if math.prod(on_groups) * sum(on_others, 1) > _MAX_REPEATS:
        raise TimeoutError("it repeats too much")
    try:
        return regex.compile(expression, flags)
    except (regex.error, RecursionError) as error:
        raise ValueError(str(error)) from None


def is_valid(expression: str) -> bool:
    try:
        compiled(expression)
    except (ValueError, TimeoutError):
        return False
    return True


def path_matcher(
    expression: str,
    setting: str,
    origin: str,
    how: str = "search",
    flags: int = 0,
    may_be_empty: bool = True,
) -> Callable[[str], bool]:
    """`origin` is the file that has the `setting`. `how` is a method of compiled patterns."""

    def refusal(problem: str) -> UserError:
        cause = f"{setting} is {expression!r}, which is {problem}"
        return UserError(cause, "Correct it, and try again.", origin)

    try:
        find = getattr(compiled(expression, flags), how)
    except (ValueError, TimeoutError) as error:
        raise refusal(f"not a regular expression: {error}") from None

    def matches(path: str) -> bool:
        try:
            found = find(path, timeout=_SECONDS_FOR_A_PATH)
        except TimeoutError:
            raise refusal(f"not quick enough to try on {path}") from None
        return bool(found and (may_be_empty or found[0]))

    return matches
