"""From a rollout worker's unrolls to the learner's weights."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from alphastar.game.action import HEADS
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import UNITS
from alphastar.learning.config import ReinforcementConfig
from alphastar.learning.learner import Learner
from alphastar.learning.losses import normalised_entropy, reinforcement_loss, teacher_kl
from alphastar.learning.optimiser import Checkpoint
from alphastar.learning.pseudo_rewards import Incentive
from alphastar.learning.ring import Part, Rendezvous
from alphastar.learning.unrolls import Unrolls
from alphastar.model.draws import Draws, head_log_probs
from alphastar.training.games.fixtures import Conditions
from alphastar.training.learners.rollouts import Booking, Briefing, RolloutWorker
from league.results import mean_counts
from tests.agents import small_agent

LENGTH = 8
PLAIN = ReinforcementConfig(
    unroll_length=LENGTH,
    critic_warm_up_frames=0,
    learning_rate=1e-3,
    entropy_weight=0,
    teacher_kl_weight=0,
    opening_kl_weight=0,
    pseudo_reward_share=0,
)
AGENT = small_agent(pointer="one_pass")
CONDITIONS = Conditions(("small",), 1500, AGENT.card.goals)


def collect(opponent="main", games=4, incentive=Incentive()):  # noqa: B008 - frozen.
    worker, booking = (
        RolloutWorker({"main": games}, CONDITIONS, PLAIN, seed=0),
        Booking("main", opponent, games, opponent, "Protoss"),
    )
    return worker.collect(
        Briefing({"main": AGENT, opponent: AGENT}, {"main": incentive}, [booking], unrolls=10**6)
    )


@pytest.fixture(scope="module")
def trajectories():
    grouped = {}
    for _, unroll in collect().unrolls:
        grouped.setdefault(int(unroll.trajectories[0]), []).append(unroll)
    return list(grouped.values())


def score(agent, batch):
    network = agent.network().cpu()
    output = network(batch.features, batch.lengths, torch.from_numpy(batch.states), batch.actions)
    return output.draws, network.critic(output.core, batch.features.frames)


def learn(unrolls, config=PLAIN, teacher=AGENT, updates=1):
    learner = Learner(Checkpoint(AGENT, {}), teacher, config)
    return [learner.update(unrolls) for _ in range(updates)][-1].agent


def endings(trajectories, reward):
    """Each game's last unroll, as if the game had ended so."""
    finals = [replace(unrolls[-1], rewards=unrolls[-1].rewards.copy()) for unrolls in trajectories]
    for final in finals:
        final.rewards[-1, 0] = reward
    return finals


def total(measure, batch):
    return measure.detach().sum().item() / len(batch.features)


def test_self_play_teaches_both_sides_and_other_games_only_the_learner(trajectories):
    against_frozen = collect("imitation")
    assert len(trajectories) == 8
    assert len({int(unroll.trajectories[0]) for _, unroll in against_frozen.unrolls}) == 4
    assert {(result.first, result.second) for result in against_frozen.results} == {("main", "imitation")}


def test_unrolls_overlap_by_one_frame_and_only_the_last_ends_the_game(trajectories):
    for unrolls in trajectories:
        assert len(unrolls) > 1 and [one.ends_game[0] for one in unrolls] == [False] * (len(unrolls) - 1) + [
            True
        ]
        loops = [one.features.frames["loop"].tolist() for one in unrolls]
        assert loops[0][0] == 0 and all(len(part) == LENGTH + 1 for part in loops[:-1])
        assert [part[-1] for part in loops[:-1]] == [part[0] for part in loops[1:]]


def test_the_learner_finds_the_actors_probabilities_from_the_stored_states(trajectories):
    batch = Unrolls.join([unroll for unrolls in trajectories for unroll in unrolls])
    log_probs = head_log_probs(score(AGENT, batch)[0], len(batch.features))
    np.testing.assert_allclose(log_probs.detach(), batch.behaviour_log_probs, atol=1e-3)


@pytest.mark.parametrize("pointer", ["recurrent", "one_pass"])
def test_the_loss_and_its_gradient_never_wait_for_the_device(trajectories, pointer):
    """The meta device holds no data, so any read from it raises."""
    batch, network = Unrolls.join(endings(trajectories, 1)), small_agent(pointer=pointer).network().to("meta")
    output = network(batch.features, batch.lengths, network.core.initial_state(len(batch)), batch.actions)
    values = network.critic(output.core, batch.features.frames)
    loss = reinforcement_loss(batch, output.draws, output.draws, values, ReinforcementConfig())
    (loss.policy + loss.critic).backward()
    assert network.join[0].weight.grad.is_meta


def test_the_teacher_keeps_its_own_memory_through_a_game(trajectories):
    learner = Learner(Checkpoint(AGENT, {}), AGENT, PLAIN.model_copy(update={"critic_warm_up_frames": 10**6}))
    for step in range(min(map(len, trajectories))):
        metrics = learner.update([unrolls[step] for unrolls in trajectories]).metrics
        assert metrics["teacher_kl"] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("reward", [1, -1])
def test_a_result_moves_the_policy_and_the_baseline_its_way(trajectories, reward):
    finals = endings(trajectories, reward)
    batch = Unrolls.join(finals)
    draws, values = score(learn(finals), batch)
    change = total(head_log_probs(draws, len(values)), batch) - batch.behaviour_log_probs.sum() / len(values)
    assert change * reward > 0.01 and values[:, 0].mean() * reward > 0


def test_a_pseudo_reward_moves_the_policy_only_when_it_is_on(trajectories):
    def change(is_on):
        finals = [
            replace(final, rewards_on=np.array([[True, is_on, False, False, False]]))
            for final in endings(trajectories, 0)
        ]
        for final in finals:
            final.rewards[:, 1:], final.rewards[-1, 1] = 0, 0.5
        batch = Unrolls.join(finals)
        return total(
            head_log_probs(score(learn(finals), batch)[0], len(batch.features))
            - torch.tensor(batch.behaviour_log_probs),
            batch,
        )

    assert change(True) > 0.01 and change(False) == pytest.approx(0, abs=1e-4)


def test_the_teacher_kl_pulls_towards_the_teacher_and_entropy_spreads_the_policy(trajectories):
    finals, teacher = endings(trajectories, 0), small_agent(seed=1, pointer="one_pass")
    batch = Unrolls.join(finals)
    frames, (before, _), (taught, _) = len(batch.features), score(AGENT, batch), score(teacher, batch)
    pulled, _ = score(learn(finals, PLAIN.model_copy(update={"teacher_kl_weight": 1}), teacher, 3), batch)
    assert total(teacher_kl(taught, pulled, frames), batch) < 0.9 * total(
        teacher_kl(taught, before, frames), batch
    )
    spread, _ = score(learn(finals, PLAIN.model_copy(update={"entropy_weight": 1})), batch)
    assert total(normalised_entropy(spread, frames), batch) > total(normalised_entropy(before, frames), batch)


def test_the_extra_function_kl_holds_before_minute_four_and_not_after(trajectories):
    batch = Unrolls.join(endings(trajectories, 0))
    batch.rewards[:], batch.rewards_on[:] = 0, True
    (draws, values), (taught, _) = score(AGENT, batch), score(small_agent(seed=1, pointer="one_pass"), batch)
    config, losses = PLAIN.model_copy(update={"opening_kl_weight": 1}), []
    for minute in (3.9, 4.1):
        batch.features.frames["loop"] = minute * 1344
        losses.append(reinforcement_loss(batch, draws, taught, values, config).policy.item())
    assert losses[0] > 0.01 and losses[1] == 0


def test_padding_a_short_unroll_changes_no_loss(trajectories):
    short, long = endings(trajectories, 1)[0], trajectories[0][0]
    assert short.lengths < long.lengths
    trained = learn(endings(trajectories, 1), updates=3)

    def summed_losses(*unrolls):
        batch = Unrolls.join(unrolls)
        draws, values = score(trained, batch)
        loss = reinforcement_loss(batch, draws, score(AGENT, batch)[0], values, ReinforcementConfig())
        return np.array([loss.policy.item(), loss.critic.item()]) * batch.transitions.sum()

    assert summed_losses(short, long) == pytest.approx(summed_losses(short) + summed_losses(long), rel=1e-3)


def test_warm_up_trains_the_critic_alone(trajectories):
    trained = learn(endings(trajectories, 1), PLAIN.model_copy(update={"critic_warm_up_frames": 10**6}))
    changed = {name for name, weight in trained.weights.items() if (weight != AGENT.weights[name]).any()}
    assert changed and all(name.startswith("critic.") for name in changed)


def test_a_learner_goes_on_from_its_checkpoint_as_if_it_had_not_stopped(trajectories, tmp_path):
    finals, learner = endings(trajectories, 1), Learner(Checkpoint(AGENT, {}), AGENT, PLAIN)
    Checkpoint(learner.update(finals).agent, learner.moments()).save(tmp_path / "checkpoint")
    resumed = Learner(Checkpoint.load(tmp_path / "checkpoint"), AGENT, PLAIN).update(finals).agent
    straight = learner.update(finals).agent
    assert resumed.card == straight.card
    for name, weight in straight.weights.items():
        np.testing.assert_allclose(resumed.weights[name], weight, atol=1e-5)


@pytest.mark.parametrize("cut", [3, 8])
def test_two_parts_of_a_learner_take_the_step_that_one_would(trajectories, cut):
    batch = [*endings(trajectories[:4], 1), *(unrolls[0] for unrolls in trajectories[4:])]
    config, teacher = ReinforcementConfig(critic_warm_up_frames=0), small_agent(seed=1, pointer="one_pass")
    rendezvous = Rendezvous("127.0.0.1")

    def two_updates(unrolls, part=None):
        learner = Learner(Checkpoint(AGENT, {}), teacher, config, part=part)
        return [learner.update(unrolls) for _ in range(2)][-1], learner.moments()

    with ThreadPoolExecutor(2) as threads:
        parts = [Part(rank, 2, "127.0.0.1", rendezvous.address()) for rank in range(2)]
        (lead, moments), (other, _) = threads.map(two_updates, (batch[:cut], batch[cut:]), parts)
    whole, whole_moments = two_updates(batch)
    assert lead.agent.card == other.agent.card == whole.agent.card
    assert lead.metrics["gradient_norm"] == pytest.approx(whole.metrics["gradient_norm"], rel=1e-3)
    for name, moment in whole_moments.items():
        np.testing.assert_allclose(moments[name], moment, rtol=1e-2, atol=1e-6)
    for name, weight in whole.agent.weights.items():
        np.testing.assert_array_equal(lead.agent.weights[name], other.agent.weights[name])
        np.testing.assert_allclose(lead.agent.weights[name], weight, atol=config.learning_rate / 5)


def test_vtrace_lambda_decides_how_far_back_a_result_reaches(trajectories):
    final = max(endings(trajectories, 1), key=lambda unroll: unroll.lengths[0])
    draws, values = score(AGENT, final)  # An untrained critic gives zeros.

    def loss(trace_lambda):
        config = PLAIN.model_copy(update={"vtrace_lambda": trace_lambda, "upgo_weight": 0})
        return reinforcement_loss(final, draws, None, values, config).policy.item()

    log_probs = final.behaviour_log_probs.sum(1)
    for trace_lambda in (0, 0.5, 1):
        credit = trace_lambda ** np.arange(len(log_probs))[::-1]
        assert loss(trace_lambda) == pytest.approx(-(credit * log_probs).mean(), rel=1e-2)


def test_a_unit_motivation_pays_for_each_one_made_up_to_its_count():
    # The same seed gives the same games, in which an untrained agent makes whatever it happens to.
    unit = next(iter(mean_counts(result.counts[0] for result in collect("imitation").results)))
    harvest = collect("imitation", incentive=Incentive(unit=UNITS[unit], count=2))
    paid = {}
    for _, unroll in harvest.unrolls:
        assert unroll.rewards_on.tolist() == [[True, False, False, False, True]]
        identity = int(unroll.trajectories[0])
        paid[identity] = paid.get(identity, 0) + unroll.rewards[:, 4].sum()
    made = [result.counts[0].get(unit, 0) for result in harvest.results]
    assert max(made) > 0 and sorted(paid.values()) == pytest.approx(
        sorted(min(count, 2) / 2 for count in made)
    )


def test_a_learner_plays_the_z_that_it_is_booked_with_or_else_is_dealt_one_at_its_share():
    def goals(incentive, booked=()):
        worker = RolloutWorker({"main": 40}, replace(CONDITIONS, time_limit_loops=20), PLAIN, 0)
        booking = Booking("main", "other", 40, "other", "Protoss", booked)
        return worker.collect(
            Briefing({"main": AGENT, "other": AGENT}, {"main": incentive}, [booking], 10**6)
        ).goals

    five = AGENT.card.goals[:5]
    assert Counter(goals(Incentive(), five * 8)) == dict.fromkeys(five, 8)
    assert set(goals(Incentive())) == {Statistic()}
    assert 22 <= goals(Incentive(z_share=0.25)).count(Statistic()) <= 37


def test_a_worker_lets_go_of_an_opponent_once_their_games_are_over():
    worker, opponents = RolloutWorker({"main": 1}, replace(CONDITIONS, time_limit_loops=100), PLAIN, 0), []
    for name in "abc":
        booking = Booking("main", name, 1, name, "Protoss")
        harvest = worker.collect(
            Briefing({"main": AGENT, name: AGENT}, {"main": Incentive()}, [booking], 10**6)
        )
        opponents += [result.second for result in harvest.results]
        assert harvest.held == ["main"]
    assert opponents == list("abc")


def test_kl_sums_over_options_and_entropy_is_a_share_of_its_most():
    def draw(*probabilities):
        log_probs = torch.tensor([probabilities]).log().clamp(min=-1e9)
        return [Draws("queued", torch.tensor([0]), log_probs, torch.tensor([0]), np.array([2]))]

    queued = HEADS.index("queued")
    expected = 0.5 * np.log(0.5 / 0.25) + 0.5 * np.log(0.5 / 0.75)
    assert teacher_kl(draw(0.5, 0.5, 0), draw(0.25, 0.75, 0), 1)[0, queued] == pytest.approx(
        expected, abs=1e-6
    )
    assert normalised_entropy(draw(0.5, 0.5, 0), 1)[0, queued] == pytest.approx(1)


@pytest.mark.parametrize(("chances", "expected"), [([0.5] * 40, 1), ([0.5, 1.0], 0.5), ([1.0] * 3, 0)])
def test_the_entropy_of_a_selection_does_not_grow_with_the_army(chances, expected):
    yes, zeros = torch.tensor(chances), torch.zeros(len(chances), dtype=torch.int64)
    log_probs = torch.stack([1 - yes, yes], 1).log().clamp(min=-1e9)
    draws = [Draws("selected", zeros, log_probs, zeros, np.full(len(chances), 2))]
    entropy = normalised_entropy(draws, 1)[0]
    assert entropy[HEADS.index("selected")] == entropy.sum() == pytest.approx(expected)
