"""Running a locker on a copy that has none of the project's code."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterable, Mapping, Sequence

from ruffshift.callers.locks.contents import CannotLockError
from ruffshift.callers.locks.reduced import only_ruff
from ruffshift.config import toml, toml_edit
from ruffshift.config.reading import read_text
from ruffshift.git.repo import REPOSITORY_VARIABLES
from ruffshift.paths import is_outside, join, name_of, parent, write_under
from ruffshift.workspace.tree import Tree

TIMEOUT = 120  # seconds, for each lock file
NEEDS_CODE = "locking it may run a package's own code"

# Each would lead a locker out of the copy, or have it do more or less than lock.
_UNWANTED = re.compile(
    r"UV_(PROJECT.*|WORKING_DIR.*|FROZEN|LOCKED|NO_BINARY.*)|PDM_(PROJECT|LOCKFILE|NO_BINARY)"
    r"|PIPENV_(PIPFILE|YES|PYENV_AUTO_INSTALL)|PIP_NO_BINARY|VIRTUAL_ENV|PYTHONPATH"
    rf"|{'|'.join(REPOSITORY_VARIABLES)}"
)
_PATH = re.compile(r"""\bpath\s*=\s*["']([^"'\n]*)""")
_DIRECT_SOURCE = re.compile(
    r"""\bgit\s*=\s*["']|\bfile\s*=\s*["'](/|\w+:)|\b(git|hg|svn|bzr)\+\w+:|\.(tar\.\w+|tgz|zip)["'#]"""
)
_LOCAL_URL = re.compile(r"(@|-e)\s*file:")


class Copy:
    def __init__(self, tree: Tree, root: str, has_only_ruff: bool = False) -> None:
        self._tree = tree
        self.root = root
        self.has_only_ruff = has_only_ruff  # in the lists of its manifests

    def add(self, path: str) -> None:
        content = self._tree.read(_inside(path))
        if content is not None and name_of(path) in ("pyproject.toml", "Pipfile"):
            self.write(path, self.manifest(path))
        elif content is not None:
            write_under(self.root, path, content)

    def add_projects(self, directory: str, folders: Iterable[str]) -> None:
        for folder in (".", *folders):
            path = join(join(directory, folder), "pyproject.toml")
            self.write(path, self.manifest(path))
            self.require_only_indexes(path)

    def manifest(self, path: str) -> str:
        """With a backend that does not exist, so that no flag is all that stops a build."""
        text = read_text(self._tree.read, _inside(path))
        if text and self.has_only_ruff:
            text = only_ruff(text, path)
        if text is None or _LOCAL_URL.search(text):
            raise CannotLockError(NEEDS_CODE)
        for named in _PATH.findall(text):
            _inside(join(parent(path), named))
        if "build-system" not in toml.parse(text, path):
            return text
        text = toml_edit.set_value(text, path, ("build-system", "requires"), [])
        return toml_edit.set_value(text, path, ("build-system", "build-backend"), "no_backend")

    def require_only_indexes(self, path: str) -> None:
        """For a locker that builds what it takes from git or from an archive."""
        if _DIRECT_SOURCE.search(self.read(path)):
            raise CannotLockError(NEEDS_CODE)

    def write(self, path: str, text: str) -> None:
        write_under(self.root, path, text.encode())

    def read(self, path: str) -> str:
        with open(os.path.join(self.root, path), "rb") as file:
            return file.read().decode().replace("\r\n", "\n")

    def run(self, directory: str, words: Sequence[str], **settings: str) -> str:
        return _run(words, os.path.join(self.root, directory), settings)


def _inside(path: str) -> str:
    if is_outside(f"{path}/" if path else path) or path.startswith("~"):
        raise CannotLockError("it depends on a folder outside the repository")
    return path


def _program(name: str) -> str:
    found = shutil.which(name)
    if found:
        return os.path.abspath(found)
    if name == "uv":
        from uv import find_uv_bin

        return find_uv_bin()
    raise CannotLockError(f"{name} is not installed here")


def _run(words: Sequence[str], directory: str, settings: Mapping[str, str]) -> str:
    inherited = {name: value for name, value in os.environ.items() if not _UNWANTED.fullmatch(name)}
    with subprocess.Popen(
        [_program(words[0]), *words[1:]],
        cwd=directory,
        env={**inherited, "GIT_TERMINAL_PROMPT": "0", **settings},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # with no terminal it cannot prompt, and its children end with it
    ) as process:
        try:
            output, _ = process.communicate(timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            raise CannotLockError(f"{words[0]} took over {TIMEOUT} seconds") from None
        finally:
            if process.returncode is None and hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
    if process.returncode:
        raise CannotLockError(f"{words[0]} failed here, where it may not build any package")
    return output.decode(errors="replace")
