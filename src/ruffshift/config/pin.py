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
_BEFORE_A_VERSION = (
    rb"(?:[ ]*(?:={1,3}|@)[ ]*",  # a requirement, conda, uvx
    rb"""|["']?[ ]*=[ ]*(?:\{[ ]*version[ ]*=[ ]*)?["']=*""",  # Poetry, Pipenv
    rb'|"\r?\nversion = "',  # a lock file
    rb"""|-action@.*(?:\n(?![ ]*-).*){0,6}?\n[ ]*version:[ ]*["']?v?)""",
)
_EXACT = rb"ruff(?<![\w-]ruff)" + b"".join(_BEFORE_A_VERSION) + rb"(\d+\.\d+\.\d+)(?![\w.,])"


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
        if found := re.search(_EXACT, re.sub(rb"#.*", b"", content)):
            version = found[1].decode()
            return version if ruff.release(version) >= ruff.release(ruff.OLDEST) else None
    return None


def _required_version(read: Reader) -> str | None:
    for path in NAMES:
        text = read_text(read, path) or ""
        if "required-version" not in text:
            continue
        with suppress(toml.InvalidError):  # whatever needs the rest of the config reports that
            required = str(RuffConfig(path, text).own("required-version"))
            if exact := re.fullmatch(r"(?:==)?\s*(\d+\.\d+\.\d+)", required):
                return exact[1]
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
