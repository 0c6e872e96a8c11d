"""A side's resources, supply, score and result."""

import numpy as np

from alphastar.game.jit import Record
from alphastar.game.observation import Alliance
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.game.vocabulary import RACES, UNITS
from alphastar.protocol import RESULT_SCORES, Message, messages
from alphastar.sim.roster import STARTING_MINERALS

_RESULTS = {score: result for result, score in RESULT_SCORES.items()}

api = messages()


def _own_units(observation: Record) -> np.ndarray:
    units = observation["units"][: observation["unit_count"]]
    return units[units["alliance"] == Alliance.SELF]


def write_player_common(common: Message, observation: Record, side: int) -> None:
    player, units = observation["player"], _own_units(observation)
    kinds = UNIT_RULES["kind"][units["type"]]
    common.player_id, common.minerals, common.vespene = side + 1, player["minerals"], player["vespene"]
    common.food_used, common.food_cap = int(player["supply_used"]), int(player["supply_cap"])
    common.food_army, common.food_workers = int(player["supply_army"]), int(player["supply_workers"])
    is_idle = (units["order_count"] == 0) & ~units["in_cargo"]
    common.idle_worker_count = np.count_nonzero((kinds == Kind.WORKER) & is_idle)
    common.army_count = np.count_nonzero(kinds == Kind.ARMY)
    common.warp_gate_count = np.count_nonzero(units["type"] == UNITS["WarpGate"])
    if RACES[player["race"]] == "Zerg":
        common.larva_count = np.count_nonzero(units["type"] == UNITS["Larva"])


def write_score(score: Message, observation: Record) -> None:
    player, details = observation["player"], score.score_details
    units = _own_units(observation)
    rules = UNIT_RULES[units["type"][~units["is_hallucination"]]]
    score.score_type = score.Melee
    score.score = int(rules["value"].sum() + player["minerals"] + player["vespene"])
    details.total_value_units = rules["value"][~rules["is_structure"]].sum()
    details.total_value_structures = rules["value"][rules["is_structure"]].sum()
    details.collected_minerals = player["collected_minerals"]
    details.collected_vespene = player["collected_vespene"]
    details.spent_minerals = STARTING_MINERALS + player["collected_minerals"] - player["minerals"]
    details.spent_vespene = player["collected_vespene"] - player["vespene"]
    details.food_used.army, details.food_used.economy = player["supply_army"], player["supply_workers"]


def player_results(score: float) -> list[Message]:
    """`score` is the first side's, or NaN for a replay that was saved before the end."""
    return [
        api.PlayerResult(player_id=side + 1, result=_RESULTS.get(share, "Undecided"))
        for side, share in enumerate((score, 1 - score))
    ]
