import numpy as np
import pytest

from replays.format import DECISION, THOUGHT, Glossary, Replay, Terrain, UnitType
from replays.summary import BuildStep, EconomySample, PlayerSummary, ReplaySummary
from replays.track import CREEP_CHANGE, FRAME, POSITION_SCALE, TAG, TRACK_EFFECT, TRACK_UNIT, Track

MAP_TILES = 64
MINERALS, WORKERS, SOLDIERS = 60, 50, 80


def play_track(rng, frame_count):
    """Static minerals, workers that shuttle, and soldiers that each roam and fight for half of the game."""
    units = np.zeros((frame_count, MINERALS + WORKERS + SOLDIERS), TRACK_UNIT)
    time = np.arange(frame_count)[:, None]
    units["id"] = 1 + rng.permutation(units.shape[1])
    units["health"] = units["shields"] = units["progress"] = 255
    minerals, workers, soldiers = np.split(units, [MINERALS, MINERALS + WORKERS], axis=1)
    minerals["owner"], workers["type"], soldiers["type"] = 2, 1, 2
    workers["owner"], soldiers["owner"] = np.arange(WORKERS) % 2, np.arange(SOLDIERS) % 2
    trip = np.abs(time / rng.uniform(6, 8, WORKERS) % 1 - 0.5)
    for axis in "xy":
        units[axis] = rng.integers(8 * POSITION_SCALE, (MAP_TILES - 8) * POSITION_SCALE, units.shape[1])
        workers[axis] = workers[axis] + trip * rng.uniform(-60, 60, WORKERS)
        walk = np.cumsum(rng.integers(-15, 16, soldiers.shape), axis=0)
        soldiers[axis] = np.clip(soldiers[axis] + walk, 0, MAP_TILES * POSITION_SCALE - 1)
    fighting = (time // 40) % 5 == 0
    soldiers["shields"] = np.where(fighting, rng.integers(0, 256, soldiers.shape), 255)
    soldiers["target"] = np.where(fighting, rng.choice(soldiers["id"][0], soldiers.shape), 0)
    units["seen_by"] = np.where(fighting, 3, 1 << (units["owner"] % 2))

    alive = np.ones(units.shape, bool)
    born = rng.integers(0, frame_count // 2, SOLDIERS)
    alive[:, -SOLDIERS:] = (time >= born) & (time < born + frame_count // 2)
    frames = np.zeros(frame_count, FRAME)
    frames["loop"] = 16 * np.arange(frame_count)
    frames["unit_count"] = alive.sum(axis=1)
    for name in ("minerals", "vespene", "supply_used", "supply_cap"):
        frames[name] = rng.integers(0, 200, (frame_count, 2))
    effects = np.array([(2, 1, 0, 80, 96, 12), (3, 1, 0, 80, 96, 12)], TRACK_EFFECT)
    creep = np.array([(0, 5, 6), (0, 6, 6), (7, 5, 6)], CREEP_CHANGE)
    return Track(frames, units[alive], effects, creep, np.array([(2**32 + 1, 1)], TAG))


def play_replay(frame_count):
    rng = np.random.default_rng(0)
    decisions = np.zeros(frame_count * 3 // 2, DECISION)
    decisions["loop"] = np.sort(rng.integers(0, 16 * frame_count, len(decisions)))
    for name, limit in {"side": 2, "ability": 4000, "strayed": 2, "tag_count": 9, "delay": 128}.items():
        decisions[name] = rng.integers(0, limit, len(decisions))
    decisions["x"], decisions["y"] = rng.uniform(0, MAP_TILES, (2, len(decisions)))
    thoughts = np.zeros(len(decisions), THOUGHT)
    thoughts["win_probability"] = np.where(decisions["side"], np.nan, rng.random(len(decisions)))
    winner = PlayerSummary(
        race="Protoss",
        result="Win",
        name="main 主",
        starting_workers=12,
        build_order=(BuildStep(900, "Gateway", "started"), BuildStep(2000, "Zealot", "finished")),
        units=("Gateway", "Zealot"),
        upgrades=("Charge",),
        economy=(EconomySample(1, 1344, 16, 780, 0),),
    )
    height = rng.integers(0, 3, (MAP_TILES, MAP_TILES), np.uint8)
    return Replay(
        summary=ReplaySummary("4.10", "Plateau", 16 * frame_count, (winner, PlayerSummary("Zerg", "Loss"))),
        engine="sim",
        rules_hash="5eed",
        seed=2**63 + 1,
        setup={"map": {"size": [MAP_TILES, MAP_TILES]}, "time_limit": None},
        glossary=Glossary(
            unit_types=(
                UnitType("MineralField", "", "mineral", 1.125),
                UnitType("Probe", "Protoss", "worker", 0.375, value=50),
                UnitType("Phoenix", "Protoss", "army", 0.75, value=250, is_flying=True),
            ),
            upgrades=("Charge",),
            functions=("no_op",),
            effect_types=("Unknown", "PsiStormPersistent"),
        ),
        terrain=Terrain(height, height > 0, height > 1),
        track=play_track(rng, frame_count),
        decisions=decisions,
        decision_tags=2**32 + rng.integers(0, 200, decisions["tag_count"].sum()),
        thoughts=thoughts,
    )


@pytest.fixture
def short_replay():
    return play_replay(frame_count=12)


@pytest.fixture
def ten_minute_replay():
    return play_replay(frame_count=840)
