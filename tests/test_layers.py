"""Imports point only downward."""

import ast

from tests.support import ROOT

LAYERS = [
    ["__main__"],
    ["main"],
    ["cli"],
    ["handlers"],
    ["report"],
    ["commands"],
    ["plan", "branches"],
    ["callers"],
    ["legacy"],
    ["commit_messages", "migration_record"],
    ["debt"],
    ["reformat", "readers"],
    ["rewrite"],
    ["workspace"],
    ["obtain"],
    ["config"],
    ["source"],
    ["git", "ruff"],
    ["background", "child_process", "model", "paths", "text", "word_search", "wording"],
    ["__init__", "__version__"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
PACKAGE = ROOT / "src" / "ruffshift"


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ruffshift"):
            yield from node.module.split(".")[1:2] or (alias.name for alias in node.names)


def test_no_module_imports_from_a_layer_above_its_own():
    upward = [
        (path.name, layer)
        for path in PACKAGE.rglob("*.py")
        for layer in imported_layers(path)
        if DEPTH[layer] < DEPTH[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upward == []
