"""What `status` promises, `unignore` does, in a clone that has no note of earlier runs."""

import shlex
import sys

import pytest

from tests.support import NEWEST, OLDEST, Project, hook, hooks

WORDS = "the parcel leaves the warehouse today " * 3 + "again"
CONFIG = """\
[tool.ruff]
target-version = "py311"
lint.select = ["B", "E", "F", "SIM", "UP006"]
"""


def efforts(status):
    return {r["code"]: (r["safe"], r["unsafe"], r["by_hand"]) for r in status["rules"]}


def fresh_clone(project, path):
    project.commit().git("clone", "-q", ".", path)
    return Project(path)


def test_each_promise_is_kept(in_debt, tmp_path):
    project = in_debt(
        {
            "pyproject.toml": CONFIG,
            "string.py": f'print(\r\n    "{WORDS}"\r\n)\r\n'.encode(),
            "comment.py": f"# {WORDS}.\n",
            "docstring.py": f'"""Ships.\n\nOne day {WORDS}.\n"""\n',
            "word.py": f'x = {{\n    "key": "{"one.long.word." * 8}",\n}}\n',
            "block.py": f"x = '''\n\"{WORDS}\n'''\n",
            "unformatted.py": f"# {WORDS}.\nx = ( 1 )\n",
            "generated.py": "# @generated\nprint( not 1 in [1] )\n",
            "plain.py": "print(not 1 in [1])\n",
            "orphan.py": "\ufefffrom typing import List\n\nx: List[int] = []\n",
            "adds.py": "try:\n    pass\nexcept OSError:\n    assert False\n",
            "orm.py": "print(print.public == False)\n",
        }
    )
    assert efforts(project.json("status")) == {
        "E501": (2, 1, 3),
        "E713": (1, 0, 1),
        "UP006": (0, 1, 0),
        "B011": (0, 0, 1),
        "E712": (0, 0, 1),
    }
    word = project.read("word.py")
    report = project.json("unignore")
    assert report["cleared"] == 3
    assert "--unsafe-fixes --verify pytest" in report["next"]
    reasons = {left["path"]: left["message"] for left in report["left"]}
    assert reasons["adds.py"] == "its fix would add B904"
    assert reasons["generated.py"] == "it is generated"
    assert not reasons["orm.py"].startswith("Avoid")

    clone = fresh_clone(project, tmp_path / "second")
    status = clone.json("status")
    assert status["next_step"]["command"] == report["next"]
    assert "unsafe" in status["next_step"]["effect"]
    check = f"{shlex.quote(sys.executable)} orphan.py"
    step = clone.json("unignore", "--unsafe-fixes", "--max-files", "1", "--verify", check)
    assert (step["cleared"], shlex.split(step["next"])[-1]) == (1, check)
    assert clone.json("unignore", "--unsafe-fixes", "--rule", "UP,B,E5")["cleared"] == 1
    assert clone.read("word.py") == word

    status = fresh_clone(clone, tmp_path / "third").json("status")
    assert not any(safe or unsafe for safe, unsafe, _ in efforts(status).values())
    assert status["next_step"] is None


def test_a_step_that_only_a_guard_refuses_is_not_advised(in_debt):
    def patch(path, line):
        return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{line}+pass\n"

    comment, comparison = f"# {WORDS}.\n", "print(not 1 in [1])\n"
    project = in_debt(
        {
            "a.py": comment,
            "b.py": comparison,
            "c.py": comparison,
            "d.py": "import os\n",
            "all.patch": patch("a.py", comment)
            + patch("b.py", comparison)
            + patch("c.py", comparison),
        }
    )
    before = project.snapshot()
    status = project.json("status")
    assert efforts(status) == {"E501": (0, 0, 1), "E713": (0, 0, 2), "F401": (0, 1, 0)}
    assert "--rule F401 --unsafe-fixes" in status["next_step"]["command"]
    assert project.snapshot() == before


@pytest.mark.parametrize(("line", "rule"), [(f"# {WORDS}.", "E501"), ("a." * 50 + "b", "E713")])
def test_migrate_advises_the_step_that_status_does(project, line, rule):
    code = f"{line}\nprint(not 1 in [1], print == None)\n{line}\n"
    config = {".flake8": "[flake8]\nmax-line-length = 88\nextend-ignore = F821\n"}
    report = project.commit(hooks("black", "flake8") | config | {"a.py": code}).migrate()
    assert report["next"] == f"ruffshift unignore --rule {rule}"
    assert project.json("status")["next_step"]["command"] == report["next"]


def test_pins_that_drifted_come_first_even_if_ruff_refuses_to_start(in_debt):
    config = f'[tool.ruff]\nrequired-version = "=={NEWEST}"\n'
    files = hooks(hook("ruff-check", rev=f"v{NEWEST}")) | {"a.py": "import os\n"}
    project = in_debt(files | {"pyproject.toml": config})
    assert project.json("status")["pin_drift"] is None

    status = project.write({"requirements-dev.txt": f"ruff=={OLDEST}\n"}).json("status")
    assert {"path": "requirements-dev.txt", "row": 1, "wanted": OLDEST} in status["pin_drift"][
        "pins"
    ]
    assert (status["next_step"]["command"], status["count_error"]) == ("ruffshift ignore", None)

    project.write({"pyproject.toml": project.read("pyproject.toml").replace(NEWEST, OLDEST)})
    output = project.ruffshift("status").stdout
    assert "1 violation parked in 1 file; they could not be counted again" in output
    assert f"pyproject.toml  {OLDEST}" in output
    assert f"ruffshift ignore   moves every pin to {NEWEST}" in output


def test_eject_is_mentioned_only_while_there_is_a_hook_to_remove(project):
    assert "eject" not in project.commit({"a.py": "x = 1\n"}).ruffshift("status").stdout
    config = "repos:\n  - repo: ../ruffshift\n    rev: v1\n    hooks: [{id: ruffshift-check}]\n"
    project.write({".pre-commit-config.yaml": config})
    assert "ruffshift eject" in project.ruffshift("status").stdout
