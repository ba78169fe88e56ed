"""Which rules a migration turns on, how they read, and what it says has changed."""

import shlex

import pytest
import yaml

from ruffshift import callers
from ruffshift.callers.packages import ruff_pins
from ruffshift.commands.migrate import migrate
from ruffshift.obtain import installed
from ruffshift.plan.decide import MigrateOptions
from ruffshift.workspace.tree import Checkout
from tests.support import NEWEST, OLDEST, hook, hooks

UNUSED = "import os\n"
COMPLEX = "def f(a):\n" + "".join(f"    if a == {n}:\n        return {n}\n" for n in range(4))
WORKFLOW = ".github/workflows/lint.yml"


def workflow(*steps):
    return {WORKFLOW: yaml.safe_dump({"jobs": {"lint": {"steps": list(steps)}}})}


def tree_of(project, files):
    return Checkout(str(project.write(files).path), list(files))


def migrated(project, **options):
    """The checks that changed, each kind by its reason."""
    checks = migrate(MigrateOptions(str(project.path), **options)).checks
    project.assert_green()
    assert project.ruff("check", ".").stderr == ""
    return checks


def by_reason(groups):
    return {group.reason: group.shown for group in groups}


def enabled(project):
    tree = Checkout(str(project.path))
    return tree.enabled_rules(tree.pinned_ruff(), tree.configs.for_directory(""))


def hook_settings(project):
    repos = yaml.safe_load(project.read(".pre-commit-config.yaml"))["repos"]
    return [each for repo in repos for each in repo["hooks"]]


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (hooks("pylint"), ["pylint"]),
        ({"Makefile": "lint:\n\tpython -m pyflakes src\n"}, ["pyflakes"]),
        ({"tox.ini": "[testenv]\r\ncommands = pytest --pylint\r\n"}, ["pylint"]),
        (workflow({"run": "poetry run prospector"}), ["prospector"]),
        (workflow({"uses": "someone/pylint-action@v1"}), ["pylint"]),
        ({"noxfile.py": "session.run(\n    'pylint', 'src')\n"}, ["pylint"]),
        ({"lint.py": "execute(f'python -m pylint {path}')\n"}, ["pylint"]),
        ({"lint.py": "command = 'pylint --jobs=0'\n"}, ["pylint"]),
        ({".pylintrc": ""}, ["pylint"]),
        ({".pylintrc": "", "fmt.sh": "pip install pylint\nyapf -ir .\nmypy .\n"}, []),
        ({"a.py": "x = 1  # pylint: disable=C\n", "README.md": "```sh\npylint a\n```\n"}, []),
    ],
)
def test_a_linter_that_stays_is_known_by_what_runs(project, files, names):
    assert callers.find(tree_of(project, files)).other_linters() == names


def test_a_team_on_pylint_gets_no_rule_and_no_hook_for_one(project):
    project.commit(hooks("yapf", "pylint") | {"a.py": UNUSED})
    checks = migrated(project)
    assert (checks.added, checks.lost, project.parked()) == ((), (), {})
    assert project.settings()["lint"] == {"select": []}
    assert "# linting is left to pylint" in project.read("pyproject.toml")
    assert [each["id"] for each in hook_settings(project)] == ["ruff-format", "pylint"]

    assert "- id: ruff-check" in project.ruffshift("ignore", "--extend-select", "F").stdout
    assert 'select = ["F"]\n' in project.read("pyproject.toml")


def test_a_flake8_that_is_kept_is_such_a_linter(project):
    project.commit(hooks("yapf", "isort", "flake8") | {"a.py": UNUSED})
    migrated(project, keep=["flake8"])
    assert project.settings()["lint"]["select"] == ["I"]


def test_a_default_rule_that_many_files_break_is_left_off_and_offered(project):
    files = {f"m{n}.py": UNUSED for n in range(11)} | {f"l{n}.py": "l = 1\n" for n in range(10)}
    files |= {"sub/.style.yapf": "[style]\ncolumn_limit = 99\n", "sub/a.py": UNUSED}
    checks = migrated(project.commit(hooks("yapf") | files))
    assert by_reason(checks.added) == {"there was no linter": "E4, E7, E9 and F"}
    assert [group.codes for group in checks.left_off] == [("F401",)]
    assert '["F401"]  # unused-import: left off, as 12 files' in project.read("pyproject.toml")
    assert {rule for rules in project.parked().values() for rule in rules} == {"E741"}

    project.ruffshift(*shlex.split(checks.turn_on_command)[1:])
    assert project.parked()["m0.py"] == project.parked()["sub/a.py"] == {"F401": 1}
    assert "left off" not in project.read("pyproject.toml")
    assert project.settings()["lint"]["select"] == ["E4", "E7", "E9", "F"]


@pytest.mark.parametrize("tools", [["yapf"], ["yapf", "pylint"]])
def test_the_four_default_families_can_be_had_in_full(project, tools):
    project.commit(hooks(*tools) | {f"m{n}.py": UNUSED for n in range(11)})
    assert migrated(project, extend_select="E4,E7,E9,F").left_off == ()
    assert project.settings()["lint"]["select"] == ["E4", "E7", "E9", "F"]
    assert len(project.parked()) == 11


def test_each_tool_keeps_its_own_files(project):
    script = "yapf -ir .\nflake8 pkg\npydocstyle pkg\n"
    project.commit({"lint.sh": script, "pkg/a.py": UNUSED, "tests/b.py": UNUSED})
    migrated(project)
    assert project.parked() == {"pkg/a.py": {"D100": 1, "F401": 1}}


def test_more_rules_go_where_the_linter_went(project):
    files = dict.fromkeys(["pkg/a.py", "tests/b.py"], "print(1)\n")
    project.commit({"lint.sh": "yapf -ir .\nflake8 pkg\n"} | files)
    assert by_reason(migrated(project, extend_select="T20").added) == {"as you asked": "T20"}
    assert project.parked() == {"pkg/a.py": {"T201": 1}}


def test_a_command_that_only_warns_keeps_its_rules_to_itself(project):
    script = "flake8 . --select=E9,F63,F7,F82\nflake8 . --exit-zero --max-complexity=3\n"
    migrated(project.commit({"lint.sh": script, "src/a.py": UNUSED + "\n\n" + COMPLEX}))
    assert project.parked() == {}
    assert project.settings()["lint"]["select"] == ["E9", "F63", "F7", "F82"]
    gate, warning = (shlex.split(line)[1:] for line in project.read("lint.sh").splitlines())
    assert gate == ["check", "."]
    said = project.ruff(*warning).stdout
    assert "5 > 3" in said
    assert "`os` imported" in said


def test_a_hook_that_only_warns_still_only_warns(project, pre_commit):
    runs = [hook("flake8", "args: [--select=F82]"), hook("flake8", "args: [--exit-zero]")]
    migrated(project.commit(hooks(*runs) | {"a.py": UNUSED}))
    assert "`os` imported" in pre_commit.run(project, "run", "--all-files").stdout
    assert project.read("a.py") == UNUSED


def test_two_configs_for_the_same_files_both_count(project):
    files = {
        "lint.sh": "black src\nflake8 src\nflake8 --config=strict.cfg src\n",
        ".flake8": "[flake8]\nmax-line-length = 99\nper-file-ignores = src/a.py: F401,E741\n",
        "strict.cfg": "[flake8]\nselect = F,C9,E5\nmax-complexity = 3\nmax-line-length = 90\n",
        "src/a.py": f"{UNUSED}\nl = 1\n\n\n{COMPLEX}",
    }
    migrated(project.commit(files))
    assert project.parked() == {"src/a.py": {"C901": 1, "F401": 1}}
    assert project.settings()["lint"]["pycodestyle"] == {"max-line-length": 90}


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"requirements-dev.txt": "# ruff==0.2.0\r\nRuff == 0.12.1\r\n"}, "0.12.1"),
        ({"uv.lock": 'name = "ruff"\nversion = "0.13.2"\n', "a.sh": "uvx ruff@0.1.0"}, "0.13.2"),
        ({"Pipfile.lock": '{"ruff": {"hashes": [], "version": "==0.4.1"}}'}, "0.4.1"),
        ({"pyproject.toml": '[tool.poetry.dev-dependencies]\nruff = "^0.14.3"\n'}, "0.14.3"),
        ({"tox.ini": "[testenv]\ndeps = ruff>=0.5,<0.16\n"}, "0.15.0"),
        (workflow({"run": "pip install 'ruff~=0.12.2'"}), "0.12.2"),
        (workflow({"uses": "astral-sh/ruff-action@v3", "with": {"version": "0.11.x"}}), "0.11.0"),
        ({"requirements-dev.txt": "ruff>=0.1\npytest-ruff==0.2.1\n"}, None),
        ({"README.md": "```sh\npip install ruff==0.1.0\n```\n"}, None),
    ],
)
def test_the_version_is_found_wherever_it_is_pinned(project, files, version):
    pin = ruff_pins.find(tree_of(project, files))
    assert (pin and pin.version) == version


@pytest.mark.parametrize(
    "files",
    [
        {"requirements-dev.txt": f"ruff=={NEWEST}\n", "ruff.toml": "line-length = 99\n"},
        {"requirements-dev.txt": "ruff\n"},
        workflow({"uses": "astral-sh/ruff-action@v3"}),
    ],
)
def test_ruffs_own_defaults_all_stay(project, files):
    checks = migrated(project.commit(files | {"fmt.sh": "yapf -ir .\n", "a.py": "x = 1\n"}))
    assert (checks.added, checks.lost) == ((), ())
    assert enabled(project) == installed().isolated_rules()


def test_a_config_with_no_lint_settings_is_no_sign_that_ruff_linted(project):
    project.commit(hooks("yapf", "pylint") | {"ruff.toml": "indent-width = 2\n", "a.py": UNUSED})
    migrated(project)
    assert project.settings("ruff.toml")["lint"] == {"select": []}


def test_a_supported_pin_outside_a_hook_is_the_version_at_work(project):
    files = {"lint.sh": "ruff check src\nyapf -ir .\n", "requirements-dev.txt": "ruff<0.12\n"}
    report = project.commit(files | {"src/a.py": UNUSED, "b.py": UNUSED}).migrate()
    assert report["ruff"]["version"] == OLDEST
    assert project.read("requirements-dev.txt") == f"ruff=={OLDEST}\n"
    assert project.parked() == {"src/a.py": {"F401": 1}}


def test_what_a_newer_ruff_adds_and_drops_is_reported(project):
    config = 'lint.select = ["ANN", "TRY200", "E999", "UP038"]\n'
    project.commit(hooks("yapf", hook("ruff", rev="v0.7.0")) | {"ruff.toml": config, "a.py": ""})
    lost = by_reason(migrated(project).lost)
    assert lost == {f"ruff {NEWEST} no longer has them": "ANN101, ANN102 and UP038"}


def test_rules_that_the_config_ignores_by_name_stay_off(project):
    config = '[lint]\npreview = true\nselect = ["F"]\nignore = ["unsorted-imports"]\n'
    code = "import sys\nimport os\n\nprint(os, sys)\n"
    checks = migrated(project.commit(hooks("yapf", "isort") | {"ruff.toml": config, "a.py": code}))
    assert by_reason(checks.lost) == {"your ruff config ignores them": "I001"}
    assert project.read("a.py") == code


def test_select_says_what_it_adds_and_leaves_out(project):
    project.commit(hooks(hook("flake8", "args: [--select=F]")) | {"a.py": ""})
    checks = migrated(project, select="T20")
    assert by_reason(checks.added) == {"as you asked": "T20"}
    assert by_reason(checks.lost)["--select leaves them out"] == "F"


def test_the_rules_read_as_a_person_would_write_them(project):
    flake8 = """
        [flake8]
        max-complexity = 12
        extend-ignore =
            E203,
            # We like lambdas.
            E731,
            E741
        per-file-ignores =
            # The public names.
            __init__.py: F401, E731
            gone.py: E402
    """
    tools = hooks("black", "flake8", hook("pyupgrade", "args: [--py39-plus]"))
    project.commit(tools | {".flake8": flake8, "pkg/__init__.py": "x = 1  # noqa: W503\n"})
    project.commit({"pyproject.toml": '[project]\nname = "a"\nrequires-python = ">=3.9"\n'})
    migrated(project)
    lint = project.settings()["lint"]
    assert lint["select"] == ["C90", "E", "F", "UP", "W"]
    assert lint["per-file-ignores"] == {"__init__.py": ["F401"]}
    assert lint["ignore"] == ["E731", "E741"]
    assert "external" not in lint
    text = project.read("pyproject.toml")
    for line in ('"UP",  # pyupgrade', '"E731",  # We like lambdas.', "# The public names."):
        assert line in text


def test_other_tools_codes_are_named_where_ruff_would_warn(project):
    code = "x = 1  # noqa: W503, WPS110, WPS432\n"
    migrated(project.commit(hooks("flake8") | {"a.py": code}), ruff_version=OLDEST)
    assert project.settings()["lint"]["external"] == ["W503", "WPS"]


def test_docstring_rules_that_exclude_each_other_cause_no_warning(project):
    config = "[pydocstyle]\nignore = D100,D203,D213\n"
    migrated(project.commit(hooks("pydocstyle") | {"setup.cfg": config, "a.py": ""}))
    assert {"D211", "D212"} <= enabled(project)


def test_a_tracked_file_that_git_ignores_stays_checked(project):
    tracked = {"pkg/lib/deep/a.py": "x = 1\n", "pkg/[local]_b.py": "x = 1\n"}
    project.commit({"lint.sh": "flake8 .\n", "pkg/c.py": ""} | tracked)
    migrated(project.commit({".gitignore": "lib/\n*_b.py\n"}))
    project.write(dict.fromkeys([*tracked, "pkg/lib/new.py", "pkg/lib/deep/new.py"], UNUSED))
    found = project.ruff("check", "--output-format=concise", expect=1).stdout.splitlines()
    assert {line.partition(":")[0] for line in found if ":" in line} == set(tracked)


def test_cython_files_that_isort_sorted_are_named(project):
    files = {"Makefile": "lint:\n\tisort --check pkg\n", "pkg/a.py": "x = 1\n"}
    project.commit(files | {"pkg/fast.pyx": "import os\n", "other/b.pyx": "import os\n"})
    said = project.ruffshift("migrate").stdout
    assert "isort sorted pkg/fast.pyx, and ruff reads no Cython" in said


def test_a_rule_that_only_got_a_new_code_is_not_called_new(project):
    config = {"ruff.toml": '[lint]\nselect = ["TCH"]\n', "a.py": "x = ( 1 )\n"}
    report = project.commit(hooks("yapf", hook("ruff", rev="v0.5.0")) | config).migrate()
    added = str(report["checks"]["added"])
    assert "TC006" in added
    assert "TC001" not in added


def _with_flake8(project, plugin, settings, code):
    files = {
        "requirements-dev.txt": f"flake8\n{plugin}\n",
        "setup.cfg": f"[flake8]\n{settings}\n",
        "Makefile": "lint:\n\tflake8 .\n",
    }
    return project.commit(files | {"a.py": code}).migrate()


def test_a_hash_in_a_regex_of_flake8s_starts_no_comment(project):
    settings = "select = C\ncopyright-check = True\ncopyright-regexp = # Ours"
    _with_flake8(project, "flake8-copyright", settings, "# Ours\nx = 1\n")
    assert 'notice-rgx = "# Ours"\n' in project.read("pyproject.toml")


def test_a_noqa_for_bugbears_long_line_becomes_one_for_ruffs(project):
    line = f"x = {'word ' * 25!r}"
    _with_flake8(project, "flake8-bugbear", "select = F,B950", f"{line}  # noqa: B950\n")
    assert project.read("a.py") == f"{line}  # noqa: E501\n"
    assert project.parked() == {}


def test_flake8_does_not_stay_for_a_plugin_that_it_never_selected(project):
    _with_flake8(project, "flake8-assertive", "select = E,F,I", "x = 1\n")
    assert project.read("Makefile") == "lint:\n\truff check .\n"


def test_a_ruff_below_a_patch_release_is_taken_for_the_one_before(project):
    files = {"requirements-dev.txt": "black\nruff<0.0.271\n", "Makefile": "a:\n\tblack .\n"}
    report = project.commit(files | {"a.py": "x = 1\n"}).migrate()
    assert [each["value"] for each in report["settings"] if each["name"] == "version"] == [
        "0.0.270"
    ]


def test_flake8_stays_for_hacking_and_not_for_a_plugin_that_checks_layout(project):
    report = _with_flake8(project, "flake8-multiline-containers\nhacking", "", "x = 1\n")
    assert "select = H\n" in project.read("setup.cfg")
    assert list(report["kept"]) == ["flake8"]
