"""What can be true of a unit, as bits, and the filters over them that the tables use."""

import numpy as np
from jaxtyping import Bool, Int

from alphastar.game.jit import Record, kernel
from alphastar.game.rules import ATTRIBUTES, UNIT_RULES, Kind
from alphastar.game.vocabulary import RACES, UNITS

NAMES = (
    *ATTRIBUTES,
    *("Ground", "Air", "Flying", "Cloaked", "Burrowed", "Caster", "Worker", "TownHall", "Mineral", "Geyser"),
    *RACES[1:],
    *("Depot", "Walkable", "Phasing", "Invulnerable", "Harmless", "Ignored", "Disarmed", "Suicidal"),
    *("Strafes", "Zoned", "Garrison", "Tunnel", "Escort", "Stowed"),
    *("Stunned", "Silenced", "HoldingFire", "Blinded", "Revealed", "Watched", "Seized", "Hallucinated"),
    *("Cocoon", "Veiling", "Brittle", "Tethered", "Injected", "Stocked", "Tended"),
    *("Own", "Foe", "Wounded", "Drained", "UnderFire"),
)


def bits(words: str) -> int:
    return sum(1 << NAMES.index(word) for word in words.replace("/", " ").split())


STRUCTURE, TERRAN = bits("Structure"), bits("Terran")
GROUND, AIR = bits("Ground"), bits("Air")  # Which weapons reach it. A Colossus has both.
FLYING, CLOAKED, BURROWED = bits("Flying"), bits("Cloaked"), bits("Burrowed")
WALKABLE = bits("Walkable")  # Its footprint blocks no path.
PHASING = bits("Phasing")  # It neither pushes nor is pushed.
INVULNERABLE = bits("Invulnerable")
HARMLESS = bits("Harmless")  # It is shot only when nothing else is near.
IGNORED = bits("Ignored")  # It is shot only on an order.
DISARMED, HOLDING_FIRE = bits("Disarmed"), bits("HoldingFire")
SUICIDAL = bits("Suicidal")  # Its attack is its death.
STRAFES = bits("Strafes")  # It fires on the move.
ZONED = bits("Zoned")  # It fires only on units in the circle that it was aimed at.
GARRISON = bits("Garrison")  # Its passengers fire.
TUNNEL = bits("Tunnel")  # Its passengers can leave by any other.
ESCORT = bits("Escort")  # It rests in its parent, and fights what that fights.
STOWED = bits("Stowed")  # It never enters the world.
TETHERED = bits("Tethered")  # Its spell of death needs its parent.
ONE_AT_A_TIME = bits("Injected Stocked Tended")  # Marks of spells that do not add up.
STUNNED, SILENCED, BLINDED = bits("Stunned"), bits("Silenced"), bits("Blinded")
REVEALED = bits("Revealed")  # Cloak does not hide it.
WATCHED = bits("Watched")  # Nor does the fog.
SEIZED, HALLUCINATED = bits("Seized"), bits("Hallucinated")
OWN, FOE, WOUNDED, DRAINED, UNDER_FIRE = map(bits, ("Own", "Foe", "Wounded", "Drained", "UnderFire"))

_UNDER_FIRE_LOOPS = 16
_KINDS = {"Worker": Kind.WORKER, "TownHall": Kind.TOWN_HALL, "Mineral": Kind.MINERAL, "Geyser": Kind.GEYSER}

FILTER = np.dtype([("needed", "i8"), ("either", "i8"), ("barred", "i8")])


def parse_filter(text: str) -> tuple[int, int, int]:
    """A FILTER from words such as `Foe Mechanical/Psionic !Structure`."""
    words = text.split()
    return (
        bits(" ".join(word for word in words if word.isalpha())),
        bits(" ".join(word for word in words if "/" in word)),
        bits(" ".join(word[1:] for word in words if word.startswith("!"))),
    )


def traits_in_game_data() -> Int[np.ndarray, " U"]:
    rules = UNIT_RULES
    is_armed = rules["ground"]["attacks"] + rules["air"]["attacks"] > 0
    having = {
        "Ground": ~rules["is_flying"],
        "Air": rules["is_flying"] | rules["is_tall"],
        "Flying": rules["is_flying"],
        "Cloaked": rules["is_cloaked"],
        "Burrowed": rules["is_burrowed"],
        "Caster": rules["energy"] > 0,
        "Phasing": rules["is_burrowed"] | (rules["footprint_width"] > 0),
        "Harmless": rules["is_structure"] & ~is_armed & (rules["capacity"] == 0),
        **{name: rules["kind"] == kind for name, kind in _KINDS.items()},
        **{race: rules["race"] == index for index, race in enumerate(RACES) if index},
    }
    return rules["attributes"].astype(np.int64) + sum(bits(name) * has for name, has in having.items())


def pick_types(key: str, traits: Int[np.ndarray, " U"]) -> Bool[np.ndarray, " U"]:
    """The types that a key of the tables stands for; see `data/figures.toml`."""
    conditions = [word for word in key.split() if word.lstrip("!") in NAMES]
    names = [word for word in key.split() if word not in conditions]
    picked = np.full(len(UNITS), not names)
    for name in names:
        picked[UNITS[name.rstrip("+")]] = True
        picked |= name.endswith("+") & (UNIT_RULES["counts_as"] == UNITS[name.rstrip("+")]).any(1)
    needed, _, barred = parse_filter(" ".join(conditions))
    return picked & (traits & needed == needed) & (traits & barred == 0)


@kernel
def matches(body: Record, wanted: Record, owner: int, loop: int) -> bool:
    """Whether the body passes a FILTER, as this side sees it."""
    traits = body.traits | OWN * (body.owner == owner) | FOE * (body.owner == 1 - owner)
    if body.finished:
        traits |= WOUNDED * (body.health < body.health_max) | DRAINED * (body.shields < body.shields_max)
    traits |= UNDER_FIRE * (0 < body.last_hit >= loop - _UNDER_FIRE_LOOPS)
    has_one = wanted.either == 0 or traits & wanted.either != 0
    return has_one and traits & wanted.needed == wanted.needed and traits & wanted.barred == 0
