"""Between the real game's ids and the vocabulary's indices."""

from collections import Counter

from alphastar.game.rules import FUNCTION_RULES, Target
from alphastar.game.vocabulary import BUFFS, EFFECTS, FUNCTIONS, UNITS, UPGRADES, Table
from alphastar.protocol import Message

ABILITIES = tuple(int(row["ability"]) for row in FUNCTIONS.rows)
TARGETS = {None: Target.NONE, "target_world_space_pos": Target.POINT, "target_unit_tag": Target.UNIT}
"""By the field that a raw command's `target` is set in."""


def _functions() -> dict[tuple[int, int | None], int]:
    """By (ability, target kind), generic and specific abilities alike; by (ability, None) for any kind."""
    functions: dict[tuple[int, int | None], int] = {}
    for index, row in enumerate(FUNCTIONS.rows):
        for ability in (ABILITIES[index], *map(int, row["specific_abilities"].split())):
            target = int(FUNCTION_RULES["target"][index])
            functions[ability, target] = index
            if target != Target.AUTOCAST:
                functions.setdefault((ability, None), index)
    return functions


_FUNCTIONS = _functions()


class _Lookup(dict[int, int]):
    """An id that the vocabulary lacks goes to its Unknown slot, and is counted."""

    def __init__(
        self, kind: str, table: Table, names: dict[int, str], unknown: Counter[tuple[str, int]]
    ) -> None:
        # Ids of late additions differ between builds, so the game's own names decide where it gives them.
        ids = names or {int(row["id"]): row["name"] for row in table.rows}
        super().__init__({key: table[name] for key, name in ids.items() if name in table})
        self._kind, self._slot, self._unknown = kind, table["Unknown"], unknown

    def __missing__(self, key: int) -> int:
        self._unknown[self._kind, key] += 1
        return self._slot


class Ids:
    """For one build of the game, from its `ResponseData`; without one, for 4.10."""

    def __init__(self, data: Message | None = None) -> None:
        def lookup(kind: str, table: Table) -> _Lookup:
            entries = getattr(data, f"{kind}s") if data is not None else ()
            return _Lookup(
                kind, table, {getattr(entry, f"{kind}_id"): entry.name for entry in entries}, self.unknown
            )

        self.unknown: Counter[tuple[str, int]] = Counter()
        abilities = data.abilities if data is not None else ()
        self._generic = {entry.ability_id: entry.remaps_to_ability_id for entry in abilities}
        self.units, self.upgrades = lookup("unit", UNITS), lookup("upgrade", UPGRADES)
        self.buffs, self.effects = lookup("buff", BUFFS), lookup("effect", EFFECTS)

    def function(self, ability: int, target: Target) -> int:
        function = _FUNCTIONS.get((ability, target), _FUNCTIONS.get((ability, None)))
        if function is None and (generic := self._generic.get(ability)):  # Later builds add specific ids.
            function = _FUNCTIONS.get((generic, target), _FUNCTIONS.get((generic, None)))
        if function is None:
            self.unknown["ability", ability] += 1
            return FUNCTIONS["unknown"]
        return function
