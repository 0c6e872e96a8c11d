"""Between a game in play and its replay."""

from dataclasses import asdict, dataclass, field
from importlib.metadata import version

import numpy as np
from jaxtyping import Int

from alphastar.game import bitmap
from alphastar.game.action import COMMAND, MAX_SELECTED
from alphastar.game.controller import Decisions
from alphastar.game.engine import Engine, GameSetup
from alphastar.game.jit import Record
from alphastar.game.rules import FUNCTION_RULES, UNIT_RULES
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import FUNCTIONS, UNITS
from replays.format import DECISION, THOUGHT, Replay, Terrain, UnitType
from replays.summary import BuildStep, PlayerSummary, ReplaySummary, Result

_ABILITIES = np.array([int(row["ability"]) for row in FUNCTIONS.rows])
_FUNCTION_OF = {
    key: index
    for index, key in enumerate(zip(_ABILITIES.tolist(), FUNCTION_RULES["target"].tolist(), strict=True))
}
_COPIED_FIELDS = ("queued", "repeat", "target_tag", "x", "y")
_RESULTS: dict[float, Result] = {1.0: "Win", 0.5: "Tie", 0.0: "Loss"}
_UNIT_TYPES = tuple(
    UnitType(name, float(rule["radius"]), bool(rule["is_structure"]), bool(rule["is_flying"]))
    for name, rule in zip(UNITS.names, UNIT_RULES, strict=True)
)
_VERSION = f"alphastar {version('alphastar')}"


@dataclass
class DecisionLog:
    """One game's DECISION rows, tags and win probabilities, as bytes."""

    decisions: bytearray = field(default_factory=bytearray)
    tags: bytearray = field(default_factory=bytearray)
    win_probabilities: list[float] = field(default_factory=list)


def log_decisions(
    logs: dict[int, DecisionLog],
    sides: Int[np.ndarray, " B"],
    loops: Int[np.ndarray, " B"],
    commands: np.ndarray,
    delays: Int[np.ndarray, " B"],
    decisions: Decisions,
) -> None:
    """Add a batch of decisions to the logs of those games that have one."""
    rows = np.zeros(len(sides), DECISION)
    rows["loop"], rows["side"], rows["delay"], rows["tag_count"] = loops, sides % 2, delays, commands["count"]
    rows["ability"] = _ABILITIES[commands["function"]]
    rows["target_kind"] = FUNCTION_RULES["target"][commands["function"]]
    for name in _COPIED_FIELDS:
        rows[name] = commands[name]
    if decisions.strayed is not None:
        rows["strayed"] = decisions.strayed
    thoughts = np.full(len(sides), np.nan) if decisions.win_probability is None else decisions.win_probability
    packed, tags = rows.tobytes(), commands["tags"]
    for row, (game, count) in enumerate(zip((sides // 2).tolist(), commands["count"].tolist(), strict=True)):
        if (log := logs.get(game)) is not None:
            log.decisions += packed[row * DECISION.itemsize : (row + 1) * DECISION.itemsize]
            log.tags += tags[row, :count].tobytes()
            log.win_probabilities.append(thoughts[row])


def _summarise_player(name: str, race: str, score: float, progress: Record) -> PlayerSummary:
    built = Statistic.from_record(progress["statistic"])
    steps = tuple(
        BuildStep(loop, unit, "started" if UNIT_RULES["is_structure"][UNITS[unit]] else "finished")
        for unit, loop in zip(built.order, progress["loops"].tolist(), strict=False)
    )
    return PlayerSummary(
        race, _RESULTS[score], name, build_order=steps, units=built.units, upgrades=built.upgrades
    )


def assemble_replay(
    engine: Engine,
    game: int,
    setup: GameSetup,
    names: tuple[str, str],
    score: float,
    seats: np.ndarray,
    log: DecisionLog,
) -> Replay:
    observation = engine.observations[2 * game]
    game_map = observation["map"]
    width, height = int(game_map["width"]), int(game_map["height"])
    players = tuple(map(_summarise_player, names, setup.races, (score, 1 - score), seats["progress"]))
    thoughts = np.array(log.win_probabilities, np.float32)
    return Replay(
        summary=ReplaySummary(_VERSION, setup.map, int(observation["loop"]), players),
        engine=engine.name,
        rules_hash=engine.rules_hash,
        seed=setup.seed,
        setup={
            "game": asdict(setup),
            "goals": [asdict(Statistic.from_record(goal)) for goal in seats["goal"]],
        },
        unit_types=_UNIT_TYPES,
        terrain=Terrain(
            game_map["elevation"][:height, :width].copy(),
            bitmap.unpack(game_map["pathable"], width, height),
            bitmap.unpack(game_map["buildable"], width, height),
        ),
        track=engine.track(game),
        decisions=np.frombuffer(log.decisions, DECISION),
        decision_tags=np.frombuffer(log.tags, np.int64),
        thoughts=None if np.isnan(thoughts).all() else thoughts.view(THOUGHT),
    )


def recorded_commands(replay: Replay) -> np.ndarray:
    """One COMMAND for each of the replay's decisions."""
    decisions = replay.decisions
    commands = np.zeros(len(decisions), COMMAND)
    keys = zip(decisions["ability"].tolist(), decisions["target_kind"].tolist(), strict=True)
    commands["function"], commands["count"] = [_FUNCTION_OF[key] for key in keys], decisions["tag_count"]
    for name in _COPIED_FIELDS:
        commands[name] = decisions[name]
    commands["tags"][np.arange(MAX_SELECTED) < decisions["tag_count"][:, None]] = replay.decision_tags
    return commands
