"""A lint run whose failure is ignored must not make the runs that count any stricter."""

WORKFLOW = """\
on: push
jobs:
  lint:
    steps:
      - run: flake8 src --select=F82
      - run: flake8 src --select=E401 || true
      - run: flake8 src --select=E402
        continue-on-error: true
"""
GITLAB = """\
.advice:
  allow_failure: true
advice:
  extends: .advice
  script: flake8 src --select=E701
gate:
  extends: .advice
  allow_failure: false
  script: flake8 src --select=F63
"""
AZURE = """\
jobs:
  - job: advice
    continueOnError: true
    steps:
      - script: flake8 src --select=E702
  - job: mixed
    steps:
      - script: flake8 src --select=E703
        continueOnError: true
      - script: flake8 src --select=F7
"""
TOX = """\
[testenv:dash]
commands = - flake8 src --select=E711
[testenv:outcome]
ignore_outcome = True
commands = flake8 src --select=E712
"""
PYPROJECT = """\
[tool.hatch.envs.default.scripts]
advice = ["- flake8 src --select=E713"]

[tool.tox.env.advice]
ignore_outcome = true
commands = [["flake8", "src", "--select=E714"]]
"""


def test_only_runs_that_can_fail_give_the_config_rules(project):
    files = {
        ".github/workflows/ci.yml": WORKFLOW,
        ".gitlab-ci.yml": GITLAB,
        "azure-pipelines.yml": AZURE,
        "tox.ini": TOX,
        "pyproject.toml": PYPROJECT,
        "Makefile": "LINT = flake8\nadvice:\n\t@-$(LINT) src --select=E721\n"
        "gate:\n\t$(LINT) src --select=F82\n",
        "justfile": "advice:\n    -flake8 src --select=E722\n",
    }
    project.commit(files | {"src/a.py": "import os, sys\n"}).migrate()
    assert project.settings()["lint"]["select"] == ["F63", "F7", "F82"]
    assert project.parked() == {}
    for name in files:
        assert "flake8" not in project.read(name)
        assert "--extend-select" in project.read(name)
