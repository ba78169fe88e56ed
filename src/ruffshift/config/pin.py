"""Which ruff version a repository pins."""

import os
import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from ruffshift import ruff
from ruffshift.config import toml
from ruffshift.config.reading import Reader, read_text
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.model import UserError
from ruffshift.paths import CONFIG_NAMES, name_of

HOOK_FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_UNKNOWN = "?"
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_MAY_INSTALL = (
    *(".toml", ".txt", ".in", ".pip", ".cfg", ".ini", ".yml", ".yaml", ".lock", ".env"),
    *(".sh", ".bash", ".bat", ".cmd", ".ps1", ".mk", ".just", ".tool-versions"),
    *("setup.py", "noxfile.py", "tasks.py", "package.json", "devcontainer.json"),
)
_NAMED_FOR_A_TOOL = ("pipfile", "makefile", "justfile", "dockerfile", "containerfile")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "noxfile.py", "Pipfile")
# These are compiled only when a file names ruff, since the hooks must start quickly.
_NOT_A_PROJECT = r"(?i)test|example|sample|demo|fixture|data|template|vendor|party|extern|docs|\{"
_LOCKED = r'(?m)(?:^name = "ruff"\r?\nversion = "|"ruff": \{[^{}]*?"version": "==)([\d.]+)"'
_BEFORE_A_VERSION = (
    r"[ ]*\(?(?=[<>=~!])",  # a requirement, conda
    r"[ ]*@[ ]*v?",  # uvx
    r"""["']?[ ]*=[ ]*(?:\{[ ]*version[ ]*=[ ]*)?["']""",  # Poetry, Pipenv
    r"""-action@.{0,200}+(?:\n(?![ ]*-).*){0,6}?\n[ ]*version:[ ]*["']?v?""",
    r"""[_-]?ver(?:sion)?["']?[ ]*(?::-|[:?]?=|:)[ ]*["']?v?""",  # a variable
    r"(?:(?<=astral-sh/ruff):|(?<=astral\.sh/ruff)/)",  # its image, and its installer
)
_IN_TOOL_VERSIONS = r"(?m)^ruff[ \t]+([\d.]+)"
_NUMBER = r"\d++(?>\.[\d*]++)*+(?!\.?\w)"
_VERSIONS = rf"[<>=~!^]{{0,3}} ?{_NUMBER}(?:, ?[<>=~!]{{1,2}} ?{_NUMBER})*"
_REQUIRED = rf"(?i)ruff(?<![\w-]ruff)(?:{'|'.join(_BEFORE_A_VERSION)})({_VERSIONS})"


class WrittenPin(NamedTuple):
    wanted: str  # a version or a range, as the file spells it
    start: int
    end: int


def pinned_version(
    read: Reader, unknown_ok: bool = False, list_paths: Callable[[], Iterable[str]] = list
) -> str | None:
    """The ruff hook's version, else an exact `required-version`, else the one that is installed."""
    for path in HOOK_FILES:
        text = read_text(read, path) or ""
        if "ruff" not in text:
            continue
        version = _remembered(path, text)
        if version == _UNKNOWN:
            if unknown_ok:
                return None
            raise UserError(
                "the ruff hook's rev does not say which version it is",
                "Add `# frozen: vX.Y.Z` after it, or pass --ruff-version.",
                path,
            )
        if version:
            return version
    return _required_version(read) or installed_version(read, list_paths())


def installed_version(read: Reader, paths: Iterable[str]) -> str | None:
    """An exact pin in a list of dependencies, a lock file or CI, if ruffshift can drive it.

    Deeper down, only a project's own lists count: the rest is often examples or the input of tests.
    """
    candidates = []
    for path in filter(may_install, paths):
        is_near = path.count("/") <= 1 or path.startswith(".github/")
        if is_near or _is_of_a_subproject(path):
            candidates.append((path.count("/"), is_lock(path), path))
    for *_, path in sorted(candidates):
        content = read(path) or b""
        is_known = path.endswith(_MAY_INSTALL) or _is_named_for_a_tool(path)
        if b"ruff" not in content.lower() or not (is_known or content.startswith(b"#!")):
            continue
        for version in filter(None, map(exact, asked_for(path, content.decode(errors="replace")))):
            return version if ruff.release(version) >= ruff.release(ruff.OLDEST) else None
    return None


def _is_of_a_subproject(path: str) -> bool:
    directory, _, name = path.rpartition("/")
    is_a_list = name in _MANIFESTS or "requirements" in path
    return is_a_list and not re.search(_NOT_A_PROJECT, directory)


def may_install(path: str) -> bool:
    """Whether a file may be of a kind in which `ruff==X` installs ruff."""
    has_no_suffix = "." not in name_of(path)
    return has_no_suffix or path.endswith(_MAY_INSTALL) or _is_named_for_a_tool(path)


def _is_named_for_a_tool(path: str) -> bool:
    name = name_of(path).lower()
    is_named = name.startswith(_NAMED_FOR_A_TOOL) or name.endswith(_NAMED_FOR_A_TOOL)
    return is_named and not name.endswith((".py", ".md", ".rst"))


def is_lock(path: str) -> bool:
    return path.endswith((".lock", *_LOCKS))


def asked_for(path: str, text: str) -> list[str]:
    """Each version of ruff, or range, that a file installs, as that file spells it."""
    return [pin.wanted for pin in written_pins(path, text)]


def written_pins(path: str, text: str) -> list[WrittenPin]:
    pattern = _LOCKED
    if not is_lock(path):
        pattern = _IN_TOOL_VERSIONS if path.endswith(".tool-versions") else _REQUIRED
        text = re.sub(r"#(?<!\S#).*", lambda comment: " " * len(comment[0]), text)
    return [WrittenPin(found[1], *found.span(1)) for found in re.finditer(pattern, text)]


def hook_revs(text: str) -> list[str]:
    """The versions that stand close to each of ruff's hooks: a guess that needs no parser."""
    if "repos" not in text:
        return []
    entries = re.split(r"\brepo\W*[:=]", text)
    entries = [entry for entry in entries if re.search(r"""\bid\W+ruff(?!shift)""", entry)]
    return re.findall(r"\brev\b.{0,200}?(\d+\.\d+\.\d+)", "\n".join(entries))


def exact(wanted: str) -> str | None:
    """The version, if no other would do."""
    found = re.fullmatch(r"=*\s*(\d+\.\d+\.\d+)", wanted)
    return found[1] if found else None


def _required_version(read: Reader) -> str | None:
    for path in CONFIG_NAMES:
        text = read_text(read, path) or ""
        if "required-version" not in text:
            continue
        with suppress(toml.InvalidError):  # whatever needs the rest of the config reports that
            required = str(RuffConfig(path, text).own("required-version"))
            if version := exact(required):
                return version
    return None


def _remembered(path: str, text: str) -> str:
    """Loading a YAML parser would double the hook's time, so the answer is kept per content."""
    content = text.encode()
    digest = f"{zlib.crc32(content):08x}{zlib.adler32(content):08x}{len(content)}"
    note = os.path.join(ruff.cache_directory(), "pins", digest)
    with suppress(OSError), open(note, encoding="utf-8") as file:
        known = file.read()
        if known.endswith("\n"):  # otherwise another run is still writing it
            return known.strip()
    version = _hook_version(path, text)
    with suppress(OSError):  # a read-only home only makes the next run slower
        os.makedirs(os.path.dirname(note), exist_ok=True)
        with open(note, "w", encoding="utf-8") as file:
            file.write(f"{version}\n")
    return version


def _hook_version(path: str, text: str) -> str:
    from ruffshift.config.precommit import HookFile

    hook_file = HookFile(path, text)
    for hook in hook_file.ruff_hooks:
        version = hook_file.version(hook) or ""
        if re.fullmatch(r"\d+\.\d+\.\d+", version):
            return version
        if version or not hook.is_local:
            return _UNKNOWN
    return ""
