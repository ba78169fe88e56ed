"""A label above a rewritten command names ruff. A name that something may refer to stays."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ruffshift.callers.labels import updated

CODE = {"src/a.py": "x = 1\n"}
TOOLS = ["black", "isort", "flake8"]
WORKFLOW = ".github/workflows/lint.yml"
JOB = """\
jobs:
  black:
    name: black
    steps:
      - name: {}
        run: pip install black isort flake8
      - name: {}
        id: black
        run: black --check src
      - run: isort --check docs
        name: {}
      - name: {}
        run: flake8 src
"""


def migrated(project, name, content):
    project.commit({**CODE, "docs/conf.py": "", name: content}).migrate()
    return project.read(name)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_steps_are_renamed_and_their_job_is_not(project, newline):
    before = JOB.format("Install Black, isort and flake8", '"Black"', "Run isort", "Lint (flake8)")
    text = migrated(project, WORKFLOW, before.replace("\n", newline).encode())
    job = yaml.safe_load(text)["jobs"]["black"]
    assert (job["name"], job["steps"][1]["id"]) == ("black", "black")
    assert [step["name"] for step in job["steps"]] == [
        "Install Ruff",
        "Ruff format",
        "Run ruff import sorting",
        "Lint (ruff)",
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "template", "old", "new"),
    [
        ("lint.sh", 'echo ">>> {}"\n{} --check src\n', "black", "ruff format"),
        ("Makefile", "black: ## run {}\n\t{} --check src\n", "black", "ruff format"),
        ("Makefile", "lint:\n\t@echo Running {}\n\t{} src\n", "flake8", "ruff check"),
        (
            ".circleci/config.yml",
            "jobs:\n  a:\n    steps:\n      - run:\n          name: {}\n          command: {} src\n",
            "flake8",
            "ruff check",
        ),
        (
            "azure-pipelines.yml",
            "steps:\n  - displayName: {}\n    name: flake8\n    script: {} src\n",
            "flake8",
            "ruff check",
        ),
    ],
)
def test_each_kind_of_label(project, newline, name, template, old, new):
    template = template.replace("\n", newline)
    assert migrated(project, name, template.format(old, old).encode()) == template.format(new, new)


@pytest.mark.parametrize(
    ("path", "template"),
    [
        (".drone.yml", "steps:\n  - name: black\n    command: {} src\n"),
        (WORKFLOW, "steps:\n  - name: &name black\n    run: {} src\n"),
        (WORKFLOW, "steps:\n  - name: ${{{{ matrix.black }}}}\n    run: {} src\n"),
        (WORKFLOW, "steps:\n  - name: Run black 22, not 23\n    run: {} src\n"),
        (WORKFLOW, "steps:\n  - name: black\n    run: {} src && black docs\n"),
        (WORKFLOW, "matrix:\n  include:\n    - name: black\n      run: {} src\n"),
        ("a.sh", "echo black > ran.txt\n{} src\n"),
        ("a.sh", 'echo "black" | tee ran.txt\n{} src\n'),
        ("a.sh", 'echo "$black"\n{} src\n'),
        ("a.sh", 'echo "$(black --version)"\n{} src\n'),
        ("a.sh", "echo black\nmypy src\n{} src\n"),
        ("a.sh", 'echo "Config: $(cat config/black)"\n{} src\n'),
        ("a.sh", "echo \"##teamcity[blockOpened name='black']\"\n{} src\n"),
        ("a.sh", 'echo "flake8 passed"\n{} src\n'),
        ("a.sh", 'echo "black --check src"\n{} src\n'),
        ("Makefile", "a: ## Run `make black`\n\t{} src\n"),
        (WORKFLOW, "steps:\n  - name: psf/black\n    run: {} src\n"),
        (WORKFLOW, "steps:\n  - name: black, then black\n    run: {} src\n"),
    ],
)
def test_what_may_be_more_than_a_label_stays(path, template):
    after = template.format("ruff format")
    assert updated(path, template.format("black"), after, TOOLS) == after


def test_a_second_stage_adds_no_second_name():
    before = "a: ## Run ruff format and flake8\n\truff format\n\tflake8\n"
    after = before.replace("\tflake8", "\truff check")
    assert updated("Makefile", before, after, TOOLS).startswith("a: ## Run ruff\n")


def test_a_longer_word_with_ruff_in_it_stays():
    before = "echo black and trufflehog\nblack src\n"
    after = before.replace("black src", "ruff format src")
    assert updated("a.sh", before, after, TOOLS).startswith("echo ruff format and trufflehog\n")


def test_only_the_names_of_old_tools_change():
    after = "a: ## Run ruffshift\n\truff check\n"
    assert updated("Makefile", f"{after}\truffshift check\n", after, ["ruffshift"]) == after


LINES = st.sampled_from(
    ["", "echo black", '\t@echo "Black"', "a: ## black", "\tblack a", "black b"]
)


@given(st.lists(LINES, max_size=10), st.sampled_from(["\n", "\r\n"]))
def test_only_labels_change(lines, newline):
    def commands(text):
        return [line.partition("echo")[0].partition("##")[0] for line in text.split("\n")]

    before = newline.join(lines)
    after = before.replace("black a", "ruff format a").replace("black b", "ruff format b")
    assert commands(updated("Makefile", before, after, TOOLS)) == commands(after)
    assert updated("Makefile", after, after, TOOLS) == after
