"""Running git, and reading the state of a repository."""

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ruffshift.model import UserError

_GLOBS = {"GIT_LITERAL_PATHSPECS": "0"}
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class IndexEntry(NamedTuple):
    """A path in the index."""

    mode: str
    blob: str
    hidden: bool  # skip-worktree or assume-unchanged: git does not look at the file

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def join_paths(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _at_any_depth(names: Iterable[str]) -> list[str]:
    return [f":(glob)**/{name}" for name in names]


class Repo(NamedTuple):
    root: str
    git_dir: str

    @classmethod
    def find(cls, start: str = ".") -> "Repo":
        if not os.path.isdir(start):
            raise UserError("there is no such directory", "Name a git repository.", start)
        done = cls(start, "").run_unchecked("rev-parse", "--show-toplevel", "--absolute-git-dir")
        if done.returncode:
            raise UserError(
                f"not inside a git work tree ({done.stderr.decode(errors='replace').strip()})",
                "Run ruffshift in your repository, or create one: git init, git add, git commit.",
                os.path.abspath(start),
            )
        root, git_dir = os.fsdecode(done.stdout).splitlines()
        return cls(os.path.realpath(root), os.path.realpath(git_dir))

    @classmethod
    def find_or_plain(cls) -> "Repo":
        """Outside git, the current directory stands in, with no `git_dir`."""
        try:
            return cls.find()
        except UserError:
            return cls(os.path.realpath("."), "")

    def run_unchecked(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> "subprocess.CompletedProcess[bytes]":
        # Without optional locks, `git status` does not rewrite the index behind a dry run.
        ours = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0"}
        try:
            return subprocess.run(
                ["git", *arguments],
                cwd=self.root,
                env={**os.environ, **ours, **(env or {})},
                input=stdin,
                capture_output=True,
            )
        except FileNotFoundError:
            raise UserError("git was not found", "Install git and put it on PATH.") from None

    def run(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> bytes:
        done = self.run_unchecked(*arguments, stdin=stdin, env=env)
        if done.returncode:
            raise UserError(
                f"git stopped:\n{done.stderr.decode(errors='replace').strip()}",
                "Correct what it names, and run the command again.",
            )
        return done.stdout

    def output_or_none(self, *arguments: str) -> str | None:
        """One line of output, or None if git says no."""
        done = self.run_unchecked(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def resolve(self, revision: str) -> str | None:
        return self.output_or_none(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )

    def head(self) -> str:
        head = self.resolve("HEAD")
        if head is None:
            raise UserError("the repository has no commit yet", "Commit your files first.")
        return head

    def entries(self) -> dict[str, IndexEntry]:
        entries = {}
        for record in split_paths(self.run("ls-files", "-z", "--stage", "-v")):
            details, path = record.split("\t", 1)
            tag, mode, blob, _ = details.split()
            entries[path] = IndexEntry(mode, blob, hidden=tag == "S" or tag.islower())
        return entries

    def files(self, *globs: str) -> list[str]:
        """Tracked and new files, less ignored ones. `globs` are git pathspecs."""
        arguments = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *globs)
        listing = self.run(*arguments, env=_GLOBS)
        return list(dict.fromkeys(split_paths(listing)))

    def files_named(self, names: Sequence[str]) -> list[str]:
        """The tracked files with one of these names. Outside git, all such files."""
        if not self.git_dir:
            tree = ((top[len(self.root) + 1 :], files) for top, _, files in os.walk(self.root))
            found = (os.path.join(top, n) for top, files in tree for n in names if n in files)
            return [path.replace(os.sep, "/") for path in found]
        return split_paths(self.run("ls-files", "-z", "--", *_at_any_depth(names), env=_GLOBS))

    def has_file(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def uncommitted(self) -> list[str]:
        """Tracked files with staged or unstaged changes."""
        options = ("--untracked-files=no", "--no-renames", "--ignore-submodules=all")
        return [row[3:] for row in split_paths(self.run("status", "--porcelain", "-z", *options))]

    def blobs(self, names: Sequence[str]) -> list[bytes | None]:
        """The content of each object, such as `HEAD:setup.py`, or None where there is none."""
        if not names:
            return []
        output = self.run("cat-file", "--batch", "-z", stdin=join_paths(names))
        contents: list[bytes | None] = []
        position = 0
        for name in map(os.fsencode, names):
            # Git repeats a name that it does not find, line breaks and all.
            is_missing = output.startswith(name + b" missing", position)
            start = output.index(b"\n", position + len(name) * is_missing) + 1
            size = output[position:start].split()[-1]
            contents.append(output[start : start + int(size)] if size.isdigit() else None)
            position = start + int(size) + 1 if size.isdigit() else start
        return contents

    def files_at(self, commit: str, paths: Sequence[str]) -> dict[str, bytes | None]:
        return dict(zip(paths, self.blobs([f"{commit}:{path}" for path in paths]), strict=True))

    def changed_since(self, commit: str) -> set[str]:
        """The tracked files that differ from `commit` in the work tree."""
        return set(split_paths(self.run("diff", "-z", "--name-only", "--no-renames", commit, "--")))

    def commits_touching(self, since: str, names: Sequence[str]) -> list[str]:
        """From `since` to HEAD, oldest first, those that change a file with one of these names."""
        arguments = ("--reverse", f"{since}..HEAD", "--", *_at_any_depth(names))
        return self.run("rev-list", *arguments, env=_GLOBS).decode().split()

    def clone_into(self, directory: str) -> "Repo":
        """A throwaway checkout of HEAD that borrows this repository's objects."""
        path = os.path.join(directory, os.path.basename(self.root))
        self.run("clone", "-q", "--shared", "--no-checkout", self.root, path)
        clone = Repo.find(path)
        autocrlf = f"core.autocrlf={self.output_or_none('config', 'core.autocrlf') or 'false'}"
        clone.run(
            "-c", autocrlf, "-c", f"core.hooksPath={os.devnull}", "checkout", "-q", self.head()
        )
        return clone

    def remote_head(self, url: str) -> str | None:
        done = self.run_unchecked("ls-remote", "--", url, "HEAD", env={"GIT_TERMINAL_PROMPT": "0"})
        return next(iter(done.stdout.decode().split()), None)

    def operation(self) -> str | None:
        """The merge, rebase, cherry-pick or revert that is under way."""
        for marker, name in _OPERATIONS.items():
            if os.path.exists(os.path.join(self.git_dir, marker)):
                return name
        return None

    def require_no_operation(self) -> None:
        if operation := self.operation():
            raise UserError(
                f"a {operation} is in progress",
                f"Finish it, or leave it with `git {operation} --abort`.",
            )

    def require_clean(self) -> None:
        self.require_no_operation()
        if dirty := self.uncommitted():
            others = f" (and {len(dirty) - 1} more)" if dirty[1:] else ""
            raise UserError(
                f"has uncommitted changes{others}", "Commit or stash them first.", dirty[0]
            )

    def relative(self, path: str) -> str:
        """A path as the user typed it, made relative to the root. The root itself is ``."""
        directory, name = os.path.split(os.path.abspath(path))
        whole = os.path.realpath(path) if os.path.isdir(path) else None
        full = whole or os.path.join(os.path.realpath(directory), name)
        if not os.path.join(full, "").startswith(os.path.join(self.root, "")):
            raise UserError("is outside the repository", f"Name a path in {self.root}.", path)
        return full[len(os.path.join(self.root, "")) :].replace(os.sep, "/")
