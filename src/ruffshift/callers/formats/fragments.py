"""Small steps with a piece of a file."""

from ruffshift.callers.command import Fragment
from ruffshift.source.source import Span

NOWHERE = Span(0, 0)


def elsewhere(text: str) -> Fragment:
    """Text that is not in the file. No word of it is edited."""
    return Fragment(text, [0] * len(text), [0] * len(text))


def stripped(fragment: Fragment) -> Fragment:
    text = fragment.text
    return fragment.part(len(text) - len(text.lstrip()), len(text.rstrip()))


def rest_of(fragment: Fragment, start: int) -> Fragment:
    return fragment.part(start, len(fragment.text))


def whole(fragment: Fragment) -> Span:
    return fragment.span(0, len(fragment.text))


def with_plain_lines(file: Fragment) -> Fragment:
    """Without a byte-order mark, and with LF for each line end."""
    return file.sub(r"\r(?=\n)|\A\ufeff", "")
