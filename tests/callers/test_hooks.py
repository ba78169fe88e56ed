"""The pre-commit file: only our lines change."""

import textwrap
import tomllib

import pytest
import yaml

from tests.support import NEWEST, OLDEST, hook, hooks

NAME = ".pre-commit-config.yaml"
CODE = {"app.py": "x = ( 1 )\n"}
URL = "https://github.com/astral-sh/ruff-pre-commit"


def migrated(project, text, *arguments, name=NAME):
    project.commit(CODE | {name: text}).migrate(*arguments)
    return project.read(name)


def ids(text):
    return [hook["id"] for repo in yaml.safe_load(text)["repos"] for hook in repo["hooks"]]


def test_the_old_hooks_are_replaced_in_place(project):
    before = """
        # Keep this.
        ci:
            skip: [yapf, mypy]
        repos:
        -   repo: "https://example.com/first"  # and this
            rev: '1'
            hooks:
            -   id: first

        -   repo: git@github.com:pre-commit/mirrors-yapf.git
            rev: v0.32.0
            hooks:
            -   id: yapf

        # About the local hooks.
        -   repo: local
            hooks:
            -   id: sort
                name: sort
                entry: poetry run python -m isort --profile black
                language: system
                types: [python]
            -   id: mypy
                entry: mypy
        """
    after = f"""\
        # Keep this.
        ci:
            skip: [ruff-format, mypy]
        repos:
        -   repo: "https://example.com/first"  # and this
            rev: '1'
            hooks:
            -   id: first

        -   repo: {URL}
            rev: v{NEWEST}
            hooks:
            -   id: ruff-check
                args: [--fix]
            -   id: ruff-format

        # About the local hooks.
        -   repo: local
            hooks:
            -   id: mypy
                entry: mypy
        """
    assert migrated(project, before) == textwrap.dedent(after)
    assert "I" in project.settings()["lint"]["select"]


def test_an_existing_entry_is_reused_and_its_format_hook_widened(project, pre_commit):
    text = f"""
        repos:
        - repo: meta
          hooks:
          - id: check-hooks-apply
          - id: check-useless-excludes
        - repo: https://github.com/google/yapf
          rev: v0.43.0
          hooks:
          - id: yapf
            exclude: ^new/
        - repo: {URL}
          rev: v{OLDEST}
          hooks:
          - id: ruff
            args: [--output-format, "github"]
          - id: ruff-format
            files: ^new/
        """
    after = migrated(project.write({"new/a.py": "x = 1\n"}), text)
    assert after.endswith(
        '  - id: ruff\n    args: [--output-format, "github", --fix]\n  - id: ruff-format\n'
    )
    pre_commit.assert_green(project)


def test_arguments_that_a_bare_ruff_would_miss_move_to_the_config(project, pre_commit):
    ruff = hook("ruff", "args: [--select, T20, --line-length=99, --fix]", rev=f"v{NEWEST}")
    project.commit(hooks("isort", ruff) | {"app.py": "import os\nprint( 1 )\n"}).migrate()
    assert project.settings()["line-length"] == 99
    assert project.parked() == {"app.py": {"T201": 1}}
    pre_commit.assert_green(project)


def test_a_frozen_rev_keeps_its_hash(project):
    entry = hook("ruff", rev=f"{'ab12' * 10}  # frozen: v{OLDEST}")
    assert entry in migrated(project, hooks("yapf", entry)[NAME])
    assert project.ruff("--version").stdout.split()[1] == OLDEST


def test_a_tag_in_place_of_frozen_revs_is_reported(project):
    files = hooks(hook("yapf", rev="ab12" * 10)) | {"app.py": "x  = 1\n"}
    assert "autoupdate --freeze" in project.commit(files).ruffshift("migrate").stdout


def test_flow_style(project):
    text = "{repos: [{repo: x, rev: '1', hooks: [{id: a}, {id: yapf}]}, {repo: y, rev: '1', hooks: [{id: isort}]}]}\n"
    assert ids(migrated(project, text)) == ["ruff-check", "ruff-format", "a"]


def test_an_anchor_defined_in_an_old_hook_outlives_it(project):
    text = """
        repos:
          - repo: x
            rev: '1'
            hooks:
              - id: yapf
                exclude: &skip ^gen/
                <<: &when
                  stages: [manual]
              - id: a
                exclude: *skip
              - id: b
                <<: *when
                exclude: *skip
        """
    repos = yaml.safe_load(migrated(project, text))["repos"]
    assert repos[0]["hooks"][1] == {"id": "ruff-format", "stages": ["manual"]}
    assert repos[1]["hooks"] == [
        {"id": "a", "exclude": "^gen/"},
        {"id": "b", "exclude": "^gen/", "stages": ["manual"]},
    ]


def test_a_local_ruff_hook_gets_a_local_twin(project):
    local = "  - repo: local\n    hooks:\n      - {id: lint, name: lint, entry: uv run ruff check, language: system, types: [python]}\n"
    check, formatter = yaml.safe_load(migrated(project, hooks("yapf", local)[NAME]))["repos"][0][
        "hooks"
    ]
    assert check["args"] == ["--fix", "--force-exclude"]
    assert formatter["entry"] == "uv run ruff format --force-exclude"


def test_a_second_file_moves_with_the_first(project):
    project.write({".pre-commit-config-mirror.yaml": hooks("yapf", "other")[NAME]})
    migrated(project, hooks("yapf")[NAME])
    assert ids(project.read(".pre-commit-config-mirror.yaml")) == [
        "ruff-check",
        "ruff-format",
        "other",
    ]


@pytest.mark.parametrize(
    "yapf",
    [
        'hooks = [{ id = "yapf" }, { id = "other" }]',
        '[[repos.hooks]]\nid = "yapf"\n[[repos.hooks]]\nid = "other"',
    ],
)
def test_prek(project, yapf):
    text = f'[[repos]]\nrepo = "x"\nrev = "1"\n{yapf}\n\n[[repos]]\nrepo = "y"\nrev = "1"\nhooks = [{{ id = "isort" }}]\n\n# Last.\n[[repos]]\nrepo = "z"\nhooks = [{{ id = "last" }}]\n'
    after = migrated(project, text, name="prek.toml")
    listed = [hook["id"] for repo in tomllib.loads(after)["repos"] for hook in repo["hooks"]]
    assert listed == ["ruff-check", "ruff-format", "other", "last"]
    assert "# Last.\n[[repos]]" in after


def test_our_hook_goes_before_ruffs_and_without_credentials(project):
    after = migrated(
        project, hooks("yapf")[NAME], "--hook-repo", "https://me:secret@example.com/r.git@v1/x"
    )
    assert ids(after) == ["ruffshift-check", "ruff-check", "ruff-format"]
    assert "repo: https://example.com/r.git\n    rev: v1/x\n" in after


def test_with_no_url_the_lines_are_printed_and_not_written(project):
    project.commit(hooks("yapf") | {"app.py": "import os\n"})
    assert "- id: ruffshift-check" in project.ruffshift("migrate").stdout
    assert "ruffshift" not in project.read(NAME)


@pytest.mark.parametrize(
    "entry",
    [
        "uv run --group dev yapf -i",
        "bash -c 'yapf -i \"$@\"' --",
        "env A=1 .venv/bin/yapf -i",
    ],
)
def test_spellings_of_a_local_hook(project, entry):
    local = {"id": "style", "entry": entry, "types": ["python"], "exclude": "^gen/"}
    project.write({"gen/b.py": CODE["app.py"]})
    assert ids(
        migrated(project, yaml.safe_dump({"repos": [{"repo": "local", "hooks": [local]}]}))
    ) == ["ruff-check", "ruff-format"]
    assert project.read("gen/b.py") == CODE["app.py"]


def test_each_ruff_hooks_arguments_stay_with_its_own_step(project, pre_commit):
    entry = hook("ruff", "args: [--select, E, --line-length=120, --exclude, a]", rev=f"v{NEWEST}")
    entry += "      - id: ruff-format\n        args: [--line-length=80, --exclude=b]\n"
    project.commit(
        hooks("isort", entry) | dict.fromkeys(["a/m.py", "b/m.py"], "l = ( 1 )\n")
    ).migrate()
    pre_commit.assert_green(project)
    assert (project.read("a/m.py"), project.read("b/m.py")) == ("l = 1\n", "l = ( 1 )\n")
    assert project.parked() == {"b/m.py": {"E741": 1}}
    assert (project.settings()["line-length"], project.settings()["lint"]["pycodestyle"]) == (
        80,
        {"max-line-length": 120},
    )


def test_a_raised_pin_drops_the_flags_that_ruff_has_removed(project, pre_commit):
    entry = hook("ruff", "args: [--fix, --show-source, --exit-non-zero-on-fix]", rev="v0.1.9")
    assert "[--fix, --exit-non-zero-on-fix]" in migrated(project, hooks("black", entry)[NAME])
    pre_commit.assert_green(project)


def test_a_required_version_that_rules_out_the_installed_ruff(project):
    project.commit(hooks("yapf") | CODE | {"ruff.toml": 'required-version = ">=0.4,<0.12"\n'})
    assert "--ruff-version" in project.refusal("migrate")
    project.migrate("--ruff-version", OLDEST)
    assert project.settings("ruff.toml")["required-version"] == ">=0.4,<0.12"


@pytest.mark.parametrize("config", ["cfg/r.toml", "\"lint.select=['T20']\""])
def test_a_hooks_own_config_moves_to_where_a_bare_ruff_reads(project, config):
    entry = hook("ruff", f"args: [--config, {config}]", rev=f"v{NEWEST}")
    project.commit(
        hooks("yapf", entry) | {"cfg/r.toml": '[lint]\nselect = ["T20"]\n', "a.py": "print(1)\n"}
    )
    assert project.migrate()["parked"]["rules"] == {"T201": 1}


def test_a_broken_project_is_added_to_preks_globs(project):
    hooks = '[{ id = "yapf" }, { id = "ruff", exclude = { glob = "gen/**" } }]'
    text = f'[[repos]]\nrepo = "x"\nrev = "v{NEWEST}"\nhooks = {hooks}\n'
    project.write({"t/pyproject.toml": "[{{ name }}\n", "t/m.py": ""})
    check, _ = tomllib.loads(migrated(project, text, name="prek.toml"))["repos"][0]["hooks"]
    assert check["exclude"] == {"glob": ["gen/**", "t/**"]}


def test_a_port_does_not_make_a_branch_look_like_a_password(project):
    url = "https://git.example.com:8443/t/r"
    after = migrated(project, hooks("yapf")[NAME], "--hook-repo", f"{url}@release/1")
    assert yaml.safe_load(after)["repos"][0]["repo"] == url


@pytest.mark.parametrize("name", [".linting.yaml", "ci/checks.yml"])
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_hook_file_with_another_name_is_known_by_its_content(project, name, save):
    files = {
        name: save(hooks("black", "flake8")[NAME]).encode(),
        ".flake8": "[flake8]\nextend-ignore = F401\n",
        "mirrors.yaml": "repos:\n  - name: black\n",
        "unused.yaml": hooks("yapf")[NAME],
        "Makefile": f"a:\n\tpre-commit run -c {name}\n\tcat mirrors.yaml\n",
        "app.py": "import os\n",
    }
    report = project.commit(hooks("black") | files).migrate()
    assert ids(project.read(name).removeprefix("\ufeff")) == ["ruff-check", "ruff-format"]
    assert project.settings()["lint"]["ignore"] == ["F401"]
    for other in ("mirrors.yaml", "unused.yaml"):
        assert project.read(other) == files[other]
    assert not any(todo["urgent"] for todo in report["todos"])


def test_the_only_hook_file_may_have_another_name(project):
    files = {".linting.yaml": hooks("black")[NAME], "app.py": "x = ( 1 )\n"}
    files["Makefile"] = "a:\n\tpre-commit run -c .linting.yaml\n"
    project.commit(files).migrate("--ruff-version", OLDEST)
    assert "ruff-format" in ids(project.read(".linting.yaml"))
    assert project.ruff("--version").stdout.split() == ["ruff", OLDEST]


def test_fix_is_not_added_among_the_paths_of_a_ruff_hook(project):
    ruffs = hook("ruff", "args: [--show-fixes, --]", rev=f"v{NEWEST}")
    project.commit({"a.py": "x = 1\n", **hooks("black", ruffs)}).migrate()
    assert "args: [--show-fixes, --fix, --]" in project.read(".pre-commit-config.yaml")
