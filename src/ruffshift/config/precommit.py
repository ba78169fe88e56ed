"""A pre-commit or prek config: its hooks, the files that each one gets, and checked edits."""

import json
import re
import shlex
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from ruffshift.config import globs, prek_edit, yaml_edit
from ruffshift.config.yaml_edit import Place
from ruffshift.model import UserError

RUFF_URL = "https://github.com/astral-sh/ruff-pre-commit"
RUFF_CHECK_IDS = ("ruff", "ruff-check")
# Words that stand before the real command in the `entry` of a local hook.
_LAUNCHERS = r"env|python[\d.]*|py|uvx?|poetry|pdm|pipenv|pipx|hatch|rye|pixi|run|tool|exec"
_LAUNCHER_OPTIONS = (
    *("--group", "--only-group", "--extra", "--with", "--from", "--spec", "--package", "--python"),
    *("--project", "--directory", "--environment", "-e", "-p", "-C"),
)
_COMPOUND = re.compile(r"[;&|\n]")


@dataclass(frozen=True)
class Hook:
    repo_index: int
    index: int
    url: str
    rev: str
    settings: Mapping[str, Any]

    @property
    def place(self) -> Place:
        return ("repos", self.repo_index, "hooks", self.index)

    @property
    def id(self) -> str:
        return str(self.settings["id"])

    @property
    def is_local(self) -> bool:
        return self.url == "local"

    @property
    def commands(self) -> list[list[str]]:
        """What the `entry` runs, each from the program's own name on."""
        return _commands(str(self.settings.get("entry", "")))

    @property
    def command(self) -> list[str]:
        """The one thing that it runs, if it is one."""
        return [] if self.commands[1:] else next(iter(self.commands), [])

    @property
    def args(self) -> list[str]:
        return [str(word) for word in self.settings.get("args", [])]

    def arguments(self) -> list[str]:
        """Those in its `entry`, and then its `args`."""
        return [*self.command[1:], *self.args]

    @property
    def ruff_step(self) -> str | None:
        """`check` or `format`, if this hook runs ruff. Mirrors keep the ids, whatever their URL."""
        if self.is_local:
            if self.command[:1] != ["ruff"]:
                return None
            return "format" if "format" in self.arguments()[:1] else "check"
        return "check" if self.id in RUFF_CHECK_IDS else {"ruff-format": "format"}.get(self.id)


def _commands(line: str) -> list[list[str]]:
    try:
        words = shlex.split(line)
    except ValueError:
        return []
    while words:
        name = re.sub(r".*/|[@=]=?\d.*", "", words[0])
        if name in ("bash", "sh") and words[2:] and re.fullmatch(r"-\w*c", words[1]):
            parts = _COMPOUND.split(re.sub(r'"?\$[@*\d]"?', "", words[2]))
            return [command for part in parts for command in _commands(part)]
        if not (re.fullmatch(_LAUNCHERS, name) or re.match(r"-|\w+=(?!=)", words[0])):
            return [[name, *words[1:]]]
        del words[: 2 if words[0] in _LAUNCHER_OPTIONS else 1]
    return []


class HookFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._editor = prek_edit if path.endswith(".toml") else yaml_edit
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        self.data = self._editor.parse(text, self.path)
        try:
            self.hooks = [
                Hook(repo_index, index, str(repo["repo"]), str(repo.get("rev", "")), {**hook})
                for repo_index, repo in enumerate(self.data["repos"])
                for index, hook in enumerate(repo["hooks"])
            ]
            lists = ("args", "types", "types_or", "exclude_types", "additional_dependencies")
            valid = all(
                "id" in hook.settings and isinstance(hook.settings.get(key, []), list)
                for hook in self.hooks
                for key in lists
            )
        except (TypeError, KeyError, AttributeError):
            valid = False
        if not valid:
            raise UserError(
                "is not a pre-commit config: it needs `repos`, each with a `repo` and `hooks`",
                "Correct it until `pre-commit validate-config` passes.",
                self.path,
            )

    def version(self, hook: Hook) -> str | None:
        """The release that a hook pins: a tag, a frozen hash's comment, or a local requirement."""
        if hook.is_local:
            needs = " ".join(map(str, hook.settings.get("additional_dependencies", [])))
            name = next(iter(hook.command), hook.id)
            found = re.search(rf"\b{re.escape(name)}\s*==\s*([\d.]+)", needs)
        else:
            found = re.fullmatch(r"v?(\d+\.\d[\w.]*)", hook.rev) or re.search(
                rf"{re.escape(hook.rev)}\W*#\s*(?:frozen:\s*)?v?(\d+\.\d[\w.]*)", self.text
            )
        return found[1] if found else None

    def path_filter(self, hook: Hook | None = None) -> Callable[[str], bool]:
        """Whether `files` and `exclude`, at the top and on `hook`, let a path through."""
        tests = [
            (self._pattern(level[key]), key == "files")
            for level in (self.data, hook.settings if hook else {})
            for key in ("files", "exclude")
            if key in level
        ]
        return lambda path: all(bool(test(path)) == wanted for test, wanted in tests)

    def _pattern(self, pattern: Any) -> Callable[[str], object]:
        if isinstance(pattern, dict):  # prek also takes { glob = ... }
            listed = pattern.get("glob", [])
            return globs.matcher([listed] if isinstance(listed, str) else listed)
        try:
            return re.compile(str(pattern)).search
        except re.error as error:
            cause = f"{pattern!r} is not a regular expression: {error}"
            raise UserError(cause, "Correct it, and try again.", self.path) from None

    def set(self, place: Place, value: Any) -> None:
        self._edit(
            lambda: self._editor.set_value(self.text, place, value),
            place[:-1],
            lambda holder: holder.__setitem__(place[-1], value),
        )

    def delete(self, place: Place) -> None:
        self._edit(
            lambda: self._editor.delete(self.text, place),
            place[:-1],
            lambda holder: holder.__delitem__(place[-1]),
        )

    def set_arguments(self, hook: Hook, words: list[str]) -> None:
        """Word by word where it can be, so that the others keep their quotes and comments."""
        place = (*hook.place, "args")
        old = hook.args
        if not words:
            return self.unset(hook, "args", []) if old else None
        text = self.text
        try:
            edits = SequenceMatcher(None, old, words).get_opcodes()
            for kind, start, stop, new_start, new_stop in reversed(edits):
                if kind == "equal":
                    continue
                for offset, word in enumerate(words[new_start:new_stop]):
                    self.insert(place, stop + offset, word)
                for index in reversed(range(start, stop)):
                    self.delete((*place, index))
        except (UserError, LookupError):  # there is no list yet, or it is shared through an anchor
            self._load(text)
            self.set(place, words)
        return None

    def unset(self, hook: Hook, key: str, neutral: Any) -> None:
        """Drop a hook's key; one that a merge key brings in can only be overridden."""
        try:
            self.delete((*hook.place, key))
        except UserError:
            self.set((*hook.place, key), neutral)

    def insert(self, place: Place, index: int, value: Any) -> None:
        self._edit(
            lambda: self._editor.insert(self.text, place, index, value),
            place,
            lambda holder: holder.insert(index, value),
        )

    def remove_hook(self, hook: Hook) -> None:
        alone = len(self.data["repos"][hook.repo_index]["hooks"]) == 1
        self.delete(hook.place[:2] if alone else hook.place)

    def pin_ruff(self, version: str) -> None:
        for hook in [hook for hook in self.hooks if hook.ruff_step]:
            old = self.version(hook)
            if old == version or (hook.is_local and old is None):
                continue
            if hook.is_local:
                needs = hook.settings["additional_dependencies"]
                pinned = [re.sub(r"^ruff\s*==.*", f"ruff=={version}", need) for need in needs]
                self.set((*hook.place, "additional_dependencies"), pinned)
            elif self.data["repos"][hook.repo_index].get("rev") != f"v{version}":
                self.set((*hook.place[:2], "rev"), f"v{version}")
                stale_note = (
                    rf"(v{re.escape(version)})[ \t]*#\s*(frozen:\s*)?v?{re.escape(str(old))}"
                )
                self._load(re.sub(stale_note, r"\1", self.text))

    def _edit(self, edit: Callable[[], str], holder: Place, change: Callable[[Any], None]) -> None:
        # Through JSON, so that values which share an anchor become independent copies.
        expected = target = json.loads(json.dumps(self.data, default=str))
        for part in holder:
            target = target[part]
        change(target)
        try:
            text = edit()
            got = json.loads(json.dumps(self._editor.parse(text, self.path), default=str))
        except (LookupError, UserError):
            got = None
        if got != expected:
            raise UserError(
                f"cannot edit {'.'.join(map(str, holder))} without changing something else",
                "Write that entry out in full, without anchors or aliases, and try again.",
                self.path,
            )
        self._load(text)


def takes_type(hook: Hook, tags: Collection[str], defaults: Mapping[str, list[str]]) -> bool:
    """Pre-commit's type filter. `defaults` stands for the hook's published manifest."""
    types, types_or, exclude_types = (
        hook.settings.get(key, [] if hook.is_local else defaults.get(key, []))
        for key in ("types", "types_or", "exclude_types")
    )
    return (
        all(tag in tags for tag in types)
        and (not types_or or any(tag in tags for tag in types_or))
        and not any(tag in tags for tag in exclude_types)
    )
