"""black, autopep8, pyupgrade, autoflake and pydocstyle; and files as people save them."""

import sys

import pytest

from tests.support import Project, hook, hooks


def test_black(project):
    config = '[tool.black]\nline-length = 100\ntarget-version = ["py39", "py311"]\nskip-string-normalization = true\n'
    entry = hook("black", "args: [-C]")
    project.commit(
        hooks(entry, "isort") | {"pyproject.toml": config, "m.py": "x = ['a',\n]\n"}
    ).migrate()
    assert project.read("m.py") == "x = ['a']\n"
    assert (project.settings()["line-length"], project.settings()["target-version"]) == (
        100,
        "py39",
    )


def test_the_formatter_with_a_hook_wins_over_a_forgotten_config(project):
    project.commit(
        hooks("black") | {".style.yapf": "[style]\ncolumn_limit = 60\n", "m.py": ""}
    ).migrate()
    assert "line-length" not in project.settings()
    assert not project.exists(".style.yapf")


def test_autopep8_reads_pycodestyles_section_and_leaves_it(project):
    config = "[pycodestyle]\nmax-line-length = 110\n"
    project.commit(
        hooks(hook("autopep8", "args: [-i, -aa]")) | {"setup.cfg": config, "m.py": ""}
    ).migrate()
    assert (project.settings()["line-length"], project.read("setup.cfg")) == (110, config)


def test_pyupgrade_selects_no_more_than_it_was_told_and_fixes_nothing(project):
    code = "from typing import List\n\nx: List[int] = []\n\n\nclass A(object):\n    pass\n"
    files = {"pyproject.toml": '[project]\nrequires-python = ">=3.11"\n', "m.py": code}
    project.commit(hooks("black", hook("pyupgrade", "args: [--py38-plus]")) | files).migrate()
    assert (project.read("m.py"), project.parked()) == (code, {"m.py": {"UP004": 1}})


def test_autoflake_and_pydocstyle(project):
    files = {
        "setup.cfg": "[pydocstyle]\nconvention = numpy\nadd-ignore = D104\n",
        **dict.fromkeys(["p/__init__.py", "p/m.py", "p/test_m.py"], "x = 1\n"),
    }
    project.commit(
        hooks("black", "pydocstyle", hook("autoflake", "args: [-i, --remove-unused-variables]"))
        | files
    )
    assert list(project.migrate()["replaced"]) == ["black", "pydocstyle", "autoflake"]
    assert project.parked() == {"p/m.py": {"D100": 1}}


def test_a_kept_isort_agrees_with_the_formatter(project):
    names = ", ".join(f"name_{letter}" for letter in "abcdefghijklmn")
    files = {
        ".isort.cfg": "[settings]\nmulti_line_output = 0\n",
        "m.py": f"from x import {names}\n",
    }
    project.commit(hooks("yapf", "isort") | files).migrate("--keep", "isort")
    assert "I" not in project.settings()["lint"]["select"]
    project.run(sys.executable, "-m", "isort", "--check", ".")


def test_a_kept_formatter_goes_on_formatting_alone(project):
    project.commit(hooks("black", "flake8") | {"m.py": "x = ( 1 )\n"}).migrate("--keep", "black")
    assert project.read("m.py") == "x = ( 1 )\n"
    assert "ruff-format" not in project.read(".pre-commit-config.yaml")


CLEAN = {
    ".pre-commit-config.yaml": hooks("yapf", "isort", "flake8", top="# café\nexclude: ^géné/\n")[
        ".pre-commit-config.yaml"
    ],
    "setup.cfg": "# café\n[metadata]\nname = 100%\n\n[yapf]\ncolumn_limit = 90\n\n[flake8]\nmax-line-length = 99\nignore = E731,F841\nformat = %(path)s\n",
    "pyproject.toml": '# café\n[project]\nname = "a"\n\n[tool.isort]\nforce_single_line = true\n',
    ".yapfignore": "skip.py\n",
    "requirements-dev.txt": "yapf\npytest\n",
}
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: f"\ufeff{text}",
    "no final newline": lambda text: text.rstrip("\n"),
    "typed otherwise": lambda text: (
        text.replace("column_limit = 90", "COLUMN_LIMIT:90  # wide")
        .replace("max-line-length", "Max_Line_Length")
        .replace("E731,F841", "\n    E731  ; lambdas\n    f841")
        .replace("id: yapf", 'id: "yapf"  ')
    ),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(tmp_path, save):
    code = dict.fromkeys(["m.py", "skip.py", "géné/m.py"], "from os import sep, path\nx = ( 1 )\n")
    clean = Project.create(tmp_path / "a").commit(CLEAN | code)
    saved = Project.create(tmp_path / "b").commit(
        {n: save(t).encode() for n, t in CLEAN.items()} | code
    )
    clean.migrate()
    saved.migrate()
    assert saved.settings() == clean.settings()
    assert saved.git("ls-files") == clean.git("ls-files")
    if save is not SAVED["typed otherwise"]:
        for name in CLEAN.keys() - {".yapfignore"}:
            assert saved.read(name).rstrip() == save(clean.read(name)).rstrip()


@pytest.mark.parametrize("formatter", ["black", "yapf"])
def test_a_kept_formatter_keeps_its_width_and_can_be_replaced_later(project, formatter):
    project.commit(hooks(formatter, "isort", "flake8") | {"m.py": "x = ( 1 )\n"}).migrate(
        "--keep", formatter
    )
    assert project.settings().get("line-length") == {"black": None, "yapf": 79}[formatter]
    assert "you keep" in project.ruffshift("migrate", "--keep", formatter).stdout
    project.migrate()
    assert project.read("m.py") == "x = 1\n"
    assert "ruff-format" in project.read(".pre-commit-config.yaml")


def test_a_kept_isort_takes_the_formatters_indent_and_blank_lines(project):
    names = ", ".join(f"name_{letter}" for letter in "abcdefghijklmn")
    files = {
        ".style.yapf": "[style]\nbased_on_style = yapf\n",
        ".isort.cfg": "[settings]\nlines_after_imports = 3\n",
    }
    project.commit(
        hooks("yapf", "isort") | files | {"m.py": f"from x import {names}\n\n\n\nx = 1\n"}
    )
    project.migrate("--keep", "isort")
    project.run(sys.executable, "-m", "isort", "--check", ".")
