"""Settings mean what they meant to the pinned tool, which is the oracle where it can be."""

import json
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from uv import find_uv_bin

from ruffshift.config import globs, ini
from ruffshift.legacy import comments, flake8_ignores
from tests.support import fates, hook, hooks


def install(project, target, *packages):
    options = ["--quiet", "--python", sys.executable, "--target", str(target)]
    project.run(find_uv_bin(), "pip", "install", *options, *packages)
    return f"import sys; sys.path.insert(0, {str(target)!r})\n"


def flake8_finds(project, prelude=""):
    script = "from flake8.main.cli import main; main(['--exit-zero', '--jobs=1'])"
    shown = project.run(sys.executable, "-c", prelude + script).stdout
    return set(re.findall(r"^\./(\S+?):\d+:\d+: (\w+)", shown, re.M))


def parked(project):
    return {(path, code) for path, codes in project.parked().items() for code in codes}


def flake8_with(*plugins, rev="7.5.0"):
    return hook("flake8", f"additional_dependencies: [{', '.join(plugins)}]", rev=rev)


THREE_FILES = {
    "setup.cfg": "[flake8]\nmax-line-length = 100\nignore = E731\n",
    "tox.ini": "[flake8]\nmax-line-length = 120\n",
    ".flake8": "[flake8]\nmax-complexity = 7\n",
}


def test_an_old_flake8_merges_its_files(project, uses, tmp_path_factory):
    (use,) = uses("flake8", THREE_FILES | hooks(hook("flake8", rev="4.0.1")))
    script = install(project, tmp_path_factory.mktemp("old"), "--no-deps", "flake8==4.0.1")
    script += "import json; from flake8.options.config import ConfigFileFinder as Finder\n"
    script += "print(json.dumps(dict(Finder('flake8').local_configs()['flake8'])))"
    for name, value in json.loads(project.run(sys.executable, "-c", script).stdout).items():
        assert use.settings.given[name.replace("-", "_")] == value
    assert use.equivalent.width == 120


@pytest.mark.parametrize(
    ("pin", "width"),
    [
        ({"requirements-dev.txt": "Flake8 == 3.9.2\n"}, 120),
        ({"requirements-dev.txt": "flake8>=3,<5.0\n"}, 120),
        ({"requirements-dev.txt": "flake8>=3\n"}, 100),
        ({"pyproject.toml": '[tool.poetry.dev-dependencies]\nflake8 = "^3.9"\n'}, 120),
        ({"poetry.lock": '[[package]]\nname = "flake8"\nversion = "4.0.1"\n'}, 120),
        ({"Makefile": "lint:\n\tpip install flake8==3.8.4\n\tflake8\n"}, 120),
        ({"requirements-dev.txt": "flake8==3.9.2\n", **hooks(hook("flake8", rev="6.0.0"))}, 100),
    ],
)
def test_where_the_version_is_pinned(uses, pin, width):
    (use,) = uses("flake8", THREE_FILES | pin)
    assert use.equivalent.width == width


def test_autopep8_merges_four_files(project, uses):
    files = {"setup.cfg": "[flake8]\nmax-line-length = 120\n", ".flake8": "[pep8]\nindent-size=2\n"}
    files["tox.ini"] = "[pycodestyle]\nmax-line-length = 90\n"
    (use,) = uses("autopep8", files | hooks("autopep8"))
    script = "import autopep8; a = autopep8.parse_args(['m.py'], True); print(a.max_line_length)"
    assert use.equivalent.width == int(project.run(sys.executable, "-c", script).stdout) == 120


def test_pydocstyles_children_inherit(project, uses):
    files = dict.fromkeys(["a/m.py", "a/b/m.py", "c/m.py", "d/m.py"], "") | {
        "setup.cfg": "[pydocstyle]\nconvention = google\nadd-ignore = D10\n",
        "a/.pydocstyle": "[pydocstyle]\nadd-select = D104\n",
        "a/b/tox.ini": "[pep257]\nadd-ignore = D2\n",
        "c/.pydocstyle": "[pydocstyle]\ninherit = false\n",
        "d/.pydocstyle": "[pydocstyle]\nignore = D212,D203\n",
    }
    found = uses("pydocstyle", files | hooks("pydocstyle"))
    script = (
        "import json, os, pydocstyle.config as c; p = c.ConfigurationParser(); p.parse()\n"
        "print(json.dumps({os.path.relpath(f[0]): list(f[1]) for f in p.get_files_to_check()}))"
    )
    theirs = json.loads(project.run(sys.executable, "-c", script).stdout)
    ours = {path: use.equivalent.rules for use in found for path in use.files}
    assert ours == {path: set(codes) - {"D302"} for path, codes in theirs.items()}


def test_the_longest_pattern_doctests_and_a_package_called_build(project):
    unused = "import os\n"
    config = "[flake8]\ndoctests = True\nper-file-ignores =\n  tests/*.py: F401\n  tests/conftest.py: E402\n  __init__.py: F401\n  pkg/a/__init__.py: E731\n"
    paths = ["tests/conftest.py", "tests/test_a.py", "tests/check.py", "pkg/build/m.py"]
    paths += ["pkg/__init__.py", "pkg/a/__init__.py", "pkg/b/__init__.py"]
    doctest = 'import os\n\n\ndef f():\n    """\n    >>> os.sep\n    """\n'
    project.commit(dict.fromkeys(paths, unused) | {".flake8": config, "pkg/doc.py": doctest})
    theirs = flake8_finds(project)
    project.migrate()
    assert parked(project) == theirs
    assert len(theirs) == 3
    project.run(sys.executable, "-m", "ruff", "check", "--fix")
    assert project.read("pkg/doc.py") == doctest


NAMES = ["a.py", "ab.py", "b.py", "__init__.py"]
PATHS = st.sampled_from([folder + name for folder in ("", "t/", "p/", "t/u/") for name in NAMES])
PATTERNS = st.sampled_from(["t/*", "t/*.py", "__init__.py", "*.py", "t/u/a*", "p/a.py", "*/b.py"])


@given(st.dictionaries(PATTERNS, st.sets(st.sampled_from("XY"))), st.sets(PATHS))
def test_each_file_gets_only_its_longest_patterns_rules(written, paths):
    ignores, inexact = flake8_ignores.longest_only(written, "XY", paths)
    for path in paths:
        matching = [pattern for pattern in written if globs.matcher([pattern])(path)]
        longest = max(matching, key=lambda pattern: ("/" in pattern, len(pattern)), default=None)
        ours = set().union(*(rules for p, rules in ignores.items() if globs.matcher([p])(path)))
        assert ours >= written.get(longest, set())
        assert ours == written.get(longest, set()) or inexact.intersection(matching)


def test_plugins_options_carry_over(project, tmp_path_factory):
    plugins = ["flake8-annotations", "flake8-pytest-style", "flake8-builtins", "pep8-naming"]
    config = """
        [flake8]
        suppress-none-returning = true
        mypy_init_return = true
        allow-untyped-nested = false
        pytest-parametrize-names-type = csv
        pytest-raises-require-match-for = KeyError
        builtins-ignorelist = id
        ignore-names = Odd*
        max-cognitive-complexity = 5
        """
    code = """
        import pytest


        class Problem(Exception):
            pass


        @pytest.mark.parametrize("a,id", [(1, 2)])
        def test_it(a: int, id: int):
            with pytest.raises(KeyError):
                OddOne(a)


        def OddOne(a: int):
            return a
        """
    project.commit(hooks(flake8_with(*plugins)) | {".flake8": config, "Some-Tests.py": code})
    theirs = flake8_finds(project, install(project, tmp_path_factory.mktemp("p"), *plugins))
    report = project.migrate()
    assert parked(project) == theirs == {("Some-Tests.py", "PT011"), ("Some-Tests.py", "ANN201")}
    assert set(fates(report, "flake8").values()) == {"carried", "unnecessary"}


@pytest.mark.parametrize(
    ("entry", "config", "lacking"),
    [
        (flake8_with(rev="7.2.0"), "select = F", {"F824"}),
        (flake8_with(rev="7.1.0"), "select = F", set()),
        (flake8_with("flake8-bugbear==24.2.6"), "select = B", {"B036", "B037"}),
        (flake8_with("flake8-bugbear==23.12.2"), "select = B,B902", {"B902"}),
    ],
)
def test_only_checks_that_ran_are_lacking(uses, entry, config, lacking):
    (use,) = uses("flake8", hooks(entry) | {".flake8": f"[flake8]\n{config}\n"})
    assert use.equivalent.lacking.keys() == lacking


def test_the_pinned_plugins_decide_the_rules(uses):
    entry = flake8_with("flake8-bugbear==22.1.11", "flake8-pytest-style==1.7", "flake8-docstrings")
    (use,) = uses("flake8", hooks(entry) | {".flake8": "[flake8]\nignore = E722\n"})
    assert use.equivalent.rules.isdisjoint(["B904", "D418"])
    assert {"E722", "B028"} <= use.equivalent.rules
    assert "B028" in use.equivalent.added
    assert use.equivalent.options["lint.flake8-pytest-style.fixture-parentheses"] is True


def test_wemakes_bundled_checks_are_not_dropped(uses):
    (use,) = uses("flake8", hooks(flake8_with("wemake-python-styleguide==0.19.2")))
    assert {"B006", "S101", "N802", "D100"} <= use.equivalent.rules
    assert {"WPS", "DAR", "RST"} <= set(use.equivalent.narrowing.settings["select"])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_flake8_that_stays_keeps_only_what_ruff_lacks(project, newline):
    config = """\
[flake8]
# Our style.
docstring-convention = google
strictness = long
extend-ignore =
    # Too strict.
    B008,
    # Types are in the signature.
    DAR103,
per-file-ignores =
    tests/*: D100, DAR101
    setup.py: D100
"""
    listed = "additional_dependencies:\n          - flake8-bugbear\n          - darglint  # docs\n          - flake8-docstrings"
    entry = hook("flake8", "args: [--extend-immutable-calls=a.b]", listed)
    files = {".flake8": config.replace("\n", newline).encode(), "m.py": '"""Doc."""\n'}
    files["requirements-dev.txt"] = "flake8\nflake8-bugbear\ndarglint\n"
    project.commit(hooks(entry) | files).migrate()
    assert (
        (project.path / ".flake8").read_bytes().decode()
        == """\
[flake8]
strictness = long
extend-ignore =
    # Types are in the signature.
    DAR103,
per-file-ignores =
    tests/*: DAR101
select = DAR
""".replace("\n", newline)
    )
    kept = hook("flake8", "additional_dependencies:\n          - darglint  # docs")
    assert kept in project.read(".pre-commit-config.yaml")
    assert "bugbear" not in project.read("requirements-dev.txt")
    assert "Nothing to do" in project.ruffshift("migrate").stdout


CODES = st.sampled_from(["E1", "E10", "B9", "DAR1"])


@given(st.lists(st.lists(CODES, min_size=1), min_size=1), st.sets(CODES), st.booleans())
def test_removing_items_leaves_the_others(rows, gone, has_comments):
    end = "  # why E1" if has_comments else ""
    listed = "\n    ".join(", ".join(row) + f",{end}" for row in rows)
    text = ini.remove_items(f"[s]\na = 1\nk = {listed}\nz = 2\n", "s", "k", gone)
    left = ini.parse(text, "")["s"]
    assert re.findall(r"\w+", left.pop("k", "")) == [c for r in rows for c in r if c not in gone]
    assert left == {"a": "1", "z": "2"}


def test_a_dependency_counts_only_in_the_project_that_lists_it(uses):
    files = dict.fromkeys(["client/setup.py", "client/api.py"], "")
    files |= {"client/test-requirements.txt": "flake8\n", "requirements-dev.txt": "pydocstyle\n"}
    (use,) = uses("flake8", files)
    assert (use.files, use.takes("new.py")) == ({"client/setup.py", "client/api.py"}, False)
    assert uses("pydocstyle", files) == []


def test_pydocstyle_counts_where_ci_ran_it(uses):
    workflow = "on: push\njobs:\n  a:\n    steps:\n      - run: pydocstyle pkg\n"
    files = {".github/workflows/ci.yml": workflow, "pkg/a.py": "", "tests/helpers.py": ""}
    (use,) = uses("pydocstyle", files)
    assert use.files == {"pkg/a.py"}


def test_a_config_whose_hook_has_gone_turns_nothing_on(project):
    code = "import sys\nimport os\n\nprint(os, sys)\n"
    files = {"pyproject.toml": "[tool.isort]\nprofile = 'black'\n", "m.py": code}
    report = project.commit(hooks("black") | files).migrate()
    assert (project.read("m.py"), project.parked()) == (code, {})
    assert "isort" not in project.read("pyproject.toml")
    assert set(fates(report, "isort").values()) == {"unnecessary"}


@pytest.mark.parametrize("config", ["", "exclude = 'gen'", "extend-exclude = 'gen'"])
def test_blacks_own_exclude_replaces_its_default(project, uses, config):
    files = dict.fromkeys(["m.py", "build/b.py", "gen/g.py"], "x=1\n")
    files |= {"pyproject.toml": f"[tool.black]\n{config}\n", "Makefile": "f:\n\tblack .\n"}
    (use,) = uses("black", files)
    project.run(sys.executable, "-m", "black", "--workers=1", ".")
    assert use.files == {path for path in files if project.read(path) == "x = 1\n"}


def test_a_source_path_is_first_party_as_in_isort(project):
    code = "import pytest\nimport tests.helpers\nimport yaml\n"
    files = {"pyproject.toml": "[tool.isort]\nsrc_paths = ['src', 'tests']\n", "tests/t.py": code}
    project.commit(hooks("isort") | files | {"tests/helpers.py": "", "src/app.py": ""})
    theirs = project.run(sys.executable, "-m", "isort", "--stdout", "tests/t.py").stdout
    project.migrate()
    assert project.read("tests/t.py") == theirs != code


def test_reorder_python_imports_arguments(project):
    arguments = "args: [--application-directories, '.:lib', --add-import, 'from __future__ import annotations']"
    files = {"lib/mine.py": "", "m.py": "import yaml\nimport mine\n\nprint(mine, yaml)\n"}
    project.commit(hooks(hook("reorder-python-imports", arguments)) | files).migrate()
    assert "import yaml\n\nimport mine\n" in project.read("m.py")
    required = project.settings()["lint"]["isort"]["required-imports"]
    assert required == ["from __future__ import annotations"]


def test_only_what_the_formatter_will_not_do_is_lost(uses):
    style = "[style]\nbased_on_style = chromium\nsplit_before_dot = true\nspaces_before_comment = 2\nindent_blank_lines = False\nspaces_around_power_operator = true\n"
    (use,) = uses("yapf", {".style.yapf": style})
    assert (use.equivalent.width, use.equivalent.options["indent-width"]) == (80, 2)
    lost = [setting.name for setting in use.report({}) if setting.outcome.fate == "lost"]
    assert lost == ["spaces_around_power_operator"]


@pytest.mark.parametrize(
    "config",
    [
        {
            ".flake8": "[flake8]\r\n# Wide screens.\r\nMax_Line_Length = 99  # really\r\n# Noisy.\r\n# E1: layout\r\nignore =\r\n  E1,\r\n  # Lambdas\r\n  # are fine.\r\n  E731,\r\n  # E501,\r\n  F401  ; exports\r\n"
        },
        {
            "pyproject.toml": "[tool.flake8]\n# Wide screens.\nmax-line-length = 99  # really\n# Noisy.\n# E1: layout\nignore = [\n  'E1',\n  # Lambdas\n  # are fine.\n  'E731',\n  'F401',  # exports\n]\n"
        },
    ],
)
def test_the_teams_comments_are_read(uses, config):
    (use,) = uses("flake8", config)
    items = {"E1": ["E1: layout"], "E731": ["Lambdas", "are fine."], "F401": ["exports"]}
    assert use.settings.comments == {
        "max_line_length": comments.Comments(["Wide screens.", "really"], {}),
        "ignore": comments.Comments(["Noisy."], items),
    }


def test_an_exclude_with_a_slash_counts_from_the_config(project, uses):
    paths = ["old/a.py", "p/old/a.py", "gen/a.py", "p/gen/a.py", "p/tmp/a.py"]
    files = dict.fromkeys(paths, "import os\n") | {
        ".flake8": "[flake8]\nexclude = ./old,gen/,tmp\n"
    }
    (use,) = uses("flake8", files)
    assert use.files - {"m.py"} == {path for path, _ in flake8_finds(project)}
    assert len(use.files) == 3


def test_the_plugin_for_stubs_checks_stubs_alone(project):
    code = "from typing import TypeVar\n\n_T = TypeVar('_T')\n"
    files = {"requirements-dev.txt": "flake8\nflake8-pyi\n", "a.py": code, "b.pyi": code}
    project.commit(files | {"Makefile": "lint:\n\tflake8\n"}).migrate()
    assert parked(project) == {("b.pyi", "PYI018")}


def test_plugins_shared_with_yesqa_keep_their_lines(project):
    listed = (
        "additional_dependencies: &deps\n          - flake8-bugbear\n          - darglint  # docs"
    )
    entries = hook("yesqa", listed), hook("flake8", "additional_dependencies: *deps")
    project.commit(hooks(*entries) | {"m.py": ""}).migrate()
    kept = hook("flake8", listed.replace("          - flake8-bugbear\n", ""))
    assert kept in project.read(".pre-commit-config.yaml")


def test_a_file_that_isort_skipped_needs_no_added_import(project):
    config = "[settings]\nskip_glob = old/*\nadd_imports = from __future__ import annotations\n"
    project.commit({".isort.cfg": config, "old/a.py": "x = 1\n", "m.py": "x = 1\n"})
    project.commit(hooks("black", "isort")).migrate()
    assert project.read("old/a.py") == "x = 1\n"
    assert "old/a.py" not in project.parked()
