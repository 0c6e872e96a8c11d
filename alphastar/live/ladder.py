"""The program inside a ladder zip."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from alphastar.game.statistic import Statistic
from alphastar.live.client import Client
from alphastar.live.connection import connected
from alphastar.live.contract import Invitation
from alphastar.live.pilot import Pilot, agent_controller
from alphastar.model.card import read_card
from alphastar.sc2.process import EngineFault

SHARES_FILE = "agents/shares.json"

_REHEARSAL_WAIT_S = 10.0
"""Enough to load compiled kernels. To compile them before joining would outlast the opponent's wait."""

_log = logging.getLogger(__name__)


def _draw_pilot(root: Path, rng: np.random.Generator) -> Pilot:
    shares: dict[str, float] = json.loads((root / SHARES_FILE).read_text(encoding="utf-8"))
    name = rng.choice(list(shares), p=list(shares.values()))
    card = read_card(root / name)
    goal = card.own_goal or Statistic()
    _log.info("Playing %s with the build order: %s", name, ", ".join(goal.order) or "none")
    return Pilot(agent_controller(root / name, int(rng.integers(1 << 31))), card.race, goal)


def main(root: Path, flags: Sequence[str]) -> int:
    """Play one game, and print its report as JSON. `root` is the unzipped folder. Returns the exit status."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    invitation = Invitation.from_flags(flags)
    client = Client(_draw_pilot(root, np.random.default_rng()))
    client.await_rehearsal(_REHEARSAL_WAIT_S)
    try:
        with connected(invitation.host, invitation.game_port, invitation.realtime) as connection:
            report = client.play(connection, invitation)
    except EngineFault as fault:
        _log.error("The game stopped with no result, as it does at a ladder's time limit (%s).", fault)
        return 1
    print(json.dumps(asdict(report)))
    return 0
