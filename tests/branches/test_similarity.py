"""What the merges ask of a text before they accept it."""

import pytest

from ruffshift.branches.similarity import parses


@pytest.mark.parametrize("text", [b"x = = 1\n", b"if a:\nb\n", b"else:\n    pass\n", b"f(a b)\n"])
def test_broken_code_does_not_parse(text):
    assert not parses(text)


@pytest.mark.parametrize(
    "text", [b"", b"x = 1", b"\xef\xbb\xbfif a:\r\n    b\r\n", b"type Pair[T] = tuple[T, T]\n"]
)
def test_code_parses_however_it_is_saved_and_in_newer_syntax(text):
    assert parses(text)
