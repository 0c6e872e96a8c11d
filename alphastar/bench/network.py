"""Acting and training at a peer's sizes. Every frame attacks a point, the costliest kind of action."""

import resource
import sys

import numpy as np
import torch

from alphastar.bench.peers import DI_STAR, MINI_ALPHASTAR, UNITS_IN_VIEW, Peer
from alphastar.bench.timing import median_rate
from alphastar.bots.catalogue import teachers_own_goals
from alphastar.game.action import ACTION
from alphastar.game.controller import SEAT
from alphastar.game.engine import GameSetup
from alphastar.game.observation import NOT_CLOAKED, UNIT, Alliance, Display
from alphastar.game.vocabulary import FUNCTIONS, UNITS
from alphastar.learning.imitation import imitation_loss
from alphastar.learning.streams import Windows
from alphastar.model.actor import Actor
from alphastar.model.agent import Agent
from alphastar.model.card import AgentCard
from alphastar.model.features import featurise
from alphastar.sim.engine import Sim

_FUNCTION = "Attack_pt"
_TYPES = [UNITS[name] for name in ("Zealot", "Stalker", "Adept", "Immortal", "Colossus", "VoidRay")]
_SEQUENCES, _SEQUENCE_LENGTH, _SELECTED = 2, 16, 8
_FRAMES = _SEQUENCES * _SEQUENCE_LENGTH
_RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def _views(peer: Peer, own: int) -> tuple[Sim, np.ndarray]:
    """An engine whose sides each see their own map with 150 army units strewn over it, and their seats."""
    sim, rng = Sim(_FRAMES // 2), np.random.default_rng(0)
    for game in range(_FRAMES // 2):
        sim.start(game, GameSetup(game, peer.map, 1))
    sim.run()
    units, game_map = np.zeros((_FRAMES, UNITS_IN_VIEW), UNIT), sim.observations["map"][0]
    units["type"], units["health"] = rng.choice(_TYPES, units.shape), rng.uniform(1, 100, units.shape)
    units["x"], units["y"] = (rng.uniform(2, game_map[side] - 2, units.shape) for side in ("width", "height"))
    units["alliance"] = np.where(np.arange(UNITS_IN_VIEW) < own, Alliance.SELF, Alliance.ENEMY)
    units["display"], units["cloak"] = Display.VISIBLE, NOT_CLOAKED
    units["health_max"], units["build_progress"] = 100, 1
    sim.observations["units"][:, :UNITS_IN_VIEW], sim.observations["unit_count"] = units, UNITS_IN_VIEW
    seats = np.zeros(_FRAMES, SEAT)
    seats["goal"] = teachers_own_goals("Protoss")[0].to_record()
    return sim, seats


def _agent(peer: Peer) -> Agent:
    card = AgentCard(
        race="Protoss",
        model=peer.model,
        functions=(_FUNCTION,),
        goals=teachers_own_goals("Protoss"),
        engine=Sim.name,
        rules_hash=Sim.rules_hash,
        maps=(peer.map,),
        time_limit_loops=1,
    )
    return Agent.untrained(card, 0)


class Acting:
    """As in a league: featurising, sampling, and the log-probabilities that a learner needs."""

    def __init__(self, peer: Peer, batch: int) -> None:
        self._sim, self._seats = _views(peer, peer.selectable)
        sides = len(self._sim.observations)
        self._actor = Actor(_agent(peer), sides, Sim.supported, 0, on_step=lambda _: None)
        self._sides = np.arange(batch)

    def decide(self) -> np.ndarray:
        return self._actor.decide(self._sim.observations, self._seats, self._sides).actions

    def run(self) -> int:
        return len(self.decide())


class Training:
    """Forward, imitation's loss and backward."""

    def __init__(self, peer: Peer) -> None:
        (sim, seats), sides = _views(peer, UNITS_IN_VIEW), np.arange(_FRAMES)
        actions, units = np.zeros(_FRAMES, ACTION), sim.observations["units"][:, UNITS_IN_VIEW - 1]
        actions["function"], actions["x"], actions["y"] = FUNCTIONS[_FUNCTION], units["x"], units["y"]
        actions["count"], actions["selected"][:, :_SELECTED] = _SELECTED, np.arange(_SELECTED)
        self.network = _agent(peer).network()
        self.batch = Windows(
            features=featurise(sim.observations, seats, sides, sim.supported, peer.model, sides ^ 1),
            actions=actions,
            is_label=np.ones(_FRAMES, bool),
            returns=np.ones(_FRAMES, np.float32),
            lengths=np.full(_SEQUENCES, _SEQUENCE_LENGTH),
            is_first=np.ones(_SEQUENCES, bool),
        )

    def run(self) -> int:
        network, batch = self.network, self.batch
        network.zero_grad()
        output = network(batch.features, batch.lengths, network.core.initial_state(_SEQUENCES), batch.actions)
        policy_loss, value_loss = imitation_loss(network, batch, output)
        (policy_loss + value_loss).backward()
        return _FRAMES


def _measure(name: str, peer: Peer) -> dict[str, float]:
    torch.set_num_threads(1)
    return {
        f"{name}_act_batch1_per_s": median_rate(Acting(peer, 1).run),
        f"{name}_act_per_s": median_rate(Acting(peer, 16).run),
        f"{name}_train_per_s": median_rate(Training(peer).run),
        f"{name}_peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT_BYTES / 1e9,
    }


def measure_large() -> dict[str, float]:
    return _measure("large", DI_STAR)


def measure_mini() -> dict[str, float]:
    return _measure("mini", MINI_ALPHASTAR)
