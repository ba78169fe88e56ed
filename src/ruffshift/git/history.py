"""Questions about commits, branches and remotes."""

import os
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ruffshift.git.repo import Repo, split_paths
from ruffshift.model import UserError
from ruffshift.paths import PYTHON_SUFFIXES

if TYPE_CHECKING:
    from ruffshift.git.store import Store


class BlobChange(NamedTuple):
    old: str
    new: str


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: list[str]
    message: str
    paths: list[str]  # that it added, modified or deleted
    python_edits: dict[str, BlobChange]  # the Python files whose content it modified

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    def sample_of_python_edits(self, most: int) -> list[str]:
        """Paths from all over the commit, since its first few may share one directory."""
        paths = list(self.python_edits)
        step = len(paths) // most + 1
        return paths[::step]


def _log(repo: Repo, *selection: str, stdin: bytes = b"") -> list[Commit]:
    """Newest first. A merge is compared with its first parent."""
    shape = ("-z", "--format=%H %T %P%x00%B", "--raw", "--no-abbrev", "--diff-merges=first-parent")
    # Each of these has a setting that would change the output.
    plain = ("--no-renames", "--no-show-signature", "--no-color", "--no-follow", "--encoding=UTF-8")
    fields = split_paths(repo.run("log", *shape, *plain, *selection, stdin=stdin))
    commits: list[Commit] = []
    # The fields come in pairs: a commit's hashes and its message, or a file's details and its path.
    for details, text in zip(fields[::2], fields[1::2], strict=True):
        words = details.split()
        if not words[0].startswith(":"):
            oid, tree, *parents = words
            commits.append(Commit(oid, tree, parents, message=text, paths=[], python_edits={}))
            continue
        _, mode, old, new, status = words
        commits[-1].paths.append(text)
        is_edit = status == "M" and mode.startswith("100") and old != new
        if is_edit and text.endswith(PYTHON_SUFFIXES):
            commits[-1].python_edits[text] = BlobChange(old, new)
    return commits


def first_parents(store: "Store", tip: str, since: str) -> list[Commit]:
    """The line that leads to `tip`, less what `since` has. Oldest first."""
    return _read(store, _rev_list(store, "--reverse", "--first-parent", tip, f"^{since}"))


def named_commits(store: "Store", names: Sequence[str]) -> list[Commit]:
    """As `git cherry-pick` reads them: in the order given, or with a range, oldest first."""
    names = [spelled_out(name) for name in names]
    for name in names:
        if store.repo.output_or_none("rev-list", "-0", "--end-of-options", name, "--") is None:
            raise unknown_name(name)
    order = "--no-walk=unsorted"
    if b"^" in store.run("rev-parse", "--revs-only", *names, "--"):
        order = "--reverse"
    return _read(store, _rev_list(store, order, *names))


def spelled_out(name: str) -> str:
    """Git's own commands take a dash for the branch that was checked out before."""
    return "@{-1}" if name == "-" else name


def unknown_name(name: str) -> UserError:
    return UserError(f"{name}: no such branch or commit", "Check the name, or `git fetch` it.")


def _read(store: "Store", oids: Sequence[str]) -> list[Commit]:
    """Each commit is read once, however many branches ask."""
    known: dict[str, Commit] = store.remembered(_read, dict)
    if new := "\n".join(oid for oid in oids if oid not in known):
        for commit in _log(store.repo, "--no-walk", "--stdin", "--", stdin=f"{new}\n".encode()):
            known[commit.oid] = commit
    return [known[oid] for oid in oids]


def not_in(store: "Store", tip: str, other: str) -> set[str]:
    """Every commit in the history of `tip` that `other` lacks."""
    return set(_rev_list(store, tip, f"^{other}"))


def _rev_list(store: "Store", *selection: str) -> list[str]:
    command = ("rev-list", *selection, "--")
    return store.remembered(command, lambda: store.run(*command).decode().split())


def merged_in(repo: Repo, merge: Commit, upstream: str) -> list[Commit]:
    """The plain commits that a merge brought in, less upstream's. Oldest first."""
    outside = (f"^{merge.parents[0]}", f"^{upstream}")
    return _log(repo, "--reverse", "--no-merges", "--topo-order", merge.oid, *outside, "--")


def up_to_mention(repo: Repo, text: str, path: str, most: int, head: str) -> list[Commit]:
    """The commit that put `text` in a file, and those before it. Newest first."""
    found = _log(repo, "-1", "--no-merges", "--no-textconv", f"-S{text}", head, "--", path)
    if not found:
        return []
    return _log(repo, f"-{most}", "--first-parent", found[0].oid, "--")


def messages_matching(repo: Repo, head: str, patterns: Collection[str]) -> list[str]:
    """Newest first. The patterns are POSIX extended expressions, and one match is enough."""
    selection = ("-E", *(f"--grep={pattern}" for pattern in patterns), head, "--")
    return split_paths(repo.run("log", "-z", "--format=%B", "--no-show-signature", *selection))


def cherry_picked(store: "Store", head: str, upstream: str) -> set[str]:
    """The commits of `head` whose patch upstream has too."""
    options = ("--cherry-mark", "--right-only", "--no-merges")
    marked = store.run("rev-list", *options, f"{upstream}...{head}", "--").decode().split()
    return {oid.removeprefix("=") for oid in marked if oid.startswith("=")}


def merge_bases(repo: Repo, one: str, other: str) -> list[str]:
    return (repo.output_or_none("merge-base", "--all", one, other) or "").split()


def outside_head(repo: Repo, oids: Collection[str], head: str) -> set[str]:
    """Those of `oids` that are not in that history, whether or not this clone has them."""
    present = _rev_list_offline(repo, "--no-walk", *oids).split()
    if not present:
        return set(oids)
    unreached = _rev_list_offline(repo, *present, f"^{head}").split()
    reached = set(present).difference(unreached)
    return set(oids) - reached


def subject_of(repo: Repo, oid: str) -> str | None:
    """None if this clone lacks the commit."""
    _, _, subject = _rev_list_offline(repo, "--no-walk", "--format=%s", oid).partition("\n")
    return subject or None


def _rev_list_offline(repo: Repo, *selection: str) -> str:
    # With `--missing`, a partial clone does not ask its remote for what it lacks.
    options = ("--ignore-missing", "--missing=allow-any")
    return repo.output_or_none("rev-list", *options, *selection, "--") or ""


def is_partial(repo: Repo) -> bool:
    """Whether it fetches some objects only when they are needed."""
    return repo.output_or_none("config", "--get-regexp", r"^remote\..*\.promisor$") is not None


def is_shallow(repo: Repo) -> bool:
    return repo.output_or_none("rev-parse", "--is-shallow-repository") == "true"


def current_branch(repo: Repo) -> str | None:
    return repo.output_or_none("symbolic-ref", "-q", "--short", "HEAD")


def remotes(repo: Repo) -> list[str]:
    return os.fsdecode(repo.run("remote")).split()


def is_on_default_branch(repo: Repo) -> bool:
    return default_branch(repo, "origin") == f"origin/{current_branch(repo)}"


def default_branch(repo: Repo, remote: str) -> str | None:
    """As far as this clone knows: `git remote add` does not record it."""
    recorded = repo.output_or_none("symbolic-ref", "-q", "--short", f"refs/remotes/{remote}/HEAD")
    for name in (recorded, f"{remote}/main", f"{remote}/master"):
        if name and repo.resolve(name):
            return name
    return None
