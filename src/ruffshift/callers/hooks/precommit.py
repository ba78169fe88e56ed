"""Pre-commit's and prek's hooks as invocations."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from ruffshift.callers.hooks.stage_filters import STAGE_MARK, remove_stage_filters
from ruffshift.callers.ownership import PROJECT_FILES, is_someone_elses
from ruffshift.config import globs
from ruffshift.config.arguments import Arguments
from ruffshift.config.pin import HOOK_FILES
from ruffshift.config.precommit import RUFF_FILE_TYPES, Hook, HookFile
from ruffshift.config.reading import read_text
from ruffshift.config.requirements import guess_package_name
from ruffshift.legacy import TOOLS, flake8_plugins
from ruffshift.legacy.invocation import Calls, Invocation, ruff_arguments
from ruffshift.legacy.tool import Role, Tool
from ruffshift.model import UserError
from ruffshift.paths import join, name_of, parent, within, within_any
from ruffshift.ruff import NOTEBOOKS_SINCE, release
from ruffshift.workspace.tree import Tree

_OTHER_HOOK_FILE = re.compile(r"\.?pre-commit-config[\w.-]*\.ya?ml")
_LISTS_REPOS = re.compile(rb"(?m)^\W{0,4}repos\W? *:")
_CONFIG_FOLDER = re.compile(r"(\.[\w-]+|ci|conf(igs?)?|dev|etc|scripts|tools)(/[\w.-]+)?")
_SET_UP_FILES = (*PROJECT_FILES, *HOOK_FILES, "tox.ini", ".flake8", ".style.yapf", ".isort.cfg")
TASK_RUNNERS = ("make", "just", "tox", "nox", "inv", "invoke", "poe", "task")
_ABOUT_STYLE = re.compile(r"(?<![a-z])(lint|format|fmt|style)", re.I)

# Where ruff's check is one hook for each job: their aliases, in the order that they run in.
FIX, SORT, LINT = "ruff-fix", "ruff-sort", "ruff-lint"
FORMAT_CHECK = "ruff-format-check"  # beside a hook that formats
WARN = "ruff-warn"  # for the rules of a hook that never failed
ALIAS_NAMES = {
    WARN: "ruff warnings",
    FIX: "ruff fix",
    SORT: "ruff sort imports",
    LINT: "ruff lint only",
    FORMAT_CHECK: "ruff check formatting",
}
_JOB_ARGUMENTS = ("select", "extend_select", "ignore", "unfixable", "fix", "config")


def hook_files(tree: Tree) -> list[HookFile]:
    """The config that pre-commit or prek reads, then any others beside it."""
    paths = tree.paths
    names = [name for name in HOOK_FILES if name in paths]
    names += sorted(path for path in paths if "/" not in path and is_hook_file(tree, path))
    texts = {name: read_text(tree.read, name) or "" for name in names}
    return [HookFile(name, text) for name, text in texts.items() if text.strip()]


def is_hook_file(tree: Tree, path: str) -> bool:
    """`pre-commit run --config` takes any name, so one that another file names may be one too."""
    if not path.endswith((".yaml", ".yml", ".toml")):
        return False
    if name_of(path) in HOOK_FILES or _OTHER_HOOK_FILE.fullmatch(name_of(path)):
        return True
    if path.endswith(".toml") or (parent(path) and not _CONFIG_FOLDER.fullmatch(parent(path))):
        return False
    if tree.is_link(path) or not _LISTS_REPOS.search(tree.read(path) or b""):
        return False
    return _is_used_as_hook_file(tree.unedited, path)


@lru_cache(maxsize=16)
def _is_used_as_hook_file(tree: Tree, path: str) -> bool:
    try:
        HookFile(path, read_text(tree.read, path) or "")
    except UserError:
        return False
    name = name_of(path).encode(errors="surrogateescape")
    return any(name in (tree.read(other) or b"") for other in tree.paths if other != path)


def all_hook_files(tree: Tree) -> list[HookFile]:
    """Those at the root, then the project's own in its folders."""
    at_root = hook_files(tree)
    return at_root + [file for file in _in_folders(tree) if not is_off_limits(at_root, file.path)]


def editable_hook_files(tree: Tree) -> list[HookFile]:
    """Less the links in folders, which belong to something else."""
    found = all_hook_files(tree)
    return [file for file in found if "/" not in file.path or not tree.is_link(file.path)]


def excluded_hook_files(tree: Tree) -> list[HookFile]:
    """Those in folders that the root's config keeps every hook out of. They are left alone."""
    at_root = hook_files(tree)
    return [file for file in _in_folders(tree) if is_off_limits(at_root, file.path)]


def _in_folders(tree: Tree) -> list[HookFile]:
    found = []
    for path in sorted(path for path in tree.paths if is_hook_file(tree, path)):
        if not parent(path) or is_someone_elses(tree, path):
            continue
        with suppress(UserError):  # pre-commit could not read it either
            hook_file = HookFile(path, read_text(tree.read, path) or "")
            if _CONFIG_FOLDER.fullmatch(parent(path)):  # it speaks of the root
                found.append(hook_file)
            elif name_of(path) in HOOK_FILES and tree.has_code(parent(path)):
                _limit_to_its_folder(hook_file)
                found.append(hook_file)
    return found


def _limit_to_its_folder(hook_file: HookFile) -> None:
    directory = hook_file.directory = parent(hook_file.path)
    # Pre-commit's paths count from the root, and prek's from the config. Only the first kind
    # has reason to name the folder.
    written = []
    for settings in (hook_file.data, *(hook.settings for hook in hook_file.hooks)):
        for key in ("files", "exclude", "entry", "args"):
            written.append(str(settings.get(key, "")).partition(STAGE_MARK)[0])
    if not re.search(rf"(?<![\w.-]){re.escape(name_of(directory))}(?![\w.-])", " ".join(written)):
        hook_file.base = directory


def main_file(found: Sequence[HookFile]) -> HookFile | None:
    """The one that pre-commit or prek reads at the root."""
    if found and not parent(found[0].path):
        return found[0]
    return None


def find(tree: Tree, found: Sequence[HookFile], commands: Sequence[Invocation]) -> Calls:
    """`commands` are the invocations in other files, and in the hooks' own shell."""
    main = main_file(found)
    tags_of = cache(tree.tags)
    invocations = []
    unread = []
    if main:
        invocations += [_of_ruff(main, hook, tags_of) for hook in main.ruff_hooks]
    in_main = set(filter(None, map(tool_of, main.hooks))) if main else set()
    if any(tool.role is Role.FORMAT for tool in in_main):  # it decides the style
        in_main.update(tool for tool in TOOLS if tool.role is Role.FORMAT)
    for hook_file in found:
        is_a_variant = hook_file is not main and not parent(hook_file.path)
        # An old tool's files include those that earlier stages took from it.
        remove_stage_filters(hook_file)
        for hook in hook_file.hooks:
            tool = tool_of(hook)
            if is_a_variant and tool in in_main:
                continue
            if tool and not is_opaque(hook, tool):
                invocations.append(_of_old_tool(tree, hook_file, hook, tool, tags_of))
            elif tool and _is_unread(tree, hook_file, hook, tool, commands):
                unread.append(_of_old_tool(tree, hook_file, hook, tool, tags_of))
    invocations += [*commands, *unread]
    if main is None:
        return Calls(invocations)
    return Calls(
        invocations,
        shared_filter=main.path_filter(),
        skip_globs=_exclude_globs(main.data),
        runs_from_root=True,
        can_pin_ruff=main.path in HOOK_FILES and gets_ruff_hooks(main, is_main=True),
    )


def gets_ruff_hooks(hook_file: HookFile, is_main: bool) -> bool:
    """Where a hook such as `make lint` does the job, ruff's hooks would do it a second time."""
    if hook_file.ruff_hooks:
        return True
    if any(tool_of(hook) and not is_indirect(hook) for hook in hook_file.hooks):
        return True
    return is_main and not any(map(delegates_style, hook_file.hooks))


def delegates_style(hook: Hook) -> bool:
    """Whether it leaves linting or formatting to shell, a script or a task."""
    if not is_indirect(hook):
        return False
    if tool_of(hook):
        return True
    for program, *words in hook.commands:
        delegates = program in (*TASK_RUNNERS, "bash", "sh") or program.endswith(".sh")
        if delegates and _ABOUT_STYLE.search(" ".join([program, *words, *hook.args])):
            return True
    return False


def scripts_of(tree: Tree, hook_file: HookFile, hook: Hook) -> list[str]:
    """The files that its command line names."""
    paths = []
    for word in " ".join(hook.words).split():
        if re.fullmatch(r"[\w./-]{1,200}", word) and not word.startswith(("/", "..")):
            paths.append(join(hook_file.base, word))
    return [path for path in paths if tree.read(path) is not None]


def _is_unread(
    tree: Tree, hook_file: HookFile, hook: Hook, tool: Tool, commands: Sequence[Invocation]
) -> bool:
    """Whether it runs the tool in a way that none of `commands` shows."""
    if any(call.tool == tool.name and call.path == hook_file.path for call in commands):
        return False
    if hook.program is None or hook.program in TASK_RUNNERS:
        return False
    scripts = b"".join(tree.read(path) or b"" for path in scripts_of(tree, hook_file, hook))
    if b"ruff" in scripts:
        return False
    if tool.name.encode() in scripts:
        return not any(call.tool == tool.name for call in commands)
    return tool.name in hook.words or not scripts


def has_one_job(hook: Hook) -> bool:
    """Whether it is one of the hooks that a migration divided ruff's check into."""
    return (hook.settings.get("alias"), hook.settings.get("name")) in ALIAS_NAMES.items()


def _of_ruff(
    hook_file: HookFile, hook: Hook, tags_of: Callable[[str], Collection[str]]
) -> Invocation:
    words = hook.arguments()
    if has_one_job(hook):  # these divide the config's rules among the hooks, and change none
        words = ruff_arguments(words).without(_JOB_ARGUMENTS)
    file_types = list(RUFF_FILE_TYPES)
    version = hook_file.version(hook)
    if version and release(version) < NOTEBOOKS_SINCE:
        file_types.remove("jupyter")
    return Invocation(
        tool=f"ruff {hook.ruff_step}",
        arguments=ruff_arguments(words),
        path=hook_file.path,
        label=f"the {hook.id} hook",
        is_given=hook_file.file_filter(hook, tags_of, file_types),
        skip_globs=_exclude_globs(hook.settings),
    )


def _of_old_tool(
    tree: Tree,
    hook_file: HookFile,
    hook: Hook,
    tool: Tool,
    tags_of: Callable[[str], Collection[str]],
) -> Invocation:
    words = []
    if not is_opaque(hook, tool):
        words = [_from_root(tree, hook_file, word) for word in hook.arguments()]
    file_types = tool.file_types
    if hook.id.endswith("-jupyter"):
        file_types += ("jupyter",)
    is_given = None
    if hook.settings.get("pass_filenames") is not False:
        is_given = hook_file.file_filter(hook, tags_of, file_types)
    elif hook_file.directory and not Arguments(words, tool.switches, tool.aliases).values(None):
        words.append(hook_file.directory)
    own_plugin = flake8_plugins.among([hook.id])  # its hook runs flake8, and has its version
    packages = None  # a local hook that lists none runs in the project's environment
    if hook.requirements or not hook.is_local:
        packages = [guess_package_name(requirement) for requirement in hook.requirements]
        packages += own_plugin
    return Invocation(
        tool=tool.name,
        arguments=Arguments(words, tool.switches, tool.aliases),
        path=hook_file.path,
        label=f"the {hook.id} hook",
        is_given=is_given,
        directory=hook_file.base or None,
        skip_globs=[join(hook_file.base, glob) for glob in _exclude_globs(hook.settings)],
        file_types=file_types,
        version=None if own_plugin else hook_file.version(hook),
        packages=packages,
        has_default_arguments="args" not in hook.settings,
        is_opaque=is_opaque(hook, tool),
    )


def _from_root(tree: Tree, hook_file: HookFile, word: str) -> str:
    """An argument that names a file or a folder, as it would be written at the root."""
    if not hook_file.base:
        return word
    option, equals, value = word.rpartition("=")
    path = join(hook_file.base, value)
    if value and any(within(each, path) for each in tree.paths):
        return f"{option}{equals}{path}"
    return word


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
            if tool.is_called(name) or (name in tool.other_hooks and not hook.is_local):
                return tool
    return None


def is_opaque(hook: Hook, tool: Tool) -> bool:
    """It runs the tool from a script, or among other commands."""
    return hook.is_local and not tool.is_called(hook.program)


def is_indirect(hook: Hook) -> bool:
    """A local hook that is anything but one run of an old tool, or of ruff."""
    if not hook.is_local or hook.ruff_step:
        return False
    tool = tool_of(hook)
    return tool is None or is_opaque(hook, tool)


def is_off_limits(hook_files: Sequence[HookFile], path: str) -> bool:
    """A file in a directory that every hook is told to skip is someone else's."""
    main = main_file(hook_files)
    if main is None or "/" not in path:
        return False
    if "files" in main.data:  # that picks the code, and says nothing of other files
        return False
    return not main.path_filter()(path)


def is_left_alone(tree: Tree, path: str) -> bool:
    """Whether the commands in a file are not the project's own. `tree` must not change."""
    return within_any(path, _excluded_projects(tree)) or is_someone_elses(tree, path)


@lru_cache(maxsize=1)
def _excluded_projects(tree: Tree) -> set[str]:
    """The folders that every hook skips, and that have a set-up of their own.

    Many projects keep their hooks out of `scripts` or `docs`, and those commands do have to move.
    """
    set_ups = [path for path in tree.paths if parent(path) and name_of(path) in _SET_UP_FILES]
    at_root = hook_files(tree) if set_ups else []
    found = set()
    for path in set_ups:
        # A pattern may be meant for the one file.
        if is_off_limits(at_root, path) and is_off_limits(at_root, join(parent(path), "a.py")):
            found.add(parent(path))
    return found


def ci_skip(hook_file: HookFile) -> list[str]:
    """The hooks that pre-commit.ci leaves out."""
    ci = hook_file.data.get("ci")
    if not isinstance(ci, dict) or not isinstance(ci.get("skip"), list):
        return []
    return [str(name) for name in ci["skip"]]
