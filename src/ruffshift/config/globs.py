"""Ruff's glob dialect: writing a literal path in it, and matching as ruff does."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from ruffshift.paths import name_of, parent

_MAX_GUESSES = 500
_NOTHING = "(?!)"
_WILDCARDS = {"**/": "(?:.*/)?", "/**": "/.*", "?": "."}
_PIECE = r"\*\*/|/\*\*$|\*+|\[[!^]?\]?[^\]]*\]|\\.|."


def escape(path: str) -> str:
    return re.sub(r"[\[\]{}*?\\]", r"[\g<0>]", path)


def exactly(path: str) -> str:
    """The pattern for that one path. A bare name would match at any depth."""
    return f"./{escape(path)}"


def plainly(path: str) -> str:
    """Like `exactly`, and as short as it can be: a slash inside anchors it too."""
    if "/" in path and not path.startswith("!"):
        return escape(path)
    return exactly(path)


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Whether a path, relative to the config's directory, matches as a whole or by its name."""
    patterns = list(patterns)
    if not patterns:
        return lambda path: False
    as_paths = [_regex(pattern.removeprefix("./").rstrip("/")) for pattern in patterns]
    as_names = [_regex(pattern) for pattern in patterns if "/" not in pattern]
    whole = re.compile("|".join(as_paths), re.S)
    name = re.compile("|".join(as_names) or _NOTHING, re.S)
    return lambda path: bool(whole.fullmatch(path) or name.fullmatch(name_of(path)))


def tree_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Like `matcher`, and a matching directory takes its files with it, as in `exclude`."""
    matches = matcher(patterns)
    known = {"": False}

    def inside(path: str) -> bool:
        if path not in known:
            known[path] = inside(parent(path)) or matches(path)
        return known[path]

    return inside


def has_wildcard(pattern: str) -> bool:
    return bool(re.search(r"[*?\[]", pattern))


def without_braces(word: str) -> list[str]:
    """`a/{b,c}` gives two words, as in the shell and in tox."""
    words = [""]
    for number, part in enumerate(re.split(r"[{}]", word)):
        choices = part.split(",") if number % 2 else [part]
        words = [start + choice for start in words[:_MAX_GUESSES] for choice in choices]
    return words


def as_fnmatch(pattern: str) -> str:
    """A pattern of find's or git's, for `fnmatch`."""
    return re.sub(r"\\(.)", lambda escaped: escape(escaped[1]), pattern).replace("[^", "[!")


@lru_cache(maxsize=256)
def shell_matcher(pattern: str) -> Callable[[str], bool]:
    """For a pattern of the shell's, in which only `**` crosses a slash."""
    parts = []
    for piece in re.findall(_PIECE, pattern, re.S):
        if piece in ("*", "?"):
            parts.append("[^/]*" if piece == "*" else "[^/]")
        else:
            parts.append(re.escape(piece) if piece in "{,}" else _regex(piece))
    try:
        whole = re.compile("".join(parts), re.S)
    except re.error:  # a range that runs backwards
        return lambda path: False
    return lambda path: bool(whole.fullmatch(path))


def guesses(regex: str) -> list[str]:
    """Globs that may mean the same as a regex of paths. Check them before relying on one."""
    if "(?x)" in regex or "\n" in regex:
        regex = re.sub(r"\(\?x\)|#.*|\s", "", regex)
    pending = [f"({regex})"]
    found: list[str] = []
    while pending and len(pending) + len(found) < _MAX_GUESSES:
        text = pending.pop(0)
        if group := re.search(r"(?<!\\)\((?:\?:)?([^()]*)\)(\?)?", text):
            choices = group[1].split("|")
            if group[2]:  # the group is optional
                choices.append("")
            pending += [text[: group.start()] + choice + text[group.end() :] for choice in choices]
        elif glob := _guess(text):
            found.append(glob)
    return found


def _guess(regex: str) -> str | None:
    """For a regex with no group, made of plain characters, wildcards and anchors."""
    simple = re.fullmatch(r"(\^/?)?((?:[\w/.-]|\\[./_-]|\.[*+])+?)(\$)?", regex)
    if not simple:
        return None
    from_start, body, to_end = simple.groups()
    glob = re.sub(r"\.[*+]", "*", body).replace("\\", "").rstrip("*")
    if not to_end and not re.search(r"\.(py\w?|ipynb)$", glob):
        glob = f"{glob.rstrip('/')}/**"
    if from_start and "/" in glob:
        return glob
    if from_start:
        return f"./{glob}"
    if "/" in glob and glob.lstrip("*/"):
        return f"**/{glob.lstrip('*/')}"
    return f"*{glob.lstrip('*')}"


def _regex(pattern: str) -> str:
    parts = []
    depth = 0  # of braces
    for piece in re.findall(_PIECE, pattern, re.S):
        if piece in _WILDCARDS:
            parts.append(_WILDCARDS[piece])
        elif piece.startswith("*"):
            parts.append(".*")  # a star crosses slashes
        elif piece.startswith("[") and len(piece) > 2:
            parts.append(_character_class(piece[1:-1]))
        elif piece == "{":
            depth += 1
            parts.append("(?:")
        elif piece == "," and depth:
            parts.append("|")
        elif piece == "}" and depth:
            depth -= 1
            parts.append(")")
        else:
            parts.append(re.escape(piece[-1]))
    return "".join(parts) + ")" * depth


def _character_class(members: str) -> str:
    opening = "["
    if members[0] in "!^" and len(members) > 1:
        opening, members = "[^", members[1:]
    return opening + re.escape(members).replace("\\-", "-") + "]"
