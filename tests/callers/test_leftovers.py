"""The old tools' config, and what is listed."""

import pytest

from tests.support import NEWEST, YAPF_AND_ISORT, hook, hooks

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


def test_black_stays_for_the_docs_that_use_it(project):
    docs = "black\nmkdocstrings[python]\n"
    files = {"requirements-docs.txt": docs, "requirements-dev.txt": docs}
    report = project.commit(hooks("black") | CODE | files).migrate()
    assert project.read("requirements-docs.txt") == docs
    assert "black" not in project.read("requirements-dev.txt")
    assert todos(report) == [("requirements-docs.txt", 1, None, False)]


def test_nbqa_keeps_its_tool_and_fails_no_check(project):
    files = {"Makefile": "a:\n\tblack .\n\tnbqa black .\n", "requirements-dev.txt": "black\n"}
    report = project.commit(CODE | files).migrate()
    assert project.read("requirements-dev.txt").startswith("black\nruff==")
    assert todos(report) == [("Makefile", 3, None, False)]


def test_an_install_whose_version_is_looked_up(project):
    noxfile = (
        "import nox\n\nfrom pins import PINS\n\n\n@nox.session\ndef lint(session):\n"
        "    session.install(f\"black{PINS['black']}\")\n"
        '    session.run("black", "--check", ".")\n'
    )
    project.commit(CODE | {"noxfile.py": noxfile}).migrate()
    assert 'session.install("ruff==' in project.read("noxfile.py")


@pytest.mark.parametrize(
    ("path", "text", "row"),
    [
        ("check.sh", "ranges=$(echo --lines=1-2)\nyapf --diff app.py $ranges\n", 2),
        ("ci/check_style.py", 'import yapf\n\nyapf.main(["app.py"])\n', 1),
        ("lint.py", 'import subprocess\n\nLINTERS = {"a": ["flake8", *FILES]}\n', 3),
        ("dodo.py", 'def task_lint():\n    return do(*PYTHON_M, "isort", *FILES)\n', 2),
        ("e2e.sh", "OUT=/tmp/$1\ncd $OUT\ncd app\nyapf -ri .\ncd $ROOT\nyapf -ri .\n", 4),
        ("ci.sh", "curl -O https://example.com/run-yapf.sh\n. ./run-yapf.sh\n", 1),
        ("tox.ini", "[pytest]\naddopts = --yapf\n[testenv]\ndeps = pytest-yapf\n", 2),
        ("Makefile", "lint:\n\tdarker --check .\n\tblack app.py\n", 2),
        (
            ".vsts-ci.yml",
            "steps:\n- task: UsePythonVersion@0\n  inputs: {versionSpec: '3.6'}\n"
            "- script: yapf -dr .\n",
            4,
        ),
    ],
)
def test_a_run_that_cannot_move_is_urgent(project, path, text, row):
    report = project.commit(hooks("yapf") | CODE | {path: text}).migrate()
    assert [todo for todo in todos(report) if todo[3]] == [(path, row, None, True)]


def test_a_config_stays_if_a_step_runs_only_where_it_exists(project):
    steps = "      - if: hashFiles('.style.yapf') != ''\n        run: yapf -dr .\n"
    workflow = f"on: push\njobs:\n  a:\n    runs-on: x\n    steps:\n{steps}"
    files = {".github/workflows/ci.yml": workflow, ".style.yapf": "[style]\n"}
    project.commit(CODE | files).migrate()
    assert project.exists(".style.yapf")


def test_a_hook_that_gets_no_file_is_named(project):
    project.commit(hooks(hook("yapf", "files: ^gone/")) | CODE)
    assert ".pre-commit-config.yaml: the yapf hook gets none" in project.refusal("migrate")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("coverage yapf", "coverage ruff"),
        ("black pytest", "pytest ruff"),
        ("black pytest tox", "pytest ruff tox"),
        ("sphinx tox yapf", "ruff sphinx tox"),
        ("tox black pytest", "tox ruff pytest"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_that_a_hook_sorts_stays_sorted(project, before, after, newline):
    listed = {"requirements-dev.txt": (newline.join(before.split()) + newline).encode()}
    set_up = hooks("yapf" if "yapf" in before else "black", "requirements-txt-fixer")
    project.commit(set_up | CODE | listed).migrate()
    expected = newline.join(after.split()).replace("ruff", f"ruff=={NEWEST}") + newline
    assert project.read("requirements-dev.txt") == expected


@pytest.mark.parametrize("separator", ['", "', '",\n    "'])
def test_a_list_that_is_sorted_on_purpose_stays_so(project, separator):
    def config(*names):
        listed = separator.join(names)
        return f'[project.optional-dependencies]\ndev = [\n    "{listed}",\n]\n'

    pinned = 'constraints = ["yapf==0.30"]\n'
    files = {"pyproject.toml": config("sphinx", "tox", "wheel", "yapf") + pinned}
    project.commit(hooks("yapf") | CODE | files).migrate()
    expected = config(f"ruff=={NEWEST}", "sphinx", "tox", "wheel")
    assert project.read("pyproject.toml").startswith(expected)
    assert "yapf" not in project.read("pyproject.toml")


def test_a_formatter_that_only_pytest_runs_is_listed(project):
    tox = "[pytest]\naddopts = --black\n[testenv]\ndeps = pytest-black\ncommands = flake8\n"
    report = project.commit(CODE | {"tox.ini": tox}).migrate()
    assert ("tox.ini", 2, None, True) in todos(report)


def test_a_lint_script_is_read_though_another_module_imports_its_tool(project):
    files = {
        "scripts/lint.py": 'import subprocess\n\nsubprocess.run(["black", "--check", "."])\n',
        "scripts/notebooks.py": "import black\n\nprint(black)\n",
    }
    project.commit(CODE | files).migrate()
    assert '["ruff", "format", "--check", "."]' in project.read("scripts/lint.py")


def test_a_hook_id_in_a_matrix_keeps_its_jobs_name(project):
    ids = ", ".join(["black", "isort", *(f"other-{number}" for number in range(20))])
    workflow = (
        f"on: push\njobs:\n  a:\n    runs-on: x\n    strategy:\n      matrix:\n        id: [{ids}]\n"
        "    steps:\n      - run: pre-commit run ${{ matrix.id }} --all-files\n"
    )
    path = ".github/workflows/ci.yml"
    report = project.commit(hooks("black", "isort") | CODE | {path: workflow}).migrate()
    picked = "matrix.id == 'black' && 'ruff-format' || matrix.id == 'isort' && 'ruff-check' || "
    assert project.read(path) == workflow.replace("{{ ", "{{ " + picked)
    assert todos(report) == []


def test_an_empty_hook_file_has_no_hooks(project):
    files = {".pre-commit-config.yaml": "", "Makefile": "a:\n\tblack .\n"}
    project.commit(CODE | files).migrate()
    assert project.read("app.py") == "x = 1\n"


def test_ruff_gets_a_line_of_its_own_after_a_last_item_with_no_comma(project):
    def config(*names):
        return '[dependency-groups]\ndev = [\n  "' + '",\n  "'.join(names) + '"\n]\n'

    files = {"pyproject.toml": config("black", "coverage", "mypy", "pytest")}
    project.commit(hooks("black") | CODE | files).migrate()
    expected = config("coverage", "mypy", "pytest", f"ruff=={NEWEST}")
    assert project.read("pyproject.toml").startswith(expected)
