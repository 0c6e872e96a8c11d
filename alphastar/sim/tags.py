"""Tags, laid out as the real game's: a marker bit, the slot, and a number that tells its tenants apart."""

from alphastar.game.jit import Record, kernel
from alphastar.sim.state import MAX_SLOTS

_MARKER = 1 << 32
_SLOT_SHIFT = 18
SERIAL_MASK = (1 << _SLOT_SHIFT) - 1


@kernel
def make_tag(slot: int, serial: int) -> int:
    return _MARKER | slot << _SLOT_SHIFT | serial & SERIAL_MASK


@kernel
def slot_of(tag: int) -> int:
    return (tag >> _SLOT_SHIFT) & (MAX_SLOTS - 1)


@kernel
def body_of(game: Record, tag: int) -> Record:
    """Whatever now has the tag's slot."""
    return game.bodies[slot_of(tag)]


@kernel
def is_alive(game: Record, tag: int) -> bool:
    body = game.bodies[slot_of(tag)]
    return body.tag == tag and body.alive


@kernel
def is_known(game: Record, owner: int, tag: int) -> bool:
    """Whether the side sees this unit or has a snapshot of it, which may outlive it."""
    body = game.bodies[slot_of(tag)]
    return body.tag == tag and (body.seen_by | body.remembered_by) >> owner & 1 == 1
