"""The filters that a migration in stages puts on hooks, and takes off again."""

import re
from collections.abc import Sequence

from ruffshift.config import globs
from ruffshift.config.precommit import Hook, HookFile, globs_of
from ruffshift.paths import relative_to, within

STAGE_MARK = "(?#ruffshift-stage)"  # a comment in a regex; as a glob, it matches no real file


def add_stage_filter(hook_file: HookFile, hook: Hook, key: str, done: Sequence[str]) -> None:
    """Make the hook's `files` or `exclude` also match the directories that have moved."""
    original = hook.settings.get(key, "")
    is_all_done = any(within(hook_file.base, path) for path in done)
    done = [relative_to(path, hook_file.base) for path in done if within(path, hook_file.base)]
    if isinstance(original, dict):
        patterns = [*globs_of(original), STAGE_MARK]
        if is_all_done:
            patterns.append("**")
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
    if is_all_done:
        choices = ".*"
    hook_file.set((*hook.place, key), f"{regex}{STAGE_MARK}^({choices})(/|$)")


def remove_stage_filters(hook_file: HookFile) -> None:
    for hook in hook_file.hooks:
        _remove_stage_filter(hook_file, hook, "files")
        _remove_stage_filter(hook_file, hook, "exclude")


def unmark_stage_filters(hook_file: HookFile) -> None:
    """They stay as ordinary filters."""
    for hook in hook_file.hooks:
        for key in ("files", "exclude"):
            pattern = hook.settings.get(key, "")
            if STAGE_MARK not in str(pattern):
                continue
            if isinstance(pattern, dict):
                kept = [glob for glob in globs_of(pattern) if glob != STAGE_MARK]
                hook_file.set((*hook.place, key, "glob"), kept)
            else:
                hook_file.set((*hook.place, key), pattern.replace(STAGE_MARK, ""))


def _remove_stage_filter(hook_file: HookFile, hook: Hook, key: str) -> None:
    pattern = hook.settings.get(key, "")
    if STAGE_MARK not in str(pattern):
        return
    place = (*hook.place, key)
    if isinstance(pattern, dict):
        listed = globs_of(pattern)
        original = listed[: listed.index(STAGE_MARK)]
        hook_file.set((*place, "glob"), original[0] if len(original) == 1 else original)
    elif regex := pattern.partition(STAGE_MARK)[0]:
        hook_file.set(place, regex.removesuffix("|").removesuffix("\n"))
    else:
        hook_file.delete(place)
