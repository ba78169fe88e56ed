"""Tracked files that `.gitignore` matches. Ruff passes over them, and flake8 or yapf did not."""

import re
from collections.abc import Collection, Iterable

from ruffshift.git.repo import EXACT_CASE, Repo, split_paths
from ruffshift.legacy.black import BLACK
from ruffshift.legacy.discover import ToolUse
from ruffshift.paths import ancestors
from ruffshift.text import insert_lines
from ruffshift.workspace.sandbox import Sandbox

_FILE = ".ignore"
_HEADING = "# Ruff checks these tracked files, though .gitignore matches them.\n"


def keep_checked(
    repo: Repo, sandbox: Sandbox, uses: Iterable[ToolUse], in_scope: Collection[str]
) -> None:
    """A hook names its files, so only a walk loses them.

    `respect-gitignore = false` would do too, and let the formatter into untracked environments.
    """
    walked: set[str] = set()
    for use in uses:
        if use.settings.walks and use.tool is not BLACK:  # which passes over them too
            walked |= use.files.intersection(in_scope)
    if not walked:
        return
    listing = repo.run(*EXACT_CASE, "ls-files", "-z", "-ci", "--exclude-per-directory=.gitignore")
    paths = sorted(walked.intersection(split_paths(listing)))
    if not paths:
        return
    folders = {f"{folder}/" for path in paths for folder in ancestors(path) if folder}
    lines = []
    for folder in sorted(repo.ignored(folders)):  # a walk must enter it, and see no more
        lines += [f"!/{_escaped(folder)}", f"/{_escaped(folder)}*"]
    lines += [f"!/{_escaped(path)}" for path in paths]
    text = sandbox.text(_FILE)
    if not set(lines) <= set(text.splitlines()):
        sandbox.write(_FILE, insert_lines(text, len(text), _HEADING + "\n".join(lines) + "\n"))


def _escaped(path: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)
