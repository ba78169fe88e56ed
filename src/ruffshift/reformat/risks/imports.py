"""Imports that look unused to ruff, or used only for typing, and that the program needs."""

import ast
import re
from contextlib import suppress
from functools import lru_cache

from ruffshift.model import UNUSED_IMPORT, Finding
from ruffshift.paths import name_of
from ruffshift.reformat.risks.annotations import names_read_at_run_time
from ruffshift.reformat.risks.code import Code, Function, UnparsedError
from ruffshift.reformat.risks.lookups import dynamic_lookup
from ruffshift.reformat.risks.site import Site
from ruffshift.source import directives
from ruffshift.source.import_time import (
    Effect,
    Subclass,
    imported_by,
    is_quiet_standard,
    is_standard,
)
from ruffshift.source.imports import Imported

_Import = ast.Import | ast.ImportFrom
_TYPING = ("typing", "typing_extensions", "collections.abc")
_OFFERS_ITS_NAMES = re.compile(r"(?:__init__|_?compat\w*)\.py")
_HOLDS_SETTINGS = re.compile(r"settings|conf(?:ig)?\b")
_KNOWN_FOR_THEIR_EFFECT = ("Axes3D", "enable_iterative_imputer", "enable_halving_search_cv")
_COLLECTED = re.compile(
    r"test_|Test|\w+Tests?(?:Case)?\Z|pytest_|load_tests|(?i:(?:set_?up|tear_?down)_?module)"
)
_SAYS_IT_IS_NEEDED = re.compile(
    r"side.?effect|regist|re-?export|\b(?:need(?:ed|s)?|required?|necessary|keep)\b"
    r"|(?:not|n.t) (?:remove|delete)|backwards?.compat",
    re.I,
)


def imported_at(code: Code, finding: Finding) -> tuple[_Import, Imported] | None:
    """The statement, and the one of its names that the finding is about."""
    match code.nodes_at(finding):
        case [ast.alias() as alias, ast.Import() | ast.ImportFrom() as statement, *_]:
            return statement, _names_of(statement)[alias]
    return None


@lru_cache(maxsize=1)
def _names_of(statement: _Import) -> dict[ast.alias, Imported]:
    return dict(zip(statement.names, imported_by(statement), strict=True))


def may_be_used(site: Site) -> str | None:
    found = imported_at(site.code, site.finding)
    if found is None:
        return None
    return _use_of(site, *found)


def _use_of(site: Site, statement: _Import, imported: Imported) -> str | None:
    scope = site.code.function_of(statement)
    reason = _used_in_its_file(site, scope, imported)
    reason = reason or _run_for_its_effect(site, statement, imported)
    if reason or scope:
        return reason
    return _used_by_pytest(site.code, imported) or _used_elsewhere(site, imported)


def would_leave_its_comment(site: Site) -> str | None:
    """After a split, the part without the comment could be deleted as unused."""
    new_text = "".join(edit.text for edit in site.finding.edits)
    if len(re.findall(r"\bimport\b", new_text)) < 2:
        return None
    comments = _comments_on(site)
    if directives.suppressions(comments) or _SAYS_IT_IS_NEEDED.search(comments):
        return "the fix would split the import, and its comment would cover only one part"
    return None


def may_be_needed_at_run_time(site: Site) -> str | None:
    """The fix moves it under `if TYPE_CHECKING`. That gains nothing if a neighbour must stay."""
    statement = site.nearest(ast.stmt)
    if not isinstance(statement, _Import):
        return None
    at_its_start = Finding(site.code.path, "", statement.lineno, statement.col_offset + 1, "")
    return _any_is_needed(site._replace(finding=at_its_start), statement)


@lru_cache(maxsize=1)
def _any_is_needed(site: Site, statement: _Import) -> str | None:
    for imported in imported_by(statement):
        if imported.binds in names_read_at_run_time(site.code):
            return f"an annotation with `{imported.binds}` may be read at run time"
        if reason := _use_of(site, statement, imported):
            return reason
    return None


def _used_in_its_file(site: Site, scope: Function | None, imported: Imported) -> str | None:
    code, name = site.code, imported.binds
    if scope is None and name in code.names_in_doctests:
        return f"a doctest uses `{name}`"
    if name in code.names_in_type_comments:
        return f"a type comment uses `{name}`"
    # Strings such as "time" and "json" are mostly keys.
    is_named = name in code.words_that_are_strings and not is_standard(imported.module)
    if is_named or name in code.names_in_code_strings:
        return f"a string names `{name}`"
    if imported.module not in _TYPING and (lookup := dynamic_lookup(site, scope)):
        return f"{lookup} may look up `{name}`"
    return None


def _run_for_its_effect(site: Site, statement: ast.stmt, imported: Imported) -> str | None:
    if site.expects_an_error() or _function_ends_with_imports(site.code, statement):
        return "it may test whether the import works"
    if is_quiet_standard(imported.module):
        return None
    if _SAYS_IT_IS_NEEDED.search(_comments_on(site)):
        return "a comment says that it is needed"
    if _has_effect(site, imported):
        return f"importing `{imported.name or imported.module}` may register or change something"
    return None


def _function_ends_with_imports(code: Code, statement: ast.stmt) -> bool:
    function = code.parents[statement]
    if not isinstance(function, Function):
        return False
    return isinstance(function.body[-1], ast.Import | ast.ImportFrom)


def _comments_on(site: Site) -> str:
    """At the end of the finding's line and of its statement's first, and on the line above each."""
    source = site.code.source
    statement = source.statements[source.index_after(site.offset) - 1]
    comments = []
    for line in {source.line(statement.start), source.line(site.offset)}:
        comments.append(source.comment_text(line))
        if line.start and not source.has_code(above := source.line(line.start - 1)):
            comments.append(source.comment_text(above))
    return "\n".join(comments)


def _has_effect(site: Site, imported: Imported) -> bool:
    modules, path = site.others.modules, site.code.path
    file = modules.file(path, imported)
    if file is None:
        return _looks_like_a_plugin(site, imported)
    steps = modules.outline(file).steps
    rows = {step.row for step in steps if isinstance(step, Effect)}
    if imported.name and file == modules.file(path, Imported(imported.module, None, None)):
        return not rows.isdisjoint(_decorator_rows(site.others.code(file), imported.name))
    bases = [step.base for step in steps if isinstance(step, Subclass)]
    return bool(rows) or not all(modules.is_plain_class(file, base) for base in bases)


def _looks_like_a_plugin(site: Site, imported: Imported) -> bool:
    """We cannot see into the module, so go by how it is imported."""
    if is_standard(imported.module) or imported.name in _KNOWN_FOR_THEIR_EFFECT:
        return True
    if imported.name or imported.alias:
        return False
    # Gym finds an environment by a name that its package has registered.
    if "make" in site.code.calls and not site.code.packages.isdisjoint(["gym", "gymnasium"]):
        return True
    return "." in imported.module or not site.others.is_ever_used(imported.module)


def _decorator_rows(code: Code, name: str) -> list[int]:
    """A decorator is what makes a fixture, a route or a signal's receiver."""
    with suppress(UnparsedError):
        for node in code.module.body:
            if isinstance(node, Function | ast.ClassDef) and node.name == name:
                return [node.lineno, *(decorator.lineno for decorator in node.decorator_list)]
    return []


def _used_by_pytest(code: Code, imported: Imported) -> str | None:
    file, name = name_of(code.path), imported.binds
    package = imported.module.partition(".")[0]
    if not imported.name or is_standard(package) or package == "pytest":
        return None
    if "test" not in code.path.lower() and "pytest" not in code.packages:
        return None
    if file == "conftest.py" or name in code.parameters:
        return f"`{name}` may be a pytest fixture or hook"
    if _COLLECTED.match(name) and name not in ("TestCase", "TestClient"):
        return f"a test runner may collect `{name}` from here"
    return None


def _used_elsewhere(site: Site, imported: Imported) -> str | None:
    path, name = site.code.path, imported.binds
    if user := site.others.user_of(path, imported):
        return f"{user} may get `{name}` from here"
    if is_standard(imported.module) or site.finding.code != UNUSED_IMPORT:
        return None
    if _OFFERS_ITS_NAMES.match(name_of(path)):
        return f"the module may be there to offer `{name}` to its users"
    if name.isupper() and _HOLDS_SETTINGS.search(path):
        return f"a framework may read `{name}` as a setting"
    return None
