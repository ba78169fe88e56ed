"""Flake8's `per-file-ignores`, and the imports that its `doctests` counts as used."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import translate

from ruffshift.config import globs
from ruffshift.legacy.tool import escape_braces
from ruffshift.paths import PYTHON_SUFFIXES, name_of

_MOST_PIECES = 3  # that one pattern may become
_EXAMPLE = re.compile(r"^[ \t]*(?:>>>|\.\.\.) (.*)", re.M)


def entries(text: str) -> dict[str, list[str]]:
    """The setting is a run of entries such as `a.py b.py: E1, E2`. A pattern's first one counts."""
    found: dict[str, list[str]] = {}
    codes: list[str] = []
    in_codes = False
    for word in re.findall(r"[^\s:,]+|:", text):
        if word == ":":
            in_codes = True
        elif in_codes and re.fullmatch(r"[A-Z]+\d*", word):
            codes.append(word)
        else:
            if in_codes:  # the next entry starts
                codes = []
                in_codes = False
            found.setdefault(word, codes)
    return found


def longest_only(
    ignores: Mapping[str, set[str]], on: Collection[str], paths: Collection[str]
) -> tuple[dict[str, set[str]], set[str]]:
    """Ruff applies every pattern that matches a file, and flake8 only the longest.

    Returns patterns under which ruff does the same, and any for which that would take too many.
    """
    code = [path for path in paths if path.endswith(PYTHON_SUFFIXES)]
    matched = {pattern: _matching(pattern, code) for pattern in ignores}
    winners: dict[str, str] = {}
    # Flake8 measures a pattern that has a slash after making it absolute.
    for pattern in sorted(ignores, key=lambda p: ("/" not in p, -len(p.removeprefix("./")))):
        for path in matched[pattern]:
            winners.setdefault(path, pattern)

    result: dict[str, set[str]] = {}
    inexact = set()
    for pattern, rules in ignores.items():
        pieces_for: dict[frozenset[str], list[str]] = {frozenset(): [escape_braces(pattern)]}
        for rule in sorted(rules):
            spared: frozenset[str] = frozenset()
            if rule in on:
                spared = frozenset(p for p in matched[pattern] if rule not in ignores[winners[p]])
            if spared not in pieces_for:
                pieces_for[spared] = _without(pattern, matched[pattern] - spared, spared, code)
            pieces = pieces_for[spared]
            if len(pieces) > _MOST_PIECES:
                inexact.add(pattern)
                pieces = pieces_for[frozenset()]
            for piece in pieces:
                result.setdefault(piece, set()).add(rule)
    return result, inexact


def _matching(pattern: str, paths: Sequence[str]) -> set[str]:
    matches = re.compile(translate(pattern.removeprefix("./"))).match
    if "/" in pattern:
        return set(filter(matches, paths))
    return {path for path in paths if matches(name_of(path))}


def _without(
    pattern: str, wanted: set[str], spared: Collection[str], paths: Sequence[str]
) -> list[str]:
    """Patterns such as `tests/[!c]*.py`, which also take in most files that are added later."""
    ending = pattern.rpartition("*")[2]
    if "*" not in pattern:
        ending = f"/{name_of(pattern)}"
    pieces: list[str] = []
    left = set(wanted)
    while left and len(pieces) <= _MOST_PIECES:
        path = min(left)
        shared = path
        while not any(other.startswith(shared) for other in spared):
            shared = shared[:-1]
        letters = {other[len(shared) :][:1] for other in spared if other.startswith(shared)}
        piece = f"{shared}[!{''.join(sorted(letters))}]*{ending}"
        if "/" not in piece:
            piece = f"./{piece}"
        covered = _matching(piece, paths)
        is_plain = re.fullmatch(r"[\w./]*", "".join([shared, *letters, ending]), re.ASCII)
        if not (is_plain and path in covered and covered <= wanted):
            piece, covered = globs.exactly(path), {path}
        pieces.append(piece)
        left -= covered
    return pieces


def has_doctest_imports(content: bytes) -> bool:
    """Whether the module imports a name that only its doctests use."""
    if b">>>" not in content:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError):
        return False
    unused = set(_imported_names(module))
    in_examples = set()
    for node in ast.walk(module):
        if isinstance(node, ast.Name):
            unused.discard(node.id)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            unused.discard(node.value)  # as in `__all__`, or an annotation
            for example in _EXAMPLE.findall(node.value):
                if not example.startswith(("import ", "from ")):
                    in_examples.update(re.findall(r"(?<![\w.])\w+", example))
    return not unused.isdisjoint(in_examples)


def _imported_names(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0]
