"""The shell in GitLab CI, CircleCI, Azure Pipelines and Travis files."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ruffshift.callers import shell
from ruffshift.callers.changes import CallerChanges
from ruffshift.callers.command import Command, Fragment
from ruffshift.callers.kind import FileKind
from ruffshift.callers.kinds import variables
from ruffshift.callers.kinds.ci_jobs import EXPRESSION, CiFile, as_unknown, skip_edits, with_image
from ruffshift.callers.packages import old_pythons
from ruffshift.config.yaml_nodes import Node, documents_if_valid
from ruffshift.paths import join, relative_to, within
from ruffshift.source.source import Span
from ruffshift.text import Edit, line_end, line_start
from ruffshift.workspace.tree import Tree

_Reader = Callable[[CiFile, Node], Iterator[Command]]

_TRAVIS_PHASES = (
    *("before_install", "install", "before_script", "script", "before_cache", "after_success"),
    *("after_failure", "before_deploy", "after_deploy", "after_script"),
)
_AZURE_SHELLS = {
    "script": "bash {0}",
    "bash": "bash {0}",
    "pwsh": "pwsh",
    "powershell": "powershell",
}
_AZURE_TASKS = {"cmdline": "script", "bash": "bash", "powershell": "powershell"}


def _reader_of(tree: Tree, path: str) -> _Reader | None:
    if not path.endswith((".yml", ".yaml")):
        return None
    if path.startswith(".travis."):
        return _travis
    if path.startswith(".circleci/"):
        return _circle
    if re.search(r"azure[-_.]?(pipeline|devops)|^\.?(azure|ado|vsts)[/-]", path, re.I):
        return _azure
    if re.search(r"gitlab[-_]ci|^\.gitlab/", path):
        return _gitlab
    # The main file names the others that it includes.
    for main, reader in ((".gitlab-ci.yml", _gitlab), ("azure-pipelines.yml", _azure)):
        name = re.escape(path.encode(errors="surrogateescape"))
        included = rb"(?:local:|template:|include:|-) +['\"]?/?" + name
        content = tree.read(main)
        if content and re.search(included, content):
            return reader
    return None


def _commands(tree: Tree, path: str, text: str) -> list[Command]:
    reader = _reader_of(tree, path)
    assert reader is not None
    return list(reader(CiFile(path, text), documents_if_valid(text)[-1]))


def _unless_read(commands: Sequence[Command], read: set[Span]) -> list[Command]:
    """A template is read by itself only where no job uses it, since a job fills its variables."""
    return [command for command in commands if command.span not in read]


def _in_image(commands: Sequence[Command], image: Node) -> list[Command]:
    return with_image(old_pythons.refused(commands, [image.value]), image)


def _is_true(node: Node | None) -> bool:
    return node is not None and node.value.lower() == "true"


def _list_scripts(file: CiFile, node: Node, shell_command: str) -> list[shell.Script]:
    """One script, or a list of them, of which each can go with its line."""
    if not node.is_list:
        return [file.script(node, shell_command)]
    scripts = []
    for written, item in zip(node.children, node.items, strict=True):
        own = _list_scripts(file, item, shell_command)
        start = line_start(file.text, written.start)
        has_own_line = not node.is_flow and file.text[start : written.start].strip() == "-"
        if has_own_line and written.is_scalar and not written.event.anchor:
            removal = Span(start, line_end(file.text, written.end))
            own = [replace(own[0], block=node.start, removal=removal)]
        scripts += own
    return scripts


def _gitlab(file: CiFile, root: Node) -> Iterator[Command]:
    jobs = root.entries
    defaults = jobs | root["default"].entries
    defaults.pop("script", None)
    shared = file.variables(_gitlab_variables(root))
    read: set[Span] = set()
    for name in sorted(jobs, key=lambda name: name.startswith(".")):
        settings: dict[str, Node] = {}
        variables = dict(shared)
        for job in reversed(_extended(jobs, name)):
            settings |= job.entries
            variables |= file.variables(_gitlab_variables(job))
        if name == "default" or not any(key.endswith("script") for key in settings):
            continue
        commands = []
        for keys in (("before_script", "script"), ("after_script",)):  # each is one shell
            scripts = []
            for node in filter(None, (settings.get(key) or defaults.get(key) for key in keys)):
                for part in _referenced(jobs, node):
                    scripts += _list_scripts(file, part, "bash")
            own = [replace(script, job=name, variables=variables) for script in scripts]
            if _is_true(settings.get("allow_failure")):
                own = [replace(script, may_fail=True) for script in own]
            commands += shell.commands_in_turn(own)
        if image := settings.get("image") or defaults.get("image"):
            commands = _in_image(commands, image["name"] or image)
        if name.startswith("."):
            commands = _unless_read(commands, read)
        read.update(command.span for command in commands)
        yield from commands


def _gitlab_variables(holder: Node) -> dict[str, Node]:
    return {name: node["value"] or node for name, node in holder["variables"].entries.items()}


def _extended(jobs: Mapping[str, Node], name: str) -> list[Node]:
    """The job and those that it extends, the one that counts most first."""
    found: dict[str, Node] = {}
    pending = [name]
    while pending:
        name = pending.pop()
        if name in jobs and name not in found:
            found[name] = jobs[name]
            extends = jobs[name]["extends"]
            pending += [parent.value for parent in extends.items or [extends]]
    return list(found.values())


def _referenced(jobs: Mapping[str, Node], node: Node) -> list[Node]:
    """A script as its parts, with what each `!reference [.job, script]` stands for."""
    if _is_reference(node):
        listed = [node]
    elif any(map(_is_reference, node.items)):
        listed = node.items
    else:
        return [node]
    parts = []
    for item in listed:
        if not _is_reference(item):
            parts.append(item)
        elif target := jobs.get(item.items[0].value):
            for key in item.items[1:]:
                target = target[key.value]
            parts.append(target)
    return parts


def _is_reference(node: Node) -> bool:
    return bool(node.items) and node.event.tag == "!reference"


def _travis(file: CiFile, root: Node) -> Iterator[Command]:
    included = (root["jobs"] or root["matrix"])["include"].items
    environment = root["env"]
    has_own_rows = environment.is_list or environment["jobs"] or environment["matrix"]
    read: set[Span] = set()
    for number, job in enumerate([*included, root]):
        rows = [environment["global"], job["env"] or environment]
        rows += [job["env"]["jobs"], job["env"]["matrix"]]
        scripts = [shell.Script(file.path, _travis_assignments(file, rows))]
        for phase in _TRAVIS_PHASES:
            scripts += _list_scripts(file, job[phase] or root[phase], "bash {0}")
        commands = shell.commands_in_turn(replace(script, job=str(number)) for script in scripts)
        pythons = job["python"] or root["python"]
        if job is not root:  # it takes the first of several
            pythons = next(iter(pythons.items), pythons)
        commands = old_pythons.refused(commands, [n.value for n in pythons.items or [pythons]])
        if job is root and not has_own_rows:
            commands = _unless_read(commands, read)
        read.update(command.span for command in commands)
        yield from commands


def _travis_assignments(file: CiFile, rows: Sequence[Node]) -> Fragment:
    """All in one script, so that a variable may hold the value of any row."""
    parts = []
    for listed in rows:
        for row in listed.items or [listed]:
            parts += [file.fragment(row), Fragment("\n", [row.end], [row.end])]
    return Fragment.joined(parts)


def _circle(file: CiFile, root: Node) -> Iterator[Command]:
    file = replace(file, as_shell=lambda text: text.sub(r"<<[#/^]? *\w+\.[\w.-]+ *>>", as_unknown))
    reusable = root["commands"].entries
    read: set[Span] = set()
    for name, job in [*root["jobs"].entries.items(), *reusable.items()]:
        shared = file.variables(job["environment"].entries)
        commands = []
        for run in _circle_runs(job, dict(reusable)):
            variables = shared | file.variables(run["environment"].entries)
            script = file.script(run["command"] or run, (run["shell"] or job["shell"]).value)
            for directory in _circle_directories(file, root, job, run, variables):
                script = replace(script, directory=directory, job=name, variables=variables)
                commands += shell.commands(script)
        for container in job["docker"].items[:1]:
            commands = _in_image(commands, container["image"])
        if job is reusable.get(name):
            commands = _unless_read(commands, read)
        read.update(command.span for command in commands)
        yield from commands


def _circle_directories(
    file: CiFile, root: Node, job: Node, run: Node, variables: shell.Variables
) -> list[str]:
    """A job may work in a folder below the one that it checks out to."""
    executor = root["executors"][job["executor"].value or job["executor"]["name"].value]
    home = (job["working_directory"] or executor["working_directory"]).value or "~/project"
    paths = [step["checkout"]["path"].value for step in job["steps"].items]

    def from_home(path: str) -> str:
        return join("", path) if path.startswith("~") else join(home, path)

    checkout = from_home(next(filter(None, paths), "."))
    written = run["working_directory"].value
    if within(from_home(written), checkout) and not re.search(r"[$<]", written):
        return [relative_to(from_home(written), checkout)]
    return file.directories(run["working_directory"], variables)


def _circle_runs(job: Node, unused: dict[str, Node]) -> Iterator[Node]:
    pending = list(reversed(job["steps"].items))
    while pending:
        step = pending.pop()
        for name, body in (step.entries or {step.value: step}).items():
            if name == "run":
                yield body
            elif name in unused:
                pending += reversed(unused.pop(name)["steps"].items)
            pending += reversed(body["steps"].items)


def _azure(file: CiFile, root: Node) -> Iterator[Command]:
    def as_shell(text: Fragment) -> Fragment:
        text = text.sub(EXPRESSION, as_unknown).sub(r"\$\((\w+)\)", r"${\1}")
        return text.sub(r"\$\(\w+\.[\w.]+\)", as_unknown)

    yield from _azure_steps(replace(file, as_shell=as_shell), root, "", {})


def _azure_steps(
    file: CiFile, node: Node, job: str, variables: shell.Variables
) -> Iterator[Command]:
    """Steps are found at any depth: under stages, jobs, strategies and conditions."""
    defined = node["variables"].entries | node["env"].entries
    for item in node["variables"].items:
        defined[item["name"].value] = item["value"]
    if defined:
        variables = {**variables, **file.variables(defined)}
    job = (node["job"] or node["deployment"]).value or job
    settings = node.entries
    if kind := _AZURE_TASKS.get(node["task"].value.partition("@")[0].lower()):
        settings = {kind: node["inputs"]["script"]}
    place = node["workingDirectory"] or node["inputs"]["workingDirectory"]
    commands: list[Command] = []
    for key, value in settings.items():
        if key in _AZURE_SHELLS:
            script = file.script(value, _AZURE_SHELLS[key])
            for directory in file.directories(place, variables):
                script = replace(script, directory=directory, job=job, variables=variables)
                commands += shell.commands(script)
        elif key not in ("variables", "env", "inputs"):
            for child in value.items or [value]:
                commands += _azure_steps(file, child, job, variables)
    if _is_true(node["continueOnError"]):
        commands = [replace(command, may_fail=True) for command in commands]
    pythons = [step["inputs"]["versionSpec"].value for step in node["steps"].items]
    yield from old_pythons.refused(commands, pythons)


def _other_edits(tree: Tree, path: str, text: str, changes: CallerChanges) -> list[Edit]:
    return skip_edits(text, documents_if_valid(text)[-1], changes)


OTHER_CI = FileKind(
    lambda tree, path: bool(_reader_of(tree, path)),
    _commands,
    _other_edits,
    tidied=variables.YAML.tidied,
)
