"""Flake8's decision engine is the oracle for which rules are on."""

import sys
from argparse import Namespace

import pytest
from flake8.style_guide import Decision, DecisionEngine
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.legacy.flake8_selection import is_reported
from ruffshift.legacy.settings import ToolSettings
from tests.support import fates, hook, hooks

PREFIXES = st.none() | st.lists(
    st.sampled_from(["E", "E1", "E12", "E121", "E5", "E501", "W", "W5", "F", "F4", "F401"]),
    max_size=3,
)


@given(PREFIXES, PREFIXES, PREFIXES, PREFIXES)
def test_which_codes_are_reported(select, ignore, extend_select, extend_ignore):
    lists = {
        "select": select,
        "ignore": ignore,
        "extend_select": extend_select,
        "extend_ignore": extend_ignore,
    }
    engine = DecisionEngine(
        Namespace(**lists, extended_default_select=["E", "W", "F"], extended_default_ignore=[])
    )
    values = ToolSettings(
        None,
        None,
        (),
        "",
        None,
        {name: codes for name, codes in lists.items() if codes is not None},
    )
    for code in ("E121", "E122", "E501", "E711", "W503", "W605", "F401", "F841"):
        assert is_reported(values, code) == (engine.decision_for(code) is Decision.Selected)


def test_its_settings_carry_over(project):
    config = """
        [flake8]
        max-line-length = 120
        max-complexity = 1
        extend-ignore =
            # the reason
            E203, E731,
            W503
        exclude = .git,vendor
        per-file-ignores =
            __init__.py:F401
            tests/*.py setup.py: E7, F841
        """
    bad = "import os\nl = lambda: 1\n"
    files = dict.fromkeys(["p/__init__.py", "tests/a/t.py", "setup.py", "p/vendor/v.py"], bad)
    branching = f"def f(a):\n    if a:\n        return {'a' * 40 + ' ' + 'b' * 60!r}\n"
    project.commit(
        hooks("yapf", "flake8") | files | {".flake8": config, "p/f.py": branching}
    ).migrate()
    assert project.parked() == {
        "p/__init__.py": {"E741": 1},
        "p/f.py": {"C901": 1},
        "setup.py": {"F401": 1},
        "tests/a/t.py": {"F401": 1},
    }
    assert project.settings()["lint"]["pycodestyle"] == {"max-line-length": 120}


def test_plugins_become_rule_families(project):
    plugins = "additional_dependencies: [flake8-bugbear==24.1, Flake8_Return, pep8-naming, flake8-docstrings]"
    config = "[flake8]\nextend-ignore = R504,D1\ndocstring-convention = google\n"
    code = "def Bad(a=[]):\n    b = a\n    return b\n\n\ndef g(a):\n    if a:\n        return 1\n"
    project.commit(
        hooks("black", hook("flake8", plugins)) | {".flake8": config, "m.py": code}
    ).migrate()
    assert project.parked() == {"m.py": {"B006": 1, "N802": 1, "RET503": 1}}
    assert project.settings()["lint"]["pydocstyle"] == {"convention": "google"}
    assert "flake8" not in project.read(".pre-commit-config.yaml")


@pytest.mark.parametrize(
    ("plugin", "narrowed"),
    [("darglint", "select = DAR"), ("flake8-in-house", "extend-ignore = E203, C9, E1")],
)
def test_flake8_stays_for_a_plugin_that_ruff_lacks(project, plugin, narrowed):
    entry = hook("flake8", f"additional_dependencies: [{plugin}]")
    files = {
        ".flake8": "[flake8]\nextend-ignore = E203\n",
        "m.py": "import os\nx = 1  # noqa: DAR101\n",
    }
    report = project.commit(hooks("yapf", entry) | files).migrate()
    assert entry in project.read(".pre-commit-config.yaml")
    assert narrowed in project.read(".flake8")
    assert project.ruff("check").stderr == ""
    assert (report["kept"], project.parked()) == (["flake8"], {"m.py": {"F401": 1}})
    project.run(sys.executable, "-m", "flake8")
    assert "Nothing to do" in project.ruffshift("migrate").stdout


def test_a_kept_flake8_accepts_the_new_style(project):
    code = f"a = b = [1]\nprint(a[len(b) + 1:], {' + '.join(['len(a)'] * 20)})\n"
    entry = hook("flake8", "args: [--extend-ignore=E731]")
    project.commit(
        hooks("yapf", entry)
        | {"m.py": code + "f = lambda: 1\n", "setup.cfg": "[flake8]\nignore = E123\n"}
    )
    report = project.migrate("--keep", "flake8")
    assert fates(report, "flake8") == {}
    project.run(sys.executable, "-m", "flake8")


def test_narrowing_keeps_comments_and_every_noqa(project):
    config = "[flake8]\nextend-select =\n    # Ours.\n    XY1,\n    B950, W504\nextend-ignore =\n    E731  # lambdas\nxy-level = 2\n"
    entry = hook("flake8", "additional_dependencies: [flake8-bugbear, flake8-xy]")
    report = project.commit(
        hooks("yesqa", "black", entry) | {".flake8": config, "m.py": "x = 1  # noqa\n"}
    ).migrate()
    assert project.read(".flake8").startswith(
        "[flake8]\nextend-select =\n    # Ours.\n    XY1,\nextend-ignore =\n    E731  # lambdas\n    B0, B9, C9,"
    )
    assert project.read("m.py") == "x = 1  # noqa\n"
    assert (fates(report, "flake8")["xy_level"], fates(report, "yesqa")) == (
        "carried",
        {"hook": "lost"},
    )
    assert "Nothing to do" in project.ruffshift("migrate").stdout


def test_plugins_whose_rules_do_not_pair_off_with_ruffs(project):
    plugins = "additional_dependencies: [flake8-tidy-imports, flake8-unused-arguments, flake8-import-order]"
    config = "[flake8]\nextend-ignore = U100,F\nbanned-modules =\n    json = use our own\n"
    code = "import json\nimport abc\nfrom .. import up\n\n\nclass A:\n    def f(self, unused):\n        return 1\n"
    project.commit(
        hooks("black", hook("flake8", plugins)) | {".flake8": config, "p/q/m.py": code}
    ).migrate()
    assert (project.read("p/q/m.py"), project.parked()) == (code, {"p/q/m.py": {"TID251": 1}})


def test_a_flake8_that_stays_keeps_every_check_of_its_plugin_and_the_report_names_it(project):
    plugins = "additional_dependencies: [flake8-import-order]"
    files = {".flake8": "[flake8]\nmax-line-length = 100\n", "m.py": "x=1\n"}
    report = project.commit(hooks("black", hook("flake8", plugins)) | files).ruffshift("migrate")
    assert "select = I1, I20, I3\n" in project.read(".flake8")
    assert "flake8 (for flake8-import-order)" in report.stdout


def test_the_hook_of_hacking_is_a_flake8_that_stays(project):
    files = {"a.py": "x = 1\n", "tox.ini": "[flake8]\nignore = H405\n"}
    project.commit(hooks("hacking", "pyupgrade") | files).migrate()
    assert project.read("tox.ini") == "[flake8]\nignore = H405\nselect = H\n"
    assert project.settings()["line-length"] == 79
    assert "id: hacking" in project.read(".pre-commit-config.yaml")


def test_an_unknown_plugin_keeps_the_letters_that_may_hold_its_codes(project):
    plugins = hook("flake8", "additional_dependencies: [flake8-bugbear, flake8-house-rules]")
    files = {"a.py": "x = 1\n", ".flake8": "[flake8]\nselect = B,E501,F,B9\n"}
    project.commit(hooks(plugins) | files).migrate()
    _, select, ignore = project.read(".flake8").splitlines()
    assert select == "select = B,F"
    assert {"B0", "B9", "F4"} <= set(ignore.replace(",", "").split())


def test_pflake8_has_the_projects_plugins_too(project):
    files = {
        "a.py": '"""A."""\n',
        "pyproject.toml": "[tool.poetry.group.lint.dependencies]\nflake8-docstrings = '*'\n",
        "tox.ini": "[testenv]\ndeps = poetry\ncommands =\n  poetry install\n  poetry run pflake8\n",
    }
    project.commit(files).migrate()
    assert "D" in project.settings()["lint"]["select"]


def test_a_program_called_hacking_is_not_flake8(project):
    project.commit({"a.py": "x = 1\n", "a.sh": "bin/hacking setup\nblack .\n"}).migrate()
    assert project.read("a.sh") == "bin/hacking setup\nruff format .\n"
