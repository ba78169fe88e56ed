"""The import statements of a file, and what their order decides."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ruffshift.source.source import Source
from ruffshift.source.statements import Statement

_HEAD = re.compile(r"import\b|from\b([\w.\s\\]*?)(?<!\w)import\b")
_NAME = re.compile(r"([\w.]+|\*)(?:[\s\\]+as[\s\\]+(\w+))?")
_NOT_AT_IMPORT_TIME = re.compile(
    r"(?:async\s+)?def\b|if\s+(?:\w+\.)?TYPE_CHECKING\s*:|if\s+__name__\s*=="
)


class Imported(NamedTuple):
    module: str  # with its leading dots
    name: str | None  # None for `import module`
    alias: str | None

    @property
    def binds(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def value(self) -> tuple[str, str | None]:
        """What the name is bound to. `import a.b` and `import a.c` both bind the package."""
        return (self.module if self.alias or self.name else self.binds, self.name)


class Import(NamedTuple):
    statement: Statement
    names: list[tuple[Imported, int]]  # each with its offset


class Block(NamedTuple):
    """Consecutive imports at one indentation: what a sorter may reorder."""

    imports: list[Import]
    at_import_time: bool

    @property
    def names(self) -> list[Imported]:
        return [name for item in self.imports for name, _ in item.names]


def is_import(source: Source, statement: Statement) -> bool:
    return bool(_HEAD.match(source.masked, statement.start, statement.end))


def blocks(source: Source, all_statements: Sequence[Statement]) -> list[Block]:
    found: list[Block] = []
    deferred_past: int | None = None  # the indent of the enclosing `def`
    open_indent: int | None = None
    for statement in all_statements:
        if deferred_past is not None and statement.indent <= deferred_past:
            deferred_past = None
        head = _HEAD.match(source.masked, statement.start, statement.end)
        if head:
            if statement.indent != open_indent:
                found.append(Block([], deferred_past is None))
            found[-1].imports.append(Import(statement, list(_names(source, statement, head))))
        elif deferred_past is None and _NOT_AT_IMPORT_TIME.match(source.masked, statement.start):
            deferred_past = statement.indent
        open_indent = statement.indent if head else None
    return found


def _names(
    source: Source, statement: Statement, head: re.Match[str]
) -> Iterator[tuple[Imported, int]]:
    module = re.sub(r"[\s\\]", "", head[1] or "")
    for match in _NAME.finditer(source.masked, head.end(), statement.end):
        name = (
            Imported(module, match[1], match[2]) if module else Imported(match[1], None, match[2])
        )
        yield name, match.start()


def rebindings(before: Sequence[Imported], after: Sequence[Imported]) -> Iterator[str]:
    """Each reason why two orders of the same imports may bind a name differently."""
    winners = {name.binds: name.value for name in after}
    for bound, value in {name.binds: name.value for name in before}.items():
        if bound != "*" and winners.get(bound) != value:
            yield f"another `{bound}` would win"
    for star in (name for name in before if name.name == "*"):
        crossing = _after(star, before) ^ _after(star, after)
        for bound in sorted(name.module if name.name == "*" else name.binds for name in crossing):
            yield f"`{bound}` would cross `from {star.module} import *`"


def _after(star: Imported, order: Sequence[Imported]) -> set[Imported]:
    """The imports that can override a star import. Its own module's bind the same either way."""
    last = max((index for index, name in enumerate(order) if name == star), default=0)
    return {
        name
        for name in order[last + 1 :]
        if name.module != star.module or name.alias not in (None, name.name) or name.name is None
    }
