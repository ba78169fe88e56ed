"""The migration's own branch, `topic`, while `main` moves on."""

import json

import pytest

from tests.branches.story import (
    CART,
    assert_settled,
    changed_lines,
    cross,
    edit,
    on,
    ruffshift,
    subjects,
)
from tests.support import OLDEST, Project, hooks

BLAME = ".git-blame-ignore-revs"
THREE = ["Switch to ruff", "Reformat with ruff", "Hide the reformat from git blame"]
BY_HAND = "Adjust the move to ruff by hand"
OLD_STYLE = "import sys\nimport os\n\nLATE = dict(a=os.sep,\n            b=sys.argv, c='c')\n"
NONE_CHECK = "def is_none(value):\n    return value == None\n"


def open_pull_request(shop, *options):
    ruffshift(on(shop, "topic"), "migrate", *options)
    return shop


def move_main(shop, files=None):
    edit(on(shop, "main"), "default='second'", "default='later'")
    return shop.commit({"shop/late.py": OLD_STYLE, **(files or {})}, "Add late")


def amend(shop, back, files, *options):
    """As `git rebase -i` with `edit` does."""
    later = shop.git("rev-list", "--reverse", f"HEAD~{back}..HEAD").split()
    shop.git("reset", "-q", "--hard", f"HEAD~{back}")
    shop.write(files).git("add", "-A")
    shop.git("commit", "-q", "--amend", *(options or ["--no-edit"]))
    for commit in later:
        shop.git("cherry-pick", commit)


def message(shop, revision):
    return shop.git("log", "-1", "--format=%B", revision)


def assert_fresh(shop):
    assert_settled(shop)
    shop.assert_green()
    reformats = shop.git("log", "--format=%H", "--grep=Reformatted-with", "topic").split()
    listed = [line for line in shop.read(BLAME).splitlines() if line and line[0] != "#"]
    assert sorted(listed) == sorted(reformats)
    assert "already has all" in cross(shop, "rebase")


def test_the_migration_is_made_again_with_its_options(shop):
    options = ["--line-length", "100", "--extend-select", "B", "--ruff-version", OLDEST]
    open_pull_request(shop, *options, "--signoff", "--verify", "echo s3cret")
    edit(shop, "default='first'", "default='mine'", message="Mine")
    assert "s3cret" not in shop.git("log", "--format=%B")
    doubles = "".join(f'NAME_{number} = "a"\n' for number in range(50))
    callers = {"Makefile": b"lint:\n\tflake8 shop\n", "shop/none.py": NONE_CHECK}
    move_main(shop, {"shop/names.py": doubles, **callers})

    before = on(shop, "topic").snapshot(), shop.git("count-objects")
    assert "Made again" in ruffshift(shop, "rebase", "main", "--dry-run")
    assert (shop.snapshot(), shop.git("count-objects")) == before

    assert "gh pr edit" in cross(shop, "rebase")
    assert subjects(shop) == [*THREE, "Mine"]
    assert_fresh(shop)
    assert "ruff check shop" in shop.read("Makefile")
    assert shop.parked() == {"shop/none.py": {"E711": 1}}
    assert shop.read("shop/names.py").startswith("NAME_0 = 'a'")
    assert "Signed-off-by" in message(shop, "HEAD~2")
    assert shop.git("rev-parse", "HEAD~2") in shop.read(".git/ruffshift-pull-request.md")

    shop.git("switch", "-q", "--detach", "main")
    ruffshift(shop, "migrate", *options, "--quote-style", "single")
    different = shop.git("diff", "--name-only", "HEAD", "topic~1").split()
    assert different == [BLAME]


def test_nothing_that_the_author_did_is_lost(shop):
    edit(shop, "key='third'", "key='below'", message="Below")
    open_pull_request(shop)
    config = shop.read("pyproject.toml").replace(
        "[tool.ruff", "[tool.mine]\na = 1\n\n[tool.ruff", 1
    )
    reworded = message(shop, "HEAD~2").replace("Switch", "build: switch") + "\nChange-Id: I1"
    amend(shop, 2, {"pyproject.toml": config}, "-m", reworded, "--author", "A <a@example.com>")
    amend(shop, 1, {"shop/till.py": shop.read("shop/till.py").replace("third'", "hand'")})
    amend(shop, 0, {"README.md": "# Shop, on ruff\n"}, "-m", "chore: blame")
    move_main(shop, {"shop/none.py": NONE_CHECK})

    expected = ["Below", "build: switch to ruff", THREE[1], "chore: blame", BY_HAND]
    assert "Hand edits" in cross(shop, "rebase")
    assert subjects(shop) == expected
    assert_fresh(shop)
    edit(on(shop, "main"), "'fourth': sys", "'4th': sys")
    assert "Hand edits" not in cross(shop, "rebase")
    assert subjects(shop) == expected
    assert_fresh(shop)
    added = [line for line in changed_lines(shop, "HEAD~1", "HEAD") if line[0] == "+"]
    till = "+    yield sorted(coins, key='hand')"
    assert added == ["+# Shop, on ruff", "+[tool.mine]", "+a = 1", "+", till]
    assert shop.git("log", "-1", "--format=%an %(trailers:key=Change-Id)", "HEAD~3") == (
        "A Change-Id: I1"
    )
    assert "1 violation" in message(shop, "HEAD~3")
    assert "key='below'" in shop.read("shop/cart.py")


def test_a_style_that_was_amended_in_goes_into_the_reformat(shop):
    open_pull_request(shop, "--line-length", "100")
    amend(shop, 2, {"pyproject.toml": shop.read("pyproject.toml").replace("= 100", "= 30")})
    shop.ruff("format", ".")
    amend(shop, 0, {name: shop.read(name) for name in ("shop/cart.py", "shop/till.py")})
    move_main(shop)
    cross(shop, "rebase")
    assert subjects(shop)[:3] == THREE
    assert "line-length = 30" in shop.git("show", "topic:pyproject.toml")
    assert shop.git("log", "--format=%s", "main..", "--", "shop") == THREE[1]
    assert_fresh(shop)


def test_stages_payoffs_and_later_rules(shop):
    source = "def is_none(value):\n    assert value == None or value == 'none'\n"
    on(shop, "main").commit({"tests/check.py": CART, "shop/none.py": source})
    on(shop, "topic").git("merge", "-q", "main")
    open_pull_request(shop, "--only", "tests")
    open_pull_request(shop)
    ruffshift(shop, "unignore", "--unsafe-fixes", "--commit")
    ruffshift(shop, "ignore", "--extend-select", "T20")
    shop.commit({}, "Ban print")
    before = subjects(shop)
    late = {"tests/late.py": OLD_STYLE, "shop/loud.py": "print(1)\n"}
    move_main(shop, {"shop/none.py": source.replace("'none'", "'nil'"), **late})
    cross(shop, "rebase")
    assert subjects(shop) == [*before, "Cover the code that came in since the move to ruff"]
    assert "value is None or value == 'nil'" in shop.read("shop/none.py")
    assert shop.parked() == {"shop/loud.py": {"T201": 1}}
    assert "tests/late.py" in shop.git("show", "--stat", "HEAD~7")
    assert_fresh(shop)


@pytest.mark.parametrize("operation", ["rebase", "merge"])
def test_after_git_itself_brought_main_in(shop, operation):
    open_pull_request(shop)
    on(shop, "main").commit({"shop/late.py": OLD_STYLE})
    on(shop, "topic").git(operation, "-q", "main")
    edit(shop, "c='c'", "c='mine'", "shop/late.py", "Mine")
    cross(shop, "rebase")
    assert subjects(shop) == [*THREE, "Mine"]
    assert "dict(a=os.sep, b=sys.argv, c='mine')" in shop.read("shop/late.py")
    assert_fresh(shop)


def resolve(shop, text):
    shop.write({"shop/cart.py": text}).git("add", "-A")
    return shop.run("git", "-c", "core.editor=true", "rebase", "--continue", expect=None)


def test_a_true_conflict_on_top_is_an_ordinary_one(shop):
    open_pull_request(shop)
    edit(shop, "default='second'", "default='mine'", message="Mine")
    shop.commit({"README.md": "# Last\n"}, "Last")
    head = shop.git("rev-parse", "HEAD")
    move_main(shop)
    cross(shop, "rebase", expect=1)
    shop.git("rebase", "--abort")
    assert shop.git("rev-parse", "topic") == head
    cross(shop, "rebase", expect=1)
    assert "    return min(items, default='later')\n=======" in shop.read("shop/cart.py")
    resolve(shop, shop.git("show", ":3:shop/cart.py") + "\n")
    assert subjects(shop) == [*THREE, "Mine", "Last"]
    assert_fresh(shop)


def test_a_true_conflict_below_takes_a_second_run(shop):
    edit(shop, "default='second'", "default='mine'", message="Below")
    open_pull_request(shop)
    move_main(shop)
    assert "Then  ruffshift rebase main" in cross(shop, "rebase", expect=1)
    assert resolve(shop, shop.git("show", ":3:shop/cart.py") + "\n").returncode == 0
    cross(shop, "rebase")
    assert subjects(shop) == ["Below", *THREE]
    assert_fresh(shop)


@pytest.mark.parametrize("title_only", [False, True])
def test_a_branch_on_the_pull_request_drops_it_once_that_is_squashed(shop, title_only):
    open_pull_request(shop)
    edit(shop, "default='first'", "default='review'")
    edit(shop, "default='review'", "default='again'").git("branch", "pull-request")
    edit(shop, "key='third'", "key='mine'", message="Mine")
    on(shop, "main").commit({"shop/late.py": OLD_STYLE}).git("merge", "--squash", "pull-request")
    shop.git("commit", "-q", *(["-m", "New lint (#7)"] if title_only else ["--no-edit"]))
    assert "has moved to ruff" in cross(shop, "rebase")
    assert subjects(shop) == ["Mine"]
    assert [line[-7:] for line in changed_lines(shop)] == ["third')", "'mine')"]


def test_a_stage_that_was_squashed_goes_and_the_next_is_made_again(shop):
    on(shop, "main").commit({"tests/check.py": CART, "tools/run.py": CART})
    on(shop, "topic").git("merge", "-q", "main")
    open_pull_request(shop, "--only", "tests").git("branch", "first")
    open_pull_request(shop, "--only", "tools")
    squashed = shop.git("log", "--reverse", "--format=%B", "first..")
    shop.git("reset", "-q", "--soft", "first")
    shop.commit(message=squashed)
    move_main(shop, {"tools/late.py": OLD_STYLE}).git("merge", "--squash", "first")
    shop.git("commit", "-q", "--no-edit")
    cross(shop, "rebase")
    assert subjects(shop) == ["Switch to ruff in tests and tools", *THREE[1:]]
    assert "blame" not in message(shop, "HEAD~2")
    assert shop.git("diff", "--name-only", "main", "--", "*.py") == "tools/late.py\ntools/run.py"
    assert_fresh(shop)


def test_main_migrated_by_itself_in_another_style(shop):
    open_pull_request(shop)
    amend(shop, 0, {"README.md": "# Amended\n"})
    edit(shop, "key='third'", "key='mine'", message="Mine")
    ruffshift(move_main(shop), "migrate", "--quote-style", "double", "--keep", "flake8")
    assert "has moved to ruff" in cross(shop, "rebase")
    assert subjects(shop) == [BY_HAND, "Mine"]
    added = [line for line in changed_lines(shop) if line[0] == "+"]
    assert added == ["+# Amended", '+    return sorted(items, key="mine")']


def test_a_file_that_bisect_left_alone_stays_so_under_its_new_name(shop):
    check = "git diff --quiet main -- shop/till.py"
    open_pull_request(shop, "--verify", check, "--bisect")
    on(shop, "main").git("mv", "shop/till.py", "shop/register.py")
    move_main(shop)
    cross(shop, "rebase")
    assert shop.git("diff", "main", "--", "shop/register.py") == ""
    assert_fresh(shop)


def test_a_record_is_only_data(shop):
    open_pull_request(shop)
    made = message(shop, "HEAD~2")
    on(move_main(shop), "topic")

    def record(text):
        lines = [line for line in made.splitlines() if not line.startswith("Ruffshift-options")]
        amend(shop, 2, {}, "-m", "\n".join([*lines, text]))

    for data in (
        {"verify": "touch ran"},
        {"ruff": "1; touch ran"},
        {"only": "a"},
        [],
        {"base": "-"},
    ):
        record(f"Ruffshift-options: {json.dumps(data)}")
        assert "Ruffshift-options line" in shop.refusal("rebase", "main")
    record('Ruffshift-options: {"hook": "https://example.com/other@v1"}')
    assert "Hand edits" not in ruffshift(shop, "rebase", "main", "--dry-run")
    outside = shop.path.parent / "outside"
    Project.create(outside).write({"ruff.toml": "", "a.py": ""})
    record(f"Ruffshift-options: {json.dumps({'held': [f'{outside}/a.py', '../outside/a.py']})}")
    assert "Hand edits" not in ruffshift(shop, "rebase", "main", "--dry-run")
    assert (outside / "ruff.toml").read_text() == ""
    assert not shop.exists("ran")

    record("")
    assert "ruffshift merge main" in shop.refusal("rebase", "main")
    cross(shop, "merge")
    ruffshift(shop, "migrate")
    shop.assert_green()


def test_an_edit_that_the_author_has_made_is_not_asked_for_again(project):
    script = "retry black --check .\nretry flake8 .\n"
    project.commit(hooks("black", "flake8") | {"a.py": "x = ( 1 )\n", "lint.sh": script})
    project.git("switch", "-c", "ruff")
    project.migrate()
    project.commit({"lint.sh": script.replace("black", "ruff format")})
    project.git("switch", "main")
    project.commit({"b.py": "y = ( 2 )\n"})
    project.git("switch", "ruff")
    report = project.ruffshift("rebase", "main").stdout
    for text in report, project.read(".git/ruffshift-pull-request.md"):
        assert "still runs flake8" in text
        assert "still runs black" not in text
