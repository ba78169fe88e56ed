"""Lines on a terminal or in a pipe. Users' text is never read as markup."""

import io
import json
import os
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TextIO

from ruffshift.model import Finding, Progress, Todo, no_progress
from ruffshift.wording import count, without_credentials

_LABEL_WIDTH = 13
_ON_A_TERMINAL = 8  # rows of a list; a pipe gets them all


class Screen:
    """Rich is loaded only for a terminal: it takes longer to import than `status` does to run."""

    def __init__(
        self, stream: TextIO | None = None, the_rest: str = "--json or a pipe shows them all"
    ) -> None:
        """`the_rest` says where to find what a terminal has no room for."""
        self._stream = stream or sys.stdout
        self._the_rest = the_rest
        self._console = None
        self._width = sys.maxsize
        is_standard = self._stream in (sys.stdout, sys.stderr)
        if is_standard and (self._stream.isatty() or os.environ.get("FORCE_COLOR")):
            from rich.console import Console

            self._console = Console(file=self._stream, highlight=False, soft_wrap=True)
            self._width = self._console.width

    @property
    def shows_everything(self) -> bool:
        """A pipe or a file does. A terminal gets one screen."""
        return self._console is None

    def line(self, *parts: str | tuple[str, str]) -> None:
        """Each part is text, or text and a style."""
        styled = []
        for part in parts:
            if isinstance(part, str):
                part = (part, "")
            styled.append((without_credentials(part[0]), part[1]))
        if self._console:
            from rich.text import Text

            self._console.print(Text.assemble(*styled))
        else:
            print("".join(text for text, _ in styled), file=self._stream)

    def heading(self, text: str) -> None:
        self.line()
        self.line((text, "bold"))

    def height_of(self, show: Callable[["Screen"], None]) -> int:
        """How many lines `show` would take here."""
        text = io.StringIO()
        trial = Screen(text)
        trial._width = self._width
        show(trial)
        return text.getvalue().count("\n")

    def row(
        self, label: str, text: str, style: str = "green", most_lines: int | None = None
    ) -> None:
        self.hanging(f"  {label:<{_LABEL_WIDTH}}", text, style, most_lines=most_lines)

    def hanging(
        self, lead: str, text: str, style: str = "", indent: int = 0, most_lines: int | None = None
    ) -> None:
        """`lead`, then `text` wrapped at spaces to the terminal's width."""
        margin = " " * (indent or len(lead))
        lines = textwrap.wrap(
            text,
            self._width,
            initial_indent=" " * len(lead),
            subsequent_indent=margin,
            break_long_words=False,
            break_on_hyphens=False,
            max_lines=most_lines,
            placeholder=" …",
        ) or [""]
        self.line((lead, style), lines[0][len(lead) :])
        for rest in lines[1:]:
            self.line(rest)

    def command(self, label: str, command: str, effect: str = "") -> None:
        lead = (f"{label:<6}", "bold")
        head, _, last_option = command.rpartition(" --")
        if head.strip() and len(command) + 6 > self._width and head.count("'") % 2 == 0:
            self.line(lead, (f"{head} \\", "cyan"))
            self.command("", f"  --{last_option}", effect)
        elif not effect:
            self.line(lead, (command, "cyan"))
        elif len(command) + len(effect) + 9 <= self._width:
            self.line(lead, (command, "cyan"), (f"   {effect}", "dim"))
        else:
            self.line(lead, (command, "cyan"))
            self.line((f"      {effect}", "dim"))

    def todos(self, todos: Sequence[Todo], lines: int | None = None) -> None:
        """Everything that will fail is shown, even if that takes more than `lines`."""
        urgent = sum(todo.urgent for todo in todos)
        shown = self.room(len(todos), urgent)
        if lines is not None:
            shown = max(urgent, self._fitting(todos, lines))
        for todo in todos[:shown]:
            _show_todo(todo, self)
        self.more(len(todos) - shown)

    def _fitting(self, todos: Sequence[Todo], lines: int) -> int:
        for index, todo in enumerate(todos):
            lines -= self.height_of(partial(_show_todo, todo))
            is_last = index == len(todos) - 1
            if lines < 0 or (lines == 0 and not is_last):  # a line must say that there are more
                return index
        return len(todos)

    def section(self, title: str, todos: Sequence[Todo]) -> None:
        if todos:
            self.heading(title)
            self.todos(todos)

    def room(self, rows: int, at_least: int = 0) -> int:
        """How many of a list's rows to show."""
        if self._console and rows > _ON_A_TERMINAL + 1:
            return max(_ON_A_TERMINAL, at_least)
        return rows

    def more(self, hidden: int) -> None:
        if hidden > 0:
            self.line((f"  … and {hidden:,} more; {self._the_rest}", "dim"))

    def unchecked(self, findings: Iterable[Finding]) -> None:
        todos = [Todo(f.path, f.row, f.message, urgent=True) for f in findings]
        files = count(len(todos), "file")
        self.section(f"Ruff could not check {files}, so their entries stay", todos)


def _show_todo(todo: Todo, screen: Screen) -> None:
    text = todo.text
    if todo.paste:
        text += f" → {todo.paste}"
    screen.hanging(f"  {todo.place}  ", text, "red" if todo.urgent else "yellow", indent=6)


def commits_by_step(commits: Mapping[str, str]) -> str:
    return " · ".join(f"{oid[:7]} {step}" for step, oid in commits.items())


def print_json(document: object) -> None:
    print(json.dumps(_without_credentials(document), indent=2))


def _without_credentials(data: object) -> object:
    if isinstance(data, str):
        return without_credentials(data)
    if isinstance(data, list | tuple):
        return [_without_credentials(item) for item in data]
    if isinstance(data, dict):
        cleaned = {key: _without_credentials(value) for key, value in data.items()}
        if "patch" in data:  # it must still apply, and holds only what is committed
            cleaned["patch"] = data["patch"]
        return cleaned
    return data


def announce(step: str) -> None:
    """Progress that stays on the screen, and that a log gets too."""
    with suppress(OSError):
        print(step, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(steps: int) -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a pipe. `steps` is an estimate."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(20), progress.TextColumn("{task.description}", markup=False))
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=steps + 1)

        def advance(step: str) -> None:
            bar.update(task, description=step, completed=min(bar.tasks[0].completed + 1, steps))

        yield advance
