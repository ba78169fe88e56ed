"""Per-file ignores are few, and hold for files that are added later."""

import pytest

from tests.support import NEWEST, OLDEST, hook, hooks

UNUSED = "import os\n"
MANY = {f"{name}/m.py": UNUSED for name in "abcdefg"}


def checked(project):
    """The files in which ruff finds an unused import, once they all have one."""
    output = project.ruff("check", "--output-format=concise", expect=1).stdout
    return {line.partition(":")[0] for line in output.splitlines() if "F401" in line}


def ignores(project):
    return project.settings()["lint"]["per-file-ignores"]


def run_on(paths):
    return hooks("isort") | {"Makefile": f"lint:\n\tflake8 {paths}\n"}


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
@pytest.mark.parametrize(
    ("paths", "pattern", "linted"),
    [
        ("a/api", "!a/api/**", {"a/api/m.py", "a/api/new.py"}),
        (
            "a/api one,two.py tests",
            "!./{a/api/**,one[,]two.py,tests/**}",
            {"a/api/m.py", "a/api/new.py", "one,two.py", "tests/new.py"},
        ),
    ],
)
def test_a_command_on_few_places_gets_one_negated_pattern(project, version, paths, pattern, linted):
    files = {"a/api/m.py": UNUSED, "one,two.py": "", "b/one,two.py": "", "tests/README": ""}
    project.commit(run_on(paths) | MANY | files).migrate("--ruff-version", version)
    assert list(ignores(project)) == [pattern, "./a/api/m.py"]
    assert project.json("status")["rules"][0]["violations"] == 1

    project.ruffshift("unignore", "--unsafe-fixes")
    later = ["a/api/m.py", "a/api/new.py", "a/new.py", "new/m.py", "tests/new.py"]
    later += ["one,two.py", "b/one,two.py"]
    assert checked(project.write(dict.fromkeys(later, UNUSED))) == linted


@pytest.mark.parametrize(
    "caller",
    [
        run_on("services/*/src"),
        hooks("isort", hook("flake8", "files: ^services/[^/]+/src/")),
        hooks("isort", hook("flake8", "exclude: ^[a-g]/")),
    ],
)
def test_no_pattern_is_negated_where_a_new_folder_would_be_linted(project, caller):
    project.commit(caller | MANY | {"services/one/src/m.py": ""}).migrate()
    project.write({"services/two/src/m.py": UNUSED, "a/new.py": UNUSED})
    assert checked(project) == {"services/two/src/m.py"}


@pytest.mark.parametrize("base", ["", "one/"])
def test_a_config_that_extends_another_is_not_caught_by_a_negation(project, base):
    configs = {
        f"{base}ruff.toml": "line-length = 90\n",
        "two/ruff.toml": f'extend = "../{base}ruff.toml"\n',
    }
    files = {f"{base}{path}": "" for path in [*MANY, "api/m.py"]} | {"two/m.py": ""}
    project.commit(run_on(f"{base}api two") | configs | files).migrate()
    assert checked(project.write({"two/m.py": UNUSED, f"{base}a/m.py": UNUSED})) == {"two/m.py"}


def test_what_another_entry_covers_is_not_repeated(project):
    config = "[flake8]\nper-file-ignores = docs/*:F401 setup.py:F401 lib/m.py:F401 lib/*:F401\n"
    files = {"docs/conf.py": UNUSED, "setup.py": UNUSED, "lib/m.py": UNUSED, "main.py": ""}
    flake8 = hook("flake8", "exclude: ^docs/")
    project.commit(hooks("isort", flake8) | files | {".flake8": config}).migrate()
    assert list(ignores(project)) == ["docs/**", "setup.py", "lib/*"]


def test_two_neighbouring_codes_are_not_written_as_their_prefix(project):
    config = "[flake8]\nextend-ignore = E721,E722\n"
    project.commit(hooks("black", "flake8") | {".flake8": config, "a.py": ""}).migrate()
    assert project.settings()["lint"]["ignore"] == ["E721", "E722"]


def test_two_configs_that_ignore_a_rule_in_the_same_files(project):
    config = "[flake8]\nper-file-ignores = */__init__.py:F401\n"
    files = {".flake8": config, "a/.flake8": config, "a/b/__init__.py": UNUSED, "a/m.py": ""}
    project.commit(files | {"lint.sh": "flake8 a\n(cd a && flake8)\n"}).migrate()
    assert project.parked() == {}
