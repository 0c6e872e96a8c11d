"""Between a game in play and its replay."""

from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Int

from alphastar.game import bitmap
from alphastar.game.action import COMMAND, MAX_SELECTED
from alphastar.game.controller import Decisions
from alphastar.game.engine import Engine, GameSetup
from alphastar.game.jit import Record
from alphastar.game.rules import FUNCTION_RULES, UNIT_RULES
from alphastar.game.statistic import Statistic
from alphastar.game.vocabulary import EFFECTS, FUNCTIONS, UNITS, UPGRADES
from replays.format import DECISION, THOUGHT, WEIGHED_FUNCTIONS, Glossary, Replay, Terrain, UnitType
from replays.summary import BuildStep, PlayerSummary, ReplaySummary, result_of

if TYPE_CHECKING:
    from alphastar.sc2.replay_conversion import Conversion

_ABILITIES = np.array([int(row["ability"]) for row in FUNCTIONS.rows])
_FUNCTION_OF = {
    key: index
    for index, key in enumerate(zip(_ABILITIES.tolist(), FUNCTION_RULES["target"].tolist(), strict=True))
}
_COPIED_FIELDS = ("queued", "repeat", "target_tag", "x", "y")
_VERSION = f"alphastar {version('alphastar')}"


def _unit_type(row: dict[str, str], rule: Record) -> UnitType:
    return UnitType(
        row["name"],
        row["race"],
        row["kind"],
        radius=float(rule["radius"]),
        footprint=float(rule["footprint_width"]),
        sight=float(rule["sight"]),
        reach=round(float(max(rule["ground"]["range"], rule["air"]["range"])), 2),
        value=int(rule["value"]),
        health=int(rule["health"]),
        shields=int(rule["shields"]),
        is_structure=bool(rule["is_structure"]),
        is_flying=bool(rule["is_flying"]),
    )


GLOSSARY = Glossary(
    tuple(map(_unit_type, UNITS.rows, UNIT_RULES)), UPGRADES.names, FUNCTIONS.names, EFFECTS.names
)


@dataclass
class DecisionLog:
    """One game's DECISION rows, tags and THOUGHT rows, as bytes."""

    decisions: bytearray = field(default_factory=bytearray)
    tags: bytearray = field(default_factory=bytearray)
    thoughts: bytearray = field(default_factory=bytearray)


def _thought_rows(decisions: Decisions) -> np.ndarray:
    rows = np.zeros(len(decisions.actions), THOUGHT)
    if decisions.thoughts is None:
        rows["win_probability"] = np.nan
        return rows
    chances = decisions.thoughts.function_probabilities
    is_drawn = np.arange(chances.shape[1]) == decisions.actions["function"][:, None]
    weighed = np.argsort(-(chances + 2 * is_drawn), 1, kind="stable")[:, :WEIGHED_FUNCTIONS]
    rows["win_probability"], rows["functions"] = decisions.thoughts.win_probability, weighed
    rows["chances"] = np.rint(np.take_along_axis(chances, weighed, 1) * 255)
    return rows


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
    rows["function"], rows["ability"] = commands["function"], _ABILITIES[commands["function"]]
    rows["target_kind"] = FUNCTION_RULES["target"][commands["function"]]
    for name in _COPIED_FIELDS:
        rows[name] = commands[name]
    if decisions.strayed is not None:
        rows["strayed"] = decisions.strayed
    packed, thoughts, tags = rows.tobytes(), _thought_rows(decisions).tobytes(), commands["tags"]
    for row, (game, count) in enumerate(zip((sides // 2).tolist(), commands["count"].tolist(), strict=True)):
        if (log := logs.get(game)) is not None:
            log.decisions += packed[row * DECISION.itemsize : (row + 1) * DECISION.itemsize]
            log.tags += tags[row, :count].tobytes()
            log.thoughts += thoughts[row * THOUGHT.itemsize : (row + 1) * THOUGHT.itemsize]


def _terrain(game_map: Record) -> Terrain:
    width, height = int(game_map["width"]), int(game_map["height"])
    return Terrain(
        game_map["elevation"][:height, :width].copy(),
        bitmap.unpack(game_map["pathable"], width, height),
        bitmap.unpack(game_map["buildable"], width, height),
    )


def _summarise_player(name: str, race: str, score: float, progress: Record) -> PlayerSummary:
    built = Statistic.from_record(progress["statistic"])
    steps = tuple(
        BuildStep(loop, unit, "started" if UNIT_RULES["is_structure"][UNITS[unit]] else "finished")
        for unit, loop in zip(built.order, progress["loops"].tolist(), strict=False)
    )
    return PlayerSummary(
        race, result_of(score), name, build_order=steps, units=built.units, upgrades=built.upgrades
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
    players = tuple(map(_summarise_player, names, setup.races, (score, 1 - score), seats["progress"]))
    thoughts = np.frombuffer(log.thoughts, THOUGHT)
    return Replay(
        summary=ReplaySummary(_VERSION, setup.map, int(observation["loop"]), players),
        engine=engine.name,
        rules_hash=engine.rules_hash,
        seed=setup.seed,
        setup={
            "game": asdict(setup),
            "goals": [asdict(Statistic.from_record(goal)) for goal in seats["goal"]],
        },
        glossary=GLOSSARY,
        terrain=_terrain(observation["map"]),
        track=engine.track(game),
        decisions=np.frombuffer(log.decisions, DECISION),
        decision_tags=np.frombuffer(log.tags, np.int64),
        thoughts=None if np.isnan(thoughts["win_probability"]).all() else thoughts,
    )


def converted_replay(summary: ReplaySummary, rules_hash: str, conversion: "Conversion") -> Replay:
    """A `.SC2Replay` in our format. It can be watched, and the file that it came from can be decoded."""
    log = DecisionLog()
    loops, commands = map(np.concatenate, zip(*conversion.commands, strict=True))
    sides = np.repeat([0, 1], [len(given) for given, _ in conversion.commands])
    order = np.argsort(loops, kind="stable")
    log_decisions(
        {0: log}, sides[order], loops[order], commands[order], np.zeros_like(loops), Decisions(commands)
    )
    return Replay(
        summary=summary,
        engine="sc2",
        rules_hash=rules_hash,
        seed=0,
        setup={},
        glossary=GLOSSARY,
        terrain=_terrain(conversion.map),
        track=conversion.track,
        decisions=np.frombuffer(log.decisions, DECISION),
        decision_tags=np.frombuffer(log.tags, np.int64),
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
