"""A recorded game's state track."""

import numpy as np

from alphastar.game import bitmap
from alphastar.game.jit import Record, entry_kernel, kernel
from alphastar.game.rules import PRODUCTS, UNIT_RULES, Kind
from alphastar.game.vocabulary import EFFECTS, UNITS
from alphastar.sim import traits
from alphastar.sim.order_queue import verb_of
from alphastar.sim.pulses import step_of
from alphastar.sim.roster import ZONE_RADIUS, Verb
from alphastar.sim.state import MAX_PULSES, MAX_SLOTS, NEUTRAL, NOBODY
from alphastar.sim.tags import SERIAL_MASK, body_of
from alphastar.sim.vision import build_progress
from replays.track import FRAME, POSITION_SCALE, TRACK_EFFECT, TRACK_UNIT, Flag, Track
from replays.track_writer import TrackWriter

_ZONE = EFFECTS["LiberatorTargetMorphPersistent"]
_FLAG_OF_TRAIT = (
    (traits.FLYING, Flag.FLYING.value),
    (traits.BURROWED, Flag.BURROWED.value),
    (traits.CLOAKED, Flag.CLOAKED.value),
    (traits.HALLUCINATED, Flag.HALLUCINATED.value),
)
_MAY_BE_USED_UP = (UNIT_RULES["kind"] == Kind.SPAWN) | np.isin(
    UNITS.names, ("Drone", "HighTemplar", "DarkTemplar")
)

# The latest frame. As an argument, it also makes Numba's cache notice a change in the track's dtypes.
_LATEST = np.dtype(
    [
        ("tags", "i8", (MAX_SLOTS,)),
        ("newborn_tags", "i8", (MAX_SLOTS,)),
        ("creep", *bitmap.BITMAP),
        ("births", "i8"),
        ("frame", FRAME),
        ("units", TRACK_UNIT, (MAX_SLOTS,)),
        ("effects", TRACK_EFFECT, (MAX_PULSES + MAX_SLOTS,)),
    ]
)


@kernel
def _byte(share: float) -> int:
    return int(min(max(share, 0.0), 1.0) * 255 + 0.5)


@kernel
def _quantise(game: Record, body: Record, unit: Record) -> None:
    unit.id, unit.type, unit.owner, unit.seen_by = body.tag & SERIAL_MASK, body.type, body.owner, body.seen_by
    unit.x, unit.y = round(body.x * POSITION_SCALE), round(body.y * POSITION_SCALE)
    unit.progress, unit.energy = _byte(build_progress(body)), int(body.energy)
    unit.health = 255 if body.owner == NEUTRAL else _byte(body.health / body.health_max)
    unit.shields = _byte(body.shields / body.shields_max) if body.shields_max else 0
    unit.target = 0 if body.victim == NOBODY else game.bodies[body.victim].tag & SERIAL_MASK
    order = body.orders[0]
    unit.making = order.product if verb_of(body) == Verb.PRODUCE else 0
    unit.making_progress = _byte(order.progress / PRODUCTS[order.product].loops) if unit.making else 0
    unit.flags = Flag.UNPLACED.value if body.indoors else 0
    for trait, flag in _FLAG_OF_TRAIT:
        unit.flags |= flag if body.traits & trait else 0


@kernel
def _set_effect(effect: Record, kind: int, owner: int, x: float, y: float, radius: float) -> None:
    effect.type, effect.owner, effect.radius = kind, owner, round(radius * POSITION_SCALE)
    effect.x, effect.y = round(max(x, 0) * POSITION_SCALE), round(max(y, 0) * POSITION_SCALE)


@kernel
def _take_effects(game: Record, latest: Record) -> int:
    count = 0
    for index in range(game.pulse_count):
        pulse = game.pulses[index]
        if step_of(pulse).shown:
            _set_effect(
                latest.effects[count], step_of(pulse).shown, pulse.owner, pulse.x, pulse.y, pulse.radius
            )
            count += 1
    for slot in range(game.neutral_slots, game.used_slots):
        body = game.bodies[slot]
        if body.alive and body.traits & traits.ZONED:
            _set_effect(latest.effects[count], _ZONE, body.owner, body.anchor_x, body.anchor_y, ZONE_RADIUS)
            count += 1
    return count


@kernel
def _take_creep(game: Record, latest: Record) -> bool:
    """Whether it has changed."""
    has_changed = False
    for y in range(game.map.height if game.has_creep else 0):
        for word in range(bitmap.WORDS_PER_ROW):
            has_changed |= latest.creep[y, word] != game.creep[y, word]
            latest.creep[y, word] = game.creep[y, word]
    return has_changed


@kernel
def _take_players(game: Record, frame: Record) -> None:
    for owner in range(2):
        player = game.sides[owner].player
        frame.minerals[owner], frame.vespene[owner] = player.minerals, player.vespene
        frame.collected_minerals[owner] = player.collected_minerals
        frame.collected_vespene[owner] = player.collected_vespene
        frame.supply_used[owner], frame.supply_cap[owner] = np.ceil(player.supply_used), player.supply_cap


@entry_kernel
def _mark_survivors(games: np.ndarray, index: int, latests: np.ndarray) -> bool:
    """Flag those of the latest frame that have since hatched, merged or become buildings. Whether any has."""
    game, latest, any_survived = games[index], latests[0], False
    for place in range(latest.frame.unit_count):
        unit, body = latest.units[place], body_of(game, latest.tags[place])
        if body.tag == latest.tags[place]:
            survived = not body.alive and body.health > 0
        else:  # Its slot has a new tenant already, so its end must be told from its last state.
            survived = (_MAY_BE_USED_UP[unit.type] or unit.making_progress > 240) and unit.health == 255
        unit.flags |= Flag.SURVIVES.value if survived else 0
        any_survived |= survived
    return any_survived


@entry_kernel
def _take_frame(games: np.ndarray, index: int, latests: np.ndarray) -> tuple[int, int, int, bool]:
    """Gives the numbers of units, of new ones and of effects, and whether the creep has changed."""
    game, latest = games[index], latests[0]
    count = newborn = 0
    for slot in range(game.used_slots):
        body = game.bodies[slot]
        if body.alive:
            _quantise(game, body, latest.units[count])
            latest.tags[count] = latest.newborn_tags[newborn] = body.tag
            count += 1
            newborn += body.tag & SERIAL_MASK > latest.births
    latest.births, latest.frame.loop, latest.frame.unit_count = game.births, game.loop, count
    _take_players(game, latest.frame)
    return count, newborn, _take_effects(game, latest), _take_creep(game, latest)


class Tracker:
    def __init__(self, games: np.ndarray, index: int) -> None:
        self._games, self._index = games, index
        self._latests = np.zeros(1, _LATEST)
        self._frame, self._units, self._effects, self._newborn_tags, self._creep = (
            self._latests[0][name] for name in ("frame", "units", "effects", "newborn_tags", "creep")
        )
        self._writer, self._unit_count = TrackWriter(), 0
        self._tags: list[int] = []

    def take_frame(self) -> None:
        if _mark_survivors(self._games, self._index, self._latests):
            self._writer.amend(self._units[: self._unit_count])
        self._unit_count, newborn, effects, has_new_creep = _take_frame(
            self._games, self._index, self._latests
        )
        self._writer.add(self._frame, self._units[: self._unit_count], self._effects[:effects])
        self._tags += self._newborn_tags[:newborn].tolist()
        if has_new_creep:
            game_map = self._games["map"][self._index]
            self._writer.set_creep(bitmap.unpack(self._creep, game_map["width"], game_map["height"]))

    def track(self) -> Track:
        return self._writer.track({tag: tag & SERIAL_MASK for tag in self._tags})
