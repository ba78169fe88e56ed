"""What a rewrite would leave behind: variables, file targets and lines of MANIFEST.in."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.callers.kinds.python import PYTHON_CODE
from ruffshift.workspace.tree import Checkout, Overlay
from tests.support import NEWEST, TOOLS_ON_PATH

CODE = {"src/app.py": "import os\n\nprint(os.sep)\n"}
PIN = f"ruff=={NEWEST}"
STEPS = "    runs-on: ubuntu-latest\n    steps:\n      - run: pip install "

CASES = {
    "noxfile.py": (
        'import nox\n\nBLACK = "black==23.1"\nISORT_PIN = "5.1"\nISORT = f"isort=={ISORT_PIN}"\n'
        'NEVER_USED = 1\nOPTIONS = ["--fast"]\n\n\n@nox.session\ndef a(session):\n'
        '    session.install(BLACK, ISORT)\n    session.run("black", *OPTIONS, "src")\n'
        '    session.run("isort", "-c", "src")\n',
        f'import nox\n\nBLACK = "{PIN}"\nNEVER_USED = 1\n\n\n@nox.session\ndef a(session):\n'
        '    session.install(BLACK)\n    session.run("ruff", "format", "src")\n'
        '    session.run("ruff", "check", "--select", "I", "src")\n',
    ),
    "a.sh": (
        "set -e\n\n# For black.\nWIDTH=88\n\nFLAGS=(\n  --fast\n)\nEMPTY=\n"
        'black -l $WIDTH "${FLAGS[@]}" $EMPTY src\n',
        "set -e\n\nEMPTY=\nruff format $EMPTY src\n",
    ),
    "only.sh": (
        "if true; then\n  W=88\nfi\nblack -l $W src\n",
        "if true; then\n  W=\nfi\nruff format $W src\n",
    ),
    "a.mk": (
        "BLACK_PIN = 23.1\nOPTS = --fast\nGIVEN = --fast\nMINE ?= --fast\n\n"
        "a:\n\tpip install black==$(BLACK_PIN)\n\tblack $(OPTS) $(GIVEN) $(MINE) src\n",
        f"GIVEN =\nMINE ?=\n\na:\n\tpip install {PIN}\n\truff format $(GIVEN) $(MINE) src\n",
    ),
    "ci.sh": ("make -f a.mk GIVEN=src\n", "make -f a.mk GIVEN=src\n"),
    "justfile": ('opts := "--fast"\n\na:\n  black {{ opts }} src\n', "a:\n  ruff format src\n"),
    ".github/workflows/a.yml": (
        f"on: push\nenv:\n  BLACK_V: '23.1'\njobs:\n  a:\n{STEPS}black==$BLACK_V\n",
        f"on: push\njobs:\n  a:\n{STEPS}{PIN}\n",
    ),
    "Dockerfile": (
        "FROM python\nARG BLACK_D=23.1\nRUN pip install black==$BLACK_D\n",
        f"FROM python\nRUN pip install {PIN}\n",
    ),
    "MANIFEST.in": (
        "include .coveragerc .isort.cfg\ninclude ./.isort.cfg  # style\ngraft src\n",
        "include .coveragerc\ngraft src\n",
    ),
}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["lf", "crlf"])
def test_only_what_the_rewrite_left_unused_goes(project, start, newline):
    def saved(text):
        return start + text.replace("\n", newline)

    files = {name: saved(old).encode() for name, (old, _) in CASES.items()}
    report = project.commit(CODE | files | {".isort.cfg": "[settings]\n"}).migrate()
    found = {name: project.read(name).removeprefix(start) for name in CASES}
    assert found == {name: new.replace("\n", newline) for name, (_, new) in CASES.items()}
    assert not project.exists(".isort.cfg")
    assert report["todos"] == []


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["A = 1", "if x: A = 1", "if x:\n  A = 1", "A = f()", "# a", ""])))
def test_python_stays_valid_and_keeps_its_calls(lines):
    new = "\n".join([*lines, "run()\n"])
    tree = Overlay(Checkout("/nowhere", ()), {"a.py": f"{new}run(A)\n".encode()})
    tidied = PYTHON_CODE.tidied(tree, "a.py", new)
    assert ast.parse(tidied).body
    assert tidied.count("()") == new.count("()")


def test_a_program_that_is_a_target_is_installed_once(project):
    makefile = (
        "venv/bin/black:\n\t./pip install black\n\nvenv/bin/isort:\n\t./pip install isort\n\n"
        "ALL = venv/bin/isort\nall: $(ALL)\n"
        "fmt: venv/bin/black venv/bin/isort\n\tvenv/bin/isort src\n\tvenv/bin/black src\n"
    )
    project.commit(CODE | {"Makefile": makefile}).migrate()
    assert project.read("Makefile").startswith(
        f"venv/bin/ruff:\n\t./pip install {PIN}\n\nALL = venv/bin/ruff\nall: $(ALL)\nfmt: venv/bin/ruff\n"
    )
    project.write({"venv/bin/ruff": ""})
    assert "pip" not in project.run("make", "-n", "all", "fmt", env=TOOLS_ON_PATH).stdout


def test_a_macro_that_imports_and_installs_is_still_called(project):
    macro = 'need = python -c "import $(1)" || pip install $(1)\n'
    twin = 'need_as = python -c "import $(1)" || pip install $(2)\n'
    rule = "a:\n\t$(call need, black)\n\t$(call need, mypy)\n\tblack src\n"
    project.commit(CODE | {"a.mk": macro + rule, "b.mk": macro + twin + rule}).migrate()
    assert f"\t$(call need, ruff, {PIN})\n" in project.read("a.mk")
    assert f"{macro}{twin}a:\n\t$(call need_as, ruff, {PIN})\n" in project.read("b.mk")
    for name in ("a.mk", "b.mk"):
        shown = " ".join(project.run("make", "-n", "-f", name).stdout.split())
        assert f'"import ruff" || pip install {PIN} ' in shown
        assert '"import mypy" || pip install mypy ' in shown
