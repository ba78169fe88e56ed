"""Making a pattern take the new style too, where it would otherwise put markers on many lines.

It then matches other spellings of the lines that it matched.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import text_of
from ruffshift.readers import coverage, hooks
from ruffshift.readers.pattern import Pattern, TooSlowError
from ruffshift.ruff import Ruff
from ruffshift.text import Edit, apply_edits
from ruffshift.workspace.sandbox import Sandbox


class Widened(NamedTuple):
    tool: str
    path: str
    old: str
    new: str


def widen(sandbox: Sandbox, ruff: Ruff, to_format: Collection[str]) -> list[Widened]:
    return [*_coverage(sandbox, ruff, to_format), *_hook_markers(sandbox, to_format)]


def _coverage(sandbox: Sandbox, ruff: Ruff, to_format: Collection[str]) -> Iterator[Widened]:
    for path in filter(coverage.is_config, sandbox.paths):
        text = text_of(sandbox.read, path)
        wider = {}
        for old in coverage.patterns(path, text):
            new = replace(old, expression=coverage.for_either_style(old.expression))
            with suppress(TooSlowError):  # the guard will meet it too, and say so
                if new.expression != old.expression and _mends(sandbox, ruff, to_format, old, new):
                    wider[old.expression] = new.expression
        if wider and _write(sandbox, path, coverage.replace_patterns(path, text, wider)):
            yield from (Widened("coverage", path, old, new) for old, new in wider.items())


def _mends(
    sandbox: Sandbox, ruff: Ruff, to_format: Collection[str], old: Pattern, new: Pattern
) -> bool:
    """Whether `new` matches the very lines that `old` does, and the formatter disturbs `old`."""
    words = re.findall(r"\w+", re.sub(r"\\.", " ", old.expression))
    to_try = {}
    for path in filter(old.reads, sandbox.paths):
        if sandbox.is_link(path):
            continue
        text = text_of(sandbox.read, path)
        found = new.find(text)
        if found and found != old.find(text):
            return False
        # A line may also come to match once it has the formatter's spacing.
        if path in to_format and (found or all(word in text for word in words)):
            to_try[path] = text
    ruff.format(sandbox.root, to_try)
    pairs = [(text, sandbox.text(path)) for path, text in to_try.items()]
    for path, text in to_try.items():
        sandbox.show_to_ruff(path, text.encode())
    if any(len(new.find(after)) > len(old.find(before)) for before, after in pairs):
        return False
    return any(old.disturbed(before, after) for before, after in pairs)


def _hook_markers(sandbox: Sandbox, to_format: Collection[str]) -> Iterator[Widened]:
    edits: dict[str, set[Edit]] = defaultdict(set)
    widened = []
    for path in HOOK_FILES:
        for marker in hooks.markers(sandbox, path, text_of(sandbox.read, path)):
            if marker.gap or not hooks.is_a_regex(marker, text_of(sandbox.read, marker.path)):
                continue
            old = f"#{marker.word}"
            others = [p for p in to_format if p != marker.path and marker.reads(p)]
            if any(old in text_of(sandbox.original.read, other) for other in others):
                edits[marker.path].add((marker.offset + 1, marker.offset + 1, " *"))
                widened.append(Widened(marker.hook, marker.path, old, f"# *{marker.word}"))
    for path, its_edits in edits.items():
        if _write(sandbox, path, apply_edits(text_of(sandbox.read, path), its_edits)):
            yield from (each for each in widened if each.path == path)


def _write(sandbox: Sandbox, path: str, text: str) -> bool:
    if sandbox.is_link(path) or text == text_of(sandbox.read, path):
        return False
    sandbox.write(path, text.encode(errors="surrogateescape"))
    return True
