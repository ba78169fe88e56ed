"""The files, the index and a stopped operation are what git itself would leave."""

import os
import shutil

import pytest

from tests.branches.story import cross, on
from tests.support import Project

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses symbolic links and run bits")


def checked_out(project):
    files = {}
    for folder, inner, names in os.walk(project.path):
        inner[:] = [name for name in inner if name != ".git"]
        for path in (os.path.join(folder, name) for name in [*inner, *names]):
            content = os.readlink(path) if os.path.islink(path) else None
            if content is None and os.path.isfile(path):
                content = project.read(path)
            files[os.path.relpath(path, project.path)] = os.lstat(path).st_mode, content
    return files, project.git("ls-files", "--stage", "-v"), project.git("status", "--porcelain")


def by_git(project, command, tmp_path, expect=0):
    twin = Project(shutil.copytree(project.path, tmp_path / "twin", symlinks=True))
    twin.git("config", "--worktree", "index.sparse", "false")  # with it, git 2.39 loses a file
    twin.git("update-index", "-q", "--refresh")
    twin.git(command, "main", expect=expect)
    return twin


@pytest.fixture
def reshaped(project):
    """Main changes paths in every way that git has, while `topic` adds a file."""
    names = ["file-to-dir", "dir-to-file/deep/a", "gone/deep/a", "tool", "to-link", "kept/a"]
    names += ["kept/deep/a", "kept/inner/a"]
    project.write({name: f"{name}\n" for name in names})
    (project.path / "link-to-dir").symlink_to("kept")
    on(project.commit(), "topic").commit({"kept/own": "own\n"})
    on(project, "main").git("rm", "-rq", "file-to-dir", "dir-to-file", "gone", "to-link")
    project.git("rm", "-q", "link-to-dir")
    (project.path / "to-link").symlink_to("tool")
    (project.path / "tool").chmod(0o755)
    (project.path / "module").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    new = ["file-to-dir/b", "dir-to-file", "link-to-dir/a", "far/away.bat", "kept/new.bat"]
    new += ["link-to-dir/deep/b", "link-to-dir/inner"]
    project.commit(dict.fromkeys(new, "new\n") | {".gitattributes": "*.bat eol=crlf\n"})
    return on(project, "topic")


@pytest.mark.parametrize("sparse", [[], ["--no-sparse-index"], ["--sparse-index"]])
def test_every_kind_of_change_to_a_path(reshaped, command, sparse, tmp_path):
    if sparse:
        reshaped.git("sparse-checkout", "set", "--skip-checks", *sparse, "kept", "file-to-dir")
    twin = by_git(reshaped, command, tmp_path)
    cross(reshaped, command)
    assert checked_out(reshaped) == checked_out(twin)
    assert reshaped.read("kept/new.bat") == "new\r\n"


@pytest.mark.parametrize("path", ["kept/new.bat", "dir-to-file/deep/mine", "far"])
@pytest.mark.parametrize("ignored", [False, True])
def test_a_file_that_git_does_not_track_is_never_overwritten(reshaped, command, path, ignored):
    reshaped.write({path: "mine\n", ".git/info/exclude": path if ignored else ""})
    before = checked_out(reshaped)
    assert "is in the way" in reshaped.refusal(command, "main")
    assert checked_out(reshaped) == before


def test_an_edit_that_git_is_told_not_to_see_is_never_overwritten(reshaped, command):
    reshaped.git("update-index", "--skip-worktree", "tool")
    reshaped.write({"tool": "mine\n"}).refusal(command, "main")


@pytest.mark.parametrize("ending", ["--continue", "--abort", "--skip"])
def test_a_stopped_rebase_goes_on_as_gits_own_does(project, ending, tmp_path):
    on(project.commit({"a": "base\n", "b": "base\n"}), "topic").commit({"first": ""}, "First")
    project.write({"a": "ours\n", "b": None}).git("add", "-A")
    project.git("commit", "-qm", "Clash\n\nWith a body.", "--author=O'Neil <o@example.com>")
    on(project.commit({"last": ""}, "Last"), "main").commit({"a": "theirs\n", "b": "edited\n"})
    twin = by_git(on(project, "topic"), "rebase", tmp_path, expect=1)
    cross(project, "rebase", expect=1)
    assert checked_out(project)[1:] == checked_out(twin)[1:]
    assert "<<<<<<< HEAD\ntheirs\n=======\nours\n>>>>>>> " in project.read("a")
    histories = []
    for each in (project, twin):
        each.write({"a": "both\n"}).git("add", "-A")
        each.git("rebase", ending, env={"GIT_EDITOR": "true"})
        histories.append(each.git("log", "--format=%T %an %ae %ad %D %B"))
        assert not each.exists(".git/rebase-merge")
    assert histories[0] == histories[1]
    assert checked_out(project) == checked_out(twin)


def test_a_linked_work_tree(reshaped, command, tmp_path):
    on(reshaped, "main").git("worktree", "add", "-q", tmp_path / "linked", "topic")
    linked = Project(tmp_path / "linked")
    linked.ruffshift(command, "main")
    assert (linked.read("dir-to-file"), linked.git("status", "--porcelain")) == ("new\n", "")
