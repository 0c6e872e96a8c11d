"""Advancing games to their next wake-up."""

import numpy as np
from jaxtyping import Int

from alphastar.game.jit import Record, entry_kernel, inlined, kernel
from alphastar.sim.observing import observe
from alphastar.sim.state import TICK_LOOPS
from alphastar.sim.tick import tick

TRACK_LOOPS = 16
"""A recorded game has one frame in so many loops."""


@kernel
def _judge(game: Record) -> None:
    first, second, fight = game.sides[0], game.sides[1], game.fight
    first_stands, second_stands = first.buildings > 0, second.buildings > 0
    if fight.is_on:
        is_choosing = game.loop <= fight.choice_loops + TICK_LOOPS
        first_stands, second_stands = is_choosing or first.fighters > 0, is_choosing or second.fighters > 0
        if 0 < fight.choice_loops <= game.loop:
            first.player.minerals = first.player.vespene = second.player.minerals = second.player.vespene = 0
    if not (first_stands and second_stands) or game.loop >= game.time_limit:
        game.running = False
        game.score = 0.5 + 0.5 * (int(first_stands) - int(second_stands))


@inlined
def _advance(game: Record, until: int) -> None:
    while game.running and game.loop < until:
        game.loop += 1
        if game.loop % TICK_LOOPS == 0:
            tick(game)
            _judge(game)


@entry_kernel
def advance_games(
    games: np.ndarray, observations: np.ndarray
) -> tuple[Int[np.ndarray, " B"], Int[np.ndarray, " G"], Int[np.ndarray, " R"]]:
    """Run each game that waits for no side until one wakes, it ends, or it owes its track a frame.

    Returns the sides that woke, the games that ended and the games to take a frame of. Both sides of an
    ended game get a last observation.
    """
    woke = np.zeros(2 * len(games), np.bool_)
    ended, framed = np.zeros(len(games), np.bool_), np.zeros(len(games), np.bool_)
    for index in range(len(games)):
        game = games[index]
        if not game.running or game.sides[0].due or game.sides[1].due:
            continue
        until, before = min(game.sides[0].wake, game.sides[1].wake), game.loop
        if game.recording:
            until = min(until, (game.loop // TRACK_LOOPS + 1) * TRACK_LOOPS)
        _advance(game, until)
        ended[index] = not game.running
        framed[index] = game.recording and (
            ended[index] or (game.loop > before and game.loop % TRACK_LOOPS == 0)
        )
        for owner in range(2):
            woke[2 * index + owner] = game.sides[owner].due = (
                game.running and game.sides[owner].wake <= game.loop
            )
            if game.sides[owner].due or ended[index]:
                observe(game, owner, observations[2 * index + owner])
    return np.flatnonzero(woke), np.flatnonzero(ended), np.flatnonzero(framed)
