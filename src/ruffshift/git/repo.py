"""Running git, and reading the state of a repository."""

import os
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ruffshift.model import UserError
from ruffshift.paths import SCRATCH_PREFIX, write_under

NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
NO_REFRESH = ("-c", "diff.autoRefreshIndex=false")  # else `git diff` rewrites the index
EXACT_CASE = ("-c", "core.ignoreCase=false")  # as ruff reads `.gitignore`, on any system
_GLOBS = {"GIT_LITERAL_PATHSPECS": "0"}
_PLACES = ("GIT_DIR", "GIT_WORK_TREE")
# Each would lead another program's git here, from any folder.
REPOSITORY_VARIABLES = (*_PLACES, "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_OPERATION_FILES = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase"}
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class IndexEntry(NamedTuple):
    mode: str
    blob: str
    hidden: bool  # skip-worktree or assume-unchanged: git does not look at the file

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_executable(self) -> bool:
        return self.mode == "100755"


class GitCommand(NamedTuple):
    """One that is decided now and run later."""

    arguments: Sequence[str]
    stdin: bytes = b""


class NoGitError(UserError):
    """There is no repository, or no git to read it."""


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def join_paths(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def settle_git_dir() -> None:
    """Make GIT_DIR mean the same in every folder.

    Git sets it for a hook or an alias in a linked work tree. It then takes any folder that it is
    run in for the root, so the variable goes wherever git finds the same repository without it.
    """
    given = {name: os.path.realpath(os.environ.pop(name)) for name in _PLACES if name in os.environ}
    with suppress(UserError):
        repo = Repo.find()
        if (given["GIT_DIR"], given.get("GIT_WORK_TREE", repo.root)) == (repo.git_dir, repo.root):
            return
    os.environ.update(given)


def _at_any_depth(names: Iterable[str]) -> list[str]:
    return [f":(glob)**/{name}" for name in names]


class Repo(NamedTuple):
    root: str
    git_dir: str
    # These point git at a scratch work tree and index.
    env: Mapping[str, str] = {}
    options: Sequence[str] = ()

    @classmethod
    def find(cls, start: str = ".") -> "Repo":
        if not os.path.isdir(start):
            raise UserError("there is no such directory", "Name a git repository.", start)
        arguments = ("rev-parse", "--show-toplevel", "--absolute-git-dir")
        done = cls(start, "").run_unchecked(*arguments, env={"LC_ALL": "C"})
        complaint = done.stderr.decode(errors="replace").strip()
        if done.returncode and "not a git repository (or any" in complaint:
            raise NoGitError(
                f"not inside a git work tree ({complaint})",
                "Run ruffshift in your repository, or create one: git init, git add, git commit.",
                os.path.abspath(start),
            )
        if done.returncode:
            cause = f"git cannot work here:\n{complaint}"
            raise UserError(cause, "Correct that, and try again.", os.path.abspath(start))
        root, git_dir = os.fsdecode(done.stdout).splitlines()
        return cls(os.path.realpath(root), os.path.realpath(git_dir))

    @classmethod
    def find_or_plain(cls) -> "Repo":
        """Outside git, the current directory stands in, with no `git_dir`."""
        try:
            return cls.find()
        except NoGitError:
            return cls(os.path.realpath("."), "")

    def run_unchecked(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> "subprocess.CompletedProcess[bytes]":
        # Without optional locks, `git status` does not rewrite the index behind a dry run.
        ours = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0"}
        try:
            return subprocess.run(
                ["git", *self.options, *arguments],
                cwd=self.root,
                env={**os.environ, **ours, **self.env, **(env or {})},
                input=stdin,
                capture_output=True,
            )
        except FileNotFoundError:
            raise NoGitError("git was not found", "Install git and put it on PATH.") from None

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

    def run_command(self, command: GitCommand, env: Mapping[str, str] | None = None) -> None:
        self.run(*command.arguments, stdin=command.stdin, env=env)

    def output_or_none(self, *arguments: str) -> str | None:
        """What git prints, or None if it says no."""
        done = self.run_unchecked(*arguments)
        if done.returncode:
            return None
        return os.fsdecode(done.stdout).strip()

    def is_on(self, setting: str, default: bool = False) -> bool:
        value = self.output_or_none("config", "--type=bool", f"--default={default}", setting)
        return value == "true"

    def git_path(self, name: str) -> str:
        """Where git keeps that file. A linked work tree or the environment can move it."""
        path = self.run("rev-parse", "--path-format=absolute", "--git-path", name)
        return os.fsdecode(path).removesuffix("\n")

    def objects_apart(self, scratch: str) -> dict[str, str]:
        """An environment in which git writes new objects to `scratch`, and not here."""
        real = self.git_path("objects")
        write_under(scratch, "objects/info/alternates", os.fsencode(f"{real}\n"))
        return {"GIT_OBJECT_DIRECTORY": os.path.join(scratch, "objects")}

    def resolve(self, revision: str) -> str | None:
        options = ("-q", "--verify", "--end-of-options")
        return self.output_or_none("rev-parse", *options, f"{revision}^{{commit}}")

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
        scratch = f"--exclude=**/{SCRATCH_PREFIX}*/_/"  # TMPDIR may be in the repository
        options = ("-z", "--cached", "--others", "--exclude-standard", scratch)
        listing = self.run("ls-files", *options, "--", *globs, env=_GLOBS)
        return list(dict.fromkeys(split_paths(listing)))

    def files_named(self, names: Sequence[str]) -> list[str]:
        """The tracked files with one of these names. Outside git, all such files."""
        if self.git_dir:
            return split_paths(self.run("ls-files", "-z", "--", *_at_any_depth(names), env=_GLOBS))
        found = []
        for folder, _, files in os.walk(self.root):
            for name in set(names).intersection(files):
                found.append(self.relative(os.path.join(folder, name)))
        return found

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that the repository's own rules ignore. A directory's path ends in a slash."""
        settings = (*EXACT_CASE, "-c", f"core.excludesFile={os.devnull}")
        arguments = (*settings, "check-ignore", "--no-index", "-z")
        plain = {"GIT_LITERAL_PATHSPECS": "0"}
        done = self.run_unchecked(*arguments, "--stdin", stdin=join_paths(paths), env=plain)
        return set(split_paths(done.stdout))

    def has_file(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def exact_has_file(self) -> Callable[[str], bool]:
        """As `has_file`, but false for the old name of a file that only changed its letter case.

        On macOS and Windows, that name still opens the file.
        """
        if not self.git_dir or not self.has_file(".GIT"):
            return self.has_file
        tracked = set(split_paths(self.run("ls-files", "-z")))
        folded = set(map(str.casefold, tracked))

        def has_file(path: str) -> bool:
            return self.has_file(path) and (path in tracked or path.casefold() not in folded)

        return has_file

    def uncommitted(self) -> list[str]:
        """Tracked files with staged or unstaged changes."""
        options = ("--untracked-files=no", "--no-renames", "--ignore-submodules=all")
        return [row[3:] for row in split_paths(self.run("status", "--porcelain", "-z", *options))]

    def maybe_changed_since(self, commit: str) -> set[str]:
        """The tracked files that may differ from `commit` in the work tree."""
        return set(split_paths(self.run("diff-index", "-z", "--name-only", commit, "--")))

    def as_checked_out(self, commit: str, path: str) -> bytes:
        """The file with its filter and line ends applied. It takes a process of its own."""
        return self.run("cat-file", "--filters", f"{commit}:{path}")

    def commits_touching(self, since: str, names: Sequence[str]) -> list[str]:
        """From `since` to HEAD, oldest first, those that change a file with one of these names."""
        arguments = ("--reverse", f"{since}..HEAD", "--", *_at_any_depth(names))
        return self.run("rev-list", *arguments, env=_GLOBS).decode().split()

    @contextmanager
    def working_in_a_clone(self, directory: str) -> Iterator["Repo"]:
        """A throwaway checkout of HEAD. Meanwhile, the environment leads no program back here."""
        path = os.path.join(directory, "clone", os.path.basename(self.root))
        head = self.head()
        autocrlf = self.output_or_none("config", "core.autocrlf") or "false"
        hidden = {name: os.environ.pop(name) for name in REPOSITORY_VARIABLES if name in os.environ}
        try:
            self.run("clone", "-q", "--shared", "--no-checkout", self.root, path)
            clone = Repo.find(path)
            clone.run("-c", f"core.autocrlf={autocrlf}", *NO_HOOKS, "checkout", "-q", head)
            yield clone
        finally:
            os.environ.update(hidden)

    def remote_head(self, url: str) -> str | None:
        done = self.run_unchecked("ls-remote", "--", url, "HEAD", env={"GIT_TERMINAL_PROMPT": "0"})
        return done.stdout.decode().partition("\t")[0] or None

    def remote_tag(self, url: str, tag: str) -> str | None:
        """Its commit. An annotated tag is listed first, and then the commit that it names."""
        refs = (f"refs/tags/{tag}", f"refs/tags/{tag}^{{}}")
        done = self.run_unchecked("ls-remote", "--", url, *refs, env={"GIT_TERMINAL_PROMPT": "0"})
        hashes = done.stdout.decode().split()[::2]
        return hashes[-1] if hashes else None

    def keeps_refs_in_files(self) -> bool:
        return not os.path.exists(os.path.join(self.git_dir, "reftable"))

    def operation(self) -> str | None:
        """The merge, rebase, cherry-pick or revert that is under way."""
        for marker, name in (_OPERATION_FILES | _OPERATION_REFS).items():
            if os.path.exists(os.path.join(self.git_dir, marker)):
                return name
        if not self.keeps_refs_in_files():
            for ref, name in _OPERATION_REFS.items():
                if self.resolve(ref):
                    return name
        if os.path.exists(os.path.join(self.git_dir, "sequencer", "todo")):
            return "cherry-pick"  # or a revert, between two of its commits; `--abort` ends either
        return None

    def require_no_operation(self) -> None:
        if operation := self.operation():
            raise UserError(
                f"a {operation} is in progress",
                f"Finish it, or leave it with `git {operation} --abort`.",
            )

    def require_clean(self) -> None:
        self.require_no_operation()
        dirty = self.uncommitted()
        if not dirty:
            return
        cause = "has uncommitted changes"
        if len(dirty) > 1:
            cause += f" (and {len(dirty) - 1} more)"
        raise UserError(cause, "Commit or stash them first.", dirty[0])

    def relative(self, path: str) -> str:
        """A path as the user typed it, made relative to the root. The root itself is ``."""
        if os.path.isdir(path):
            full = os.path.realpath(path)
        else:  # a link to a file keeps its own name
            directory, name = os.path.split(os.path.abspath(path))
            full = os.path.join(os.path.realpath(directory), name)
        prefix = os.path.join(self.root, "")
        if not os.path.join(full, "").startswith(prefix):
            raise UserError("is outside the repository", f"Name a path in {self.root}.", path)
        return full[len(prefix) :].replace(os.sep, "/")
