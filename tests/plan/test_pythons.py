"""The Pythons that a repository runs on decide its target, and whether it can move at all."""

import pytest

from tests.support import hooks

CODE = {"app/a.py": "x = ( 1 )\n"} | hooks("yapf")
CI = ".github/workflows/ci.yml"
SPLAT = f"def f({'a' * 40}, {'b' * 40},\n      **options):\n    pass\n"
CALL = f"print({'1' * 40}, {'2' * 40},\n      **dict.options)\n"


def matrix(versions):
    return {CI: f"jobs:\n  a:\n    strategy:\n      matrix:\n        python-version: {versions}\n"}


@pytest.mark.parametrize(
    ("files", "target"),
    [
        ({"Dockerfile": "FROM python:3.11-slim AS base\n"}, "py311"),
        ({"app/.python-version": "\ufeff3.12.1\r\n", "runtime.txt": "python-3.10.4"}, "py310"),
        ({"Dockerfile": "from python:3.12\n", **matrix("['3.9', '3.12']")}, "py39"),
        ({"Dockerfile": "FROM python:3.14\n"}, "py313"),
        ({"Dockerfile": "FROM python:3.12\n", "env.yml": "dependencies: [python=3.8]"}, "py38"),
        ({"docs/Dockerfile": "FROM python:3.12\n"}, "py37"),
        (matrix("['3.12']"), "py37"),
        ({".devcontainer/Dockerfile": "FROM python:3.12\n"}, "py37"),
        ({"Dockerfile": "FROM python:3.12\n", "lib/setup.py": ""}, "py37"),
    ],
)
def test_an_application_targets_the_oldest_that_it_pins(project, files, target):
    project.commit(CODE | files).migrate()
    assert project.settings()["target-version"] == target


def test_a_root_with_no_code_takes_the_version_of_its_project(project):
    config = '[project]\nname = "a"\nrequires-python = ">=3.10"\n[tool.black]\nline-length = 99\n'
    files = {"app/pyproject.toml": config, "app/a.py": "", "app/lint.sh": "black .\n"}
    project.commit(files).migrate()
    assert project.settings()["target-version"] == "py310"


@pytest.mark.parametrize(
    ("version", "code"),
    [
        ("3.5", SPLAT.replace("options", "options: int")),
        ("2.7", CALL),
        ("2.7", "x = u'a', \"f'{b}'\"\n"),
    ],
)
def test_a_reformat_that_would_break_a_tested_python_is_refused(project, version, code):
    before = project.commit(CODE | matrix([version]) | {"app/b.py": code}).snapshot()
    error = project.ruffshift("migrate", expect=2).stderr
    assert f"{CI}:5: this runs Python {version}, on which app/b.py would break" in error
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("version", "code"),
    [
        ("3.6", SPLAT),
        ("3.5", CALL),
        ("2.7", f"async {SPLAT}"),
        ("2.7", "from __future__ import unicode_literals\nx = u'a'\n"),
        ("3.5", "x = u'a'\n"),
        ("2.7", "x = 1\n"),
        ("2.7", SPLAT + "y = f'{f}'\n"),
    ],
)
def test_one_that_breaks_nothing_that_ran_goes_ahead(project, version, code):
    project.commit(CODE | matrix([version]) | {"app/b.py": code}).migrate()
    assert project.read("app/a.py") == "x = 1\n"


@pytest.mark.parametrize(
    "files",
    [
        {"legacy/tox.ini": "[tox]\nenvlist = py27\n"},
        {**matrix(["2.7"]), "setup.cfg": "[options]\npython_requires = >=3.6\n"},
    ],
)
def test_an_old_python_that_is_not_for_this_code_is_no_obstacle(project, files):
    project.commit(CODE | files | {"app/b.py": SPLAT}).migrate()
    assert "**options,\n" in project.read("app/b.py")
