"""What each benchmark bot builds and which skills it has, from `plans.toml`."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from alphastar.game.rules import product_index
from alphastar.game.vocabulary import UNITS

MAX_STEPS, MAX_MIX = 48, 8
_SKILLS = ("scouts", "counters", "retreats", "focuses", "regroups", "casts", "is_proxy", "sends_workers")
_NUMBERS = ("delay", "workers", "attack_supply", "producers_per_base")
_SHARES = ("guard", "danger_distance", "odds", "fear")
PLAN = np.dtype(
    [
        *((name, "i8") for name in (*_NUMBERS, "producer")),
        *((name, "f8") for name in _SHARES),
        ("steps", "i8", (MAX_STEPS, 3)),  # From this supply on, have so many of this product.
        ("mix", "i8", (MAX_MIX,)),
        ("weights", "f8", (MAX_MIX,)),
        *((name, "?") for name in _SKILLS),
    ],
    align=True,
)


def _read() -> dict[str, dict[str, dict[str, Any]]]:
    tables = tomllib.loads(Path(__file__).with_name("plans.toml").read_text(encoding="utf-8"))
    defaults, levels = tables.pop("defaults"), tables.pop("levels")
    return {
        race: {
            name: defaults | levels.get(name, {}) | {"producer": plans["producer"]} | plan
            for name, plan in plans.items()
            if name != "producer"
        }
        for race, plans in tables.items()
    }


PLANS = _read()
"""By race and name."""


def plan_record(plan: dict[str, Any]) -> np.ndarray:
    """One PLAN."""
    record = np.zeros(1, PLAN)
    for name in (*_NUMBERS, *_SHARES):
        record[name] = plan[name]
    for skill in plan["skills"]:
        record[skill] = True
    record["producer"] = UNITS[plan["producer"]]
    for place, step in enumerate(filter(str.strip, plan["steps"].split(","))):
        supply, name, *count = step.split()
        record["steps"][0, place] = int(supply), product_index(name), int(count[0]) if count else 1
    for place, (name, weight) in enumerate(plan["mix"].items()):
        record["mix"][0, place], record["weights"][0, place] = UNITS[name], weight
    return record
