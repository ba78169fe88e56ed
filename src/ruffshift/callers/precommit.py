"""Pre-commit's and prek's hooks as invocations, and the filters that stages put on them."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Any

from ruffshift.config import globs
from ruffshift.config.arguments import Arguments
from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.precommit import Hook, HookFile, globs_of
from ruffshift.config.reading import read_text
from ruffshift.config.requirements import guess_package_name
from ruffshift.legacy import TOOLS
from ruffshift.legacy.invocation import Calls, Invocation, ruff_arguments
from ruffshift.legacy.tool import Tool
from ruffshift.workspace.tree import Tree

_OTHER_HOOK_FILE = re.compile(r"\.?pre-commit-config[\w.-]*\.ya?ml")
_STAGE_MARK = "(?#ruffshift-stage)"  # a comment in a regex; as a glob, it matches no real file


def hook_files(tree: Tree) -> list[HookFile]:
    """The config that pre-commit or prek reads, then any others beside it."""
    paths = tree.paths
    names = [name for name in HOOK_FILES if name in paths]
    names += sorted(filter(_OTHER_HOOK_FILE.fullmatch, paths))
    return [HookFile(name, read_text(tree.read, name) or "") for name in dict.fromkeys(names)]


def find(tree: Tree) -> Calls:
    found = hook_files(tree)
    if not found:
        return Calls([])
    hook_file = found[0]
    tags_of = cache(tree.tags)
    invocations = [_of_ruff(hook_file, hook, tags_of) for hook in hook_file.ruff_hooks]
    # An old tool's files include those that earlier stages took from it.
    remove_stage_filters(hook_file)
    for hook in hook_file.hooks:
        if tool := tool_of(hook):
            invocations.append(_of_old_tool(hook_file, hook, tool, tags_of))
    return Calls(
        invocations,
        shared_filter=hook_file.path_filter(),
        skip_globs=_exclude_globs(hook_file.data),
        runs_from_root=True,
        can_pin_ruff=True,
    )


def _of_ruff(
    hook_file: HookFile, hook: Hook, tags_of: Callable[[str], Collection[str]]
) -> Invocation:
    return Invocation(
        tool=f"ruff {hook.ruff_step}",
        arguments=ruff_arguments(hook.arguments()),
        path=hook_file.path,
        label=f"the {hook.id} hook",
        is_given=hook_file.file_filter(hook, tags_of),
        skip_globs=_exclude_globs(hook.settings),
    )


def _of_old_tool(
    hook_file: HookFile, hook: Hook, tool: Tool, tags_of: Callable[[str], Collection[str]]
) -> Invocation:
    words = []
    if not is_opaque(hook, tool):
        words = hook.arguments()
    file_types = tool.file_types
    if hook.id.endswith("-jupyter"):
        file_types += ("jupyter",)
    is_given = None
    if hook.settings.get("pass_filenames") is not False:
        is_given = hook_file.file_filter(hook, tags_of, file_types)
    packages = None  # a local hook that lists none runs in the project's environment
    if hook.requirements or not hook.is_local:
        packages = [guess_package_name(requirement) for requirement in hook.requirements]
    return Invocation(
        tool=tool.name,
        arguments=Arguments(words, tool.switches, tool.aliases),
        path=hook_file.path,
        label=f"the {hook.id} hook",
        is_given=is_given,
        skip_globs=_exclude_globs(hook.settings),
        file_types=file_types,
        version=hook_file.version(hook),
        packages=packages,
        has_default_arguments="args" not in hook.settings,
        is_opaque=is_opaque(hook, tool),
    )


def _exclude_globs(settings: Mapping[str, Any]) -> list[str]:
    return globs.guesses(str(settings.get("exclude", "")))


def tool_of(hook: Hook) -> Tool | None:
    """Mirrors and forks keep a hook's id. A local one is known by what it runs, else by its id."""
    if hook.ruff_step:
        return None
    programs = []
    if hook.is_local:
        programs = [command[0] for command in hook.commands]
    for name in (*programs, hook.id):
        for tool in TOOLS:
            if tool.is_called(name):
                return tool
    return None


def is_opaque(hook: Hook, tool: Tool) -> bool:
    """It runs the tool from a script, or among other commands."""
    return hook.is_local and not tool.is_called(hook.program)


def is_off_limits(hook_files: Sequence[HookFile], path: str) -> bool:
    """A file in a directory that every hook is told to skip is someone else's."""
    if not hook_files or "/" not in path:
        return False
    if "files" in hook_files[0].data:  # that picks the code, and says nothing of other files
        return False
    return not hook_files[0].path_filter()(path)


def add_stage_filter(hook_file: HookFile, hook: Hook, key: str, done: Sequence[str]) -> None:
    """Make the hook's `files` or `exclude` also match the directories that have moved."""
    original = hook.settings.get(key, "")
    if isinstance(original, dict):
        patterns = [*globs_of(original), _STAGE_MARK]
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
    hook_file.set((*hook.place, key), f"{regex}{_STAGE_MARK}^({choices})(/|$)")


def remove_stage_filters(hook_file: HookFile) -> None:
    for hook in hook_file.hooks:
        _remove_stage_filter(hook_file, hook, "files")
        _remove_stage_filter(hook_file, hook, "exclude")


def _remove_stage_filter(hook_file: HookFile, hook: Hook, key: str) -> None:
    pattern = hook.settings.get(key, "")
    if _STAGE_MARK not in str(pattern):
        return
    place = (*hook.place, key)
    if isinstance(pattern, dict):
        listed = globs_of(pattern)
        original = listed[: listed.index(_STAGE_MARK)]
        hook_file.set((*place, "glob"), original[0] if len(original) == 1 else original)
    elif regex := pattern.partition(_STAGE_MARK)[0]:
        hook_file.set(place, regex.removesuffix("|").removesuffix("\n"))
    else:
        hook_file.delete(place)
