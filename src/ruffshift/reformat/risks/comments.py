"""Fixes that would part a comment from its code."""

import ast

from ruffshift.model import UNUSED_IMPORT
from ruffshift.reformat.risks.site import Site
from ruffshift.source import directives


def would_be_deleted(site: Site) -> str | None:
    """Code that is only deleted takes its comments along. Code that is rewritten must keep them."""
    source, edits = site.code.source, site.finding.edits
    new_text = "".join(edit.text for edit in edits)
    if not new_text.strip():
        return None
    own_line = source.line(site.offset)
    is_about_own_comment = site.offset >= source.code_end(own_line)
    for edit in edits:
        for comment in source.comments_in((site.offset_of(*edit.start), site.offset_of(*edit.end))):
            is_own = comment.end == own_line.end
            if is_own and (is_about_own_comment or site.finding.code == UNUSED_IMPORT):
                continue
            prose = directives.split_comment(source[comment]).prose
            if prose.strip("# \t") not in new_text:
                return "the fix would delete a comment"
    return None


def else_has_a_directive(site: Site) -> str | None:
    """Without its `else`, a `pragma: no cover` covers nothing."""
    source = site.code.source
    if source.masked.startswith("else", site.offset):
        return _displaced(source.comment_text(source.line(site.offset)))
    return None


def header_has_a_directive(site: Site) -> str | None:
    """The fix merges clauses, so a comment on one of them would cover more, or less."""
    source = site.code.source
    for edit in site.finding.edits:
        start, end = site.offset_of(*edit.start), site.offset_of(*edit.end)
        for comment in source.comments_in((start, source.line(end).end)):
            line = source.line(comment.start)
            is_header = source.masked.endswith(":", line.start, source.code_end(line))
            if is_header and (reason := _displaced(source[comment])):
                return reason
    return None


def _displaced(comment: str) -> str | None:
    for directive in directives.split_comment(comment).directives:
        if directive.kind != directives.NOQA:
            return f"`{directive.text}` would no longer cover the same code"
    return None


def stands_above_the_return(site: Site) -> str | None:
    statement = site.nearest(ast.Return)
    source = site.code.source
    if statement and not source.has_code(above := source.line(source.line(site.offset).start - 1)):
        previous = source.statements[source.index_after(above.start) - 1]
        if source.comments_in((source.line(previous.end).end, site.offset)):
            return "the comment above the `return` would end up below it"
    return None
