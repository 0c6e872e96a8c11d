"""Published payoff matrices stand in for the game. A policy is a distribution over their rows."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import softmax

from league.evaluation import EvaluationSettings, plan_games
from league.league import League
from league.members import Role
from league.nash import known_mixture, nash_mixture
from league.payoff import Payoff
from league.settings import LeagueSettings
from league.store import GameResult, ResultStore


@pytest.fixture
def win_rates(shared_data):
    return lambda game: (np.load(shared_data / "payoff" / f"{game}.npz")["payoff"] + 1) / 2


@pytest.fixture
def store(tmp_path):
    with ResultStore(tmp_path / "league.sqlite") as store, store.transaction():
        yield store


class Trainer:
    """Learners see only the results of their own games, and follow the policy gradient."""

    def __init__(self, store, win_rate, **settings):
        self.league, self.win_rate = League(store, LeagueSettings(**settings)), win_rate
        self.rng, self.steps = np.random.default_rng(0), Counter()
        self.logits = {"start": np.zeros(len(win_rate))}
        self.league.add_frozen("start")

    def add(self, name, role, strategy=None):
        self.league.add_learner(name, role, "start")
        self.logits[name] = self.logits["start"] + 30 * (np.arange(len(self.win_rate)) == strategy)

    def true_win_rate(self, first, second):
        return softmax(self.logits[first]) @ self.win_rate @ softmax(self.logits[second])

    def train(self, name, rounds, games=16):
        for _ in range(rounds):
            opponent = self.league.choose_opponent(name, self.rng)
            own, other = (
                self.rng.choice(len(self.win_rate), games, p=softmax(self.logits[one]))
                for one in (name, opponent)
            )
            scores = (self.rng.random(games) < self.win_rate[own, other]).astype(float)
            self.logits[name] = (
                self.logits[name] + np.bincount(own, scores - scores.mean(), len(self.win_rate)) / 2
            )
            self.league.report(GameResult(name, opponent, score, 0, 1) for score in scores)
            self.steps[name] += games
            if snapshot := self.league.due_snapshot(name, self.steps[name]):
                self.logits[snapshot] = self.logits[name]
                if reborn := self.league.add_snapshot(name, self.steps[name], self.rng):
                    self.logits[name] = self.logits[reborn.source]
                return snapshot


def test_pfsp_finds_the_real_agents_that_beat_a_learner(win_rates, store):
    # Agent 2 beats most of these and loses to a few, so there is something to aim at.
    true_rates = {f"agent-{index}": win_rates("alphastar_100")[2, index] for index in range(3, 23)}
    league = League(store, LeagueSettings(scheme="pfsp", snapshot_steps=1, forced_snapshot_steps=1))
    league.add_learner("main", Role.MAIN)
    for name in true_rates:
        league.add_frozen(name)
    faced, rng = [], np.random.default_rng(0)
    for _ in range(600):
        opponent = league.choose_opponent("main", rng)
        faced.append(true_rates[opponent])
        league.report([GameResult("main", opponent, float(rng.random() < faced[-1]), 0, 1)])
    rates = np.array(list(true_rates.values()))
    with_perfect_knowledge = np.average(rates, weights=(1 - rates) ** 2)
    assert np.mean(faced[300:]) == pytest.approx(with_perfect_knowledge, abs=0.05)
    assert np.mean(faced[300:]) < rates.mean() - 0.1


@pytest.mark.parametrize("game", ["alphastar_100", "blotto_10_4_286"])
def test_a_main_exploiter_finds_the_counter_and_its_snapshot_holds_it(win_rates, store, game):
    win_rate = win_rates(game)
    # The strongest on average of those that something beats soundly.
    strategy = np.argmax(win_rate.mean(1) * (win_rate.min(1) < 0.15))
    trainer = Trainer(store, win_rate, snapshot_steps=1500, forced_snapshot_steps=10**6)
    trainer.add("main", Role.MAIN, strategy)
    trainer.add("exploiter", Role.MAIN_EXPLOITER)
    assert trainer.true_win_rate("exploiter", "main") < 0.4
    snapshot = trainer.train("exploiter", 600)
    # It was earned by 70% in about a hundred games, so the truth may be a little lower.
    assert trainer.true_win_rate(snapshot, "main") > 0.62
    assert trainer.true_win_rate("exploiter", "main") < 0.4
    met = Counter(trainer.league.choose_opponent("main", trainer.rng) for _ in range(300))
    assert met[snapshot] > 130 and met[snapshot] > 2 * met["start"]


def test_a_league_exploiter_finds_what_beats_the_whole_pool(win_rates, store):
    win_rate = win_rates("alphastar_100")
    trainer = Trainer(store, win_rate, snapshot_steps=1500, forced_snapshot_steps=10**6)
    pool = [f"agent-{index}" for index in np.argsort(win_rate.mean(1))[50:80:6]]
    for name in pool:
        trainer.league.add_frozen(name)
        trainer.logits[name] = 30.0 * (np.arange(100) == int(name[6:]))
    trainer.add("exploiter", Role.LEAGUE_EXPLOITER)
    assert max(trainer.true_win_rate("exploiter", name) for name in pool) < 0.55
    snapshot = trainer.train("exploiter", 600)
    assert min(trainer.true_win_rate(snapshot, name) for name in pool) > 0.62


def evaluate(win_rate, rng, **settings):
    """The table after all the games that the plan asks for. With no `rng`, there is no luck in them."""
    wins, names = np.zeros(win_rate.shape, int), tuple(map(str, range(len(win_rate))))
    while plan := plan_games(
        table := Payoff(names, wins, 0 * wins, wins + wins.T), EvaluationSettings(**settings)
    ):
        for (first, second), games in plan.items():
            pair = int(first), int(second)
            won = rng.binomial(games, win_rate[pair]) if rng else round(games * win_rate[pair])
            wins[pair] += won
            wins[pair[::-1]] += games - won
    return table


@pytest.mark.parametrize("game", ["alphastar_100", "kuhn_poker_64", "connect_four_100"])
def test_a_large_league_gets_its_exact_mixture_from_a_share_of_the_pairs(win_rates, game):
    settings = {"games_per_pair": 10**6, "focused_games": 0}
    part, whole = (evaluate(win_rates(game), None, full_table_players=most, **settings) for most in (0, 100))
    mixture = known_mixture(part.players, part.win_rate)
    assert np.count_nonzero(part.games) < 0.75 * np.count_nonzero(whole.games) and not mixture.left_out
    assert mixture.weights == pytest.approx(nash_mixture(whole.players, whole.win_rate).weights, abs=1e-4)


@pytest.mark.parametrize("game", ["alphastar_100", "kuhn_poker_64"])
def test_focused_games_give_a_less_exploitable_mixture_than_as_many_spread_evenly(win_rates, game):
    def true_exploitability(seed, **settings):
        rng = np.random.default_rng(seed)
        chosen = rng.permutation(len(win_rates(game)))[:30]
        truth = win_rates(game)[np.ix_(chosen, chosen)]
        table = evaluate(truth, rng, **settings)
        assert table.games.sum() <= 30 * 29 * 30
        return (2 * truth - 1).dot(list(nash_mixture(table.players, table.win_rate).weights.values())).max()

    focused = np.mean([true_exploitability(seed, games_per_pair=10, focused_games=290) for seed in range(12)])
    even = np.mean([true_exploitability(seed, games_per_pair=30, focused_games=0) for seed in range(12)])
    assert focused < 0.7 * even
