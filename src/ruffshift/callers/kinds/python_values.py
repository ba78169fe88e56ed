"""What a Python expression holds, as far as the file shows: some text, or a list of words."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice, pairwise, product
from typing import TypeVar

import libcst as cst

from ruffshift.callers import shell
from ruffshift.callers.command import UNKNOWN, FileList, Fragment, Word
from ruffshift.callers.kinds.python_module import (
    OPTION_IN_A_STRING,
    Part,
    PythonModule,
    called_name,
    keyword,
    positional,
    receiver,
)
from ruffshift.source.source import Span
from ruffshift.text import Edit, line_end, line_start

Item = cst.Arg | cst.BaseElement
_T = TypeVar("_T")

ARGUMENTS = "sys.argv[1:]"
_MAX_ALTERNATIVES = 16
_MAX_STEPS = 5000
_GAP = re.compile(r"\$\{(_\d+)\}")  # stands in a text for the value of an expression
_ESCAPES = {"n": "\n", "t": "\t", "\n": "", "\r\n": "", "\\": "\\", '"': '"', "'": "'"}
_FIELDS = {
    "format": re.compile(r"(?<!\{)\{(\w*)(?:[!:][^{}]*)?\}"),
    "%": re.compile(r"(?<!%)%(?:\((\w+)\))?[sdr]"),
}
_LISTS_FILES = re.compile(r"""["'](git|find)\b""")
_NAMES_OPTIONS = re.compile(r"(?i)[\w.]*(opts|options|flags?)(\(\))?")
_KEEP_THEIR_ARGUMENT = ("str", "fspath", "quote", "abspath", "realpath", "normpath", "dedent")
_KEEP_THEIR_RECEIVER = ("resolve", "absolute", "as_posix", "strip")


class TooIntricateError(Exception):
    """The expression has too many values to follow."""


class Values:
    """Reads the parts of one command, and notes which stretches of them can take an edit."""

    def __init__(
        self,
        module: PythonModule,
        posargs: Sequence[str] = (),
        file_list: Callable[[cst.BaseExpression], FileList | None] = lambda node: None,
    ) -> None:
        self._module = module
        self._file_list = file_list
        self._posargs = posargs
        self._steps = 0
        self._gaps: dict[str, cst.BaseExpression | None] = {}
        self._loop_variables: dict[str, cst.BaseExpression | None] = {}
        self._editable: list[Span] = []
        self._single_words: list[Span] = []  # each can only become another single word
        self.literals: set[cst.CSTNode] = set()  # the strings and lists that were read

    def is_editable(self, span: Span) -> bool:
        return any(start <= span.start and span.end <= end for start, end in self._editable)

    def objection(self, edits: Sequence[Edit]) -> str | None:
        for start, end, new in edits:
            is_one_word = Span(start, end) in self._single_words and new and ", " not in new
            if not (is_one_word or self.is_editable(Span(start, end))):
                return "its command line is put together from parts"
        return None

    def choices(self, node: cst.BaseExpression | None) -> list[list[Part]]:
        """Each value as a sum of parts, with variables and conditions followed."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TooIntricateError
        if isinstance(node, cst.Name) and node.value in self._loop_variables:
            return [[Part(self._loop_variables[node.value])]]
        if isinstance(node, cst.Name):
            found = []
            for parts in self._module.definitions(node):
                found += _combined(map(self._choices_of_part, parts))
            return found
        if isinstance(node, cst.IfExp):
            if _is_posargs(node.body):
                return self.choices(node.body if self._posargs else node.orelse)
            return self.choices(node.body) + self.choices(node.orelse)
        if isinstance(node, cst.BooleanOperation) and isinstance(node.operator, cst.Or):
            if self._posargs and _is_posargs(node.left):
                return self.choices(node.left)
            return self.choices(node.right)  # the default, as in `session.posargs or PATHS`
        if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add):
            return _combined([self.choices(node.left), self.choices(node.right)])
        if isinstance(node, cst.Call) and len(node.args) == 1 and not node.args[0].star:
            if called_name(node) in (*_KEEP_THEIR_ARGUMENT, "Path", "list", "tuple"):
                return self.choices(node.args[0].value)
        elif isinstance(node, cst.Call) and called_name(node) in _KEEP_THEIR_RECEIVER:
            return self.choices(receiver(node))
        return [[Part(node)]]

    def _choices_of_part(self, part: Part) -> list[list[Part]]:
        return [[part]] if part.is_item or not part.node else self.choices(part.node)

    def word_lists(self, parts: Sequence[Part], place: Span) -> list[list[Word]]:
        each = []
        for part in parts:
            node = part.node
            if node and part.is_item:
                span = self._module.outer_span(node)
                self._single_words.append(span)
                each.append([[word] for word in self._words(node, span, span)])
            elif isinstance(node, cst.List | cst.Tuple):
                each.append(self.items(node, node.elements))
            elif _is_posargs(node) or (self._posargs and self._module.text(node) == ARGUMENTS):
                each.append([[Word(word, place, place, is_fixed=True) for word in self._posargs]])
            else:
                value = self._dash(part) + UNKNOWN
                listed = self._file_list(node) if node else None
                each.append([[Word(value, place, place, is_fixed=True, file_list=listed)]])
        return _combined(each)

    def items(self, owner: cst.CSTNode, items: Sequence[Item]) -> list[list[Word]]:
        """The words of a list, of a tuple, or of a call's arguments."""
        self.literals.add(owner)
        spans = list(map(self._item_span, items))
        removals = self._removals(items, spans)
        if items and not (isinstance(owner, cst.Tuple) and not owner.lpar):
            self._editable.append(Span(removals[0].start, removals[-1].end))
        each = []
        for item, span, removal in zip(items, spans, removals, strict=True):
            if not self._module.source.text.startswith("*", span.start):
                each.append([[word] for word in self._words(item.value, span, removal)])
                continue
            unpacked = []
            for parts in self.choices(item.value):
                for words in self.word_lists(parts, span):
                    unpacked.append([word._replace(reference=span) for word in words])
            each.append(unpacked)
        return _combined(each)

    def _item_span(self, item: Item) -> Span:
        span = self._module.outer_span(item.value)
        if isinstance(item, cst.StarredElement) or (isinstance(item, cst.Arg) and item.star):
            return Span(self._module.source.masked.rindex("*", 0, span.start), span.end)
        return span

    def _removals(self, items: Sequence[Item], spans: Sequence[Span]) -> list[Span]:
        """Whichever of them go, what is left is still a list, and a tuple is still a tuple."""
        masked = self._module.source.masked
        with_commas = []
        for item, span in zip(items, spans, strict=True):
            if isinstance(item.comma, cst.Comma):
                span = Span(span.start, masked.index(",", span.end) + 1)
            with_commas.append(span)
        lines = [Span(line_start(masked, start), line_end(masked, end)) for start, end in spans]
        pairs = zip(lines, with_commas, strict=True)
        if all(masked[slice(*line)].strip() == masked[slice(*span)] for line, span in pairs):
            return lines
        up_to_the_next = [Span(span.start, following.start) for span, following in pairwise(spans)]
        return [*up_to_the_next, with_commas[-1]]

    def _words(self, node: cst.BaseExpression, span: Span, removal: Span) -> list[Word]:
        """What one item may be."""
        values = self.strings(node)
        if len(values) > 1:
            return [Word(value, span, removal, is_fixed=True) for value in values]
        parts = self.choices(node)[0]
        literal = parts[0].node if len(parts) == 1 else None
        # An option is changed where it is used, so that it can become several.
        is_named = isinstance(node, cst.Name) and not values[0].startswith("-")
        if is_named and isinstance(literal, cst.BaseString):
            definition = self._module.span(literal)
            self._single_words.append(definition)
            return [Word(values[0], definition, removal, span)]
        listed = self._file_list(node) if values[0] == UNKNOWN else None
        return [Word(values[0], span, removal, file_list=listed)]

    def strings(self, node: cst.BaseExpression | None) -> list[str]:
        if node is None:
            return [UNKNOWN]
        if self._module.text(node) == "sys.executable":
            return ["python"]
        found: list[str] = []
        for parts in self.choices(node):
            pieces = _GAP.split(self.text(parts, node, editable=False).text)
            each = [[[piece]] for piece in pieces]
            for index in range(1, len(pieces), 2):
                each[index] = [[value] for value in self.strings(self._gaps[pieces[index]])]
            found += map("".join, _combined(each))
        return list(dict.fromkeys(found))

    def text(self, parts: Sequence[Part], place: cst.CSTNode, editable: bool = True) -> Fragment:
        """As shell, in which a variable stands for each part that is filled in."""
        return Fragment.joined(self._text(part, place, editable) for part in parts)

    def variables(self, text: Fragment) -> shell.Variables:
        found: dict[str, list[list[Word]]] = {}
        for name in _GAP.findall(text.text):
            if node := self._gaps[name]:
                found[name] = []
                for parts in self.choices(node):
                    found[name] += self._as_shell_words(parts, node)
        return found

    def _as_shell_words(self, parts: Sequence[Part], place: cst.BaseExpression) -> list[list[Word]]:
        node = parts[0].node
        if len(parts) == 1 and (listed := joined_list(node, " ")):
            found = []
            for each in self.choices(listed):
                for words in self.word_lists(each, self._module.span(place)):
                    # They are written as a list, and the command's edits are written as shell.
                    found.append([word._replace(is_fixed=True) for word in words])
            return found
        text = self.text(parts, place)
        return shell.words(text, self.variables(text))

    def _text(self, part: Part, place: cst.CSTNode, editable: bool) -> Fragment:
        node = part.node
        if isinstance(node, cst.BaseString):
            text = self._literal(node)
            if editable:
                self._editable += self._insides(node)
            return text
        if template := _template(node):
            return self._filled_in(*template, editable)
        gaps = "/".join(map(self._gap, _path_parts(node, self._module)))
        written = Fragment.of(self._module.source.text, *self._module.span(node or place))
        if (words := self._spelled_out(node)) is not None:
            return written.sub(r"(?s).+", lambda _: words)
        if editable and (listed := joined_list(node, " ")) and self._file_list(listed):
            gaps = self._gap(node)
        return written.sub(r"(?s).+", gaps or self._dash(part) + self._gap(None))

    def _spelled_out(self, node: cst.CSTNode | None) -> str | None:
        """The text of `" ".join(f"-p {name}" for name in NAMES)`, where the names are known."""
        listed = joined_list(node, " ")
        if not isinstance(listed, cst.ListComp | cst.GeneratorExp):
            return None
        loop = listed.for_in
        if loop.ifs or loop.inner_for_in or not isinstance(loop.target, cst.Name):
            return None
        words = []
        for item in self._module.items(loop.iter):
            self._loop_variables[loop.target.value] = item.node
            words += self.strings(listed.elt)
            self._loop_variables.pop(loop.target.value, None)
        if any(UNKNOWN in word for word in words):
            return None
        return " ".join(words)

    def _dash(self, part: Part) -> str:
        """What an unknown value starts with. Without a dash, it is taken for paths."""
        written = self._module.text(part.node)
        has_options = OPTION_IN_A_STRING.search(written) and not _LISTS_FILES.search(written)
        if part.may_be_an_option or has_options or _NAMES_OPTIONS.fullmatch(written):
            return "-"
        return ""

    def _gap(self, node: cst.BaseExpression | None) -> str:
        name = f"_{len(self._gaps)}"
        self._gaps[name] = node
        return f"${{{name}}}"

    def _literal(self, node: cst.BaseString) -> Fragment:
        self.literals.add(node)
        source = self._module.source.text
        pieces = []
        for string in _strings_of(node):
            start, end = self._inside(string)
            for part in getattr(string, "parts", ()):
                if isinstance(part, cst.FormattedStringExpression):
                    field = self._module.span(part)
                    pieces.append(_unescaped(Fragment.of(source, start, field.start), string))
                    pieces.append(
                        Fragment.of(source, *field).sub(r"(?s).+", self._gap(part.expression))
                    )
                    start = field.end
            pieces.append(_unescaped(Fragment.of(source, start, end), string))
        return Fragment.joined(pieces)

    def _inside(self, string: cst.SimpleString | cst.FormattedString) -> Span:
        start, end = self._module.span(string)
        return Span(start + len(string.prefix) + len(string.quote), end - len(string.quote))

    def _insides(self, node: cst.BaseString) -> list[Span]:
        """An edit may run from one string into the next if they are quoted alike."""
        strings = _strings_of(node)
        insides = list(map(self._inside, strings))
        if len({(string.prefix, string.quote) for string in strings}) == 1:
            return [Span(insides[0].start, insides[-1].end)]
        return insides

    def _filled_in(self, node: cst.BaseString, filler: cst.CSTNode, editable: bool) -> Fragment:
        """`"...".format(...)` or `"..." % ...`."""
        text = self._literal(node)
        pattern = _FIELDS["format" if isinstance(filler, cst.Call) else "%"]
        positions = count()
        if editable:
            # If a field that is filled in by position went, the later ones would get its value.
            unnamed = [text.span(*m.span()) for m in pattern.finditer(text.text) if not m[1]]
            for start, end in self._insides(node):
                for field in unnamed:
                    if start <= field.start < end:
                        self._editable.append(Span(start, field.start))
                        start = field.end
                self._editable.append(Span(start, end))

        def gap(field: re.Match[str]) -> str:
            return self._gap(_filling(filler, field[1] or str(next(positions))))

        return text.sub(pattern.pattern, gap)


def joined_list(node: cst.CSTNode | None, separator: str) -> cst.BaseExpression | None:
    """The list in `separator.join(list)`. The separator is a pattern."""
    if not isinstance(node, cst.Call) or called_name(node) != "join" or len(node.args) != 1:
        return None
    string = receiver(node)
    if isinstance(string, cst.SimpleString) and re.fullmatch(separator, string.raw_value):
        return node.args[0].value
    return None


def _combined(each: Iterable[Sequence[Sequence[_T]]]) -> list[list[_T]]:
    """Every way to take one from each, and to put those end to end."""
    found = []
    for chosen in islice(product(*each), _MAX_ALTERNATIVES + 1):
        found.append([item for part in chosen for item in part])
    if len(found) > _MAX_ALTERNATIVES or any(len(one) > _MAX_STEPS for one in found):
        raise TooIntricateError
    return found


def _is_posargs(node: cst.CSTNode | None) -> bool:
    """What a person may add when they start a session. CI mostly adds nothing."""
    return isinstance(node, cst.Attribute) and node.attr.value == "posargs"


def _strings_of(node: cst.CSTNode) -> list[cst.SimpleString | cst.FormattedString]:
    found: list[cst.SimpleString | cst.FormattedString] = []
    while isinstance(node, cst.ConcatenatedString):
        found.append(node.left)
        node = node.right
    if isinstance(node, cst.SimpleString | cst.FormattedString):
        found.append(node)
    return found


def _unescaped(text: Fragment, string: cst.SimpleString | cst.FormattedString) -> Fragment:
    if "r" not in string.prefix:
        text = text.sub(r"(?s)\\(\r\n|.)", lambda escape: _ESCAPES.get(escape[1], escape[0]))
    if "f" in string.prefix:
        text = text.sub(r"([{}])\1", r"\1")
    return text


def _template(node: cst.CSTNode | None) -> tuple[cst.BaseString, cst.CSTNode] | None:
    """The string, and what fills it in."""
    if isinstance(node, cst.Call) and called_name(node) == "format":
        string = receiver(node)
        return (string, node) if isinstance(string, cst.BaseString) else None
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Modulo):
        return (node.left, node) if isinstance(node.left, cst.BaseString) else None
    return None


def _filling(filler: cst.CSTNode, field: str) -> cst.BaseExpression | None:
    items: Sequence[Item] = ()
    if isinstance(filler, cst.Call):
        if not field.isdecimal():
            return keyword(filler, field)
        items = positional(filler)
    elif isinstance(filler, cst.BinaryOperation) and field.isdecimal():
        if not isinstance(filler.right, cst.Tuple):
            return filler.right if field == "0" else None
        items = filler.right.elements
    if not items or int(field) >= len(items):
        return None
    return items[int(field)].value


def _path_parts(node: cst.CSTNode | None, module: PythonModule) -> list[cst.BaseExpression | None]:
    """Of `os.path.join(a, b)` or `a / b`."""
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Divide):
        return [node.left, node.right]
    if isinstance(node, cst.Call) and module.text(node.func).endswith(("path.join", "Path")):
        return [argument.value for argument in node.args]
    return []
