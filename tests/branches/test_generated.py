"""Random edits on both sides, against what git does with them when there is no reformat.

Each file is a history of its own, so that one migration serves them all.
"""

import random
import re

import pytest

from ruffshift.reformat import ast_compare
from tests.branches.story import FILES, migrate, on, ruffshift

HISTORIES = 60
MODULES = ["sys", "json", "os", "abc", "re", "io", "math", "enum"]


def word(dice):
    return f"w{dice.randrange(10 ** dice.choice([4, 4, 12]))}"


def new_call(dice):
    return [word(dice) for _ in range(dice.randint(2, 5))]


def edited(dice, imports, calls, spare_import):
    imports, calls = list(imports), [list(call) for call in calls]
    for _ in range(dice.randint(1, 2)):
        call = dice.choice(calls)
        kind = dice.choice(["word", "word", "item", "no item", "call", "no call", "import"])
        if kind == "word":
            call[dice.randrange(1, len(call))] = word(dice)
        elif kind == "item":
            call.insert(dice.randint(1, len(call)), word(dice))
        elif kind == "no item" and len(call) > 2:
            del call[dice.randrange(1, len(call))]
        elif kind == "call":
            calls.insert(dice.randint(0, len(calls)), new_call(dice))
        elif kind == "no call":
            calls.remove(call)
        elif spare_import in imports or dice.random() < 0.5:
            imports.remove(dice.choice(imports))
        else:
            imports.insert(dice.randint(0, len(imports)), spare_import)
    return imports, calls


def in_yapfs_style(imports, calls):
    lines = [f"import {module}" for module in imports] + ["", "", "def run(shop):"]
    for name, *items in calls:
        start = f"    shop.{name}("
        gap = ",\n" + " " * len(start)
        lines.append(f"{start}{gap.join(map(repr, items))})")
    return "\n".join(lines) + "\n"


def statements(text):
    return set(re.findall(r"import \w+|shop\.[^)]*\)", text))


@pytest.fixture
def histories(project):
    """`stable` has an edit in the old style and `main` one in the new. Returns git's merges."""
    base, stable, main = {}, {}, {}
    for seed in range(HISTORIES):
        dice = random.Random(seed)
        *imports, one, other = dice.sample(MODULES, 7)
        calls = [new_call(dice) for _ in range(5)]
        path = f"shop/m{seed}.py"
        base[path] = in_yapfs_style(imports, calls)
        stable[path] = in_yapfs_style(*edited(dice, imports, calls, one))
        main[path] = in_yapfs_style(*edited(dice, imports, calls, other))
    project.commit(FILES | base, "Start")
    on(project, "plain").commit(main)
    on(on(project, "main"), "stable").commit(stable, "Fix on stable")
    merge = project.git("merge-tree", "--write-tree", "--name-only", "plain", "stable", expect=1)
    tree, *conflicts = merge.partition("\n\n")[0].splitlines()
    migrate(project).write(main).ruff("check", "--select=I", "--fix", "shop")
    project.ruff("format", "shop")
    project.commit(message="Fix on main")
    return {path: project.git("show", f"{tree}:{path}") for path in base if path not in conflicts}


@pytest.mark.parametrize(
    ("branch", "command", "other"),
    [
        ("stable", "cherry-pick", "main"),
        ("main", "cherry-pick", "stable"),
        ("main", "merge", "stable"),
        ("stable", "merge", "main"),
        ("stable", "rebase", "main"),
    ],
)
def test_what_git_would_have_merged_is_merged(project, histories, branch, command, other):
    ruffshift(on(project, branch), command, other, expect=1)
    is_backport = (branch, command) == ("stable", "cherry-pick")

    conflicts = project.git("diff", "--name-only", "--diff-filter=U").split()
    assert len(histories) > HISTORIES / 2
    assert [path for path in conflicts if path in histories] == []
    for path, meant in histories.items():
        assert ast_compare.compare(path, meant, project.read(path)) == ast_compare.SAME, path
        if is_backport:
            untouched = statements(meant) & statements(project.git("show", f"stable:{path}"))
            assert untouched <= statements(project.read(path)), path
