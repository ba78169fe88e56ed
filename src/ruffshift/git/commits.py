"""Making commits. No ref moves and no hook runs."""

import os
from collections.abc import Mapping, Sequence

from ruffshift.git.repo import Repo
from ruffshift.git.store import Store
from ruffshift.model import UserError

_ORIGIN = b"(cherry picked from commit "


def identity(repo: Repo) -> str:
    """The committer as `Name <email>`."""
    author = repo.output_or_none("var", "GIT_AUTHOR_IDENT")
    committer = repo.output_or_none("var", "GIT_COMMITTER_IDENT")
    if author is None or committer is None:
        raise UserError(
            "git does not know who you are, so it cannot commit",
            "Set `git config user.name` and `git config user.email`, or do not commit.",
        )
    return committer.rsplit(" ", 2)[0]


def create(
    store: Store,
    tree: str,
    parents: Sequence[str],
    message: bytes,
    author: Mapping[str, str] | None = None,
    encoding: str = "UTF-8",
    may_sign: bool = True,
) -> str:
    arguments = ["-c", f"i18n.commitEncoding={encoding}", "commit-tree", tree]
    for parent in parents:
        arguments += ["-p", parent]
    if may_sign and store.signs_commits:
        arguments.append("-S")
    env = {**store.env, **(author or {})}
    return store.repo.run(*arguments, stdin=message, env=env).decode().strip()


def copy(
    store: Store,
    original: str,
    tree: str,
    parent: str,
    may_sign: bool = True,
    names_origin: bool = False,
) -> str:
    """A commit with the author, date and message of `original`."""
    author, message = author_and_message(store, original)
    if names_origin:
        message = _with_origin(store, message, original)
    encoding = _headers(store, original).get("encoding", "UTF-8")
    return create(store, tree, [parent], message, author, encoding, may_sign)


def _with_origin(store: Store, message: bytes, original: str) -> bytes:
    """With the line of `git cherry-pick -x`, which joins any trailers."""
    message = message.rstrip(b"\n")
    trailers = store.repo.run("interpret-trailers", "--parse", "--no-divider", stdin=message)
    gap = b"\n\n"
    if trailers or message.rpartition(b"\n")[2].startswith(_ORIGIN):
        gap = b"\n"
    return b"%b%b%b%b)\n" % (message, gap, _ORIGIN, original.encode())


def names_a_parent(store: Store, commit: str) -> bool:
    """Even one that a shallow clone hides."""
    return "parent" in _headers(store, commit)


def author_and_message(store: Store, commit: str) -> tuple[dict[str, str], bytes]:
    """The author comes as the environment variables that git reads."""
    name, _, rest = _headers(store, commit)["author"].partition("<")
    email, _, date = rest.partition("> ")
    author = {
        "GIT_AUTHOR_NAME": name.strip() or email,
        "GIT_AUTHOR_EMAIL": email,
        "GIT_AUTHOR_DATE": f"@{date}",
    }
    return author, store.read(commit).partition(b"\n\n")[2]


def _headers(store: Store, commit: str) -> dict[str, str]:
    headers = {}
    for row in os.fsdecode(store.read(commit).partition(b"\n\n")[0]).split("\n"):
        name, _, value = row.partition(" ")
        headers[name] = value
    return headers


def temporary(store: Store, tree: str, parent: str | None = None, message: str = "Base\n") -> str:
    """A commit that only gives a tree a place in history. It ends up on no branch."""
    signature = "ruffshift <ruffshift> 1 +0000"
    rows = [f"tree {tree}"]
    if parent:
        rows.append(f"parent {parent}")
    rows += [f"author {signature}", f"committer {signature}", "", message]
    content = os.fsencode("\n".join(rows))
    return store.remembered((temporary, content), lambda: store.write(content, "commit"))
