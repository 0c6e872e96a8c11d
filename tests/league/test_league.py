import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from league.errors import LeagueError
from league.league import League
from league.members import Member, Role, ancestors
from league.settings import LeagueSettings
from league.store import GameResult, ResultStore

STEPS = {"snapshot_steps": 100, "forced_snapshot_steps": 200}


def populate(store, **overrides):
    league = League(store, LeagueSettings(**STEPS | overrides))
    league.add_frozen("imitation")
    for role in Role:
        league.add_learner(role.value, role, "imitation")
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
        assert members[-1] == Member(
            "main-001", Role.MAIN, "main", 230, True, origin="imitation", source="imitation"
        )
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
        (lambda league, rng: league.add_learner("main", Role.MAIN, race="Zerg"), "a learning Zerg main"),
        (lambda league, rng: league.add_learner("new", Role.MAIN, "nobody"), "cannot start from"),
        (lambda league, rng: league.add_learner("new", Role.MAIN, "main", "Zerg"), "of the same race"),
        (lambda league, rng: league.add_learner("new", Role.MAIN, traits={"a": {1}}), "plain JSON"),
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


def test_a_fork_starts_from_the_latest_snapshot_and_the_lineage_leads_back_through_it(league, store, rng):
    league.add_snapshot("main", 100, rng)
    assert league.add_learner("fork", Role.MAIN, "main").origin == "main-001"
    for learner, steps in (("main", 200), ("fork", 100), ("fork", 200)):
        league.add_snapshot(learner, steps, rng)
    line = [one.name for one in ancestors(store.member("fork-002"), store.members())]
    assert line == ["imitation", "main-001", "fork-001"]
    assert league.add_learner("fork", Role.MAIN, "main").source == "fork-002"


@pytest.mark.parametrize(("chance", "source"), [(0, "imitation"), (1, "main-001")])
def test_a_reset_is_stored_with_its_snapshot(store, rng, tmp_path, chance, source):
    league = populate(store, restart_from_main_probability=chance)
    league.add_frozen("zerg", race="Zerg")
    league.add_learner("zerg_main", Role.MAIN, "zerg", "Zerg")
    league.add_snapshot("main", 100, rng)
    reborn = [league.add_snapshot("main_exploiter", steps, rng) for steps in range(1, 9)]
    with ResultStore.open(tmp_path / "league.sqlite") as reader:
        assert reader.member("main_exploiter") == reborn[-1]
    assert [(one.life, one.source) for one in reborn] == [(life, source) for life in range(1, 9)]


@pytest.mark.parametrize(
    ("scores", "pinned", "gives_way"),
    [
        ([0, 0, 1], "", True),
        ([0, 0, 1], "weak", False),
        ([0, 0, 1], "strong", False),
        ([1, 1, 0], "", False),
        ([], "", False),
    ],
)
def test_a_weak_main_agent_becomes_a_mutated_fork_of_a_strong_one(store, rng, scores, pinned, gives_way):
    league = League(store, LeagueSettings(**STEPS), lambda fork, rng: {"rate": 2 * fork.traits["rate"]})
    for name in ("imitation", "easy"):
        league.add_frozen(name)
    league.add_learner("strong", Role.MAIN, "imitation", traits={"rate": 5}, pinned=pinned == "strong")
    league.add_learner("weak", Role.MAIN, "imitation", traits={"rate": 1}, pinned=pinned == "weak")
    league.report(games("strong", "imitation", *[1, 1, 1, 0] * 10))
    league.add_snapshot("strong", 100, rng)
    # Its wins over an opponent that the other has not met are no evidence either way.
    league.report(games("weak", "imitation", *scores * 10) + games("weak", "easy", *[1] * 200))
    fork = league.add_snapshot("weak", 100, rng)
    assert (fork and (fork.source, fork.traits, fork.life)) == (
        ("strong-001", {"rate": 10}, 1) if gives_way else None
    )
    assert store.member("weak-001").traits == {"rate": 1}
    again = league.add_learner("weak", Role.MAIN, "imitation", traits={"rate": 1}, pinned=pinned == "weak")
    assert again.traits == {"rate": 10 if gives_way else 1}


def test_a_rival_takes_its_share_of_games_once_it_is_there_and_beating_it_earns_a_snapshot(store, rng):
    league = populate(store)
    league.add_learner("hunter", Role.LEAGUE_EXPLOITER, "imitation", traits={"rival": "main-001"})
    assert {league.choose_opponent("hunter", rng) for _ in range(20)} == {"imitation"}
    league.add_snapshot("main", 100, rng)
    drawn = [league.choose_opponent("hunter", rng) for _ in range(800)]
    assert drawn.count("main-001") / 800 == pytest.approx(0.75 + 0.25 / 2, abs=0.04)
    league.report(games("hunter", "main-001", *[1] * 20))
    assert league.due_snapshot("hunter", 100) == "hunter-001"


def test_a_guest_is_played_by_its_rival_alone(store, rng):
    populate(store)
    league = League(store, LeagueSettings(**STEPS, rival_share=1), guests=["outsider"])
    league.add_learner("hunter", Role.MAIN, traits={"rival": "outsider"})
    league.report(games("hunter", league.choose_opponent("hunter", rng), 1))
    assert list(store.form("hunter")) == ["outsider"]
    assert "outsider" not in {league.choose_opponent("main", rng) for _ in range(50)}


def test_nobody_meets_a_retired_learner_until_it_is_back(league, rng):
    league.add_learner("other", Role.MAIN)
    league.retire("other")
    assert {league.choose_opponent("main_exploiter", rng) for _ in range(30)} == {"main"}
    league.add_learner("other", Role.MAIN)
    assert {league.choose_opponent("main_exploiter", rng) for _ in range(30)} == {"main", "other"}


def test_a_challenger_replaces_the_champion_at_55_percent_of_a_full_series(store, rng):
    league = populate(store, scheme="champion", challenge_games=20)

    def challenge(challenger, champion, wins):
        assert league.challenges() == {(challenger, champion): 20}
        league.report(games(challenger, champion, *[1] * wins, evaluation=True))
        assert league.choose_opponent("main", rng) == champion
        assert league.challenges() == {(challenger, champion): 20 - wins}
        league.report(games(champion, challenger, *[1] * (20 - wins), evaluation=True))

    for steps in (100, 200, 300):
        league.add_snapshot("main", steps, rng)
    challenge("main-001", "imitation", 10)
    challenge("main-002", "imitation", 11)
    challenge("main-003", "main-002", 3)
    league.report(games("main-003", "main-002", *[1] * 50, evaluation=True))
    assert (league.challenges(), league.choose_opponent("main", rng)) == ({}, "main-002")


def test_the_manuals_example_trains_a_league_on_another_game(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "league.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    check = "import sys; assert not {'torch', 'alphastar'} & set(sys.modules)"
    finished = subprocess.run(
        [sys.executable, "-c", example + check], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    before, after = map(float, re.findall(r"\d\.\d+", finished.stdout))
    assert before > 0.9 and after < 0.3


def test_running_a_league_loads_no_heavy_library():
    code = "import sys, league.league, league.report, league.csv_table; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "scipy", "matplotlib", "alphastar", "replays"} & set(loaded.split())
