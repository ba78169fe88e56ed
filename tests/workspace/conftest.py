"""For each command that writes: a repository in which it has something to write."""

import os
from pathlib import Path

import pytest

from tests.branches.story import migrate, on, ruffshift
from tests.support import hooks

OLD_STYLE = hooks("yapf") | {".style.yapf": "[style]\n", "pkg/a.py": "x = ( 1 )\n"}
ON_RUFF = {
    "pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\n',
    "pkg/a.py": 'x = f"plain"\n',
}
TERNARY = (
    "def f(condition):\n    value = first_long_function_name(condition, 1000000) "
    "if condition else second_long_function_name(condition, 2000000)\n    return value\n"
)


def in_debt(project):
    ruffshift(project.commit(ON_RUFF), "ignore")
    return project.commit()


def behind_the_reformat(project, conflicts):
    on(project.commit(OLD_STYLE), "topic").commit({"pkg/a.py": "x = ( 2 )\n"}, "Two")
    migrate(project).commit({"new/dir/b.txt": "b\n"})
    if conflicts:
        project.commit({"pkg/a.py": "x = 3\n"})
    return on(project, "topic")


def before_a_backport(project, conflicts):
    on(behind_the_reformat(project, False), "main").commit({"pkg/c.py": "y = 1\n"})
    project.commit({"pkg/a.py" if conflicts else "pkg/c.py": "x = 3\n"})
    return on(project, "topic")


def with_open_branches(project):
    behind_the_reformat(project, False).git("branch", "second")
    return on(project, "main")


WRITERS = {
    "migrate": (lambda p: p.commit(OLD_STYLE), ["migrate"], 0),
    "ignore": (lambda p: p.commit(ON_RUFF), ["ignore"], 0),
    "ignore --commit": (lambda p: p.commit(ON_RUFF), ["ignore", "--commit"], 0),
    "eject": (in_debt, ["eject"], 0),
    "unignore": (in_debt, ["unignore"], 0),
    "unignore --commit": (in_debt, ["unignore", "--commit"], 0),
    "check": (lambda p: in_debt(p).write({"pkg/a.py": "x = 1\n"}), ["check"], 1),
    "ternaries": (lambda p: p.commit({"pkg/a.py": TERNARY, "b.py": TERNARY}), ["ternaries"], 1),
    "rebase": (lambda p: behind_the_reformat(p, False), ["rebase", "main"], 0),
    "merge": (lambda p: behind_the_reformat(p, False), ["merge", "main"], 0),
    "branches --update": (with_open_branches, ["branches", "--update"], 0),
    "cherry-pick": (lambda p: before_a_backport(p, False), ["cherry-pick", "main~2..main"], 0),
    "pick, stopped": (lambda p: before_a_backport(p, True), ["cherry-pick", "main~2..main"], 1),
    "rebase, stopped": (lambda p: behind_the_reformat(p, True), ["rebase", "main"], 1),
    "merge, stopped": (lambda p: behind_the_reformat(p, True), ["merge", "main"], 1),
}


@pytest.fixture(params=WRITERS)
def writer(request, project):
    """The arguments of a command that will write in `project`, and its exit code if it does."""
    prepare, arguments, exit_code = WRITERS[request.param]
    prepare(project)
    return arguments, exit_code


def fault_env(tmp_path, kind, step, **more):
    path = [str(Path(__file__).parent / "faults"), os.environ.get("PYTHONPATH")]
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, path)),
        "FAULT": kind,
        "FAULT_STEP": str(step),
        "FAULT_LOG": str(tmp_path / "fault"),
        **more,
    }


def state(project):
    """Every file and folder, the index, the refs, and git's locks and notes on an operation."""
    found = {}
    for folder, inner, names in os.walk(project.path):
        for name in [*inner, *names]:
            path = Path(folder, name)
            key = path.relative_to(project.path).as_posix()
            if key.startswith((".git/objects", ".git/logs", ".git/ruffshift-", ".git/hooks")):
                continue
            if key != ".git/index":
                found[key] = path.lstat().st_mode, path.is_file() and path.read_bytes()
    return found, project.git("ls-files", "--stage", "-v")
