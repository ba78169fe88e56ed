"""A pre-commit or prek config: its hooks, the files that each one gets, and checked edits."""

import json
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Any

from ruffshift.config import arguments, globs, prek_edit, user_regex, yaml_edit
from ruffshift.config.yaml_edit import Place
from ruffshift.model import UserError
from ruffshift.paths import relative_to, within
from ruffshift.text import first_changed_line, line_end, splice

RUFF_URL = "https://github.com/astral-sh/ruff-pre-commit"
RUFF_FILE_TYPES = ("python", "pyi", "jupyter")
_RUFF_STEPS = {"ruff": "check", "ruff-check": "check", "ruff-format": "format"}
_LISTS = ("args", "types", "types_or", "exclude_types", "additional_dependencies")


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
    def is_frozen(self) -> bool:
        return bool(re.fullmatch(r"[\da-f]{7,64}", self.rev))

    @cached_property
    def words(self) -> list[str]:
        """Its `entry`, and then its `args`."""
        try:
            return [*shlex.split(str(self.settings.get("entry", ""))), *self.args]
        except ValueError:
            return []

    @cached_property
    def _entry_names_a_program(self) -> bool:
        """Not so `bash` or `python -m`, whose `args` say what to run."""
        found = arguments.commands(str(self.settings.get("entry", "")))
        is_bare_shell = len(found) == 1 and re.fullmatch(r"(ba)?sh( -\w*c)?", " ".join(found[0]))
        return bool(found) and not is_bare_shell

    @cached_property
    def commands(self) -> list[list[str]]:
        """What its `entry` runs."""
        if self._entry_names_a_program:
            return arguments.commands(str(self.settings["entry"]))
        if "entry" not in self.settings:
            return []
        return arguments.commands(shlex.join(self.words))

    @property
    def program(self) -> str | None:
        """None unless its `entry` runs exactly one."""
        if len(self.commands) != 1:
            return None
        return self.commands[0][0]

    @property
    def args(self) -> list[str]:
        return [str(word) for word in self.settings.get("args", [])]

    @property
    def requirements(self) -> list[str]:
        return [str(item) for item in self.settings.get("additional_dependencies", [])]

    def arguments(self) -> list[str]:
        """Those in its `entry`, and then its `args`."""
        if self.program is None:
            return self.args
        if not self._entry_names_a_program:
            return self.commands[0][1:]
        return [*self.commands[0][1:], *self.args]

    @property
    def ruff_step(self) -> str | None:
        """`check` or `format`, if this hook runs ruff. Mirrors keep the ids, whatever their URL."""
        if not self.is_local:
            return _RUFF_STEPS.get(self.id)
        if self.program != "ruff":
            return None
        if self.arguments()[:1] == ["format"]:
            return "format"
        return "check"


class HookFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.directory = ""  # whose files it is for
        self.base = ""  # the directory that its patterns and paths count from
        self._editor = prek_edit if path.endswith(".toml") else yaml_edit
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        self.data = self._editor.parse(text, self.path)
        try:
            self.hooks = _hooks_in(self.data)
        except (TypeError, KeyError, AttributeError):
            raise UserError(
                "is not a pre-commit config: it needs `repos`, each with a `repo` and `hooks`",
                "Correct it until `pre-commit validate-config` passes.",
                self.path,
            ) from None

    @property
    def ruff_hooks(self) -> list[Hook]:
        return [hook for hook in self.hooks if hook.ruff_step]

    def version(self, hook: Hook) -> str | None:
        """The release that a hook pins: a tag, a frozen hash's comment, or a local requirement."""
        if hook.is_local:
            name = re.escape(hook.program or hook.id)
            found = re.search(rf"\b{name}\s*==\s*([\d.]+)", " ".join(hook.requirements))
        else:
            tag = r"v?(\d+\.\d[\w.]*)"
            comment = rf"{re.escape(hook.rev)}\W*#\s*(?:frozen:\s*)?{tag}"
            found = re.fullmatch(tag, hook.rev) or re.search(comment, self.text)
        return found[1] if found else None

    def file_filter(
        self,
        hook: Hook,
        tags_of: Callable[[str], Collection[str]],
        file_types: Sequence[str] = RUFF_FILE_TYPES,
    ) -> Callable[[str], bool]:
        """Whether pre-commit gives a file to `hook`. `tags_of` is a tree's `tags`.

        `file_types` stands in for the hook's published manifest, which is not at hand.
        """
        if hook.is_local:
            settings = hook.settings
        elif len(file_types) == 1:
            settings = {"types": file_types, **hook.settings}
        else:
            settings = {"types_or": file_types, **hook.settings}
        all_of = set(settings.get("types", []))
        any_of = set(settings.get("types_or", []))
        none_of = set(settings.get("exclude_types", []))
        passes = self.path_filter(hook)

        def is_given(path: str) -> bool:
            if not passes(path):
                return False
            tags = tags_of(path)
            if any_of and any_of.isdisjoint(tags):
                return False
            return all_of.issubset(tags) and none_of.isdisjoint(tags)

        return is_given

    def path_filter(self, hook: Hook | None = None) -> Callable[[str], bool]:
        """Whether `files` and `exclude`, at the top and on `hook`, let a path through."""
        levels = [self.data]
        if hook:
            levels.append(hook.settings)
        includes = [self._matcher(level, "files") for level in levels if "files" in level]
        excludes = [self._matcher(level, "exclude") for level in levels if "exclude" in level]

        def passes(path: str) -> bool:
            if not within(path, self.directory):
                return False
            path = relative_to(path, self.base)
            if any(matches(path) for matches in excludes):
                return False
            return all(matches(path) for matches in includes)

        return passes

    def _matcher(self, level: Mapping[str, Any], key: str) -> Callable[[str], bool]:
        if isinstance(level[key], dict):
            return globs.matcher(globs_of(level[key]))
        return user_regex.path_matcher(str(level[key]), key, self.path)

    def set(self, place: Place, value: Any) -> None:
        with self._checked_edit(place[:-1]) as holder:
            holder[place[-1]] = value
            self.text = self._editor.set_value(self.text, place, value)

    def delete(self, place: Place) -> None:
        with self._checked_edit(place[:-1]) as holder:
            del holder[place[-1]]
            self.text = self._editor.delete(self.text, place)

    def insert(self, place: Place, index: int, value: Any, takes_heading: bool = False) -> None:
        with self._checked_edit(place) as holder:
            holder.insert(index, value)
            self.text = self._editor.insert(self.text, place, index, value, takes_heading)

    def unset(self, hook: Hook, key: str, neutral: Any) -> None:
        """Drop a hook's key. One that a merge key brings in can only be overridden."""
        try:
            self.delete((*hook.place, key))
        except UserError:
            self.set((*hook.place, key), neutral)

    def remove_hook(self, hook: Hook) -> None:
        if len(self.data["repos"][hook.repo_index]["hooks"]) == 1:
            self.delete(("repos", hook.repo_index))
        else:
            self.delete(hook.place)

    def set_arguments(self, hook: Hook, words: list[str]) -> None:
        self.set_list(hook, "args", words)

    def set_list(self, hook: Hook, key: str, words: list[str]) -> None:
        old = [str(word) for word in hook.settings.get(key, [])]
        if old and not words:
            self.unset(hook, key, [])
        else:
            self.set_items((*hook.place, key), old, words)

    def set_items(self, place: Place, old: list[str], words: list[str]) -> None:
        """Word by word where it can be, so that the others keep their quotes and comments."""
        before = self.text
        edits = SequenceMatcher(None, old, words).get_opcodes()
        try:
            for kind, start, stop, new_start, new_stop in reversed(edits):
                if kind == "equal":
                    continue
                for offset, word in enumerate(words[new_start:new_stop]):
                    self.insert(place, stop + offset, word)
                for index in reversed(range(start, stop)):
                    self.delete((*place, index))
        except (UserError, LookupError):  # there is no list yet, or it is shared through an anchor
            self._load(before)
            self.set(place, words)

    def pin_ruff(self, version: str, commits: Mapping[str, str] = {}) -> None:
        """A frozen rev becomes the hash that `commits` has for its URL, or else the tag."""
        for index in range(len(self.ruff_hooks)):
            hook = self.ruff_hooks[index]  # the one before may have shared its rev
            old = self.version(hook)
            if old == version:
                continue
            if not hook.is_local:
                commit = commits.get(hook.url) if hook.is_frozen else None
                self._set_rev(hook, f"v{version}", commit)
            elif old is not None:
                pin = f"ruff=={version}"
                pinned = [re.sub(r"^ruff\s*==.*", pin, item) for item in hook.requirements]
                self.set_list(hook, "additional_dependencies", pinned)

    def _set_rev(self, hook: Hook, tag: str, commit: str | None) -> None:
        """Its quotes stay, and a comment that names the version stays true."""
        before = self.text
        rev = commit or tag
        self.set(("repos", hook.repo_index, "rev"), rev)
        start = first_changed_line(before, self.text)
        end = line_end(before, start)
        written = rf"""(rev["']?\s*[:=]\s*["']?){re.escape(hook.rev)}(["']?,?)"""
        note = r"(?:([ \t]*#\s*(?:frozen:\s*)?)v?\d+\.\d[\w.]*)?"
        found = re.compile(written + note).search(before, start, end)
        if found is None:
            return
        new = f"{found[1]}{rev}{found[2]}"
        rest = before[found.end() : end].strip()
        if commit:
            new += f"{found[3] or '  # frozen: '}{tag}"
        elif found[3] and rest and not rest.startswith("#"):
            new += f"{found[3]}{tag}"
        # In a mapping on one line, a comment would swallow what follows.
        if found[3] or not rest or rest.startswith("#") or not commit:
            self._load(splice(before, found.start(), found.end(), new))
        else:
            self.set(("repos", hook.repo_index, "rev"), tag)

    @contextmanager
    def _checked_edit(self, place: Place) -> Iterator[Any]:
        """Yields a copy of the data at `place`. The block changes that and `text` alike."""
        before = self.text
        expected = _independent_copy(self.data)
        holder = expected
        for part in place:
            holder = holder[part]
        try:
            yield holder
            self._load(self.text)
            is_as_meant = _independent_copy(self.data) == expected
        except (LookupError, UserError):
            is_as_meant = False
        if not is_as_meant:
            self._load(before)
            raise UserError(
                f"cannot edit {'.'.join(map(str, place))} without changing something else",
                "Write that entry out in full, without anchors or aliases, and try again.",
                self.path,
            )


def globs_of(pattern: Mapping[str, Any]) -> list[str]:
    """Where pre-commit takes a regex, prek also takes `{ glob = ... }`, with one or a list."""
    listed = pattern.get("glob", [])
    if isinstance(listed, str):
        return [listed]
    return list(listed)


def _hooks_in(data: Any) -> list[Hook]:
    hooks = []
    for repo_index, repo in enumerate(data["repos"]):
        for index, settings in enumerate(repo["hooks"]):
            has_lists = all(isinstance(settings.get(key, []), list) for key in _LISTS)
            if "id" not in settings or not has_lists:
                raise TypeError(settings)
            rev = str(repo.get("rev", ""))
            hooks.append(Hook(repo_index, index, str(repo["repo"]), rev, settings))
    return hooks


def _independent_copy(data: Any) -> Any:
    """Through JSON, so that values which share an anchor become separate."""
    return json.loads(json.dumps(data, default=str))


@lru_cache(maxsize=16)
def read_only(path: str, text: str) -> HookFile:
    """One that is shared, since YAML is slow to parse."""
    return HookFile(path, text)
