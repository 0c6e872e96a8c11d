from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from league import pfsp
from league.errors import LeagueError
from league.matchmaking import Matchmaker
from league.members import Member, Role
from league.results import Form
from league.settings import LeagueSettings

MAIN, RIVAL = (Member(name, Role.MAIN, None, 0, False) for name in ("main", "rival"))
EXPLOITER = Member("exploiter", Role.MAIN_EXPLOITER, None, 0, False)
SCOUT = Member("scout", Role.LEAGUE_EXPLOITER, None, 0, False)
ONLY_VERIFICATION = {"verification_share": 1, "self_play_share": 0}
DRAWS = 2500


def snapshots(learner, *names):
    sources = [None, *names]
    return [
        Member(name, learner.role, learner.name, 0, True, source=sources[n]) for n, name in enumerate(names)
    ]


def matchmaker(learner, others, win_rates, games=100, **overrides):
    settings = LeagueSettings(snapshot_steps=100, forced_snapshot_steps=200, prior_games=0, **overrides)
    form = {name: Form(rate, 1, games) for name, rate in win_rates.items()}
    latest = {one.parent: one.name for one in others}
    members = [one if one.frozen else replace(one, source=latest.get(one.name)) for one in (learner, *others)]
    return Matchmaker(members[0], members, form, settings)


def shares(*arguments, **overrides):
    rules, rng = matchmaker(*arguments, **overrides), np.random.default_rng(0)
    counts = Counter(rules.choose_opponent(rng).name for _ in range(DRAWS))
    return {name: count / DRAWS for name, count in counts.items()}


def about(**expected):
    return pytest.approx(expected, abs=0.03)


def test_weightings_worked_by_hand():
    win_rates = np.array([0, 0.25, 0.5, 0.75, 1])
    assert (16 * pfsp.hard_weights(win_rates, 2)).tolist() == [16, 9, 4, 1, 0]
    assert (16 * pfsp.variance_weights(win_rates)).tolist() == [0, 3, 4, 3, 0]
    assert (4 * pfsp.capped_weights(win_rates)).tolist() == [2, 2, 2, 1, 0]


def test_a_learner_that_beats_everyone_every_time_draws_uniformly():
    assert shares(SCOUT, snapshots(MAIN, "a", "b"), {"a": 1, "b": 1}) == about(a=0.5, b=0.5)


def test_a_main_agent_splits_its_games_between_pfsp_self_play_and_verification():
    pool = [*snapshots(SCOUT, "old"), *snapshots(EXPLOITER, "exploit")]
    # Hard weights of 0.16 and 0.64 share the PFSP half, and verification adds its 15% to the exploit.
    assert shares(MAIN, pool, {"old": 0.6, "exploit": 0.2}) == about(main=0.35, old=0.1, exploit=0.55)


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [("self_play", {"main": 1}), ("fictitious", about(a=0.5, b=0.5)), ("pfsp", about(a=0.2, b=0.8))],
)
def test_the_schemes_to_compare_with_draw_by_their_own_rule_and_snapshot_by_the_clock(scheme, expected):
    pool, win_rates = snapshots(MAIN, "a", "b"), {"a": 0.6, "b": 0.2}
    assert shares(MAIN, pool, win_rates, scheme=scheme) == expected
    assert [matchmaker(MAIN, pool, win_rates, scheme=scheme).snapshot_is_due(n) for n in (99, 100)] == [
        False,
        True,
    ]


def test_a_main_agent_with_no_pool_plays_itself():
    assert shares(MAIN, [EXPLOITER], {}) == {"main": 1}


@pytest.mark.parametrize(
    ("win_rates", "expected"),
    [
        pytest.param({"a": 0.6, "b": 0.8, "c": 0.1}, about(a=0.8, b=0.2), id="the oldest is forgotten"),
        pytest.param({"a": 0.9, "b": 0.6, "c": 0.5}, {"main": 1}, id="newer ones are harder"),
        pytest.param({"a": 0.8, "b": 0.9, "c": 0.5}, {"main": 1}, id="old ones are still beaten"),
    ],
)
def test_verification_looks_for_forgetting_across_many_snapshots(win_rates, expected):
    assert shares(MAIN, snapshots(MAIN, "a", "b", "c"), win_rates, **ONLY_VERIFICATION) == expected


def test_an_outmatched_main_agent_plays_its_rivals_snapshots_instead():
    others = [RIVAL, *snapshots(RIVAL, "past"), *snapshots(MAIN, "own")]
    only_self_play = {"verification_share": 0, "self_play_share": 1}
    assert shares(MAIN, others, {"rival": 0.31}, **only_self_play) == about(main=0.5, rival=0.5)
    assert shares(MAIN, others, {"rival": 0.3}, **only_self_play) == about(main=0.5, past=0.5)


def test_a_main_exploiter_practises_on_its_targets_snapshots_only_while_struggling():
    others = [MAIN, *snapshots(MAIN, "a", "b"), *snapshots(SCOUT, "unrelated")]
    assert shares(EXPLOITER, others, {"main": 0.2}) == {"main": 1}
    struggling = shares(EXPLOITER, others, {"main": 0.1, "a": 0.5, "b": 0.1})
    assert struggling == about(main=0.5, a=0.5 * 25 / 34, b=0.5 * 9 / 34)


def test_a_league_exploiter_plays_frozen_players_with_capped_weights():
    others = [MAIN, *snapshots(MAIN, "a", "b"), *snapshots(EXPLOITER, "c")]
    assert shares(SCOUT, others, {"a": 0, "c": 0.75}) == about(a=0.4, b=0.4, c=0.2)


@pytest.mark.parametrize(("learner", "fix"), [(EXPLOITER, "Add a main"), (SCOUT, "Add a frozen")])
def test_an_exploiter_with_no_target_says_what_is_missing(learner, fix):
    with pytest.raises(LeagueError, match=fix):
        shares(learner, [], {})


@pytest.mark.parametrize(
    ("learner", "win_rates", "games", "steps", "due"),
    [
        (MAIN, {"a": 0.8, "b": 0.8}, 20, 100, True),
        (MAIN, {"a": 0.8, "b": 0.8}, 20, 99, False),
        (MAIN, {"a": 0.8, "b": 0.8}, 19, 100, False),
        (MAIN, {"a": 1.0, "b": 0.7}, 20, 199, False),
        (MAIN, {}, 0, 200, True),
        (EXPLOITER, {"rival": 0.8, "a": 0}, 20, 100, True),
        (EXPLOITER, {"rival": 0.6, "a": 1, "b": 1}, 20, 100, False),
        (SCOUT, {"rival": 0, "a": 0.8, "b": 0.8}, 20, 100, True),
        (SCOUT, {"a": 0.8}, 20, 100, False),
    ],
)
def test_a_snapshot_is_earned_against_the_roles_targets_or_forced(learner, win_rates, games, steps, due):
    others = [RIVAL, *snapshots(RIVAL, "a", "b")]
    assert matchmaker(learner, others, win_rates, games).snapshot_is_due(steps) == due


def test_only_an_exploiters_limits_shrink_with_its_share():
    def first_due(learner):
        rules = matchmaker(learner, [RIVAL], {}, exploiter_steps_share=0.25)
        return next(steps for steps in range(300) if rules.snapshot_is_due(steps))

    assert list(map(first_due, (MAIN, EXPLOITER, SCOUT))) == [200, 50, 50]


def test_having_nobody_to_beat_earns_no_snapshot():
    assert not matchmaker(MAIN, [], {}).snapshot_is_due(150)


@pytest.mark.parametrize(("learner", "chance"), [(MAIN, 0), (EXPLOITER, 1), (SCOUT, 0.25)])
def test_each_role_resets_as_often_as_in_the_paper(learner, chance):
    rules, rng = matchmaker(learner, [], {}), np.random.default_rng(0)
    assert np.mean([rules.resets_after_snapshot(rng) for _ in range(DRAWS)]) == pytest.approx(
        chance, abs=0.03
    )
