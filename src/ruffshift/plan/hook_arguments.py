"""The arguments of an existing ruff hook. A bare ruff misses them, so they move to its config."""

import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from ruffshift.config import toml
from ruffshift.config.precommit import Hook
from ruffshift.config.reading import Reader, read_text
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy import arguments
from ruffshift.legacy.arguments import Argument
from ruffshift.model import Todo, UserError
from ruffshift.paths import join, parent
from ruffshift.workspace.config_editor import ConfigEditor

_SWITCHES = (
    "fix no_fix fix_only unsafe_fixes no_unsafe_fixes show_fixes exit_non_zero_on_fix exit_zero "
    "exit_non_zero_on_format force_exclude no_cache preview check diff quiet silent verbose "
    "isolated"
)
# Those that the choice of rules and of scope reads, and writes in its own way.
RULES = ("select", "extend_select", "ignore", "extend_ignore")
EXCLUDES = ("exclude", "extend_exclude")
_LISTS = ("fixable", "unfixable", "extend_fixable")
_PER_FILE = ("per_file_ignores", "extend_per_file_ignores")
# Those that bear on what is found and what is fixed.
DECIDING = (
    *RULES,
    *_LISTS,
    *_PER_FILE,
    "line_length",
    "target_version",
    "preview",
    "config",
    "isolated",
)
MOVED = (*DECIDING, *EXCLUDES)


def parse(words: Sequence[str]) -> list[Argument]:
    return arguments.parse(words, _SWITCHES.split(), {"q": "quiet", "n": "no_cache"})


def move(hooks: Sequence[Hook], root: ConfigEditor, read: Reader, hook_path: str) -> Iterator[Todo]:
    widths = {}
    for hook in hooks:
        step = "lint" if hook.ruff_step == "check" else "format"
        for name, value, _ in parse(hook.arguments()):
            if name == "config" and "=" in str(value):
                _set_all(root, _inline(str(value), hook_path))
            elif name == "config":
                yield from _adopt(root, join("", str(value)), read, hook_path)
            elif name == "line_length" and str(value).isdigit():
                widths[step] = int(value)
            elif name == "target_version":
                root.set("target-version", value)
            elif name == "preview":
                root.set(f"{step}.preview", True)
            elif name in _LISTS:
                root.extend(f"lint.{name.replace('_', '-')}", str(value).split(","))
            elif name in _PER_FILE:
                for pattern, _, code in (pair.rpartition(":") for pair in str(value).split(",")):
                    root.ignore_in(pattern, [code], "")
    if widths:
        root.set("line-length", widths.get("format") or widths["lint"])
    if len(set(widths.values())) > 1:
        root.set("lint.pycodestyle.max-line-length", widths["lint"])


def _adopt(root: ConfigEditor, path: str, read: Reader, hook_path: str) -> Iterator[Todo]:
    """Under `--config`, paths count from the root. Under `extend`, they count from the file."""
    if path in (link.path for link in root.config.chain):
        return
    text = read_text(read, path)
    theirs = RuffConfig(path, text or "")
    if text is None or (root.config.data and root.config.data != theirs.data):
        raise UserError(
            f"the ruff hook reads {path}, and a bare ruff reads {root.path}",
            "Merge them into one, drop --config from the hook, and run the command again.",
            hook_path,
        )
    if not parent(path):
        root.set("extend", path)
        return
    data = toml.copied(theirs.data)
    if "extend" in data:
        data["extend"] = join(parent(path), data["extend"])
    _set_all(root, data)
    yield Todo(path, None, f"is copied into {root.path}, where a bare ruff finds it; delete it")


def _inline(setting: str, hook_path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(setting)
    except tomllib.TOMLDecodeError:
        cause = f"--config {setting} is neither a file nor a setting"
        raise UserError(cause, "Correct it, and try again.", hook_path) from None


def _set_all(root: ConfigEditor, data: dict[str, Any], table: str = "") -> None:
    for key, value in data.items():
        if isinstance(value, dict) and "." not in key:
            _set_all(root, value, f"{table}.{key}".lstrip("."))
        elif "per-file" in table or "." in key:  # a pattern or a module, not an option
            root.set_entry(table, key, value)
        else:
            root.set(f"{table}.{key}".lstrip("."), value)
