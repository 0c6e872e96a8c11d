"""Imitation data from our replays: the game is played again from its commands, and each decision is kept."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pydantic

from alphastar.errors import UsageError
from alphastar.game.commands import to_actions
from alphastar.game.engine import GameSetup
from alphastar.game.statistic import Statistic
from alphastar.learning.dataset import SUFFIX, Demonstration, DemonstrationWriter
from alphastar.sim.engine import Sim
from alphastar.training.games.recording import recorded_commands
from alphastar.training.games.replayed_maps import check_same_map
from alphastar.training.run.config import WorkersConfig
from alphastar.training.workers.crew import hire
from replays.errors import ReplayError
from replays.format import Replay, read_replay

UNREADABLE = "damaged, or not a replay"


@dataclass(frozen=True, order=True)
class Kept:
    replay: Path
    path: Path
    new_frames: int
    """0 if an earlier run made the file."""


@dataclass(frozen=True, order=True)
class Skipped:
    replay: Path
    reason: str
    detail: str = ""


@dataclass(frozen=True)
class DecodingReport:
    """`kept` has an entry for each dataset file, and `passed_over` one for each replay that gave none."""

    kept: tuple[Kept, ...]
    passed_over: tuple[Skipped, ...]

    @classmethod
    def of(cls, outcomes: Iterable[Kept | Skipped]) -> "DecodingReport":
        """A replay that was skipped several times, once for each side, counts under the first reason."""
        outcomes = list(outcomes)
        kept = sorted(outcome for outcome in outcomes if isinstance(outcome, Kept))
        used = {outcome.replay for outcome in kept}
        skips = {one.replay: one for one in reversed(outcomes) if isinstance(one, Skipped)}
        return cls(tuple(kept), tuple(sorted(one for one in skips.values() if one.replay not in used)))

    def __add__(self, other: "DecodingReport") -> "DecodingReport":
        return self.of([*self.kept, *self.passed_over, *other.kept, *other.passed_over])

    @property
    def paths(self) -> list[Path]:
        return [outcome.path for outcome in self.kept]

    @property
    def games(self) -> int:
        return len({outcome.replay for outcome in self.kept})

    @property
    def new_frames(self) -> int:
        return sum(outcome.new_frames for outcome in self.kept)

    @property
    def skipped(self) -> dict[str, int]:
        """How many replays, by reason, the commonest first."""
        return dict(Counter(outcome.reason for outcome in self.passed_over).most_common())


def place_under(folder: Path, replay: Path) -> Path:
    """`folder` may be the replay itself."""
    return replay.relative_to(folder) if folder.is_dir() else Path(replay.name)


class OtherRules(UsageError):
    """The replay is from another engine, another version of this one, or this one served."""


class _Setup(pydantic.BaseModel):
    game: GameSetup
    goals: tuple[Statistic, Statistic]


def demonstration_of(replay: Replay, name: str) -> Demonstration:
    """Raises UsageError if the game was played under other rules, or does not come out as recorded."""
    engine = Sim(1)
    if (replay.engine, replay.rules_hash) != (engine.name, engine.rules_hash):
        raise OtherRules(
            f"{name} was played under other rules ({replay.engine} {replay.rules_hash}, not {engine.name} "
            f"{engine.rules_hash}). It can be watched, but not decoded."
        )
    if "lobby" in replay.setup:  # It holds commands alone, and not the moments at which a side looked.
        raise OtherRules(
            f"{name} was saved through the game's API. Give it the suffix .SC2Replay, and decode it with "
            "SC2PATH at a served install."
        )
    diverged = UsageError(f"{name} does not play out as it was recorded, so it cannot be decoded.")
    try:
        setup, commands = _Setup.model_validate(replay.setup), recorded_commands(replay)
        goals = np.array([goal.to_record() for goal in setup.goals])
        check_same_map(replay, setup.game)
    except UsageError as error:
        raise UsageError(f"{name} cannot be decoded. {error}") from error
    except (ValueError, KeyError, OverflowError, OSError) as error:
        raise diverged from error
    engine.start(0, setup.game)
    observations, decisions = engine.observations, replay.decisions
    sides, delays = decisions["side"].astype(np.int64), decisions["delay"].astype(np.int64)
    if not len(decisions):
        raise diverged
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


def decode_own_replays(paths: Sequence[Path], folder: Path, out: Path, workers: int = 0) -> DecodingReport:
    """Decode replays of ours under `folder` to the same places under `out`. Files already there are kept."""

    def attempt(path: Path) -> Kept | Skipped:
        destination = (out / place_under(folder, path)).with_suffix(SUFFIX)
        try:
            return Kept(path, destination, 0 if destination.is_file() else decode_replay(path, destination))
        except OtherRules as error:
            return Skipped(path, "played under other rules", str(error))
        except UsageError as error:
            return Skipped(path, "does not play out as recorded", str(error))
        except ReplayError as error:
            return Skipped(path, UNREADABLE, str(error))

    with hire(WorkersConfig(ray=False, count=workers)) as crew:
        return DecodingReport.of(crew.map(attempt, paths))
