"""Telling the project's own use of a tool from a mention that is none of our business."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ruffshift.callers.names import names_in
from ruffshift.config import ini, toml
from ruffshift.config.reading import text_of
from ruffshift.config.requirements import package_name
from ruffshift.legacy import TOOLS
from ruffshift.model import UserError
from ruffshift.paths import ancestors, join, name_of, parent
from ruffshift.source.imports import imported_packages
from ruffshift.text import BOM
from ruffshift.workspace.tree import Tree

PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_TEST_INPUT, _TEMPLATE, _VENDORED_CODE = "test input", "template", "vendored"
# Names of folders.
_STYLE_SCRIPT = re.compile(
    r"^((\.?ci|\.github|scripts|tools|dev\w*|utils?|bin)/(.*/)?)?"
    r"((check|run|apply|fix)[_-]\w*)?(style|format|lint)(ting|ter)?([_-](check|code))?\.py$"
)
_TESTS = re.compile(r"(\w+[_-])?(unit)?tests?|testing|tests?[_-]\w+|__tests__", re.I)
_INPUTS = re.compile(r"_*(test[_-]?(data|files|fixtures|inputs)|fixtures|snapshots)_*", re.I)
_INPUTS_AMONG_TESTS = re.compile(
    r"(.*[_-])?(data|example|sample|fixture|resource|asset|input|output|file|expected|golden)s?",
    re.I,
)
_TEMPLATES = re.compile(r"(.*[_-])?(template|skeleton|scaffold|boilerplate)s?", re.I)
_VENDORED = re.compile(r"_?(vendor(ed|s)?|(third|3rd)[_-]?party)|node_modules|site-packages", re.I)
_HOLDS_ONLY_COPIES = re.compile(r"_vendor|_?vendored|_?(third|3rd)[_-]?party", re.I)
_PYTEST_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "conftest.py")
_NOT_COLLECTED = re.compile(r"(?:norecursedirs|--ignore|collect_ignore).*(?:\n[ \t].*)*")
_MAY_BE_VENDORED = re.compile(r"_?extern(als?)?", re.I)

_NAMES = [tool.name for tool in TOOLS if tool.command_line]
_TASK_FILES = ("Makefile", "justfile", "tox.ini", "noxfile.py", ".pre-commit-config.yaml")
_LINTS = re.compile(rf"\b({'|'.join(_NAMES)}|lint)\b")
_LEAVES_OUT = re.compile(r"exclude|ignore|skip|^\s*#")
_SAMPLE = re.compile(
    r"(?i)sample|example|demo|dummy|fake|mock|fixture|case|proj|repo|app|pkg|package|bad|old|\d$"
)
_TEST_FILE = re.compile(r"test_.*|.*_tests?\.py|conftest\.py")
_RUN_TIME_REQUIREMENTS = re.compile(r"(requirements[/_.-]runtime\w*|runtime[_-]requirements)\.txt$")
_SETUP_NAME = re.compile(r"""\bname\s*=\s*["']([\w.-]+)["']""")
_SETUP_REQUIRES = re.compile(r"\binstall_requires\s*=\s*\[((?:[^\[\]]|\[\w*\])*)", re.I)


def is_someone_elses(tree: Tree, path: str) -> bool:
    return foreign_kind(tree, path) is not None


def foreign_kind(tree: Tree, path: str) -> str | None:
    """What a file is, if it is a test's input, a template, or part of a vendored project."""
    is_among_tests = False
    is_among_inputs = False
    project_kind = None  # from here down, a project is not this repository's own
    for directory in reversed(ancestors(path)[:-1]):
        name = name_of(directory)
        if "{{" in name or "{%" in name:
            return _TEMPLATE
        if _INPUTS.fullmatch(name) or (is_among_tests and _INPUTS_AMONG_TESTS.fullmatch(name)):
            is_among_inputs = True
        if is_among_inputs and not _is_of_the_suite(tree, directory):
            return _TEST_INPUT
        if _VENDORED.fullmatch(name_of(parent(directory))):
            return _VENDORED_CODE
        # CI files have folders of templates too, and those do run.
        if _TEMPLATES.fullmatch(name):
            project_kind = _TEMPLATE
        if project_kind and is_project(tree, directory):
            if project_kind != _TEST_INPUT or not _is_linted_as_our_own(tree, directory):
                return project_kind
            is_among_tests, project_kind = False, None
        elif _TESTS.fullmatch(name):
            is_among_tests, project_kind = True, _TEST_INPUT
        elif _MAY_BE_VENDORED.fullmatch(name):
            project_kind = _VENDORED_CODE
    is_module = path.endswith((".py", ".pyi")) and not name_of(path).startswith(("__", "test_"))
    if is_module and _HOLDS_ONLY_COPIES.fullmatch(name_of(parent(path))):
        return _VENDORED_CODE
    return None


@lru_cache(maxsize=4096)
def _is_of_the_suite(tree: Tree, directory: str) -> bool:
    """Whether it has pytest's fixtures, or tests that pytest collects, and so is no input."""
    for above in ancestors(directory):
        for name in _PYTEST_FILES:
            settings = " ".join(_NOT_COLLECTED.findall(text_of(tree.read, join(above, name))))
            if name_of(directory) in re.findall(r"[\w-]+", settings):
                return False
    for path in _modules_by_folder(tree).get(directory, ()):
        content = tree.read(path) or b""
        if name_of(path).startswith("test_") and b"def test" in content:
            return True
        if name_of(directory) == "fixtures" and b"pytest.fixture" in content:
            return True
    return False


@lru_cache(maxsize=4)
def _modules_by_folder(tree: Tree) -> dict[str, list[str]]:
    """With those in its `test_*` folders."""
    found = defaultdict(list)
    for path in tree.paths:
        if not path.endswith(".py") or tree.is_link(path):
            continue
        for folder in ancestors(path):
            found[folder].append(path)
            if not name_of(folder).startswith("test_"):
                break
    return found


@lru_cache(maxsize=256)
def _is_linted_as_our_own(tree: Tree, directory: str) -> bool:
    """Whether a project among the tests is a real one, such as a package of test helpers."""
    named = re.compile(rf"(?<![\w-]){re.escape(directory)}(?![\w.-])")
    workflows = [path for path in tree.paths if path.startswith(".github/workflows/")]
    for path in (*_TASK_FILES, "pyproject.toml", ".gitlab-ci.yml", *workflows):
        for line in filter(named.search, text_of(tree.read, path).splitlines()):
            if _LINTS.search(named.sub("", line)) and not _LEAVES_OUT.search(line):
                return True
    if not _TESTS.fullmatch(name_of(parent(directory))) or _SAMPLE.search(name_of(directory)):
        return False
    return any(_LINTS.search(text_of(tree.read, join(directory, name))) for name in _TASK_FILES)


def is_style_script(path: str) -> bool:
    """By its name, such as `scripts/lint.py`. It checks the project's own code."""
    return bool(_STYLE_SCRIPT.search(path))


def is_project(tree: Tree, directory: str) -> bool:
    return any(tree.read(join(directory, name)) is not None for name in PROJECT_FILES)


@lru_cache(maxsize=1)
def own_tools(tree: Tree) -> frozenset[str]:
    """The old tools that the project is, ships, tests or imports. `tree` must not change."""
    found = set(tested_tools(tree))
    for path in tree.paths:
        is_metadata = name_of(path) in PROJECT_FILES or _RUN_TIME_REQUIREMENTS.search(path)
        if is_metadata and not is_someone_elses(tree, path):
            found.update(_shipped(tree, path))
    for path in _code_that_names_a_tool(tree):
        found.update(imported_packages(tree.read(path) or b""))
    return frozenset(found.intersection(_NAMES))


@lru_cache(maxsize=1)
def tested_tools(tree: Tree) -> frozenset[str]:
    """Those that several files of tests run. One file alone is a lint gate."""
    files: Counter[str] = Counter()
    for path in _code_that_names_a_tool(tree):
        is_among_tests = any(map(_TESTS.fullmatch, parent(path).split("/")))
        if is_among_tests or _TEST_FILE.fullmatch(name_of(path)):
            text = text_of(tree.read, path)
            files.update(name for name in _NAMES if _has_as_a_string(text, name))
    return frozenset(name for name, count in files.items() if count > 1)


@lru_cache(maxsize=1)
def _code_that_names_a_tool(tree: Tree) -> list[str]:
    code = [path for path in tree.paths if path.endswith(".py")]
    code = [path for path in code if not names_in(tree, path).isdisjoint(_NAMES)]
    return [path for path in code if not is_someone_elses(tree, path)]


def _has_as_a_string(text: str, name: str) -> bool:
    """Black is a colour too, so it counts only before an option or a file."""
    if name not in text:
        return False
    following = r"""["' ]"""
    if name == "black":
        following = r"""(["'],\s*f?["']| )(--|[\w/.]*\.(py|ipynb)\b)|["'],\s*(\w*path|str\()"""
    # The look-behind comes second so that the regex engine can search for the name.
    return bool(re.search(rf"""{name}(?<=["']{name})({following})""", text))


def _shipped(tree: Tree, path: str) -> Iterator[str]:
    """The words of a project's name, as in `flake8-bugbear`, and what it needs at run time."""
    if names_in(tree, path).isdisjoint(_NAMES):
        return
    try:
        name, requirements = _metadata(path, text_of(tree.read, path).removeprefix(BOM))
    except UserError:
        return
    yield from package_name(name).split("-")
    yield from map(package_name, requirements)


def _metadata(path: str, text: str) -> tuple[str, list[str]]:
    if path.endswith(".toml"):
        data = toml.parse(text, path)
        name = ""
        requirements: list[str] = []
        for table in (("project",), ("tool", "poetry")):
            name = name or str(toml.lookup(data, (*table, "name"), ""))
            listed = toml.lookup(data, (*table, "dependencies"))
            if isinstance(listed, list | dict):
                requirements += map(str, listed)
        return name, requirements
    if path.endswith(".cfg"):
        sections = ini.parse_if_valid(text)
        listed = sections.get("options", {}).get("install_requires", "")
        return sections.get("metadata", {}).get("name", ""), listed.splitlines()
    if path.endswith(".py"):
        listed = " ".join(_SETUP_REQUIRES.findall(text))
        return "-".join(_SETUP_NAME.findall(text)), re.findall(r"""["']([\w.-]+)""", listed)
    return "", text.splitlines()
