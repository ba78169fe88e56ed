"""What the YAML files of all CI services have in common: scripts, variables and images."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ruffshift.callers import shell
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import UNKNOWN, Command, Fragment, Word
from ruffshift.callers.formats import yaml_scalars
from ruffshift.callers.runs import tool_named
from ruffshift.config.arguments import program_name
from ruffshift.config.yaml_nodes import Node
from ruffshift.paths import is_outside, join
from ruffshift.text import Edit

EXPRESSION = r"\$\{\{((?>[^$}]|\$(?!\{\{)|\}(?!\}))*+)\}\}"
_POSIX_SHELLS = ("bash", "sh", "zsh", "dash", "ash", "msys2")
_WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")
# Beside any other word, as in `black-duck-scan`, a tool's name may mean something else.
_WRAPPER_WORDS = re.compile(
    r"actions?|github|gh|docker|alpine|python3?|py|for|with|run|code|pr|auto|diff|style"
    r"|check(er)?|lint(er)?|format(ter)?|annotat\w+|suggest\w*|review"
)


@dataclass(frozen=True)
class CiFile:
    path: str
    text: str
    # Turns what the service fills in, such as `${{ matrix.os }}`, into variables of the shell.
    as_shell: Callable[[Fragment], Fragment] = lambda fragment: fragment

    def fragment(self, node: Node) -> Fragment:
        return self.as_shell(yaml_scalars.fragment(self.text, node))

    def values(self, nodes: Iterable[Node]) -> list[list[Word]]:
        found = []
        for node in nodes:
            found += shell.words(self.fragment(node), {})
        return found

    def variables(self, entries: Mapping[str, Node]) -> dict[str, Sequence[Sequence[Word]]]:
        return {name: self.values([node]) for name, node in entries.items() if node.is_scalar}

    def directories(self, node: Node, variables: shell.Variables) -> list[str]:
        """What is unknown at the start of one is taken for the place of the checkout."""
        found = []
        for words in shell.words(self.fragment(node), variables):
            written = " ".join(word.value for word in words)
            directory = join("", written.removeprefix(f"{UNKNOWN}/"))
            if UNKNOWN in directory or directory.startswith("~") or is_outside(directory):
                directory = ""
            found.append(directory)
        return list(dict.fromkeys(found))

    def script(self, node: Node, shell_command: str) -> shell.Script:
        """Empty for a shell such as `python`. A service adds `-e` to a shell's bare name."""
        script = yaml_scalars.script(self.path, self.text, node)
        fragment = self.as_shell(script.fragment)
        words = shell_command.removeprefix("/usr/bin/env ").split() or ["bash"]
        name = program_name(words[0]).lower()
        if name in _POSIX_SHELLS:
            stops = len(words) == 1 or any(re.match(r"-[a-z]*e", word) for word in words)
            return replace(script, fragment=fragment, stops_on_error=stops)
        if name in _WINDOWS_SHELLS:
            # A plain command reads as in bash, but for its paths and the mark that continues it.
            fragment = fragment.sub(r"\\", "/").sub(r"[`^](?=\n)", r"\\")
            return replace(script, fragment=fragment, has_operators=name != "powershell")
        return replace(script, fragment=Fragment.of(""))


def as_unknown(expression: re.Match[str]) -> str:
    """What the service fills in, as a variable that nothing sets."""
    if re.search(r"(arg(ument)?|opt(ion)?|flag)s\b", expression[0], re.I):
        return "-${_unknown}"  # so that it is not taken for a path
    return "${_unknown}"


def wrapped_tool(name: str) -> str | None:
    """The tool that an action or an image is named after, as `reviewdog/action-flake8:v3` is."""
    last_part = re.split("[:@]", name.partition("@")[0].rpartition("/")[2])[0]
    words = re.split("[-_]", last_part.lower())
    others = [word for word in words if not _WRAPPER_WORDS.fullmatch(word)]
    if len(others) == 1 and tool_named(others[0]):
        return others[0]
    return None


def with_image(commands: Sequence[Command], image: Node) -> list[Command]:
    if not wrapped_tool(image.value):
        return list(commands)
    reason = f"it runs in the image {image.value}, which has no ruff"
    return [command.refused(reason) for command in commands]


def skip_edits(text: str, root: Node, changes: CallerChanges) -> list[Edit]:
    """The new ids in each `SKIP` variable, which holds the hooks for pre-commit to leave out."""
    edits = []
    for node in {holder["SKIP"] for holder in root.walk() if holder.is_mapping}:
        value = yaml_scalars.fragment(text, node)
        # The whole of it, or a result in such an expression as `${{ x && 'black' || '' }}`.
        for ids in re.finditer(r"\A([\w\s,.-]+)\Z|(?:&&|\|\|) *'([\w ,.-]+)'", value.text):
            group = 1 if ids[1] else 2
            new = changes.hook_ids.skip_value(ids[group])
            if new == ids[group]:
                continue
            if group == 1 and not (new or node.style):
                new = '""'
            edits.append((*value.span(*ids.span(group)), new))
    return edits
