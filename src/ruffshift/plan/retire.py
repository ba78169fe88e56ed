"""Removing the replaced tools' config, and adjusting the tools that stay."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ruffshift.config.precommit import HookFile
from ruffshift.legacy import arguments, sections
from ruffshift.legacy.discover import Use, tool_of
from ruffshift.legacy.sections import Section
from ruffshift.model import Todo
from ruffshift.paths import join
from ruffshift.plan.lineup import Lineup, is_narrowed
from ruffshift.workspace.sandbox import Sandbox


def remove_config(sandbox: Sandbox, uses: Iterable[Use], links: Collection[str]) -> list[Todo]:
    """A section in a symlinked file stays: the file belongs to something else."""
    found: dict[Section, None] = {}
    for use in uses:
        extras = sections.in_directory(use.tool, use.tool.extra_places, sandbox.read, "")
        found |= dict.fromkeys([*use.config, *use.shadowed, *extras])
    for section in found:
        if not section.place.shared and section.path not in links and sandbox.read(section.path):
            sandbox.write(section.path, sections.removed(sandbox.text(section.path), section))
    advice = "is a symbolic link, so its old settings are still there; remove them"
    return [Todo(section.path, None, advice) for section in found if section.path in links]


def adjust_staying(
    sandbox: Sandbox, hook_files: Sequence[HookFile], lineup: Lineup, is_last_stage: bool
) -> None:
    """A tool that stays must accept the new style, and check only what ruff does not."""
    configs = sandbox.configs
    for use in (use for use in lineup.staying if not is_narrowed(use)):
        config = configs.for_directory(use.values.directory)
        assert config is not None
        narrowing = use.reading.remainder if is_last_stage and use in lineup.replaced else None
        _adjust(sandbox, hook_files, use, narrowing or use.tool.agree(use.values, config))


def _adjust(
    sandbox: Sandbox, hook_files: Iterable[HookFile], use: Use, settings: Mapping[str, Any]
) -> None:
    """Write `settings` in the tool's config, where editors see them too."""
    if not settings:
        return
    tool = use.tool
    section = next((s for s in reversed(use.config) if not s.place.shared), None)
    if section is None:
        own = [place for place in tool.places if not place.shared]
        place = next((place for place in own if tool.name in place.file), own[0])
        section = Section(join(use.values.directory, place.file), place)
    text = sections.changed(sandbox.text(section.path), section, settings, tool.name != "isort")
    sandbox.write(section.path, text)
    # An argument of the same name would override it.
    for hook_file in hook_files:
        for hook in (hook for hook in hook_file.hooks if tool_of(hook) is tool):
            words = hook.args
            parsed = arguments.parse(words, tool.switches, tool.aliases)
            if (rest := arguments.without(words, parsed, settings)) != words:
                hook_file.set_arguments(hook, rest)
