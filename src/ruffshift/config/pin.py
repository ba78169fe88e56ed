"""Which ruff version a repository pins."""

import os
import re
import zlib

from ruffshift import ruff
from ruffshift.config.reading import Reader, read_text
from ruffshift.config.ruff_config import NAMES
from ruffshift.model import UserError

HOOK_FILES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_UNKNOWN = "?"


def pinned_version(read: Reader, unknown_ok: bool = False) -> str | None:
    """The version of the ruff hook, else an exact `required-version`, else None."""
    for path in HOOK_FILES:
        text = read_text(read, path)
        if text and "ruff" in text and (version := _remembered(path, text)):
            if version == _UNKNOWN and not unknown_ok:
                raise UserError(
                    "the ruff hook's rev does not say which version it is",
                    "Add `# frozen: vX.Y.Z` after it, or pass --ruff-version.",
                    path,
                )
            return None if version == _UNKNOWN else version
    for path in NAMES:
        exact = r"""^[^#\n]*required-version\s*=\s*["'](?:==)?\s*(\d+\.\d+\.\d+)["']"""
        text = read_text(read, path) or ""
        ruff_part = text.partition("tool.ruff")[2].partition("\n[tool.")[0]
        if found := re.search(exact, ruff_part if path == "pyproject.toml" else text, re.M):
            return found[1]
    return None


def _remembered(path: str, text: str) -> str:
    """Loading a YAML parser would double the hook's time, so the answer is kept per content."""
    content = text.encode()
    digest = f"{zlib.crc32(content):08x}{zlib.adler32(content):08x}{len(content)}"
    note = os.path.join(ruff.cache_directory(), "pins", digest)
    try:
        with open(note, encoding="utf-8") as file:
            if (known := file.read()).endswith("\n"):
                return known.strip()
    except OSError:
        pass
    version = _hook_version(path, text)
    try:
        os.makedirs(os.path.dirname(note), exist_ok=True)
        with open(note, "w", encoding="utf-8") as file:
            file.write(f"{version}\n")
    except OSError:
        pass  # a read-only home only makes the next run slower
    return version


def _hook_version(path: str, text: str) -> str:
    from ruffshift.config.precommit import HookFile

    hook_file = HookFile(path, text)
    for hook in hook_file.hooks:
        if hook.ruff_step and (version := hook_file.version(hook)):
            return version if re.fullmatch(r"\d+\.\d+\.\d+", version) else _UNKNOWN
        if hook.ruff_step and not hook.is_local:
            return _UNKNOWN
    return ""
