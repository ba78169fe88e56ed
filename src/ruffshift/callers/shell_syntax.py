"""The syntax tree of a piece of shell, and where a command stands in it."""

import re
from functools import cache
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from ruffshift.text import line_end, line_start

_BLOCKS = ("program", "compound_statement", "do_group", "subshell", "else_clause", "case_item")
_WRAPPERS = ("negated_command", "command_substitution", "process_substitution", "string")
_OWN_DIRECTORY = ("subshell", "command_substitution", "function_definition")
_SCRIPTS_ARGUMENTS = re.compile(r'"?\$([@*1]|\{[@*]\}|\{1(:?[-+][^{}]*)?\})"?')
REFERENCE = re.compile(r'("?)\$(?:([\w@*]+)|\{([\w.@*-]+)(?:\[[@*]\])?\})\1')


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def word_nodes(command: Node) -> list[Node]:
    if command.type == "declaration_command":
        return command.children
    nodes = []
    for child in command.named_children:
        if child.type == "command_name":
            nodes += child.named_children
        elif not child.type.endswith("_redirect") and child.type != "comment":
            nodes.append(child)
    return [node for node in nodes if node.end_byte > node.start_byte]


class ShellSyntax:
    """It keeps each node's relatives: the parser finds them by a walk from the root each time."""

    def __init__(self, text: str) -> None:
        self._text = text
        # One byte for each character keeps the parser's offsets true.
        self.root = _parser().parse(text.encode("ascii", "replace")).root_node
        self.nodes = []  # the named ones, in the order of the text
        self._parents = {self.root: self.root}
        self._chains: dict[Node, Node] = {}  # a part of a chain of `&&`, to the whole
        self._previous: dict[Node, Node] = {}
        self._following: dict[Node, Node] = {}
        pending = [self.root]
        while pending:
            node = pending.pop()
            self.nodes.append(node)
            children = node.named_children
            for previous, following in pairwise(children):
                self._previous[following] = previous
                self._following[previous] = following
            for child in reversed(children):
                pending.append(child)
                self._parents[child] = node
                if _is_and(node):
                    self._chains[child] = self._chains.get(node, node)

    def source(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]

    def is_whole(self, node: Node) -> bool:
        return self._parents[node] == self.root and self.root.named_child_count == 1

    def has_own_lines(self, node: Node) -> bool:
        """Whether it is a statement, with nothing before or after it on its lines."""
        if not self._is_statement(node):
            return False
        before = self._text[line_start(self._text, node.start_byte) : node.start_byte]
        after = self._text[node.end_byte : line_end(self._text, node.end_byte)]
        return not (before + after).strip()

    def block_and_removal(self, node: Node) -> tuple[object, tuple[int, int] | None]:
        """What it always runs together with, and the text that goes if it does."""
        parent = self._parents[node]
        block: object
        if self.has_own_lines(node):
            block = parent.byte_range, self._clause_start(node)
            previous, following = self._previous.get(node), self._following.get(node)
        elif node in self._chains:
            block = self._chains[node].byte_range
            previous, following = parent.children[0], None
            if previous == node:
                following = parent.children[-1]
            elif parent in self._chains:
                following = self._parents[parent].children[-1]
        else:
            return None, None
        if following:
            return block, (node.start_byte, following.start_byte)
        if previous:
            return block, (previous.end_byte, node.end_byte)
        return None, None

    def takes_an_and(self, node: Node) -> bool:
        """Whether `&& another` may follow it, so that the two fail where the one did."""
        parent = self._parents[node]
        if parent.type == "list":
            return _is_and(parent) or parent.children[0] == node
        return parent.type not in ("negated_command", "pipeline", "redirected_statement")

    def is_output_read(self, node: Node) -> bool:
        while node != self.root:
            node = self._chains.get(node, node)
            parent = self._parents[node]
            if parent.type in ("command_substitution", "process_substitution"):
                return True
            if parent.type == "pipeline" and node in self._following:
                words = self.source(self._following[node]).split()
                return words[:1] != ["tee"] or self._text.count(words[-1]) > 1
            if parent.type == "redirected_statement":
                redirections = self._text[node.end_byte : parent.end_byte]
                if re.search(r"(?<![2>])>>?\s*(?!/dev/null|&)[^\s>]", redirections):
                    return True
            if self._is_statement(node):
                return False
            node = parent
        return False

    def commands_printing(self, node: Node) -> list[Node]:
        """The stages of the pipeline whose output is that of `node`, or of what it substitutes."""
        stages = []
        pending = [node]
        while pending:
            node = pending.pop()
            children = node.named_children
            if node.type == "pipeline":
                pending += [child for child in reversed(children) if child.type != "comment"]
            elif node.type == "redirected_statement" or self._ends_in_true(node):
                pending += children[:1]
            elif node.type in _WRAPPERS and len(children) == 1:
                pending += children
            else:
                stages.append(node)
        return stages

    def commands_feeding(self, node: Node) -> list[Node]:
        """The stages that make the input of a command, or of the loop that it is the test of."""
        if self._parents[node].type == "while_statement":
            node = self._parents[node]
        parent = self._parents[node]
        beside = parent.named_children if parent.type == "redirected_statement" else []
        for redirect in [*node.named_children, *beside]:
            if redirect.type.endswith("_redirect") and self.source(redirect).startswith("<"):
                return self.commands_printing(redirect.named_children[-1])
        if parent.type == "redirected_statement":
            node, parent = parent, self._parents[parent]
        if parent.type != "pipeline":
            return []
        stages = self.commands_printing(parent)
        return [stage for stage in stages if stage.end_byte <= node.start_byte]

    def is_failure_dropped(self, node: Node) -> bool:
        """Whether `|| true` follows it, or the chain of `&&` that it is in."""
        if self._parents[node].type == "redirected_statement":
            node = self._parents[node]
        node = self._chains.get(node, node)
        parent = self._parents[node]
        return parent.children[0] == node and self._ends_in_true(parent)

    def _ends_in_true(self, node: Node) -> bool:
        return node.type == "list" and self.source(node.children[-1]) in ("true", ":", "exit 0")

    def is_unconditional(self, assignment: Node) -> bool:
        parent = self._parents[assignment]
        if parent.type == "declaration_command":
            parent = self._parents[parent]
        return parent.type in ("program", "compound_statement")

    def functions_with_other_arguments(self) -> list[Node]:
        """Those to which no call hands on the script's own, as `main "$@"` does."""
        handed_on = set()
        for node in self.nodes:
            words = list(map(self.source, word_nodes(node))) if node.type == "command" else []
            if len(words) > 1 and _SCRIPTS_ARGUMENTS.fullmatch(words[1]):
                handed_on.add(words[0])
        functions = [node for node in self.nodes if node.type == "function_definition"]
        return [each for each in functions if self.source(each.named_children[0]) not in handed_on]

    def scope_of(self, node: Node) -> Node:
        """The part of the script that a `cd` holds for."""
        while node != self.root and node.type not in _OWN_DIRECTORY:
            node = self._chains.get(node) or self._parents[node]
        return node

    def _is_statement(self, node: Node) -> bool:
        """Whether it stands in a block, where nothing but `set -e` looks at how it ends."""
        return self._parents[node].type in _BLOCKS or self._clause_start(node) > 0

    def _clause_start(self, node: Node) -> int:
        """Where the `then` before it is, or 0."""
        parent = self._parents[node]
        if parent.type in ("if_statement", "elif_clause"):
            for sibling in parent.children:
                if sibling.type == "then" and sibling.start_byte < node.start_byte:
                    return sibling.start_byte
        return 0


def _is_and(node: Node) -> bool:
    return node.type == "list" and node.children[1].type == "&&"
