"""The calls in a Python file that run or install a program."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

import libcst as cst

from ruffshift.callers import shell
from ruffshift.callers.command import UNKNOWN, Command, Word
from ruffshift.callers.file_lists.python import file_list, of_zulint
from ruffshift.callers.kinds import passed, python_context
from ruffshift.callers.kinds.python_module import (
    Part,
    PythonModule,
    called_name,
    keyword,
    parse,
    positional,
    receiver,
)
from ruffshift.callers.kinds.python_values import ARGUMENTS, TooIntricateError, Values, joined_list
from ruffshift.callers.kinds.scripts import project_directory
from ruffshift.callers.packages import old_pythons
from ruffshift.callers.plain_commands import TOOL_NAME, has_only_paths, is_unmistakable
from ruffshift.callers.runs import ToolRun, as_tool_run
from ruffshift.paths import join, name_of, parent
from ruffshift.source.source import Span
from ruffshift.text import Edit, newline_of
from ruffshift.workspace.tree import Tree

_RUNNER_NAMES = re.compile(
    r"(?i)(\w+_|_)?(run\w*|call|exec(ute)?|system|popen|spawn|sh|shell|local|sudo|cmd|command"
    r"|(check_|get(status)?)output)(_\w+)?"
)
_ONLY_TALKS_OF_RUNNING = re.compile(r"(?i)mock|assert|expect|patch|add_|print|log_|_log")
_RUNS_NOTHING = re.compile(
    r"(?i)print|echo|log|info|debug|warn|error|exit|fail|write|add_argument|option|parser|assert"
    r"|mock|param|^setup$"
)
_FOR_DEVELOPERS = re.compile(
    r"(?i)(?<![a-z])(tests?|scripts?|tools?|dev\w*|ci|bin|lint\w*|style|tasks?|hooks?)(?![a-z])"
)
_ASKS_GIT = re.compile(r"\bgit\W{1,5}(diff|ls-files)\b")
_IS_A_TEST = re.compile(r"(?i)(?<![a-z])(tests?|testing|conftest)(?![a-z])")


def commands(tree: Tree, path: str, text: str, is_task_file: bool) -> list[Command]:
    module = parse(text)
    if module is None:
        return []
    return _Reader(tree, path, module, is_task_file).commands()


class _Reader:
    def __init__(self, tree: Tree, path: str, module: PythonModule, is_task_file: bool) -> None:
        self._tree = tree
        self._path = path
        self._module = module
        self._is_task_file = is_task_file
        self._directory = project_directory(tree, path)
        if name_of(path) in ("noxfile.py", "tasks.py", "dodo.py"):
            self._directory = parent(path)
        is_in_a_package = join(parent(path), "__init__.py") in tree.paths
        is_for_developers = _FOR_DEVELOPERS.search(path) or _ASKS_GIT.search(module.source.text)
        self._is_shipped = is_in_a_package and not (is_task_file or is_for_developers)
        self._read: set[cst.CSTNode] = set()

    def commands(self) -> list[Command]:
        found: list[Command] = []
        for call in self._module.calls:
            try:
                found += self._with_posargs(call)
            except (TooIntricateError, RecursionError):
                found += self._given_up(call)
        if self._is_shipped:
            reason = "the package itself runs it, perhaps for its users"
            return [replace(command, is_for_users=True).refused(reason) for command in found]
        if not _IS_A_TEST.search(self._path) or "subprocess" in self._module.source.masked:
            for node in self._module.nodes:
                with suppress(TooIntricateError, RecursionError):
                    found += self._with_unknown_runner(node)
        return sorted(found, key=lambda command: command.span)

    def _with_posargs(self, call: cst.Call) -> list[Command]:
        plain = self._of_call(call, ())
        if not any(map(as_tool_run, plain)):
            return plain
        arguments = []
        if "posargs" in self._module.source.masked:
            arguments += passed.to_nox(self._tree, python_context.nox_session(self._module, call))
        if ARGUMENTS in self._module.source.masked:
            arguments += passed.to_script(self._tree, self._path)
        given = []
        for words in passed.as_words(arguments):
            given += self._of_call(call, [word.value for word in words])
        return passed.with_other_runs(plain, given)

    def _of_call(self, call: cst.Call, posargs: Sequence[str]) -> list[Command]:
        function = self._module.text(call.func)
        name = called_name(call)
        values = Values(self._module, posargs, partial(file_list, self._module))
        if name.startswith("run"):
            found = self._of_runner(call, values)
        elif name == "external_linter":
            found = self._of_linter(call, values)
        elif self._is_task_file and "install" in name:
            found = self._of_install(call, values)
        elif _RUNNER_NAMES.fullmatch(name) and not _ONLY_TALKS_OF_RUNNING.search(function):
            found = self._of_runner(call, values)
        else:
            return []
        if found:
            self._read |= values.literals
        return [self._finished(command, call, values) for command in found]

    def _given_up(self, call: cst.Call) -> list[Command]:
        name = TOOL_NAME.search(self._module.text(call))
        if name is None or "install" in called_name(call):
            return []
        span = self._module.span(call)
        words = [Word(value, span, span, is_fixed=True) for value in (name[0], UNKNOWN)]
        command = self._finished(Command(self._path, span, words), call, Values(self._module))
        return [command.refused("its command line has too many forms")]

    def _of_install(self, call: cst.Call, values: Values) -> list[Command]:
        """`session.install(...)`, or a function of the project's that takes the session first."""
        arguments = positional(call)
        if receiver(call) is None:
            arguments = arguments[1:]
        span = self._module.span(call.func)
        installer = "conda" if "conda" in called_name(call) else "pip"
        start = [Word(value, span, span, is_fixed=True) for value in (installer, "install")]
        lists = values.items(call, arguments)
        return [self._of_words(call, [*start, *words]) for words in lists if words]

    def _of_linter(self, call: cst.Call, values: Values) -> list[Command]:
        """As zulint runs it: the command, then `check_arg` or `fix_arg`, then the files."""
        arguments = [argument.value for argument in positional(call)]
        program = keyword(call, "command") or next(iter(arguments[1:]), None)
        span = self._module.span(call.func)
        listed = of_zulint(self._module, call)
        files = Word(UNKNOWN, span, span, is_fixed=True, file_list=listed)
        endings: list[list[Part]] = []
        for name in ("check_arg", "fix_arg"):
            added = keyword(call, name)
            for parts in values.choices(added) if added else [[]]:
                is_one_word = len(parts) == 1 and isinstance(parts[0].node, cst.BaseString)
                endings.append(
                    [
                        Part(part.node, part.is_item or is_one_word, may_be_an_option=True)
                        for part in parts
                    ]
                )
        found = []
        for start, ending in product(values.choices(program), endings):
            for words in values.word_lists([*start, *ending], span):
                found.append(self._of_words(call, [*words, files]))
        return [replace(command, block=None, removal=None, joiner=None) for command in found]

    def _of_runner(self, call: cst.Call, values: Values) -> list[Command]:
        arguments = positional(call)
        owner = self._module.text(receiver(call))
        is_standard = python_context.is_standard(self._module, call)
        is_session = self._is_task_file and self._is_session(owner) and not is_standard
        if is_session or called_name(call) == "create_subprocess_exec":
            if len(arguments) == 1 and (line := _split_text(arguments[0].value)):
                return self._of_value(call, line, values, has_operators=False)
            lists = values.items(call, arguments)
            return [self._of_words(call, words) for words in lists if words]
        candidates = [argument.value for argument in arguments[:2]]
        candidates += filter(None, [keyword(call, "args", "cmd", "command")])
        for candidate in candidates:
            found = self._of_value(call, candidate, values)
            if not (is_standard or self._is_task_file):  # only its name says that it runs them
                found = list(filter(self._has_arguments, found))
            if found:
                return found
        return []

    def _is_session(self, owner: str) -> bool:
        """Nox takes the words one by one, where the others take a list or a line."""
        uses_nox = name_of(self._path) == "noxfile.py" or "import nox" in self._module.source.masked
        return "session" in owner or (uses_nox and owner not in ("", "subprocess", "sp"))

    def _of_value(
        self,
        call: cst.CSTNode,
        node: cst.BaseExpression,
        values: Values,
        has_operators: bool = True,
    ) -> list[Command]:
        found = []
        for parts in values.choices(node):
            only = parts[0].node if len(parts) == 1 else None
            lines = joined_list(only, r" *(&&|;|\\n) *")
            if inner := _split_text(only) or joined_list(only, " "):
                found += self._of_value(call, inner, values, has_operators=False)
            elif isinstance(lines, cst.List | cst.Tuple):
                for line in lines.elements:
                    found += self._of_value(line, line.value, values)
            elif any(isinstance(part.node, cst.List | cst.Tuple) for part in parts):
                lists = values.word_lists(parts, self._module.span(node))
                found += [self._of_words(call, words) for words in lists if words]
            else:
                found += self._of_text(call, node, parts, values, has_operators)
        return [command for command in found if "".join(command.values).strip(f"-{UNKNOWN}")]

    def _of_words(self, call: cst.CSTNode, words: Sequence[Word]) -> Command:
        span = self._module.span(call)
        written = "".join(self._module.source[word.span] for word in words)
        quote = re.search("[\"']", written)
        statement = python_context.as_statement(self._module, call)
        joiner = None
        if isinstance(call, cst.Call) and statement.lines and self._can_be_copied(call, words):
            text = self._module.source.text
            joiner = newline_of(text) + text[statement.lines.start : span.start]
        return Command(
            path=self._path,
            span=span,
            words=words,
            block=statement.block,
            removal=statement.removal,
            joiner=joiner,
            quote=quote[0] if quote else '"',
            separator=", ",
        )

    def _of_text(
        self,
        call: cst.CSTNode,
        node: cst.BaseExpression,
        parts: Sequence[Part],
        values: Values,
        has_operators: bool,
    ) -> list[Command]:
        text = values.text(parts, node)
        statement = python_context.as_statement(self._module, call)
        script = shell.Script(
            path=self._path,
            fragment=text,
            directory=".",
            variables=values.variables(text),
            has_operators=has_operators,
            block=statement.block,
            removal=statement.removal,
        )
        return shell.commands(script)

    def _can_be_copied(self, call: cst.Call, words: Sequence[Word]) -> bool:
        """A copy is written word by word, so only commas may stand between them."""
        start, end = self._module.span(call)
        places = list(dict.fromkeys(word.reference or word.span for word in words))
        if not all(start <= place.start and place.end <= end for place in places):
            return False
        masked = self._module.source.masked
        gaps = [masked[a.end : b.start].strip() for a, b in pairwise(places)]
        stops = python_context.stops_on_error(self._module, call, self._is_task_file)
        return stops and set(gaps) <= {","}

    def _finished(self, command: Command, call: cst.Call, values: Values) -> Command:
        start, end = self._module.span(call)
        words = []
        for word in command.words:
            place = word.reference or word.span
            is_elsewhere = not word.reference and not start <= place.start < end
            can_be_followed = values.is_editable(Span(place.end, place.end))
            if is_elsewhere or (word.reference and not can_be_followed):
                word = word._replace(reference=word.span)  # so new words go into its definition
            words.append(word)
        scope = self._module.scope(call)
        lines = python_context.as_statement(self._module, call).lines
        directory = python_context.directory(self._module, call, self._directory)
        is_read = python_context.is_output_read(self._module, call)
        command = replace(
            command,
            words=words,
            directory=join(directory, command.directory),
            job=scope.name.value if isinstance(scope, cst.FunctionDef) else "",
            output_is_read=command.output_is_read or is_read,
            is_program_code=not self._is_task_file,
            objection=partial(self._objection, command, lines, values),
        )
        has_a_shell = python_context.has_a_shell(self._module, call, self._is_task_file)
        if command.joiner == " && " and not has_a_shell:
            command = replace(command, joiner=None)
        return old_pythons.refused([command], python_context.nox_pythons(self._module, call))[0]

    def _objection(
        self, command: Command, lines: Span | None, values: Values, edits: Sequence[Edit]
    ) -> str | None:
        """A whole call can go, or be followed by another, wherever its words come from."""
        for name in filter(None, {self._module.shared_variable_at(edit[0]) for edit in edits}):
            if passed.is_named_elsewhere(self._tree, self._path, name):
                return f"another module uses {name} too"
        whole = []
        if command.removal and command.removal == lines:
            whole.append(command.removal)
        if command.joiner and command.separator == ", ":
            whole.append(Span(command.span.end, command.span.end))
        return values.objection([edit for edit in edits if edit[:2] not in whole])

    def _has_arguments(self, command: Command) -> bool:
        """Whether it reads as a command line, and not as a name or a sentence."""
        run = as_tool_run(command)
        if run is None:
            return len(command.words) > 1
        is_bare = not (run.arguments.words or run.index)
        return has_only_paths(run, self._tree) and not (is_bare and run.tool.name == "black")

    def _with_unknown_runner(self, node: cst.CSTNode) -> Iterator[Command]:
        """A command line that reaches its runner by a way that cannot be followed."""
        may_take_words = self._is_task_file and isinstance(node, cst.Call)
        if not (may_take_words or isinstance(node, cst.List | cst.Tuple | cst.BaseString)):
            return
        if node in self._read or not isinstance(node, cst.BaseExpression):
            return
        # The name may be in a constant, as in `f"{_YAPF} -i"`.
        if not TOOL_NAME.search(self._module.text(node).lower()) or self._is_only_text(node):
            return
        for command in self._as_command_lines(node):
            run = as_tool_run(command)
            if run is None or run.asks_about_itself or not has_only_paths(run, self._tree):
                continue
            # A test has many lists of words for the project's own program.
            is_sure = self._is_sure(run, node) and not _IS_A_TEST.search(self._path)
            if not run.path_words:  # what runs it adds them
                files = Word(UNKNOWN, command.span, command.span, is_fixed=True)
                command = replace(command, words=[*command.words, files])
            if is_sure or self._is_called_a_command(node):
                yield replace(
                    command, directory=self._directory, is_program_code=not self._is_task_file
                ).refused("it is not clear what runs this command line")

    def _as_command_lines(self, node: cst.BaseExpression) -> list[Command]:
        if not isinstance(node, cst.Call):
            return self._of_value(node, node, Values(self._module))
        arguments = positional(node)
        if len(arguments) < 2 or _RUNS_NOTHING.search(called_name(node)):
            return []
        lists = Values(self._module).items(node, arguments)
        return [self._of_words(node, words) for words in lists if words]

    def _is_sure(self, run: ToolRun, node: cst.CSTNode) -> bool:
        if is_unmistakable(run, self._tree):
            return True
        if not any(word.value == UNKNOWN for word in run.path_words):
            return False
        if isinstance(node, cst.Call):  # as in `do(*PYTHON_M, "isort", *FILES)`
            return run.index > 0 and self._module.text(node.args[0]).startswith("*")
        # As in `["flake8", *FILES]`. In setup.py, that is a list of packages.
        is_a_list = isinstance(node, cst.List) and name_of(self._path) != "setup.py"
        return is_a_list and "subprocess" in self._module.source.masked

    def _is_only_text(self, node: cst.CSTNode) -> bool:
        if isinstance(self._module.parents[node], cst.ConcatenatedString | cst.Expr):
            return True
        for holder in self._module.ancestors(node):
            if isinstance(holder, cst.Raise | cst.Assert | cst.Comparison):
                return True
            if isinstance(holder, cst.Call) and _RUNS_NOTHING.search(called_name(holder)):
                return True
        return False

    def _is_called_a_command(self, node: cst.CSTNode) -> bool:
        """With no more to go by, `["flake8"]` may be a list of packages."""
        holder = self._module.parents[node]
        if not isinstance(holder, cst.Assign):
            return False
        return bool(re.search(r"(?i)cmd|command|argv", self._module.text(holder.targets[0])))


def _split_text(node: cst.CSTNode | None) -> cst.BaseExpression | None:
    """The text in `text.split()` or `shlex.split(text)`."""
    if not isinstance(node, cst.Call) or called_name(node) != "split":
        return None
    owner = receiver(node)
    if node.args and (owner is None or (isinstance(owner, cst.Name) and owner.value == "shlex")):
        return node.args[0].value
    return owner
