import numpy as np

from alphastar.game.statistic import Statistic
from alphastar.training.learners.repertoire import Repertoire

GOALS = [Statistic(("Gateway",) * length) for length in range(1, 21)]


def play(repertoire, best, rounds, rng):
    """Only `best` often wins. Returns the z of the last round."""
    for _ in range(rounds):
        for goal in (drawn := repertoire.draw(24, rng)):
            repertoire.note(goal, float(rng.random() < (0.7 if goal == best else 0.1)))
    return drawn


def test_it_tries_every_z_and_none_before_it_has_a_favourite():
    repertoire = Repertoire(GOALS)
    assert set(repertoire.draw(500, np.random.default_rng(0))) == {Statistic(), *GOALS}
    repertoire.note(GOALS[0], 0)
    assert repertoire.favourite is None


def test_a_lucky_win_does_not_unseat_the_z_that_a_resumed_learner_was_trained_with():
    repertoire = Repertoire(GOALS, trained=GOALS[3])
    repertoire.note(GOALS[5], 1)
    assert repertoire.favourite == GOALS[3]


def test_it_settles_on_the_z_that_wins_and_leaves_it_when_another_does():
    repertoire, rng = Repertoire(GOALS), np.random.default_rng(0)
    assert play(repertoire, GOALS[7], 12, rng).count(GOALS[7]) >= 20 and repertoire.favourite == GOALS[7]
    play(repertoire, Statistic(), 80, rng)
    assert repertoire.favourite == Statistic()
