"""Lock files."""

from collections.abc import Callable, Collection

from ruffshift.callers.package_changes import PackageChanges
from ruffshift.model import Todo
from ruffshift.paths import join, parent
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Tree

_LOCKS = {
    "uv.lock": "uv lock",
    "poetry.lock": "poetry lock",
    "pdm.lock": "pdm lock",
    "Pipfile.lock": "pipenv lock",
}


def holds_another_ruff(tree: Tree, path: str, version: str) -> bool:
    return False


def update(
    sandbox: Sandbox,
    changed: Collection[str],
    changes: PackageChanges,
    may_edit: Callable[[str], bool],
) -> list[Todo]:
    todos = []
    for path in sorted(changed):
        for name, command in _LOCKS.items():
            lock = join(parent(path), name)
            if path.endswith(("pyproject.toml", "Pipfile")) and sandbox.read(lock):
                todos.append(Todo(lock, None, "is out of date", command, urgent=True))
    return todos
