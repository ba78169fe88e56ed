"""Running a migrated repository's own lint jobs, with only ruff really installed."""

import os
import re
import shlex
import sys
import tomllib
from pathlib import Path

import yaml

from ruffshift.config.precommit import RUFF_URL
from ruffshift.legacy import TOOLS

_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_OWN_PROGRAMS = Path(sys.executable).parent
_RUNS_RUFF = re.compile(r"(?m)^(?!.*install).*\bruff (check|format)\b.*$")
# These do not bear on the move, or need the project's own dependencies. Each simply passes.
_PASSING = [
    "bandit",
    "doc8",
    "go",
    "golangci-lint",
    "mypy",
    "pip",
    "pylint",
    "sphinx-build",
    "terraform",
    "trufflehog",
]


class LintJobs:
    def __init__(self, project, report, scratch):
        self._project = project
        self._environment = scratch / "environment"
        self._hooks = scratch / "hooks.yaml"
        uv = _OWN_PROGRAMS / "uv"
        project.run(uv, "venv", "-q", "--no-project", "-p", sys.executable, self._environment)
        packages = [f"ruff=={report['ruff']['version']}", "setuptools<80"]
        project.run(uv, "pip", "install", "-q", "--no-config", "-p", self._environment, *packages)
        for name in (*_PASSING, *report["kept"]):
            self._program(name, "exit 0")
        for name in {tool.name for tool in TOOLS} - set(report["kept"]):
            self._program(name, f"echo '{name} is no longer installed' >&2; exit 127")
        for name in ("tox", "nox"):
            self._program(name, f'exec {shlex.quote(str(_OWN_PROGRAMS / name))} "$@"')
        self._program("poetry", '[ "$1" != run ] || { shift; exec "$@"; }')
        real = shlex.quote(str(_OWN_PROGRAMS / "pre-commit"))
        self._program("pre-commit", f'exec {real} "$@" --config {shlex.quote(str(self._hooks))}')
        path = f"{self._environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self._variables = {"PATH": path, "PYTHONPATH": "", "PRE_COMMIT_HOME": str(scratch)}
        self.commands = [*_LISTED["jobs"].get(project.path.name, []), *self._workflow_commands()]
        if self._write_hooks():
            self.commands.append("pre-commit run --all-files")

    def failures(self):
        """Each command that fails or changes a tracked file, with its output."""
        found = {}
        for command in self.commands:
            before = self._project.git("diff")
            done = self._run(command)
            if done.returncode or self._project.git("diff") != before:
                found[command] = done.stdout + done.stderr
        return found

    def fails(self):
        return any(self._run(command).returncode for command in self.commands)

    def _run(self, command):
        return self._project.run("bash", "-ec", command, expect=None, env=self._variables)

    def _program(self, name, script):
        path = self._environment / "bin" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def _workflow_commands(self):
        for path in sorted(self._project.path.glob(".github/workflows/*.y*ml")):
            workflow = yaml.safe_load(path.read_text("utf-8")) or {}
            for job in workflow.get("jobs", {}).values():
                for step in job.get("steps", []):
                    for line in _RUNS_RUFF.finditer(str(step.get("run", ""))):
                        yield line[0].strip()
                    if step.get("uses", "").startswith("astral-sh/ruff-action"):
                        inputs = step.get("with", {})
                        yield f"ruff {inputs.get('args', 'check')} {inputs.get('src', '.')}"

    def _write_hooks(self):
        """A copy of the config, in which a hook passes unless it runs ruff or make."""
        path = self._project.path / ".pre-commit-config.yaml"
        if not path.exists():
            return False
        config = yaml.safe_load(path.read_text("utf-8"))
        for repo in config["repos"]:
            is_ruff = repo["repo"].removesuffix(".git").endswith(RUFF_URL.rpartition("/")[2])
            repo.pop("rev", None)
            repo["repo"] = "local"
            repo["hooks"] = [_as_local(hook, is_ruff) for hook in repo["hooks"]]
        config.pop("default_language_version", None)
        self._hooks.write_text(yaml.safe_dump(config))
        return True


def _as_local(hook, is_ruff):
    local = {"name": hook["id"], **hook, "language": "system"}
    local.pop("language_version", None)
    local.pop("additional_dependencies", None)
    if is_ruff:
        step = "format" if hook["id"] == "ruff-format" else "check"
        published = {"entry": f"ruff {step} --force-exclude", "require_serial": True}
        return {"types_or": ["python", "pyi", "jupyter"], **published, **local}
    if not re.search(r"\b(ruff|make)\b", hook.get("entry", "")):
        local["entry"] = "true"
    return local
