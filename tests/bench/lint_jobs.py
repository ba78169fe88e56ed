"""Running a repository's own lint jobs, with only the tools of the move really installed."""

import os
import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import yaml

from ruffshift.config.precommit import RUFF_URL
from ruffshift.legacy import TOOLS

_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_OWN_PROGRAMS = Path(sys.executable).parent
_OLD_TOOLS = {tool.name for tool in TOOLS}
_HOOK_OPTIONS = {"isort": "--filter-files", "yapf": "--in-place", "autopep8": "--in-place"}
_LOCK_CHECKS = {
    "poetry.lock": "poetry check --lock",
    "Pipfile.lock": "pipenv verify",
    "pdm.lock": "pdm lock --check",
    "uv.lock": "uv lock --check",
}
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
    def __init__(self, project, report, tools):
        """`tools` are those to install, each with its version if that is known."""
        scratch = project.path.parent
        self._project = project
        self._tools = tools
        self._any_tool = "|".join(map(re.escape, tools))
        self._environment = scratch / "environment"
        self._hooks = scratch / "hooks.yaml"
        self._plugins = []
        has_hooks = self._write_hooks()
        uv = _OWN_PROGRAMS / "uv"
        project.run(uv, "venv", "-q", "--no-project", "-p", sys.executable, self._environment)
        pins = [f"{name}=={version}" if version else name for name, version in tools.items()]
        pins += self._plugins
        install = [uv, "pip", "install", "-q", "--no-config", "-p", self._environment]
        self.is_installed = not project.run(
            *install, *pins, "setuptools<80", expect=None
        ).returncode
        for name in (*_PASSING, *report["kept"]):
            self._program(name, "exit 0")
        for name in _OLD_TOOLS - {*report["kept"], *tools}:
            self._program(name, f"echo '{name} is not installed' >&2; exit 127")
        for name in ("tox", "nox"):
            self._program(name, f'exec {shlex.quote(str(_OWN_PROGRAMS / name))} "$@"')
        self._program("poetry", '[ "$1" != run ] || { shift; exec "$@"; }')
        real = shlex.quote(str(_OWN_PROGRAMS / "pre-commit"))
        self._program("pre-commit", f'exec {real} "$@" --config {shlex.quote(str(self._hooks))}')
        path = f"{self._environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
        self._variables = {"PATH": path, "PYTHONPATH": "", "PRE_COMMIT_HOME": str(scratch)}
        self.jobs = {command: command for command in _LISTED["jobs"].get(project.path.name, [])}
        self.jobs.update(self._workflow_jobs())
        if has_hooks:
            self.jobs["pre-commit"] = "pre-commit run --all-files"
        self.lock_checks = dict(_lock_checks(project, report["config_files"]))

    def failure(self, name):
        """The output of a job that fails or changes a tracked file, and otherwise None."""
        done = self._run((self.jobs | self.lock_checks)[name])
        has_changes = bool(self._project.git("diff"))
        self._project.git("reset", "-q", "--hard")
        return done.stdout + done.stderr if done.returncode or has_changes else None

    def catches(self, name, fault):
        for file in self._project.git("ls-files", "-z", "*.py").split("\0"):
            path = self._project.path / file
            if path.is_file() and not path.is_symlink() and file not in ("setup.py", "noxfile.py"):
                content = path.read_bytes()
                # After a definition, the fault's two blank lines are not a second fault.
                if re.search(rb"\n(def|class) ", content):
                    path.write_bytes(content + b"\n\n" + fault)
        done = self._run(self.jobs[name])
        self._project.git("reset", "-q", "--hard")
        return bool(done.returncode)

    def _run(self, command):
        return self._project.run("bash", "-ec", command, expect=None, env=self._variables)

    def _program(self, name, script):
        path = self._environment / "bin" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def _workflow_jobs(self):
        """Of each job, only the lines that run one of the tools."""
        runs_a_tool = re.compile(rf"(?m)^(?!.*install) *(\S+ (run|-m) )?({self._any_tool})( .*)?$")
        for path in sorted(self._project.path.glob(".github/workflows/*.y*ml")):
            workflow = yaml.safe_load(path.read_text("utf-8")) or {}
            for name, job in workflow.get("jobs", {}).items():
                lines = []
                for step in job.get("steps", []):
                    lines += [line[0] for line in runs_a_tool.finditer(str(step.get("run", "")))]
                    if step.get("uses", "").startswith("astral-sh/ruff-action"):
                        inputs = step.get("with", {})
                        lines.append(f"ruff {inputs.get('args', 'check')} {inputs.get('src', '.')}")
                if lines:
                    yield f"{path.name}: {name}", "\n".join(lines)

    def _write_hooks(self):
        """A copy of the config, in which a hook passes unless it runs one of the tools, or make."""
        path = self._project.path / ".pre-commit-config.yaml"
        if not path.exists():
            return False
        config = yaml.safe_load(path.read_text("utf-8"))
        for repo in config["repos"]:
            is_ruff = repo["repo"].removesuffix(".git").endswith(RUFF_URL.rpartition("/")[2])
            repo.pop("rev", None)
            repo["repo"] = "local"
            repo["hooks"] = [self._as_local(hook, is_ruff) for hook in repo["hooks"]]
        config.pop("default_language_version", None)
        self._hooks.write_text(yaml.safe_dump(config))
        return True

    def _as_local(self, hook, is_ruff):
        local = {"name": hook["id"], **hook, "language": "system"}
        local.pop("language_version", None)
        plugins = local.pop("additional_dependencies", [])
        if is_ruff:
            step = "format" if hook["id"] == "ruff-format" else "check"
            published = {"entry": f"ruff {step} --force-exclude", "require_serial": True}
            return {"types_or": ["python", "pyi", "jupyter"], **published, **local}
        if hook["id"] in self._tools:
            self._plugins += plugins
            entry = f"{hook['id']} {_HOOK_OPTIONS.get(hook['id'], '')}"
            return {"types": ["python"], "entry": entry, **local}
        if not re.search(rf"\b({self._any_tool}|make)\b", hook.get("entry", "")):
            local["entry"] = "true"
        return local


def _lock_checks(project, changed):
    """The real locker's own check of each lock file that the move changed."""
    for path in map(Path, changed):
        program, _, arguments = _LOCK_CHECKS.get(path.name, "").partition(" ")
        if found := shutil.which(program):
            directory = shlex.quote(str(project.path / path.parent))
            yield str(path), f"cd {directory} && {shlex.quote(found)} {arguments}"
