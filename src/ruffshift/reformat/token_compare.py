"""Showing that two logical lines are the same statement, without parsing them.

Allowed: comments, the amount of white space, white space beside a bracket or a comma, the kind of
quotes, a trailing comma that makes no tuple, and the brackets around imported names.
"""

import re
from dataclasses import dataclass
from keyword import kwlist, softkwlist

from ruffshift.source.source import split_at_literals

_SPACING = [("\\\n", " "), ("\n", " "), ("\t", " "), *((mark, f" {mark} ") for mark in "()[]{},")]
_BETWEEN_WORDS = re.compile(r"\W")
_HAS_COMMAS_OF_ITS_OWN = re.compile(r"(?:for|lambda)(?!\w)")
_KEYWORDS = frozenset([*kwlist, *softkwlist])
_BEFORE_A_VALUE = frozenset(["(", "[", "{", ",", "in", "return", "else", "or", "and"])
_OPENERS = frozenset("([{")
_CLOSERS = frozenset(")]}")
_NO_ITEM = frozenset("([{,")


def same_tokens(old: str, new: str) -> bool:
    """False means only that they must be parsed to tell."""
    if old == new:
        return True
    old_tokens, old_strings = _tokens_and_strings(old)
    new_tokens, new_strings = _tokens_and_strings(new)
    if old_strings != new_strings or not old_tokens or not new_tokens:
        return False
    if old_tokens == new_tokens:
        return True
    needed = _without_optional(new_tokens)
    return old_tokens == needed or _without_optional(old_tokens) == needed


def _tokens_and_strings(code: str) -> tuple[list[str], list[str]]:
    """Code with no space in it is one token, so that no two can merge unseen.

    In a token, a quote stands for a string. Code with a strange kind of space gets no tokens.
    """
    if '"' not in code and "\\" not in code and "'''" not in code:  # so no string holds a quote
        code = code.replace("'", '"')
    strings = []
    if '"' in code or "'" in code or "#" in code:
        pieces = split_at_literals(code)
        strings = [literal for literal in pieces[1::2] if literal[0] != "#"]
        pieces[1::2] = [" " if literal[0] == "#" else '"' for literal in pieces[1::2]]
        code = "".join(pieces)
    for old, new in _SPACING:
        code = code.replace(old, new)
    if not code.isprintable():
        return [], strings
    return code.split(), strings


@dataclass
class _Bracket:
    is_never_a_tuple: bool
    commas: int = 0
    is_plain: bool = True  # each of its commas ends an item


def _without_optional(tokens: list[str]) -> list[str]:
    if tokens[0] == "from":
        return _without_import_brackets(tokens)
    kept: list[str] = []
    brackets = [_Bracket(False)]
    for token in tokens:
        if token == ",":
            brackets[-1].commas += 1
        elif token in _OPENERS:
            brackets.append(_Bracket(_is_never_a_tuple(kept[-1] if kept else "(", token)))
        elif token in _CLOSERS and len(brackets) > 1:
            bracket = brackets.pop()
            ends_an_item = kept[-1] == "," and kept[-2] not in _NO_ITEM and bracket.is_plain
            if ends_an_item and (bracket.is_never_a_tuple or bracket.commas > 1):
                kept.pop()
        elif _HAS_COMMAS_OF_ITS_OWN.search(token):
            brackets[-1].is_plain = False
        kept.append(token)
    return kept


def _is_never_a_tuple(previous: str, opener: str) -> bool:
    """Whether it opens a set, a dict, a list, or the arguments of a call or a definition."""
    if opener == "{":
        return True
    if opener == "[":
        return previous in _BEFORE_A_VALUE or previous.endswith(("=", ":"))
    if previous in _CLOSERS:
        return True
    name = _BETWEEN_WORDS.split(previous)[-1]
    return name.isidentifier() and name not in _KEYWORDS


def _without_import_brackets(tokens: list[str]) -> list[str]:
    if tokens[2:4] != ["import", "("] or tokens[-1] != ")":
        return tokens
    names = tokens[4:-1]
    if names[-1:] == [","]:
        names.pop()
    if not all(name == "," or name.isidentifier() for name in names):
        return tokens
    return tokens[:3] + names
