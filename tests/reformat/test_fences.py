"""What the pipeline does about a harm, whichever guard found it."""

import ast
import json
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.obtain import obtain
from ruffshift.reformat import fences, yapf_pragmas
from ruffshift.reformat.harm import Harm, KeptLayout
from ruffshift.reformat.settle import Settler
from ruffshift.source.source import Source
from ruffshift.workspace.sandbox import Sandbox
from ruffshift.workspace.tree import Checkout, Overlay
from tests.support import NEWEST, OLDEST

OFF, ON = "# fmt: off\n", "# fmt: on\n"
CELL = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
NOTEBOOK = {
    "cells": [CELL | {"source": ["keep = 'a'"]}],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 4,
}
KEPT = {
    "skip.py": ("keep = 'a'\nx = 'b'\n", "keep = 'a'  # fmt: skip\nx = \"b\"\n"),
    "end.py": ("end = 'a'\nx = 'b'\n", f"{OFF}end = 'a'\n{ON}x = \"b\"\n"),
    "two.py": ("end = 'a'\n\nend = 'a'\n", f"{OFF}end = 'a'\n\nend = 'a'\n{ON}"),
    "bom.py": ("\ufeffend = 'a'\r\n", "# fmt: off\r\nend = 'a'\r\n# fmt: on\r\n"),
    "header.py": (
        "if end == 'a':\n    keep = 'a'\n",
        f"{OFF}if end == 'a':\n    keep = 'a'\n{ON}",
    ),
    "case.py": (
        "match x:\n    case _ if end == 'a':\n        pass\n",
        f"{OFF}match x:\n    case _ if end == 'a':\n        pass\n{ON}",
    ),
    "comment.py": (
        "#!/bin/x\n#keep\n#keep\nx = 'b'\n",
        f'#!/bin/x\n{OFF}#keep\n#keep\n{ON}x = "b"\n',
    ),
    "above_skip.py": (
        "#keep\nkeep = 'a'\nx = 'b'\n",
        f"{OFF}#keep\nkeep = 'a'\n{ON}x = \"b\"\n",
    ),
    "last.py": ("x = 'b'\n#keep\n", f'x = "b"\n{OFF}#keep\n{ON}'),
    "trailing.py": ("x = 1  #keep\n", f"{OFF}x = 1  #keep\n{ON}"),
    "else.py": (
        "if x:\n    pass\n#keep\nelse:\n    pass\n",
        f"{OFF}if x:\n    pass\n#keep\nelse:\n    pass\n{ON}",
    ),
}
LEFT = {
    "no_statement.py": "#keep\n",
    "coding.py": "#keep\n# coding: utf-8\nx = 'b'\n",
    "book.ipynb": json.dumps(NOTEBOOK),
}


def never(_):
    return False


def still_matches(_, before, after):
    for pattern in ("keep = 'a'", "#keep", r"(?m)end ==? 'a':?\r?$"):
        if len(re.findall(pattern, after)) < len(re.findall(pattern, before)):
            yield from (Harm(found.start(), "it is read") for found in re.finditer(pattern, before))


@pytest.fixture(scope="module", params=[OLDEST, NEWEST])
def settled(request):
    texts = {path: before for path, (before, _) in KEPT.items()} | LEFT
    files = {"ruff.toml": b"target-version = 'py311'\n"}
    files |= {path: text.encode() for path, text in texts.items()}
    left = set()
    with Sandbox.open(Overlay(Checkout("project", ()), files)) as sandbox:

        def leave_alone(path, _):
            left.add(path)
            sandbox.write(path, texts[path])

        def formats(path):
            return path not in left

        sandbox.load(files)
        binary = obtain(request.param)
        settler = Settler(sandbox, binary, never, never, formats, [still_matches], leave_alone)
        settler.settle(texts)
        return {path: sandbox.text(path) for path in texts}, left, settler.kept_layout


@pytest.mark.parametrize("path", KEPT)
def test_a_place_gets_the_narrowest_fence_that_protects_it(settled, path):
    assert settled[0][path] == KEPT[path][1]


def test_a_file_that_no_fence_protects_is_left_alone(settled):
    _, left, kept = settled
    assert left == set(LEFT)
    assert not [each for each in kept if each.path in LEFT]


def test_each_place_is_listed_once_with_its_row(settled):
    kept = [each for each in settled[2] if each.path == "two.py"]
    assert kept == [KeptLayout("two.py", 1, "it is read"), KeptLayout("two.py", 3, "it is read")]


def test_many_fences_take_little_time():
    source = Source("a = 1\nb = 2\n" * 5000)
    places = {statement.start for statement in source.statements[::2]}
    start = time.process_time()
    assert len(Source(fences.freeze(source, places, places, 80)).unformatted_regions) == 5000
    pairs = "class A:\n" + "    # yapf: disable\n    a = 1\n    # yapf: enable\n    b = 2\n" * 3000
    assert yapf_pragmas.translate(pairs, False, False, list).translated == 3000
    assert time.process_time() - start < 3


@settings(max_examples=100)
@given(st.data())
def test_fences_cover_their_places_and_keep_the_tree(data):
    text = "# a\n@d\ndef f():\n    # b\n    x = 1; y = 2\n    if x: z()\n    # c\n    else:\n"
    text += "        # nosemgrep\n        g(\n  1)\n        h()\nclass A: ...\nw = 1\n"
    source = Source(text)
    every = sorted({fences.place_at(source, offset) for offset in range(len(text))})
    places = data.draw(st.sets(st.sampled_from(every), min_size=1))
    fenced = Source(fences.freeze(source, places, places, 80))
    assert ast.dump(ast.parse(fenced.text)) == ast.dump(ast.parse(text))
    regions = [region for region in fenced.unformatted_regions if region.is_honoured]
    kept = "".join(fenced.text[start:end] for start, end, _ in regions)
    assert all(source[source.line(place)] in kept for place in places)
    assert "# nosemgrep\n        g(" in fenced.text
