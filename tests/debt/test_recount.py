import json

import pytest

from ruffshift.debt.recount import Debt
from ruffshift.obtain import obtain
from ruffshift.workspace.tree import Checkout
from tests.support import NEWEST, OLDEST

CONFIG = """
    [lint]
    select = ["E", "F", "I", "W", "EXE", "INP", "N999"]
    [lint.per-file-ignores]
    "pkg/inner/*" = ["E711"]
    "./pkg/inner/a.py" = ["F401"]  # ruffshift: F401=1
    """
CELL = {
    "cell_type": "code",
    "execution_count": None,
    "metadata": {},
    "outputs": [],
    "source": ["import os"],
}
NOTEBOOK = json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.mark.parametrize("version", [OLDEST, NEWEST])
@pytest.mark.parametrize(
    ("name", "content", "codes"),
    [
        ("pkg/inner/a.py", b"import os\n\nx = 1 if id == None else 2\n", ["F401"]),
        ("pkg/inner/a.py", b"\xef\xbb\xbfimport os\r\n", ["F401"]),
        ("pkg/inner/a.py", b"import pkg\nimport yaml\n\nx = pkg, yaml\n", ["I001"]),
        ("pkg/inner/a.py", b"#!/usr/bin/env python\n", ["EXE001"]),
        ("pkg/inner/a.py", b"x = '\xe9'\n", ["E902"]),
        ("pkg/inner/Bad-Name.py", b"", ["N999"]),
        ("pkg/loose/@a.py", b"x = 1\n", ["INP001"]),
        ("pkg/inner/b.ipynb", NOTEBOOK.encode(), ["F401"]),
    ],
)
def test_an_unsaved_file_has_the_same_findings_alone_and_among_others(
    project, version, name, content, codes
):
    path, other = f"sub/{name}", "sub/pkg/__init__.py"
    files = {"sub/ruff.toml": CONFIG, other: "", "sub/pkg/inner/__init__.py": "", path: ""}
    root = str(project.write(files).path)
    debt = Debt(Checkout(root, files))

    def findings(contents):
        found = debt.findings_if(root, obtain(version), contents)
        return [(each.path, each.code, each.row, each.cell) for each in found]

    alone = findings({path: content})
    assert [code for _, code, _, _ in alone] == codes
    assert alone == findings({path: content, other: b""})
