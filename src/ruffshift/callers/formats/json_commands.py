"""Commands in JSON: a line of shell in a string, or a list of words."""

import json
import re
from collections.abc import Sequence

from ruffshift.callers.command import UNKNOWN, Command, Fragment, with_removals
from ruffshift.config.jsonc import Value
from ruffshift.source.source import Span


def fragment(text: str, string: Value) -> Fragment:
    written = Fragment.of(text, string.start + 1, string.end - 1)
    return written.sub(r"\\(?:u\w{4}|.)", lambda escape: json.loads(f'"{escape[0]}"'))


def of_words(path: str, strings: Sequence[Value], directory: str) -> Command:
    """There must be some."""
    spans = [Span(string.start, string.end) for string in strings]
    values = []
    for string in strings:
        value = re.sub(r"\$\{[^${}]*\}", UNKNOWN, string.string)
        values.append(value if string.opener == '"' else UNKNOWN)
    span = Span(spans[0].start, spans[-1].end)
    words = with_removals(spans, values)
    return Command(path, span, words, directory, quote='"', separator=", ")
