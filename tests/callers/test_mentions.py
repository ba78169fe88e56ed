"""What is listed for a person, and what is not."""

from tests.support import NEWEST, hooks

PROJECT = {"src/app.py": "x = ( 1 )\n", "docs/conf.py": ""} | hooks("black", "isort", "flake8")


def todos(report):
    return sorted((t["path"], t["row"], t["paste"], t["urgent"]) for t in report["todos"])


def test_a_run_in_a_file_that_no_kind_reads_is_listed(project):
    jenkins = """
        stage('black') {
          sh 'pip install black==23.1'
          sh 'poetry run black --check src'
          sh '''
            flake8
          '''
          sh "flake8 --select=E9 ."
          sh 'pre-commit run black'
          echo 'black --check failed'
          // sh 'black .'
        }
        """
    package = """
        {
          "description": "black .",
          "scripts": {
            "black": "isort src && black src",
            "lint": "flake8"
          },
          "keywords": ["black", "flake8"]
        }
        """
    files = {
        "Jenkinsfile": jenkins,
        "composer.json": package,
        "lint.bat": b"@echo off\r\nREM black .\r\ncall venv\\Scripts\\black.exe %FILES%\r\n",
        "BUILD": 'py_test(\n    name = "flake8",\n    deps = [requirement("flake8")],\n)\n',
        "ci/other.yml": "job:\n  name: flake8\n  script:\n    - flake8\n",
        "ci/broken.sh": "ssh host 'flake8 --count src'\n",
        "pytest.ini": "[pytest]\naddopts = -q --flake8\n",
    }
    assert todos(project.commit(PROJECT | files).migrate()) == [
        ("BUILD", 3, None, True),
        ("Jenkinsfile", 2, f"ruff=={NEWEST}", True),
        ("Jenkinsfile", 3, "poetry run ruff format --check src", True),
        ("Jenkinsfile", 5, "ruff check", True),
        ("Jenkinsfile", 7, None, True),
        ("Jenkinsfile", 8, "pre-commit run ruff-format", True),
        ("ci/broken.sh", 1, "ruff check src", True),
        ("ci/other.yml", 4, "ruff check", True),
        ("composer.json", 4, "ruff check --select I --fix src && ruff format src", True),
        ("composer.json", 5, "ruff check", True),
        ("lint.bat", 3, "venv\\Scripts\\ruff.exe format %FILES%", True),
        ("pytest.ini", 2, None, True),
    ]


def test_prose_is_listed_in_one_line_a_file(project):
    files = {
        "CONTRIBUTING.md": "The logo is black.\nWe format with black.\nAnd we run flake8.\n",
        "README.rst": "App\n===\n\nIt beats isort.\n\nDevelopment\n-----------\n\nUse ``black``.\n",
        "check.py": 'import os\n\nif os.system("black --check ."):\n    print("Run black .")\n',
        ".idea/watcherTasks.xml": '<a name="black" />\n<a program="black" />\n',
    }
    report = project.commit(PROJECT | files).migrate()
    assert todos(report) == [
        (".idea/watcherTasks.xml", 1, None, False),
        ("CONTRIBUTING.md", 2, None, False),
        ("README.rst", 9, None, False),
        ("check.py", 4, None, False),
    ]
    assert "mentions black, flake8, on 2 lines" in [todo["text"] for todo in report["todos"]]


def test_names_colours_and_history_are_not_listed(project):
    workflow = """
        jobs:
          black:
            name: black --check
            needs: [flake8]
            strategy:
              matrix:
                env:
                  - flake8
            steps:
              - run: tox -e flake8
              - run: echo "run black . to mend it"
        """
    files = {
        "tox.ini": "[tox]\nenvlist = flake8 docs\n[testenv:black]\ndescription = black .\n",
        ".github/workflows/ci.yml": workflow,
        "Makefile": ".PHONY: isort docs\nall: flake8 src/app.py\nflake8:\n\t@make black\n",
        "CHANGELOG.md": "Ran `black .` and flake8.\n",
        "releasenotes/notes/a.yaml": "other:\n  - black --check\n",
        "bot.yml": "greeting: Please run `black --check` first.\n",
        "client/.github/workflows/ci.yml": "steps:\n  - run: flake8 .\n",
        "docs/CONTRIBUTING.md": "Run `tox -e flake8`. Avoid black magic, and `# isort: skip`.\n",
        "docs/usage.md": "# Usage\n\nYou can run `black .` on the output.\n",
        "setup.cfg": "[metadata]\nclassifiers =\n    Framework :: Flake8\nkeywords = black\n",
        "theme.json": '{"color": "black", "border": "black 1px/2px"}\n',
        "style.js": "const a = ['black', 'white'];\n",
        "other.lock": 'run = "black ."\n',
        "src/b.py": "import os  # isort: skip\n# flake8: noqa\nprint('black .', os)\n",
        "tests/data/Jenkinsfile": "sh 'black .'\n",
    }
    assert todos(project.commit(PROJECT | files).migrate()) == []


def test_a_tool_that_the_project_ships_is_not_listed(project):
    files = {
        "pyproject.toml": '[project]\nname = "a"\ndependencies = ["black"]\n',
        "CONTRIBUTING.md": "It formats with black: try `black out.py`.\n",
        "demo.bat": "black out.py\n",
    }
    report = project.commit(PROJECT | files).migrate()
    assert {todo["path"] for todo in report["todos"]} <= {"pyproject.toml"}
    assert project.read("CONTRIBUTING.md") == files["CONTRIBUTING.md"]


def test_a_launcher_that_is_given_the_scripts_arguments_is_listed(project):
    files = {"run.sh": 'lint() {\n  cmd flake8 "${@}"\n}\n', ".flake8": "[flake8]\nignore = E1\n"}
    assert todos(project.commit(PROJECT | files).migrate()) == [("run.sh", 2, None, True)]
    assert project.exists(".flake8")


def test_a_preview_that_cannot_fail_is_not_urgent(project):
    report = project.commit(PROJECT | {"Makefile": "diff:\n\tblack --diff src\n"}).migrate()
    assert todos(report) == [("Makefile", 2, None, False)]


def test_a_workflow_of_another_repository_may_run_the_tools(project):
    jobs = "".join(
        f"  {name}:\n    uses: team/shared/.github/workflows/{name}.yml@v1\n"
        for name in ("publish", "lint")
    )
    report = project.commit(PROJECT | {".github/workflows/a.yml": f"jobs:\n{jobs}"}).migrate()
    assert todos(report) == [(".github/workflows/a.yml", 5, None, False)]


def test_an_input_that_turns_a_tool_on_keeps_its_config(project):
    job = "jobs:\n  a:\n    uses: team/shared/.github/workflows/django.yml@v1\n    with:\n"
    files = {
        ".github/workflows/a.yml": f"{job}      black: true\n      isort: false\n",
        "pyproject.toml": "[tool.black]\nline-length = 99\n",
    }
    report = project.commit(PROJECT | files).migrate()
    assert todos(report) == [(".github/workflows/a.yml", 5, None, True)]
    assert "[tool.black]" in project.read("pyproject.toml")


def test_each_tool_that_a_service_still_runs_keeps_its_config(project):
    files = {
        ".mega-linter.yml": "ENABLE_LINTERS:\n  - PYTHON_FLAKE8\n  - PYTHON_ISORT\n",
        ".flake8": "[flake8]\nignore = E501\n",
    }
    report = project.commit(PROJECT | files).migrate()
    assert [row for _, row, _, _ in todos(report)] == [2, 3]
    assert project.exists(".flake8")


def test_words_that_only_choose_a_task_are_no_runs(project):
    files = {
        "complete_dev.fish": "set commands \\\nblack \\\ntest\n",
        ".circleci/config.yml": "workflows:\n  w:\n    jobs:\n      - a:\n          command: black\n",
    }
    assert todos(project.commit(PROJECT | files).migrate()) == []


def test_what_is_unknown_in_a_launcher_is_shown_as_dots(project):
    report = project.commit(PROJECT | {"a.sh": "ID=$(id -u) retry flake8 src\n"}).migrate()
    assert "what ID=… does" in str(report["todos"])


def test_a_program_that_is_looked_for_by_its_path(project):
    script = "if command -v .venv/bin/{} > /dev/null; then\n  .venv/bin/{} --check src\nfi\n"
    project.commit(PROJECT | {"a.sh": script.format("black", "black")}).migrate()
    assert project.read("a.sh") == script.format("ruff", "ruff format")


def test_a_sorter_that_nothing_ran_is_named(project):
    files = {".isort.cfg": "[settings]\nprofile = black\n", "requirements/local.txt": "isort\n"}
    report = project.commit({"a.py": "x = 1\n"} | hooks("black") | files).migrate()
    assert "unless you --keep isort" in str(report["settings"])
    assert project.read("requirements/local.txt") == f"ruff=={NEWEST}\n"


def test_a_list_that_a_script_compiled_is_out_of_date_too(project):
    header = "# This file was autogenerated by uv via the following command:\n#    ./compile.sh\n"
    pins = "black==25.1.0\n    # via -r requirements/tools.in\n"
    files = {"requirements/ci.txt": header + pins, "requirements/tools.in": "black\n"}
    report = project.commit(PROJECT | files).migrate()
    assert todos(report) == [("requirements/ci.txt", None, "./compile.sh", True)]


def test_flake8_black_goes_if_another_plugin_installs_flake8(project):
    files = {"a.py": "x = 1\n", "lint.sh": "set -e\nflake8 .\n"}
    plugins = {"requirements-dev.txt": "black\nflake8-black\nflake8-walrus\n"}
    project.commit(files | plugins).migrate()
    assert project.read("requirements-dev.txt") == f"ruff=={NEWEST}\nflake8-walrus\n"


def test_a_run_whose_failure_is_dropped_is_not_urgent(project):
    report = project.commit(PROJECT | {"a.sh": "retry flake8 src || true\n"}).migrate()
    assert todos(report) == [("a.sh", 1, None, False)]


def test_an_install_in_an_unknown_container_is_listed(project):
    report = project.commit(
        PROJECT | {"a.sh": "docker exec a pip install pytest black\n"}
    ).migrate()
    assert todos(report) == [("a.sh", 1, None, True)]


def test_a_test_that_runs_flake8_through_ament_is_listed(project):
    test = {"test/test_flake8.py": "from ament_flake8.main import main\n\nmain()\n"}
    assert todos(project.commit(PROJECT | test).migrate()) == [
        ("test/test_flake8.py", 1, None, True)
    ]
