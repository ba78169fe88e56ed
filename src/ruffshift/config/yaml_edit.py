"""Reading YAML within limits, and editing it by splicing at the parser's positions.

No YAML library writes a file back byte for byte.
"""

import json
import re
from typing import Any

import yaml

from ruffshift.config.yaml_nodes import Node, documents
from ruffshift.model import UserError
from ruffshift.text import BOM, insert_lines, line_end, line_start, remove_block, splice

Place = tuple[str | int, ...]


def parse(text: str, path: str) -> Any:
    try:
        documents(text, path)
        return yaml.load(text.removeprefix(BOM), yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or error
        if mark:
            path = f"{path}:{mark.line + 1}"
        raise UserError(f"is not valid YAML: {cause}", "Correct it, and try again.", path) from None


def set_value(text: str, place: Place, value: Any) -> str:
    text = _free_anchors(text, place)
    holder = _node(text, place[:-1])
    index = _child_index(holder, place[-1])
    if index is not None:
        old = holder.children[index]
        if holder.is_mapping:  # a block value starts on a new line
            return splice(text, holder.children[index - 1].end, old.end, f": {flow(value)}")
        return splice(text, old.start, old.end, flow(value))
    pair = f"{place[-1]}: {flow(value)}"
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
    siblings = holder.children
    first = last
    if holder.is_mapping:
        first -= 1  # the key goes with its value
    start, end = siblings[first].start, siblings[last].end
    if holder.is_flow:
        return _delete_in_flow(text, start, end, siblings[:first])
    if holder.is_list and len(siblings) == 1:
        return set_value(text, place[:-1], [])
    if holder.is_list:
        top = line_start(text, _dash(text, start))
        return remove_block(text, top, _end_of_item(text, siblings[last]))
    shares_line_with_dash = text[line_start(text, start) : start].strip()
    if shares_line_with_dash and last + 1 < len(siblings):
        return splice(text, start, siblings[last + 1].start)
    return splice(text, line_start(text, start), line_end(text, end))


def _delete_in_flow(text: str, start: int, end: int, earlier: list[Node]) -> str:
    comma = re.compile(r"[ \t]*,[ \t]*").match(text, end)
    if comma:
        end = comma.end()
    rest_of_line = text[line_start(text, start) : start] + text[end : line_end(text, end)]
    if not rest_of_line.strip():
        return splice(text, line_start(text, start), line_end(text, end))
    if earlier and not comma:  # the comma before it goes
        start = earlier[-1].end
    return splice(text, start, end)


def insert(text: str, place: Place, index: int, value: Any, takes_heading: bool = False) -> str:
    """Put `value` at `index` of a list, laid out like its neighbours.

    With `takes_heading`, it goes under the comments that are above the item there.
    """
    holder = _node(text, place)
    items = holder.children
    if not holder.is_list:
        raise LookupError(place)
    if not items:
        return splice(text, holder.end - 1, holder.end - 1, flow(value))
    if holder.is_flow and index < len(items):
        return splice(text, items[index].start, items[index].start, f"{flow(value)}, ")
    if holder.is_flow:
        return splice(text, items[-1].end, items[-1].end, f", {flow(value)}")
    dash = _dash(text, items[0].start)
    gap = text[dash : items[0].start]
    if not re.fullmatch("- +", gap):
        gap = "- "
    lines = _block(value, _column(text, dash), gap, _list_offset(text, items))
    blank = ""
    if len(items) > 1 and not takes_heading:  # the item that it takes that from is to go
        nearest_gap = _end_of_item(text, items[min(max(index - 1, 0), len(items) - 2)])
        if not text[nearest_gap : line_end(text, nearest_gap)].strip():
            blank = "\n"
    if index and not takes_heading:
        return insert_lines(text, _end_of_item(text, items[index - 1]), blank + lines)
    return insert_lines(text, line_start(text, _dash(text, items[index].start)), lines + blank)


def _end_of_item(text: str, item: Node) -> int:
    """Past its last line, and past the comments that are indented as a part of it."""
    column = _column(text, _dash(text, item.start))
    inner_comment = re.compile(rf" {{{column + 1},}}#")
    end = past_keys = line_end(text, item.end)
    while comment := inner_comment.match(text, end):
        end = line_end(text, end)
        if re.compile(r" *(- |[a-z_-]+:)").match(text, comment.end()):
            past_keys = end
    # Prose that touches the next item may well be about that.
    return past_keys if text[end : line_end(text, end)].strip() else end


def _node(text: str, place: Place) -> Node:
    """Raises LookupError for a place that exists only through an alias or a merge key."""
    node = documents(text, "")[0]
    for part in place:
        index = _child_index(node, part)
        if index is None:
            raise LookupError(place)
        node = node.children[index]
    return node


def _child_index(holder: Node, part: str | int) -> int | None:
    if isinstance(part, int):
        return part
    keys = [getattr(key.event, "value", None) for key in holder.children[::2]]
    if part not in keys:
        return None
    return keys.index(part) * 2 + 1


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
    for node in documents(text, "")[0].walk():
        if node.start >= doomed.end and node.event.anchor in anchors:
            heirs.append((node, _rewritten_at(text, anchors.pop(node.event.anchor), node)))
    for node, value in reversed(heirs):
        text = splice(text, node.start, node.end, f"&{node.event.anchor}{value}")
    return text


def _rewritten_at(text: str, node: Node, alias: Node) -> str:
    """What follows the anchor in its new place. A list of plain items keeps its lines."""
    key = re.fullmatch(r"( *)[\w-]+: +", text[line_start(text, alias.start) : alias.start])
    is_last = not text[alias.end : line_end(text, alias.end)].strip()
    is_plain = not any(item.children or item.event.anchor for item in node.children)
    if not (key and is_last and is_plain and node.is_list and not node.is_flow):
        return f" {flow(_value_at(text, node.start))}"
    old_indent = re.match(" *", text[line_start(text, node.start) : node.start])
    assert old_indent is not None
    lines = text[line_end(text, node.start) : line_end(text, node.children[-1].end)].splitlines()
    return "".join(f"\n{key[1]}{line.removeprefix(old_indent[0])}".rstrip(" ") for line in lines)


def _value_at(text: str, offset: int) -> Any:
    pending: list[Any] = [yaml.compose(text.removeprefix(BOM), yaml.CSafeLoader)]
    while (node := pending.pop(0)).start_mark.index != offset - line_start(text, 0):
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


def _list_offset(text: str, items: list[Node]) -> int:
    """How far the neighbours indent a nested list's dashes past its key."""
    for item in items:
        for key, value in zip(item.children[::2], item.children[1::2], strict=False):
            if value.is_list and not value.is_flow:
                dash = _dash(text, value.children[0].start)
                return _column(text, dash) - _column(text, key.start)
    return 2


def _block(item: Any, column: int, gap: str, list_offset: int) -> str:
    if not isinstance(item, dict):
        return f"{' ' * column}{gap}{flow(item)}\n"
    inner = column + len(gap)
    lead = " " * column + gap
    lines = ""
    for key, value in item.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            nested = (_block(child, inner + list_offset, gap, list_offset) for child in value)
            lines += f"{lead}{key}:\n{''.join(nested)}"
        else:
            lines += f"{lead}{key}: {flow(value)}\n"
        lead = " " * inner
    return lines


def flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    if not isinstance(value, str) or not value.isprintable():
        return json.dumps(value, ensure_ascii=False, default=str)
    if re.fullmatch(r"[\w./-][\w./:@=+-]*[\w/]", value) and yaml.safe_load(value) == value:
        return value
    return "'" + value.replace("'", "''") + "'"


def render(value: dict[str, Any]) -> str:
    """One entry of a list, in the commonest layout."""
    return _block(value, 2, "- ", 2)
