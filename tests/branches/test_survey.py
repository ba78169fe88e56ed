"""`ruffshift branches`: a verdict for each branch, and the merges of `--update`."""

import json
import os
import random
import re
import shlex
import subprocess

import pytest

from ruffshift.model import UserError
from ruffshift.workspace import guardian
from tests.bench import repositories
from tests.branches.story import CART, FILES, edit, migrate, on, ruffshift
from tests.branches.test_generated import MODULES, edited, in_yapfs_style, new_call
from tests.support import NEWEST, Project

ADDED = "def added():\n    return {'old': 'style'}\n"


def branch(project, name, start="old"):
    project.git("switch", "-q", "-c", name, start)
    return project


def surveyed(project, *arguments, expect=0):
    report = json.loads(ruffshift(project, "branches", *arguments, "--json", expect=expect))
    return {each["name"]: each for each in report["branches"]}


def states(project, *arguments, expect=0):
    found = surveyed(project, *arguments, expect=expect)
    return {name: each["state"] for name, each in found.items()}


def everything(project):
    return {path: path.read_bytes() for path in project.path.rglob("*") if path.is_file()}


def run_printed(project, report, label):
    """The commands under a label, pasted into a shell."""
    commands = re.search(rf"^{label}  (.*\n(?: {{6}}.*\n)*)", report, re.M)[1]
    subprocess.run(["sh", "-ec", commands], cwd=project.path, check=True, capture_output=True)


@pytest.fixture
def shop(project):
    """On a migrated `main`. The tag `old` is from before, and `topic` can be carried."""
    project.commit(FILES, "Start").git("tag", "old")
    edit(branch(project, "topic"), "'first'", "'mine'")
    return edit(migrate(project), '"third"', '"later"')


def test_each_kind_of_branch(shop):
    edit(branch(shop, "clash"), "'third'", "'mine'")
    branch(shop, "gone").commit({".style.yapf": "[style]\ncolumn_limit = 70\n"})
    branch(shop, "new-file").commit({"shop/new.py": ADDED})
    branch(shop, "imports").commit({"shop/new.py": "import sys\nimport os\n\nprint(os, sys)\n"})
    branch(shop, "docs").commit({"README.md": "# Our shop\n"})
    branch(shop, "sloppy", "main").commit({"shop/new.py": ADDED})
    edit(branch(shop, "squashed"), "'third'", "'later'")
    shop.git("branch", "merged", "old")
    shop.git("switch", "-q", "--orphan", "gh-pages")
    on(shop.commit({"index.html": "<p>\n"}), "main").write({"shop/cart.py": "not committed"})
    before = everything(shop)

    found = surveyed(shop, expect=1)

    assert {name: each["state"] for name, each in found.items()} == {
        **dict.fromkeys(["clash", "gone"], "conflict"),
        "sloppy": "unformatted",
        **dict.fromkeys(["topic", "new-file", "imports"], "carry"),
        "docs": "fine",
        **dict.fromkeys(["merged", "squashed"], "merged"),
        "gh-pages": "unrelated",
    }
    assert found["clash"]["conflicts"] == [
        {"path": "shop/cart.py", "row": 14, "text": "both sides changed it"}
    ]
    assert "the branch changed it, and upstream deleted it" in str(found["gone"]["conflicts"])
    reasons = {
        name: [found[name][key] for key in ("git_conflicts", "unformatted", "unsorted")]
        for name in ("topic", "new-file", "imports")
    }
    assert reasons == {
        "topic": [["shop/cart.py"], [], []],
        "new-file": [None, ["shop/new.py"], []],
        "imports": [None, [], ["shop/new.py"]],
    }
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "80"}
    report = shop.ruffshift("branches", "--update", "--dry-run", expect=1, env=terminal).stdout
    report = re.sub("\x1b\\[[\\d;]*m", "", report)
    assert max(map(len, report.splitlines())) <= 80
    assert report.index("clash") < report.index("sloppy") < report.index("topic")
    assert "Would update imports, new-file and topic" in report
    assert everything(shop) == before


def test_each_verdict_is_what_merge_then_does(project):
    """Branches from several commits edit the same few files, as main does."""
    dice = random.Random(1)
    modules = {
        f"shop/m{number}.py": (dice.sample(MODULES[:6], 4), [new_call(dice) for _ in range(6)])
        for number in range(5)
    }

    def with_edits(paths, spare_import):
        return {path: edited(dice, *modules[path], spare_import) for path in paths}

    def commit(contents):
        return project.commit({path: in_yapfs_style(*each) for path, each in contents.items()})

    project.commit(FILES)
    commit(modules)
    for number in range(12):
        if number % 6 == 5:
            modules |= with_edits(["shop/m0.py"], "math")
            commit(modules)
        branch(project, f"pr/{number}", "main")
        own = with_edits(dice.sample(sorted(modules), number % 3), "enum")
        if number % 2 or not own:
            own[f"extra{number % 4}.py"] = (["sys", "extra1", "extra3"], [new_call(dice)])
        on(commit(own), "main")
    later = with_edits(["shop/m1.py", "shop/m2.py"], "math")
    migrate(project).write({path: in_yapfs_style(*each) for path, each in later.items()})
    project.ruff("check", "--select=I", "--fix", "shop")
    project.ruff("format", "shop")

    found = surveyed(project.commit(), "--update", expect=1)

    assert {each["state"] for each in found.values()} == {"carry", "conflict"}
    for name, each in found.items():
        project.git("checkout", "-qf", "--detach", each["commit"])
        ruffshift(project, "merge", "main", expect=int(each["state"] == "conflict"))
        conflicts = project.git("diff", "--name-only", "--diff-filter=U").split()
        assert [conflict["path"] for conflict in each["conflicts"]] == conflicts
        if not conflicts:
            assert project.git("diff", "HEAD", name) == ""
            assert project.git("rev-parse", "HEAD^@") == project.git("rev-parse", f"{name}^@")


def test_a_clean_merge_that_loses_the_change_is_not_fine(project):
    imports = "import json\nimport io\nimport re\n"
    project.commit(FILES | {"uses.py": imports})
    migrate(edit(on(project, "topic"), "import json\n", "", "uses.py"))

    assert "git merges to another result\n  topic  in uses.py" in ruffshift(project, "branches")


def test_patterns_and_the_default_of_onto(shop, tmp_path):
    shop.git("update-ref", "refs/pull/7/head", "topic")
    shop.git("branch", "fix/deep/one", "topic")
    clone = repositories.cloned(tmp_path / "clone", shop.path)
    clone.git("fetch", "-q", "origin", "refs/pull/*/head:refs/pull/*/head")

    assert list(states(clone)) == ["main", "origin/fix/deep/one", "origin/topic"]
    assert list(states(clone, "*/fix/*")) == ["origin/fix/deep/one"]
    assert list(states(clone, "remotes/origin/t*", "ma[^x]n")) == ["main", "origin/topic"]
    for pattern in ("refs/pull/*/head", "refs/pull"):
        assert states(clone, pattern) == {"refs/pull/7/head": "carry"}
    assert states(clone, "origin/topic", "--onto", "old") == {"origin/topic": "fine"}
    assert "No branch matches" in ruffshift(clone, "branches", "topic*")
    assert "topic: no such branch" in clone.refusal("branches", "topic")
    assert "next: no such branch" in clone.refusal("branches", "--onto", "next")
    shop.git("branch", "-m", "main", "develop")
    assert "ruffshift branches --onto main" in shop.refusal("branches")


def test_update_leaves_what_is_in_use_and_prints_commands_that_work(shop, tmp_path):
    odd = "+it's;$(odd)"
    remote = Project(tmp_path / "remote.git")
    shop.git("clone", "-q", "--bare", ".", remote.path)
    shop.git("remote", "add", "origin", remote.path)
    for name in (odd, "private", "elsewhere", "rebasing", "here"):
        shop.git("branch", name, "topic")
    shop.git("push", "-q", "origin", f"refs/heads/{odd}", "topic:theirs", "topic:forked")
    shop.git("fetch", "-q")
    shop.git("branch", "-u", "origin/main", "private")
    shop.git("branch", "--track", "renamed", "origin/theirs")
    shop.git("branch", "by-url", "topic")
    shop.git("config", "branch.by-url.remote", remote.path)
    shop.git("config", "branch.by-url.merge", "refs/heads/forked")
    shop.git("worktree", "add", "-q", tmp_path / "one", "elsewhere")
    shop.git("worktree", "add", "-q", tmp_path / "two", "rebasing")
    Project(tmp_path / "two").git("rebase", "main", expect=1)
    on(shop, "here").write({"README.md": "not committed"})
    before, refs_before = shop.snapshot(), shop.git("branch", "-v", "--format=%(objectname)")

    report = ruffshift(shop, "branches", "--update")

    assert shop.snapshot() == before
    merged_into = shop.git("branch", "--contains", "main", "--format=%(refname:short)").split()
    assert merged_into == [odd, "by-url", "main", "private", "renamed", "topic"]
    for left in ("here: checked out", "elsewhere: checked out", "rebasing: being rebased"):
        assert left in report
    assert shop.git("reflog", "-1", "--format=%gs", "topic") == "ruffshift branches --update"
    assert shop.git("log", "-1", "--format=%s", "topic") == "Merge origin/main into topic"
    assert remote.git("branch", "--contains", "main") == "* main"
    run_printed(shop, report, "Next")
    pushed = remote.git("branch", "--contains", "main", "--format=%(refname:short)").split()
    assert pushed == [odd, "forked", "main", "theirs", "topic"]
    assert remote.git("rev-parse", "main") == shop.git("rev-parse", "main")
    run_printed(shop, report, "Undo")
    assert shop.git("branch", "-v", "--format=%(objectname)") == refs_before


def test_no_branch_moves_if_one_has_moved_meanwhile(shop, monkeypatch):
    shop.git("branch", "another", "topic")
    head, write = shop.git("rev-parse", "topic"), guardian.write

    def after_a_move(*arguments):
        shop.git("branch", "-f", "topic", "old")
        return write(*arguments)

    monkeypatch.setattr(guardian, "write", after_a_move)
    with pytest.raises(UserError, match="refs/heads/topic"):
        ruffshift(shop, "branches", "--update")

    assert shop.git("rev-parse", "another", "topic").split() == [head, shop.git("rev-parse", "old")]


def test_nothing_of_a_branch_is_run_or_obtained(shop, tmp_path):
    """With uv offline, an attempt to obtain a ruff would show as another error."""
    hooks = shop.read(".pre-commit-config.yaml").replace(NEWEST, "0.11.9")
    pinned = {".pre-commit-config.yaml": hooks}
    branch(shop, "own-pin", "main").commit(pinned | {"shop/new.py": "x = 1\n"})
    branch(shop, "own-style", "main~").commit({"shop/ruff.toml": "line-length = 30\n"})
    edit(shop, 'items, key="third"', '\n        items, key="third"\n    ', message="Run ruff")
    trailer = "Reformat\n\nReformatted-with: ruff 0.11.9"
    edit(branch(shop, "own-trailer", "main~").commit(pinned, trailer), '"third"', '"mine"')
    branch(shop, "own-rules", "topic").commit({"shop/ruff.toml": "no-such-option = 1\n"})
    branch(shop, "attributes", "topic").commit({".gitattributes": "* merge=mark filter=mark\n"})
    on(shop, "main")
    mark = f"touch {shlex.quote(str(tmp_path / 'ran'))}"
    for setting in ("merge.mark.driver", "filter.mark.clean", "filter.mark.smudge"):
        shop.git("config", setting, mark)
    shop.git("config", "merge.renormalize", "true")
    env = {"UV_OFFLINE": "1", "UV_NO_CACHE": "1", "XDG_CACHE_HOME": str(tmp_path / "cache")}

    report = shop.json("branches", "--update", expect=1, env=env)

    found = {each["name"]: each for each in report["branches"]}
    assert {name: each["state"] for name, each in found.items()} == {
        "own-pin": "fine",
        **dict.fromkeys(["own-style", "own-trailer"], "unchecked"),
        **dict.fromkeys(["own-rules", "attributes", "topic"], "carry"),
    }
    for name in ("own-style", "own-trailer"):
        assert "a ruff version or config of its own" in found[name]["error"]
    assert not (tmp_path / "ran").exists()


def test_a_broken_branch_does_not_stop_the_rest(shop):
    branch(shop, "bad-toml", "main").commit({"pyproject.toml": "[project\n"})
    branch(shop, "lost").commit({"shop/lost.py": "lost = 'object'\n"})
    os.mkfifo(shop.path.parent / "pipe")
    branch(shop, "endless", "main").commit({"shop/ruff.toml": 'extend = "../../pipe"\n'})
    shop.commit({"shop/new.py": ADDED})
    slow = {".pre-commit-config.yaml": f"exclude: (a|aa)+$\n{FILES['.pre-commit-config.yaml']}"}
    branch(shop, "slow").commit(slow | {f"{'a' * 90}.py": ADDED})
    branch(shop, "odd-name").commit({"shop/\x1b[2J.py": ADDED})
    blob = on(shop, "main").git("rev-parse", "lost:shop/lost.py")
    os.remove(shop.path / ".git/objects" / blob[:2] / blob[2:])

    def tree(listing):
        done = subprocess.run(["git", "mktree"], cwd=shop.path, input=listing, **text_output)
        return done.stdout.strip()

    text_output = {"text": True, "capture_output": True, "check": True}
    above = tree(f"100644 blob {shop.git('rev-parse', 'old:shop/cart.py')}\tout.py\n")
    root = tree(f"{shop.git('ls-tree', 'old')}\n040000 tree {above}\t..\n")
    shop.git("branch", "bad-path", shop.git("commit-tree", root, "-p", "old", "-m", "Up"))

    found = surveyed(shop, expect=1)

    assert "pyproject.toml" in found["bad-toml"]["error"]
    assert "does not exist" in found["endless"]["error"]
    assert "not quick enough" in found["slow"]["error"]
    assert blob in found["lost"]["error"]
    assert "../out.py" in found["bad-path"]["error"]
    assert found["topic"]["state"] == found["odd-name"]["state"] == "carry"
    assert "\x1b" not in ruffshift(shop, "branches", "odd-name")


def test_a_partial_clone_fetches_nothing(shop, tmp_path):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", "--filter=blob:none", shop.path.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    before = everything(clone)

    assert states(clone, "--update", expect=1) == {"main": "merged", "origin/topic": "unchecked"}
    assert everything(clone) == before


@pytest.mark.parametrize("checked_out", ["main", "topic"])
def test_a_partial_clone_is_told_how_to_get_the_files(shop, tmp_path, checked_out):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "--filter=blob:none", "-b", checked_out, shop.path.as_uri(), tmp_path / "c")
    clone = Project(tmp_path / "c")
    command = ("branches", "origin/topic", "--onto", "origin/main")

    done = clone.ruffshift(*command, expect=None)
    assert "git fetch --refetch --no-filter" in done.stdout + done.stderr
    clone.git("fetch", "--refetch", "--no-filter")
    clone.ruffshift(*command)


def test_a_project_that_only_lints_with_ruff(project):
    project.commit({"ruff.toml": "[lint]\nselect = ['F']\n", "cart.py": CART})
    branch(project, "topic", "main").commit({"cart.py": f"{CART}\n\n{ADDED}", "new.py": ADDED})

    assert states(project) == {"topic": "fine"}


def test_a_branch_that_has_not_migrated_is_named_as_such(shop):
    assert "old has not moved to ruff" in ruffshift(shop, "branches", "topic", "--onto", "old")
    assert "has not moved" not in ruffshift(shop, "branches", "topic")


def test_no_branch_moves_if_git_cannot_lock_one(shop):
    shop.git("branch", "another", "topic")
    before = shop.git("for-each-ref")
    (shop.path / ".git/refs/heads/topic.lock").touch()

    assert "topic.lock" in shop.refusal("branches", "--update")

    assert shop.git("for-each-ref") == before
