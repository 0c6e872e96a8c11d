"""One step of the world: every unit follows its order, spells take effect, the dead fall, the fog moves."""

from alphastar.game.jit import Record, inlined
from alphastar.sim.casting import AUTOCAST_LOOPS, autocast, go_and_cast
from alphastar.sim.combat import escort, move_or_fight
from alphastar.sim.construction import go_and_build, grow
from alphastar.sim.creep import CREEP_LOOPS, spread_creep
from alphastar.sim.figures import rule_of
from alphastar.sim.mining import gather
from alphastar.sim.movement import separate
from alphastar.sim.order_queue import verb_of
from alphastar.sim.queues import work_queue
from alphastar.sim.roster import Verb
from alphastar.sim.spells import run_pulses
from alphastar.sim.state import NOBODY
from alphastar.sim.stocktaking import take_stock
from alphastar.sim.traits import ESCORT, STUNNED
from alphastar.sim.transport import go_and_load, go_and_unload, ride
from alphastar.sim.upkeep import pass_time
from alphastar.sim.vision import VISION_LOOPS, update_vision
from alphastar.sim.warping import go_and_merge


@inlined
def _work(game: Record, body: Record) -> bool:
    """Do whatever keeps the unit from moving and fighting. Whether it is free for that too."""
    if body.autocasts and game.loop % AUTOCAST_LOOPS == 0:
        autocast(game, body)
    verb = verb_of(body)
    if verb <= Verb.HOLD:
        return body.hits != 0 or verb != Verb.NONE
    if verb == Verb.GATHER:
        gather(game, body)
    elif verb == Verb.PRODUCE:
        work_queue(game, body)
        return body.hits != 0 and not body.dirty
    elif verb in (Verb.BUILD.value, Verb.ATTACH.value):
        go_and_build(game, body)
    elif verb == Verb.CAST:
        go_and_cast(game, body)
    elif verb == Verb.LOAD:
        go_and_load(game, body)
    elif verb == Verb.UNLOAD:
        go_and_unload(game, body)
    else:
        go_and_merge(game, body)
    return False


@inlined
def _act(game: Record, body: Record) -> None:
    if not body.finished:
        grow(game, body)
    elif body.traits & STUNNED or (not body.powered and rule_of(body).needs_power):
        body.victim = NOBODY
    elif body.traits & ESCORT:
        escort(game, body)
    elif ride(game, body) if body.carrier_tag else _work(game, body):
        move_or_fight(game, body)


@inlined
def tick(game: Record) -> None:
    for slot in range(game.neutral_slots, game.used_slots):
        if game.bodies[slot].alive and not game.bodies[slot].dirty:
            _act(game, game.bodies[slot])
    run_pulses(game)
    for slot in range(game.neutral_slots, game.used_slots):
        if game.bodies[slot].alive:
            pass_time(game, game.bodies[slot])
    separate(game)
    if game.stale:
        take_stock(game)
    if game.has_creep and game.loop % CREEP_LOOPS == 0:
        spread_creep(game)
    if game.loop % VISION_LOOPS == 0:
        update_vision(game)
