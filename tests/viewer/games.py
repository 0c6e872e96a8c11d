"""Made-up games whose every event is known."""

import numpy as np

from alphastar.game.vocabulary import EFFECTS, FUNCTIONS, UNITS
from alphastar.training.games.recording import GLOSSARY
from replays.format import DECISION, THOUGHT, Replay, Terrain
from replays.summary import BuildStep, PlayerSummary, ReplaySummary
from replays.track import FRAME, NEUTRAL_OWNER, POSITION_SCALE, TRACK_EFFECT, TRACK_UNIT, Flag
from replays.track_writer import TrackWriter

FRAME_LOOPS = 16
NEXUS, STALKER, PROBE, HATCHERY, ROACH, OTHER_ROACH, LARVA, MINERAL = range(1, 9)
FIGHT_FRAME, FRAMES = 60, 121


def unit(number, name, owner, x, y, **fields):
    row = np.zeros(1, TRACK_UNIT)
    whole = {"health": 255, "shields": 255, "progress": 255, "seen_by": 1 << owner & 3}
    place = {"x": x * POSITION_SCALE, "y": y * POSITION_SCALE}
    for field, value in {
        "id": number,
        "type": UNITS[name],
        "owner": owner,
        **place,
        **whole,
        **fields,
    }.items():
        row[field] = value
    return row


def replay_of(track, size, names=("Blue", "Orange"), map_name="Plain", **fields):
    players = (
        PlayerSummary("Protoss", "Win", names[0], build_order=(BuildStep(320, "Gateway", "started"),)),
        PlayerSummary("Zerg", "Loss", names[1], units=("Roach",)),
    )
    ground = np.ones((size, size), bool)
    return Replay(
        **{"decisions": np.zeros(0, DECISION), "decision_tags": np.zeros(0, np.int64), **fields},
        summary=ReplaySummary("test", map_name, int(track.frames["loop"][-1]), players),
        engine="sim",
        rules_hash="",
        seed=0,
        setup={},
        glossary=GLOSSARY,
        terrain=Terrain(np.full((size, size), 127, np.uint8), ground, ground),
        track=track,
    )


def _skirmish_units(frame):
    is_near = 50 <= frame < 70
    yield unit(NEXUS, "Nexus", 0, 10.5, 10.5, energy=50, making=UNITS["Probe"], making_progress=102)
    yield unit(STALKER, "Stalker", 0, 16 + min(frame, 56) / 2, 40, shields=51, target=ROACH * is_near)
    if frame < 100:  # It goes indoors for the rest of the game.
        yield unit(PROBE, "Probe", 0, 14, 10, flags=Flag.SURVIVES)
    yield unit(HATCHERY, "Hatchery", 1, 52.5, 44.5, seen_by=2 | is_near)
    for number, y in ((ROACH, 40), (OTHER_ROACH, 37)):
        if frame < FIGHT_FRAME + number - ROACH:
            yield unit(number, "Ravager", 1, 48, y, seen_by=2 | is_near)
    yield unit(LARVA, "Larva" if frame < 80 else "Mutalisk", 1, 58, 58)
    if frame < 30:
        yield unit(MINERAL, "MineralField", NEUTRAL_OWNER, 4, 10.5)


def skirmish(**options):
    """A Stalker walks east, and kills two Ravagers at FIGHT_FRAME. Blue, an agent, earns 840 a minute."""
    writer = TrackWriter()
    for index in range(FRAMES):
        units, frame = np.concatenate(list(_skirmish_units(index))), np.zeros(1, FRAME)
        frame["loop"], frame["unit_count"] = index * FRAME_LOOPS, len(units)
        frame["minerals"], frame["collected_minerals"] = (50 + index, 7), (10 * index, 0)
        frame["supply_used"], frame["supply_cap"] = (3, 6), (15, 14)
        storm = [(0, EFFECTS["PsiStormPersistent"], 0, 240, 160, 16)] * (20 <= index < 24)
        writer.add(frame, units, np.array(storm, TRACK_EFFECT))
        if index in (0, 90):
            rows, columns = np.indices((64, 64))
            writer.set_creep(np.hypot(columns - 52, rows - 44) < (8 if index == 0 else 16))
    decisions, thoughts = np.zeros(2, DECISION), np.zeros(2, THOUGHT)
    decisions["loop"], decisions["tag_count"] = (0, 800), (0, 1)
    decisions["function"][1], decisions["target_tag"][1] = FUNCTIONS["Attack_unit"], 9005
    thoughts["win_probability"] = 0.5, 0.8
    thoughts["functions"][1, :2] = FUNCTIONS["Attack_unit"], FUNCTIONS["Train_VoidRay_quick"]
    thoughts["chances"][:, :2] = (255, 0), (51, 204)
    track = writer.track({9002: STALKER, 9005: ROACH})
    return replay_of(
        track, 64, decisions=decisions, decision_tags=np.array([9002]), thoughts=thoughts, **options
    )


def melee(minutes, count, size=160):
    """Units of all army types, which never rest. Each shoots half of the time, and lives two minutes."""
    rng, writer = np.random.default_rng(0), TrackWriter()
    army = [index for index, one in enumerate(GLOSSARY.unit_types) if one.kind == "army"]
    units, phases = np.zeros(count, TRACK_UNIT), rng.uniform(0, 1, (4, count))
    units["type"], units["owner"] = rng.choice(army, count), np.arange(count) % 2
    units["progress"], units["seen_by"] = 255, 3
    for index in range(84 * minutes + 1):
        lives, ages = np.divmod(index / 168 + phases[0], 1)
        units["id"], units["health"] = 1 + np.arange(count) + count * lives, 255 * (1 - ages)
        angles = index * (0.02 + 0.05 * phases[1]) + 7 * phases[2]
        for axis, wave in (("x", np.cos), ("y", np.sin)):
            units[axis] = (size / 2 + (6 + 34 * phases[3]) * wave(angles)) * POSITION_SCALE
        gaps = sum(np.abs(units[axis][:, None] - units[axis].astype(np.int32)) for axis in "xy")
        nearest = (gaps + 9999 * (units["owner"][:, None] == units["owner"])).argmin(1)
        units["target"] = units["id"][nearest] * (ages > 0.5)
        frame = np.zeros(1, FRAME)
        frame["loop"], frame["unit_count"] = index * FRAME_LOOPS, count
        writer.add(frame, units, np.zeros(0, TRACK_EFFECT))
    return replay_of(writer.track({}), size)
