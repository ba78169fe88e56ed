"""What the rest of a file says about the names in one statement, and which names are free."""

import builtins
import keyword
import re
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from itertools import chain, count

from ruffshift.rewrite.ask_ruff import UnsafeError
from ruffshift.rewrite.pragmas import covers_next_line
from ruffshift.rewrite.statements import all_statements
from ruffshift.rewrite.width import indent_of
from ruffshift.source.source import Source, Span

_DEFINITION = re.compile(r"\s*(?:async\s+)?(def|class)\s+(\w+)")
_IF = re.compile(r"\s*(?:el)?if\b")
_INNERMOST_BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
_IMPORT = re.compile(r"\s*(?:import|from)\s")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_TEMPLATE = re.compile(r'[ft]r?"+', re.I)
_FIELDS = re.compile(r"\{.*\}", re.S)
_KEYWORD_ARGUMENT = re.compile(r"[(,]\s*\w+=(?!=)")
_READS_LOCALS = re.compile(r"(?<![\w.])(?:(?:locals|vars|dir)\(\s*\)|(?:eval|exec)\()")
_RESERVED = frozenset((*dir(builtins), *keyword.kwlist, *keyword.softkwlist))


class Module:
    """One file. Nothing is worked out until a rewrite asks."""

    def __init__(self, source: Source) -> None:
        self.source = source
        # (outermost function, new name) to (innermost function, what the name stands for)
        self.given: dict[tuple[Span | None, str], tuple[Span | None, str]] = {}

    @cached_property
    def holders(self) -> dict[Span, tuple[Span, ...]]:
        """For each statement, the `def` and `class` lines that it is under, outermost first."""
        found = {}
        stack: list[tuple[int, Span]] = []
        for statement in all_statements(self.source):
            masked = self.masked(statement)
            depth = len(indent_of(masked))
            stack = [entry for entry in stack if entry[0] < depth]
            if _DEFINITION.match(masked):
                stack.append((depth, statement))
            found[statement] = tuple(header for _, header in stack)
        return found

    def masked(self, span: Span) -> str:
        return self.source.masked[span.start : span.end]

    def kind(self, header: Span) -> str:
        return "class" if self.masked(header).lstrip().startswith("class") else "def"

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.source.masked, re.M))

    def names(self, statement: Span) -> set[str]:
        """Every word that could be a variable. Too many is harmless."""
        masked = self.masked(statement)
        if not _DEFINITION.match(masked) and "lambda" not in masked:
            masked = _KEYWORD_ARGUMENT.sub(" ", masked)
        templates = _TEMPLATE.finditer(self.source.masked, *statement)
        fields = _FIELDS.findall("\n".join(self.source[Span(*m.span())] for m in templates))
        return set(_NAME.findall(" ".join([masked, *fields])))

    @cached_property
    def global_names(self) -> set[str]:
        found = set()
        for statement, holders in self.holders.items():
            if not holders or self.masked(statement).lstrip().startswith("global "):
                found |= self.names(statement)
            elif holders == (statement,):
                found.add(_DEFINITION.findall(self.masked(statement))[0][1])
        return found


class Scope:
    """The surroundings of one statement."""

    def __init__(self, module: Module, statement: Span) -> None:
        self._module = module
        self._statement = statement
        self._in_use: frozenset[str] = frozenset()

    def around(self, draft: str) -> "Scope":
        """The scope of a part of a draft, which must not assign a name that the draft does."""
        inner = copy(self)
        inner._in_use = self._in_use.union(re.findall(r"^\s*(\w+) = ", draft, re.M))
        return inner

    @cached_property
    def _holders(self) -> tuple[Span, ...]:
        return self._module.holders[self._statement]

    @cached_property
    def kind(self) -> str:
        """`module`, `class` or `def`."""
        return self._module.kind(self._holders[-1]) if self._holders else "module"

    @cached_property
    def _function(self) -> Span | None:
        return next((span for span in self._holders if self._module.kind(span) == "def"), None)

    @cached_property
    def _neighbours(self) -> list[Span]:
        """The statements of the outermost function, or outside one, of the whole file."""
        holders = self._module.holders
        return [span for span in holders if not self._function or self._function in holders[span]]

    @cached_property
    def _nearby(self) -> str:
        return "\n".join(map(self._module.masked, self._neighbours))

    @cached_property
    def _taken(self) -> set[str]:
        return self._module.global_names.union(
            _RESERVED, *map(self._module.names, self._neighbours)
        )

    @property
    def _line_above(self) -> Span:
        source, start = self._module.source, self._statement.start
        return source.line(start - 1) if start else Span(0, 0)

    @property
    def pragma_above(self) -> str | None:
        """A comment that speaks to a tool about the statement's first line."""
        line = self._module.source[self._line_above].strip()
        return line if covers_next_line(line) else None

    @property
    def is_later_import(self) -> bool:
        """Whether it is an import, right below another."""
        above = self._module.masked(self._line_above)
        own = self._module.masked(self._statement)
        return bool(_IMPORT.match(own) and (_IMPORT.match(above) or above.strip() == ")"))

    @property
    def lone_else(self) -> Span | None:
        """The `else:` of an `if`, when this statement is all that it holds."""
        header = self._line_above
        if self._module.source[header].strip() != "else:":
            return None
        lines = [(span, self._module.masked(span)) for span in self._module.holders]
        depth = len(indent_of(self._module.masked(header)))
        level = [x for span, x in lines if span < header and len(indent_of(x)) == depth]
        below = [x for span, x in lines if span > self._statement]
        alone = not below or len(indent_of(below[0])) <= depth
        return header if alone and level and _IF.match(level[-1]) else None

    @property
    def opens_if_block(self) -> bool:
        earlier = [span for span in self._module.holders if span < self._statement]
        return bool(earlier and _IF.match(self._module.masked(earlier[-1])))

    def is_bound(self, name: str) -> bool:
        """Whether a local variable is sure to have a value here."""
        if self.kind != "def" or not name.isidentifier():
            return False
        if re.search(rf"\b(?:del\s.*|except\b.*\bas\s+)\b{name}\b", self._nearby):
            return False
        return self._is_parameter(name) or self._is_assigned_on_every_path(name)

    def _is_parameter(self, name: str) -> bool:
        # With the brackets of annotations and defaults gone, commas part only parameters.
        header = self._module.masked(self._holders[-1]).partition("(")[2]
        while (flat := _INNERMOST_BRACKETS.sub("", header)) != header:
            header = flat
        return bool(re.search(rf"(?:\A|,)[\s*]*{name}\s*[,:=)]", header))

    def _is_assigned_on_every_path(self, name: str) -> bool:
        """That is, earlier in this block or in one that holds it, or by a loop around it."""
        depth = len(indent_of(self._module.masked(self._statement)))
        earlier = [span for span in self._neighbours if self._holders[-1] < span < self._statement]
        for masked in map(self._module.masked, reversed(earlier)):
            holds = len(indent_of(masked)) < depth
            depth = min(depth, len(indent_of(masked)))
            is_loop = holds and re.match(rf"\s*for (?:\w+, )*{name}(?:, \w+)* in\b", masked)
            if is_loop or masked.startswith(f"{name} = ", depth):
                return True
        return False

    def is_steady(self, name: str) -> bool:
        """Whether evaluating an expression cannot rebind the variable."""
        shared = self._module.has(rf"\b(?:global|nonlocal)\s(?:.|\\\r?\n)*\b{name}\b")
        return not shared and not re.search(rf"\b{name}\s*:=", self._module.masked(self._statement))

    def is_fixed_lookup(self, owner: str, attribute: str) -> bool:
        """Whether `owner.attribute` is a plain method of this class, or in an imported module."""
        has = self._module.has
        if has(rf"\.{attribute}\s*(?:=(?!=)|:[^=\n]+=)"):
            return False
        if owner in ("self", "cls"):
            return attribute in self._plain_methods
        imported = has(rf"^import\s+(?:{owner}\b|[\w.]+\s+as\s+{owner}\b)")
        return imported and not re.search(rf"(?<![\w.]){owner}\b(?!\.)", self._without_imports)

    @cached_property
    def _without_imports(self) -> str:
        return re.sub(r"(?m)^(?:import|from)\s.*", "", self._nearby)

    @cached_property
    def _plain_methods(self) -> set[str]:
        module = self._module
        owner = self._holders[:-1]
        methods: set[str] = set()
        decorated: set[str] = set()
        previous = ""
        for statement, holders in module.holders.items():
            masked = module.masked(statement).lstrip()
            if owner and holders == (*owner, statement):
                name = _DEFINITION.findall(masked)[0][1]
                wrapped = re.match(r"@(?!staticmethod|classmethod)", previous)
                (decorated if wrapped else methods).add(name)
            previous = masked
        return methods - decorated

    def may_be_none(self, name: str) -> bool:
        pattern = rf"(?<![\w.]){name}\s*(?::[^,=\n]*\b(?:Optional|None)\b|(?::[^=\n]*)?=\s*None\b)"
        return bool(re.search(pattern, self._nearby)) or self._module.has(rf"^\s*{name} = None\b")

    def is_derived(self, name: str, chain: str) -> bool:
        """Whether the variable is assigned from something that reads the chain."""
        pattern = re.compile(rf"\s*{name}\s*(?::[^=]*)?=.*(?<![\w.]){re.escape(chain)}\b", re.S)
        others = (span for span in self._neighbours if span != self._statement)
        return any(pattern.match(self._module.masked(span)) for span in others)

    def spellings(self, imported: str) -> list[str]:
        """A name from another module, and what this file imports it as."""
        return [imported, *re.findall(rf"\b{imported}\s+as\s+(\w+)", self._module.source.masked)]

    def new_name(self, hints: Iterable[str], value: str) -> str:
        """A variable for `value` that hides nothing, from the first hint that is free."""
        if self.kind == "class":
            raise UnsafeError("a new name would become an attribute of the class")
        if _READS_LOCALS.search(self._nearby):
            raise UnsafeError(
                "the code around it looks at its own variables, and would see a new one"
            )
        stems = [stem for stem in map(_snake_case, hints) if stem.isidentifier()] or ["value"]
        numbered = (f"{stems[0]}_{number}" for number in count(2))
        # The underscore keeps a global out of `import *`.
        mark = "_" if self.kind == "module" else ""
        names = (mark + stem for stem in chain(stems, [f"{stems[0]}_value"], numbered))
        use = (self._holders[-1] if self._holders else None, value)
        return next(
            name
            for name in names
            if name not in self._taken
            and name not in self._in_use
            and self._module.given.setdefault((self._function, name), use) == use
        )


def _snake_case(hint: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", hint)
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()
