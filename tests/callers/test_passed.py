"""Options that one file hands to a command in another."""

CODE = {"src/app.py": "import os\nimport sys\n\nprint(os.sep, sys.argv)\n"}
FIX = "ruff check --select I --fix"

NOXFILE = """\
import nox


@nox.session
def sort(session):
    session.run("isort", "src", *session.posargs)
    session.run("black", "src", *session.posargs)


@nox.session(name="sort-all")
def sort_all(session):
    session.run("isort", *(session.posargs or ["src"]))


@nox.session
def other(session):
    session.run("isort", "src", *session.posargs)
"""


def urgent(report):
    return {(todo["path"], todo["row"]) for todo in report["todos"] if todo["urgent"]}


def test_options_for_a_script_a_session_or_a_variable_are_seen(project):
    left = {
        "scripts/first.sh": "isort src $1\n",
        "scripts/sort": '#!/bin/sh\nisort src "$@"\n',
        "tox.ini": "[testenv:a]\ncommands = isort {env:A:} src\n"
        "[testenv:b]\ncommands = isort {env:B} src\n",
    }
    files = {
        "scripts/both.sh": 'isort src "$@"\nblack src "$@"\n',
        "other/both.sh": '# both.sh --check\nisort src "$@"\n',
        "noxfile.py": NOXFILE,
        "Makefile": "a:\n\tbash scripts/both.sh \\\n\t  --check\n\tscripts/first.sh -c\n",
        ".travis.yml": "env:\n  B: --check\nscript:\n- A=--check tox -e a\n- ./scripts/sort -c\n"
        "- pdm run nox -s sort -- --check\n- nox --session=sort-all-3.12 -- -c src\n",
    }
    report = project.commit(CODE | left | files).migrate()
    assert {name: project.read(name) for name in left} == left
    assert project.read("scripts/both.sh") == 'isort src "$@"\nruff format src "$@"\n'
    assert project.read("other/both.sh").endswith(f'{FIX} src "$@"\n')
    noxfile = project.read("noxfile.py")
    assert noxfile.count('"isort"') == 2
    assert '"ruff", "format", "src", *session.posargs' in noxfile
    assert '"--fix", "src", *session.posargs' in noxfile.partition("def other")[2]
    assert urgent(report) == {
        ("scripts/first.sh", 1),
        ("scripts/sort", 2),
        ("scripts/both.sh", 1),
        ("tox.ini", 2),
        ("tox.ini", 4),
        ("noxfile.py", 6),
        ("noxfile.py", 12),
    }


def test_options_reach_a_pdm_script_directly_and_through_composites(project):
    scripts = (
        '[tool.pdm.scripts]\nisort = {cmd = ["isort", "src"]}\n'
        'a = {cmd = ["isort", "src"]}\nb = "isort src"\nblack = {cmd = ["black", "src"]}\n'
        'check = {composite = ["a --check-only"]}\nfmt = {composite = ["black", "b"]}\n'
    )
    files = {"pyproject.toml": scripts, "ci.sh": "pdm run isort --check\npdm run fmt --check\n"}
    report = project.commit(CODE | files).migrate()
    assert scripts.replace('["black", "src"]', '["ruff", "format", "src"]') in project.read(
        "pyproject.toml"
    )
    assert urgent(report) == {("pyproject.toml", row) for row in (2, 3, 4)}


def test_options_from_python_and_from_a_slice_are_seen(project):
    left = {
        "by_python.sh": 'isort src "$@"\n',
        "slice.sh": 'isort "$1" "${@:2}"\n',
        "sort.py": 'import subprocess\nimport sys\n\nsubprocess.run(["isort", *sys.argv[1:]])\n',
        "web/package.json": '{"scripts": {"sort": "isort ../src"}}\n',
    }
    files = {
        "ci.py": 'import subprocess\n\nsubprocess.run(["sh", "by_python.sh", "--check"])\n',
        "ci.sh": "./slice.sh src --check\npython sort.py -c src\nnpm run sort -- --check\n",
    }
    report = project.commit(CODE | left | files).migrate()
    assert {name: project.read(name) for name in left} == left
    assert {path for path, _ in urgent(report)} == set(left)


def test_the_scripts_of_a_package_json_are_read_and_rewritten(project):
    scripts = '{"scripts": {"black": "black -l 120 \\"src\\" && isort src", "a": "npm run black"},'
    scripts += '"lint-staged": {"*.py": ["black -l 120"]}}\n'
    assert project.commit(CODE | {"package.json": scripts}).migrate()["todos"] == []
    assert project.settings()["line-length"] == 120
    assert f'"black": "ruff format \\"src\\" && {FIX} src"' in project.read("package.json")
    assert '["ruff format"]' in project.read("package.json")


def test_a_command_that_another_module_uses_stays_and_its_options_count(project):
    files = {
        "tools/sorting.py": 'import os\n\nOWN = ["libs", "handlers"]\n'
        'SORT = "isort " + " ".join(f"-p {name}" for name in OWN)\nos.system(f"{SORT} src")\n'
        'STYLE = "black src"\nos.system(STYLE)\n',
        "tools/lint.py": 'import os\n\nimport sorting\n\nos.system(f"{sorting.STYLE} --fast")\n',
        "src/app.py": "import handlers\nimport libs\n",
    }
    report = project.commit(CODE | files).migrate()
    assert project.read("tools/sorting.py") == files["tools/sorting.py"]
    assert urgent(report) == {("tools/sorting.py", 5), ("tools/sorting.py", 6)}
    assert {"libs", "handlers"} <= set(project.settings()["lint"]["isort"]["known-first-party"])


def test_a_function_gets_the_scripts_options_only_if_they_are_handed_on(project):
    function = 'sort() {\n  isort -- src "$@"\n}\n'
    files = {
        "own.sh": f'{function}if [ "$1" = --all ]; then\n  sort src/app.py\nfi\n',
        "handed.sh": 'sort() {\n  isort src "$@"\n}\nsort "$@"\n',
        "Makefile": "a:\n\t./own.sh --all\n\t./handed.sh --check\n",
    }
    report = project.commit(CODE | files).migrate()
    assert f'  {FIX} -- src "$@"\n' in project.read("own.sh")
    assert urgent(report) == {("handed.sh", 2)}
    assert "all" not in [setting["name"] for setting in report["settings"]]
