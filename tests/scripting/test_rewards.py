import pickle

import pytest

from alphastar import UsageError
from alphastar.learning.pseudo_rewards import Incentive
from alphastar.scripting.rewards import UserPotential
from tests.learning.test_reinforcement import collect
from tests.training.tiny import ALONE, printed, training


def reward(folder, body):
    (folder / "rewards.py").write_text(f"def score(view):\n    return {body}\n")
    return f"py:{folder / 'rewards.py'}:score"


def test_each_step_pays_the_rise_in_a_users_score_also_on_another_worker(tmp_path):
    shipped = pickle.loads(pickle.dumps(UserPotential(reward(tmp_path, "view.loop / 1000"))))
    for _, unroll in collect(games=1, incentive=Incentive(potential=shipped)).unrolls:
        loops = unroll.features.frames["loop"]
        assert unroll.rewards_on.tolist() == [[True, False, False, False, True]]
        assert unroll.rewards[:-1, 4] == pytest.approx((loops[1:] - loops[:-1]) / 1000)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [("1 / 0", "(?s)line 2.*ZeroDivisionError"), ("None", "gave None"), ("1e999", "gave inf")],
)
def test_a_broken_reward_is_named(tmp_path, body, complaint):
    with pytest.raises(UsageError, match=complaint):
        collect(games=1, incentive=Incentive(potential=UserPotential(reward(tmp_path, body))))


def test_a_run_calls_its_reward_and_refuses_a_misspelt_one_before_it_writes(tmp_path):
    name, run = reward(tmp_path, "1 / 0"), tmp_path / "run"
    with pytest.raises(SystemExit, match="Did you mean 'score'"):
        printed(*training(run, ALONE, f"rl.reward={name}s"))
    assert not run.exists()
    with pytest.raises(SystemExit, match="ZeroDivisionError"):
        printed(*training(run, ALONE, "start_from=random", f"rl.reward={name}"))
