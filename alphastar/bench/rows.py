"""What can be measured. Each row gets a fresh process, so that none inherits another's heap or precision."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from alphastar.errors import UsageError, suggest

_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
_FP32 = {"ALPHASTAR_PRECISION": "fp32"}


@dataclass(frozen=True)
class Row:
    work: str
    function: str
    """In this package. It returns figures by their keys."""
    is_network: bool = False
    is_on_one_core: bool = True


ROWS = {
    "fight": Row("27 against 30 Marines", "fight:measure"),
    "game": Row("whole bot games on small and medium maps", "games:measure"),
    "ladder": Row("a ladder-size map with both sides near 200 supply", "ladder:measure"),
    "sc2": Row("reading the real game's observations", "reading:measure"),
    "envs": Row("the Gymnasium and PettingZoo environments", "envs:measure"),
    "large": Row("the network at DI-star's sizes", "network:measure_large", is_network=True),
    "mini": Row("the network at mini-AlphaStar's sizes", "network:measure_mini", is_network=True),
    "imitation": Row("the laptop preset's imitation", "training:measure_imitation", is_on_one_core=False),
    "league": Row("the laptop preset's imitation and league", "training:measure_both", is_on_one_core=False),
}


def choose(names: Sequence[str]) -> list[str]:
    """These rows or else all, but for imitation beside the league, which begins with it."""
    for name in names:
        if name not in ROWS:
            raise UsageError(f"There is no row {name!r}.{suggest(name, ROWS)}")
    chosen = [name for name in ROWS if name in names or not names]
    return [name for name in chosen if not (name == "imitation" and "league" in chosen)]


def _in_new_process(name: str, variables: dict[str, str]) -> dict[str, float]:
    command = [sys.executable, "-P", "-m", "alphastar.bench", name]
    finished = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | variables)
    if finished.returncode:
        raise UsageError(f"The row {name} ended with status {finished.returncode} and gave no figure.")
    return json.loads(finished.stdout.splitlines()[-1])


def measure(name: str) -> dict[str, float]:
    """A network is measured at the default precision and again in fp32."""
    row = ROWS[name]
    variables = _ONE_CORE if row.is_on_one_core else {}
    figures = _in_new_process(name, variables)
    if row.is_network:
        for key, figure in _in_new_process(name, variables | _FP32).items():
            figures[key.replace("_per_s", "_fp32_per_s").replace("_gb", "_fp32_gb")] = figure
    return figures
