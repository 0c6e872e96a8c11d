import numpy as np
import pytest

from alphastar.game.action import HEADS
from alphastar.game.commands import to_commands
from alphastar.model.actor import Actor
from alphastar.training.games.recording import DecisionLog, log_decisions
from replays.format import THOUGHT
from tests.agents import midgame, small_agent


def test_a_thought_holds_the_chances_that_the_function_was_drawn_by():
    arena, sides, steps = midgame(), np.arange(8), []
    observations = arena.engine.observations
    actor = Actor(
        small_agent(),
        len(arena.engine.observations),
        arena.engine.supported,
        0,
        thinks_aloud=True,
        on_step=steps.append,
    )
    decisions = actor.decide(observations, arena.seats, sides)
    chances, drawn = decisions.thoughts.function_probabilities, decisions.actions["function"]
    assert np.array_equal(chances > 0, steps[0].features.frames["legal"] > 0)
    assert np.log(chances[sides, drawn]) == pytest.approx(
        steps[0].log_probs[:, HEADS.index("function")], abs=1e-5
    )

    logs = {game: DecisionLog() for game in range(4)}
    log_decisions(logs, sides, sides, to_commands(observations, sides, decisions.actions), sides, decisions)
    thoughts = np.frombuffer(b"".join(log.thoughts for log in logs.values()), THOUGHT)
    assert np.array_equal(thoughts["functions"][:, 0], drawn)
    for row, thought, function in zip(chances, thoughts, drawn, strict=True):
        others = np.sort(np.delete(row, function))[::-1]
        assert thought["chances"] / 255 == pytest.approx([row[function], *others[:4]], abs=0.002)
