"""`train` and `imitate`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

import alphastar
from alphastar.cli.league_commands import payoff_view
from alphastar.cli.match import Ray
from alphastar.cli.output import AsJson, emit

Config = Annotated[
    str,
    typer.Argument(help="A preset (smoke, skirmish, demo, laptop, races, sc2, gpu, cluster) or a TOML file."),
]
Out = Annotated[Path, typer.Option(help="The run's folder. Give it again to resume.")]
Replays = Annotated[
    Path | None, typer.Option(help="Take the build orders from the .SC2Replay files in here.")
]
Engine = Annotated[str | None, typer.Option(help="sim, or sc2 for the real game.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")
]


def _overrides(overrides: list[str] | None, engine: str | None, ray: str | None) -> list[str]:
    flags = {"engine": engine, "workers.address": ray}
    return [*(overrides or []), *(f"{key}={json.dumps(value)}" for key, value in flags.items() if value)]


def _next_steps(out: Path, engine: str, race: str) -> str:
    def quoted(suffix: str) -> str:
        return shlex.quote(f"{out}{suffix}")

    where = "--games 400" if engine == "sim" else "--games 10 --engine sc2"
    return "\n".join(
        [
            f"Replays are in {out / 'replays'}. Try next:",
            f"  alphastar watch {quoted('')}",
            f"  alphastar dashboard {quoted('')}",
            f"  alphastar match {quoted(':main')} {quoted(':imitation')} {where}",
            f"  alphastar match {quoted(':nash')} bot:{race.lower()}-medium {where}",
            f"  alphastar league payoff {quoted('')}",
        ]
    )


def train(
    config: Config,
    out: Out,
    replays: Replays = None,
    engine: Engine = None,
    overrides: Overrides = None,
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Run it all: teachers' replays, imitation, the league and its Nash mixture."""
    from alphastar.training.run.config_files import load_config

    settings = load_config(config, _overrides(overrides, engine, ray))

    from alphastar.training.run.roster import MAIN, of_race
    from league.report import describe_series, mixture_table

    summary = alphastar.train(settings, out, replays=replays)
    races, lines = {}, []
    for race, headline in summary.headlines.items():
        races[race] = {
            "imitation_against_teachers": headline.imitation_against_teachers.to_json(),
            "main_against_imitation": headline.main_against_imitation.to_json(),
        }
        lines.append(describe_series(headline.imitation, "its teachers", headline.imitation_against_teachers))
        if headline.main_against_imitation.games:
            main = f"{of_race(settings, race, MAIN)} ({headline.final_main})"
            lines.append(describe_series(main, headline.imitation, headline.main_against_imitation))
    mixture = summary.standings.mixture
    data = races[settings.game.race] | {
        "races": races,
        "payoff": summary.payoff.to_json(),
        "nash": mixture.to_json(),
    }
    emit(
        as_json,
        data,
        "",
        payoff_view(summary.payoff),
        "",
        mixture_table(mixture),
        "",
        *lines,
        "",
        _next_steps(out, settings.engine, settings.game.race),
    )


def imitate(
    config: Config,
    out: Out,
    replays: Replays = None,
    engine: Engine = None,
    overrides: Overrides = None,
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Run the imitation stage alone. `train` can go on from it."""
    from alphastar.training.run.config_files import load_config

    settings = load_config(config, _overrides(overrides, engine, ray))
    records = alphastar.imitate(settings, out, replays=replays)
    races = {race: {"imitation_against_teachers": series.to_json()} for race, series in records.items()}
    emit(as_json, races[settings.game.race] | {"races": races}, f"The agent plays as {out}:imitation.")
