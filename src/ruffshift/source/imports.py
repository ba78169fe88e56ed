"""The import statements of a file, and what their order decides."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ruffshift.source.statements import Statement

if TYPE_CHECKING:
    from ruffshift.source.source import Source

_HEAD = re.compile(r"import\b|from\b([\w.\s\\]*?)(?<!\w)import\b")
_NAME = re.compile(r"([\w.]+|\*)(?:[\s\\]+as[\s\\]+(\w+))?")
_NEVER_RUNS = re.compile(r"if\s+(?:\w+\.)?TYPE_CHECKING\s*:")
_NOT_AT_IMPORT_TIME = re.compile(rf"(?:async\s+)?def\b|{_NEVER_RUNS.pattern}|if\s+__name__\s*==")
# It stops at the next `import`, so that a long line with many of them is read once.
_WITH_COMMENT = re.compile(
    r"import\b(?>\\\r?\n|(?!import\b)[^\r\n(#])*+(?:\([^()#]*+\)?+[ \t;]*+)?#"
)
_INDENTED = re.compile(r"\n([ \t]++)(?:from|import) ")
_LONGEST_LINE_HEAD = 200  # a notebook can be one line of megabytes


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
        if self.alias or self.name:
            return self.module, self.name
        return self.binds, None


class Import(NamedTuple):
    statement: Statement
    names: dict[int, Imported]  # by offset


class ImportBlock(NamedTuple):
    """Consecutive imports at one indentation: what a sorter may reorder."""

    imports: list[Import]
    at_import_time: bool
    can_run: bool = True

    @property
    def statements(self) -> list[Statement]:
        return [item.statement for item in self.imports]

    @property
    def names(self) -> list[Imported]:
        found: list[Imported] = []
        for item in self.imports:
            found += item.names.values()
        return found


def find_blocks(masked: str, statements: Iterable[Statement]) -> list[ImportBlock]:
    blocks: list[ImportBlock] = []
    deferring_indent = None  # of the enclosing statement whose body does not run on import
    can_run = True
    block_indent = None
    for statement in statements:
        if deferring_indent is not None and statement.indent <= deferring_indent:
            deferring_indent = None
            can_run = True
        head = _HEAD.match(masked, statement.start, statement.end)
        if head is None:
            block_indent = None
            if deferring_indent is None and _NOT_AT_IMPORT_TIME.match(masked, statement.start):
                deferring_indent = statement.indent
                can_run = not _NEVER_RUNS.match(masked, statement.start)
            continue
        if statement.indent != block_indent:
            blocks.append(ImportBlock([], deferring_indent is None, can_run))
            block_indent = statement.indent
        blocks[-1].imports.append(_read_import(masked, statement, head))
    return blocks


def _read_import(masked: str, statement: Statement, head: re.Match[str]) -> Import:
    module = re.sub(r"[\s\\]", "", head[1] or "")
    names = {}
    for match in _NAME.finditer(masked, head.end(), statement.end):
        name, alias = match.groups()
        if module:
            names[match.start()] = Imported(module, name, alias)
        else:
            names[match.start()] = Imported(name, None, alias)
    return Import(statement, names)


def starts_import(masked: str, statement_start: int) -> bool:
    return bool(_HEAD.match(masked, statement_start))


def comments_of(source: "Source", block: ImportBlock) -> Iterator[tuple[Import, list[str]]]:
    """Each import, with the comments on its lines and above it, which a sort takes along."""
    start = source.line(block.statements[0].start).start
    while start and source.comment_on(above := source.line(start - 1)):
        if source.has_code(above):
            break
        start = above.start
    for item in block.imports:
        end = source.lines_of([item.statement]).end
        yield item, [source[comment] for comment in source.comments_in((start, end))]
        start = end


def may_have_commented_import(text: str) -> bool:
    """Whether a comment stands inside an import or at its end. It also sees into strings."""
    return bool(_WITH_COMMENT.search(text))


def reindents_imports(before: str, after: str) -> bool:
    """It also sees into strings."""
    indents = _INDENTED.findall(before)
    return bool(indents) and indents != _INDENTED.findall(after)


def imported_words(content: bytes) -> set[str]:
    """Every word of every import in a file or a notebook, and some words of prose too."""
    lines = [head + names for head, names in _quick_scan(content)]
    return set(re.findall(r"\w+", b" ".join(lines).decode(errors="replace")))


def imported_packages(content: bytes) -> set[str]:
    """The top-level names of a file's or a notebook's absolute imports."""
    return {module.partition(".")[0] for module in imported_modules(content)}


def imported_modules(content: bytes) -> set[str]:
    """Their dotted names. For `from a.b import c`, that is `a.b`."""
    modules: set[str] = set()
    for head, names in _quick_scan(content):
        modules.update(_modules_named(head, names))
    return modules


@lru_cache(maxsize=4096)  # a repository repeats its imports from file to file
def _modules_named(head: bytes, names: bytes) -> Sequence[str]:
    # A notebook's lines start with a quote. An import can also follow `try:` or a semicolon.
    statement = re.fullmatch(rb"""\s*"?(?:[^#"']*[:;])?\s*(?:from\s+([\w.]+)\s+)?""", head)
    if statement is None:
        return ()
    modules = []
    for words in (statement[1] or names).split(b","):
        if module := re.match(rb"\s*(\w[\w.]*)", words):
            modules.append(module[1].decode())
    return modules


def _quick_scan(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """For each `import`, what is before it on its line, and the names after it.

    This is for reading a whole repository. It masks nothing, so it also sees into strings.
    """
    content = content.removeprefix(b"\xef\xbb\xbf")
    # The look-behind comes second so that the regex engine can search for the literal.
    for match in re.finditer(rb"import(?<!\wimport)\b([ \t]*\([^)]*|[\w., \t]*)", content):
        before = content[max(match.start() - _LONGEST_LINE_HEAD, 0) : match.start()]
        yield before.rpartition(b"\n")[2].rpartition(b"\r")[2], match[1]


def rebindings(before: Sequence[Imported], after: Sequence[Imported]) -> Iterator[str]:
    """Each reason why two orders of the same imports may bind a name differently."""
    old_winners = {name.binds: name.value for name in before}
    new_winners = {name.binds: name.value for name in after}
    for bound, value in old_winners.items():
        if bound != "*" and new_winners.get(bound) != value:
            yield f"another `{bound}` would win"
    for star in before:
        if star.name != "*":
            continue
        crossing = []
        for name in _overriding(star, before) ^ _overriding(star, after):
            crossing.append(name.module if name.name == "*" else name.binds)
        for bound in sorted(crossing):
            yield f"`{bound}` would cross `from {star.module} import *`"


def _overriding(star: Imported, order: Sequence[Imported]) -> set[Imported]:
    """The imports that can override a star import. Its own module's bind the same either way."""
    found: set[Imported] = set()
    for name in order:
        if name == star:
            found.clear()
        elif name.module != star.module or name.name is None or name.binds != name.name:
            found.add(name)
    return found
