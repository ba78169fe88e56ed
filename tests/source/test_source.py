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
from hypothesis import given, settings
from hypothesis import strategies as st

from ruffshift.source.imports import imported_packages, imported_words
from ruffshift.source.source import Source

MODULES = [argparse, ast, asyncio.tasks, dataclasses, textwrap, tokenize, typing]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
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
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    eager = [node for node in imports if not getattr(node, "is_lazy", False)]
    assert sorted(names) == sorted(alias.name for node in eager for alias in node.names)


@pytest.mark.parametrize(
    "literal", ['f"{a["#"]}"', "f'{a:{b}} {{ #'", 'rf"""{f"{"#"}"}"""', r'"\" #"', 'f"{{"']
)
def test_a_hash_inside_a_string(literal):
    source = Source(f"x = {literal}  # real\n")
    assert [source[span] for span in source.comments] == ["# real"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_lines_near_an_offset_are_those_of_the_whole_file(newline):
    source = Source(inspect.getsource(dataclasses).replace("\n", newline))
    lines = source.logical_lines
    assert list(source.logical_lines_at(line.end - 1 for line in lines)) == lines
    assert list(source.logical_lines_at(line.start for line in lines[::7])) == lines[::7]


def test_brackets_of_any_depth():
    deep = "x = " + "[\n" * 90 + "]" * 90
    source = Source(f"{deep}\nif {{1: (2)}}: y: int = 1; z\n")
    found = [source.text[s.start : s.end] for s in source.statements]
    assert found == [deep, "if {1: (2)}:", "y: int = 1", "z"]


@settings(max_examples=300)
@given(st.text(" \n\r\f\\;:=([{}])#'\"@xif\ufeff", max_size=30))
def test_any_text_can_be_read(text):
    source = Source(f"{text}# fmt: off\n{text}")
    assert len(source.masked) == len(source.text)
    assert all(statement.start < statement.end for statement in source.statements)
    assert all(region.start <= region.end for region in source.unformatted_regions)
    list(source.logical_lines_at(range(len(source.text))))


def test_the_quick_scan_of_imports():
    content = (
        b"\xef\xbb\xbfimport a.b, c as d\rfrom e.f import (\n g,\n)\nfrom . import h\n"
        b"try: import i\n# we import j\nx = 'from k import l'\n"
        b'    "from m import*\\n",\n'
    )
    assert imported_packages(content) == set("aceim")
    assert imported_words(content) >= set("abcefghim")
