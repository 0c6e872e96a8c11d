"""Driving an engine with no controllers."""

from collections import defaultdict

import numpy as np

from alphastar.game.action import COMMAND
from alphastar.game.vocabulary import FUNCTIONS


def command(function, tags):
    commands = np.zeros(1, COMMAND)
    commands["function"], commands["count"], commands["tags"][0, : len(tags)] = (
        FUNCTIONS[function],
        len(tags),
        tags,
    )
    return commands


def units_of(observation):
    return observation["units"][: observation["unit_count"]]


def play_out(engine, games=1, delays=(16, 16), on_due=lambda side: None):
    """Until so many games end. Returns each one's score, and the loops at which each side was due."""
    scores, woke = {}, defaultdict(list)
    while len(scores) < games:
        due, ended = engine.run()
        scores.update(zip(ended.tolist(), engine.scores(ended).tolist(), strict=True))
        for side in due.tolist():
            woke[side].append(int(engine.observations["loop"][side]))
            on_due(side)
        engine.sleep(due, np.array(delays)[due % 2])
    return scores, woke
