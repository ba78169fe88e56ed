"""Python's own tokenizer and parser are the oracle, on the standard library's code."""

import argparse
import ast
import asyncio.tasks
import dataclasses
import inspect
import io
import textwrap
import tokenize
import typing

import pytest

from ruffshift.source.source import Source

MODULES = [argparse, ast, asyncio.tasks, dataclasses, textwrap, tokenize, typing]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("module", MODULES)
def test_comments_statements_and_imports(module, newline):
    text = inspect.getsource(module)
    source = Source(text.replace("\n", newline))
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    assert [source[span] for span in source.comments] == [
        t.string for t in tokens if t.type == tokenize.COMMENT
    ]
    nodes = list(ast.walk(ast.parse(text)))
    simple = sorted(
        n.lineno
        for n in nodes
        if isinstance(n, ast.stmt) and not {"body", "cases"} & set(n._fields)
    )
    found = source.statements
    assert [
        source.row(s.start) for s in found if not s.is_header and source.text[s.start] != "@"
    ] == simple
    names = [name.name or name.module for block in source.import_blocks for name in block.names]
    assert sorted(names) == sorted(node.name for node in nodes if isinstance(node, ast.alias))


@pytest.mark.parametrize(
    "literal", ['f"{a["#"]}"', "f'{a:{b}} {{ #'", 'rf"""{f"{"#"}"}"""', r'"\" #"', 'f"{{"']
)
def test_a_hash_inside_a_string(literal):
    source = Source(f"x = {literal}  # real\n")
    assert [source[span] for span in source.comments] == ["# real"]
