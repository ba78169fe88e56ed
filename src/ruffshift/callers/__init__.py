"""The files that run, install or name the old tools."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial

from ruffshift.callers import files, headings, mentions, neighbours, runs, staying_linters
from ruffshift.callers.changes import CallerChanges, RewrittenCallers
from ruffshift.callers.hooks import hook_entries, hook_jobs, precommit, precommit_edit
from ruffshift.callers.kinds import dockerfile
from ruffshift.callers.ownership import is_someone_elses, own_tools
from ruffshift.callers.packages import dependencies, listings, package_changes, ruff_pins
from ruffshift.config.precommit import HookFile
from ruffshift.config.reading import text_of
from ruffshift.legacy.invocation import Calls
from ruffshift.model import Todo
from ruffshift.reformat.proof import History
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree


def find(tree: Tree) -> Calls:
    hook_files = precommit.all_hook_files(tree)
    commands = [hook_entries.with_hooks_files(tree, hook_files, each) for each in files.find(tree)]
    calls = precommit.find(tree, hook_files, commands)
    packages = dependencies.names(tree) | hook_entries.packages(hook_files)

    @cache  # it searches every file, and a team with flake8 or ruff seldom needs the answer
    def other_linters() -> list[str]:
        found = staying_linters.others(tree, hook_files)
        if calls.invocations or found:
            return found
        return staying_linters.set_up(tree, packages)

    pin = ruff_pins.find(tree)
    return replace(
        calls,
        invocations=runs.without_needless_guesses(calls.invocations),
        packages=packages,
        other_linters=other_linters,
        ruff_commands=staying_linters.ruff_commands(tree),
        ruff_version=pin.version if pin else None,
        is_someone_elses=partial(is_someone_elses, tree),
        developed_with=partial(listings.developed_with, tree),
        version_of=partial(listings.version, tree),
    )


def rewrite(sandbox: Sandbox, changes: CallerChanges) -> RewrittenCallers:
    """Make them run and install ruff, in place of the old tools."""
    with headings.kept_true(sandbox, changes.tools):
        return _rewrite(sandbox, changes)


def _rewrite(sandbox: Sandbox, changes: CallerChanges) -> RewrittenCallers:
    # The hooks go first, since commands name them.
    hook_files = precommit.editable_hook_files(sandbox)
    named = _named_hooks(sandbox.original, hook_files)
    settings, hook_ids = precommit_edit.rewrite(hook_files, changes, named)
    for hook_file in hook_files:
        settings += neighbours.make_hooks_agree(sandbox, hook_file)
        sandbox.write(hook_file.path, hook_file.text)
    settings += ruff_pins.version_jump(sandbox.original, changes.ruff)
    run_unseen = changes.still_needed
    changes = replace(changes, hook_ids=hook_ids)

    # What stays of the runs decides what must still be installed.
    caller_files = files.caller_files(sandbox.original, hook_ids.changed)
    caller_files = [file for file in caller_files if file.path not in changes.symlinks]
    commands = files.rewrite_runs(sandbox, caller_files, changes)
    unread = mentions.tools_run_unread(sandbox, changes)
    changes = replace(
        commands.changes,
        now_run_ruff={*commands.changes.now_run_ruff, *unread},
        still_needed={*commands.changes.still_needed, *unread},
    )
    packages = package_changes.decide(sandbox.original, changes)
    pin = ruff_pins.find(sandbox.original)
    if pin and not pin.is_exact and not hook_files:  # nothing else would say which one is at work
        packages = packages._replace(must_pin=True)
    left = commands.left + files.rewrite_others(sandbox, caller_files, changes, packages)

    todos: list[Todo] = []
    hook_files = precommit.editable_hook_files(sandbox)
    for hook_file in hook_files:
        hook_entries.swap_dependencies(sandbox, hook_file, changes, own_tools(sandbox.original))
        hook_entries.drop_retired_plugins(hook_file, changes)
        sandbox.write(hook_file.path, hook_file.text)
        todos += hook_entries.unread(hook_file, run_unseen)

    def may_edit(path: str) -> bool:
        if path in changes.symlinks or is_someone_elses(sandbox, path):
            return False
        return not precommit.is_off_limits(hook_files, path)

    if changes.stages_done is None:
        todos += dependencies.swap(sandbox, packages, may_edit)
    directories = {run.command.directory for run in commands.rewritten if run.needs_force_exclude}
    return RewrittenCallers(settings, left, todos, hook_files, changes, directories)


def _named_hooks(tree: Tree, hook_files: Iterable[HookFile]) -> hook_jobs.NamedHooks:
    names = set()
    for hook_file in hook_files:
        for hook in filter(precommit.tool_of, hook_file.hooks):
            names.update(hook_jobs.names_of(hook))
    if not names:
        return hook_jobs.NamedHooks((), ())
    return files.named_hooks(tree, names)


def leftovers(
    sandbox: Sandbox,
    rewritten: RewrittenCallers,
    histories: Mapping[str, History],
) -> list[Todo]:
    """What is left for a person. It comes after the reformat, so that its rows are final."""
    changes = rewritten.changes
    todos = [
        left.moved_to(text_of(sandbox.read, left.todo.path)) for left in rewritten.left_commands
    ]
    todos += rewritten.todos
    if not rewritten.hook_files:
        advice = "now belongs to ruff: exclude it wherever you run the old tools"
        todos += [Todo(path, None, advice, urgent=True) for path in changes.stages_done or ()]
    todos += dockerfile.uncopied_configs(sandbox, changes.now_run_ruff)
    todos += neighbours.excluded_hooks(sandbox)
    todos += neighbours.toml_formatters(sandbox, rewritten.hook_files)
    todos += neighbours.pylint_conflicts(sandbox, rewritten.hook_files, histories)
    if changes.stages_done is None:
        todos += neighbours.outside_workflows(sandbox)
        todos += mentions.find(sandbox, changes, todos)
    return todos


def ranked(todos: Iterable[Todo]) -> list[Todo]:
    """One for each line of a file and each tool that it runs, and first those that will fail."""
    kept = []
    tools_on_line: dict[tuple[str, int | None], set[str]] = {}
    for todo in todos:
        line = todo.path, todo.row
        if line not in tools_on_line or not tools_on_line[line].issuperset(todo.tools):
            kept.append(todo)
        tools_on_line.setdefault(line, set()).update(todo.tools)
    return sorted(kept, key=lambda todo: not todo.urgent)
