"""Making a pattern take the new style too, where it would otherwise put markers on many lines.

It then matches other spellings of the lines that it matched, and nothing else.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.reading import text_of
from ruffshift.readers import coverage, hooks
from ruffshift.readers.pattern import Pattern
from ruffshift.text import Edit, apply_edits
from ruffshift.workspace.sandbox import Sandbox


class Widened(NamedTuple):
    tool: str
    path: str
    old: str
    new: str


def widen(sandbox: Sandbox, to_format: Collection[str]) -> list[Widened]:
    return [*_coverage(sandbox, to_format), *_hook_markers(sandbox, to_format)]


def _is_used(pattern: Pattern, sandbox: Sandbox, paths: Collection[str]) -> bool:
    return any(pattern.find(text_of(sandbox.original.read, p)) for p in paths if pattern.reads(p))


def _coverage(sandbox: Sandbox, to_format: Collection[str]) -> Iterator[Widened]:
    for path in filter(coverage.is_config, sandbox.paths):
        text = text_of(sandbox.read, path)
        wider = {}
        for pattern in coverage.patterns(path, text):
            old = pattern.expression
            new = coverage.for_either_style(old)
            if new != old and _is_respelled(old, sandbox) and _is_used(pattern, sandbox, to_format):
                wider[old] = new
        if wider and _write(sandbox, path, coverage.replace_patterns(path, text, wider)):
            yield from (Widened("coverage", path, old, new) for old, new in wider.items())


def _is_respelled(expression: str, sandbox: Sandbox) -> bool:
    """Whether it has a quote or a comment of the kind that the formatter changes."""
    config = sandbox.configs.for_directory("")
    style = config.get("format.quote-style", "double") if config else "double"
    unwanted = {"double": "'", "single": '"'}.get(style)
    return bool(re.search(r"#\w", expression) or (unwanted and unwanted in expression))


def _hook_markers(sandbox: Sandbox, to_format: Collection[str]) -> Iterator[Widened]:
    edits: dict[str, set[Edit]] = defaultdict(set)
    widened = []
    for path in HOOK_FILES:
        for marker in hooks.markers(sandbox, path, text_of(sandbox.read, path)):
            if marker.gap or not hooks.is_a_regex(marker, text_of(sandbox.read, marker.path)):
                continue
            old = f"#{marker.word}"
            others = [other for other in to_format if other != marker.path]
            if _is_used(Pattern(marker.path, old, marker.reads), sandbox, others):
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
