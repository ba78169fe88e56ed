"""Looking through a whole repository for a list of words."""

import re
from collections import defaultdict
from collections.abc import Iterable

_COMMON_FIRST = b" etsrnaio_lcdpmfughbkvyw"  # in code; the order only bears on the speed


class WordSearch:
    """It gives what `word in content` would, in one pass for all that share a rare character.

    A regex passes quickly over a text only if it starts with one such character.
    """

    def __init__(self, words: Iterable[str]) -> None:
        by_rarest = defaultdict(list)
        for word in map(str.encode, words):
            by_rarest[max(word, key=_rarity)].append(word)
        self._groups = [(_any_of(group, rarest), group) for rarest, group in by_rarest.items()]

    def found_in(self, content: bytes) -> frozenset[str]:
        found = []
        for pattern, words in self._groups:
            if pattern.search(content):
                found += [word.decode() for word in words if word in content]
        return frozenset(found)


def _rarity(character: int) -> int:
    if character in _COMMON_FIRST:
        return _COMMON_FIRST.index(character)
    return len(_COMMON_FIRST)


def _any_of(words: Iterable[bytes], shared: int) -> re.Pattern[bytes]:
    start = bytes([shared])
    endings = []
    for word in words:
        rest = word.partition(start)[2]
        endings.append(b"%s(?<=%s)" % (re.escape(rest), re.escape(word)))
    return re.compile(b"%s(?:%s)" % (re.escape(start), b"|".join(endings)))
