"""Imitation data from our replays: the game is played again from its commands, and each decision is kept."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pydantic

from alphastar.errors import UsageError
from alphastar.game.commands import to_actions
from alphastar.game.engine import GameSetup
from alphastar.game.statistic import Statistic
from alphastar.learning.dataset import SUFFIX, Demonstration, DemonstrationWriter
from alphastar.sim.engine import Sim
from alphastar.training.config import WorkersConfig
from alphastar.training.crew import hire
from alphastar.training.recording import recorded_commands
from replays import format as replay_format
from replays.errors import ReplayError
from replays.format import Replay, read_replay
from replays.info import find_replays


class _Setup(pydantic.BaseModel):
    game: GameSetup
    goals: tuple[Statistic, Statistic]


def demonstration_of(replay: Replay, name: str) -> Demonstration:
    """Raises UsageError if the game was played under other rules, or does not come out as recorded."""
    engine = Sim(1)
    if (replay.engine, replay.rules_hash) != (engine.name, engine.rules_hash):
        raise UsageError(
            f"{name} was played under other rules ({replay.engine} {replay.rules_hash}, not {engine.name} "
            f"{engine.rules_hash}). It can be watched, but not decoded."
        )
    diverged = UsageError(f"{name} does not play out as it was recorded, so it cannot be decoded.")
    try:
        setup, commands = _Setup.model_validate(replay.setup), recorded_commands(replay)
        goals = np.array([goal.to_record() for goal in setup.goals])
    except (ValueError, KeyError) as error:
        raise diverged from error
    engine.start(0, setup.game)
    observations, decisions = engine.observations, replay.decisions
    sides, delays = decisions["side"].astype(np.int64), decisions["delay"].astype(np.int64)
    writer = DemonstrationWriter(len(decisions), observations["map"])
    due: set[int] = set()
    for index, side in enumerate(sides.tolist()):
        due = due or set(engine.run()[0].tolist())
        if side not in due:
            raise diverged
        due.remove(side)
        one = slice(index, index + 1)
        writer.add(index, observations, side)
        writer.actions[one] = to_actions(observations, sides[one], commands[one])
        engine.issue(sides[one], commands[one])
        engine.sleep(sides[one], delays[one])
    _, ended = engine.run()
    last_frame = replay.track.frames[-1:]
    if not (
        len(ended)
        and np.array_equal(last_frame["minerals"], [observations["player"]["minerals"]])
        and observations["loop"][0] == replay.summary.game_loops
    ):
        raise diverged
    writer.actions["delay"], writer.steps["strayed"] = delays, decisions["strayed"]
    score = float(engine.scores(ended)[0])
    return writer.finish(goals, np.array([score, 1 - score]))


def decode_replay(source: Path, destination: Path) -> int:
    """Returns the number of frames."""
    replay = read_replay(source)
    demonstration_of(replay, str(source)).save(destination, replay.engine, replay.rules_hash)
    return len(replay.decisions)


@dataclass
class DecodingReport:
    games: int = 0
    frames: int = 0
    skipped: list[str] = field(default_factory=list)


def decode_folder(folder: Path, out: Path) -> DecodingReport:
    """Decode every replay of ours under `folder` to the same place under `out`."""

    def attempt(path: Path) -> int | str:
        place = path.relative_to(folder) if folder.is_dir() else path.name
        try:
            return decode_replay(path, (out / place).with_suffix(SUFFIX))
        except (UsageError, ReplayError) as error:
            return str(error)

    paths, report = find_replays(folder, replay_format.SUFFIX), DecodingReport()
    if not paths:
        raise UsageError(
            f"{folder} holds no {replay_format.SUFFIX} files. A .SC2Replay has no observations; "
            "`alphastar train --replays` takes its build orders."
        )
    with hire(WorkersConfig(ray=False)) as crew:
        for outcome in crew.map(attempt, paths):
            if isinstance(outcome, str):
                report.skipped.append(outcome)
            else:
                report.games, report.frames = report.games + 1, report.frames + outcome
    return report
