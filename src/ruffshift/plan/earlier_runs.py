"""What a repository's history says of earlier migrations."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ruffshift.branches.blame import BLAME_FILE
from ruffshift.commit_messages import BLAME_COMMENT, TAKES_OVER
from ruffshift.git import history
from ruffshift.legacy.discover import ToolUse
from ruffshift.legacy.settings import unnecessary
from ruffshift.legacy.tool import Role, RuffEquivalent
from ruffshift.plan import stages
from ruffshift.workspace.draft import Draft
from ruffshift.workspace.tree import Tree

_REVERT = re.compile('^Revert "Switch to ruff')


def was_migrated(draft: Draft, tree: Tree) -> bool:
    """By ruffshift. A squash can lose the messages, and a shallow clone the commits."""
    is_listed = BLAME_COMMENT.encode() in (tree.read(BLAME_FILE) or b"").splitlines()
    return is_listed or bool(_words_on_replaced_tools(draft))


def _words_on_replaced_tools(draft: Draft) -> set[str]:
    words = set()
    patterns = [TAKES_OVER.pattern, _REVERT.pattern]
    for message in history.messages_matching(draft.repo, draft.head, patterns):
        if _REVERT.match(message):
            break
        for after in TAKES_OVER.split(message)[1:]:
            sentence, _, _ = after.partition(".")
            words.update(re.findall(r"[\w-]+", sentence))
    return words


def without_defaults_of_returned(
    draft: Draft, tree: Tree, uses: Sequence[ToolUse]
) -> Sequence[ToolUse]:
    """A caller can come back after its tool's config has gone into ruff's.

    The tool's defaults are then not what the team chose, and must not get into ruff's config too.
    """
    root = tree.configs.for_directory("")
    bare = [use for use in uses if not (use.config or use.equivalent.narrowing)]
    if not bare or root is None or stages.done_so_far(root) is not None:
        return uses
    replaced = _words_on_replaced_tools(draft)
    returned = [use for use in bare if use.tool.name in replaced]
    return [_as_replaced_before(use) if use in returned else use for use in uses]


def _as_replaced_before(use: ToolUse) -> ToolUse:
    read = use.equivalent
    outcome = unnecessary("ruff took over from the tool before, and its config counts")
    equivalent = RuffEquivalent(
        rules=frozenset() if use.tool.role is Role.LINT else read.rules,
        outcomes=dict.fromkeys([*use.settings.given, *read.outcomes], outcome),
        packages=read.packages,
        runs=read.runs,
    )
    return replace(use, equivalent=equivalent)
