"""Ruff's glob dialect: writing a literal path in it, and matching as ruff does."""

import re
from collections.abc import Callable, Iterable

_MAX_GUESSES = 500
_PIECE = r"\*\*/|/\*\*$|\*+|\[[!^]?\]?[^\]]*\]|\\.|."


def escape(path: str) -> str:
    return re.sub(r"[\[\]{}*?\\]", r"[\g<0>]", path)


def exactly(path: str) -> str:
    """The pattern for that one path. A bare name would match at any depth."""
    return f"./{escape(path)}"


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Whether a path, relative to the config's directory, matches as a whole or by its name."""
    patterns = list(patterns)
    if not patterns:
        return lambda path: False
    whole = re.compile("|".join(_regex(p.removeprefix("./").rstrip("/")) for p in patterns), re.S)
    name = re.compile("|".join(_regex(p) for p in patterns if "/" not in p) or "(?!)", re.S)
    return lambda path: bool(whole.fullmatch(path) or name.fullmatch(path.rpartition("/")[2]))


def tree_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Like `matcher`, and a matching directory takes its files with it, as in `exclude`."""
    matches = matcher(patterns)
    known = {"": False}

    def inside(path: str) -> bool:
        if path not in known:
            known[path] = inside(path.rpartition("/")[0]) or matches(path)
        return known[path]

    return inside


def guesses(regex: str) -> list[str]:
    """Globs that may mean the same as a regex of paths. Check them before relying on one."""
    if "(?x)" in regex or "\n" in regex:
        regex = re.sub(r"\(\?x\)|#.*|\s", "", regex)
    pending = [f"({regex})"]
    found: list[str] = []
    while pending and len(pending) + len(found) < _MAX_GUESSES:
        text = pending.pop(0)
        if group := re.search(r"(?<!\\)\((?:\?:)?([^()]*)\)(\?)?", text):
            choices = group[1].split("|") + [""] * bool(group[2])
            pending += [text[: group.start()] + choice + text[group.end() :] for choice in choices]
        elif simple := re.fullmatch(r"(\^/?)?((?:[\w/.-]|\\[./_-]|\.[*+])+?)(\$)?", text):
            body = re.sub(r"\.[*+]", "*", simple[2]).replace("\\", "").rstrip("*")
            is_file = simple[3] or re.search(r"\.(py\w?|ipynb)$", body)
            glob = body if is_file else f"{body.rstrip('/')}/**"
            if simple[1]:
                found.append(glob if "/" in glob else f"./{glob}")
            else:
                anywhere = "/" in glob and glob.lstrip("*/")
                found.append(f"**/{anywhere}" if anywhere else f"*{glob.lstrip('*')}")
    return found


def _regex(pattern: str) -> str:
    parts = []
    depth = 0
    for piece in re.findall(_PIECE, pattern, re.S):
        if piece == "**/":
            parts.append("(?:.*/)?")
        elif piece == "/**":
            parts.append("/.*")
        elif piece[0] in "*?":
            parts.append(".*" if piece[0] == "*" else ".")  # a star crosses slashes
        elif piece[0] == "[" and len(piece) > 2:
            negated = piece[1] in "!^" and len(piece) > 3
            members = re.escape(piece[1 + negated : -1]).replace("\\-", "-")
            parts.append(f"[{'^' * negated}{members}]")
        elif piece == "{":
            depth += 1
            parts.append("(?:")
        elif piece in "}," and depth:
            depth -= piece == "}"
            parts.append(")" if piece == "}" else "|")
        else:
            parts.append(re.escape(piece[-1]))
    return "".join(parts) + ")" * depth
