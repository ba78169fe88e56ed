"""Where a repository lists its requirements, and what each list is for."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from ruffshift.callers.command import UNKNOWN, Fragment
from ruffshift.callers.formats import ini_values, toml_values
from ruffshift.callers.formats.fragments import whole
from ruffshift.callers.formats.ini_values import IniLine
from ruffshift.callers.formats.toml_values import TomlValue
from ruffshift.callers.ownership import PROJECT_FILES, is_someone_elses
from ruffshift.callers.packages import setup_script
from ruffshift.callers.packages.requirement_list import Purpose, Requirement, RequirementList
from ruffshift.config import toml, yaml_nodes
from ruffshift.config.reading import read_text
from ruffshift.config.requirements import is_compiled, is_pip_file, is_requirements_file
from ruffshift.model import UserError
from ruffshift.paths import ancestors, join, name_of, parent
from ruffshift.source.source import Span
from ruffshift.text import BOM
from ruffshift.workspace.tree import Tree

_NAMED_FILES = (*PROJECT_FILES, "Pipfile", "tox.toml", "hatch.toml", "tox.ini")
_CONDA_FILE = re.compile(r"(conda|(?<![a-z])env(ironment)?s?(?![a-z]))[^/]*(/[^/]*)?\.ya?ml$", re.I)
_FOR_DEVELOPMENT = re.compile(
    r"(?<![a-z])(dev|test|lint|format|fmt|(code)?style|qa|quality|check|ci|docs?|contrib"
    r"|pre.?commit|pep8|static|tool(?!chain|kit|box))",
    re.I,
)
_LINE = re.compile(rf"(?m)^[ \t{BOM}]*+([^\s#](?>\S|[ \t]++(?=[^\s#]))*+)")
_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(\S.*)")
_ROOT = re.compile(rf"^(\{{(toxinidir|tox_root|root)(:\w+)?\}}|{UNKNOWN}(?=/))")
_FACTORS = re.compile(r"[\w{}!,. -]++:\s+")
_MARKER_START = re.compile(r"""\s*[("']*(python_|sys_|os_|platform_|implementation_|extra\b)""")


def every_list(tree: Tree) -> list[RequirementList]:
    """Those in files that are known by their name, and in the files that these include."""
    tracked = dict.fromkeys(tree.paths)
    paths = list(filter(_is_known, tracked))
    seen = set(paths)
    found = []
    for path in paths:
        if is_someone_elses(tree, path):
            continue
        for listed in lists_in(tree, path):
            found.append(listed)
            for item in listed.items:
                included = included_file(parent(path), item.text)
                if included in tracked and included not in seen:
                    seen.add(included)
                    paths.append(included)
    return found


def included_file(directory: str, line: str) -> str:
    """From the root. Empty unless the line is `-r FILE`."""
    file = _INCLUDE.fullmatch(line)
    return join(directory, without_root(file[1])) if file else ""


def without_root(path: str) -> str:
    """A variable at its start most often stands for the project's folder."""
    return _ROOT.sub(".", path)


def lists_in(tree: Tree, path: str) -> Sequence[RequirementList]:
    """A file of no known kind is taken for pip's. One that cannot be read gives nothing."""
    try:
        text = read_text(tree.read, path) or ""
    except UserError:
        return []
    if name_of(path) in _NAMED_FILES or path.endswith((".yml", ".yaml")):
        return _parsed(path, text)
    items = [Requirement(line[1], Span(*line.span(1))) for line in _LINE.finditer(text)]
    return [RequirementList(path, _purpose_of_file(tree, path, text), items)]


def _is_known(path: str) -> bool:
    if name_of(path) in _NAMED_FILES or is_pip_file(path):
        return True
    return path.endswith((".yml", ".yaml")) and bool(_CONDA_FILE.search(path))


@lru_cache(maxsize=256)
def _parsed(path: str, text: str) -> Sequence[RequirementList]:
    if path.endswith((".ini", ".cfg")):
        return list(_in_ini(path, Fragment.of(text)))
    if path.endswith((".yml", ".yaml")):
        return list(_in_conda(path, text))
    if path.endswith(".py"):
        found = setup_script.literal_lists(text)
        return [RequirementList(path, _purpose(of), items, of, ",") for of, items in found]
    return list(_in_toml(path, toml_values.document(text)))


def _purpose(extras: Collection[str]) -> Purpose:
    """The empty name stands for the project itself."""
    if "" in extras:
        return Purpose.RUN_TIME
    if any(map(_FOR_DEVELOPMENT.search, extras)):
        return Purpose.DEVELOPMENT
    if set(extras) == {"constraints"}:
        return Purpose.CONSTRAINTS
    if set(extras) == {"all"}:
        return Purpose.UNSTATED
    return Purpose.RUN_TIME


def _purpose_of_file(tree: Tree, path: str, text: str) -> Purpose:
    if is_compiled(text):
        return Purpose.COMPILED
    if is_pip_file(path) and not is_requirements_file(path):
        return Purpose.CONSTRAINTS
    title = name_of(path)
    # As in requirements-dev/base.txt, or tests/requirements.txt.
    if "req" in parent(path) or name_of(parent(path)) in ("test", "tests"):
        title = f"{name_of(parent(path))}/{title}"
    if _FOR_DEVELOPMENT.search(title) or re.search(r"(?<![a-z])local(?![a-z])", title):
        return Purpose.DEVELOPMENT
    # A package may read its own requirements from it.
    stem = re.escape(name_of(path).rpartition(".")[0])
    named = re.compile(rf"{stem}(?<![\w-]{stem})\.(txt|in|pip)".encode())
    for directory in ancestors(path):
        if any(named.search(tree.read(join(directory, name)) or b"") for name in PROJECT_FILES):
            return Purpose.RUN_TIME
    return Purpose.UNSTATED


def _in_toml(path: str, document: TomlValue) -> Iterator[RequirementList]:
    def children(*key: str) -> list[toml.Key]:
        return [(*key, name) for name in document.get(*key).entries]

    def read(key: toml.Key, purpose: Purpose, *labels: str) -> RequirementList:
        value = document.get(*key)
        if value.entries:
            items = [_entry(name, entry) for name, entry in value.entries.items()]
            return RequirementList(path, purpose, items, labels, table=key)
        return RequirementList(path, purpose, list(map(_item, value.items)), labels, ",")

    for key in [("project", "dependencies"), ("tool", "poetry", "dependencies"), ("packages",)]:
        yield read(key, Purpose.RUN_TIME, "")
    for key in children("project", "optional-dependencies"):
        yield read(key, _purpose(key[-1:]), key[-1])
    for key in [*children("dependency-groups"), *children("tool", "pdm", "dev-dependencies")]:
        yield read(key, Purpose.DEVELOPMENT, key[-1])
    others = [
        *[(*group, "dependencies") for group in children("tool", "poetry", "group")],
        *[("tool", tool, "dev-dependencies") for tool in ("uv", "rye", "poetry")],
        ("dev-packages",),
    ]
    tox = () if name_of(path) == "tox.toml" else ("tool", "tox")
    others += [(*env, "deps") for env in [(*tox, "env_run_base"), *children(*tox, "env")]]
    hatch = () if name_of(path) == "hatch.toml" else ("tool", "hatch")
    for env in children(*hatch, "envs"):
        others += [(*env, "dependencies"), (*env, "extra-dependencies")]
    for key in others:
        yield read(key, Purpose.DEVELOPMENT)
    if document.get("tool", "uv", "constraint-dependencies"):
        yield read(("tool", "uv", "constraint-dependencies"), Purpose.CONSTRAINTS)
    if embedded := document.get("tool", "tox", "legacy_tox_ini"):
        yield from _in_ini(path, embedded.fragment)


def _item(value: TomlValue) -> Requirement:
    if included := value.get("include-group"):
        return Requirement(f"--group {included.text}", value.span)
    return Requirement(value.text, value.span)


def _entry(name: str, value: TomlValue) -> Requirement:
    version = value.text or value.get("version").text
    if version[:1].isdigit():
        version = f"=={version}"
    return Requirement(f"{name} {version}".rstrip(" *"), value.span)


def _in_ini(path: str, file: Fragment) -> Iterator[RequirementList]:
    sections = ini_values.sections(file)
    for name, section in sections.items():
        for key, lines in section.items():
            if name == "options.extras_require":
                yield _setuptools_list(path, key, lines)
            elif name == "options" and key in ("install_requires", "tests_require"):
                yield _setuptools_list(path, key.removeprefix("install_requires"), lines)
            elif key == "deps" or (key.endswith("_deps") and key not in ("conda_deps", "no_deps")):
                yield from _tox_lists(path, lines)


def _setuptools_list(path: str, extra: str, lines: Sequence[IniLine]) -> RequirementList:
    """On a single line, semicolons part the requirements."""
    parts = [line.fragment for line in lines]
    separator = ""
    if len(parts) == 1 and ";" in parts[0].text:
        pieces = list(re.finditer(r"[^;\s](?:[^;]*[^;\s])?", parts[0].text))
        if not any(_MARKER_START.match(piece[0]) for piece in pieces):
            parts = [parts[0].part(*piece.span()) for piece in pieces]
            separator = ";"
    items = [Requirement(part.text, whole(part)) for part in parts]
    return RequirementList(path, _purpose([extra]), items, [extra], separator)


def _tox_lists(path: str, lines: Sequence[IniLine]) -> Iterator[RequirementList]:
    """One for each condition, since each may be all that some environment installs."""
    by_condition: dict[str, list[Requirement]] = {}
    for line in lines:
        text = line.fragment.text
        factors = _FACTORS.match(text)
        condition = factors[0] if factors else ""
        span = line.fragment.span(len(condition), len(text))
        item = Requirement(text[len(condition) :], span, condition)
        by_condition.setdefault(condition.strip(), []).append(item)
    for items in by_condition.values():
        yield RequirementList(path, Purpose.DEVELOPMENT, items)


def _in_conda(path: str, text: str) -> Iterator[RequirementList]:
    document = yaml_nodes.documents_if_valid(text)[0]
    for_conda = document["dependencies"]
    channel = ""
    if not any("conda-forge" in node.value for node in document["channels"].items):
        channel = "conda-forge::"
    for node in [for_conda, *(item["pip"] for item in for_conda.items)]:
        items = []
        for child in node.children if node.is_list else ():
            if child.is_scalar and not child.event.anchor and child.style not in ("|", ">"):
                items.append(Requirement(child.value, Span(child.start, child.end)))
        separator = "," if node.is_flow else ""
        listed = RequirementList(path, Purpose.DEVELOPMENT, items, separator=separator)
        yield listed._replace(channel=channel) if node is for_conda else listed
