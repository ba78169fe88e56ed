"""The write under the filters and habits that people have, and with a user at work meanwhile."""

import os
import shutil

import pytest

from ruffshift.wording import without_credentials
from tests.branches.story import on
from tests.support import Project
from tests.workspace.conftest import OLD_STYLE, behind_the_reformat, in_debt

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
BASE64 = "base64", "base64 -d"
SALTED = "echo salt$$; base64", "tail -n+2 | base64 -d"


def filtering(project, pattern, clean, smudge="cat"):
    project.git("config", "filter.mine.clean", clean)
    project.git("config", "filter.mine.smudge", smudge)
    return project.write({".gitattributes": f"{pattern} filter=mine\n"})


def backdated(project, files):
    """So that git trusts its index, and does not run the filter again."""
    project.write(files)
    for name in files:
        os.utime(project.path / name, (1000, 1000))
    return project


def test_a_filter_that_opens_the_file_by_name_gets_the_new_one(project):
    filtering(project, "*.py", "cat %f").commit(OLD_STYLE).migrate()
    assert project.git("show", "HEAD:pkg/a.py") == "x = 1"
    assert project.git("status", "--porcelain") == ""


def test_a_filter_that_uses_the_name_gets_the_real_name(project):
    filtering(project, "*.py", "echo %f; cat", "tail -n+2").commit(OLD_STYLE).migrate()
    assert project.git("show", "HEAD:pkg/a.py") == "pkg/a.py\nx = 1"


def test_a_salted_file_is_not_taken_for_an_edit(project, tmp_path):
    backdated(filtering(project, "*.yml", *SALTED), {"secrets.yml": "a: 1\n"}).commit(OLD_STYLE)
    project.migrate()
    head = project.git("rev-parse", "HEAD")
    project.git("worktree", "add", "-q", "-b", "next", tmp_path / "next")
    Project(tmp_path / "next").commit({"secrets.yml": "a: 333\n"})
    project.ruffshift("merge", "next")
    assert project.git("rev-parse", "HEAD^") == head
    assert project.read("secrets.yml") == "a: 333\n"


def test_attributes_that_are_not_committed_apply_to_a_merge(project):
    filtering(project.write({".git/info/exclude": ".gitattributes"}), "*.txt", *BASE64)
    project.commit({"s.txt": "one\n"}).git("branch", "topic")
    on(project.commit({"s.txt": "two\n"}), "topic").ruffshift("merge", "main")
    assert (project.read("s.txt"), project.git("status", "--porcelain")) == ("two\n", "")


def test_check_sees_a_swap_in_an_encrypted_file(project):
    in_debt(filtering(project, "*.py", *BASE64).write({"b.py": "import os\n"}))
    assert "(new)" in project.write({"b.py": "import sys\n"}).ruffshift("check", expect=1).stdout


def test_a_link_keeps_its_folder_from_being_replaced(project, tmp_path):
    project.commit({"pkg/a": ""}).git("branch", "topic")
    project.git("rm", "-rq", "pkg")
    on(project.commit({"pkg": "a file\n"}), "topic")
    (project.path / "pkg/data").symlink_to(tmp_path)
    assert "pkg: is in the way" in project.ruffshift("merge", "main", expect=2).stderr
    assert (project.path / "pkg/data").is_symlink()


def test_a_folder_that_becomes_a_submodule(project):
    project.commit({"pkg/deep/a": ""}).git("branch", "topic")
    project.git("rm", "-rq", "pkg")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},pkg")
    project.git("commit", "-qm", "Make it a submodule")
    on(project, "topic").ruffshift("merge", "main")
    assert project.git("status", "--porcelain") == ""


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signs a commit")
def test_a_stopped_rebase_goes_on_signing(project, tmp_path):
    project.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    behind_the_reformat(project, conflicts=True).commit({"later": ""})
    settings = {"gpg.format": "ssh", "user.signingKey": tmp_path / "key", "commit.gpgSign": "true"}
    for name, value in settings.items():
        project.git("config", name, value)
    project.ruffshift("rebase", "main", expect=1)
    project.write({"pkg/a.py": "x = 5\n"}).git("add", "-A")
    project.git("rebase", "--continue", env={"GIT_EDITOR": "true"})
    assert all("gpgsig" in project.git("cat-file", "commit", name) for name in ("HEAD", "HEAD^"))


def test_switching_branch_during_the_check_leaves_that_branch_as_it_is(project):
    on(project.commit(OLD_STYLE), "other").commit({"pkg/a.py": "other = 1\n"})
    switch = "test -e .style.yapf || { git stash -uq; git switch -q other; }"
    on(project, "main").ruffshift("migrate", "--verify", switch, expect=2)
    assert (project.read("pkg/a.py"), project.git("status", "--porcelain")) == ("other = 1\n", "")


@pytest.mark.parametrize(
    "text",
    [
        'GH_TOKEN="s3 cret" make',
        "AWS_SECRET_ACCESS_KEY=s3cret make",
        "twine upload --password s3cret",
        "https://me:a/s3cret@example.com/simple",
        "https://example.com/x?private_token=s3cret&a=1",
    ],
)
def test_secrets_are_masked(text):
    assert "cret" not in without_credentials(text).replace("SECRET", "")


@pytest.mark.parametrize(
    "text", ["ssh://git@example.com/r", "https://example.com:8443/r@v1", "tokenizer=bert"]
)
def test_other_text_is_not(text):
    assert without_credentials(text) == text
