"""status, unignore and ignore."""

import pytest

from tests.support import NEWEST, OLDEST, hook, hooks

COMPARISON = "x = 1\nprint(not x in [1])\n"  # E713, with a safe fix
UNUSED = "import os\n"  # F401
UNDEFINED = "print(nothing)\n"  # F821, with no fix
BRANCHES = "def f(a):\n    if a:\n        b = 1\n    else:\n        b = 2\n    return b\n"  # SIM108, unsafe
FILES = {
    "a/one.py": COMPARISON,
    "a/two.py": UNUSED + "\n" + UNDEFINED,
    "b/three.py": BRANCHES,
    "b/four.py": COMPARISON,
}


def test_status_shows_the_debt_and_the_next_step(in_debt):
    project = in_debt(FILES)
    status = project.json("status")
    efforts = {
        rule["code"]: (rule["safe"], rule["unsafe"], rule["by_hand"]) for rule in status["rules"]
    }
    assert efforts == {"E713": (2, 0, 0), "F401": (0, 1, 0), "F821": (0, 0, 1), "SIM108": (0, 1, 0)}
    assert status["directories"] == {"a": 3, "b": 2}
    text = project.ruffshift("status").stdout
    assert "5 violations parked in 4 files" in text
    assert "█" in text
    assert "Next  ruffshift unignore --rule E713" in text


def test_status_shows_stale_entries_and_writes_nothing(in_debt):
    project = in_debt(FILES).write({"a/one.py": "", "b/four.py": None})
    before = project.snapshot()
    status = project.json("status")
    assert [entry["path"] for entry in status["stale"]] == ["a/one.py", "b/four.py"]
    assert status["next_step"]["command"] == "ruffshift check"
    assert project.snapshot() == before


def test_following_the_next_step_ends_with_only_work_for_a_person(in_debt):
    unbreakable = f'TEXT = """\n{"word " * 30}end\n"""\n'
    project = in_debt(
        FILES
        | {
            "c.py": unbreakable,
            "d.py": "from math import sqrt\nfrom cmath import sqrt  # noqa: F811\n\nsqrt(1)\n",
        }
    )
    for _ in range(10):
        step = project.json("status")["next_step"]
        if step is None:
            break
        project.ruffshift(*step["command"].split()[1:])
        project.assert_green()
    assert project.parked() == {"a/two.py": {"F821": 1}, "c.py": {"E501": 1}, "d.py": {"I001": 1}}
    assert step is None


def test_unignore_applies_safe_fixes_and_lists_the_rest(in_debt):
    project = in_debt(FILES)
    output = project.ruffshift("unignore").stdout
    assert project.parked() == {"a/two.py": {"F401": 1, "F821": 1}, "b/three.py": {"SIM108": 1}}
    assert project.git("diff", "--name-only").split() == ["a/one.py", "b/four.py", "pyproject.toml"]
    assert "a/two.py:3  F821 Undefined name `nothing`" in output
    project.assert_green()


def test_steps_are_chosen_by_rule_path_and_size(in_debt):
    project = in_debt(FILES)

    def touched(*arguments, **options):
        return project.json("unignore", "--dry-run", *arguments, **options)["changed_files"][:-1]

    before = project.snapshot()
    assert touched("--rule", "sim", "--unsafe-fixes") == ["b/three.py"]
    assert touched(".", "--unsafe-fixes", cwd="a") == ["a/one.py", "a/two.py"]
    assert touched("--max-files", "1") == ["a/one.py"]
    assert project.snapshot() == before
    assert "no such file" in project.refusal("unignore", "nowhere")


def test_one_commit_per_rule_and_each_is_green(in_debt):
    project = in_debt(FILES).write({"notes.txt": "mine"})
    project.git("add", "notes.txt")
    project.ruffshift("unignore", "--unsafe-fixes", "--commit")
    subjects = project.git("log", "-3", "--reverse", "--format=%s").splitlines()
    assert subjects == ["Fix E713 in 2 files", "Fix F401 in 1 file", "Fix SIM108 in 1 file"]
    assert project.git("status", "--porcelain") == "A  notes.txt"
    for commit in project.git("rev-list", "-3", "HEAD").split():
        project.git("checkout", "-q", commit)
        project.assert_green()
        project.ruffshift("check")


def test_uncommitted_work_is_kept_and_never_committed(in_debt):
    project = in_debt(FILES).write({"a/one.py": f"# mine\n{COMPARISON}"})
    assert "a/one.py: has uncommitted changes" in project.refusal("unignore", "--commit")
    project.ruffshift("unignore")
    assert project.read("a/one.py") == "# mine\nx = 1\nprint(x not in [1])\n"


def test_the_teams_entries_and_unformatted_code_stay(in_debt):
    config = '[tool.ruff.lint]\nselect = ["E", "F"]\n[tool.ruff.lint.per-file-ignores]\n"./a.py" = ["F401"]\n'
    project = in_debt({"pyproject.toml": config, "a.py": f"{UNUSED}y = ( 1 )\n{COMPARISON}"})
    project.ruffshift("unignore", "--unsafe-fixes")
    assert project.read("pyproject.toml") == config
    assert project.read("a.py").startswith(f"{UNUSED}y = ( 1 )\n")


def test_a_fix_that_would_add_a_violation_is_not_applied(in_debt):
    # Without `List`, its import is unused, and deleting an import is not safe.
    config = '[tool.ruff]\ntarget-version = "py311"\nlint.select = ["F", "UP006"]\n'
    project = in_debt(
        {"pyproject.toml": config, "a.py": "from typing import List\n\nx: List[int] = []\n"}
    )
    assert "its fix would add F401" in project.ruffshift("unignore").stdout
    project.ruffshift("unignore", "--unsafe-fixes")
    assert (project.read("a.py"), project.parked()) == ("x: list[int] = []\n", {})


def test_long_lines_are_cleared_last_with_the_tree_unchanged(in_debt):
    project = in_debt({"a.py": f'{BRANCHES}\n\nprint(\n    "{"word " * 18}end"\n)\n'})
    report = project.json("unignore", "--unsafe-fixes")
    assert [(rule["code"], rule["proof"]["same"]) for rule in report["rules"]] == [
        ("SIM108", 0),
        ("E501", 1),
    ]
    assert project.parked() == {}
    project.assert_green()


def test_ignore_turns_on_rules_in_every_config_and_changes_no_code(in_debt):
    project = in_debt(
        hooks(hook("ruff-format", rev=f"v{NEWEST}"))
        | {
            "a.py": "print(1)\n",
            "sub/b.py": "print(1)\n",
            "sub/ruff.toml": 'lint.ignore = ["T201"]\n',
        }
    )
    before = project.snapshot()
    assert (
        "2 more (T201 2)"
        in project.ruffshift("ignore", "--extend-select", "T201,COM", "--dry-run").stdout
    )
    assert project.snapshot() == before
    assert "COM812" in project.ruffshift("ignore", "--extend-select", "T201,COM").stdout
    assert project.git("diff", "--name-only").split() == ["pyproject.toml", "sub/ruff.toml"]
    project.assert_green()
    assert "Nothing to do" in project.ruffshift("ignore").stdout


def test_ignore_moves_the_pin_and_stays_green(in_debt, pre_commit):
    entry = hook("ruff", "args: [--fix]", rev=f"v{OLDEST}") + "      - id: ruff-format\n"
    files = {
        "pyproject.toml": '[tool.ruff]\ntarget-version = "py312"\nlint.select = ["UP", "UP038"]\n',
        "requirements-dev.txt": f"ruff=={OLDEST}\n",
        "README.md": "```python\nx = ( 1 )\n```\n",
        "a.py": 'from typing import Generic, TypeVar\n\nT = TypeVar("T")\n\n\nclass A(Generic[T]):\n    def f(self):\n        isinstance(1, (int, str))\n',
        "b.py": "def f():\n\n    return lambda: (1)\n",
    }
    project = in_debt(hooks(entry) | files)
    project.ruff("format")
    project.commit().ruffshift("ignore", "--ruff-version", NEWEST)
    assert project.parked() == {"a.py": {"UP046": 1}}
    assert project.read("requirements-dev.txt") == f"ruff=={NEWEST}\n"
    project.assert_green()
    pre_commit.assert_green(project)


def test_ignore_keeps_the_entry_of_a_file_that_does_not_parse(in_debt):
    project = in_debt(FILES).write({"a/one.py": "def broken(:\n"})
    assert "could not check 1 file" in project.ruffshift("ignore").stdout
    assert project.parked()["a/one.py"] == {"E713": 1}


def test_ignore_needs_ruff(project):
    assert "no tracked Python file has a ruff config" in project.commit(
        {"a.py": "x = 1\n"}
    ).refusal("ignore")


def test_no_commit_holds_a_count_that_is_true_only_of_uncommitted_work(in_debt):
    project = in_debt(FILES).write({"a/two.py": ""})
    assert "a/two.py: has uncommitted changes" in project.refusal(
        "unignore", "--commit", "--rule", "F821"
    )


@pytest.mark.parametrize(
    "comment",
    [
        "the export is opened with encoding=latin-1, so keep this one in step with it",
        "codespell:ignore teh and a good many more words to make the line too long",
        "nocov because this is only ever reached on the one odd machine in the cellar",
        "gitleaks:allow as it is only the example key from the vendor's own manual",
    ],
)
def test_a_comment_that_a_tool_reads_is_not_moved(in_debt, comment):
    code = f'A_NAME_OF_SOME_LENGTH = "é"  # {comment}\n'
    project = in_debt({"a.py": code})
    project.ruffshift("unignore")
    assert (project.read("a.py"), project.parked()) == (code, {"a.py": {"E501": 1}})


def test_an_unformatted_file_is_told_why_its_long_line_stays(in_debt):
    project = in_debt({"a.py": f"x = 'a'  # {'word ' * 20}end\n"})
    assert "`ruff format`'s style" in project.ruffshift("unignore").stdout


def test_ignore_names_an_untracked_file_that_ruff_would_reject(in_debt):
    assert "git add new.py" in in_debt(FILES).write({"new.py": UNUSED}).ruffshift("ignore").stdout


def test_a_ternary_rewrite_does_not_double_a_parked_violation(in_debt):
    chain = "self.site_configuration_obj.transport_configuration_obj.global_retry_delay_seconds"
    code = f"def f(self, c):\n    Delay = 1 if c else {chain}\n    print(Delay)\n"
    project = in_debt({"pyproject.toml": '[tool.ruff.lint]\nselect = ["N"]\n', "a.py": code})
    assert "ruff would report N806" in project.ruffshift("ternaries").stderr
    assert project.read("a.py") == code
    project.ruffshift("check")


def test_no_step_is_advised_that_clears_nothing_and_a_mistyped_rule_is_refused(project):
    project.commit({"ruff.toml": "lint.select = ['F']", "a.py": "print(missing)\n"})
    project.ruffshift("ignore")
    assert project.json("status")["next_step"] is None
    assert "a.py:1" in project.ruffshift("unignore", "--dry-run").stdout
    assert "no such rule" in project.refusal("unignore", "--rule", "F82I")
