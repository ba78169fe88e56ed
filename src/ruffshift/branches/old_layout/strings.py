"""An edit inside a string, made with the old quotes, line breaks and spaces."""

import re

from ruffshift.branches.old_layout.matching import gaps, match
from ruffshift.reformat import ast_compare

_PIECE = re.compile(r"\w+|\s+|.", re.S)
_PLAIN = re.compile(r"""(\w*)(["'])([^"'\\]*)\2""")


def edited_string(old: str, formatted: str, later: str, is_docstring: bool) -> str:
    """`old` can be several strings that the formatter joined."""
    if old == formatted:
        return later
    olds, formatteds, laters = (_PIECE.findall(text) for text in (old, formatted, later))
    in_old = match(_keys(formatteds), _keys(olds))
    for removed, added in gaps(match(formatteds, laters), len(formatteds), len(laters)):
        text = "".join(laters[added.start : added.stop])
        places = [in_old[index] for index in removed if index in in_old]
        for place in places:
            olds[place] = ""
        if places:
            olds[places[0]] = text
        elif removed.start - 1 in in_old:
            olds[in_old[removed.start - 1]] += text
        elif removed.stop in in_old:
            olds[in_old[removed.stop]] = text + olds[in_old[removed.stop]]
    edited = "".join(olds)
    frame = "({})" if is_docstring else "_ = ({})"
    if ast_compare.compare("", frame.format(later), frame.format(edited)) == ast_compare.SAME:
        return edited
    return later


def _keys(pieces: list[str]) -> list[str]:
    return [piece.replace("'", '"').strip() for piece in pieces]


def with_quote(string: str, quote: str) -> str:
    """Unless that would take an escape."""
    if plain := _PLAIN.fullmatch(string):
        return f"{plain[1]}{quote}{plain[3]}{quote}"
    return string
