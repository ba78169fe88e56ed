from hypothesis import given
from hypothesis import strategies as st

from ruffshift.migration_record import Record, is_as_made, read_record, split, stamped, step_of

NAMES = st.lists(st.text(st.characters(exclude_characters="\0")), min_size=1, max_size=3)


@given(NAMES, NAMES, st.sampled_from(["\n", "\r\n"]))
def test_any_name_comes_back_from_a_trailer_of_ascii(held, only, newline):
    record = Record(ruff="0.11.0", held=held, only=only, quotes={only[0]: "single"})
    signoff = "Signed-off-by: A <a@example.com>"
    message = stamped("Subject\n\nBody: text.\n", "config", "tree", record, [signoff])
    assert message.isascii()
    message = message.replace("\n", newline)
    assert read_record(message, "commit") == record
    assert (step_of(message), split(message).other_trailers) == ("config", [signoff])
    assert is_as_made(message, "tree")
    assert not is_as_made(message, "other")
    assert not is_as_made(message.replace("Body", "Mine", 1), "tree")


def test_the_record_is_folded_as_git_reads_it(project):
    record = Record("a" * 12, "0.11.0", quotes={"": "single"}, keep=["flake8", "a, b"] * 4)
    message = stamped("Subject\n", "config", "tree", record)
    assert max(map(len, message.splitlines())) <= 72
    trailers = project.commit({}, message).git("log", "--format=%(trailers:only,unfold)")
    assert len(trailers.splitlines()) == 2
    assert read_record(trailers, "commit") == read_record(message, "commit") == record
