"""YAML as a tree that knows where each value is written, read within limits."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from ruffshift.config.reading import MAX_DEPTH, too_deep
from ruffshift.model import UserError
from ruffshift.text import line_start

MAX_VALUES = 100_000  # with every alias expanded


@dataclass(eq=False)
class Node:
    """`node["key"]`, `entries` and `items` follow aliases. What is not there is a false node."""

    start: int
    end: int
    event: Any
    children: list["Node"] = field(default_factory=list)  # a mapping's are key, value, key, ...
    size: int = 1
    target: "Node | None" = None  # of an alias

    def __bool__(self) -> bool:
        return self.event is not None

    def __getitem__(self, key: str) -> "Node":
        return self.entries.get(key, Node(0, 0, None))

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def is_list(self) -> bool:
        return isinstance(self.event, yaml.SequenceStartEvent)

    @property
    def is_scalar(self) -> bool:
        return isinstance(self.event, yaml.ScalarEvent)

    @property
    def value(self) -> str:
        """Empty for anything but a scalar."""
        return str(getattr(self.event, "value", ""))

    @property
    def style(self) -> str:
        """A scalar's quote, or `|` or `>`. Empty for a plain one."""
        return getattr(self.event, "style", None) or ""

    @property
    def items(self) -> list["Node"]:
        if not self.is_list:
            return []
        return [child.target or child for child in self.children]

    @property
    def entries(self) -> dict[str, "Node"]:
        if not self.is_mapping:
            return {}
        found = {}
        for key, written in zip(self.children[::2], self.children[1::2], strict=True):
            value = written.target or written
            if key.value != "<<":
                found[key.value] = value
                continue
            for merged in value.items or [value]:
                found = merged.entries | found
        return found

    def walk(self) -> Iterator["Node"]:
        """Each node once, where it is written."""
        yield self
        for child in self.children:
            yield from child.walk()


def documents(text: str, path: str) -> list[Node]:
    """At least one. Aliases are left as leaves, each at its own position."""
    shift = line_start(text, 0)  # past a byte-order mark
    stack = [Node(0, 0, None)]
    anchors: dict[str, Node] = {}
    total = 0
    event: Any
    for event in yaml.parse(text[shift:], yaml.CSafeLoader):
        start, end = event.start_mark.index + shift, event.end_mark.index + shift
        if isinstance(event, yaml.CollectionEndEvent):
            node = stack.pop()
            node.end = end
            if not node.is_flow:
                node.end = node.children[-1].end
            node.size += sum(child.size for child in node.children)
        elif isinstance(event, yaml.NodeEvent):
            # A block scalar's end mark lies past the blank lines that follow it.
            node = Node(start, start + len(text[start:end].rstrip()), event)
            stack[-1].children.append(node)
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(node)
            if isinstance(event, yaml.AliasEvent):
                node.target = anchors.get(str(event.anchor))
                if node.target in stack:
                    node.size = MAX_VALUES  # it is inside itself
                elif node.target:
                    node.size = node.target.size
            elif event.anchor:
                anchors[event.anchor] = node
            total += node.size
        if len(stack) > MAX_DEPTH:
            raise too_deep(path)
        if total > MAX_VALUES:
            cause = f"holds more than {MAX_VALUES:,} values once its aliases are expanded"
            raise UserError(cause, "Use fewer aliases inside aliases.", path)
    return stack[0].children or stack


def documents_if_valid(text: str) -> list[Node]:
    """For a file that is no config of ours: one that cannot be read is as if it were empty."""
    try:
        return documents(text, "")
    except (yaml.YAMLError, ValueError, UserError):
        return [Node(0, 0, None)]
