"""The marked part of a hook's `files` or `exclude` that names the directories moved so far."""

import re
from collections.abc import Sequence

from ruffshift.config import globs
from ruffshift.config.precommit import Hook, HookFile, globs_of

_MARK = "(?#ruffshift-stage)"  # a comment in a regex; as a glob, it matches no real file


def add(hook_file: HookFile, hook: Hook, key: str, done: Sequence[str]) -> None:
    original = hook.settings.get(key, "")
    if isinstance(original, dict):
        patterns = [*globs_of(original), _MARK]
        for path in done:
            patterns += [globs.escape(path), f"{globs.escape(path)}/**"]
        hook_file.set((*hook.place, key, "glob"), patterns)
        return
    regex = str(original)
    if "#" in regex and "(?x)" in regex:  # its last line may be a comment
        regex += "\n"
    if regex:
        regex += "|"
    choices = "|".join(map(re.escape, done))
    hook_file.set((*hook.place, key), f"{regex}{_MARK}^({choices})(/|$)")


def remove(hook_file: HookFile) -> None:
    for hook in hook_file.hooks:
        _remove_from(hook_file, hook, "files")
        _remove_from(hook_file, hook, "exclude")


def _remove_from(hook_file: HookFile, hook: Hook, key: str) -> None:
    pattern = hook.settings.get(key, "")
    if _MARK not in str(pattern):
        return
    place = (*hook.place, key)
    if isinstance(pattern, dict):
        listed = globs_of(pattern)
        original = listed[: listed.index(_MARK)]
        hook_file.set((*place, "glob"), original[0] if len(original) == 1 else original)
    elif regex := pattern.partition(_MARK)[0]:
        hook_file.set(place, regex.removesuffix("|").removesuffix("\n"))
    else:
        hook_file.delete(place)
