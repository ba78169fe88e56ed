"""The command as a whole: its commits, its modes, and what it refuses."""

import os
import shutil
import stat
import sys

import pytest
from rich.text import Text

from tests.support import NEWEST, OLDEST, YAPF_AND_ISORT, Project, hook, hooks

UNTIDY = {"app.py": "import sys\nimport os\nprint( os, sys )\n"}
TIDY = "import os\nimport sys\n\nprint(os, sys)\n"


@pytest.fixture
def old(project):
    return project.commit(YAPF_AND_ISORT | UNTIDY)


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
def test_the_sample_is_green_on_the_first_run(tmp_path, pre_commit, version):
    shop = Project.create(tmp_path / "shop", "bookshop")
    report = shop.migrate("--ruff-version", version)
    pre_commit.assert_green(shop)
    assert shop.python("import bookshop; print(bookshop.Cart.__name__)") == "Cart"
    assert report["proof"] == {"same": 4, "changed": {}, "not_compared": []}
    assert report["parked"]["rules"] == {"E501": 1, "F401": 1, "I001": 1, "SIM108": 1}
    assert "Nothing to do" in shop.ruffshift("migrate").stdout


def test_three_commits_config_then_reformat_then_blame(old):
    old.migrate("--signoff")
    changed = [old.git("show", "--name-only", "--format=", f"HEAD~{n}").split() for n in (2, 1, 0)]
    assert changed == [
        [".pre-commit-config.yaml", "pyproject.toml"],
        ["app.py"],
        [".git-blame-ignore-revs"],
    ]
    assert old.git("rev-parse", "HEAD~1") in old.read(".git-blame-ignore-revs")
    message = old.git("show", "-s", "--format=%an%n%B", "HEAD~1")
    assert message.startswith("Test\n")
    assert "same syntax tree" in message
    assert "ruffshift rebase" in message
    assert old.git("log", "-3", "--format=%(trailers:key=Signed-off-by)").count("<test@") == 3
    assert old.git("status", "--porcelain") == ""


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="git signs with ssh-keygen")
def test_commits_are_signed_when_git_is_set_to(old, tmp_path):
    old.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    for name, value in {
        "commit.gpgSign": "true",
        "gpg.format": "ssh",
        "user.signingKey": tmp_path / "key",
    }.items():
        old.git("config", name, value)
    old.migrate()
    assert all("gpgsig" in old.git("cat-file", "commit", f"HEAD~{n}") for n in range(3))


def test_a_failed_signature_changes_nothing(old):
    old.git("config", "commit.gpgSign", "true")
    old.git("config", "gpg.program", "no-such-program")
    assert "sign" in old.refusal("migrate")


@pytest.mark.parametrize("options", [[], ["--no-commit"]])
def test_the_undo_command_works(old, options):
    before = old.write({"notes.txt": "mine"}).snapshot()
    undo = old.ruffshift("migrate", *options).stdout.rpartition("Undo  ")[2].split("   ")[0]
    for command in undo.split("&&"):
        old.run(*command.split())
    assert old.snapshot() == before


def test_no_commit_leaves_the_changes_in_the_work_tree(old):
    head = old.git("rev-parse", "HEAD")
    old.migrate("--no-commit")
    assert old.git("rev-parse", "HEAD") == head
    assert old.read("app.py") == TIDY


def test_a_dry_run_gives_the_true_report_and_patch_and_writes_nothing(old):
    def git_directory():
        return {p: p.read_bytes() for p in (old.path / ".git").rglob("*") if p.is_file()}

    before = old.snapshot(), git_directory()
    dry, patch = old.json("migrate", "--dry-run"), old.ruffshift("migrate", "--diff").stdout
    assert (old.snapshot(), git_directory()) == before
    real = old.migrate()
    assert {key for key in real if real[key] != dry[key]} == {"outcome", "commits", "pull_request"}
    assert patch.strip() == old.git("diff", "--binary", "HEAD~3", "HEAD~1")


def test_it_runs_from_a_subdirectory_or_on_a_named_repository(old):
    old.commit({"docs/a.txt": ""})
    assert old.json("migrate", "--dry-run", cwd="docs")["reformatted"] == 1
    assert old.json("migrate", "project", "--dry-run", cwd="..")["reformatted"] == 1


def test_untracked_files_links_and_run_bits_stay(old):
    old.write(
        {"tool.py": "x = ( 1 )\n", ".gitignore": "ignored.py\n", "vendor/real.txt": "y = ( 1 )\n"}
    )
    (old.path / "tool.py").chmod(0o755)
    (old.path / "link.py").symlink_to("vendor/real.txt")
    old.commit().write({"ignored.py": "z = ( 1 )\n", "notes.txt": "mine"})
    old.migrate()
    assert (old.read("ignored.py"), old.read("notes.txt")) == ("z = ( 1 )\n", "mine")
    assert (old.path / "link.py").is_symlink()
    assert old.read("vendor/real.txt") == "y = ( 1 )\n"
    assert (old.path / "tool.py").stat().st_mode & stat.S_IXUSR
    assert old.git("ls-files", "-s", "tool.py").startswith("100755")
    assert old.git("status", "--porcelain") == "?? notes.txt"


def test_a_submodule_is_left_alone(old, tmp_path):
    inner = Project.create(tmp_path / "inner").commit({"lib.py": "x = ( 1 )\n"})
    old.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.path, "third")
    old.commit().migrate()
    assert old.read("third/lib.py") == "x = ( 1 )\n"
    assert old.git("ls-files", "-s", "third").startswith("160000")


def test_a_linked_worktree(old, tmp_path):
    old.git("worktree", "add", "-q", "-b", "other", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    linked.migrate()
    assert (linked.read("app.py"), old.read("app.py")) == (TIDY, UNTIDY["app.py"])


def test_autocrlf_keeps_crlf_on_disk_and_lf_in_git(old, tmp_path):
    old.git("clone", "-q", "-c", "core.autocrlf=true", ".", tmp_path / "windows")
    windows = Project(tmp_path / "windows")
    windows.migrate()
    assert windows.read("app.py") == TIDY.replace("\n", "\r\n")
    assert "i/crlf" not in windows.git("ls-files", "--eol")
    assert windows.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (
            {".pre-commit-config.yaml": "repos:\n  - repo: [\n"},
            ".pre-commit-config.yaml:3: is not valid YAML",
        ),
        ({".pre-commit-config.yaml": "repos: 3\n"}, "is not a pre-commit config"),
        (hooks(hook("yapf", "exclude: '('")), "is not a regular expression"),
        ({"pyproject.toml": "[tool.ruff\n"}, "pyproject.toml: is not valid TOML"),
        ({"pyproject.toml": "[tool.ruff]\nline-lenght = 3\n"}, "line-lenght"),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 'wide'\n"}, "pyproject.toml"),
        ({"pyproject.toml": "[tool.ruff]\nlint = 3\n"}, "pyproject.toml"),
        ({"pyproject.toml": "[tool.ruff]\nexclude = 'a'\n"}, "pyproject.toml"),
        ({"ruff.toml": "extend = 'gone.toml'\n"}, "ruff.toml: extends gone.toml"),
        ({".style.yapf": "[style]\ncolumn_limit = wide\n"}, ".style.yapf: column_limit is 'wide'"),
        ({".style.yapf": "[style]\nbased_on_style = mozilla\n"}, "based_on_style"),
        ({"setup.cfg": b"# caf\xe9\n[isort]\n"}, "setup.cfg:1: is not UTF-8"),
        ({"setup.cfg": b"[isort]\rprofile = black\r"}, "setup.cfg: ends a line with a bare CR"),
        ({".git-blame-ignore-revs": b"# caf\xe9\n"}, ".git-blame-ignore-revs:1: is not UTF-8"),
        ({"ruff.toml": "# ruffshift-stage: [oops]\n"}, "ruff.toml:1: its list of stages"),
        ({".style.yapf": "[style]\nindent_width = 0\n"}, "came from .style.yapf"),
        ({"ruff.toml": 'extend-exclude = ["*.py"]\n'}, "excludes every file"),
        (hooks("yapf", hook("ruff", rev="0.12")), ".pre-commit-config.yaml: the ruff hook's rev"),
        ({"app.py": None}, "no tracked Python file"),
    ],
)
def test_bad_input_is_refused_by_name(old, files, named):
    assert named in old.commit(files).refusal("migrate")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--select", "E,NOPE"], "NOPE"),
        (["--keep", "pylint"], "no such tool"),
        (["--only", "nowhere"], "nowhere"),
        (["--ruff-version", "newest"], "not a ruff version"),
        (["--ruff-version", "0.9.0"], "older than"),
        (["--hook-repo", "/home/me/ruffshift"], "teammates can clone"),
        (["--line-length", "0"], "--line-length"),
    ],
)
def test_bad_options_are_refused(old, arguments, named):
    assert named in old.refusal("migrate", *arguments)


def test_a_version_that_cannot_be_had_says_how_to_go_on(old):
    old.commit(hooks("yapf", hook("ruff", rev="v0.99.0")))
    assert f"--ruff-version {NEWEST}" in old.refusal("migrate", env={"UV_OFFLINE": "1"})
    assert old.migrate("--ruff-version", NEWEST)["ruff"]["version"] == NEWEST


def test_an_unready_repository_is_refused(old, tmp_path):
    old.write({"app.py": "changed = 1\n"})
    assert "app.py: has uncommitted changes" in old.refusal("migrate")
    old.git("checkout", "-qb", "other")
    old.commit().git("checkout", "-q", "main")
    old.commit({"app.py": "other = 1\n"}).git("merge", "other", expect=1)
    assert "merge is in progress" in old.refusal("migrate")
    old.git("merge", "--abort")
    old.git("config", "user.useConfigOnly", "true")
    assert "who you are" in old.refusal("migrate", env={"GIT_CONFIG_GLOBAL": os.devnull})
    old.git("update-index", "--assume-unchanged", "app.py")
    assert "app.py: git is told not to look" in old.refusal("migrate")
    (tmp_path / "plain").mkdir()
    assert "not inside a git work tree" in Project(tmp_path / "plain").refusal("migrate")


def test_an_untracked_file_is_never_overwritten(old):
    old.write({"pyproject.toml": "# mine\n"})
    assert "pyproject.toml: is not committed" in old.refusal("migrate")
    old.write({"pyproject.toml": None, ".git-blame-ignore-revs": "# mine\n"})
    assert "is in the way" in old.refusal("migrate")


def test_a_locked_index_puts_every_file_back(old):
    (old.path / ".git/index.lock").touch()
    assert "index.lock" in old.refusal("migrate")


def test_an_error_under_json_is_one_document(old):
    old.write({"app.py": "changed = 1\n"})
    assert "uncommitted" in old.json("migrate", expect=2)["error"]


def python(code):
    return f'"{sys.executable}" -c "{code}"'


def test_verify_stops_a_migration_that_breaks_the_check(old):
    before = old.snapshot()
    check = python("assert 'print( os' in open('app.py').read(), 'it went away'")
    assert "it went away" in old.ruffshift("migrate", "--verify", check, expect=1).stdout
    assert (
        old.json("migrate", "--dry-run", "--verify", check, expect=1)["outcome"] == "verify failed"
    )
    assert old.snapshot() == before


def test_verify_lets_through_a_check_that_passes_or_failed_before(old):
    shown = old.ruffshift("migrate", "--dry-run", "--verify", "exit 1").stdout
    assert "NOT VERIFIED `exit 1` fails, as it did before" in shown
    assert old.migrate("--verify", python("import app"))["verify"]["passed_after"]


def test_after_a_squash_merge_status_notices_the_dead_hash_and_migrate_repairs_it(old):
    old.git("checkout", "-qb", "move")
    old.migrate()
    old.git("checkout", "-q", "main")
    old.git("merge", "--squash", "move")
    squash = old.commit(message="Move to ruff").git("rev-parse", "HEAD")
    assert old.json("status")["next_step"]["command"] == "ruffshift migrate"
    assert squash[:7] in old.ruffshift("migrate").stdout
    assert old.git("show", "HEAD:.git-blame-ignore-revs").split()[-1] == squash
    assert old.json("status")["dead_blame_revisions"] == []


def test_what_a_terminal_has_no_room_for_is_saved(old):
    old.commit({f"part{number}/CONTRIBUTING.md": "Run yapf.\n" for number in range(30)})
    old.commit({"lint.bat": "yapf -d app.py\n", "unused.py": "import os\n"})
    shown = old.ruffshift("migrate", env={"FORCE_COLOR": "1", "COLUMNS": "80"}).stdout
    lines = Text.from_ansi(shown).plain.splitlines()
    assert (len(lines), max(map(len, lines)) <= 80) == (23, True)
    assert lines[2] == "Left for you; without the first, your checks will fail"
    assert lines[3].split()[0] == "lint.bat:1"
    assert "  Details      .git/ruffshift-report.txt" in lines
    assert old.read(".git/ruffshift-report.txt").count("CONTRIBUTING.md") == 30


def test_an_edit_by_the_users_check_is_not_staged(old):
    edit = "import os; os.path.exists('pyproject.toml') and open('app.py', 'a').write('y = 2')"
    old.ruffshift("migrate", "--verify", python(edit))
    assert (old.git("diff", "--name-only"), old.git("diff", "--cached")) == ("app.py", "")


def test_a_symlinked_config_is_named_and_a_second_run_has_nothing_to_do(old):
    (old.path / ".flake8").symlink_to("shared.cfg")
    report = old.commit({"shared.cfg": "[flake8]\nmax-line-length = 120\n"}).migrate()
    assert report["todos"][0]["path"] == ".flake8"
    assert old.json("migrate")["outcome"] == "nothing to do"


def test_a_bad_option_under_json_is_one_document(old):
    assert old.json("migrate", "--line-length", "3", expect=2)["exit_code"] == 2


def test_a_file_that_overflows_ruffs_stack_is_named_and_left(old):
    deep = f"x  = {' + '.join(['1'] * 100_000)}\n"
    report = old.commit({"deep.py": deep}).migrate()
    assert "too long or too deeply nested" in report["excluded"]["deep.py"]
    assert (old.read("deep.py"), old.read("app.py")) == (deep, TIDY)


def test_a_check_that_cannot_start_is_refused(old):
    assert "pytset" in old.refusal("migrate", "--verify", "pytset -q")


def test_the_quotes_that_a_linter_enforced_stay_enforced(project):
    flake8 = hook("flake8", "additional_dependencies: [flake8-quotes]")
    project.commit(hooks(hook("black", "args: [-S]"), flake8) | {"app.py": "x = 'a'\n"}).migrate()
    assert project.settings()["format"]["quote-style"] == "single"


def test_the_report_says_that_markdown_is_now_formatted(old):
    said = old.commit({"README.md": "No code yet.\n"}).ruffshift("migrate").stdout
    assert "*.md: if a page gets Python code" in said
