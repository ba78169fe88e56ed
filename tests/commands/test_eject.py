import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.config import toml
from ruffshift.config.ruff_config import RuffConfig
from ruffshift.debt.entries import MARK
from ruffshift.debt.ledger import Ledger
from ruffshift.debt.unmark import unmarked
from tests.support import FIXTURES, NEWEST, YAPF_AND_ISORT, hook, hooks

HOOKS = ".pre-commit-config.yaml"
OURS = hook("ruffshift-check") + "      - id: ruffshift-ternaries\n"
RUFFS = hook("ruff-check", "args: [--fix]", rev=f"v{NEWEST}")


def plain(text, keep_ruf100=(), path="pyproject.toml"):
    return unmarked(Ledger(RuffConfig(path, text)), keep_ruf100)


def test_eject_leaves_plain_green_ruff(in_debt, pre_commit):
    config = '[tool.ruff.lint]\nselect = ["F", "RUF100"]\n\n[tool.ruff.lint.per-file-ignores]\n"team.py" = ["F401", "RUF100"]  # ours\n'
    project = in_debt(
        hooks(OURS, RUFFS, top="ci:\n  skip: [ruffshift-check]\n")
        | {
            "pyproject.toml": config,
            "bare.py": "import os\n",
            "noqa.py": "import os\nimport re  # noqa: F401\n",
            "stale.py": "x = 1  # noqa: F401\n",
            "sub/ruff.toml": 'extend = "../pyproject.toml"\n',
            "sub/deep.py": "import os\n",
        }
    )
    before = project.snapshot()
    assert "no longer needed in 2 files" in project.ruffshift("eject", "--dry-run").stdout
    assert project.snapshot() == before

    assert "Left for you" not in project.ruffshift("eject").stdout
    assert project.read("pyproject.toml") == (
        f'{config}"./bare.py" = ["F401"]\n"./noqa.py" = ["F401", "RUF100"]\n"./stale.py" = ["RUF100"]\n'
    )
    assert project.settings("sub/ruff.toml")["lint"] == {
        "extend-per-file-ignores": {"./deep.py": ["F401"]}
    }
    assert project.read(HOOKS) == hooks(RUFFS)[HOOKS]
    project.git("grep", "-i", "ruffshift", expect=1)
    project.assert_green()
    pre_commit.assert_green(project)
    assert project.ruffshift("eject").stdout.startswith("Nothing to do")


@pytest.mark.parametrize("fixture", sorted((FIXTURES / "parked").iterdir()), ids=lambda p: p.stem)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_marks_go_whatever_the_layout(fixture, start, newline):
    text = start + fixture.read_text("utf-8").replace("\n", newline)
    result = plain(text)
    assert not MARK.search(result)
    assert toml.parse(result, "") == toml.parse(text, "")
    for old, new in zip(text.split(newline), result.split(newline), strict=True):
        assert new == old or (MARK.search(old) and new.partition("#")[0] in old)
    assert result.count("isort skipped") == text.count("isort skipped")
    assert result.count("# B006 was taken") == text.count("# B006 was taken")


@given(
    st.lists(st.lists(st.sampled_from(["E501", "RUF100", "S101"]), min_size=1, unique=True), max_size=4),
    st.sets(st.sampled_from(["0.py", "1.py", "2.py"])),
    st.sampled_from([("[", ", ", "]"), ("[\n  ", ",\n  ", ",\n]"), ("[\n  ", ",\n  ", "\n]"), ("[ ", ", ", " ]")]),
    st.sampled_from(["[lint.per-file-ignores]\n", "lint.per-file-ignores."]),
    st.sampled_from(["\n", "\r\n"]),
)  # fmt: skip
def test_ruf100_goes_from_any_layout_unless_it_is_kept(entries, keep, brackets, table, newline):
    opening, comma, closing = brackets
    header, _, prefix = table.rpartition("\n")
    text = f"{header}\n"
    expected = {}
    for number, rules in enumerate(entries):
        items = comma.join(f'"{rule}"' for rule in rules)
        counts = " ".join(f"{rule}=1" for rule in rules)
        text += f'{prefix}"./{number}.py" = {opening}{items}{closing}  # ruffshift: {counts}\n'
        if left := [rule for rule in rules if rule != "RUF100" or f"{number}.py" in keep]:
            expected[f"./{number}.py"] = left
    result = plain(text.replace("\n", newline), keep, "ruff.toml")
    assert toml.lookup(toml.parse(result, ""), ["lint", "per-file-ignores"], {}) == expected
    assert "#" not in result
    assert "\n" not in result.replace(newline, "")


CALLERS = {
    ".github/workflows/ci.yml": (
        """\
env:
  SKIP: mypy,ruffshift-check
jobs:
  lint:
    steps:
      - uses: actions/checkout@v4
      - run: pip install ruffshift pytest
      # Ruffshift's counts
      - name: Counts only go down
        run: ruffshift check --base origin/main
      - run: ruff check
  hooks:
    steps:
      - run: |
          pip install git+https://example.com/team/ruffshift@v1
          pre-commit run ruffshift-check
          pre-commit run ruff-check
        env:
          SKIP: ruffshift-ternaries
""",
        f"""\
env:
  SKIP: mypy
jobs:
  lint:
    steps:
      - uses: actions/checkout@v4
      - run: pip install ruff=={NEWEST} pytest
      - run: ruff check
  hooks:
    steps:
      - run: |
          pre-commit run ruff-check
        env:
          SKIP: ""
""",
    ),
    "Makefile": (
        "lint:\n\tSKIP=ruffshift-check pre-commit run -a\n\truffshift check\n",
        "lint:\n\tpre-commit run -a\n",
    ),
    "tox.ini": (
        "[testenv]\r\ndeps =\r\n    ruff\r\n    ruffshift\r\ncommands =\r\n    ruff check\r\n    ruffshift check\r\n",
        "[testenv]\r\ndeps =\r\n    ruff\r\ncommands =\r\n    ruff check\r\n",
    ),
    "pyproject.toml": (
        '[dependency-groups]\ndev = ["pytest", "RuffShift>=0.1", "ruff"]\n\n[tool.uv.sources]\nruffshift = { git = "https://example.com/r" }\n',
        '[dependency-groups]\ndev = ["pytest", "ruff"]\n',
    ),
    "requirements-dev.txt": (
        "\ufeffruffshift @ git+https://example.com/r\r\nruff\r\n",
        "\ufeffruff\r\n",
    ),
    HOOKS: (
        hooks(
            "  # Counts\n",
            OURS,
            "\n  # Lint\n",
            RUFFS,
            top="ci:\n  skip: [ruffshift-check, ruff-check]\n",
        )[HOOKS],
        hooks("\n  # Lint\n", RUFFS, top="ci:\n  skip: [ruff-check]\n")[HOOKS],
    ),
    "ci/.pre-commit-config.yaml": (
        "repos:\r\n- repo: local\r\n  hooks:\r\n  - {id: debt, entry: uv run ruffshift check}\r\n  - {id: a, entry: a}\r\n",
        "repos:\r\n- repo: local\r\n  hooks:\r\n  - {id: a, entry: a}\r\n",
    ),
    "prek.toml": (
        '[[repos]]\nrepo = "https://example.com/r"\nhooks = [{ id = "ruffshift-check" }]\n\n[[repos]]\nrepo = "a"\nhooks = [{ id = "a" }]\n',
        '[[repos]]\nrepo = "a"\nhooks = [{ id = "a" }]\n',
    ),
    "CHANGELOG.md": ("Moved with ruffshift.\n",) * 2,
    "CONTRIBUTING.md": ("# Help\n\nRun `ruffshift status`.\n",) * 2,
}


def test_callers_lose_ruffshift_and_nothing_else(project):
    project.commit({path: old.encode() for path, (old, _) in CALLERS.items()})
    report = project.ruffshift("eject").stdout
    assert {path: project.read(path) for path in CALLERS} == {
        path: new for path, (_, new) in CALLERS.items()
    }
    assert "Left for you\n  CONTRIBUTING.md:3  mentions ruffshift\n\n" in report


def test_a_run_that_cannot_go_is_listed_and_keeps_its_install(project):
    files = {
        "Makefile": "debt:\n\truffshift status\n",
        "lint.sh": "ruff check\nif ruffshift check; then echo fine; fi\nruffshift status --json | jq .\n",
        ".github/workflows/a.yml": "jobs:\n  a:\n    steps:\n    - run: ruffshift status > debt\n    - run: cat debt\n",
        "Dockerfile": "FROM python\nRUN pip install ruffshift\n",
        "requirements-dev.txt": "ruffshift\n",
    }
    report = project.commit(files).ruffshift("eject").stdout
    assert project.git("status", "--short") == ""
    for place in ("Makefile:2", "lint.sh:2", "lint.sh:3", "a.yml:4"):
        assert f"{place}  still runs ruffshift" in report

    project.write(
        {".github/workflows/a.yml": None, "Makefile": None, "lint.sh": "ruff check\n"}
    ).ruffshift("eject")
    assert project.read("requirements-dev.txt") == f"ruff=={NEWEST}\n"
    assert project.read("Dockerfile") == f"FROM python\nRUN pip install ruff=={NEWEST}\n"


def test_an_unfinished_staged_migration_keeps_its_split(project):
    files = {"done/a.py": "x = ( 1 )\n", "later/b.py": "import re, os\nx = ( 1 )\n"}
    project.commit(YAPF_AND_ISORT | files).migrate("--only", "done")
    staged = project.read(HOOKS)
    assert "ruff keeps done, and the old tools keep the rest" in project.ruffshift("eject").stdout
    assert project.read(HOOKS).replace("'", "") == staged.replace("'", "").replace(
        "(?#ruffshift-stage)", ""
    )
    project.git("grep", "-i", "ruffshift", expect=1)
    project.assert_green()


def test_a_violation_that_is_not_parked_is_named(in_debt):
    project = in_debt({"a.py": "import os\n"}).commit({"b.py": "import os\n"})
    assert "b.py:1  fails ruff already, with F401" in project.ruffshift("eject").stdout


def test_nothing_changes_if_one_file_cannot(in_debt):
    project = in_debt(hooks(OURS, RUFFS) | {"a.py": "import os\n"})
    project.commit({"pyproject.toml": project.read("pyproject.toml").replace("F401=1", "F401")})
    assert "damaged parked entry" in project.refusal("eject")
