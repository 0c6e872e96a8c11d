"""The page that plays one game."""

from dataclasses import asdict
from typing import Any

import numpy as np

from replays.errors import ReplayError
from replays.format import Replay
from replays.track import POSITION_SCALE, Flag, by_unit, differences
from replays.viewer import analysis
from replays.viewer.names import label
from replays.viewer.pages import build_page, columns


def _ids_of(tags: np.ndarray, known: np.ndarray) -> np.ndarray:
    ids = dict(known.tolist())
    return np.array([ids.get(tag, 0) for tag in tags.tolist()], np.uint32)


def _decisions(replay: Replay) -> dict[str, Any]:
    decisions, tags = replay.decisions, replay.track.tags
    return {
        **columns(decisions[["loop", "side", "function", "tag_count"]]),
        # To a track's precision, at which they pack far smaller.
        **{
            axis: np.rint(np.nan_to_num(decisions[axis]).clip(0, 256) * POSITION_SCALE).astype(np.uint16)
            for axis in "xy"
        },
        "target": _ids_of(decisions["target_tag"], tags),
        "selected": _ids_of(replay.decision_tags, tags),
        "thoughts": None if replay.thoughts is None else columns(replay.thoughts),
    }


def _players(replay: Replay) -> list[dict[str, Any]]:
    return [
        {
            "name": player.name or f"Player {number}",
            "race": player.race,
            "result": player.result,
            "build_order": [
                {"loop": step.loop, "name": step.name, "label": label(step.name)}
                for step in player.build_order
            ],
        }
        for number, player in enumerate(replay.summary.players, 1)
    ]


def _glossary(replay: Replay) -> dict[str, Any]:
    glossary = replay.glossary
    return {
        "types": [asdict(one) | {"label": label(one.name)} for one in glossary.unit_types],
        "upgrades": list(map(label, glossary.upgrades)),
        "functions": list(map(label, glossary.functions)),
        "effect_types": glossary.effect_types,
    }


def game_page(replay: Replay, list_url: str | None = None) -> bytes:
    """`list_url` is where the page links back to, if it is one of many."""
    track = replay.track
    if not len(track.frames):
        raise ReplayError("The replay holds no frames, so there is nothing to watch.")
    spans, units = by_unit(track)
    army, workers = analysis.forces(replay)
    deaths = analysis.deaths(replay, spans, units)
    frames = columns(track.frames[["loop", "minerals", "vespene", "supply_used", "supply_cap"]])
    data = {
        "map": replay.summary.map,
        "engine": replay.engine,
        "lacks": replay.summary.lacks,
        "list_url": list_url,
        "players": _players(replay),
        **_glossary(replay),
        "position_scale": POSITION_SCALE,
        "flags": {flag.name: flag.value for flag in Flag},
        "terrain": {"size": replay.terrain.height.shape[::-1], **vars(replay.terrain)},
        "frames": {**frames, "army": army, "workers": workers, "income": analysis.income(track.frames)},
        "spans": columns(spans),
        "units": differences(units),
        "effects": columns(track.effects),
        "creep": columns(track.creep),
        "deaths": columns(deaths),
        "fights": [asdict(fight) for fight in analysis.fights(deaths)],
        "decisions": _decisions(replay),
    }
    return build_page("viewer", data)
