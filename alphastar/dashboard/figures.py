"""All that the dashboard shows of a run, read from its result store.

Every chart over time has one axis: the frames that all learners together had trained on.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import UNITS
from alphastar.training.run.roster import IMITATION, LEAGUE
from alphastar.training.run.run_folder import RunFolder
from league.members import Member
from league.nash import known_mixture
from league.payoff import Payoff
from league.ratings import elo_ratings
from league.store import Measurement, ResultStore
from replays.viewer.names import label

_CURVE_POINTS = 80
_ARMY_STRETCHES = 30
_MIXTURE_STEPS = 40
_GAMES, _MADE = "games/count", "made/"
_ARMY_VALUES = {
    name: float(rule["value"])
    for name, rule in zip(UNITS.names, UNIT_RULES, strict=True)
    if rule["kind"] == Kind.ARMY
}

Clock = Callable[[Sequence[float]], Float[np.ndarray, " N"]]
"""From times of day to the league's frames, which stand still while a run is stopped."""


def _clock(league_log: list[Measurement], began: float) -> Clock:
    times, frames = np.array([(began, 0), *((one.time, one.steps) for one in league_log)]).T
    return lambda moments: np.interp(moments, times, frames)


def curves(log: list[Measurement], frames: Sequence[float]) -> dict[str, dict[str, list[float]]]:
    """Each measure against frames, as means over a few stretches, so a long run draws as fast as a short."""
    samples = defaultdict(list)
    for entry, at in zip(log, frames, strict=True):
        for name, value in entry.values.items():
            if not name.startswith(_MADE):
                samples[name].append((at, value))
    found = {}
    for name, points in samples.items():
        starts = np.arange(0, len(points), -(-len(points) // _CURVE_POINTS))
        x, y = np.add.reduceat(np.array(points, float), starts).T / np.diff(starts, append=len(points))
        found[name] = {"x": x.round().tolist(), "y": [float(f"{value:.4g}") for value in y]}
    return found


def armies(log: list[Measurement], frames: Sequence[float], total: float) -> dict[str, list[float]]:
    """For each army type, the minerals and gas that went into it in each stretch of the league's frames."""
    spent: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(_ARMY_STRETCHES))
    for entry, at in zip(log, frames, strict=True):
        stretch = min(int(at / max(total, 1) * _ARMY_STRETCHES), _ARMY_STRETCHES - 1)
        for name, per_game in entry.values.items():
            if (value := _ARMY_VALUES.get(name.removeprefix(_MADE))) and per_game:
                spent[label(name.removeprefix(_MADE))][stretch] += per_game * entry.values[_GAMES] * value
    return {name: amounts.round().tolist() for name, amounts in spent.items()}


def mixtures(payoff: Payoff) -> list[dict[str, Any]]:
    """The Nash mixture of the first so many players, wherever enough of their games are played to tell."""
    steps, win_rate = [], payoff.win_rate
    for count in np.unique(np.linspace(1, len(payoff.players), _MIXTURE_STEPS).round().astype(int)).tolist():
        mixture = known_mixture(payoff.players[:count], win_rate[:count, :count])
        if 2 * len(mixture.left_out) < count:
            shares = [(payoff.players.index(name), share) for name, share in mixture.weights.items() if share]
            steps.append({"count": count, "shares": shares, "left_out": len(mixture.left_out)})
    return steps


def _standings(store: ResultStore, frozen: list[Member]) -> dict[str, Any]:
    payoff = store.payoff(one.name for one in frozen)
    table = {name: getattr(payoff, name).astype(np.int32) for name in ("wins", "draws", "games")}
    if not payoff.games.any():
        return {"table": table, "elo": [], "mixtures": []}
    anchor = IMITATION if IMITATION in payoff.players else payoff.players[0]
    ratings = elo_ratings(payoff, anchor)
    return {
        "table": table | {"interval": np.rint(100 * np.nan_to_num(payoff.interval)).astype(np.uint8)},
        "anchor": anchor,
        "elo": [vars(ratings[name]) if name in ratings else None for name in payoff.players],
        "mixtures": mixtures(payoff),
    }


def _describe(member: Member, frames: float) -> dict[str, Any]:
    has_role = member.parent or not member.frozen
    facts = {name: getattr(member, name) for name in ("name", "race", "parent", "source", "retired")}
    return facts | {"role": member.role.value if has_role else "first", "frames": round(frames)}


def _learner(store: ResultStore, member: Member, clock: Clock, total: float) -> dict[str, Any]:
    log = store.measurements(member.name)
    frames = clock([entry.time for entry in log]).tolist()
    return _describe(member, frames[-1] if member.retired and frames else total) | {
        "form": [(name, form.win_rate(), form.games) for name, form in store.form(member.name).items()],
        "curves": curves(log, frames),
        "armies": armies(log, frames, total),
    }


def _by_own_frames(log: list[Measurement]) -> dict[str, dict[str, list[float]]]:
    return curves(log, [entry.steps for entry in log])


def read_figures(run: RunFolder) -> dict[str, Any]:
    manifest = run.manifest()
    with ResultStore.open(run.store_path, manifest.context) as store:
        members, joined, league_log = store.members(), store.joining_times(), store.measurements(LEAGUE)
        frozen, learners = [one for one in members if one.frozen], [one for one in members if not one.frozen]
        clock = _clock(league_log, min((joined[one.name] for one in learners), default=0))
        total = league_log[-1].steps if league_log else 0
        imitation_log = store.measurements(IMITATION)
        return {
            "run": run.root.resolve().name,
            "engine": manifest.config.engine,
            "frames": total,
            "games": store.game_count(),
            "logged_at": max((log[-1].time for log in (league_log, imitation_log) if log), default=None),
            "players": list(map(_describe, frozen, clock([joined[one.name] for one in frozen]).tolist())),
            "learners": [_learner(store, one, clock, total) for one in learners],
            "league": _by_own_frames(league_log),
            "imitation": _by_own_frames(imitation_log),
            **_standings(store, frozen),
        }
