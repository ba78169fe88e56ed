"""The text of the migration's pull request, in Markdown."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ruffshift import commit_messages
from ruffshift.branches.blame import BLAME_FILE
from ruffshift.commands.migrate import Migrated
from ruffshift.legacy.flake8_codes import LACKING
from ruffshift.legacy.settings import Fate, inexact_by_reason
from ruffshift.model import Todo
from ruffshift.plan.check_changes import CheckChanges
from ruffshift.report import proof
from ruffshift.report.migrate_summary import staying
from ruffshift.wording import count, listed, without_credentials

_FILE = "ruffshift-pull-request.md"
_MAX_ITEMS = 25  # of one list; GitHub takes 65,536 characters in all
_MAX_ITEM_LENGTH = 400


def save(result: Migrated) -> str | None:
    """Returns its path, unless it could not be written."""
    path = os.path.join(result.git_dir, _FILE)
    with suppress(OSError), open(path, "w", encoding="utf-8", errors="replace") as file:
        file.write(without_credentials("\n\n".join(_paragraphs(result))) + "\n")
        return path
    return None


def command(result: Migrated, path: str) -> str:
    title = commit_messages.config_subject(result.plan.stages_done)
    create = shlex.join(["gh", "pr", "create", "--title", title, "--body-file", short_path(path)])
    if result.is_on_default_branch:  # no pull request can come from there
        return f"git switch -c ruff && {create}"
    return create


def short_path(path: str) -> str:
    if path.startswith(os.path.join(os.getcwd(), "")):
        return os.path.relpath(path)
    return path


def _paragraphs(result: Migrated) -> Iterator[str]:
    plan = result.plan
    opening = f"Ruff {plan.ruff.version} takes over from {listed(list(plan.replaced))}"
    if plan.stages_done:
        opening += f" in {listed([_code(path) for path in plan.stages_done], most=5)}"
    if plan.kept:
        opening += f". We still run {staying(plan)}"
    yield f"{opening}."
    yield from _section("Before merging", [todo for todo in result.todos if todo.urgent], "[ ] ")
    yield from _review(result)
    yield from _proof(result)
    yield from _checks(result.checks)
    yield from _settings(result)
    yield from _parked(result)
    yield from _notice(result)


def _review(result: Migrated) -> Iterator[str]:
    commits = result.commits
    yield "## What to review"
    if commits:
        yield f"Read {commits['config']}, which changes these files:"
    else:
        yield "Read the changes to these files:"
    yield _bullets([_code(path) for path in result.config_files])
    if "reformat" in commits:
        files = count(result.proof.total, "file")
        but = ", apart from the files named below" if proof.exceptions(result.proof) else ""
        yield (
            f"Skip {commits['reformat']}{but}: it is the reformat of {files}. "
            f"{commits['blame-ignore']} adds its hash to {_code(BLAME_FILE)}, so please "
            "**merge with a merge commit**. A squash or a rebase would change the hash."
        )


def _proof(result: Migrated) -> Iterator[str]:
    check = result.verification
    if result.proof.total or check:
        yield "## The proof"
    if result.proof.same:
        yield commit_messages.same_trees(result.proof)
    if exceptions := proof.exceptions(result.proof):
        yield _bullets([_todo(todo) for todo in exceptions])
    if care := commit_messages.care_taken(result.reformatted):
        yield care
    if check and check.passed_after:
        yield f"{_code(_public(check.command))} passes after the change."
    elif check:
        command = _code(_public(check.command))
        yield f"{command} fails both before and after the change, so it verifies nothing."


def _public(command: str) -> str:
    """Less the values of variables, which may be secrets, and the folders of this machine."""
    command = re.sub(
        r"""(?<![^\s;&|(])([A-Za-z_]\w*)=(?:"[^"]*"|'[^']*'|\S)+""", r"\1=***", command
    )
    return re.sub(r"""(?<![^\s='"])(?:~|[A-Z]:)?[/\\]\S*[/\\]""", "", without_credentials(command))


def _checks(checks: CheckChanges) -> Iterator[str]:
    items = []
    for change, group in checks.by_change:
        items.append(f"- {change.capitalize()}: {_escaped(group.shown)}: {_escaped(group.reason)}")
    if items:
        yield "## Checks that changed"
        yield "\n".join(items)  # all of them, as there are only so many rules
    lost = {code for group in checks.lost for code in group.codes}
    if meanings := [f"{code} finds {text}." for code, text in LACKING.items() if code in lost]:
        yield " ".join(meanings)
    if command := checks.turn_on_command:
        yield f"{_code(command)} turns on those that were left off."


def _settings(result: Migrated) -> Iterator[str]:
    items = []
    for (fate, tool, reason), names in inexact_by_reason(result.settings).items():
        what = "Lost" if fate is Fate.LOST else "Approximated"
        shown = listed([_code(name) for name in names], most=8)
        items.append(f"{what}: {tool} {shown}: {_escaped(reason)}")
    if items:
        yield "## Settings that did not carry over exactly"
        yield _bullets(items)
    left_out = [Todo(path, None, why) for path, why in result.plan.left_out.items()]
    yield from _section("Files that ruff skips", left_out)
    left_alone = [Todo(path, None, why) for path, why in result.reformatted.left_alone.items()]
    yield from _section("Files that are not reformatted", left_alone)


def _parked(result: Migrated) -> Iterator[str]:
    if not result.parked:
        return
    yield "## Parked"
    yield (
        f"Ruff finds {count(result.parked.total(), 'violation')} in "
        f"{count(result.parked_files, 'file')}. Fixing that is left to later pull requests, to "
        "keep this one safe to merge. Until then, `per-file-ignores` turns those rules off there."
    )
    yield _bullets([f"{rule}: {number:,}" for rule, number in result.parked.most_common()])


def _notice(result: Migrated) -> Iterator[str]:
    if not result.proof.total:
        return
    yield "## If you have an open branch"
    yield (
        "Once this is merged, a plain `git rebase` will conflict on the reformatted lines. "
        "Do not format your branch first. Run this on it, with nothing uncommitted:"
    )
    rebase = ["ruffshift", "rebase"]
    if hook := result.own_hook:
        url = hook.url
        if "://" not in url:  # an installer does not take git's short form for SSH
            url = f"ssh://{url.replace(':', '/', 1)}"
        rebase = ["uvx", "--from", f"git+{url}@{hook.rev}", *rebase]
    yield f"```sh\ngit fetch --all\n{shlex.join(rebase)}\n```"
    if not result.own_hook:
        yield "`ruffshift` is the tool that made this change, and you need to install it first."
    yield "Then push with `--force-with-lease`. To keep your history, write `merge` for `rebase`."


def _section(title: str, todos: Sequence[Todo], box: str = "") -> Iterator[str]:
    if todos:
        yield f"## {title}"
        yield _bullets([box + _todo(todo) for todo in todos])


def _todo(todo: Todo) -> str:
    text = f"{_code(todo.place)}: {_escaped(todo.text)}"
    if todo.paste:
        text += f" → {_code(todo.paste)}"
    return text


def _bullets(items: Sequence[str]) -> str:
    shown = [item for item in items if len(item) <= _MAX_ITEM_LENGTH][:_MAX_ITEMS]
    if len(shown) < len(items):
        shown.append(f"and {len(items) - len(shown):,} more")
    return "\n".join(f"- {item}" for item in shown)


def _code(text: str) -> str:
    text = " ".join(text.splitlines())
    if "`" not in text:
        return f"`{text}`"
    fence = max(re.findall("`+", text), key=len) + "`"
    return f"{fence} {text} {fence}"


def _escaped(text: str) -> str:
    """A word that could be markup, or notify someone as `@name` does, is set as code."""
    words = []
    for word in re.findall(r"`[^`\n]+`\S*|\S+", without_credentials(text)):
        is_code = re.fullmatch(r"`[^`]+`[.,;:]?", word)
        if re.search(r"[\\`*_\[\]<>@#~&$|]", word) and not is_code:
            word = _code(word)
        words.append(word)
    return " ".join(words)
