"""The readers of make, just, tox and task files, on text that nobody would write."""

import time
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.callers.formats import toml_values
from ruffshift.callers.kinds.justfile import JUSTFILES
from ruffshift.callers.kinds.makefile import MAKEFILES
from ruffshift.callers.kinds.tasks import TASK_TABLES
from ruffshift.callers.kinds.tox import TOX
from ruffshift.config import toml
from ruffshift.text import apply_edits
from ruffshift.workspace.tree import Tree

KINDS = {"Makefile": MAKEFILES, "justfile": JUSTFILES, "tox.ini": TOX, "hatch.toml": TASK_TABLES}
STARTS = {
    "Makefile": "A = black src\na:\n\t",
    "justfile": 'A := "black src"\na B="x":\n  ',
    "tox.ini": "[v]\nA = black src\n[testenv]\ncommands =\n  ",
    "hatch.toml": "[envs.a.scripts]\na = '''",
}
PIECES = [
    *[
        "black",
        "isort",
        "src",
        "-c",
        "A",
        "B",
        "=",
        ":=",
        "+=",
        ":",
        ";",
        "&&",
        "|",
        "(",
        ")",
        "{",
        "}",
        "{{",
        "}}",
        "$",
        "$$",
        "$(",
        "$(A)",
        "$(1)",
        ",",
        '"',
        "'",
        "\\",
        "#",
    ],
    *[
        "@",
        "-",
        "[",
        "]",
        "{{A}}",
        "{[v]A}",
        "{posargs:",
        "{args:",
        "{env:",
        "if",
        "ifdef",
        "else",
        "endif",
        "define",
        "endef",
        "é",
    ],
    *(" ", " ", "\n", "\r\n", "\n\t", "\n  ", "\\\n", "$(call A,", "$(shell ", "$(if ", "x: "),
]


class OneFile(Tree):
    def __init__(self, name, text):
        self._files = {name: text.encode()}

    @property
    def paths(self):
        return self._files

    def read(self, path):
        return self._files.get(path)

    def is_executable(self, path):
        return False


def commands(name, text):
    return KINDS[name].commands(OneFile(name, text), name, text)


@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=150)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25))
def test_a_tool_that_may_be_edited_is_where_its_word_says(name, pieces):
    text = STARTS[name] + "".join(pieces) + ("'''" if name == "hatch.toml" else "")
    for command in commands(name, text):
        for word in command.words:
            if word.value == "black" and not word.is_fixed:
                written = text[word.span.start : word.span.end]
                assert "black" in written or "A" in written or "$" in written


@settings(max_examples=150)
@given(
    items=st.lists(st.tuples(st.text(max_size=3), st.booleans()), min_size=2, max_size=5),
    gaps=st.lists(st.sampled_from([",", ", ", " ,", ",\n  ", ", # c\n", "\n,"]), min_size=5),
    last=st.sampled_from(["", ",", "\n", ",\n", " # c\n"]),
)
def test_an_array_stays_valid_whichever_items_go(items, gaps, last):
    written = [toml.render(value) + gap for (value, _), gap in zip(items[:-1], gaps, strict=False)]
    text = f"t = {{a = [{''.join(written)}{toml.render(items[-1][0])}{last}], b=1}}\n"
    array = toml_values.document(text).get("t", "a")
    assert [item.text.replace("\r", "") for item in array.items] == [
        value.replace("\r", "") for value, _ in items
    ]
    goes = [index for index, (_, is_removed) in enumerate(items) if is_removed][: len(items) - 1]
    edited = apply_edits(text, [(*array.item_removal(text, index), "") for index in goes])
    kept = [value for index, (value, _) in enumerate(items) if index not in goes]
    assert tomllib.loads(edited)["t"]["a"] == kept
    assert edited.count("# c") == text.count("# c")


@pytest.mark.parametrize(
    ("name", "line", "end"),
    [
        ("Makefile", "V{0} = $(V{1}) $(V{1})\n", "a:\n\tblack $(V0)\n"),
        ("Makefile", "V{0} = $(V{1}) && $(V{1}) &&\n", "a:\n\t$(V0) black src\n"),
        ("Makefile", "V{0} = $(call V{1},a) $(call V{1},b)\n", "a:\n\tblack $(call V0)\n"),
        ("Makefile", "ifdef X\nV += -{0}\nendif\n", "a:\n\tblack $(V)\n"),
        ("justfile", 'v{0} := v{1} + " " + v{1}\n', "a:\n  black {{v0}}\n"),
        ("tox.ini", "[v{0}]\nk = {{[v{1}]k}} {{[v{1}]k}}\n", "[testenv]\ncommands=black {[v0]k}"),
    ],
)
def test_definitions_that_double_at_each_step_are_read_quickly(name, line, end):
    text = "".join(line.format(number, number + 1) for number in range(500)) + end
    start = time.process_time()
    assert any("black" in command.values for command in commands(name, text))
    assert time.process_time() - start < 3
