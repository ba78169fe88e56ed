"""The old tools' config, and what is listed."""

from tests.support import YAPF_AND_ISORT, hooks

CODE = {"app.py": "x = ( 1 )\n"}


def todos(report):
    return [(t["path"], t["row"], t["paste"], t["urgent"]) for t in report["todos"]]


def test_only_the_old_tools_sections_and_files_go(project):
    setup = "[metadata]\nname = a\n\n[isort]\n# why\nskip =\n    a\n    b\n\n# About mypy.\n[mypy]\nstrict = 1\n\n[yapf]\n"
    pyproject = '[tool.isort]\nprofile = "black"\n\n# About pytest.\n[tool.pytest]\nx = 1\n'
    files = {
        "setup.cfg": setup,
        "pyproject.toml": pyproject,
        "tox.ini": "[flake8]\n",
        ".editorconfig": "[*]\nmax_line_length = 9\n",
    }
    report = project.commit(YAPF_AND_ISORT | CODE | files).migrate()
    assert (
        project.read("setup.cfg") == "[metadata]\nname = a\n\n# About mypy.\n[mypy]\nstrict = 1\n"
    )
    assert project.read("pyproject.toml").startswith(
        "# About pytest.\n[tool.pytest]\nx = 1\n\n[tool.ruff]"
    )
    assert (project.exists("tox.ini"), project.exists(".editorconfig")) == (False, True)
    assert any(s["origin"] == "setup.cfg" and "never read" in s["note"] for s in report["settings"])


def test_pylint_settings_that_the_new_style_trips(project):
    project.commit(
        hooks("yapf") | CODE | {".pylintrc": "[FORMAT]\nmax-line-length=79\nindent-string='    '\n"}
    )
    assert todos(project.migrate("--line-length", "88")) == [
        (".pylintrc", 2, "max-line-length = 88", True)
    ]


def test_a_pylint_setting_that_rejected_the_old_style_too_is_not_listed(project):
    files = {
        ".style.yapf": "[style]\nbased_on_style = chromium\n",
        ".pylintrc": "[FORMAT]\nindent-string='    '\n",
        "app.py": "def f():\n  return  1\n",
    }
    assert todos(project.commit(hooks("yapf") | files).migrate()) == []
    assert project.read("app.py") == "def f():\n  return 1\n"


def test_a_case_label_is_no_run_and_a_command_from_a_constant_is_one(project):
    files = {
        "tools.sh": 'case "$1" in\n  yapf)\n    echo 1;;\n  "black" | yapf)\n    echo 2;;\nesac\n',
        "fix.py": (
            'import subprocess\n\n_YAPF = "yapf"\n\n\n'
            'def fix(files):\n    return on_each(f"{_YAPF} -i", files)\n'
        ),
    }
    report = project.commit(hooks("yapf") | CODE | files).migrate()
    assert [todo for todo in todos(report) if todo[3]] == [("fix.py", 7, None, True)]


def test_vscode_settings_that_are_kept_for_copying(project):
    settings = '{"[python]": {"editor.defaultFormatter": "eeyore.yapf"}}\n'
    project.commit(hooks("yapf") | CODE | {"contrib/vscode/settings.json": settings}).migrate()
    expected = settings.replace("eeyore.yapf", "charliermarsh.ruff")
    assert project.read("contrib/vscode/settings.json") == expected


def test_the_requirements_of_the_tests_are_not_those_of_the_package(project):
    files = {
        "setup.py": 'setup(install_requires=open("requirements.txt").readlines())\n',
        "requirements.txt": "attrs\n",
        "tests/requirements.txt": "pytest\nyapf\n",
    }
    project.commit(hooks("yapf") | CODE | files).migrate()
    assert "yapf" not in project.read("tests/requirements.txt")
