"""Jobs that ruff cannot simply be put into: services, matrices and old Pythons."""

import shutil

import pytest
import yaml
from packaging.requirements import Requirement

from tests.callers.test_ci import CODE, run_step, steps_of, workflow
from tests.support import NEWEST

USES_ALL = {**CODE, "lint.sh": "black --check src\nisort -c src\nflake8 src\n"}
SUPER = "- uses: super-linter/super-linter/slim@v7\n"
MEGA = "- uses: oxsecurity/megalinter@v8\n"


def named(texts):
    return {f".github/workflows/{name}.yml": text for name, text in texts.items()}


def steps(project, name):
    return steps_of(project, f".github/workflows/{name}.yml")


def assert_valid_workflows(project):
    if shutil.which("actionlint"):
        project.run("actionlint", "-ignore", "too old")


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_a_service_stops_running_the_tools_and_ruff_keeps_the_gate(project, newline):
    unchanged = {
        "others": workflow(f"{SUPER}  env:\n    VALIDATE_YAML: true"),
        "flavor": workflow("- uses: oxsecurity/megalinter/flavors/go@v8"),
        "file": workflow(f"- run: cat ./linter.env >> $GITHUB_ENV\n{SUPER}"),
        "language": workflow(f"{MEGA}  env:\n    ENABLE: YAML"),
    }
    texts = {
        "bare": workflow(SUPER),
        "some": workflow(f"{SUPER}  if: always()\n  env:\n    VALIDATE_PYTHON_FLAKE8: false"),
        "mega": workflow(MEGA),
        "own": workflow(f"{MEGA}  env:\n    DISABLE_LINTERS: A"),
    }
    files = named(texts | unchanged) | {
        "linter.env": "VALIDATE_JSON=true\n",
        ".mega-linter.yml": "DISABLE_LINTERS:\n  - PYTHON_ISORT\n",
        ".deepsource.toml": '[[transformers]]\nname = "black"\n\n'
        '[[transformers]]\nname = "isort"\nenabled = true\n\n[[transformers]]\nname = "gofmt"\n',
    }
    files = {name: text.replace("\n", newline) for name, text in files.items()}
    report = project.commit(USES_ALL | {n: text.encode() for n, text in files.items()}).migrate()
    assert report["todos"] == []
    assert all(project.read(name) == files[name] for name in named(unchanged))
    assert project.read(".deepsource.toml").count(f"enabled = false{newline}") == 2
    assert yaml.safe_load(project.read(".mega-linter.yml")) == {
        "DISABLE_LINTERS": ["PYTHON_ISORT", "PYTHON_BLACK", "PYTHON_FLAKE8"]
    }
    assert "env" not in steps(project, "mega")[0]
    assert steps(project, "own")[0]["env"] == {
        "DISABLE_LINTERS": "A,PYTHON_BLACK,PYTHON_FLAKE8,PYTHON_ISORT"
    }
    for name in ("bare", "some"):
        assert list(steps(project, name)[0]["env"].values()) == [False] * 4
    assert [step["if"] for step in steps(project, "some")] == ["always()"] * 3
    assert_valid_workflows(project)
    gates = [step for name in texts for step in steps(project, name)[1:]]
    assert len(gates) == 6
    for step in gates:
        run_step(project, step, expect=0)
    project.write({"src/app.py": "import sys\nimport os\nx=1\n"})
    for step in gates:
        run_step(project, step, expect=1)


def test_a_service_whose_settings_are_not_known_is_listed(project):
    files = named({"a": workflow(SUPER + "  env:\n    VALIDATE_YAML: ${{ vars.YAML }}")})
    files[".deepsource.toml"] = '[[transformers]]\nname = "black"\nenabled = false\n'
    report = project.commit(USES_ALL | files).migrate()
    assert {name: project.read(name) for name in files} == files
    assert {todo["path"] for todo in report["todos"]} == {".github/workflows/a.yml"}


def test_a_tool_in_a_matrix_keeps_the_name_of_its_job(project):
    matrix = "    strategy:\n      matrix:\n        tool: [flake8, black, pytest]\n"
    runs = "- run: pip install ${{ matrix.tool }}\n- run: python -m ${{ matrix.tool }} src"
    files = named({"a": workflow(runs, matrix)})
    assert project.commit(CODE | files).migrate()["todos"] == []
    assert matrix in project.read(".github/workflows/a.yml")
    choice = "${{{{ matrix.tool == 'flake8' && '{}' || matrix.tool == 'black' && '{}' || matrix.tool }}}}"
    pin = f"ruff=={NEWEST}"
    assert [step["run"] for step in steps(project, "a")] == [
        f"pip install {choice.format(pin, pin)}",
        f"python -m {choice.format('ruff check', 'ruff format')} src",
    ]
    assert_valid_workflows(project)


def test_a_job_on_an_old_python_is_not_given_ruff(project):
    def job(versions):
        setup = "- uses: actions/setup-python@v5\n  with:\n    python-version: ${{ matrix.py }}\n"
        matrix = f"    strategy:\n      matrix:\n        py: [{versions}]\n"
        return workflow(f"{setup}- run: pip install flake8\n- run: flake8 src", matrix)

    left = named({"old": job("3.6, 3.9")}) | {
        ".travis.yml": "python: [2.7]\ninstall: pip install flake8\nscript: make lint\n",
        ".gitlab-ci.yml": "a:\n  image: python:3.5-slim\n  script: flake8 src\n",
        "Dockerfile": "FROM python:3.6\nRUN pip install flake8 && flake8 src\n",
        "tox.ini": "[testenv:a]\nbasepython = python3.6\ncommands = flake8 src\n",
        "noxfile.py": 'import nox\n\nOLD = "3.6"\n\n\n@nox.session(python=OLD)\n'
        'def a(session):\n    session.run("flake8", "src")\n',
    }
    files = named({"new": job("'3.10', 3.7")}) | {
        "requirements-dev.txt": "flake8\n",
        "setup.py": 'setup(extras_require={"dev": ["flake8"]})\n',
    }
    report = project.commit(CODE | left | files).migrate()
    assert {name: project.read(name) for name in left} == left
    urgent = [todo for todo in report["todos"] if todo["urgent"]]
    assert sorted(todo["path"] for todo in urgent) == sorted(left)
    assert all("ruff needs 3.7 or later" in todo["text"] for todo in urgent)
    assert steps(project, "new")[-1] == {"run": "ruff check src"}
    marker = Requirement(project.read("requirements-dev.txt").splitlines()[1]).marker
    assert not marker.evaluate({"python_version": "3.6"})
    assert marker.evaluate({"python_version": "3.10"})
    assert f"\"ruff=={NEWEST}; python_version >= '3.7'\"" in project.read("setup.py")


def test_the_settings_that_super_linter_used_are_carried(project):
    step = (
        f"- uses: super-linter/super-linter@{'a' * 40} # v6.1.0\n  env:\n"
        "    PYTHON_FLAKE8_CONFIG_FILE: flake8.ini\n    FILTER_REGEX_EXCLUDE: .*/copied/.*\n"
    )
    files = {
        ".github/linters/flake8.ini": "[flake8]\nmax-line-length = 110\nextend-ignore = E731\n",
        "Makefile": "lint:\n\tflake8 --select=E9 src\n",
        "copied/a.py": "import os\nx = ( 1 )\n",
    }
    assert project.commit(CODE | files | named({"a": workflow(step)})).migrate()["todos"] == []
    assert not project.exists(".github/linters/flake8.ini")
    assert project.read("copied/a.py") == files["copied/a.py"]
    assert project.settings()["lint"]["ignore"] == ["E731"]
    assert project.parked() == {}
    linter, *_, gate = steps(project, "a")
    assert "PYTHON_FLAKE8_CONFIG_FILE" not in linter["env"]
    assert f"{gate['uses']} # v" in project.read(".github/workflows/a.yml")
    project.write({"src/app.py": "import os\n"})
    run_step(project, gate, expect=1)


def test_a_tool_that_super_linter_has_no_config_for_moves_too(project):
    files = {
        ".github/linters/.python-black": "[tool.black]\n--line-length = 120\n",
        "pyproject.toml": '[tool.isort]\nprofile = "black"\n',
    }
    project.commit(CODE | files | named({"a": workflow(SUPER)})).migrate()
    assert not project.exists(".github/linters/.python-black")
    assert project.settings()["line-length"] == 120
    assert "I" in project.settings()["lint"]["select"]
    assert steps(project, "a")[0]["env"]["VALIDATE_PYTHON_ISORT"] is False
