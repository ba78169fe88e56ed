"""The config holds what is needed, with reasons, and nothing that ruff would do anyway."""

import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.obtain import obtain
from ruffshift.source.quotes import mostly_single
from tests.support import NEWEST, OLDEST, Project, fates, hook, hooks

SINGLE = {"a.py": "x = ['a', 'b', \"it's\", \"c\"]\n"}
UNTIDY = "x = ( 1 )\n"


def quotes_of(project):
    return project.settings().get("format", {}).get("quote-style")


@pytest.mark.parametrize(
    ("files", "arguments", "style", "found"),
    [
        (hooks("yapf"), [], "single", True),
        (hooks("yapf") | {"b.py": 'y = "a", "b"\n'}, [], None, False),
        (hooks("black"), [], None, False),
        (hooks("yapf") | {"pyproject.toml": '[tool.ruff.lint]\nselect = ["Q"]\n'}, [], None, False),
        (hooks("yapf", "double-quote-string-fixer"), ["--quote-style", "double"], None, False),
        (hooks("black"), ["--quote-style", "preserve"], "preserve", False),
    ],
)
def test_the_quotes_are_the_enforced_or_the_common_ones(project, files, arguments, style, found):
    report = project.commit(SINGLE | files).migrate(*arguments)
    assert (quotes_of(project), report["found_single_quotes"]) == (style, found)


def test_stages_choose_quotes_and_pin_as_one_run_does(tmp_path):
    files = {
        "setup.cfg": "[yapf]\ncolumn_limit = 88\n",
        "dev-requirements.txt": "yapf\n",
        "few/m.py": 'x = "a"\n',
        "many/m.py": "x = ['a', 'b' ]\n",
    }
    staged, whole = (Project.create(tmp_path / name / "p").commit(files) for name in "ab")
    assert "--quote-style double" in staged.ruffshift("migrate", "--only", "few").stdout
    staged.migrate()
    whole.migrate()
    for name in ("pyproject.toml", "few/m.py", "many/m.py"):
        assert staged.read(name) == whole.read(name)


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.sampled_from(["'a'", '"a"', '"it\'s"', "'''\"a\"'''", '# "a" "b"', r"'\''"])))
def test_only_strings_that_the_style_decides_count(lines):
    expected = lines.count("'a'") > lines.count('"a"')
    assert mostly_single(["\r\n".join(lines).encode()]) == expected


def test_a_plain_project_gets_only_its_rules(project):
    files = {
        "pyproject.toml": '[project]\nrequires-python = ">=3.9"\n',
        ".isort.cfg": "[settings]\nknown_first_party = pkg\nknown_third_party = yaml,gone\n",
        "README.md": "```sh\nmake\n```\n",
        "docs/conf.py": "import yaml\n\nimport pkg\n\nprint(yaml, pkg)\n",
        "pkg/__init__.py": "",
    }
    project.commit(hooks("black", "isort") | files).migrate()
    assert list(project.settings()) == ["lint"]
    assert list(project.settings()["lint"]) == ["select"]


def test_imports_are_grouped_alike_in_a_clone_and_in_a_used_tree(project):
    code = "import tracker\nimport yaml\n\nimport pkg._built\n\nprint(tracker, yaml, pkg)\n"
    files = {".gitignore": "tracker/\n", "pkg/__init__.py": "", "docs/conf.py": "", "use.py": code}
    project.commit(hooks("black", "isort") | files).migrate()
    lists = {"known-first-party": ["pkg"], "known-third-party": ["tracker"]}
    assert project.settings()["lint"]["isort"] == lists
    project.write({"tracker/run.py": ""}).assert_green()
    project.run(obtain(OLDEST).binary, "check")
    assert project.read("use.py") == code


def test_excludes_are_plain_and_keep_the_teams_comments(project):
    config = """
        [flake8]
        # GitHub's editor is this wide.
        max-line-length = 127
        max-complexity = 12  # the parser needs it
        exclude =
            docs
            scratch  # to be deleted
    """
    untidy = dict.fromkeys(["docs/a.py", "scratch/a.py", "old/a.py", "pkg/old/a.py"], UNTIDY)
    files = {".flake8": config, "README.md": f"```python\n{UNTIDY}```\n", "dist/a.py": UNTIDY}
    project.commit(hooks(hook("flake8", "exclude: ^(dist|old)/")) | files | untidy).migrate()
    assert project.settings()["extend-exclude"] == ["docs", "./old", "*.md", "scratch"]
    written = project.read("pyproject.toml")
    assert "line-length = 127  # GitHub's editor is this wide.\n" in written
    assert "max-complexity = 12  # the parser needs it\n" in written
    assert '"scratch",  # to be deleted\n' in written


def test_a_package_called_dist_costs_one_line(project):
    files = {".gitignore": "/dist/\n.venv\nvenv\n", "pkg/dist/a.py": UNTIDY}
    project.commit(hooks("yapf") | files).migrate()
    assert project.settings()["exclude"] == [".git"]
    project.write({"dist/a.py": UNTIDY, ".venv/a.py": UNTIDY}).assert_green()


def test_each_ruff_reads_the_target_that_the_packages_declare(project):
    files = {"tool.py": ""}
    for name, version in {"a": "3.8", "b": "3.8", "new": "3.11"}.items():
        files[f"{name}/pyproject.toml"] = f'[project]\nrequires-python = ">={version}"\n'
        files[f"{name}/m.py"] = ""
    files["new/pyproject.toml"] += "[tool.black]\nline-length = 100\n"
    project.commit(hooks("black") | files).migrate()
    assert project.settings()["target-version"] == "py38"
    own = {"extend": "../pyproject.toml", "line-length": 100}
    assert project.settings("new/pyproject.toml") == own
    for version in (OLDEST, NEWEST):
        shown = project.run(obtain(version).binary, "check", "--show-settings", "new/m.py").stdout
        assert re.search(r"linter.unresolved_target_version = 3\.11", shown)


def test_the_hook_infers_the_target_too(project):
    files = {"pyproject.toml": '[project]\nrequires-python = ">=3.8"\n', "ruff.toml": ""}
    project.commit(hooks("yapf") | files | {"m.py": "import os\n"}).migrate()
    assert "target-version" not in project.settings("ruff.toml")
    project.write({"m.py": "import os\n\nmatch 1:\n    case _:\n        pass\n"})
    assert "Python 3.8" in project.ruffshift("check", "m.py", expect=1).stdout


@pytest.mark.parametrize(
    ("module", "config"), [("torch", "ruff.toml"), ("setuptools", "pyproject.toml")]
)
def test_a_new_config_does_not_change_how_the_project_builds(project, module, config):
    files = {"setup.py": f"import os\nimport {module}\n\nprint(os, {module})\n"}
    report = project.commit(hooks("yapf") | files).migrate()
    assert report["config_files"] == [".pre-commit-config.yaml", config]
    assert report["todos"] == []


def test_a_later_stage_does_not_report_an_earlier_ones_exclude(project):
    config = '[tool.yapf]\ncolumn_limit = 80\n[tool.ruff.format]\nexclude = ["a/old.py"]\n'
    untidy = dict.fromkeys(["a/m.py", "a/old.py", "b/m.py"], UNTIDY)
    project.commit({"pyproject.toml": config} | untidy)
    name = "formatting of excluded files"
    assert fates(project.migrate("--only", "a"), "ruff")[name] == "lost"
    assert name not in fates(project.migrate(), "ruff")


def test_a_comment_that_explains_nothing_stays_behind(project):
    style = "[style]\n# The column limit.\ncolumn_limit = 90\n# Layout:\nindent_width = 2\n"
    project.commit(hooks("yapf") | {".style.yapf": style, "m.py": ""}).migrate()
    assert "#" not in project.read("pyproject.toml")


def test_a_nested_config_that_ruff_formats_under_stays_as_it_is(project):
    formatter = hook("ruff-format", "files: ^tools/", rev=f"v{NEWEST}")
    nested = {"tools/ruff.toml": 'lint.select = ["F"]\n', "tools/m.py": ""}
    project.commit(hooks(hook("yapf", "exclude: ^tools/"), formatter) | nested | SINGLE).migrate()
    assert project.read("tools/ruff.toml") == nested["tools/ruff.toml"]


@pytest.mark.parametrize(("skipped", "stays"), [("*", True), ("docs/*", False)])
def test_a_config_that_only_turns_a_tool_off_stays(project, skipped, stays):
    config = f'[tool.isort]\nskip_glob = ["{skipped}"]\n'
    project.commit(hooks("black") | {"pyproject.toml": config, "a.py": UNTIDY}).migrate()
    assert (config in project.read("pyproject.toml")) == stays
    assert "Nothing to do" in project.ruffshift("migrate").stdout


def test_a_leftover_config_goes_though_it_skips_what_the_other_tools_have(project):
    files = {".flake8": "[flake8]\nexclude = src\n", "src/m.py": UNTIDY, "t/m.py": ""}
    project.commit(hooks(hook("black", "files: ^src/")) | files).migrate()
    assert not project.exists(".flake8")


def test_the_quote_fixer_decides_where_black_left_the_quotes(project):
    set_up = hooks(hook("black", "args: [-S]"), "double-quote-string-fixer")
    project.commit(set_up | {"a.py": "x = 'a'\n"}).migrate()
    assert project.settings()["format"]["quote-style"] == "single"


def test_pylint_is_seen_in_a_list_of_words_that_is_run_later(project):
    script = 'command = ["python3", "-m", "pylint", "-j", "0"]\n'
    project.commit(hooks("black") | {"presubmit.py": script, "a.py": "import os\n"}).migrate()
    assert project.settings()["lint"]["select"] == []


@pytest.mark.parametrize(
    ("imports", "is_case_sensitive"),
    [("import PIL\nimport numpy\n", True), ("from a import CONF_X, CONFIG\n", None), ("", None)],
)
def test_case_matters_to_the_sort_only_where_the_code_shows_it(project, imports, is_case_sensitive):
    config = {".isort.cfg": "[settings]\nforce_sort_within_sections = true\n"}
    project.commit(hooks("isort", "pylint") | config | {"m.py": imports}).migrate()
    assert project.settings()["lint"]["isort"].get("case-sensitive") is is_case_sensitive
    assert project.read("m.py") == imports


@pytest.mark.parametrize("last", ["isort .", "isort --check --profile black ."])
def test_the_options_of_a_passing_step_do_not_become_the_config(project, last):
    code = "from os import path, sep\n\nprint(path, sep)\n"
    project.commit({"a.py": code, "tidy.sh": f"isort --sl .\nblack .\n{last}\n"}).migrate()
    assert project.read("a.py") == code


def test_poetrys_python_with_a_star(project):
    poetry = {"pyproject.toml": '[tool.poetry.dependencies]\npython = "3.11.*"\n'}
    project.commit(hooks("black") | SINGLE | poetry).migrate()
    assert project.settings()["target-version"] == "py311"


def test_pylint_is_seen_behind_a_launcher(project):
    tasks = {"tasks/checks.py": 'def lint(c):\n    c.run("poetry run pylint src")\n'}
    project.commit(hooks("black") | tasks).migrate()
    assert project.settings()["lint"]["select"] == []


def test_comments_on_settings_stay_true_and_are_said_once(project):
    config = """
        [flake8]
        # To work with Black
        max-line-length = 100
        extend-ignore =
            # E402 is for scripts
            E402,
            # We like short names and lambdas, whatever the style guide says.
            E731, E741
    """
    project.commit(hooks("flake8") | SINGLE | {".flake8": config}).migrate()
    text = project.read("pyproject.toml")
    assert "line-length = 100\n" in text
    assert "# E402 is for scripts" in text
    assert text.count("We like short names") == 1


def test_the_width_at_which_a_command_has_ruff_format_stays(project):
    files = {
        "ruff.toml": "[lint]\nselect = ['F']\n",
        ".flake8": "[flake8]\nmax-line-length = 119\n",
        "lint.sh": "ruff format --check .\nflake8\n",
    }
    project.commit(SINGLE | files).migrate()
    assert "line-length" not in project.settings("ruff.toml")


def test_a_command_that_formats_one_file_does_not_decide_the_width(project):
    files = {
        "ruff.toml": "",
        "lint.sh": "black -l 120 .\nruff format b.py\n",
        "b.py": "",
        "c.py": "",
    }
    project.commit(SINGLE | files).migrate()
    assert project.settings("ruff.toml")["line-length"] == 120


def test_a_hook_that_lays_out_toml_does_not_fail_unannounced(project):
    files = hooks("black", "pyproject-fmt", "toml-sort-fix") | {"pyproject.toml": "[tool.a]\n"}
    todos = project.commit(SINGLE | files).migrate()["todos"]
    assert project.read("pyproject.toml") == "[tool.a]\n"
    assert [(t["path"], t["paste"]) for t in todos] == [
        ("ruff.toml", "pre-commit run toml-sort-fix -a")
    ]


@pytest.mark.parametrize(
    ("files", "module"),
    [
        ({"shop/src/shop/cart.py": ""}, "shop.cart"),
        ({"shop/cart/a.py": ""}, "shop.cart"),
        ({}, "project"),
        ({"backend/src/db.py": ""}, "src.db"),
        ({"project/lib.rs": ""}, "project.cart"),
    ],
)
def test_a_folder_is_first_party_only_where_isort_found_it(project, files, module):
    project.write(files | {"a.py": f"import {module}\nimport zope\n"})
    project.run(sys.executable, "-m", "isort", "--profile=black", "a.py")
    before = project.read("a.py")
    project.commit(hooks(hook("isort", "args: [--profile=black]"), "pylint")).migrate()
    assert (project.read("a.py"), project.parked()) == (before, {})
