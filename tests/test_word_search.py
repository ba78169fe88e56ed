from hypothesis import given
from hypothesis import strategies as st

from ruffshift.word_search import WordSearch

# Few characters, so that words overlap and repeat. Some mean something in a regex.
CHARACTERS = "ey8.(\\ é"


@given(
    st.lists(st.text(CHARACTERS, min_size=1, max_size=4), max_size=6),
    st.text(CHARACTERS, max_size=40),
)
def test_it_finds_the_words_that_a_plain_search_does(words, text):
    found = WordSearch(words).found_in(text.encode())
    assert found == {word for word in words if word in text}
