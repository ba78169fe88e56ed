"""What the ids of the old hooks become, for whatever runs or skips a hook by name."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from glob import escape

from ruffshift.callers.command import UNKNOWN


@dataclass(frozen=True)
class HookIds:
    """An alias counts as an id."""

    # Every old id, to the hooks that do its job now. One that stays has its own id among them.
    successors: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # A new id, to the old hooks whose job it has. Each of those is given as its names.
    predecessors: Mapping[str, Sequence[Collection[str]]] = field(default_factory=dict)

    @property
    def changed(self) -> list[str]:
        return [old for old, new in self.successors.items() if list(new) != [old]]

    def matching(self, word: str) -> list[str]:
        """The old ids that a word may stand for, as `black-$plugin` does for several."""
        if not word.strip(UNKNOWN):
            return []
        pattern = escape(word).replace(UNKNOWN, "*")
        return [old for old in self.successors if fnmatchcase(old, pattern)]

    def to_run(self, word: str) -> list[str] | None:
        """The hooks to run in place of `word`. None if that depends on a variable."""
        matching = self.matching(word)
        if set(matching).isdisjoint(self.changed):
            return [word]
        choices = {tuple(self.successors[old]) for old in matching}
        if len(choices) > 1:
            return None
        return list(choices.pop())

    def to_skip(self, skipped: Sequence[str], is_example: bool = False) -> list[str]:
        """A hook is skipped only if all that it replaces were, so that no check is turned off."""
        found = []
        for old in skipped:
            for new in self.successors.get(old, [old]):
                replaced = self.predecessors.get(new, ())
                if new == old or is_example or all(set(names) & set(skipped) for names in replaced):
                    found.append(new)
        return list(dict.fromkeys(found))

    def skip_value(self, value: str, is_example: bool = False) -> str:
        """The new value of the variable SKIP. It may be empty."""
        skipped = [name.strip() for name in value.split(",")]
        if set(skipped).isdisjoint(self.changed):
            return value
        separator = ", " if ", " in value else ","
        return separator.join(self.to_skip(skipped, is_example))
