import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

import alphastar
from alphastar import UsageError
from alphastar.envs import StarCraftEnv, StarCraftParallelEnv
from alphastar.envs.encoding import PLANES, UNIT_FEATURES
from alphastar.game.vocabulary import UNITS
from replays.format import read_replay
from tests.agents import small_agent
from tests.server.fixtures import served_install  # noqa: F401

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # The checkers warn of lesser faults.

FIGHT = "stalkers-and-zealots"
WAIT = np.zeros(7, int)
IS_ENEMY = UNIT_FEATURES.index("is_enemy")


class Idle(alphastar.PythonBot):
    race, delay = "Terran", 128

    def step(self, view):
        return None


def charge(functions, observation):
    x, y = (observation["player"][9:11] * 64).astype(int)
    return np.array([functions.index("Attack_pt"), 0, 2, 0, x, y, 0])


def play_out(env, policy, seed=0):
    observation, info = env.reset(seed=seed)
    while True:
        observation, reward, terminated, truncated, info = env.step(policy(observation, info))
        assert observation in env.observation_space
        if terminated or truncated:
            return reward, terminated, truncated, info["loop"]
        assert reward == 0


@pytest.mark.parametrize(
    "options", [{}, {"map": "skirmish"}, {"race": "zerg", "opponent": Idle, "map": "88x72", "resolution": 20}]
)
def test_gymnasiums_checks(options):
    check_env(gymnasium.make("alphastar.envs:StarCraft-v0", **options).unwrapped)


@pytest.mark.parametrize("options", [{"races": ("Terran", "Zerg"), "minutes": 1}, {"map": FIGHT}])
def test_pettingzoos_checks(options):
    parallel_api_test(StarCraftParallelEnv(**options), 200)
    parallel_seed_test(lambda: StarCraftParallelEnv(**options), 100)


@pytest.mark.parametrize("opponent", ["bot:zerg-random", "agent"])
def test_a_seed_gives_the_same_game_whatever_was_played_before(opponent, tmp_path):
    if opponent == "agent":
        small_agent().save(opponent := tmp_path / "a.agent")
    env = StarCraftEnv(opponent, map="small", minutes=1, step_loops=64)

    def last_sight(seed):
        play_out(env, lambda observation, info: charge(env.functions, observation), seed)
        return env.view().own(), env.view().enemies()

    first, other, again = map(last_sight, (1, 2, 1))
    assert first == again != other and first[1]


def test_the_time_limit_truncates_and_a_win_or_a_loss_terminates():
    waiting = StarCraftEnv(Idle, minutes=0.5)
    assert play_out(waiting, lambda *_: WAIT) == (0, False, True, 672)
    with pytest.raises(UsageError, match="Call reset"):
        waiting.step(WAIT)
    assert play_out(StarCraftEnv(map=FIGHT), lambda *_: WAIT)[1:3] == (True, False)
    for seed in range(4):  # From either start, the workers raze a base whose owner sends its own away.
        env = StarCraftParallelEnv(("Zerg", "Terran"), step_loops=128)
        env.reset(seed)
        while env.agents:
            view, away = env.view("player_0"), env.view("player_1")
            targets = view.enemies("town_hall")
            x, y = (int(at) for at in (targets[0].position if targets else view.enemy_start))
            attack = [env.functions["player_0"].index("Attack_pt"), 1, 1, 0, x, y, 0]
            flee = [env.functions["player_1"].index("Move_pt"), 1, 1, 0, 63 - int(away.start.x), y, 0]
            _, rewards, terminations, truncations, _ = env.step({"player_0": attack, "player_1": flee})
        assert rewards == {"player_0": 1, "player_1": -1}
        assert all(terminations.values()) and not any(truncations.values())


def test_the_enemy_is_hidden_until_it_is_scouted():
    env = StarCraftEnv(Idle, step_loops=64)
    observation, _ = env.reset(seed=0)
    assert (
        not observation["units"][:, IS_ENEMY].any()
        and not observation["minimap"][PLANES.index("enemy")].any()
    )
    while not env.view().enemies("CommandCenter"):
        observation, *_ = env.step(charge(env.functions, observation))
    (row,) = np.flatnonzero(observation["unit_types"] == UNITS["CommandCenter"])
    x, y = env.view().enemy_start
    assert observation["units"][row, :5].tolist() == [0, 1, 0, x / 64, y / 64]
    assert observation["minimap"][PLANES.index("enemy"), int(y), int(x)]


@pytest.mark.parametrize(("map_name", "resolution"), [("small", 64), ("240x72", 48), ("medium", 200)])
def test_the_minimap_shows_the_tile_at_the_centre_of_each_cell(map_name, resolution):
    env = StarCraftEnv(Idle, "Zerg", map=map_name, resolution=resolution)
    minimap = env.reset(seed=0)[0]["minimap"]
    for name, cells in zip(PLANES[:6], minimap, strict=False):
        tiles = env.view().plane(name)
        ys, xs = ((2 * np.arange(resolution) + 1) * side // (2 * resolution) for side in tiles.shape)
        assert cells.any() and (cells == tiles[np.ix_(ys, xs)] * (255 if tiles.dtype == bool else 1)).all()


def test_a_masked_function_does_nothing_and_a_legal_one_finds_its_unit():
    env = StarCraftEnv(Idle, functions=["Train_Probe_quick", "Build_Pylon_pt"], max_units=4)
    _, info = env.reset(seed=0)
    assert [mask.tolist() for mask in info["action_mask"][:2]] == [[1, 1, 0], [1, 1, 1, 1]]
    assert len(env.action_masks()) == env.action_space.nvec.sum()
    env.step([2, 1, 0, 0, 20, 20, 0])
    assert (env.view().minerals, env.view().pending("Pylon")) == (50, 0)
    *_, info = env.step([1, 3, 0, 0, 0, 0, 0])  # It points at a probe, and the nexus trains.
    assert env.view().pending("Probe") == 1 and info["action_mask"][0].tolist() == [1, 0, 0]


@pytest.mark.parametrize("race", ["Protoss", "Terran", "Zerg"])
def test_random_play_at_the_fastest_step_is_never_delayed_and_stays_in_its_spaces(race, tmp_path):
    env = StarCraftEnv(Idle, race, step_loops=6, minutes=1.5, save_replays=tmp_path)
    env.action_space.seed(0)
    play_out(env, lambda observation, info: env.action_space.sample(info["action_mask"]))
    replay = read_replay(next(tmp_path.iterdir()))
    side = [player.name for player in replay.summary.players].index("player_0")
    own = replay.decisions[replay.decisions["side"] == side]
    assert (np.diff(own["loop"]) == 6).all() and (own["function"] != 0).mean() > 0.8


def test_a_vector_of_one_is_the_single_environment_across_games():
    env, envs = StarCraftEnv(map=FIGHT), gymnasium.make_vec("StarCraft-v0", 1, map=FIGHT)
    env.reset(seed=5)
    envs.reset(seed=5)
    env.action_space.seed(0)
    is_over, games = False, 0
    while games < 2:
        action = env.action_space.sample()
        observations, *ending, _ = envs.step(action[None])
        observation, *expected = (env.reset()[0], 0, False, False) if is_over else env.step(action)[:4]
        assert data_equivalence({key: rows[0] for key, rows in observations.items()}, observation, exact=True)
        assert [one.item() for one in ending] == expected
        games += (is_over := any(expected[1:]))


def test_games_of_a_vector_end_and_begin_again_each_in_its_own_time():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec("StarCraft-v0", 8, map=FIGHT))
    envs.action_space.seed(0)
    (_, infos), was_over, endings = envs.reset(seed=0), np.zeros(8, bool), []
    for _ in range(150):
        before = infos["loop"]
        observations, rewards, terminated, truncated, infos = envs.step(envs.action_space.sample())
        is_over = terminated | truncated
        assert (infos["loop"] == np.where(was_over, 0, before + 16))[~is_over].all()
        assert not rewards[~terminated].any()
        endings.append((was_over := is_over).sum())
    assert observations in envs.observation_space and sum(endings) >= 8 > max(endings)


def test_a_policy_plays_matches_as_it_plays_its_environment():
    env = StarCraftEnv(Idle, map="marines-27v30", side=1)
    assert play_out(env, lambda observation, info: charge(env.functions, observation))[0] == 1
    bot = env.as_bot(lambda observation, mask: charge(env.functions, observation), "charger")
    played = alphastar.match(bot, Idle, 2, map="marines-27v30")
    assert played.first == "py:charger" and played.wins >= 1 and played.draws == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"step_loops": 5}, "rate limit"),
        ({"max_unit": 5}, "mean 'max_units'"),
        ({"race": "Zurg"}, "mean 'Zerg'"),
        ({"map": "smol"}, "no map 'smol'"),
        ({"map": FIGHT, "race": "Zerg"}, "Protoss against Protoss, not Zerg"),
        ({"map": FIGHT, "minutes": 2}, "its own time limit"),
        ({"functions": ["Train_Marine_quick"]}, "Protoss has no function"),
        ({"opponent": "sc2:easy"}, "only in the real game"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(UsageError, match=message):
        StarCraftEnv(**options)


@pytest.mark.parametrize("action", [[0] * 6, [9999] + [0] * 6, [0, -1] + [0] * 5, [0.5] * 7, None])
def test_an_action_outside_the_space_is_refused_and_the_game_goes_on(action):
    env = StarCraftEnv(map=FIGHT)
    env.reset(seed=0)
    with pytest.raises(UsageError, match="7 whole numbers"):
        env.step(action)
    assert env.step(WAIT)[-1]["loop"] == 16


@pytest.mark.parametrize("opponent", [Idle, pytest.param("sc2:easy", marks=pytest.mark.slow)])
def test_a_game_through_the_real_games_api(opponent, served_install, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SC2PATH", str(served_install))
    with StarCraftEnv(opponent, engine="sc2", minutes=0.25) as env:
        train = [env.functions.index("Train_Probe_quick"), *[0] * 6]
        assert play_out(env, lambda *_: train)[:3] == (0, False, True)
        assert env.view().count("Probe") == 13
