"""Which ruff version a repository pins."""

import os
import re
import zlib
from contextlib import suppress

from ruffshift import ruff
from ruffshift.config import toml
from ruffshift.config.reading import Reader, read_text
from ruffshift.config.ruff_config import NAMES, RuffConfig
from ruffshift.model import UserError

HOOK_FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_UNKNOWN = "?"


def pinned_version(read: Reader, unknown_ok: bool = False) -> str | None:
    """The version of the ruff hook, else an exact `required-version`, else None."""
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
    return _required_version(read)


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
