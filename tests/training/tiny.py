"""Runs of a few seconds, and the `alphastar` program in this process, which spares it the imports."""

import contextlib
import io
import json
import sys
from unittest import mock

from alphastar.cli.main import main
from league.store import ResultStore
from tests.program import settings

TINY = settings(
    "game.minutes=0.5",
    "workers.count=1",
    "teachers.games=4",
    "model.core_layers=1",
    "model.pointer=one_pass",
    "model.cell_size=8",
    "imitation.frames=600",
    "imitation.evaluations=1",
    "rl.critic_warm_up_frames=0",
    "league.frames=700",
    "league.games={main=8, main_exploiter=8, league_exploiter=8}",
    "league.games_per_draw=8",
    "league.rules={snapshot_steps=400, forced_snapshot_steps=400}",
    "evaluation={games_per_pair=2, series_games=2, saved_replays=0, focused_games=0}",
)
ALONE = "league.population={main_exploiter=0, league_exploiter=0}"


def training(folder, *changes):
    return "train", "smoke", "--out", folder, *TINY, *settings(*changes)


def printed(*arguments):
    """Standard output. An error comes as a SystemExit with its message."""
    argv, output = ["alphastar", *map(str, arguments)], io.StringIO()
    with mock.patch.object(sys, "argv", argv), contextlib.redirect_stdout(output):
        try:
            main()
        except SystemExit as ending:
            if ending.code:
                raise
    return output.getvalue()


def ask(*arguments):
    return json.loads(printed(*arguments, "--json"))


def results(folder):
    with ResultStore.open(folder / "league.sqlite") as store:
        return store.results()


def members(folder):
    with ResultStore.open(folder / "league.sqlite") as store:
        return {member.name: member for member in store.members()}


def measurements(folder, subject):
    with ResultStore.open(folder / "league.sqlite") as store:
        return store.measurements(subject)
