"""Reading YAML within limits, and editing it by splicing at the parser's positions.

No YAML library writes a file back byte for byte.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from ruffshift.config.reading import MAX_DEPTH, too_deep
from ruffshift.model import UserError
from ruffshift.text import BOM, insert_lines, line_end, line_start, remove_block, splice

MAX_VALUES = 100_000  # with every alias expanded
Place = tuple[str | int, ...]


@dataclass
class _Node:
    start: int
    end: int
    event: Any
    children: list["_Node"] = field(default_factory=list)  # a mapping's are key, value, key, ...
    size: int = 1

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def parse(text: str, path: str) -> Any:
    try:
        _compose(text, path)
        return yaml.load(text.removeprefix(BOM), yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or error
        where = f"{path}:{mark.line + 1}" if mark else path
        raise UserError(
            f"is not valid YAML: {cause}", "Correct it, and try again.", where
        ) from None


def set_value(text: str, place: Place, value: Any) -> str:
    text = _free_anchors(text, place)
    holder = _node(text, place[:-1])
    index = _child_index(holder, place[-1])
    if index is not None:
        old = holder.children[index]
        start = old.start
        if isinstance(holder.event, yaml.MappingStartEvent):  # a block value starts on a new line
            start = holder.children[index - 1].end
            return splice(text, start, old.end, f": {_flow(value)}")
        return splice(text, start, old.end, _flow(value))
    pair = f"{place[-1]}: {_flow(value)}"
    end = holder.children[-1].end
    if holder.is_flow:
        return splice(text, end, end, f", {pair}")
    indent = " " * _column(text, holder.children[0].start)
    return insert_lines(text, line_end(text, end), f"{indent}{pair}\n")


def delete(text: str, place: Place) -> str:
    text = _free_anchors(text, place)
    holder = _node(text, place[:-1])
    last = _child_index(holder, place[-1])
    if last is None:
        raise LookupError(place)
    first = last - isinstance(holder.event, yaml.MappingStartEvent)
    siblings = holder.children
    start, end = siblings[first].start, siblings[last].end
    following = siblings[last + 1] if last + 1 < len(siblings) else None
    if holder.is_flow:
        comma = re.compile(r"[ \t]*,[ \t]*").match(text, end)
        end = comma.end() if comma else end
        if not (text[line_start(text, start) : start] + text[end : line_end(text, end)]).strip():
            return splice(text, line_start(text, start), line_end(text, end))
        return splice(text, siblings[first - 1].end if first and not comma else start, end)
    if first == last:
        if len(siblings) == 1:
            return set_value(text, place[:-1], [])
        return remove_block(text, line_start(text, _dash(text, start)), line_end(text, end))
    if following and text[line_start(text, start) : start].strip():  # it shares the dash's line
        return splice(text, start, following.start)
    return splice(text, line_start(text, start), line_end(text, end))


def insert(text: str, place: Place, index: int, value: Any) -> str:
    """Put `value` at `index` of a list, laid out like its neighbours."""
    holder = _node(text, place)
    items = holder.children
    if not isinstance(holder.event, yaml.SequenceStartEvent):
        raise LookupError(place)
    if holder.is_flow:
        if index < len(items):
            return splice(text, items[index].start, items[index].start, f"{_flow(value)}, ")
        end = items[-1].end if items else holder.end - 1
        return splice(text, end, end, ", " * bool(items) + _flow(value))
    dash = _dash(text, items[0].start)
    gap = text[dash : items[0].start]
    gap = gap if re.fullmatch("- +", gap) else "- "
    lines = _block(value, _column(text, dash), gap, _list_offset(text, items))
    spaced = len(items) > 1 and not text[line_end(text, items[0].end) :].split("\n", 1)[0].strip()
    if index:
        return insert_lines(text, line_end(text, items[index - 1].end), "\n" * spaced + lines)
    return insert_lines(text, line_start(text, dash), lines + "\n" * spaced)


def _compose(text: str, path: str) -> _Node:
    """The tree with aliases left as leaves, each at its own position."""
    shift = int(text.startswith(BOM))
    stack = [_Node(0, 0, None)]
    sizes: dict[str, int] = {}
    total = 0
    event: Any
    for event in yaml.parse(text[shift:], yaml.CSafeLoader):
        start, end = event.start_mark.index + shift, event.end_mark.index + shift
        if isinstance(event, yaml.CollectionEndEvent):
            node = stack.pop()
            node.end = end if node.is_flow else node.children[-1].end
            node.size += sum(child.size for child in node.children)
        elif isinstance(event, yaml.NodeEvent):
            # A block scalar's end mark lies past the blank lines that follow it.
            node = _Node(start, start + len(text[start:end].rstrip()), event)
            stack[-1].children.append(node)
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(node)
            elif isinstance(event, yaml.AliasEvent):
                inside_itself = any(getattr(n.event, "anchor", "") == event.anchor for n in stack)
                node.size = MAX_VALUES if inside_itself else sizes.get(str(event.anchor), 1)
            total += node.size
        else:
            continue
        if node.event.anchor:
            sizes[node.event.anchor] = node.size
        if len(stack) > MAX_DEPTH:
            raise too_deep(path)
        if total > MAX_VALUES:
            cause = f"holds more than {MAX_VALUES:,} values once its aliases are expanded"
            raise UserError(cause, "Use fewer aliases inside aliases.", path)
    return stack[0].children[0] if stack[0].children else stack[0]


def _node(text: str, place: Place) -> _Node:
    """Raises LookupError for a place that exists only through an alias or a merge key."""
    node = _compose(text, "")
    for part in place:
        index = _child_index(node, part)
        if index is None:
            raise LookupError(place)
        node = node.children[index]
    return node


def _child_index(holder: _Node, part: str | int) -> int | None:
    if isinstance(part, int):
        return part
    keys = [getattr(key.event, "value", None) for key in holder.children[::2]]
    return keys.index(part) * 2 + 1 if part in keys else None


def _free_anchors(text: str, place: Place) -> str:
    """Move each anchor defined at `place` to the first alias outside it, so `place` can go."""
    try:
        doomed = _node(text, place)
    except LookupError:
        return text
    anchors = {
        node.event.anchor: node
        for node in doomed.walk()
        if node.event.anchor and not isinstance(node.event, yaml.AliasEvent)
    }
    heirs = []
    for node in _compose(text, "").walk():
        if node.start >= doomed.end and node.event.anchor in anchors:
            heirs.append((node, _flow(_value_at(text, anchors.pop(node.event.anchor).start))))
    for node, value in reversed(heirs):
        text = splice(text, node.start, node.end, f"&{node.event.anchor} {value}")
    return text


def _value_at(text: str, offset: int) -> Any:
    pending: list[Any] = [yaml.compose(text.removeprefix(BOM), yaml.CSafeLoader)]
    while (node := pending.pop(0)).start_mark.index != offset - text.startswith(BOM):
        if isinstance(node, yaml.MappingNode):
            pending += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value
    return yaml.safe_load(yaml.serialize(node))


def _dash(text: str, item_start: int) -> int:
    start = line_start(text, item_start)
    while not (dash := re.compile(r" *-(?=\s)").match(text, start)):
        start = line_start(text, start - 1)
    return dash.end() - 1


def _column(text: str, offset: int) -> int:
    return offset - line_start(text, offset)


def _list_offset(text: str, items: list[_Node]) -> int:
    """How far the neighbours indent a nested list's dashes past its key."""
    for item in items:
        for key, value in zip(item.children[::2], item.children[1::2], strict=False):
            if isinstance(value.event, yaml.SequenceStartEvent) and not value.is_flow:
                return _column(text, _dash(text, value.children[0].start)) - _column(
                    text, key.start
                )
    return 2


def _block(item: Any, column: int, gap: str, list_offset: int) -> str:
    if not isinstance(item, dict):
        return f"{' ' * column}{gap}{_flow(item)}\n"
    inner = column + len(gap)
    lines = ""
    for key, value in item.items():
        lines += " " * inner if lines else " " * column + gap
        if isinstance(value, list) and value and isinstance(value[0], dict):
            nested = (_block(child, inner + list_offset, gap, list_offset) for child in value)
            lines += f"{key}:\n{''.join(nested)}"
        else:
            lines += f"{key}: {_flow(value)}\n"
    return lines


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    if not isinstance(value, str) or not value.isprintable():
        return json.dumps(value, ensure_ascii=False, default=str)
    if re.fullmatch(r"[\w./-][\w./:@=+-]*[\w/]", value) and yaml.safe_load(value) == value:
        return value
    return "'" + value.replace("'", "''") + "'"


def render(value: dict[str, Any]) -> str:
    """One entry of a list, in the commonest layout."""
    return _block(value, 2, "- ", 2)
