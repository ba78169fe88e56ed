"""Spelling a set of files as a few patterns that also hold for files added later."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ruffshift.config import globs
from ruffshift.paths import ancestors, join, relative_to, within

_KINDS = ("*.pyi", "*.ipynb", "*.md")
_NEW_FILE = "a_new_file"


class Hints(NamedTuple):
    guesses: Iterable[str]  # patterns, from the root, that may say it best
    nested: Iterable[str]  # directories with a config and files of their own, not to be covered


def cover(
    directory: str,
    outside: Collection[str],
    inside: Collection[str],
    is_outside: Callable[[str], bool],
    hints: Hints,
) -> list[str]:
    """Patterns, for a config in `directory`, that match all of `outside` and none of `inside`.

    A directory or a guess is used only if `is_outside` agrees about a new file that it matches.
    """
    left = {relative_to(path, directory) for path in outside}
    kept = [relative_to(path, directory) for path in inside]
    nested = [f"{relative_to(other, directory)}/{_NEW_FILE}" for other in hints.nested]
    occupied = {folder for path in [*kept, *nested] for folder in ancestors(path)}
    patterns = []

    def take(pattern: str) -> None:
        matches = globs.matcher([pattern])
        matched = set(filter(matches, left))
        if matched and not any(map(matches, [*kept, *nested])):
            patterns.append(pattern)
            left.difference_update(matched)

    for kind in _KINDS:
        if is_outside(join(directory, kind.replace("*", _NEW_FILE))):
            take(kind)
    for guess in dict.fromkeys(rebased(guess, directory) for guess in hints.guesses):
        sample = guess and guess.removeprefix("**/").replace("**", "*.py").replace("*", _NEW_FILE)
        if guess and sample and left and is_outside(join(directory, sample)):
            take(guess)
    free: dict[str, bool] = {}
    for path in sorted(left):
        for folder in reversed(ancestors(path)):
            if folder not in free:
                probe = join(directory, join(folder, f"{_NEW_FILE}.py"))
                free[folder] = folder not in occupied and is_outside(probe)
            if free[folder]:
                patterns.append(tree(folder))
                break
        else:
            patterns.append(globs.exactly(path))
    return list(dict.fromkeys(patterns))


def tree(directory: str) -> str:
    pattern = f"{globs.escape(directory)}/**".lstrip("/")
    return f"./{pattern}" if pattern.startswith("!") else pattern


def rebased(pattern: str, directory: str) -> str | None:
    """The root's pattern, for a config in `directory`. None if it cannot reach there."""
    if "/" not in pattern or pattern.startswith("*") or not directory:
        return pattern
    pattern = pattern.removeprefix("./")
    if within(pattern, directory):
        return f"./{relative_to(pattern, directory)}"
    head, star, tail = pattern.partition("/*")
    return f"*{tail}" if star and within(directory, head) else None
