"""Dividing a repository into zones: directories that each need a ruff config of their own."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from ruffshift.config.ruff_config import RuffConfig
from ruffshift.legacy.discover import Use
from ruffshift.paths import ancestors, common_directory, join, parent, relative_to, within


@dataclass
class Zone:
    directory: str
    config_path: str
    above: "Zone | None" = None  # set if its config is new, and extends that one's
    files: set[str] = field(default_factory=set)
    uses: list[Use] = field(default_factory=list)  # all that have files here
    leaders: list[Use] = field(default_factory=list)  # for each tool, the one whose settings count

    @property
    def path_to_above(self) -> str:
        assert self.above is not None
        depth = relative_to(self.directory, self.above.directory).count("/") + 1
        return "../" * depth + self.above.config_path.rpartition("/")[2]


def divide(
    files: Iterable[str],
    uses: Sequence[Use],
    configs: Iterable[RuffConfig],
    listing: Collection[str],
) -> list[Zone]:
    """Parents come before their children."""
    homes = {use: _home(use, uses) for use in uses if use.files}
    present = {config.directory: config.path for config in configs}
    zones: dict[str, Zone] = {}
    for directory in sorted({"", *present, *homes.values()}):
        above = next((zones[d] for d in ancestors(directory) if d in zones), None)
        if directory in present or above is None:
            zones[directory] = Zone(directory, present.get(directory, "pyproject.toml"))
        elif any(_differs(use, above, homes) for use, home in homes.items() if home == directory):
            pyproject = join(directory, "pyproject.toml")
            path = pyproject if pyproject in listing else join(directory, "ruff.toml")
            zones[directory] = Zone(directory, path, above)
    nearest: dict[str, Zone] = {}
    for path in files:
        if parent(path) not in nearest:
            nearest[parent(path)] = next(zones[d] for d in ancestors(path) if d in zones)
        nearest[parent(path)].files.add(path)
    for zone in zones.values():
        zone.uses = [use for use in homes if not use.files.isdisjoint(zone.files)]
        for tool in dict.fromkeys(use.tool.name for use in zone.uses):
            rivals = (use for use in zone.uses if use.tool.name == tool)
            zone.leaders.append(
                max(
                    rivals,
                    key=lambda u: (within(zone.directory, homes[u]), len(u.files & zone.files)),
                )
            )
    return list(zones.values())


def _home(use: Use, uses: Sequence[Use]) -> str:
    """The directory that a use's settings speak for."""
    other_hooks = any(other.tool is use.tool and other.hook is not use.hook for other in uses)
    if other_hooks and not use.values.directory:
        return common_directory(use.files)
    return use.values.directory


def _differs(use: Use, above: Zone, homes: dict[Use, str]) -> bool:
    def meaning(one: Use) -> object:
        return one.reading.width, one.reading.options, one.reading.source_roots

    same_tool = (other for other in homes if other.tool is use.tool)
    outer = [other for other in same_tool if within(above.directory, homes[other])]
    return not outer or meaning(max(outer, key=lambda other: len(homes[other]))) != meaning(use)
