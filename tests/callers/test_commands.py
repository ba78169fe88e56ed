"""What a command becomes. They are in shell scripts here, and every kind of file shares this."""

import shutil

import pytest

from tests.support import NEWEST, TOOLS_ON_PATH, hooks

CODE = {"src/app.py": "import os\nimport sys\n\nprint(os.sep, sys.argv)\n"}
SORT = "ruff check --select I"

WITH_BLACK = {
    "black src": "ruff format src",
    "black --check --diff src": "ruff format --check --diff src",
    "isort src": f"{SORT} --fix src",
    "isort -c src": f"{SORT} src",
    "isort -rc src": f"{SORT} --fix src",
    "flake8 --count --show-source src": "ruff check src",
    "flake8 src --exit-zero": "ruff check src --exit-zero",
    "autoflake -ir src": "ruff check --fix-only --fixable F401 src",
    "poetry run black src": "poetry run ruff format src",
    "uv run --group dev python3 -m flake8 src": "uv run --group dev python3 -m ruff check src",
    "uvx black@24.1 src": f"uvx ruff@{NEWEST} format src",
    '${PREFIX}black --check "$@"': '${PREFIX}ruff format --check "$@"',
    '"$VENV/bin/black" src': '"$VENV/bin/ruff" format src',
    "$PYTHON -m black src || exit 3": "$PYTHON -m ruff format src || exit 3",
    "if ! black -q --check src; then :; fi": "if ! ruff format --quiet --check src; then :; fi",
    "git ls-files '*.py' | xargs black": "git ls-files '*.py' | xargs -r ruff format",
    "isort -V; isort --vn": "ruff --version; ruff --version",
    "d=$(black --diff --check src)": "d=$(ruff format --diff --check src)",
    'O="--jobs=1"\nflake8 $O src': "ruff check src",
    'F=(--fast -l 88 src)\nblack "${F[@]}"': 'F=(src)\nruff format "${F[@]}"',
    'F="-l 88 src"\nblack $F': 'F="src"\nruff format $F',
    'F="-l 88"\nG="src src"\nblack $F $G; echo $F': 'F=""\nG="src src"\nruff format $F $G; echo $F',
    "F=(\n  -l 88\n  src\n)\nblack ${F[@]}": "F=(\n  src\n)\nruff format ${F[@]}",
    'W="-l 88"\nF="$W src"\nblack $F': 'W=""\nF="$W src"\nruff format $F',
    "F=(\n  -l 88\n  # why\n  src\n)\nblack ${F[@]}": "F=(\n  # why\n  src\n)\nruff format ${F[@]}",
    "F=(\n  --fast\n)\nblack ${F[@]} src": "F=(\n)\nruff format ${F[@]} src",
    'isort "$@"': f'{SORT} --fix "${{@:-/dev/null}}"',
    "F=$(git diff --name-only)\nblack $F": "F=$(git diff --name-only)\nruff format ${F:-/dev/null}",
    "black `git ls-files -m`": "ruff format `git ls-files -m` /dev/null",
    'F=()\nF+=("$f")\nblack "${F[@]}"': 'F=()\nF+=("$f")\nruff format "${F[@]:-/dev/null}"',
    "F=src\nblack $F $(git ls-files)": "F=src\nruff format $F $(git ls-files)",
    'black $(git ls-files); black $ROOT; black "$1"': (
        'ruff format $(git ls-files); ruff format $ROOT; ruff format "$1"'
    ),
    '[ -z "$FILES" ] || black $FILES': '[ -z "$FILES" ] || ruff format $FILES',
    "for f in $(git diff); do black $f; done": "for f in $(git diff); do ruff format $f; done",
    "  \nF=(\n  -l 88\n)\nblack ${F[@]} src": "  \nF=(\n)\nruff format ${F[@]} src",
    "grep black src/app.py": "grep black src/app.py",
    "bash -c 'black src'": "bash -c 'ruff format src'",
    'FMT="black src"\n$FMT\n$FMT --check': 'FMT="ruff format src"\n$FMT\n$FMT --check',
    'B=black\n"$B" src': 'B=ruff\n"$B" format src',
    "black \\\n  --fast \\\n  src": "ruff format \\\n  src",
    "black --version": "ruff --version",
    "command -v black || exit 1": "command -v ruff || exit 1",
    "echo 'é' && black src  # black": "echo 'é' && ruff format src  # black",
    "set -e\nisort -c src\nflake8 src\nmypy": "set -e\nruff check src\nmypy",
    "echo black src; make black; tox -e flake8": "echo black src; make black; tox -e flake8",
    'if [ "$CI" ]; then M=-c; fi\nisort $M src': (
        f'if [ "$CI" ]; then M=--no-fix; fi\n{SORT} --fix $M src'
    ),
    "isort ${CI:+-c} ${1:-src}": f"{SORT} --fix ${{CI:+--no-fix}} ${{1:-src}}",
    "${BLACK:-black} src": "${BLACK:-ruff} format src",
    'BLACK="${BLACK:-black}"\n$BLACK src': 'BLACK="${BLACK:-ruff}"\n$BLACK format src',
    "isort ${MODE:---check-only} src": f"{SORT} ${{MODE:-}} src",
    "$BIN/nox -s black; $NOX -s black": "$BIN/nox -s black; $NOX -s black",
    "${BIN}python$V -m black src": "${BIN}python$V -m ruff format src",
    "cat <<EOF\nRun:\n  black -q src\nEOF": "cat <<EOF\nRun:\n  ruff format --quiet src\nEOF",
    "black() { env black src; }; black": "black() { env ruff format src; }; black",
    "cat <<EOF\nblack is a colour\nEOF": "cat <<EOF\nblack is a colour\nEOF",
}
WITH_YAPF = {
    "yapf -dr src": "ruff format --diff src",
    "poetry run yapf -ipr src": "poetry run ruff format src",
    "if ! yapf -rpd src; then :; fi": "if ! ruff format --diff src; then :; fi",
    "yapf --style=pep8 -i src/*.py": "ruff format src/*.py",
    "find src -name '*.py' -exec yapf -i {} +": "find src -name '*.py' -exec ruff format {} +",
}


@pytest.mark.parametrize("cases", [WITH_BLACK, WITH_YAPF], ids=["black", "yapf"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_a_rewrite_keeps_the_meaning(project, cases, newline):
    def script(text):
        return f"#!/bin/sh\n{text}\n".replace("\n", newline)

    names = {old: f"scripts/{number}.sh" for number, old in enumerate(cases)}
    project.commit(CODE | {name: script(old).encode() for old, name in names.items()})
    report = project.migrate()
    assert {old: project.read(name) for old, name in names.items()} == {
        old: script(new) for old, new in cases.items()
    }
    assert [todo for todo in report["todos"] if todo["urgent"]] == []


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("flake8 src | wc -l", "its output is read"),
        ("flake8 --max-line-length $WIDTH src", "not clear what --max-line-length"),
        ("cat a | flake8 -", "from a pipe"),
        ("xvfb-run flake8", "not known what xvfb-run does"),
        ("flake8 src | tee log; test ! -s log", "its output is read"),
        ("V=$(flake8 --version)", "its output is read"),
        ("git ls-files '*.pyx' | xargs flake8", "Cython"),
        ("check_command_exists flake8", "not known what check_command_exists does"),
        ('O="--jobs=1"; flake8 "$O" src', "would leave an empty argument"),
        ("./retry flake8 src", "not known what ./retry does"),
    ],
)
def test_where_the_meaning_is_not_known_the_line_and_what_it_needs_stay(project, line, reason):
    files = {
        "lint.sh": f"black src\n{line}\n",
        ".flake8": "[flake8]\nmax-line-length = 99\n",
        "requirements-dev.txt": "black\nflake8\n",
    }
    report = project.commit(CODE | files).migrate()
    assert project.read("lint.sh") == f"ruff format src\n{line}\n"
    assert project.read(".flake8") == files[".flake8"]
    assert sorted(project.read("requirements-dev.txt").split()) == ["flake8", f"ruff=={NEWEST}"]
    first = report["todos"][0]
    assert (first["path"], first["row"], first["urgent"]) == ("lint.sh", 2, True)
    assert reason in first["text"]


def test_a_check_that_reads_a_formatters_message_stays(project):
    script = 'black --check src 2>&1 | grep "would reformat"\nisort --frobnicate\n'
    report = project.commit(CODE | {"ci.sh": script}).migrate()
    assert project.read("ci.sh") == script
    assert [todo["row"] for todo in report["todos"] if todo["urgent"]] == [1, 2]


def test_a_command_alone_gives_the_width_and_the_scope(project):
    files = {"fmt.sh": "black --line-length 120 src && isort src\n", "vendor/old.py": "x=1\n"}
    project.commit(CODE | files).migrate()
    assert project.settings()["line-length"] == 120
    assert project.read("vendor/old.py") == "x=1\n"
    assert project.read("fmt.sh") == f"ruff format src && {SORT} --fix src\n"


def run_script(project, name, **options):
    return project.run("sh", "-e", name, env=TOOLS_ON_PATH, **options)


def test_the_sort_deletes_no_import_and_a_named_path_brings_no_excluded_file_back(project):
    files = {
        "fmt.sh": "isort src/*.py\nyapf -i src/*.py\n",
        ".yapfignore": "src/table.py\n",
        "src/table.py": "x=1\n",
    }
    project.commit(CODE | files).migrate()
    project.write({"src/new.py": "import sys\nimport os\n"})
    run_script(project, "fmt.sh")
    assert project.read("src/new.py") == "import os\nimport sys\n"
    assert project.read("src/table.py") == "x=1\n"


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"ci.sh": "yapf -dr src\n"}, "x=1\n"),
        ({"ci.sh": "isort --check-only --diff src\n"}, "import sys\nimport os\n"),
        ({"ci.sh": "flake8 src\n", "requirements-dev.txt": "flake8\nflake8-black\n"}, "x = 'a'\n"),
        ({"ci.sh": "flake8 src\n", "ruff.toml": "fix = true\n"}, "import os\n"),
    ],
)
def test_a_check_stays_a_check(project, files, fault):
    project.commit(CODE | files).migrate()
    run_script(project, "ci.sh")
    project.write({"src/fault.py": fault})
    run_script(project, "ci.sh", expect=1)
    assert project.read("src/fault.py") == fault


def test_a_run_that_only_advises_does_not_become_a_gate(project):
    script = "flake8 src --select=E9,F63,F7,F82\nflake8 src --exit-zero --max-line-length=127\n"
    project.commit(CODE | {"ci.sh": script}).migrate()
    project.write({"src/unused.py": "import os\n"})
    assert "F401" in run_script(project, "ci.sh").stdout
    project.write({"src/undefined.py": "print(name)\n"})
    run_script(project, "ci.sh", expect=1)


def test_a_run_in_a_file_that_no_kind_reads_keeps_what_it_needs(project):
    files = {
        "Jenkinsfile": "node {\n  sh 'flake8 src'\n}\n",
        ".flake8": "[flake8]\nmax-line-length = 99\n",
        "requirements-dev.txt": "flake8\n",
    }
    first = project.commit(CODE | files).migrate()["todos"][0]
    assert (first["path"], first["paste"]) == ("Jenkinsfile", "ruff check src")
    assert project.exists(".flake8")
    assert sorted(project.read("requirements-dev.txt").split()) == ["flake8", f"ruff=={NEWEST}"]


def test_a_script_that_installs_a_list_from_a_url_gets_ruff(project):
    install = "pip install -r https://example.com/lint.txt"
    project.commit(CODE | {"ci.sh": f"{install}\nblack --check src\n"}).migrate()
    assert project.read("ci.sh") == f"{install} ruff=={NEWEST}\nruff format --check src\n"


def test_flake8_keeps_its_checks_where_pytest_runs_it(project):
    config = "[tool:pytest]\naddopts = --flake8\n\n[flake8]\nmax-line-length = 99\n"
    files = {"setup.cfg": config, "requirements-dev.txt": "flake8\npytest-flake8\n"}
    first = project.commit(CODE | files).migrate()["todos"][0]
    assert (first["path"], first["row"], first["urgent"]) == ("setup.cfg", 2, True)
    assert project.read("setup.cfg") == config
    assert {"flake8", "pytest-flake8"} <= set(project.read("requirements-dev.txt").split())


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_an_empty_list_of_files_still_touches_nothing(project):
    script = 'F=$(git diff --name-only)\nisort $F\nblack "$@"\nblack $(git diff --name-only)\n'
    makefile = (
        b"CHANGED = $(shell git diff --name-only)\nALL = $(shell find src -name '*.py')\nFILES ?=\n"
        b"fmt:\n\tblack $(CHANGED)\n\tisort ${FILES}\n\tblack $(PATHS)\nall:\n\tblack $(ALL)\n"
    )
    report = project.commit(CODE | {"fmt.sh": script, "Makefile": makefile}).migrate()
    assert report["todos"] == []
    assert project.read("Makefile").endswith("\truff format $(ALL)\n")
    ugly = "import sys\nimport os\nx=1\n"
    project.write({"src/untracked.py": ugly})
    run_script(project, "fmt.sh")
    project.run("make", "fmt", env=TOOLS_ON_PATH)
    project.write({"src/app.py": ugly})
    run_script(project, "fmt.sh")
    assert project.read("src/untracked.py") == ugly
    assert project.read("src/app.py") == "import os\nimport sys\n\nx = 1\n"


@pytest.mark.parametrize("config", ["convention = numpy", "ignore = D103"])
def test_a_check_of_docstrings_checks_nothing_else(project, config):
    files = {
        "doc.sh": "pydocstyle src\n",
        "all.sh": "set -e\nflake8 src\npydocstyle src\n",
        "setup.cfg": f"[pydocstyle]\n{config}\n",
    }
    project.commit(CODE | files).migrate()
    assert project.read("doc.sh").startswith("ruff check --select D ")
    assert project.read("all.sh") == "set -e\nruff check src\n"
    project.write({"src/new.py": '"""Text."""\n\nimport os\n'})
    run_script(project, "doc.sh")
    project.write({"src/new.py": "x = 1\n"})
    assert "D100" in run_script(project, "doc.sh", expect=1).stdout


def test_a_listed_run_in_a_file_that_is_read_keeps_its_tool(project):
    files = {"ci.sh": "black src\npytest --flake8\n", "requirements-dev.txt": "black\nflake8\n"}
    first = project.commit(CODE | hooks("flake8") | files).migrate()["todos"][0]
    assert (first["path"], first["tools"]) == ("ci.sh", ["flake8"])
    assert "flake8" in project.read("requirements-dev.txt")


def test_a_noxfile_may_run_a_line_without_its_session(project):
    noxfile = 'import os\n\nos.system("black --check src")\n'
    project.commit({"noxfile.py": noxfile, "src/a.py": "x = 1\n"}).migrate()
    assert project.read("noxfile.py") == noxfile.replace("black", "ruff format")
