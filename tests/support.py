"""Real repositories for tests, and the programs that run on them."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

from ruffshift import ruff
from ruffshift.config.precommit import RUFF_URL
from ruffshift.debt.recount import Debt
from ruffshift.obtain import installed, obtain
from ruffshift.workspace.tree import Checkout
from tests import forked

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
RUFFSHIFT = [sys.executable, "-P", "-m", "ruffshift"]
NEWEST = installed().version
OLDEST = ruff.OLDEST
TOOLS_ON_PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

_QUICK_TO_START = ("check", "merge", "rebase", "status", "ternaries")
_NO_CACHES = {"PYTHONDONTWRITEBYTECODE": "1", "RUFF_NO_CACHE": "true"}
_URLS = {
    "yapf": "https://github.com/google/yapf",
    "isort": "https://github.com/PyCQA/isort",
    "ruff": RUFF_URL,
}


def compile_package():
    """As an install does. Otherwise, where bytecode is not written, every run compiles it."""
    compileall.compile_dir(Path(ruff.__file__).parent, quiet=1)


def hook(name, *lines, rev="v1.0.0"):
    """One entry of a pre-commit config. `lines` go under the hook's id."""
    url = _URLS.get(name.partition("-")[0], f"https://example.com/{name}")
    extra = "".join(f"        {line}\n" for line in lines)
    return f"  - repo: {url}\n    rev: {rev}\n    hooks:\n      - id: {name}\n{extra}"


def hooks(*entries, top=""):
    """A pre-commit config, as a mapping to hand to `Project.commit`."""
    listed = (entry if "\n" in entry else hook(entry) for entry in entries)
    return {".pre-commit-config.yaml": f"{top}repos:\n{''.join(listed)}"}


YAPF_AND_ISORT = hooks("yapf", "isort")


def _expecting(code, done):
    assert code in (None, done.returncode), f"{done.returncode}: {done.stdout}{done.stderr}"
    return done


class Project:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, fixture=None):
        if fixture:
            shutil.copytree(FIXTURES / fixture, path)
        Path(path).mkdir(parents=True, exist_ok=True)
        project = cls(path)
        project.git("init", "-q")
        return project.commit({}) if fixture else project

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            target = self.path / name
            target.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                target.unlink()
            elif isinstance(content, bytes):
                target.write_bytes(content)
            else:
                target.write_bytes(textwrap.dedent(content).removeprefix("\n").encode())
        return self

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--no-verify", "-m", message)
        return self

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def exists(self, name):
        return (self.path / name).exists()

    def run(self, *command, expect=0, env=None, cwd=""):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.path / cwd,
            env=os.environ | _NO_CACHES | (env or {}),
            capture_output=True,
            encoding="utf-8",
        )
        return _expecting(expect, done)

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout.strip()

    def ruffshift(self, *arguments, expect=0, env=None, cwd=""):
        words = [str(word) for word in arguments]
        if env or not words or words[0] in _QUICK_TO_START:
            return self.run(*RUFFSHIFT, *words, expect=expect, env=env, cwd=cwd)
        return _expecting(expect, forked.run(words, self.path / cwd, os.environ | _NO_CACHES))

    def json(self, *arguments, **options):
        return json.loads(self.ruffshift(*arguments, "--json", **options).stdout)

    def ruff(self, *arguments, **options):
        """The version that the repository pins."""
        return self.run(Checkout(str(self.path)).pinned_ruff().binary, *arguments, **options)

    def python(self, code, **options):
        return self.run(sys.executable, "-c", code, **options).stdout.strip()

    def migrate(self, *arguments):
        """Migrate, check that the result is green, and return the report."""
        report = self.json("migrate", *arguments)
        self.assert_green()
        return report

    def assert_green(self):
        before = self.snapshot()
        self.ruff("check", "--fix", ".")
        self.ruff("format", "--check", ".")
        assert self.snapshot() == before

    def refusal(self, *arguments, **options):
        """The message of a command that must exit 2 and change nothing."""
        before = self.snapshot()
        done = self.ruffshift(*arguments, expect=2, **options)
        assert self.snapshot() == before
        assert "Traceback" not in done.stderr
        return done.stderr

    def snapshot(self):
        """Every file, the index and HEAD."""
        files = {
            path.relative_to(self.path).as_posix(): (path.read_bytes(), path.stat().st_mode)
            for path in self.path.rglob("*")
            if path.is_file() and ".git" not in path.relative_to(self.path).parts
        }
        state = [
            self.git(*words, expect=None) for words in (["ls-files", "-s"], ["rev-parse", "HEAD"])
        ]
        return files, state

    def settings(self, name="pyproject.toml"):
        data = tomllib.loads(self.read(name).removeprefix("\ufeff"))
        return data["tool"]["ruff"] if name.endswith("pyproject.toml") else data

    def parked(self):
        """Path, then rule, to its count."""

        names = [path.relative_to(self.path).as_posix() for path in self.path.rglob("*.toml")]
        return Debt(Checkout(str(self.path)), names).counts


def fates(report, tool):
    return {s["name"]: s["fate"] for s in report["settings"] if s["tool"] == tool}


class PreCommit:
    """Real pre-commit, offline: hook URLs are redirected to repositories on this machine."""

    def __init__(self, directory):
        self.directory = Path(directory)
        self.redirects = {}
        stub = Project.create(self.directory / "ruff-pre-commit")
        for version in (OLDEST, NEWEST):
            stub.commit({".pre-commit-hooks.yaml": _ruff_manifest(obtain(version))})
            stub.git("tag", f"v{version}")
        self.redirects[RUFF_URL] = stub.path

    @property
    def env(self):
        env = {
            "PRE_COMMIT_HOME": str(self.directory / "home"),
            "GIT_ALLOW_PROTOCOL": "file",
            "GIT_CONFIG_COUNT": str(len(self.redirects)),
        }
        for number, (url, path) in enumerate(self.redirects.items()):
            env[f"GIT_CONFIG_KEY_{number}"] = f"url.{path}.insteadOf"
            env[f"GIT_CONFIG_VALUE_{number}"] = url
        return env

    def run(self, project, *arguments, expect=0):
        return project.run(
            sys.executable, "-m", "pre_commit", *arguments, expect=expect, env=self.env
        )

    def assert_green(self, project):
        before = project.snapshot()
        output = self.run(project, "run", "--all-files").stdout
        assert project.snapshot() == before
        assert "Passed" in output


def _ruff_manifest(binary):
    ids = {"ruff": "check", "ruff-format": "format"}
    ids |= {"ruff-check": "check"} if binary.at_least("0.11.10") else {}
    entry = {"language": "system", "types_or": ["python", "pyi", "jupyter"], "require_serial": True}
    command = Path(binary.binary).as_posix()
    return json.dumps(
        [
            {"id": i, "name": i, "entry": f"'{command}' {step} --force-exclude", **entry}
            for i, step in ids.items()
        ]
    )
