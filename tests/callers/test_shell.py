from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.callers import shell
from ruffshift.callers.command import Fragment

PIECES = [
    *("black", "src", "-q", "'a b'", '"é"', "$X", "${X:-y}", "X=z", "cd", "if", "then", "fi"),
    *("&&", "||", "|", ";", "\n", "\r\n", "\\\n", "(", ")", "$(", "`", '"', "<<E", "E", "#"),
    *("{", "}", "f()", "export", "bash -c", "''", "for i in", "do", "done", "!", ">"),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_is_read_and_each_word_is_where_it_says(pieces):
    text = " ".join(pieces)
    for command in shell.commands(shell.Script("a.sh", Fragment.of(text), line_break="\n")):
        for word in command.words:
            if word.value in ("black", "src", "-q"):
                assert word.value in text[word.span.start : word.span.end]
            assert 0 <= word.removal.start <= word.span.start <= word.span.end <= len(text)


def test_a_long_chain_is_read_whole():
    text = " && ".join(["true"] * 2000)
    assert len(shell.commands(shell.Script("a.sh", Fragment.of(text)))) == 2000
