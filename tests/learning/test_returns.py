import pytest
import torch

from alphastar.learning.returns import lambda_returns, upgo_returns, vtrace_advantages

VALUES = torch.tensor([0.5, 0.2, 0.6, 0.1])
NO_REWARDS, ALL = torch.zeros(3), torch.ones(3)


def random_case(seed, steps=7):
    generator = torch.Generator().manual_seed(seed)
    values, rewards, rhos, dice = torch.rand(4, steps + 1, generator=generator, dtype=torch.float64)
    return 2 * values - 1, rewards[1:] - 0.5, (dice[1:] > 0.2).double(), rhos[1:]


def test_td_lambda_by_hand():
    # G2 = 0.1; G1 = 0.2 * 0.6 + 0.8 * 0.1; G0 = 0.2 * 0.2 + 0.8 * 0.2.
    assert lambda_returns(VALUES, NO_REWARDS, ALL, 0.8 * ALL).tolist() == pytest.approx([0.2, 0.2, 0.1])


def test_nothing_crosses_the_end_of_a_game():
    rewards, discounts = torch.tensor([0.0, -1, 0]), torch.tensor([1.0, 0, 1])
    assert lambda_returns(VALUES, rewards, discounts, ALL).tolist() == pytest.approx([-1, -1, 0.1])
    assert vtrace_advantages(VALUES, rewards, discounts, ALL).tolist() == pytest.approx([-1.5, -1.2, -0.5])


def test_upgo_by_hand():
    # Step 2 falls from 0.6 to 0.1, so step 1 stops at 0.6. Step 1 rises, so step 0 follows it there.
    assert upgo_returns(VALUES, NO_REWARDS, ALL).tolist() == pytest.approx([0.6, 0.6, 0.1])


def test_vtrace_by_hand():
    # The errors are -0.3, 0.4 and -0.5.
    rhos = torch.tensor([1, 0.5, 0.2])
    assert vtrace_advantages(VALUES, NO_REWARDS, ALL, rhos).tolist() == pytest.approx([-0.15, 0.15, -0.1])


def test_vtrace_lambda_by_hand():
    # A2 = 0.2 * -0.5; A1 = 0.5 * (0.4 + 0.5 * A2); A0 = -0.3 + 0.5 * A1.
    rhos = torch.tensor([1, 0.5, 0.2])
    assert vtrace_advantages(VALUES, NO_REWARDS, ALL, rhos, 0.5).tolist() == pytest.approx(
        [-0.2125, 0.175, -0.1]
    )


@pytest.mark.parametrize("trace_lambda", [0, 0.4, 0.9])
def test_on_policy_vtrace_with_a_lambda_is_the_td_lambda_advantage(trace_lambda):
    values, rewards, discounts, rhos = random_case(0)
    ones = torch.ones_like(rhos)
    expected = lambda_returns(values, rewards, discounts, trace_lambda * ones) - values[:-1]
    torch.testing.assert_close(vtrace_advantages(values, rewards, discounts, ones, trace_lambda), expected)


@pytest.mark.parametrize("seed", range(8))
def test_vtrace_agrees_with_the_sum_in_the_impala_paper(seed):
    values, rewards, discounts, rhos = random_case(seed)
    steps = len(rewards)

    def target(start):
        errors = (
            rhos[t] * (rewards[t] + discounts[t] * values[t + 1] - values[t]) for t in range(start, steps)
        )
        return values[start] + sum(
            (discounts[start:t] * rhos[start:t]).prod() * error for t, error in enumerate(errors, start)
        )

    expected = [rhos[t] * (rewards[t] + discounts[t] * target(t + 1) - values[t]) for t in range(steps)]
    torch.testing.assert_close(vtrace_advantages(values, rewards, discounts, rhos), torch.stack(expected))


@pytest.mark.parametrize("seed", range(8))
def test_on_policy_vtrace_is_the_full_return_and_upgo_is_never_below_one_step(seed):
    values, rewards, discounts, rhos = random_case(seed)
    ones = torch.ones_like(rhos)
    full = lambda_returns(values, rewards, discounts, ones)
    torch.testing.assert_close(vtrace_advantages(values, rewards, discounts, ones), full - values[:-1])
    assert (upgo_returns(values, rewards, discounts) >= rewards + discounts * values[1:] - 1e-12).all()
