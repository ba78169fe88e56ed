"""Requirements files that pip-compile or uv wrote, and writing them again by the same command."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from ruffshift.callers.locks import pins
from ruffshift.callers.locks.contents import CannotLockError
from ruffshift.callers.locks.scratch import NEEDS_CODE, Copy
from ruffshift.callers.packages import requirement_files
from ruffshift.config.arguments import Arguments
from ruffshift.config.requirements import package_name
from ruffshift.paths import ancestors, is_outside, join, name_of, parent, relative_to
from ruffshift.text import BOM
from ruffshift.workspace.tree import Tree

_RECORDED = re.compile(r"(?m)^# {3,}(\S[^\r\n]*)")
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
    if not program:  # a script made it, so only its annotations name the sources
        inputs += [own_source, *dict.fromkeys(re.findall(r"(?m)^ +#.* -r (\S+)", text))]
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
        copy.add(path)
        lines = list(_lines(tree, path))
        if copy.has_only_ruff and lines:
            lines = list(filter(_bears_on_ruff, lines))
            copy.write(path, "".join(f"{line}\n" for line in lines))
        if path.endswith((".py", ".cfg")) or any(map(_needs_a_build, lines)):
            raise CannotLockError(NEEDS_CODE)
        if path.endswith(".toml") and tree.read(path):
            copy.require_only_indexes(path)
    for name in ("pyproject.toml", "uv.toml", ".pip-tools.toml"):
        copy.add(join(job.directory, name))
    copy.add(job.path)
    if copy.has_only_ruff:
        copy.write(job.path, pins.only_ruff(copy.read(job.path)))
    output = f"--output-file={relative_to(job.path, job.directory)}"
    words = [*job.program, *job.arguments.without(["output_file"]), output]
    if job.program[0] == "uv":
        copy.run(job.directory, [*words, "--no-build", "--no-python-downloads"])
    else:
        copy.run(job.directory, words, PIP_ONLY_BINARY=":all:")
    return copy.read(job.path)


def _bears_on_ruff(line: str) -> bool:
    if line.startswith("-"):
        return not _needs_a_build(line)
    return package_name(line) == "ruff"


def _needs_a_build(line: str) -> bool:
    if line.startswith("-"):
        return line.startswith(("-e", "--editable", "--no-binary"))
    return "@" in line or "/" in line or not package_name(line)
