"""Everything that a migration leaves for a person."""

from collections.abc import Iterator, Mapping

from ruffshift.model import Todo
from ruffshift.plan import mentions, neighbours
from ruffshift.plan.migration import Plan
from ruffshift.reformat.proof import History
from ruffshift.ruff import Ruff
from ruffshift.workspace.sandbox import Sandbox


def find(sandbox: Sandbox, ruff: Ruff, plan: Plan, histories: Mapping[str, History]) -> list[Todo]:
    """One to a line, and first those that will now fail."""
    root = sandbox.configs.for_directory("")
    assert root is not None
    gone = [] if plan.stages_done else [name for name in plan.replaced if name not in plan.kept]
    todos: dict[tuple[str, int | None], Todo] = {}
    for todo in (
        *plan.todos,
        *_side_effects(sandbox, plan),
        *neighbours.respelled_markers(sandbox, plan.hook_files, histories),
        *neighbours.pylint_conflicts(sandbox, root, plan.hook_files),
        *mentions.find(sandbox, gone, ruff),
    ):
        todos.setdefault((todo.path, todo.row), todo)
    return sorted(todos.values(), key=lambda todo: not todo.urgent)


def _side_effects(sandbox: Sandbox, plan: Plan) -> Iterator[Todo]:
    is_new = "pyproject.toml" not in sandbox.original.paths and sandbox.read("pyproject.toml")
    if is_new and "setup.py" in sandbox.original.paths:
        advice = (
            "is new, so older pips now build in isolation too; if setup.py imports a dependency"
        )
        yield Todo("pyproject.toml", None, advice, "pip install --no-build-isolation")
    if plan.stages_done and not plan.hook_files:
        advice = "now belongs to ruff: exclude it wherever you run the old tools"
        yield from (Todo(directory, None, advice, urgent=True) for directory in plan.stages_done)
