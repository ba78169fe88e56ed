"""The literal lists that a setup.py gives as its requirements. It is read, and never run."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from ruffshift.callers.packages.requirement_list import Requirement
from ruffshift.source.source import Source, Span
from ruffshift.source.syntax import parse
from ruffshift.text import line_start

# Each argument of `setup`, to the label of what it holds. That of run time is empty.
_ARGUMENTS = {"install_requires": "", "extras_require": "", "tests_require": "tests_require"}


def literal_lists(text: str) -> list[tuple[set[str], list[Requirement]]]:
    """Each with the extras that it is a part of."""
    module = parse(text)
    if module is None:
        return []
    definitions: dict[str, list[tuple[ast.expr, str | None]]] = defaultdict(list)
    pending: list[tuple[ast.AST, str]] = []
    for node in ast.walk(module):
        for name, value, key in _definitions(node):
            definitions[name].append((value, key))
            if key in _ARGUMENTS:
                pending.append((value, _ARGUMENTS[key]))
        for key, value in _keyed_values(node):
            if key in _ARGUMENTS:
                pending.append((value, _ARGUMENTS[key]))

    labels: dict[ast.List | ast.Tuple | ast.Set, set[str]] = defaultdict(set)
    seen = set()
    while pending:
        node, label = pending.pop()
        if (node, label) in seen:
            continue
        seen.add((node, label))
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            labels[node].add(label)
        if isinstance(node, ast.Name):
            pending += [(value, label or key or "") for value, key in definitions[node.id]]
        elif keyed := _keyed_values(node):
            pending += [(value, label or key or "") for key, value in keyed]
        else:
            pending += [(child, label) for child in ast.iter_child_nodes(node)]
    source = Source(text)
    return [(found, _strings(source, node.elts)) for node, found in labels.items()]


def _definitions(node: ast.AST) -> Iterator[tuple[str, ast.expr, str | None]]:
    """A name, a value that it gets, and the key under which it gets it."""
    if isinstance(node, ast.FunctionDef):
        for inner in ast.walk(node):
            if isinstance(inner, ast.Return) and inner.value:
                yield node.name, inner.value, None
    elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and node.value:
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if isinstance(target, ast.Name):
                yield target.id, node.value, None
            elif isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
                yield target.value.id, node.value, _string(target.slice)


def _keyed_values(node: ast.AST) -> list[tuple[str | None, ast.expr]]:
    if isinstance(node, ast.Dict):
        return list(zip(map(_string, node.keys), node.values, strict=True))
    if isinstance(node, ast.Call):
        return [(keyword.arg, keyword.value) for keyword in node.keywords]
    return []


def _string(node: ast.AST | None) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return None


def _strings(source: Source, nodes: list[ast.expr]) -> list[Requirement]:
    found = []
    for node in nodes:
        value = _string(node)
        if value and node.end_lineno == node.lineno and node.end_col_offset:
            start = line_start(source.text, source.offset(node.lineno))
            line = source.text[start : start + node.end_col_offset].encode()  # ast counts bytes
            columns = (node.col_offset, node.end_col_offset)
            span = Span(*(start + len(line[:column].decode()) for column in columns))
            around = source.text[span.start - 1] + source.text[span.end : span.end + 1]
            if around != "()":  # they would stay behind, as an empty tuple
                found.append(Requirement(value, span))
    return found
