"""Which files became which, staged or not."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ruffshift.git.repo import NO_HOOKS, NO_REFRESH, Repo, join_paths, split_paths
from ruffshift.paths import PYTHON_SUFFIXES, scratch_directory

_MAX_HISTORY_LOOKUPS = 100  # each walks the history; one commit usually explains many files


def between(repo: Repo, env: Mapping[str, str], *revisions: str) -> dict[str, str]:
    """Old path to new path. With one revision, the other side is the work tree."""
    return dict(_pairs(repo, env, "--find-renames", "--diff-filter=R", *revisions))


def successors(
    repo: Repo, gone: Collection[str], bases: Sequence[str], has_file: Callable[[str], bool]
) -> dict[str, str]:
    """What missing files were renamed to, since `bases` or in an earlier commit."""
    steps: dict[str, str] = {}
    with _index_with_new_files(repo) as env:
        for base in filter(repo.resolve, bases):
            steps |= between(repo, env, base)
    found = {path: path for path in gone}
    asked: set[str] = set()
    while lost := {path for path in found.values() if not has_file(path)} - asked:
        asked |= lost
        unknown = sorted(lost - steps.keys())[:_MAX_HISTORY_LOOKUPS]
        steps = _in_last_commits(repo, unknown) | steps
        for old, now in found.items():
            if now in lost:
                found[old] = steps.get(now, now)
    return {old: now for old, now in found.items() if has_file(now)}


def _in_last_commits(repo: Repo, paths: Collection[str]) -> dict[str, str]:
    # Unlike `git log`, this has no setting that changes its output.
    commits = {repo.output_or_none("rev-list", "-1", "HEAD", "--", path) for path in paths}
    steps: dict[str, str] = {}
    for commit in commits:
        if commit and repo.resolve(f"{commit}^"):
            steps |= between(repo, {}, f"{commit}^", commit)
    return steps


def copies(repo: Repo, bases: Sequence[str]) -> dict[str, str]:
    """Each new file that is much like a changed one was, to that one."""
    sources = {}
    with _index_with_new_files(repo) as env:
        for base in filter(repo.resolve, bases):
            for old, new in _pairs(repo, env, "--find-copies", "--diff-filter=C", base):
                sources[new] = old
    return sources


def _pairs(repo: Repo, env: Mapping[str, str], *arguments: str) -> Iterator[tuple[str, str]]:
    command = (*NO_REFRESH, "diff", "-z", "--name-status", "-l0", *arguments, "--")
    fields = split_paths(repo.run(*command, env=env))
    return zip(fields[1::3], fields[2::3], strict=True)


@contextmanager
def _index_with_new_files(repo: Repo) -> Iterator[dict[str, str]]:
    """Git pairs files only if its index has them, so they go into a copy of it."""
    untracked = split_paths(repo.run("ls-files", "-z", "--others", "--exclude-standard"))
    new = [path for path in untracked if path.endswith(PYTHON_SUFFIXES)]
    if not new or not os.path.exists(repo.git_path("index")):
        yield {}
        return
    import shutil

    with scratch_directory() as scratch:
        env = repo.objects_apart(scratch)
        env["GIT_INDEX_FILE"] = shutil.copy2(repo.git_path("index"), scratch)
        options = ("--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
        settings = (*NO_HOOKS, "-c", "core.splitIndex=false")
        repo.run(*settings, "add", *options, stdin=join_paths(new), env=env)
        yield env
