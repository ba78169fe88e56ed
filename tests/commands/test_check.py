"""The hook: parked counts only go down."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ruffshift.callers.hooks.own_hook import OwnHook
from ruffshift.config.precommit import RUFF_URL, HookFile
from ruffshift.obtain import obtain
from tests.support import NEWEST, OLDEST, ROOT, RUFFSHIFT, Project, hook, hooks
from tests.wheels import WHEEL, write_wheel

TWO = "first = old_one\nsecond = old_two\n"


@pytest.fixture
def parked(in_debt):
    return in_debt({"a.py": TWO, "b.py": TWO})


def test_nothing_is_said_when_nothing_changed(parked):
    done = parked.write({"a.py": f"# moved\n\n{TWO}"}).ruffshift("check")
    assert done.stdout + done.stderr == ""


def test_only_the_new_violation_is_named(parked):
    parked.write({"a.py": f"zero = fresh\n{TWO}"})
    assert (
        parked.ruffshift("check", "a.py", expect=1).stdout
        == "a.py:1:8: F821 Undefined name `fresh` (new)\n"
    )
    github = parked.ruffshift("check", "--output-format=github", expect=1).stdout
    assert github.startswith("::error title=ruffshift (F821),file=a.py,line=1,col=8::")
    assert parked.git("status", "--porcelain") == "M a.py"


def test_a_twin_of_an_old_line_is_told_from_it(parked):
    parked.write({"a.py": f"second = old_two\n# between\n{TWO}"})
    assert parked.ruffshift("check", expect=1).stdout.startswith("a.py:1:")


def test_a_swap_is_caught_and_an_edit_in_place_is_not(parked):
    parked.write({"a.py": TWO.replace("second = ", "renamed = ")}).ruffshift("check")
    parked.write({"a.py": TWO.replace("old_two", "fresh")})
    assert "`fresh`" in parked.ruffshift("check", expect=1).stdout
    parked.commit().ruffshift("check")
    parked.ruffshift("check", "--base", "HEAD~1", expect=1)
    parked.ruffshift("check", expect=1, env={"PRE_COMMIT_FROM_REF": "HEAD~1"})
    assert "no such commit" in parked.refusal("check", "--base", "nowhere")


def test_counts_hold_with_no_history_and_with_no_git(parked):
    parked.commit({"a.py": f"{TWO}third = fresh\n"})
    assert parked.ruffshift("check", expect=1).stdout.count("(3 here, 2 parked)") == 3
    shutil.rmtree(parked.path / ".git")
    assert parked.ruffshift("check", expect=1).stdout.count("(3 here, 2 parked)") == 3


def test_a_count_that_ignore_raised_is_accepted(parked):
    parked.write({"a.py": f"{TWO}third = fresh\n"}).ruffshift("ignore")
    parked.ruffshift("check")


def test_counts_go_down_for_the_given_files_alone(parked):
    parked.write({"a.py": "first = old_one\n", "b.py": ""})
    message = parked.ruffshift("check", "a.py", expect=1).stderr
    assert message.count("\n") == 1
    assert "`git add pyproject.toml`, and then commit" in message
    assert parked.parked() == {"a.py": {"F821": 1}, "b.py": {"F821": 2}}
    parked.ruffshift("check", "a.py")
    parked.ruffshift("check", expect=1)
    assert parked.parked() == {"a.py": {"F821": 1}}


@pytest.mark.parametrize("committed", [False, True])
def test_renames_and_deletions_are_followed(in_debt, committed):
    project = in_debt(
        {"a.py": TWO, "b.py": "other = gone\n", "sub/ruff.toml": 'lint.select = ["F"]\n'}
    )
    project.git("mv", "a.py", "sub/c.py")
    project.git("rm", "-q", "b.py")
    if committed:
        project.commit().git("mv", "sub/c.py", "sub/d.py")
        project.commit()
    project.ruffshift("check", "pyproject.toml", expect=1)
    assert project.parked() == {"sub/d.py" if committed else "sub/c.py": {"F821": 2}}
    project.assert_green()


@pytest.mark.parametrize("content", [b"def broken(:\n", b"# \xe9\n"])
def test_a_file_that_cannot_be_checked_is_not_taken_for_clean(parked, content):
    assert "not checked" in parked.write({"a.py": content}).ruffshift("check", expect=1).stdout
    assert parked.parked()["a.py"] == {"F821": 2}


def test_a_file_outside_a_sparse_checkout_keeps_its_entry(parked):
    parked.git("update-index", "--skip-worktree", "b.py")
    parked.write({"b.py": None}).ruffshift("check")


def test_a_conflict_among_entries_is_resolved_by_counting_again(parked):
    for branch, name in (("other", "a.py"), ("main", "b.py")):
        parked.git("checkout", "-qB", branch, "main")
        parked.write({name: "first = old_one\n" * (name == "a.py")}).ruffshift("check", expect=1)
        parked.commit()
    parked.git("merge", "other", expect=1)
    assert "resolved the conflict" in parked.ruffshift("check", expect=1).stderr
    assert parked.parked() == {"a.py": {"F821": 1}}


def test_the_teams_own_and_inherited_ignores_still_apply(in_debt):
    project = in_debt(
        {
            "pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\nper-file-ignores."sub/deep/*" = ["F401"]\n',
            "sub/ruff.toml": 'extend = "../pyproject.toml"\n',
            "sub/deep/a.py": f"import os\n{TWO}",
        }
    )
    project.ruffshift("check", "deep/a.py", cwd="sub")
    assert project.json("status")["violations"] == 2


def test_the_pinned_version_does_the_counting(in_debt):
    # UP038 is gone from newer versions, which would find the entry stale.
    config = '[tool.ruff]\ntarget-version = "py311"\nlint.select = ["UP"]\n'
    files = {"pyproject.toml": config, "a.py": "isinstance(1, (int, str))\n"}
    project = in_debt(hooks(hook("ruff", rev=f"v{OLDEST}")) | files)
    assert project.parked() == {"a.py": {"UP038": 1}}
    project.ruffshift("check")


def test_a_damaged_mark_is_refused_with_its_line(parked):
    parked.write({"pyproject.toml": parked.read("pyproject.toml").replace("F821=2", "F821=two", 1)})
    assert "pyproject.toml:5: damaged" in parked.refusal("check")


@pytest.mark.parametrize(
    "command", [["check", "a.py"], ["ternaries", "--check", "a.py"], ["status"]]
)
def test_the_quick_path_loads_no_heavy_library(in_debt, command):
    project = in_debt(hooks(hook("ruff", rev=f"v{NEWEST}")) | {"a.py": TWO})
    timed = [RUFFSHIFT[0], "-X", "importtime", *RUFFSHIFT[1:], *command]
    loaded = {line.rpartition("|")[2].strip() for line in project.run(*timed).stderr.splitlines()}
    assert loaded.isdisjoint(["typer", "rich", "libcst", "yaml", "tomlkit"])
    assert "dataclasses" not in loaded or command == ["status"]  # the hooks cannot spare its 6 ms


def test_it_leaves_no_scratch_files_and_needs_no_usable_tmpdir(parked, tmp_path):
    parked.write({"a.py": TWO.replace("old_two", "fresh")})
    (tmp_path / "scratch").mkdir()
    for name in ("scratch", "gone"):
        done = parked.ruffshift("check", expect=1, env={"TMPDIR": str(tmp_path / name)})
        assert "`fresh` (new)" in done.stdout
    assert os.listdir(tmp_path / "scratch") == []


def test_real_commits_under_the_hook_installed_from_this_repository(project, pre_commit, tmp_path):
    """The one test in which pre-commit builds an environment, and so needs a package index."""
    url = "https://example.com/ruffshift"
    source = Project.create(tmp_path / "ruffshift")
    shutil.copytree(ROOT / "src", source.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, source.path)
    pre_commit.redirects[url] = source.commit().path
    old_python = "default_language_version:\n  python: python3.10\n"
    project.commit(hooks("yapf", top=old_python) | {"a.py": TWO, "b.py": "import plugin\n"})
    project.ruffshift("migrate", "--hook-repo", url, env=pre_commit.env)
    pre_commit.run(project, "install")
    pre_commit.assert_green(project)

    def commit(expect):
        return project.run(
            "git", "commit", "-m", "Change", expect=expect, env=pre_commit.env
        ).stderr

    project.write({"a.py": f"{TWO}third = fresh\n"}).git("add", "a.py")
    assert "`fresh` (new)" in commit(expect=1)

    # Partly staged: what counts is the staged fix, not the unstaged violation.
    project.write({"a.py": "first = old_one\n"}).git("add", "a.py")
    project.write({"a.py": "first = old_one\nlater = unstaged\n"})
    assert "git add pyproject.toml" in commit(expect=1)
    project.git("add", "pyproject.toml")
    commit(expect=0)
    assert "unstaged" in project.read("a.py")
    project.git("checkout", "a.py")

    # Ruff's --fix must not see the renamed file before its entry has followed it.
    project.git("mv", "b.py", "c.py")
    commit(expect=1)
    project.git("add", "pyproject.toml")
    commit(expect=0)
    assert project.read("c.py") == "import plugin\n"

    project.git("rm", "-q", "c.py")
    commit(expect=1)
    assert project.parked() == {"a.py": {"F821": 1}}

    project.commit()
    assert_it_follows_autoupdate_with_no_network(project, pre_commit, tmp_path)

    project.write(
        hooks(
            f"  - repo: {url}\n    rev: {source.git('rev-parse', 'HEAD')}\n    hooks:\n      - id: ruffshift-ternaries\n"
        )
    )
    project.write({"t.py": f"x = {'a' * 40} if {'b' * 40} else 0\n"}).git("add", "-A")
    commit(expect=1)
    assert project.read("t.py").startswith("x = (\n")


def assert_it_follows_autoupdate_with_no_network(project, pre_commit, tmp_path):
    """Ruff's hook moves to a version that only its own environment has."""
    mirror = Project.create(tmp_path / "ruff-hook")
    manifest = "- {id: ruff, name: ruff, entry: ruff check, language: python, language_version: python3, types: [python]}\n"
    build = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    backend = f"import shutil\ndef build_wheel(to, *_, **__):\n    shutil.copy({WHEEL!r}, to)\n    return {WHEEL!r}\n"
    write_wheel(mirror.path, Path(obtain(OLDEST).binary).read_bytes())
    files = {".pre-commit-hooks.yaml": manifest, "pyproject.toml": build, "backend.py": backend}
    mirror.commit(files).git("tag", f"v{OLDEST}")
    config = project.read(".pre-commit-config.yaml").partition(f"  - repo: {RUFF_URL}")[0]
    project.commit({".pre-commit-config.yaml": config + hook("ruff", rev="v0.1.0")})

    offline = pre_commit.env | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "UV_OFFLINE": "1"}
    offline |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}
    offline["GIT_CONFIG_KEY_0"] = f"url.{mirror.path}.insteadOf"
    command = [sys.executable, "-m", "pre_commit"]
    project.run(*command, "autoupdate", "--freeze", "--repo", RUFF_URL, env=offline)
    assert f"# frozen: v{OLDEST}" in project.read(".pre-commit-config.yaml")
    project.commit({"a.py": "first = old_one\nnext = fresh\n"})
    # Alone, it leaves ruff's hook uninstalled.
    alone = project.run(*command, "run", "-a", "ruffshift-check", env=offline, expect=1).stdout
    assert f"could not obtain ruff {OLDEST}" in alone
    assert "(2 here, 1 parked)" in project.run(*command, "run", "-a", env=offline, expect=1).stdout
    project.commit({"a.py": "first = old_one\n"})


@pytest.mark.parametrize(("default", "kept"), [("python3.12", True), ("python3.9", False)])
def test_the_hook_keeps_a_default_python_that_is_new_enough(default, kept):
    top = f"default_language_version: {{python: {default}}}\n"
    (config,) = hooks("yapf", top=top).items()
    (added,) = OwnHook("url", "rev").entry(HookFile(*config))["hooks"]
    assert (added.get("language_version") == "default") == kept


PLUGIN = "import readline\n\nFIRST = 1\nSECOND = 2\n"


@pytest.mark.parametrize("command", [["check"], ["unignore", "--rule", "F401"]])
@pytest.mark.parametrize("left_behind", [None, "FIRST = 1\n"], ids=["moved", "moved with a shim"])
@pytest.mark.parametrize("staged", [False, True])
def test_an_entry_follows_its_code_to_a_new_file(in_debt, command, left_behind, staged):
    project = in_debt({"a.py": PLUGIN}).write({"a.py": left_behind, "b.py": PLUGIN})
    if staged:
        project.git("add", "-A")
    project.ruffshift(*command, expect=None)
    assert project.parked() == {"b.py": {"F401": 1}}
    project.assert_green()


def test_a_copy_does_not_inherit_the_entry(in_debt):
    in_debt({"a.py": PLUGIN}).write({"a.py": f"{PLUGIN}# more\n", "b.py": PLUGIN}).ruffshift(
        "check"
    )


def test_ruf100_turned_on_by_hand_is_parked_before_it_strips_a_noqa(in_debt):
    project = in_debt({"a.py": "import os\nimport readline  # noqa: F401\n"})
    project.write({"pyproject.toml": project.read("pyproject.toml").replace('"SIM"', '"RUF100"')})
    project.ruffshift("check", "pyproject.toml", expect=1)
    project.assert_green()
    project.ruffshift("check")


def test_renaming_a_variable_does_not_make_its_violation_new(in_debt):
    in_debt({"a.py": "def f():\n    tmp = 1\n"}).write(
        {"a.py": "def f():\n    result = 1\n"}
    ).ruffshift("check")


def test_another_long_line_in_the_place_of_the_old_one_is_new(in_debt):
    project = in_debt({"a.py": f"# {'old words ' * 10}\n"}).write({"a.py": f"x = [{'1, ' * 40}]\n"})
    assert "`# noqa`" in project.ruffshift("check", expect=1).stderr


def test_what_a_branch_accepted_stays_accepted_when_it_then_pays_off_an_old_one(parked):
    base = parked.git("rev-parse", "HEAD")
    parked.write({"a.py": f"{TWO}third = fresh\n"}).ruffshift("ignore")
    parked.commit().write({"a.py": "second = old_two\nthird = fresh\n"}).ruffshift(
        "check", expect=1
    )
    parked.commit().ruffshift("check", "--base", base)


def test_a_merge_of_two_branches_that_each_accepted_one(parked):
    for branch, text in (("other", f"zero = theirs\n{TWO}"), ("main", f"{TWO}third = ours\n")):
        parked.git("checkout", "-qB", branch, "main")
        parked.write({"a.py": text}).ruffshift("ignore")
        parked.commit()
    parked.git("merge", "--no-commit", "other")
    assert parked.ruffshift("check", expect=1).stdout == ""
    assert parked.parked()["a.py"] == {"F821": 4}
    parked.ruffshift("check")


def test_a_merge_does_not_accept_what_neither_side_did(parked):
    parked.git("switch", "-qc", "other")
    parked.commit({"a.py": f"{TWO}third = theirs\n"}).git("switch", "-q", "main")
    parked.git("merge", "--no-commit", "--no-ff", "other")
    assert "F821" in parked.ruffshift("check", expect=1).stdout
    assert parked.parked()["a.py"] == {"F821": 2}


@pytest.mark.skipif(os.name == "nt", reason="the hook is a shell script")
def test_the_hook_of_a_clean_merge_accepts_what_the_other_side_has(parked):
    parked.git("switch", "-qc", "other")
    parked.commit({"a.py": f"zero = theirs\n{TWO.splitlines()[0]}\n"}).git("switch", "-q", "main")
    parked.write({".git/hooks/pre-merge-commit": f"#!/bin/sh\n{shlex.join(RUFFSHIFT)} check\n"})
    (parked.path / ".git/hooks/pre-merge-commit").chmod(0o755)
    parked.git("merge", "--no-ff", "-m", "Merge", "other")
    assert parked.git("rev-parse", "HEAD^2") == parked.git("rev-parse", "other")


def test_preview_rules_about_the_config_itself(in_debt):
    project = in_debt(
        {"pyproject.toml": '[tool.ruff]\npreview = true\nlint.select = ["F", "RUF"]\n', "a.py": TWO}
    )
    project.ruffshift("check")
    project.assert_green()


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_line_break_in_a_name(in_debt):
    project = in_debt({"n\nl.py": TWO}).write({"n\nl.py": f"{TWO}third = fresh\n"})
    assert project.ruffshift("check", expect=1).stdout.count("F821") == 1


def test_a_file_that_does_not_exist_is_refused(parked):
    assert "nope.py: there is no such file" in parked.refusal("check", "nope.py")


def test_many_edited_files_are_compared_at_once(in_debt):
    names = [f"p/m{n}.py" for n in range(60)]
    project = in_debt(dict.fromkeys(names, TWO)).write(dict.fromkeys(names[1:], f"# moved\n{TWO}"))
    project.write({names[5]: TWO.replace("old_two", "fresh")})
    assert (
        project.ruffshift("check", expect=1).stdout
        == "p/m5.py:2:10: F821 Undefined name `fresh` (new)\n"
    )


def test_a_swap_on_the_next_line(in_debt):
    in_debt({"a.py": "l = 1\n"}).write({"a.py": "k = 1\nO = 2\n"}).ruffshift("check", expect=1)


def test_a_mark_that_lost_its_colon_still_counts(parked):
    parked.write(
        {"pyproject.toml": parked.read("pyproject.toml").replace("ruffshift:", "ruffshift")}
    )
    parked.write({"a.py": f"{TWO}third = fresh\n"}).ruffshift("check", expect=1)


def test_counts_hold_before_the_first_commit(parked):
    parked.git("update-ref", "-d", "HEAD")
    parked.ruffshift("check")
    parked.write({"a.py": f"{parked.read('a.py')}third = fresh\n"}).ruffshift("check", expect=1)
