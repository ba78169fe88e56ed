"""`--verify CMD --bisect` finds the files whose change fails the check, and leaves those alone."""

import sys
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.commands.bisect import run_verified
from ruffshift.debt.entries import HELD
from ruffshift.model import no_progress
from ruffshift.workspace.verify import Verification
from tests.support import YAPF_AND_ISORT

UNTIDY = "import sys\nimport os\nprint( os, sys )\n"
ON_LINE_3 = "import sys\nimport os\nassert os and sys._getframe().f_lineno == 3\n"
PYTHON = f'"{sys.executable}"'


def test_migrate_leaves_the_file_at_fault_and_later_commands_do_too(project):
    files = {f"app/m{number}.py": UNTIDY for number in range(3)}
    project.commit(YAPF_AND_ISORT | files | {"app/lines.py": ON_LINE_3})
    check = f"{PYTHON} app/lines.py"
    assert "Add --bisect" in project.ruffshift("migrate", "--verify", check, expect=1).stdout

    # The check can include the lint, since each trial is a whole migration.
    check += f" && {{ test ! -e pyproject.toml || {PYTHON} -m ruff format --check; }}"
    done = project.ruffshift("migrate", "--verify", check, "--bisect")
    assert "With 1 file left alone, the check passes." in done.stderr
    assert f"app/lines.py  not reformatted: {HELD}" in done.stdout
    assert project.read("app/lines.py") == ON_LINE_3
    assert not any(project.read(name) == UNTIDY for name in files)
    assert project.settings()["format"]["exclude"] == ["app/lines.py"]
    assert project.read("pyproject.toml").count(HELD) == 2
    assert project.git("status", "--porcelain") == ""
    project.assert_green()

    assert project.json("status")["rules"][0]["by_hand"] == 1
    assert project.json("unignore", "--unsafe-fixes")["left"][0]["message"] == HELD
    assert project.read("app/lines.py") == ON_LINE_3


def test_a_fault_outside_the_code_changes_nothing(project):
    project.commit(YAPF_AND_ISORT | {"a.py": UNTIDY})
    before = project.snapshot()
    check = "test ! -e pyproject.toml"
    done = project.ruffshift("migrate", "--verify", check, "--bisect", expect=1)
    assert "still fails with the Python files left alone" in done.stdout
    assert project.snapshot() == before


def test_a_check_that_writes_a_tracked_file_is_named_as_the_cause(project):
    project.commit(YAPF_AND_ISORT | {"a.py": UNTIDY, "copy.txt": UNTIDY})
    check = "cp a.py copy.txt; grep -qF '( os' a.py"
    done = project.ruffshift("migrate", "--verify", check, "--bisect", expect=2)
    assert "copy.txt: changed while the check ran" in done.stderr
    assert project.read("a.py") == UNTIDY


@pytest.mark.parametrize("command", ["migrate", "unignore"])
def test_bisect_needs_a_check(project, command):
    assert "--verify" in project.commit(YAPF_AND_ISORT).refusal(command, "--bisect")


def test_unignore_keeps_the_file_at_fault_parked(project):
    needed = 'import os\n\nprint((lambda: 0).__globals__["o" + "s"])\n'
    files = {"ruff.toml": 'lint.select = ["F"]\n', "a.py": "import os\n", "b.py": needed}
    project.commit(files).ruffshift("ignore")
    before = project.commit().snapshot()
    options = ["unignore", "--unsafe-fixes", "--commit", "--verify", f"{PYTHON} b.py 2>/dev/null"]
    assert not project.json(*options, expect=1)["verify"]["passed_after"]
    assert project.snapshot() == before

    report = project.json(*options, "--bisect")
    assert (report["held"], report["cleared"], report["next"]) == (["b.py"], 1, None)
    assert (project.read("a.py"), project.read("b.py")) == ("", needed)
    assert f"# ruffshift: F401=1  # {HELD}" in project.read("ruff.toml")
    assert project.git("status", "--porcelain") == ""
    project.assert_green()


class Outcome(NamedTuple):
    verification: Verification
    changed_code: list[str]
    left_alone: set[str]


def search(files, fails, output=""):
    """The last outcome, and every run's check."""
    checks = []

    def attempt(check, left_alone):
        checks.append(check)
        verification = Verification("check", True, not fails(set(left_alone)), output)
        return Outcome(verification, files, set(left_alone))

    return run_verified(attempt, "check", True, no_progress), checks


FILES = [f"pkg/m{number:03}.py" for number in range(256)]
SOME_FILES = st.sets(st.sampled_from(FILES), max_size=5)


@given(SOME_FILES, SOME_FILES)
def test_the_search_finds_exactly_the_files_at_fault(at_fault, named):
    outcome, checks = search(FILES, lambda left: not at_fault <= left, " ".join(named))
    assert outcome.left_alone == at_fault
    assert outcome.verification.passed_after
    assert not checks[-1].is_trial
    assert len(checks) <= 3 + 10 * len(at_fault)


def test_a_file_that_the_output_names_is_tried_first():
    outcome, checks = search(FILES, lambda left: FILES[200] not in left, f"/x/{FILES[200]}:3")
    assert (outcome.left_alone, len(checks)) == ({FILES[200]}, 4)


def test_a_check_that_fails_once_puts_the_blame_on_no_file():
    answers = iter([True])
    outcome, _ = search(FILES, lambda left: next(answers, False))
    assert (outcome.left_alone, outcome.verification.passed_after) == (set(), True)
