"""Makefiles and justfiles. The plainest cases are in fixtures/callers."""

import shutil

import pytest

from tests.support import NEWEST, TOOLS_ON_PATH, Project

CODE = {"src/app.py": "import os\nimport sys\n\nprint(os.sep, sys.argv)\n"}
SORT = "ruff check --select I"
FAULTS = {
    "format": "x = {  'a':1 }\n",
    "order": "import sys\nimport os\n\nprint(os.sep, sys.argv)\n",
    "name": "print(missing)\n",
}

# `>` stands for a tab.
CASES = {
    "a:\n>@black src\n>-isort src\n>+@flake8 src": (
        f"a:\n>@ruff format src\n>-{SORT} --fix src\n>+@ruff check src"
    ),
    "black: flake8 ; black src # black": "black: flake8 ; ruff format src # black",
    "a:\n>black \\\n>  --fast \\\n>  src": "a:\n>ruff format \\\n>  src",
    "a:\n>for f in src/*.py; do black $$f; done": (
        "a:\n>for f in src/*.py; do ruff format $$f; done"
    ),
    "f = black src\na:\n>$f\n>${f} --check": "f = ruff format src\na:\n>$f\n>${f} --check",
    "a:\n>$(B) src\nB := $(VENV)/bin/black": "a:\n>$(B) format src\nB := $(VENV)/bin/ruff",
    "B = @black\nB += --fast\nB += src\na:\n>$(B)": "B = @ruff format\nB += src\na:\n>$(B)",
    "ifdef UV\nB = uv run black\nelse\nB = black\nendif\na:\n>$(B) src": (
        "ifdef UV\nB = uv run ruff\nelse\nB = ruff\nendif\na:\n>$(B) format src"
    ),
    "a:\nifeq ($(CI),1)\n>isort -c src\nelse\n>flake8 src\nendif": (
        f"a:\nifeq ($(CI),1)\n>{SORT} src\nelse\n>ruff check src\nendif"
    ),
    "a:\n>isort -c src\n>flake8 src": "a:\n>ruff check src",
    "a:\n>isort -c src\n>-flake8 src": f"a:\n>{SORT} src\n>-ruff check src",
    "a:\n>isort -c src\nb:\n>flake8 src": f"a:\n>{SORT} src\nb:\n>ruff check src",
    "a:\n>isort $(if $(CI),-c) src": f"a:\n>{SORT} --fix $(if $(CI),--no-fix) src",
    "M ?= -c\na:\n>isort $(M) src": f"M ?= --no-fix\na:\n>{SORT} --fix $(M) src",
    "b: M = -c\nb: a\na:\n>isort $(M) src": f"b: M = --no-fix\nb: a\na:\n>{SORT} --fix $(M) src",
    "a:\n>black $(GIVEN) src\nb:\n>$(MAKE) a GIVEN=--check": (
        "a:\n>ruff format $(GIVEN) src\nb:\n>$(MAKE) a GIVEN=--check"
    ),
    "ENV = . venv/bin/activate &&\na:\n>$(ENV) black src": (
        "ENV = . venv/bin/activate &&\na:\n>$(ENV) ruff format src"
    ),
    "ALL = isort -c src && flake8 src\na:\n>$(ALL)": (
        f"ALL = {SORT} src && ruff check src\na:\n>$(ALL)"
    ),
    "define all\n@isort src\nblack src\nendef\na:\n>$(all)": (
        f"define all\n@{SORT} --fix src\nruff format src\nendef\na:\n>$(all)"
    ),
    "run = poetry run $(1)\na:\n>$(call run,isort src)\n>$(call run,mypy src)": (
        f"run = poetry run $(1)\na:\n>$(call run,{SORT} --fix src)\n>$(call run,mypy src)"
    ),
    "a:\n>$(foreach d,src,black $(d);)": "a:\n>$(foreach d,src,ruff format $(d);)",
    "V := $(shell black --check --diff src)": "V := $(shell ruff format --check --diff src)",
    ".ONESHELL:\na:\n>@f=src\n>if true; then\n>  black $$f\n>fi": (
        ".ONESHELL:\na:\n>@f=src\n>if true; then\n>  ruff format $$f\n>fi"
    ),
    ".RECIPEPREFIX = |\na:\n|black src": ".RECIPEPREFIX = |\na:\n|ruff format src",
    "get = pip install $(1)\na:\n>$(call get,black)\n>$(call get,isort)\n": (
        f"get = pip install $(1)\na:\n>$(call get,ruff=={NEWEST})\n"
    ),
    "has = command -v $(1)\na:\n>$(call has,black)": "has = command -v $(1)\na:\n>$(call has,ruff)",
    "a:\n>$(BIN)/nox -s black\n>$(BIN)/invoke flake8": None,
    "F := \\\n>--fast \\\n>--safe\na:\n>black $(F) src": "a:\n>ruff format src",
    ".PHONY:\n>black\n>flake8": None,
    "ALL = black flake8\n.PHONY: $(ALL)\nlint: $(ALL)\n>$(MAKE) black": None,
    "A = $(A) $(B)\nB = $(A)\na:\n>echo $(A) black $(\nendif\ndefine x": None,
}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["lf", "crlf"])
def test_a_recipe_keeps_its_meaning(project, start, newline):
    def saved(text):
        return start + text.replace(">", "\t").replace("\n", newline)

    names = {old: f"case{number}.mk" for number, old in enumerate(CASES)}
    project.commit(CODE | {name: saved(old).encode() for old, name in names.items()})
    report = project.migrate()
    assert {old: project.read(name) for old, name in names.items()} == {
        old: saved(new or old) for old, new in CASES.items()
    }
    assert [todo for todo in report["todos"] if todo["urgent"]] == []


def test_what_is_shared_with_text_that_cannot_follow_is_left_and_listed(project):
    files = {
        "Makefile": "include tools.mk\na:\n\t$(BLACK) src\n",
        "tools.mk": "BLACK = black\nb:\n\t$(BLACK) --check src\n",
        "given.mk": "sort:\n\tisort $(MODE) src\n",
        "ci.sh": "make -f given.mk sort MODE=--check-only\n",
        "twice.mk": "run = $(1) --version && $(1) src\na:\n\t$(call run,flake8)\n",
        "found.mk": "F := $(shell which flake8)\na:\n\t$(F) src\n",
    }
    report = project.commit(CODE | {name: text.encode() for name, text in files.items()}).migrate()
    assert {name: project.read(name) for name in files} == files
    listed = {todo["path"] for todo in report["todos"] if todo["urgent"]}
    assert listed == files.keys() - {"ci.sh"}


def test_an_included_recipe_runs_where_its_includer_does(project):
    files = {
        "make/common.mk": b"format:\n\tblack -l 120 $(DIRS)\n",
        "api/Makefile": b"DIRS = app\ninclude ../make/common.mk\n",
        "api/app/a.py": "x=1\n",
        "api/vendor/b.py": "x=1\n",
    }
    project.commit(files).migrate()
    assert project.read("make/common.mk") == "format:\n\truff format $(DIRS)\n"
    assert project.read("api/app/a.py") == "x = 1\n"
    assert project.read("api/vendor/b.py") == "x=1\n"


@pytest.mark.parametrize(
    ("program", "case", "check", "fix"),
    [("make", "makefile", "lint", "format"), ("just", "justfile", "check", "all")],
)
def test_the_rewritten_recipes_run(tmp_path, program, case, check, fix):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")
    project = Project.create(tmp_path / "project", f"callers/{case}/before")
    project.migrate()

    def passes(target):
        return project.run(program, target, env=TOOLS_ON_PATH, expect=None).returncode == 0

    assert passes(check)
    for name, code in FAULTS.items():
        project.write({"src/new.py": code})
        assert not passes(check)
        assert project.read("src/new.py") == code
        assert passes(fix)
        assert passes(check) == (name != "name")


def test_a_tool_that_the_target_names_is_listed_and_stays_installed(project):
    files = {
        "Makefile": "black isort:\n\t$@ --check src\nflake8:\n\tflake8 src\n\ttouch $@\n",
        "requirements-dev.txt": "black\nisort\nflake8\n",
    }
    report = project.commit(CODE | files).migrate()
    assert project.read("Makefile") == files["Makefile"].replace("flake8 src", "ruff check src")
    assert {"black", "isort"} < set(project.read("requirements-dev.txt").split())
    listed = {todo["row"] for todo in report["todos"] if todo["path"] == "Makefile"}
    assert listed == {2}


def test_a_macro_still_installs_a_tool_that_the_project_needs(project):
    files = {
        "pyproject.toml": '[project]\nname = "a"\nversion = "1"\ndependencies = ["black"]\n',
        "Makefile": "get = pip install $(1)\na:\n\t$(call get,black)\n\tblack src\n",
    }
    project.commit(CODE | files).migrate()
    assert f"\t$(call get,ruff=={NEWEST})\n\t$(call get,black)\n" in project.read("Makefile")


def test_an_option_goes_and_leaves_its_variable_to_the_other_commands(project):
    makefile = (
        "PACKAGE = app\n"
        "FILES = $(shell find app -name '*.py' -o -name '*.pyi')\n"
        "sort:\n"
        "\tpip show isort || pip install isort\n"
        "\tisort --project $(PACKAGE) $(FILES)\n"
        "\tmypy $(PACKAGE)\n"
    )
    report = project.commit({"Makefile": makefile, "app/a.py": "import os\n"}).migrate()
    expected = makefile.replace("isort --project $(PACKAGE)", "ruff check --select I --fix")
    expected = expected.replace("show isort", "show ruff").replace("isort", f"ruff=={NEWEST}")
    assert project.read("Makefile") == expected
    assert report["todos"] == []
