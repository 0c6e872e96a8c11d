"""Run folders with made-up leagues in them."""

from contextlib import contextmanager
from itertools import combinations
from unittest import mock

import numpy as np

from alphastar.training.run.config import RunConfig
from alphastar.training.run.roster import IMITATION, LEAGUE
from alphastar.training.run.run_folder import Manifest, RunFolder
from league.members import Member, Role
from league.results import GameResult
from league.store import ResultStore

CONTEXT = {"engine": "sim"}


@contextmanager
def new_run(root, **settings):
    """Gives its store. The store's clock moves on a second whenever it is read."""
    run = RunFolder(root)
    with (
        run.claim(Manifest(config=RunConfig(**settings), context=CONTEXT, goals=())),
        ResultStore(run.store_path, CONTEXT) as store,
        mock.patch("league.store.time") as clock,
    ):
        clock.time.side_effect = range(1_700_000_000, 1_800_000_000)
        yield store


def add(store, name, role=Role.MAIN, parent=None, source=IMITATION, frozen=True):
    store.save_member(Member(name, role, parent, frozen=frozen, race="Protoss", source=source))


def record(store, first, second, wins, draws, losses):
    scores = [1.0] * wins + [0.5] * draws + [0.0] * losses
    store.record(GameResult(first, second, score, 0, 100, evaluation=True) for score in scores)


def ring_of_three(store):
    """`main-001` beats `imitation`, and loses to the exploiter, which loses to `imitation`: 9 to 1 each."""
    add(store, IMITATION, source=None)
    add(store, "main", frozen=False, source="main-001")
    add(store, "exploiter", Role.MAIN_EXPLOITER, frozen=False)
    store.measure("main", 900, {"value_loss": 0.5, "games/count": 2, "made/Zealot": 7, "made/Probe": 30})
    store.measure(LEAGUE, 1000, {"frames_per_s": 50})
    add(store, "main-001", parent="main")
    store.measure("main", 2700, {"value_loss": 0.25, "games/count": 1, "made/Zealot": 7, "made/Stalker": 12})
    store.measure(LEAGUE, 4000, {"frames_per_s": 70})
    add(store, "exploiter-001", Role.MAIN_EXPLOITER, "exploiter")
    for first, second in (
        ("main-001", IMITATION),
        ("exploiter-001", "main-001"),
        (IMITATION, "exploiter-001"),
    ):
        record(store, first, second, 9, 0, 1)


def large_league(store, players, games_per_pair):
    """Twelve learners. Each player has a skill that grows, and a style that beats some others in a ring."""
    rng = np.random.default_rng(0)
    roles = [Role.MAIN] * 3 + [Role.MAIN_EXPLOITER] * 3 + [Role.LEAGUE_EXPLOITER] * 6
    learners = {f"{role}_{place + 1}": role for place, role in enumerate(roles)}
    sources, traits = dict.fromkeys(learners, IMITATION), {IMITATION: (0.0, 0.0)}
    army = "Zealot", "Stalker", "Adept", "Immortal", "VoidRay", "Phoenix", "Colossus", "Archon", "Carrier"
    with store.transaction():
        add(store, IMITATION, source=None)
        for name, role in learners.items():
            add(store, name, role, frozen=False)
        for step in range(1, players):
            age, learner = step / players, rng.choice(list(learners))
            for name in learners:
                made = {
                    f"made/{unit}": np.exp(1.5 * np.sin(7 * age + 2 * k) - k / 3)
                    for k, unit in enumerate(army)
                }
                losses = {key: (1.2 - age) * rng.uniform(0.9, 1.1) for key in ("value_loss", "policy_loss")}
                store.measure(name, step, {**made, **losses, "games/count": 9})
            store.measure(LEAGUE, 1_000_000 * step, {"frames_per_s": rng.normal(40_000, 900)})
            name = f"{learner}-{sum(one.startswith(f'{learner}-') for one in traits) + 1:03d}"
            is_main = learners[learner] is Role.MAIN
            add(store, name, learners[learner], str(learner), sources[learner])
            traits[name] = 5 * age**0.6 - (not is_main) * rng.uniform(0.3, 2), rng.uniform(0, 7)
            keeps_on = is_main or (learners[learner] is Role.LEAGUE_EXPLOITER and rng.random() > 0.25)
            sources[learner] = name if keeps_on else IMITATION
        for (first, one), (second, other) in combinations(traits.items(), 2):
            chance = 1 / (1 + np.exp(other[0] - one[0] + 1.2 * np.sin(other[1] - one[1])))
            wins = rng.binomial(games_per_pair, chance)
            record(store, first, second, wins, 0, games_per_pair - wins)
        for name, role in learners.items():
            add(store, name, role, frozen=False, source=sources[name])
