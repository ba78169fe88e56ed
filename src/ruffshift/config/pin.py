"""Which ruff version a repository pins."""

import os
import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress

from ruffshift import ruff
from ruffshift.config import toml
from ruffshift.config.reading import Reader, read_text
from ruffshift.config.ruff_config import NAMES, RuffConfig
from ruffshift.model import UserError

HOOK_FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_UNKNOWN = "?"
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_MAY_INSTALL = (
    *(".toml", ".txt", ".in", ".cfg", ".ini", ".yml", ".yaml", ".sh", "setup.py", "noxfile.py"),
    *("Pipfile", "Makefile", "justfile", "Dockerfile", *_LOCKS),
)
# These are compiled only when a file names ruff, since the hooks must start quickly.
_LOCKED = r'(?m)(?:^name = "ruff"\r?\nversion = "|"ruff": \{[^{}]*?"version": "==)([\d.]+)"'
_BEFORE_A_VERSION = (
    r"[ ]*\(?(?=[<>=~!])",  # a requirement, conda
    r"[ ]*@[ ]*v?",  # uvx
    r"""["']?[ ]*=[ ]*(?:\{[ ]*version[ ]*=[ ]*)?["']""",  # Poetry, Pipenv
    r"""-action@.*(?:\n(?![ ]*-).*){0,6}?\n[ ]*version:[ ]*["']?v?""",
)
_VERSIONS = r"[<>=~!^]{0,3} ?\d[\d.*]*+(?!\w)(?:, ?[<>=~!]{1,2} ?\d[\d.*]*)*"
_REQUIRED = rf"(?i)ruff(?<![\w-]ruff)(?:{'|'.join(_BEFORE_A_VERSION)})({_VERSIONS})"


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

    Deeper files are passed over, since they are often examples or the input of tests.
    """
    candidates = []
    for path in paths:
        is_near = path.count("/") <= 1 or path.startswith(".github/")
        if is_near and path.endswith(_MAY_INSTALL):
            candidates.append((path.count("/"), path.endswith(_LOCKS), path))
    for *_, path in sorted(candidates):
        content = read(path) or b""
        if b"ruff" not in content:
            continue
        for version in filter(None, map(exact, asked_for(path, content.decode(errors="replace")))):
            return version if ruff.release(version) >= ruff.release(ruff.OLDEST) else None
    return None


def asked_for(path: str, text: str) -> list[str]:
    """Each version of ruff, or range, that a file installs, as that file spells it."""
    if path.endswith((".lock", *_LOCKS)):
        return re.findall(_LOCKED, text)
    return re.findall(_REQUIRED, re.sub(r"(?<!\S)#.*", "", text))


def exact(wanted: str) -> str | None:
    """The version, if no other would do."""
    found = re.fullmatch(r"=*\s*(\d+\.\d+\.\d+)", wanted)
    return found[1] if found else None


def _required_version(read: Reader) -> str | None:
    for path in NAMES:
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
