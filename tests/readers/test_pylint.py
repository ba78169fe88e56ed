"""A reformat makes no line too long for pylint."""

import pytest

from tests.support import hooks

SUMMARY = "word " * 14 + "end."
DOCSTRING = f'def f():\n    """{SUMMARY[2:]}\n    """\n'
JOINED = f'def f():\n    """{SUMMARY[2:]}"""\n'
LONG = f"# {SUMMARY * 2}"
LIMIT = {".pylintrc": "[FORMAT]\nmax-line-length=79\n"}


def migrated(project, settings, code, runs=("yapf", "pylint")):
    report = project.commit(hooks(*runs) | settings | {"a.py": code}).migrate()
    return project.read("a.py"), str(report)


@pytest.mark.parametrize(
    "settings",
    [
        LIMIT,
        {".pylintrc": "\ufeff[FORMAT]\r\nMax_Line_Length : 79\r\n".encode()},
        {"dev/conf/pylintrc": "[A]\nmax-line-length=79\ndisable=all\nenable=line-too-long\n"},
        {"setup.cfg": "[pylint.FORMAT]\nmax-line-length = 79\n"},
        {"pyproject.toml": "[tool.pylint.a]\nmax-line-length = 79\ndisable = [  # not all\n]\n"},
    ],
)
def test_the_layout_stays_where_a_line_would_pass_the_limit(project, settings):
    text, report = migrated(project, settings, f"{DOCSTRING}\n\nx = ( 1 )\n")
    assert text == f"{DOCSTRING[:-1]}  # fmt: skip\n\n\nx = 1\n"
    assert "too long for pylint" in report


@pytest.mark.parametrize(
    "above",
    [
        f"x = 1  {LONG}  # pylint: disable=line-too-long\n\n\n",
        f'"""A\n\n# pylint: disable=line-too-long\n{LONG}\n"""\n\n\n',
    ],
)
def test_a_long_line_that_is_excused_does_not_excuse_another(project, above):
    assert JOINED not in migrated(project, LIMIT, above + DOCSTRING)[0]


@pytest.mark.parametrize(
    ("settings", "above"),
    [
        ("max-line-length=79\ndisable=C0301", ""),
        ("max-line-length=79\nignore-long-lines=^ *..?.?rd", ""),
        ("disable=invalid-name", ""),
        ("max-line-length=79", "# pylint: disable=line-too-long\n"),
        ("max-line-length=79\nignore=a.py", ""),
    ],
)
def test_nothing_is_held_back_where_pylint_would_pass(project, settings, above):
    text, _ = migrated(project, {".pylintrc": f"[A]\n{settings}\n"}, above + DOCSTRING)
    assert text == above + JOINED


@pytest.mark.parametrize(
    ("caller", "is_run"),
    [
        ({"Dockerfile": "RUN pip install mypy \\\n  pylint\n# pylint .\n"}, False),
        ({"Makefile": "lint:\n\tpip install pylint && pylint a.py\n"}, True),
        ({"Makefile": "pylint:\n\tpylint $(FILES)\n"}, True),
        ({"Makefile": "pylint:\n\tpylint -j 2 b.py\n", "b.py": ""}, False),
        ({"Makefile": "lint:\n\tpylint -E a.py\n\tpylint --max-line-length=200 a.py\n"}, False),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["pylint", "yapf"]\n'}, False),
        ({"src/dev/lint.py": 'import os\n\nos.system("pylint a.py")\n'}, True),
    ],
)
def test_settings_alone_hold_nothing_back(project, caller, is_run):
    text, _ = migrated(project, LIMIT | caller, DOCSTRING, runs=["yapf"])
    assert (text != JOINED) == is_run


def test_a_branch_with_a_long_line_of_its_own_keeps_mains_marker(project):
    project.commit(hooks("yapf", "pylint") | LIMIT | {"a.py": f"{DOCSTRING}\n\nx = ( 1 )\n"})
    project.git("checkout", "-qb", "topic")
    project.commit({"a.py": f"{DOCSTRING}\n\nx = ( 1 )\n{LONG}\n"})
    project.git("checkout", "-q", "main")
    project.migrate()
    on_main = project.read("a.py")
    project.git("checkout", "-q", "topic")
    project.ruffshift("rebase", "main")
    assert project.read("a.py") == f"{on_main}{LONG}\n"


def test_a_file_with_several_long_lines_is_not_one_that_pylint_checks(project):
    above = f"{LONG}\n" * 3
    assert migrated(project, LIMIT, above + DOCSTRING)[0] == above + JOINED


def test_a_width_that_pylint_does_not_check_is_no_conflict(project):
    files = {"pylintrc": "[A]\ndisable=format\nmax-line-length=79\n", "a.py": "x = ( 1 )\n"}
    assert project.commit(hooks("black", "pylint") | files).migrate()["todos"] == []
