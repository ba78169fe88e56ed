"""Listing what the kinds of file did not handle: prose, editors, and runs that none could read."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from ruffshift.callers import unread_commands
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.hooks.precommit import is_left_alone
from ruffshift.callers.kinds import doc_layout, services
from ruffshift.callers.known_paths import KnownPaths
from ruffshift.callers.names import names_in
from ruffshift.callers.ownership import is_style_script, own_tools
from ruffshift.callers.plain_commands import TOOL_NAME
from ruffshift.config.reading import text_of
from ruffshift.legacy import TOOL_NAMED
from ruffshift.legacy.tool import Role
from ruffshift.model import Todo
from ruffshift.paths import name_of, parent
from ruffshift.source.imports import imported_packages
from ruffshift.source.source import Source
from ruffshift.text import row_of
from ruffshift.workspace.sandbox import Sandbox

_MAX_BYTES = 1_000_000
_RUNS_NOTHING = re.compile(
    r"(?i)\.(md|mdx|markdown|rst|adoc|txt|in|lock|ipynb|html?|svg|s?css|csv|tsv|jsonl|pot?|log|patch"
    r"|diff|snap|map|min\.js|tex|pyi|c|cc|cpp|cu|h|hpp|cuh|java|png|jpe?g|gif|pdf|gz|zip|whl|so|bin)$"
    r"|[-.]lock\.|ISSUE_TEMPLATE/|\.git-blame|(^|/)(licen[cs]e|notice|authors|copying)[^/]*$"
    r"|\.pre-commit-(config|hooks)[^/]*$|(^|/)\.?(prek|ruff)\.toml$|(^|/)\.?vscode/(?!tasks)"
    r"|(^|[/_.-])complet(e|ions?)([/_.-].*)?\.(fi|z|ba)?sh$"  # it only offers words to type
    r"|/\.github/workflows/"  # only those at the root run
)
_EDITOR = re.compile(
    r"(^|/)\.(idea|vim|zed|helix)/|\.(sublime-project|l?vimrc|nvim\.lua|dir-locals\.el)$"
)
_SERVICE = re.compile(
    r"(^|/)(\.(deepsource|restyled|stickler|hound|mega-linter|arclint|lintrunner)[\w.]*"
    r"|\.trunk/trunk\.yaml|\.?treefmt\.(toml|nix))$"
)
_ROS_WRAPPER = re.compile(r"(?m)^(?:from|import) ament_flake8\b")
# What stands before a name that is no advice to use the tool.
_NAMES_SOMETHING_ELSE = re.compile(
    r"(?i)(\b(make|just|tox|nox|inv|invoke|poe|task|hatch run)( +-\w+)* +[\w,:-]*|profile\W+"
    r"|workflows?\W+|\|\w*|Framework :: |\.tox/|\w-)$"
)
_ABOUT_STYLE = re.compile(r"(?i)format|lint|style|pre-commit|pep.?8|isort|flake8|psf/|ambv/|格式")
_ABOUT_COLOUR = re.compile(r"(?i)colou?r|\b(white|red|gr[ae]y|background|theme|logo)\b")


def find(sandbox: Sandbox, changes: CallerChanges, listed: Sequence[Todo]) -> list[Todo]:
    todos = [*_style_scripts_that_import(sandbox, changes), *_ros_tests(sandbox, changes)]
    tools = _gone(sandbox, changes)
    if not tools:
        return todos
    name = _any_of(tools)
    paths = KnownPaths(sandbox.original)
    has_an_item = {todo.path for todo in listed}
    for path in _files_that_name_a_tool(sandbox):
        text = text_of(sandbox.read, path)
        lowered = text.lower()  # far quicker than the regex
        if not any(tool in lowered for tool in tools):
            continue
        if doc_layout.is_page(path):
            if path not in has_an_item:
                todos += _in_prose(path, text, name)
        elif _EDITOR.search(path):
            todos += _first_setting(path, text, name, "sets up {} in an editor", urgent=False)
        elif _SERVICE.search(path):
            text = services.without_disabled(path, text)
            for tool in tools:
                for todo in _first_setting(path, text, _any_of([tool]), "still runs {}", True):
                    todos.append(todo._replace(tools=(tool,)))
        else:
            todos += unread_commands.find(sandbox, path, text, name, changes, paths)
            if path.endswith(".py") and path not in has_an_item:
                todos += _in_messages(sandbox, path, text, name)
    return todos


def tools_run_unread(sandbox: Sandbox, changes: CallerChanges) -> set[str]:
    """Where no kind of file sees them. Such a run stays, and so must what it needs."""
    return {tool for todo in find(sandbox, changes, ()) for tool in todo.tools}


@lru_cache(maxsize=1)
def _files_that_name_a_tool(sandbox: Sandbox) -> list[str]:
    tree = sandbox.original
    found = []
    for path in sandbox.paths:
        if path.endswith(".py") and not names_in(tree, path):  # known already, and most files
            continue
        if not (doc_layout.is_page(path) or _may_run_something(path)):
            continue
        content = tree.read(path) or b""
        is_text = len(content) <= _MAX_BYTES and b"\0" not in content[:8000]
        names_a_tool = is_text and not names_in(tree, path).isdisjoint(TOOL_NAMED)
        if names_a_tool and not is_left_alone(tree, path):
            found.append(path)
    return found


def _style_scripts_that_import(sandbox: Sandbox, changes: CallerChanges) -> Iterator[Todo]:
    """Any other module that imports a formatter most likely formats code of its own making."""
    formatters = [name for name in changes.tools if TOOL_NAMED[name].role is Role.FORMAT]
    imported = own_tools(sandbox.original).intersection(formatters).difference(changes.kept_tools)
    for path in _files_that_name_a_tool(sandbox) if imported else ():
        if is_style_script(path):
            for tool in sorted(imported.intersection(imported_packages(sandbox.read(path) or b""))):
                text = text_of(sandbox.read, path)
                found = re.search(rf"(?:import|from) +{tool}\b", text)
                row = row_of(text, found.start()) if found else None
                yield Todo(path, row, f"still runs {tool}, as a library", None, True, (tool,))


def _ros_tests(sandbox: Sandbox, changes: CallerChanges) -> Iterator[Todo]:
    if not changes.moves_commands_of("flake8"):
        return
    for path in _files_that_name_a_tool(sandbox):
        text = text_of(sandbox.read, path) if path.endswith(".py") else ""
        if found := _ROS_WRAPPER.search(text):
            advice = "still runs flake8, through ament and with its settings"
            yield Todo(path, row_of(text, found.start()), advice, None, True, ("flake8",))


def _gone(sandbox: Sandbox, changes: CallerChanges) -> list[str]:
    own = own_tools(sandbox.original)
    return [name for name in changes.tools if name not in (*changes.kept_tools, *own)]


def _any_of(tools: Collection[str]) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z\d])({'|'.join(map(re.escape, tools))})(?![a-z\d])")


def _may_run_something(path: str) -> bool:
    if path.endswith(("CMakeLists.txt", "Makefile.in")):
        return True
    # A script may be named after the changelog that it writes.
    is_history = doc_layout.is_history(parent(path) if "." in name_of(path) else path)
    return not (is_history or _RUNS_NOTHING.search(path))


def _in_prose(path: str, text: str, name: re.Pattern[str]) -> list[Todo]:
    """One item, at the first line that tells a contributor of an old tool."""
    rows: dict[int, None] = {}
    names: dict[str, None] = {}
    for line in doc_layout.lines(path, text):
        if not line.is_for_contributors:
            continue
        for found in name.finditer(text, *line.span):
            if _means_the_tool(text, found, line):
                rows[line.span.start] = None
                names[found[1].lower()] = None
    if not rows:
        return []
    message = f"mentions {', '.join(names)}"
    if len(rows) > 1:
        message += f", on {len(rows)} lines"
    return [Todo(path, row_of(text, next(iter(rows))), message)]


def _means_the_tool(text: str, found: re.Match[str], line: doc_layout.Line) -> bool:
    before = text[max(line.span.start, found.start() - 200) : found.start()]
    after = text[found.end() : min(line.span.end, found.end() + 200)]
    is_a_pragma = re.match(r": ?(dis|en|noqa|skip|off|on|split)", after)
    is_a_config = re.search(r"(?<!\w)\.$", before) or re.match(r"\.(cfg|ini|toml)\b", after)
    if is_a_pragma or is_a_config or _NAMES_SOMETHING_ELSE.search(before):
        return False
    # Ruff names its own rules and settings after the old tools.
    if re.search(r"(?i)\bruff\b(?! (check|format)|==|@)", before + after):
        return False
    if found[1].lower() != "black":
        return True
    if _ABOUT_COLOUR.search(before + after) or re.match(r"[ -]?(box|list|magic|hole)", after):
        return False
    is_marked = before.endswith(("`", "[")) and after.startswith(("`", "]", " <"))
    return is_marked or bool(_ABOUT_STYLE.search(before + after) or TOOL_NAME.search(before))


def _in_messages(sandbox: Sandbox, path: str, text: str, name: re.Pattern[str]) -> list[Todo]:
    """A check that now runs ruff may still tell people to run the old tool."""
    if "ruff" not in text or "ruff" in names_in(sandbox.original, path):
        return []
    for start, end in Source(text).strings:
        for found in name.finditer(text, start, end):
            if re.match(r" (-|\.(?!\w))", text[found.end() : end]):
                return [Todo(path, row_of(text, found.start()), f"mentions {found[1].lower()}")]
    return []


def _first_setting(
    path: str, text: str, name: re.Pattern[str], message: str, urgent: bool
) -> list[Todo]:
    for row, line in enumerate(text.split("\n"), 1):
        found = name.search(line.partition("#")[0])
        if found and not _ABOUT_COLOUR.search(line):
            return [Todo(path, row, message.format(found[1].lower()), urgent=urgent)]
    return []
