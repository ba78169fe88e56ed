"""Which quotes some code mostly uses."""

import re
from collections import Counter
from collections.abc import Iterable

_COMMENT_OR_STRING = re.compile(
    rb"""[^#"']*+(?:\Z"""  # the code before it: to match that is quicker than to search past it
    rb"""|#[^\n]*"""
    rb'''|"""(?>[^"\\]++|\\.|"(?!""))*+(?:""")?'''
    rb"""|'''(?>[^'\\]++|\\.|'(?!''))*+(?:''')?"""
    # The formatter spells a string that holds a quote alike in either style.
    rb"""|(')(?>[^'"\\\n]++|\\[^'"])*+'|(")(?>[^'"\\\n]++|\\[^'"])*+\""""
    rb"""|'(?>[^'\\\n]++|\\.)*+'?|"(?>[^"\\\n]++|\\.)*+"?)""",
    re.S,
)
_BYTES_OF_A_FILE = 20_000  # so that one table of data does not outvote the code


def mostly_single(contents: Iterable[bytes]) -> bool:
    votes: Counter[tuple[bytes, bytes]] = Counter()
    for content in contents:
        votes.update(_COMMENT_OR_STRING.findall(content, 0, _BYTES_OF_A_FILE))
    return votes[b"'", b""] > votes[b"", b'"']
