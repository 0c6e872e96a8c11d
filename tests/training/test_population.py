"""Who trains in a run, against whom, and what for."""

from itertools import product

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from alphastar.bots.styles import STYLES
from alphastar.errors import UsageError
from alphastar.game.vocabulary import UNITS
from alphastar.learning.config import ReinforcementConfig
from alphastar.model.agent import Agent
from alphastar.model.card import read_card
from alphastar.training.games.fixtures import Conditions, series
from alphastar.training.games.players import TEACHER, find_player
from alphastar.training.games.venue import Venue
from alphastar.training.learners.opponents import find_guests
from alphastar.training.learners.posts import learner_teams, new_posts
from alphastar.training.learners.trainee import Trainee
from alphastar.training.run.config import RunConfig
from alphastar.training.run.config_files import load_config
from alphastar.training.run.motivation import MutationConfig, Traits, mutate
from alphastar.training.run.roster import roster
from league import selection
from tests.training.tiny import ALONE, ask, measurements, members, printed, results, training


def opponents(folder, learner):
    return {game.second for game in results(folder) if game.first == learner}


def are_alike(one, other):
    weights = Agent.load(one).weights
    return all((weights[name] == array).all() for name, array in Agent.load(other).weights.items())


def test_each_race_gets_the_whole_population_and_named_learners_join_it():
    config = load_config(
        "demo",
        [
            "game.race=zerg",
            "league.races=Terran",
            "league.population={league_exploiter=2, main_exploiter=0}",
            "league.learners.main.rival=terran_main",
            "league.learners.toss={race='Protoss', rl={learning_rate=0.5}}",
        ],
    )
    learners = {one.name: one for one in roster(config)}
    assert {name: (one.race, one.origin) for name, one in learners.items()} == {
        **dict.fromkeys(("main", "league_exploiter", "league_exploiter_2"), ("Zerg", "imitation")),
        **{
            f"terran_{name}": ("Terran", "terran_imitation")
            for name in ("main", "league_exploiter", "league_exploiter_2")
        },
        "toss": ("Protoss", "protoss_imitation"),
    }
    assert next(iter(learners)) == "main" and [name for name in learners if learners[name].pinned] == [
        "main",
        "toss",
    ]
    assert (learners["toss"].rl.learning_rate, learners["toss"].rl.vtrace_lambda) == (0.5, 0.9)


def test_each_race_gets_a_specialist_that_keeps_its_styles_opening_and_army():
    changes = ["league.races=Zerg", "league.specialists=fort-heavy"]
    learners = {one.name: one for one in roster(load_config("demo", changes))}
    own, other = learners["fort_heavy"], learners["zerg_fort_heavy"]
    assert (own.traits.follow.order[0], own.traits.make) == ("Forge", "Stalker")
    assert (other.traits.follow.order[0], other.traits.make) == ("SpawningPool", "Roach")
    assert own.pinned and own.role == "main" and other.origin == "zerg_imitation"
    assert [one.name for one in roster(load_config("laptop", ["league.rules.scheme=self_play"]))] == ["main"]
    with pytest.raises(UsageError, match="Did you mean 'fort-fast'"):
        load_config("demo", ["league.specialists=fort_fast"])


def test_a_table_for_a_specialist_changes_only_what_it_names():
    changes = ["league.specialists=fort-fast", "league.learners.fort_fast={count=5, rl={td_lambda=0.5}}"]
    own = roster(load_config("demo", changes))[-1]
    assert (own.traits.follow.order[0], own.traits.make, own.traits.count) == ("Forge", "Adept", 5)
    assert (own.rl.td_lambda, own.rl.vtrace_lambda, own.rl.learning_rate) == (0.5, 0.98, 1.5e-4)


def test_a_specialists_table_means_the_same_once_it_is_stored():
    config = load_config("demo", ["league.specialists=fort-fast", "league.learners.fort_fast.make=''"])
    own = roster(RunConfig.model_validate_json(config.model_dump_json()))[-1]
    assert (own.traits.follow.order[0], own.traits.make, own.traits.count) == ("Forge", "", 24)


def test_every_style_of_every_race_can_be_a_specialist():
    changes = ["league.races=['Terran', 'Zerg']", f"league.specialists={list(STYLES)}"]
    assert sum(bool(one.traits.make) for one in roster(load_config("demo", changes))) == 3 * len(STYLES)


def test_the_cluster_preset_has_the_papers_twelve_learners():
    assert len(roster(load_config("cluster"))) == 12


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("Big-One={}", "small letters"),
        ("zerg_nash={}", "reserved"),
        ("x.mak=Zealot", "Did you mean 'make'"),
        ("x.make=Zelot", "Did you mean 'Zealot'"),
        ("x.make=Marine", "Protoss has no unit 'Marine'"),
        ("x.follow=['Pylon']", "leave out Pylon"),
        ("x.rival=mian", "Did you mean 'main'"),
        ("x.rival=x", "its own rival"),
        ("x={race='Zerg', fork_from='main-002'}", "cannot be a fork of main-002"),
        ("x.rl.temperature=2", "its own 'temperature'"),
        ("x.rl.learning_rate=-1", "learning_rate = -1"),
        ("main.role=main_exploiter", "belongs to a Protoss main"),
        ("x=3", "league.learners.x"),
    ],
)
def test_a_learner_that_cannot_be_is_refused(change, message):
    with pytest.raises(UsageError, match=message):
        roster(load_config("smoke", [f"league.learners.{change}"]))


def test_no_learner_trains_against_a_benchmark():
    with pytest.raises(UsageError, match="is a benchmark"):
        find_guests(load_config("smoke", ["league.learners.main.rival=bot:protoss-hard"]))


def test_forks_vary_in_hyperparameters_and_in_every_kind_of_motivation():
    rng, goals = np.random.default_rng(0), Conditions.for_players([TEACHER], Venue()).goals
    inherited = {"rival": "old", "scales": {"learning_rate": 2}}
    forks = [Traits(**mutate(inherited, MutationConfig(), goals, "nemesis", rng)) for _ in range(200)]
    rates = {fork.tune(ReinforcementConfig(learning_rate=1)).learning_rate for fork in forks}
    assert rates == {1.6, 2.5} and 80 < sum(fork.rival == "old" for fork in forks) < 120
    assert {fork.rival for fork in forks} == {"", "old", "nemesis"}
    assert len({fork.follow for fork in forks}) > 5
    assert {UNITS.rows[UNITS[fork.make]]["kind"] for fork in forks if fork.make} == {"army"}


def test_workers_are_shared_out_so_that_every_learner_is_served():
    assert learner_teams(3, "ab", 1) == [["a"], ["b"], ["b"]]
    assert learner_teams(3, "abcdefg", 2) == [["a", "b"], ["e", "f"], ["c", "d"]]
    assert learner_teams(2, "a", 2) == [["a"], ["a"]]
    games = {"x": 4, "y": 2, "z": 2}
    posts = new_posts(games, [], 4, 1, Venue())
    assert ["".join(post.games) for post in posts] == ["x", "y", "z", "x"]
    assert new_posts(games, [posts[0], posts[2]], 1, 1, Venue())[0].games.keys() >= {"y"}
    assert [post.games for post in new_posts(games, [], 1, 1, Venue())] == [games]


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "run"
    learners = (
        "league.learners.gates={follow=['Gateway', 'Zealot'], rival='bot:protoss-rush'}",
        "league.learners.late={role='league_exploiter', fork_from='main-001', rival='gates', make='Probe'}",
        "league.learners.never.fork_from=main-099",
    )
    with pytest.MonkeyPatch.context() as patches:
        # Games this short are all draws, so the verdict is given: main_2 is far behind main.
        patches.setattr(
            selection,
            "_lead",
            lambda snapshot, learner, *rest: float(learner.name == "main_2" and snapshot.parent == "main"),
        )
        begin_anew = Trainee.begin_anew

        def keep_beginning(trainee, member, before):
            begin_anew(trainee, member, before)
            trainee.agent.save(folder.parent / f"{member.name} from {member.source}.agent")

        patches.setattr(Trainee, "begin_anew", keep_beginning)
        changes = ALONE, "league.population.main=2", "league.frames=1400", "league.rules.rival_share=1"
        ask(*training(folder, *changes, "evaluation.full_table_players=0", *learners))
    return folder


def test_learners_meet_their_rivals_and_a_fork_joins_when_its_snapshot_does(varied):
    assert (opponents(varied, "gates"), opponents(varied, "late")) == ({"bot:protoss-rush"}, {"gates"})
    lineage = {one["name"]: one for one in ask("league", "lineage", varied)}
    assert lineage["late-001"]["source"] == "main-001" and "never" not in lineage
    assert '"Probe"' in printed("league", "lineage", varied)


def test_a_weak_learner_goes_on_from_a_strong_ones_weights_with_new_traits(varied):
    line = [one for one in members(varied).values() if one.parent == "main_2"]
    fork = line[-1]
    assert fork.source.startswith("main-") and fork.life > 0 and fork.traits["scales"]
    assert are_alike(
        varied.parent / f"main_2 from {fork.source}.agent", varied / f"agents/{fork.source}.agent"
    )


def test_a_learner_ends_a_run_as_what_it_last_learnt(varied):
    last = [one.name for one in members(varied).values() if one.parent == "main_2"][-1]
    assert are_alike(varied / "agents/main_2.agent", varied / f"agents/{last}.agent")


def test_an_agent_that_follows_one_z_plays_it_in_matches_and_deals_it_to_nobody(varied):
    player = find_player(f"{varied}:gates-001")
    conditions = Conditions.for_players([player, TEACHER], Venue())
    sides = [
        side
        for game in series(player, TEACHER, 8, conditions, np.random.default_rng(0))
        for side in game.sides
    ]
    assert [side.goal.order == ("Gateway", "Zealot") for side in sides] == [
        side.name == player.name for side in sides
    ]


def test_the_store_and_tensorboard_hold_the_same_curves(varied):
    entries, board = (
        measurements(varied, "main"),
        EventAccumulator(str(varied / "tensorboard" / "main")).Reload(),
    )
    for tag in ("policy_loss", "frames_per_s", "made/Probe", "games/win_rate"):
        stored = {entry.steps: entry.values[tag] for entry in entries if tag in entry.values}
        assert stored and {one.step: one.value for one in board.Scalars(tag)} == pytest.approx(
            stored, rel=1e-3
        )
    assert measurements(varied, "standings")[-1].values["weights"] == ask("league", "nash", varied)["weights"]


@pytest.mark.parametrize(
    ("scheme", "met"),
    [
        ("self_play", {"main"}),
        ("champion", {"imitation"}),
        ("fictitious", {"imitation", "main-001", "main-002"}),
    ],
)
def test_other_schemes_train_one_agent_from_random_weights(tmp_path, scheme, met):
    changes = f"league.rules.scheme={scheme}", "league.rules.challenge_games=4", "league.games_per_draw=2"
    summary = ask(*training(tmp_path, "start_from=random", "league.frames=1200", *changes))
    assert opponents(tmp_path, "main") <= met and (len(opponents(tmp_path, "main")) > 1) == (len(met) > 1)
    assert {name.split("-")[0] for name in summary["payoff"]["players"]} == {"imitation", "main"}
    assert (
        not (tmp_path / "dataset").exists() and not read_card(tmp_path / "agents/main.agent").own_goal.order
    )
    assert {entry.values["teacher_kl"] for entry in measurements(tmp_path, "main")} == {0}
    if scheme == "champion":  # Every challenger drew, and 50% is not enough.
        assert min(summary["payoff"]["games"][0][1:]) >= 4
        assert find_player(f"{tmp_path}:champion").members[0].stem == "imitation"


def test_a_mixed_league_clones_each_race_and_plays_every_matchup(tmp_path):
    changes = "game.race=zerg", "league.races=Terran", "league.games_per_draw=2", "game.minutes=0.7"
    summary = ask(*training(tmp_path, ALONE, *changes))
    races = {one["name"].rpartition(":")[2]: one["race"] for one in ask("players", tmp_path)}
    assert [races[name] for name in ("imitation", "main", "nash")] == ["Zerg"] * 3
    assert [races[f"terran_{name}"] for name in ("imitation", "main", "nash")] == ["Terran"] * 3
    assert list(summary["races"]) == ["Zerg", "Terran"] and summary["nash"]["left_out"] == []
    games = results(tmp_path)
    trained = {(races[game.first], races[game.second]) for game in games if not game.evaluation}
    assert trained == set(product(summary["races"], repeat=2))
    for game in games:
        for name, made in zip((game.first, game.second), game.counts, strict=True):
            assert {UNITS.rows[UNITS[unit]]["race"] for unit in made} <= {races[name.removeprefix("bot:")]}
    with pytest.raises(SystemExit, match="started with the races"):
        ask(*training(tmp_path, ALONE, "game.race=zerg"))


def test_unrolls_past_the_lag_limit_are_dropped_and_the_queue_stays_short(tmp_path):
    ask(*training(tmp_path, ALONE, "start_from=random", "league.games.main=32", "rl.max_lag_batches=2"))
    entries = [entry.values for entry in measurements(tmp_path, "main")]
    assert max(entry["policy_lag_frames"] for entry in entries) <= 2 * 8 * 16
    assert max(entry["stale_unrolls"] for entry in entries) > 0
    assert max(entry["queued_unrolls"] for entry in entries) <= 3 * 8 + 2 * 32
