"""Cutting a mixture down to a few players, as for a short match."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from league.equilibrium import NEGLIGIBLE_PAYOFF, max_entropy_strategy, solve
from league.errors import LeagueError
from league.nash import Mixture, payoffs_of
from league.payoff import places_of

_CANDIDATES = 24


def pick_team(
    players: Sequence[str], win_rate: Float[np.ndarray, "P P"], mixture: Mixture, size: int
) -> Mixture:
    """At most `size` of the mixture's players, with the shares that the whole table exploits least.

    The best such team is NP-hard to find. This search starts from the largest shares, and swaps one player
    at a time for as long as that helps.
    """
    if size < 1:
        raise LeagueError(f"A team cannot have {size} players. Ask for one or more.")
    shares = np.zeros(len(players))
    shares[places_of(mixture.weights, players)] = list(mixture.weights.values())
    if np.count_nonzero(shares) <= size:
        return mixture
    payoff = payoffs_of(np.asarray(win_rate, np.float64))
    opponents = np.flatnonzero(~np.isnan(payoff[shares > 0]).any(0))
    payoff = payoff[:, opponents]
    floors = payoff.min(1)
    heaviest = np.argsort(-shares, kind="stable")[: min(np.count_nonzero(shares), max(size, _CANDIDATES))]
    # A player with no share can still be the safest of all on its own.
    eligible = [place for place in places_of(mixture.weights, players) if not np.isnan(floors[place])]
    safest = sorted(eligible, key=lambda place: -floors[place])[: _CANDIDATES // 2]
    team = _improve(payoff, heaviest[:size].tolist(), list(dict.fromkeys([*heaviest.tolist(), *safest])))
    weights = max_entropy_strategy(payoff[team])
    values = -weights @ payoff[team]
    return replace(
        mixture,
        weights=dict.fromkeys(mixture.weights, 0.0)
        | {players[place]: weight for place, weight in zip(team, weights.tolist(), strict=True)},
        exploitability=max(0.0, float(values.max())),
        nash_average={
            players[place]: value for place, value in zip(opponents.tolist(), values.tolist(), strict=True)
        },
    )


def _improve(payoff: Float[np.ndarray, "P C"], team: list[int], candidates: list[int]) -> list[int]:
    value = solve(payoff[team]).value
    while True:
        swaps = [
            [*team[:seat], newcomer, *team[seat + 1 :]]
            for newcomer in candidates
            # No swap can do better than adding the newcomer outright.
            if newcomer not in team and solve(payoff[[*team, newcomer]]).value > value + NEGLIGIBLE_PAYOFF
            for seat in range(len(team))
        ]
        values = [solve(payoff[swap]).value for swap in swaps]
        if max(values, default=value) <= value + NEGLIGIBLE_PAYOFF:
            return team
        team, value = swaps[int(np.argmax(values))], max(values)
