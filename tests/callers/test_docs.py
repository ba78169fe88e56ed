"""Commands and badges in docs. fixtures/callers/docs has the plain cases."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.callers.kinds.docs import DOCS
from ruffshift.workspace.tree import Checkout
from tests.callers.test_fixtures import expected_files
from tests.support import Project

PIECES = ["```", "~~~sh", "::", "`", "``", "$ ", "black ", "src", "\n", "\r\n", "    ", "\\", "# é"]


def test_line_ends_and_a_byte_order_mark_are_kept(tmp_path):
    def saved_on_windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    project = Project.create(tmp_path / "project", "callers/docs/before")
    expected = expected_files("docs")
    project.commit({name: saved_on_windows(project.read(name)).encode() for name in expected})
    project.migrate()
    for name, text in expected.items():
        assert project.read(name) == saved_on_windows(text)


def test_a_command_in_docs_is_no_sign_that_the_tool_is_used(project):
    page = "```sh\nblack -l 120 .\nflake8 .\n```\n"
    files = {"a.py": "x = 1\n", ".flake8": "[flake8]\n", "CONTRIBUTING.md": page}
    assert list(project.commit(files).migrate()["replaced"]) == ["flake8"]
    assert project.read("CONTRIBUTING.md") == page.replace("flake8", "ruff check")


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["md", "rst"]))
def test_a_word_is_where_its_command_says(pieces, suffix):
    text = "".join(pieces)
    for command in DOCS.commands(Checkout("", []), f"CONTRIBUTING.{suffix}", text):
        for word in command.words:
            if word.value == "black":
                assert "black" in text[word.span.start : word.span.end]
