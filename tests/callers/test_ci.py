"""Workflows and the files of other CI services. The plain cases are in fixtures/callers."""

import shutil
import textwrap

import pytest
import yaml

from ruffshift.callers import runs
from ruffshift.callers.kinds.dockerfile import DOCKERFILES
from ruffshift.callers.kinds.editors import EDITORS
from ruffshift.callers.kinds.other_ci import OTHER_CI
from ruffshift.callers.kinds.workflows import WORKFLOWS
from ruffshift.text import BOM
from ruffshift.workspace.tree import Checkout
from tests.support import FIXTURES, NEWEST, TOOLS_ON_PATH, Project, hooks

WORKFLOW = ".github/workflows/ci.yml"
CODE = {"src/app.py": "import os\n\nprint(os.name)\n"}


def workflow(steps, job=""):
    lines = textwrap.indent(textwrap.dedent(steps).strip(), " " * 6)
    return f"on: push\njobs:\n  lint:\n    runs-on: ubuntu-latest\n{job}    steps:\n{lines}\n"


def steps_of(project, path=WORKFLOW):
    return yaml.safe_load(project.read(path))["jobs"]["lint"]["steps"]


def run_step(project, step, expect):
    """As a runner does. Ruff's action splits its inputs at spaces, and uses no shell."""
    if "run" in step:
        return project.run("bash", "-ec", step["run"], expect=expect, env=TOOLS_ON_PATH)
    assert step["uses"].startswith("astral-sh/ruff-action@")
    assert step["with"]["version"] == NEWEST
    words = [*step["with"]["args"].split(), *step["with"].get("src", ".").split()]
    return project.ruff(*words, expect=expect)


@pytest.fixture
def read(tmp_path):
    """The runs of old tools that a kind of file finds in a text."""
    tree = Checkout(str(Project.create(tmp_path).path))

    def read(kind, path, text):
        assert kind.takes(tree, path)
        found = map(runs.as_tool_run, kind.commands(tree, path, text))
        return [run.command for run in found if run]

    return read


def test_a_check_stays_a_check(tmp_path):
    steps = """
        - uses: psf/black@stable  # the default is a check
        - uses: psf/black@stable
          with:
            black_args: src --check
        - uses: lgeiger/black-action@v1.0.1
          with: {args: ". --check"}
        - {uses: isort/isort-action@v1}
        - uses: py-actions/flake8@v2
        - uses: TrueBrain/actions-flake8@v2
          with:
            path: src
        - run: black --check src
    """
    text = BOM + workflow(steps).replace("\n", "\r\n").rstrip()
    project = Project.create(tmp_path).commit({**CODE, WORKFLOW: text.encode()})
    project.migrate()
    assert "\n" not in project.read(WORKFLOW).replace("\r\n", "")
    assert "# the default is a check" in project.read(WORKFLOW)
    assert len(steps_of(project)) == 7
    for step in steps_of(project):
        run_step(project, step, expect=0)
    faulty = "import sys\nimport os\nx=1\n"
    project.write({"src/app.py": faulty})
    for step in steps_of(project):
        run_step(project, step, expect=1)
    assert project.read("src/app.py") == faulty


def test_an_action_gives_its_settings_and_its_format_check(tmp_path):
    steps = """
        - name: Lint
          id: lint
          if: github.event_name == 'push'
          uses: py-actions/flake8@v2
          with:
            max-line-length: 120
            plugins: flake8-black flake8-bugbear
        - uses: astral-sh/ruff-action@v3
          with:
            version: "0.4.0"
    """
    project = Project.create(tmp_path).commit({**CODE, WORKFLOW: workflow(steps)})
    project.migrate()
    check, format_check, earlier = steps_of(project)
    assert (check["name"], check["id"], check["with"]["args"]) == ("Lint", "lint", "check")
    assert format_check == {
        "if": check["if"],
        "uses": check["uses"],
        "with": {"version": NEWEST, "args": "format --check"},
    }
    assert earlier["with"]["version"] == NEWEST
    assert project.settings()["lint"]["pycodestyle"]["max-line-length"] == 120


def test_an_action_whose_tool_stays_is_followed_by_ruffs(tmp_path):
    steps = """
        - uses: py-actions/flake8@v2
          with:
            plugins: flake8-house-rules
            path: src
            args: --extend-ignore=E731 --count
    """
    project = Project.create(tmp_path).commit({**CODE, WORKFLOW: workflow(steps)})
    project.migrate()
    old, new = steps_of(project)
    assert old["with"] == {"plugins": "flake8-house-rules", "path": "src", "args": "--count"}
    assert new["with"] == {"version": NEWEST, "args": "check", "src": "src"}


def test_hook_ids_and_anchors(tmp_path):
    steps = """
        - uses: pre-commit/action@v3.0.1
          with:
            extra_args: yapf --all-files
        - run: &shared yapf -dr src
          env:
            SKIP: &skip yapf,mypy
        - run: *shared
          env:
            SKIP: *skip
        - uses: AlexanderMelde/yapf-action@master
          env:
            SKIP: ${{ github.ref == 'yapf' && 'yapf' || '' }}
    """
    project = Project.create(tmp_path).commit({**CODE, **hooks("yapf"), WORKFLOW: workflow(steps)})
    project.migrate()
    hook, first, second, action = steps_of(project)
    assert hook["with"]["extra_args"] == "ruff-format --all-files"
    assert first == second == {"run": "ruff format --diff src", "env": {"SKIP": "ruff-format,mypy"}}
    assert action["with"]["args"] == "format --diff"
    assert action["env"]["SKIP"] == "${{ github.ref == 'yapf' && 'ruff-format' || '' }}"


def test_what_is_not_sure_stays_and_is_listed(tmp_path):
    matrix = "    strategy:\n      matrix:\n        command: [black --check src, pytest]\n"
    texts = {
        "wrapper": workflow("- uses: reviewdog/action-black@v3"),
        "several": workflow("- uses: wearerequired/lint-action@v2\n  with: {black: true}"),
        "super": workflow("- uses: github/super-linter@v7\n  env: {VALIDATE_PYTHON_BLACK: true}"),
        "options": workflow("- uses: psf/black@stable\n  with:\n    options: ${{ vars.X }}"),
        "outputs": workflow("- {id: a, uses: psf/black@stable}\n- run: x ${{ steps.a.outputs.b }}"),
        "anchor": workflow("- uses: psf/black@stable\n  with: &inputs {src: src}"),
        "space": workflow("- uses: psf/black@stable\n  with: {src: \"'my code'\"}"),
        "input": workflow("- run: black ${{ inputs.extra-args }} src"),
        "image": workflow("- run: black --check src", "    container: pyfound/black:latest\n"),
        "name": workflow("- run: ${{ matrix.command }}", matrix),
    }
    files = {f".github/workflows/{name}.yml": text for name, text in texts.items()}
    project = Project.create(tmp_path).commit({**CODE, **files})
    report = project.migrate()
    assert {path: project.read(path) for path in files} == files
    assert {todo["path"] for todo in report["todos"] if todo["urgent"]} == set(files)


def test_only_shell_is_read_as_shell(read):
    steps = """
        - uses: blackduck-inc/black-duck-security-scan@v2
        - uses: ./.github/actions/black
        - run: black (src)
          shell: python
        - run: black --check `
            src
          shell: nu {0}
    """
    assert read(WORKFLOWS, WORKFLOW, workflow(steps)) == []
    text = "COPY <<END /notes\nRUN black .\nEND\nRUN python <<END\nblack\nEND\n"
    assert read(DOCKERFILES, "Dockerfile", text) == []
    assert read(DOCKERFILES, "Dockerfile", "RUN echo $((1<<N))\nRUN black .\n")
    assert not WORKFLOWS.takes(None, "template/.github/workflows/ci.yml")


@pytest.mark.parametrize(
    ("shell", "joiner"),
    [("bash", "\n" + " " * 10), ("bash -l {0}", " && "), ("pwsh", " && "), ("powershell", None)],
)
def test_a_second_command_takes_a_line_only_where_errors_stop_the_script(read, shell, joiner):
    text = workflow(f"- shell: {shell}\n  run: |\n    flake8\n    pytest")
    assert [command.joiner for command in read(WORKFLOWS, WORKFLOW, text)] == [joiner]


def test_directories_come_from_the_matrix(read):
    job = "    strategy:\n      matrix:\n        package: [api, web]\n"
    steps = """
        - run: flake8
          working-directory: ${{ matrix.package }}
        - run: flake8
          working-directory: ${{ github.workspace }}/docs
    """
    found = read(WORKFLOWS, WORKFLOW, workflow(steps, job))
    assert [command.directory for command in found] == ["api", "web", "docs"]


def test_gitlab_jobs_that_refer_to_each_other_are_read(read):
    text = "a: {extends: b, script: [!reference [a, script], flake8]}\nb: {extends: [a]}\n"
    assert {command.job for command in read(OTHER_CI, ".gitlab-ci.yml", text)} == {"a", "b"}


@pytest.mark.parametrize(
    ("case", "kind", "path"),
    [
        ("github", WORKFLOWS, ".github/workflows/lint.yml"),
        ("other-ci", OTHER_CI, ".gitlab-ci.yml"),
        ("other-ci", OTHER_CI, ".circleci/config.yml"),
        ("other-ci", OTHER_CI, "azure-pipelines.yml"),
        ("other-ci", OTHER_CI, ".travis.yml"),
        ("dockerfile", DOCKERFILES, "Dockerfile"),
        ("editors", EDITORS, ".vscode/tasks.json"),
    ],
)
def test_files_as_people_save_and_break_them(read, case, kind, path):
    text = (FIXTURES / "callers" / case / "before" / path).read_text()
    expected = [command.values for command in read(kind, path, text)]
    saved = BOM + text.replace("\n", "\r\n").rstrip()
    assert expected
    assert [command.values for command in read(kind, path, saved)] == expected
    lines = text.splitlines(keepends=True)
    for row in range(len(lines)):
        broken = "".join(lines[:row] + lines[row + 1 :])
        assert all(command.span.end <= len(broken) for command in read(kind, path, broken))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_result(tmp_path):
    project = Project.create(tmp_path / "project", "callers/github/after")
    assert project.run("actionlint", "-shellcheck=", "-pyflakes=").stdout == ""


@pytest.mark.parametrize(
    ("home", "checkout", "own"),
    [
        ("~/shop/backend", "{checkout: {path: ~/shop}}", "."),
        ("~/shop/backend", "{checkout: {path: ..}}", "."),
        ("~/shop", "checkout", "~/shop/backend"),
        ("/srv", "checkout", "backend"),
    ],
)
def test_the_folder_in_which_a_circleci_job_works(project, home, checkout, own):
    config = f"""
        jobs:
          lint:
            working_directory: {home}
            steps:
              - {checkout}
              - run: {{command: flake8 ., working_directory: {own}}}
    """
    files = {"backend/.flake8": "[flake8]\nmax-line-length = 99\n", "backend/a.py": "x = 1\n"}
    project.commit(files | {".circleci/config.yml": config, "b.py": "import os\n"}).migrate()
    assert project.settings("backend/ruff.toml")["line-length"] == 99
    assert project.parked() == {}
