"""A side's resources, supply, score and result."""

import numpy as np

from alphastar.game.jit import Record
from alphastar.game.observation import Alliance
from alphastar.game.rules import UNIT_RULES, Kind
from alphastar.sc2.ids import Message
from alphastar.sc2.protocol import messages
from alphastar.sim.roster import STARTING_MINERALS

_RESULTS = {1.0: "Victory", 0.5: "Tie", 0.0: "Defeat"}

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
    common.idle_worker_count = np.count_nonzero((kinds == Kind.WORKER) & (units["order_count"] == 0))
    common.army_count, common.warp_gate_count = np.count_nonzero(kinds == Kind.ARMY), 0


def write_score(score: Message, observation: Record) -> None:
    player, details = observation["player"], score.score_details
    rules = UNIT_RULES[_own_units(observation)["type"]]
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
