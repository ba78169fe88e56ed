"""Spelling a set of files as a few patterns that also hold for files added later."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ruffshift.config import globs
from ruffshift.paths import ancestors, join, parent, relative_to, within

_KINDS = ("*.pyi", "*.ipynb", "*.md")
_NEW_FILE = "a_new_file"


class Hints(NamedTuple):
    guesses: Sequence[str]  # patterns, from the root, that may say it best
    nested: Sequence[str]  # directories with a config and files of their own, not to be matched


def patterns_for(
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
    spared = [relative_to(path, directory) for path in inside]
    spared += [f"{relative_to(other, directory)}/{_NEW_FILE}" for other in hints.nested]
    patterns = []

    guesses = [rebased(guess, directory) for guess in hints.guesses]
    for guess in dict.fromkeys(filter(None, [*_KINDS, *guesses])):
        sample = guess.removeprefix("**/").replace("**", "*.py").replace("*", _NEW_FILE)
        if not left or not is_outside(join(directory, sample)):
            continue
        matches = globs.matcher([guess])
        matched = set(filter(matches, left))
        if matched and not any(map(matches, spared)):
            patterns.append(_simplest(guess, matched))
            left -= matched
    if not left:
        return patterns

    is_free: dict[str, bool] = {}  # whether a whole folder may be matched
    for folder in set(map(parent, spared)):
        is_free |= dict.fromkeys([folder, *ancestors(folder)], False)
    for path in sorted(left):
        for folder in reversed(ancestors(path)):
            if folder not in is_free:
                is_free[folder] = is_outside(join(directory, join(folder, f"{_NEW_FILE}.py")))
            if is_free[folder]:
                patterns.append(_everything_in(folder))
                break
        else:
            patterns.append(globs.plainly(path))
    return list(dict.fromkeys(patterns))


def all_but(places: Sequence[str], files: Collection[str]) -> str:
    """One negated pattern, for the root's config. Each place is one of `files`, or a folder."""
    patterns = [globs.plainly(p) if p in files else _everything_in(p) for p in places]
    if len(patterns) == 1:
        return f"!{patterns[0]}"
    names = [pattern.removeprefix("./").replace(",", "[,]") for pattern in patterns]
    return f"!./{{{','.join(names)}}}"


def _simplest(guess: str, matched: Collection[str]) -> str:
    """An old tool's pattern often allows a prefix only because that is its dialect's default."""
    rest = guess.removeprefix("./")
    anchored = rest.removeprefix("**/")
    if list(matched) == [anchored.lstrip("*")]:
        return globs.plainly(anchored.lstrip("*"))
    if "/" in anchored and anchored[0] not in "*!" and all(map(globs.matcher([anchored]), matched)):
        return anchored
    return guess


def _everything_in(directory: str) -> str:
    pattern = f"{globs.escape(directory)}/**".lstrip("/")
    if pattern.startswith("!"):  # ruff would read that as a negation
        return f"./{pattern}"
    return pattern


def rebased(pattern: str, directory: str) -> str | None:
    """The root's pattern, for a config in `directory`. None if it cannot reach there."""
    if "/" not in pattern or pattern.startswith("*") or not directory:
        return pattern
    pattern = pattern.removeprefix("./")
    if within(pattern, directory):
        return f"./{relative_to(pattern, directory)}"
    head, star, tail = pattern.partition("/*")
    if star and within(directory, head):
        return f"*{tail}"
    return None
