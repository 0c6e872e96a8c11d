"""`fidelity`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from alphastar.cli.output import AsJson, emit
from alphastar.errors import UsageError

if TYPE_CHECKING:
    from alphastar.fidelity.verdict import Verdict


def fidelity(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of human .SC2Replay files.")],
    mining_rate: Annotated[
        float, typer.Option(help="Scale the engine's mining, to see that a false engine fails.")
    ] = 1.0,
    as_json: AsJson = False,
) -> None:
    """Play humans' first four minutes in the built-in engine. Exits with 1 if it is not true to them."""
    from alphastar.fidelity.trials import try_replays
    from alphastar.fidelity.verdict import judge
    from alphastar.sim.roster import RULES_HASH
    from replays.info import find_replays
    from replays.sc2replay import SUFFIX

    if not 0 <= mining_rate <= 10:
        raise UsageError(f"--mining-rate is {mining_rate}. Give a factor from 0 to 10, such as 0.85.")
    paths = find_replays(folder, SUFFIX)
    if not paths:
        raise UsageError(f"{folder} holds no {SUFFIX} files.")
    trials, skipped = try_replays(paths, mining_rate)
    reasons = "; ".join(f"{reason} ({len(files)})" for reason, files in skipped.items())
    if not trials:
        raise UsageError(f"No replay in {folder} can be played: {reasons}. Give 1v1 games between humans.")
    verdict, played = judge(trials), len({trial.file for trial in trials})
    report = {
        **asdict(verdict.overall),
        "races": {race: asdict(figures) for race, figures in verdict.races.items()},
        "passed": verdict.passed,
        "bounds": verdict.bounds,
        "replays": played,
        "skipped": skipped,
        "rules_hash": RULES_HASH,
        "mining_rate": mining_rate,
        "trials": [{**asdict(trial), "error": trial.error} for trial in trials],
    }
    count = f"Played {played} of {len(paths)} replays." + (f" Skipped: {reasons}." if skipped else "")
    emit(as_json, report, _table(verdict), count, *_bounds(verdict))
    raise typer.Exit(0 if verdict.passed else 1)


def _table(verdict: "Verdict") -> Table:
    table = Table("", box=None)
    for heading in ("Players", "Income error", "Baseline", "Bias", "Buildings", "Lag, p90"):
        table.add_column(heading, justify="right")
    for name, figures in (*verdict.races.items(), ("All", verdict.overall)):
        errors = f"{figures.income_error:.1%}", f"{figures.baseline_error:.1%}", f"{figures.bias:+.1%}"
        table.add_row(
            name, str(figures.players), *errors, str(figures.buildings), f"{figures.building_lag_p90_s:.1f} s"
        )
    return table


def _bounds(verdict: "Verdict") -> list[str]:
    from alphastar.fidelity.verdict import MOST_BIAS, MOST_ERROR_SHARE, MOST_LAG_S

    wordings = {
        "income_error": f"the income error is at most {MOST_ERROR_SHARE:.0%} of the baseline's",
        "bias": f"each race's bias is within {MOST_BIAS:.0%}",
        "building_lag": f"nine buildings in ten start within {MOST_LAG_S:g} s of the human's",
    }
    return [f"{'Met' if is_met else 'Not met'}: {wordings[name]}." for name, is_met in verdict.bounds.items()]
