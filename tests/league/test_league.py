import subprocess
import sys

import numpy as np
import pytest
from pydantic import ValidationError

from league.errors import LeagueError
from league.league import League
from league.members import Member, Role
from league.settings import LeagueSettings
from league.store import GameResult, ResultStore

STEPS = {"snapshot_steps": 100, "forced_snapshot_steps": 200}


def populate(store, **overrides):
    league = League(store, LeagueSettings(**STEPS | overrides))
    league.add_frozen("imitation", parent="main")
    for role in Role:
        league.add_learner(role.value, role)
    return league


def games(first, second, *scores, evaluation=False):
    return [GameResult(first, second, score, 0, 1, evaluation) for score in scores]


@pytest.fixture
def store(tmp_path):
    with ResultStore(tmp_path / "league.sqlite") as store:
        yield store


@pytest.fixture
def league(store):
    return populate(store)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_matchmaking_forgets_while_the_record_does_not(store):
    populate(store, decay=0.5).report(games("main", "imitation", 1, 1) + games("imitation", "main", 1))
    # The three games weigh 1/4, 1/2 and 1.
    assert store.form("main")["imitation"].win_rate() == pytest.approx(3 / 7)
    assert store.form("imitation")["main"].win_rate() == pytest.approx(4 / 7)
    assert store.payoff(["main", "imitation"]).win_rate[0, 1] == pytest.approx(2 / 3)


def test_self_play_and_benchmarks_do_not_steer_matchmaking(league, store):
    league.report(games("main", "main", 1) + games("main", "benchmark", 1, evaluation=True))
    assert store.form("main") == {}
    assert len(store.results()) == 2


def test_a_training_game_with_a_stranger_voids_its_batch(league, store):
    with pytest.raises(LeagueError, match="'mian' is not in the league"):
        league.report(games("main", "imitation", 1) + games("mian", "imitation", 1))
    assert (store.results(), store.form("main")) == ([], {})


def test_one_lucky_win_does_not_retire_an_opponent(league, rng):
    league.add_frozen("other")
    league.report(games("league_exploiter", "imitation", 1))
    assert {league.choose_opponent("league_exploiter", rng) for _ in range(50)} == {"imitation", "other"}


def test_min_games_can_exceed_what_decay_remembers(store):
    league = populate(store, decay=0.5, min_games=5)
    league.report(games("main", "imitation", 1, 1, 1, 1))
    assert league.due_snapshot("main", 100) is None
    league.report(games("main", "imitation", 1))
    assert league.due_snapshot("main", 100) == "main-001"


def test_the_snapshot_keeps_the_exploit_and_the_reset_exploiter_starts_afresh(league, store, rng):
    league.report(games("main_exploiter", "main", *[1] * 20))
    assert league.due_snapshot("main_exploiter", 100) == "main_exploiter-001"
    assert league.add_snapshot("main_exploiter", 100, rng)
    assert {name: form.win_rate() for name, form in store.form("main").items()} == {"main_exploiter-001": 0}
    assert store.form("main_exploiter") == {}
    assert league.due_snapshot("main_exploiter", 200) is None
    assert store.payoff(["main_exploiter", "main_exploiter-001", "main"]).wins[:, 2].tolist() == [20, 0, 0]


def test_a_learner_that_goes_on_keeps_its_form_and_its_snapshot_stays_put(league, store, rng):
    league.report(games("main", "imitation", 1))
    assert not league.add_snapshot("main", 100, rng)
    league.report(games("main", "imitation", 0))
    assert store.form("main")["imitation"].games == 2
    assert store.form("main-001")["imitation"].win_rate() == 1


def test_a_snapshot_is_found_among_its_learners_past_versions(league, rng):
    league.add_snapshot("main", 100, rng)
    league.report(games("main_exploiter", "main", *[0] * 10))
    drawn = {league.choose_opponent("main_exploiter", rng) for _ in range(60)}
    assert drawn == {"main", "imitation", "main-001"}


def test_a_reopened_league_goes_on_where_it_stopped(tmp_path, rng):
    def draws(league):
        rng = np.random.default_rng(1)
        return [league.choose_opponent("main", rng) for _ in range(40)]

    with ResultStore(tmp_path / "league.sqlite") as store:
        league = populate(store)
        league.report(games("main", "imitation", 1, 1, 0))
        league.add_snapshot("main", 230, rng)
        members, opponents = store.members(), draws(league)
    with ResultStore(tmp_path / "league.sqlite") as store:
        league = populate(store)
        assert (store.members(), draws(league)) == (members, opponents)
        assert members[-1] == Member("main-001", Role.MAIN, "main", 230, frozen=True)
        assert (league.due_snapshot("main", 429), league.due_snapshot("main", 430)) == (None, "main-002")
    with ResultStore(tmp_path / "league.sqlite", {"engine": "other"}) as store:
        assert (store.members(), store.form("main")) == (members, {})


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda league, rng: league.add_learner("main", Role.MAIN_EXPLOITER), "already in the league"),
        (lambda league, rng: league.add_frozen("main"), "already in the league"),
        (lambda league, rng: league.add_learner("new", "boss"), "'boss' is not a role"),
        (lambda league, rng: league.add_learner("", Role.MAIN), "cannot name a player"),
        (lambda league, rng: league.choose_opponent("nobody", rng), "'nobody' is not a learner"),
        (lambda league, rng: league.add_snapshot("imitation", 1, rng), "'imitation' is not a learner"),
        (lambda league, rng: [league.add_snapshot("main", steps, rng) for steps in (9, 8)], "total steps"),
    ],
)
def test_misuse_is_refused_with_its_cause(league, rng, misuse, cause):
    with pytest.raises(LeagueError, match=cause):
        misuse(league, rng)


@pytest.mark.parametrize(
    "mistake", [{"forced_snapshot_steps": 99}, {"self_play_share": 0.9}, {"decay": 0}, {"dekay": 0.9}]
)
def test_impossible_settings_are_refused_by_name(mistake):
    with pytest.raises(ValidationError, match=next(iter(mistake))):
        LeagueSettings(**STEPS | mistake)


def test_pfsp_finds_the_real_agents_that_beat_a_learner(shared_data, store, rng):
    payoff = np.load(shared_data / "payoff" / "alphastar_100.npz")["payoff"]
    # Agent 2 beats most of these and loses to a few, so there is something to aim at.
    true_rates = {f"agent-{index}": (payoff[2, index] + 1) / 2 for index in range(3, 23)}
    league = League(store, LeagueSettings(**STEPS, self_play_share=0, verification_share=0))
    league.add_learner("main", Role.MAIN)
    faced = []
    with store.transaction():
        for name in true_rates:
            league.add_frozen(name)
        for _ in range(600):
            opponent = league.choose_opponent("main", rng)
            faced.append(true_rates[opponent])
            league.report(games("main", opponent, float(rng.random() < faced[-1])))
    rates = np.array(list(true_rates.values()))
    with_perfect_knowledge = np.average(rates, weights=(1 - rates) ** 2)
    assert np.mean(faced[300:]) == pytest.approx(with_perfect_knowledge, abs=0.05)
    assert np.mean(faced[300:]) < rates.mean() - 0.1


def test_running_a_league_loads_no_heavy_library():
    code = "import sys, league.league, league.report, league.csv_table; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "scipy", "matplotlib", "alphastar", "replays"} & set(loaded.split())
