"""Which files became which, staged or not."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from ruffshift.git.repo import Repo, join_paths, split_paths
from ruffshift.paths import PYTHON_SUFFIXES

_MAX_HISTORY_LOOKUPS = 100  # each walks the history; one commit usually explains many files


def successors(repo: Repo, gone: Collection[str], bases: Sequence[str]) -> dict[str, str]:
    """What missing files were renamed to, since `bases` or in an earlier commit."""
    steps = {old: new for _, old, new in _since(repo, bases, "--find-renames")}
    found = {path: path for path in gone}
    asked: set[str] = set()
    while lost := {path for path in found.values() if not repo.has_file(path)} - asked:
        asked |= lost
        unknown = sorted(lost - steps.keys())[:_MAX_HISTORY_LOOKUPS]
        for commit in {
            repo.output_or_none("log", "-1", "--format=%H", "--", path) for path in unknown
        }:
            if commit and repo.resolve(f"{commit}^"):
                pairs = _pairs(repo, {}, "--find-renames", f"{commit}^", commit)
                steps = {old: new for _, old, new in pairs} | steps
        found = {old: steps.get(now, now) if now in lost else now for old, now in found.items()}
    return {old: now for old, now in found.items() if repo.has_file(now)}


def copies(repo: Repo, bases: Sequence[str]) -> dict[str, str]:
    """Each new file that is much like a changed one was, to that one."""
    return {new: old for kind, old, new in _since(repo, bases, "--find-copies") if kind == "C"}


def _since(repo: Repo, bases: Sequence[str], detection: str) -> list[tuple[str, str, str]]:
    with _index_with_new_files(repo) as env:
        known = filter(repo.resolve, bases)
        return [pair for base in known for pair in _pairs(repo, env, detection, base)]


def _pairs(repo: Repo, env: dict[str, str], *arguments: str) -> Iterator[tuple[str, str, str]]:
    options = ("-z", "--name-status", "-l0", "--diff-filter=RC")
    fields = split_paths(repo.run("diff", *options, *arguments, "--", env=env))
    return zip((kind[0] for kind in fields[::3]), fields[1::3], fields[2::3], strict=True)


@contextmanager
def _index_with_new_files(repo: Repo) -> Iterator[dict[str, str]]:
    """Git pairs files only if its index has them, so they go into a copy of it."""
    untracked = split_paths(repo.run("ls-files", "-z", "--others", "--exclude-standard"))
    index = os.environ.get("GIT_INDEX_FILE") or os.path.join(repo.git_dir, "index")
    index = os.path.join(repo.root, index)
    new = [path for path in untracked if path.endswith(PYTHON_SUFFIXES)]
    if not new or not os.path.exists(index):
        yield {}
        return
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": shutil.copy2(index, scratch)}
        from_input = ("--pathspec-from-file=-", "--pathspec-file-nul")
        repo.run("add", "--intent-to-add", *from_input, stdin=join_paths(new), env=env)
        yield env
