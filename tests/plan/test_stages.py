import re
import tomllib

import pytest
import yaml

from tests.support import NEWEST, Project, hook, hooks

OLD = "import sys\nimport os\nx = ( undefined, sys )\n"
FILES = {f"{directory}/m.py": OLD for directory in ("a", "b/one", "b/two")} | {"top.py": OLD}
SETUPS = {
    "new to ruff": hooks(hook("yapf", "exclude: ^gen/"), "isort", "flake8")
    | {"gen/m.py": OLD, "s.pyi": OLD, "setup.cfg": "[flake8]\nmax-line-length = 90\n"},
    "nested configs": hooks("yapf", "isort", "flake8")
    | {"a/ruff.toml": "line-length = 70\n", "b/.style.yapf": "[style]\nindent_width = 2\n"},
    "ruff lints already": hooks("yapf", "isort", hook("ruff", rev=f"v{NEWEST}"))
    | {"ruff.toml": 'lint.select = ["E9"]\n', "b/two/ruff.toml": 'lint.select = ["E7"]\n'},
}


@pytest.mark.parametrize("setup", SETUPS.values(), ids=SETUPS)
def test_stages_end_where_one_run_does(tmp_path, setup):
    staged, whole = (Project.create(tmp_path / name / "p").commit(setup | FILES) for name in "ab")
    done = []
    for directory in ("b/one", "a", "b"):
        staged.migrate("--only", directory)
        done.append(directory)
        moved = {path for path in FILES if path.startswith(tuple(done))}
        assert {path for path in FILES if staged.read(path) != OLD} == moved
        waiting = {"later/new.py": "import sys\nimport os\n"}
        staged.write(waiting).ruff("check", "--fix", "later")
        assert staged.read("later/new.py") == waiting["later/new.py"]
        staged.write({"later/new.py": None})
        config = yaml.safe_load(staged.read(".pre-commit-config.yaml"))
        every = {hook["id"]: hook for repo in config["repos"] for hook in repo["hooks"]}
        assert {path for path in FILES if re.search(every["yapf"]["exclude"], path)} == moved
        assert {path for path in FILES if re.search(every["ruff-format"]["files"], path)} == moved
    staged.migrate()
    whole.migrate()
    assert staged.git("ls-files") == whole.git("ls-files")
    for name in set(whole.git("ls-files").split()) - {".git-blame-ignore-revs"}:
        assert staged.read(name) == whole.read(name)


def test_the_stage_that_takes_the_last_files_removes_the_old_tools(project):
    project.commit(hooks("yapf") | {"a/m.py": OLD, "b/m.py": OLD}).migrate("--only", "a")
    assert "Nothing to do" in project.ruffshift("migrate", "--only", "a").stdout
    project.migrate("--only", "b")
    assert "yapf" not in project.read(".pre-commit-config.yaml")
    assert "stage" not in project.read("pyproject.toml")


@pytest.mark.parametrize(
    "exclude",
    [
        'exclude = { glob = "gen/**" }',
        'exclude = { glob = ["gen/**", "x.py"] }',
        '[repos.hooks.exclude]\nglob = "gen/**"',
    ],
)
def test_a_stage_adds_to_preks_globs(project, exclude):
    config = f'[[repos]]\nrepo = "x"\nrev = "1"\n\n[[repos.hooks]]\nid = "yapf"\n{exclude}\n'
    project.commit({"prek.toml": config, "gen/m.py": OLD} | FILES).migrate("--only", "a")
    project.migrate("--only", "b/one")
    (yapf,) = tomllib.loads(project.read("prek.toml"))["repos"][-1]["hooks"]
    patterns = yapf["exclude"]["glob"]
    assert [p for p in patterns if p.endswith("/**")] == ["gen/**", "a/**", "b/one/**"]
    project.migrate()
    assert project.read("gen/m.py") == OLD != project.read("top.py")
    assert "stage" not in project.read("prek.toml")
