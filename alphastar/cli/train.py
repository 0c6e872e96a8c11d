"""`train` and `imitate`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from alphastar.cli.output import AsJson, emit

Config = Annotated[str, typer.Argument(help="A preset (smoke, demo, laptop, sc2) or a TOML file.")]
Out = Annotated[Path, typer.Option(help="The run's folder. Give it again to resume.")]
Replays = Annotated[
    Path | None, typer.Option(help="Take the build orders from the .SC2Replay files in here.")
]
Engine = Annotated[str | None, typer.Option(help="sim, or sc2 for the real game.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")
]


def _overrides(overrides: list[str] | None, engine: str | None) -> list[str]:
    return [*(overrides or []), *([f"engine={engine}"] if engine else [])]


def _next_steps(out: Path) -> str:
    def quoted(suffix: str) -> str:
        return shlex.quote(f"{out}{suffix}")

    return "\n".join(
        [
            f"Replays are in {out / 'replays'}. Try next:",
            f"  alphastar match {quoted(':main')} {quoted(':imitation')} --games 400",
            f"  alphastar match {quoted(':nash')} bot:protoss-rush --games 100 --save-replays games",
            f"  alphastar league payoff {quoted('')}",
            f"  alphastar replays info {quoted('/replays/matches')}",
            f"  tensorboard --logdir {quoted('/tensorboard')}",
        ]
    )


def train(
    config: Config,
    out: Out,
    replays: Replays = None,
    engine: Engine = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Run it all: teachers' replays, imitation, the league and its Nash mixture."""
    from alphastar.training.config import load_config

    settings = load_config(config, _overrides(overrides, engine))

    from alphastar.training.pipeline import run_training
    from alphastar.training.progress import Reporter
    from league.report import describe_series, mixture_table, payoff_table

    summary = run_training(settings, out, replays, Reporter())
    data = {
        "imitation_against_teachers": summary.imitation_against_teachers.to_json(),
        "main_against_imitation": summary.main_against_imitation.to_json(),
        "payoff": summary.payoff.to_json(),
        "nash": summary.mixture.to_json(),
    }
    emit(
        as_json,
        data,
        "",
        payoff_table(summary.payoff),
        "",
        mixture_table(summary.mixture),
        "",
        describe_series("imitation", "its teachers", summary.imitation_against_teachers),
        describe_series(f"main ({summary.final_main})", "imitation", summary.main_against_imitation),
        "",
        _next_steps(out),
    )


def imitate(
    config: Config,
    out: Out,
    replays: Replays = None,
    engine: Engine = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Run the imitation stage alone. `train` can go on from it."""
    from alphastar.training.config import load_config

    settings = load_config(config, _overrides(overrides, engine))

    from alphastar.training.pipeline import run_imitation
    from alphastar.training.progress import Reporter

    series = run_imitation(settings, out, replays, Reporter())
    emit(as_json, {"imitation_against_teachers": series.to_json()}, f"The agent plays as {out}:imitation.")
