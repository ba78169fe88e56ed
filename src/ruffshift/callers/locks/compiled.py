"""Requirements files that pip-compile or uv wrote, and writing them again by the same command."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ruffshift.callers.locks.contents import CannotLockError, Locked, Release
from ruffshift.callers.locks.scratch import NEEDS_CODE, Copy
from ruffshift.callers.packages import requirement_files
from ruffshift.config.arguments import Arguments
from ruffshift.config.requirements import package_name
from ruffshift.paths import ancestors, is_outside, join, name_of, parent, relative_to
from ruffshift.text import BOM, Edit, apply_edits, newline_of
from ruffshift.workspace.tree import Tree

_RECORDED = re.compile(r"(?m)^# {3,}(\S[^\r\n]*)")
_ENTRY = re.compile(r"(?m)^[A-Za-z0-9][^\n]*(?:\n[ \t]+\S[^\n]*)*")
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[\s=]*(\S+)")
# The command comes from a file, so it is run only if it has no option but these.
_SWITCHES = (
    *("generate_hashes", "allow_unsafe", "strip_extras", "all_extras", "universal", "pre", "quiet"),
    *("no_emit_index_url", "no_emit_trusted_host", "no_emit_find_links", "no_emit_options"),
    *("no_allow_unsafe", "no_strip_extras", "no_strip_markers", "no_annotate", "emit_index_url"),
    "emit_find_links",
)
_OPTIONS = (
    *("output_file", "extra", "group", "constraint", "constraints", "resolver", "resolution"),
    *("annotation_style", "python_version", "python_platform", "unsafe_package", "no_emit_package"),
    *("index_url", "extra_index_url", "default_index", "index", "find_links", "exclude_newer"),
)
_ALIASES = {"o": "output_file", "c": "constraint", "q": "quiet", "i": "index_url"}


class Compilation(NamedTuple):
    path: str
    command: str  # for a person to run
    directory: str  # where it is run
    program: list[str]  # empty if the command is not one that can be run here
    arguments: Arguments
    inputs: list[str]  # with the files that they include


class _Entry(NamedTuple):
    name: str
    version: str
    comment_start: int
    match: re.Match[str]

    @property
    def comment(self) -> str:
        return self.match.string[self.comment_start : self.match.end()]


def compilation(tree: Tree, path: str, text: str) -> Compilation:
    header = re.match(r"(#[^\n]*\n)*", text.removeprefix(BOM))
    recorded = _RECORDED.search(header[0] if header else "")
    own_source = f"{path.rpartition('.')[0]}.in"
    command = recorded[1].rstrip() if recorded else ""
    if not command:
        hashes = ["--generate-hashes"] if "--hash=" in text else []
        command = shlex.join(["pip-compile", *hashes, f"--output-file={path}", own_source])
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    program = []
    for known in (["pip-compile"], ["uv", "pip", "compile"]):
        if words[: len(known)] == known:
            program = known
    arguments = Arguments(words[len(program) :], _SWITCHES, _ALIASES)
    sources = arguments.values(None) or [name_of(own_source)]
    directory = _where_it_ran(tree, path, arguments, sources)
    named = [*sources, *map(str, arguments.values("constraint", "constraints"))]
    inputs = [join(directory, name) for name in named]
    if not program:
        inputs.append(own_source)
    if "export" in words:
        inputs.append(join(directory, "pyproject.toml"))
    return Compilation(path, command, directory, program, arguments, _with_includes(tree, inputs))


def _where_it_ran(tree: Tree, path: str, arguments: Arguments, sources: list[str]) -> str:
    outputs = arguments.values("output_file")
    for directory in ancestors(path):
        if outputs and join(directory, str(outputs[-1])) == path:
            return directory
    for directory in ancestors(path):
        source = join(directory, sources[0])
        if not is_outside(source) and tree.read(source) is not None:
            return directory
    return ""


def _with_includes(tree: Tree, paths: list[str]) -> list[str]:
    found = list(dict.fromkeys(paths))
    for path in found:
        for line in _lines(tree, path):
            include = _INCLUDE.fullmatch(line)
            if include and join(parent(path), include[1]) not in found:
                found.append(join(parent(path), include[1]))
    return found


def _lines(tree: Tree, path: str) -> Iterator[str]:
    if not is_outside(path) and not path.endswith((".toml", ".py", ".cfg")):
        for listed in requirement_files.lists_in(tree, path):
            yield from (item.text for item in listed.items)


def compile_again(tree: Tree, copy: Copy, job: Compilation) -> str:
    """Returns what the locker wrote."""
    names = {argument.name for argument in job.arguments.parsed}
    if not job.program or not names <= {None, *_SWITCHES, *_OPTIONS}:
        raise CannotLockError("the command that wrote it is not one that ruffshift runs")
    for path in job.inputs:
        if path.endswith((".py", ".cfg")) or any(map(_needs_a_build, _lines(tree, path))):
            raise CannotLockError(NEEDS_CODE)
        copy.add(path)
        if path.endswith(".toml") and tree.read(path):
            copy.require_only_indexes(path)
    for name in ("pyproject.toml", "uv.toml", ".pip-tools.toml"):
        copy.add(join(job.directory, name))
    copy.add(job.path)
    output = f"--output-file={relative_to(job.path, job.directory)}"
    words = [*job.program, *job.arguments.without(["output_file"]), output]
    if job.program[0] == "uv":
        copy.run(job.directory, [*words, "--no-build", "--no-python-downloads"])
    else:
        copy.run(job.directory, words, PIP_ONLY_BINARY=":all:")
    return copy.read(job.path)


def _needs_a_build(line: str) -> bool:
    if line.startswith("-"):
        return line.startswith(("-e", "--editable", "--no-binary"))
    return "@" in line or "/" in line or not package_name(line)


def _entries(text: str) -> list[_Entry]:
    found = []
    for match in _ENTRY.finditer(text):
        requirement = match[0].partition("#")[0].rstrip()
        version = re.search(r"(==|@)\s*([^\s;\\]+)", requirement)
        start = match.start() + len(requirement)
        found.append(_Entry(package_name(requirement), version[2] if version else "", start, match))
    return found


def read(text: str) -> Locked:
    """Hashes are left out, since `merged` keeps the old ones."""
    needed_by: dict[str, set[str]] = defaultdict(set)
    locked = Locked()
    for entry in _entries(text):
        locked.releases[entry.name].add(Release(entry.version, ""))
        users = re.sub(r"-c \S+|\bvia\b|[#,]", " ", entry.comment).split()
        needed_by[entry.name].update(package_name(user) for user in users)
    locked.needed_by = needed_by
    return locked


def merged(old: str, new: str) -> str:
    """The old file with the new one's packages and notes.

    The locker also writes this machine's index options into the file, and those stay out.
    """
    newline = newline_of(old)
    old = old.replace("\r\n", "\n")
    before = _entries(old)
    after = _entries(new.replace("\r\n", "\n"))
    kept = {(entry.name, entry.version): entry for entry in after}
    edits: list[Edit] = []
    for entry in before:
        if same := kept.pop((entry.name, entry.version), None):
            edits.append((entry.comment_start, entry.match.end(), same.comment))
        else:
            edits.append((entry.match.start(), entry.match.end() + 1, ""))
    for entry in kept.values():
        following = [each.match.start() for each in before if each.name >= entry.name]
        if following:
            edits.append((following[0], following[0], f"{entry.match[0]}\n"))
        else:
            end = before[-1].match.end() + 1 if before else len(old)
            edits.append((end, end, f"{entry.match[0]}\n"))
    return apply_edits(old.removesuffix("\n") + "\n", edits).replace("\n", newline)
