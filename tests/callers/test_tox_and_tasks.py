"""tox and the task tables. The plainest cases are in fixtures/callers."""

import sys

import pytest

from tests.support import TOOLS_ON_PATH, Project, hook, hooks

CODE = {"src/app.py": "import os\nimport sys\n\nprint(os.sep, sys.argv)\n"}
SORT = "ruff check --select I"

INI = {
    "commands=black src": "commands=ruff format src",
    "Commands : -black src": "Commands : -ruff format src",
    "commands = {envpython} -m isort []": "commands = {envpython} -m " + SORT + " --fix []",
    "commands = {envbindir}{/}black src": "commands = {envbindir}{/}ruff format src",
    "commands = {posargs:isort src}": "commands = {posargs:" + SORT + " --fix src}",
    "commands = {env:B:black} src": "commands = {env:B:ruff format} src",
    "setenv = F=--fast src\ncommands = black {env:F}": (
        "setenv = F=src\ncommands = ruff format {env:F}"
    ),
    "commands = bash -c 'isort src && black src'": (
        f"commands = bash -c '{SORT} --fix src && ruff format src'"
    ),
    "commands = isort -c src\n           flake8 src": "commands = ruff check src",
    "commands =\n  a: isort -c src\n  b: flake8 src": (
        f"commands =\n  a: {SORT} src\n  b: ruff check src"
    ),
    "commands =\n# black\n  ; black\n  py3{11,12},!x: black \\\n    --fast \\\n    src": (
        "commands =\n# black\n  ; black\n  py3{11,12},!x: ruff format \\\n    src"
    ),
    "commands = {[v]b} src\n[v]\nb = black --fast": ("commands = {[v]b} src\n[v]\nb = ruff format"),
    "commands = {[v]c}\n[v]\nc =\n  isort src\n  black src": (
        "commands = {[v]c}\n[v]\nc =\n" + f"  {SORT} --fix src\n  ruff format src"
    ),
    "whitelist_externals = black, isort, make": "whitelist_externals = ruff, make",
    "commands = echo {[testenv]commands} black {": None,
}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["lf", "crlf"])
def test_a_tox_command_keeps_its_meaning(project, start, newline):
    def saved(text):
        return f"{start}[testenv]\n{text}".replace("\n", newline)

    def in_toml(text):
        return f'[tool.tox]\nlegacy_tox_ini = """\n[testenv]\ncommands =\n  {text}\n"""\n'

    names = {old: f"tox-{number}.ini" for number, old in enumerate(INI)}
    files = {name: saved(old).encode() for old, name in names.items()}
    files["setup.cfg"] = b"[tox:tox]\n[testenv:black]\ncommands = black src\n"
    files["pyproject.toml"] = in_toml('black \\"src\\"').replace("\n", newline).encode()
    report = project.commit(CODE | files).migrate()
    assert {old: project.read(name) for old, name in names.items()} == {
        old: saved(new or old) for old, new in INI.items()
    }
    assert project.read("setup.cfg") == "[tox:tox]\n[testenv:black]\ncommands = ruff format src\n"
    assert in_toml('ruff format \\"src\\"').replace("\n", newline) in project.read("pyproject.toml")
    assert [todo for todo in report["todos"] if todo["urgent"]] == []


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "tox.ini",
            "[base]\ndeps = flake8-bugbear\n[testenv]\ndeps =\n  lint: flake8\n  lint: flake8-black\n"
            "  lint: {[base]deps}\n  other: flake8-print\ncommands =\n  lint: flake8 src\n",
            "  lint: ruff check src\n  lint: ruff format --check src\n",
        ),
        (
            "pyproject.toml",
            '[project]\nname = "a"\nversion = "1"\n[project.optional-dependencies]\n'
            'lint = ["flake8", "flake8-black", "flake8-bugbear"]\n'
            '[tool.tox.env.lint]\nextras = ["lint"]\ncommands = [["flake8", "src"]]\n',
            'commands = [["ruff", "check", "src"], ["ruff", "format", "--check", "src"]]\n',
        ),
        (
            "hatch.toml",
            '[envs.default]\ndependencies = ["flake8", "flake8-black", "flake8-bugbear"]\n'
            '[envs.lint.scripts]\ncheck = ["flake8 src"]\n',
            'check = ["ruff check src", "ruff format --check src"]\n',
        ),
    ],
    ids=["ini", "toml", "hatch"],
)
def test_the_plugins_of_an_environment_are_read(project, name, text, expected):
    project.commit(CODE | {name: text}).migrate()
    assert expected in project.read(name)
    project.write({"src/new.py": "def f(a=[]):\n    print(a)\n"})
    found = project.ruff("check", "src", expect=1).stdout
    assert "mutable" in found.lower()
    assert "`print` found" not in found


def test_the_new_hook_is_skipped(project):
    files = {
        **hooks(hook("black")),
        "tox.ini": "[testenv]\nsetenv =\n    SKIP = black,mypy\n",
        "tox.toml": '[env.lint]\nset_env.SKIP = "black"\n',
        "Makefile": "export SKIP := black\n",
        "justfile": 'export SKIP := "black"\n',
    }
    project.commit(CODE | files).migrate()
    assert "SKIP = ruff-format,mypy\n" in project.read("tox.ini")
    assert 'SKIP = "ruff-format"\n' in project.read("tox.toml")
    assert project.read("Makefile") == "export SKIP := ruff-format\n"
    assert project.read("justfile") == 'export SKIP := "ruff-format"\n'


def test_a_task_that_is_given_an_option_which_ruff_lacks_is_left_and_listed(project):
    files = {
        "tox.ini": "[testenv:sort]\ncommands = isort {posargs} src\n",
        "hatch.toml": '[envs.a.scripts]\nsort = "isort src"\ncheck = "sort --check-only"\n',
        "justfile": "sort *args:\n    isort {{args}} src\n",
        "Pipfile": '[scripts]\nruff = "ruff check ."\n',
        "ci.sh": "tox -e sort -- --check-only\njust sort -c\npipenv run black src\n",
    }
    report = project.commit(CODE | files).migrate()
    assert {name: project.read(name) for name in files} == files
    listed = {todo["path"] for todo in report["todos"] if todo["urgent"]}
    assert listed == files.keys() - {"Pipfile"}


@pytest.mark.parametrize("case", ["tox-ini", "tox-toml"])
def test_the_rewritten_environments_run(tmp_path, case):
    project = Project.create(tmp_path / "project", f"callers/{case}/before")
    project.migrate()

    def tox(*arguments, expect):
        env = TOOLS_ON_PATH | {"VIRTUALENV_NO_SEED": "1"}
        # On a CI machine tox would list packages with pip, which an unseeded environment lacks.
        options = ["--no-list-dependencies", "--workdir", tmp_path / "tox"]
        command = [sys.executable, "-m", "tox", *options, *arguments]
        return project.run(*command, env=env, expect=expect).stdout

    tox("-e", "lint", expect=0)
    project.write({"src/new.py": "print(  missing)\n"})
    tox("-e", "lint", expect=1)
    tox("-e", "black", "--", "src", expect=0)
    assert project.read("src/new.py") == "print(missing)\n"
    assert "Undefined name" in tox("-e", "lint", expect=1)
