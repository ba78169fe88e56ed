"""Where on this machine a version of ruff may already be."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ruffshift.git.repo import Repo
from ruffshift.ruff import cache_directory

_IS_WINDOWS = os.name == "nt"
PROGRAM = "ruff.exe" if _IS_WINDOWS else "ruff"
_SCRIPTS = "Scripts" if _IS_WINDOWS else "bin"


def on_machine(version: str) -> str | None:
    """In ruffshift's environment, among its downloads, or in a hook runner's store."""
    known = [downloaded(version)]
    if recorded_version(sys.prefix) == version:
        known.insert(0, _program_of(sys.prefix))
    for binary in known:
        if os.path.isfile(binary):  # false for a link into a cache that has been cleaned
            return binary
    return _first_of_version(_in_hook_stores(version), version)


def for_project(version: str, repo: Repo) -> str | None:
    """Among the downloads from its own index, in a virtual environment, or on PATH."""
    binary = downloaded(version, repo)
    if os.path.isfile(binary):
        return binary
    own = beside_package()
    if own and version_of(own) == version:
        return own
    return _first_of_version(_in_user_environments(repo), version)


def downloaded(version: str, only_for: Repo | None = None) -> str:
    """Where a download is kept. What one repository's index served is not given to another."""
    home = cache_directory()
    if only_for:
        import hashlib

        name = hashlib.sha256(os.fsencode(only_for.root)).hexdigest()[:32]
        home = os.path.join(home, "projects", name)
    return os.path.join(home, f"ruff-{version}", "bin", PROGRAM)


def beside_package() -> str | None:
    """Ruff's Python package knows the layouts other than a virtual environment's."""
    with suppress(ImportError, FileNotFoundError):
        from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

        return str(find_ruff_bin())
    return None


def recorded_version(environment: str) -> str | None:
    """What the installer noted in a virtual environment, which spares starting that ruff."""
    if _IS_WINDOWS:
        libraries = [os.path.join(environment, "Lib")]
    else:
        libraries = _children(os.path.join(environment, "lib"), "python")
    versions = set()
    for library in libraries:
        for path in _children(os.path.join(library, "site-packages"), "ruff-"):
            if path.endswith(".dist-info"):
                versions.add(path.rpartition("ruff-")[2].removesuffix(".dist-info"))
    if len(versions) == 1:  # an upgrade that was cut short can leave two
        return versions.pop()
    return None


def version_of(binary: str) -> str | None:
    """None if it does not run here."""
    with suppress(OSError):
        done = subprocess.run([binary, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
        words = done.stdout.decode(errors="replace").split()
        if len(words) >= 2 and words[0] == "ruff":
            return words[1]
    return None


def is_supplied_by(repo: Repo, path: str) -> bool:
    """Whether a commit could have put that file there, through a link or a submodule too."""
    prefix = os.path.join(repo.root, "")
    for spelling in {os.path.abspath(path), os.path.realpath(path)}:
        if not os.path.join(spelling, "").startswith(prefix):
            continue
        top = spelling[len(prefix) :].partition(os.sep)[0]
        if not repo.git_dir or not top or _has_tracked_files(repo, top):
            return True
    return False


def _has_tracked_files(repo: Repo, folder: str) -> bool:
    """In any letter case, since the file system may not tell them apart."""
    pathspec = f":(icase,literal){folder}"
    return bool(repo.run("ls-files", "--", pathspec, env={"GIT_LITERAL_PATHSPECS": "0"}))


def _first_of_version(binaries: Iterable[str], version: str) -> str | None:
    for binary in binaries:
        if version_of(binary) == version:
            return binary
    return None


def _in_hook_stores(version: str) -> Iterator[str]:
    """Both runners install every hook before they run one, so ruff's own hook is there."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    pre_commit = os.environ.get("PRE_COMMIT_HOME") or os.path.join(caches, "pre-commit")
    if _IS_WINDOWS:
        caches = os.environ.get("LOCALAPPDATA", caches)
    prek = os.path.expanduser(os.environ.get("PREK_HOME") or os.path.join(caches, "prek"))

    clones = _children(pre_commit, "repo")
    clones += _children(os.path.join(pre_commit, "clone"), "")  # as pre-commit.ci lays it out
    environments = [path for clone in clones for path in _children(clone, "py_env-")]
    environments += _children(os.path.join(prek, "hooks"), "python-")
    for environment in environments:
        if recorded_version(environment) == version:
            yield os.path.abspath(_program_of(environment))


def _in_user_environments(repo: Repo) -> Iterator[str]:
    """A hook runs with its own environment active, so the project's is looked for by name."""
    environments = [os.environ.get(name) for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")]
    environments += [".venv", "venv"]
    paths = [_program_of(os.path.join(repo.root, path)) for path in environments if path]
    paths += [os.path.join(folder, PROGRAM) for folder in os.get_exec_path()]
    for path in dict.fromkeys(paths):
        if os.path.isabs(path) and _is_ruff_itself(path) and not is_supplied_by(repo, path):
            yield os.path.realpath(path)


def _is_ruff_itself(path: str) -> bool:
    """The shim of a version manager may choose another version in another directory."""
    real = os.path.realpath(path)
    if os.path.basename(real) != PROGRAM or not os.path.isfile(real):
        return False
    with suppress(OSError), open(real, "rb") as file:
        return file.read(2) != b"#!"
    return False


def _program_of(environment: str) -> str:
    return os.path.join(environment, _SCRIPTS, PROGRAM)


def _children(directory: str, prefix: str) -> list[str]:
    try:
        names = os.listdir(directory)
    except OSError:
        return []
    return [os.path.join(directory, name) for name in names if name.startswith(prefix)]
