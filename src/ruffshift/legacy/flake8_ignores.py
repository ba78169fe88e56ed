"""Flake8's `per-file-ignores`, and the imports that its `doctests` counts as used."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import translate

from ruffshift.config import globs
from ruffshift.config.ruff_config import selects
from ruffshift.legacy.comments import Comments
from ruffshift.legacy.flake8_plugins import Plugins
from ruffshift.legacy.flake8_selection import is_reported
from ruffshift.legacy.settings import ToolSettings, approximated
from ruffshift.legacy.tool import RuffEquivalent, escape_braces
from ruffshift.model import LONG_LINE, UNUSED_IMPORT
from ruffshift.paths import PYTHON_SUFFIXES, join, name_of, within
from ruffshift.source.doctests import names_in_examples
from ruffshift.source.syntax import parse

_MOST_PIECES = 3  # that one pattern may become


def with_per_file_ignores(
    settings: ToolSettings, plugins: Plugins, equivalent: RuffEquivalent
) -> RuffEquivalent:
    tree = settings.tree
    paths = [p for p in tree.paths if within(p, settings.directory) and not equivalent.skips(p)]
    written = _as_written(settings, plugins)
    ignores, inexact = longest_only(written, equivalent.rules, paths)
    outcomes = dict(equivalent.outcomes)
    if inexact:
        note = f"{', '.join(sorted(inexact))} now also applies where a longer pattern matches"
        outcomes["per_file_ignores"] = approximated(note, "lint.per-file-ignores")

    rules = equivalent.rules
    for pattern in ("*", "*.py"):  # for every file, which is a plain ignore
        if pattern in ignores.keys() - inexact and not _has_comment(settings, pattern):
            code = list(filter(tree.is_python, paths))
            if len(_matching(pattern, code)) == len(code):
                rules -= ignores.pop(pattern)

    pieces = ignores.keys() - map(escape_braces, written)
    reasons = dict.fromkeys(pieces, "flake8 applied only the longest pattern that matched")
    if stub_rules := {rule for rule in rules if selects("PYI", rule)}:
        ignores.setdefault("*.py", set()).update(stub_rules)
        reasons["*.py"] = "flake8-pyi checked only stubs"
    if settings.flag("doctests") and UNUSED_IMPORT in rules:
        is_ignored = globs.matcher(p for p, codes in ignores.items() if UNUSED_IMPORT in codes)
        for path in paths:
            is_open = path.endswith(".py") and not is_ignored(path)
            if is_open and has_doctest_imports(tree.read(path) or b""):
                ignores.setdefault(globs.exactly(path), set()).add(UNUSED_IMPORT)
                reasons[globs.exactly(path)] = "its doctests use the imports"
    return replace(
        equivalent, rules=rules, per_file_ignores=ignores, ignore_reasons=reasons, outcomes=outcomes
    )


def _as_written(settings: ToolSettings, plugins: Plugins) -> dict[str, set[str]]:
    """Each pattern, from the root, with ruff's rules for its codes."""
    text = "\n".join(settings.words("per_file_ignores", separators="\n"))
    written: dict[str, set[str]] = {}
    for word, codes in entries(text).items():
        pattern = join(settings.directory, word) if "/" in word else word
        if "/" in word and "/" not in pattern:
            pattern = f"./{pattern}"
        rules = written.setdefault(pattern, set())
        for code in codes:
            rules.update(plugins.rules_under(code))
        if "B950" in codes and not is_reported(settings, LONG_LINE):
            rules.add(LONG_LINE)
        # A code that is selected by a longer prefix stays on.
        rules -= {r for r in rules if is_reported(settings, plugins.codes[r], codes)}
    return written


def _has_comment(settings: ToolSettings, pattern: str) -> bool:
    return bool(settings.comments.get("per_file_ignores", Comments()).items.get(pattern))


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
    module = parse(content)
    if module is None:
        return False
    unused = set(_imported_names(module))
    in_examples = set()
    for node in ast.walk(module):
        if isinstance(node, ast.Name):
            unused.discard(node.id)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            unused.discard(node.value)  # as in `__all__`, or an annotation
            in_examples |= names_in_examples(node.value)
    return not unused.isdisjoint(in_examples)


def _imported_names(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0]
