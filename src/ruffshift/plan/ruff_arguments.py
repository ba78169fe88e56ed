"""The arguments that callers give to ruff. A bare ruff misses them, so they move to its config."""

import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from ruffshift.config import toml
from ruffshift.config.reading import read_text
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.invocation import RUFF_CHECK, Invocation
from ruffshift.model import Todo, UserError
from ruffshift.paths import join, parent
from ruffshift.workspace.config_editor import ConfigEditor
from ruffshift.workspace.tree import Tree

# The choice of rules and of scope reads these two, and writes them in its own way.
RULES = ("select", "extend_select", "ignore", "extend_ignore")
EXCLUDES = ("exclude", "extend_exclude")
_LISTS = ("fixable", "unfixable", "extend_fixable")
_PER_FILE = ("per_file_ignores", "extend_per_file_ignores")
_OTHERS = ("line_length", "target_version", "preview", "config", "isolated")
DECIDING = RULES + _LISTS + _PER_FILE + _OTHERS  # these bear on what is found and what is fixed
MOVED = DECIDING + EXCLUDES


def move(invocations: Sequence[Invocation], root: ConfigEditor, tree: Tree) -> Iterator[Todo]:
    widths = {}
    for call in invocations:
        step = "lint" if call.tool == RUFF_CHECK else "format"
        for argument in call.arguments.parsed:
            name = argument.name
            value = str(argument.value)
            if name == "config" and "=" in value:
                _set_all(root, _inline_setting(value, call))
            elif name == "config":
                yield from _adopt_config(root, join("", value), tree, call)
            elif name == "line_length" and value.isdigit():
                widths[step] = int(value)
            elif name == "target_version":
                root.set("target-version", value)
            elif name == "preview":
                root.set(f"{step}.preview", True)
            elif name in _LISTS:
                root.extend(f"lint.{name.replace('_', '-')}", value.split(","))
            elif name in _PER_FILE:
                for pair in value.split(","):
                    pattern, _, code = pair.rpartition(":")
                    root.ignore_in(pattern, [code], "")
    if widths:
        root.set("line-length", widths.get("format") or widths["lint"])
    if len(set(widths.values())) > 1:
        root.set("lint.pycodestyle.max-line-length", widths["lint"])


def _adopt_config(root: ConfigEditor, path: str, tree: Tree, call: Invocation) -> Iterator[Todo]:
    """Under `--config`, paths count from the root. Under `extend`, they count from the file."""
    if any(link.path == path for link in root.config.chain):
        return
    text = read_text(tree.read, path)
    theirs = RuffConfig(path, text or "")
    if text is None or (root.config.data and root.config.data != theirs.data):
        raise UserError(
            f"the ruff hook reads {path}, and a bare ruff reads {root.path}",
            "Merge them into one, drop --config from the hook, and run the command again.",
            call.path,
        )
    if not parent(path):
        root.set("extend", path)
        return
    data = toml.copied(theirs.data)
    if "extend" in data:
        data["extend"] = join(parent(path), data["extend"])
    _set_all(root, data)
    yield Todo(path, None, f"is copied into {root.path}, where a bare ruff finds it; delete it")


def _inline_setting(setting: str, call: Invocation) -> dict[str, Any]:
    try:
        return tomllib.loads(setting)
    except tomllib.TOMLDecodeError:
        cause = f"--config {setting} is neither a file nor a setting"
        raise UserError(cause, "Correct it, and try again.", call.path) from None


def _set_all(root: ConfigEditor, data: dict[str, Any], table: str = "") -> None:
    for key, value in data.items():
        option = f"{table}.{key}".lstrip(".")
        if isinstance(value, dict) and "." not in key:
            _set_all(root, value, option)
        elif "per-file" in table or "." in key:  # a pattern or a module, not an option
            root.set_entry(table, key, value)
        else:
            root.set(option, value)
