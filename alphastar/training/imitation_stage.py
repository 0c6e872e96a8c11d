"""Stage two: a network learns to play as the teachers do."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from rich.table import Table

from alphastar.learning.imitation import HeadReport, Imitator
from alphastar.learning.optimiser import Checkpoint
from alphastar.model.agent import Agent
from alphastar.model.card import AgentCard
from alphastar.training.context import Context
from alphastar.training.run_folder import IMITATION


def _starting_point(context: Context, card: AgentCard) -> Checkpoint:
    path = context.folder.checkpoint(IMITATION)
    return (
        Checkpoint.load(path)
        if path.is_file()
        else Checkpoint(Agent.untrained(card, context.config.seed), {})
    )


def _head_table(reports: dict[str, HeadReport], games: int) -> Table:
    table = Table("", *reports, title=f"On {games} held-back games", title_justify="left", box=None)
    table.add_row("loss", *(f"{report.loss:.3f}" for report in reports.values()))
    table.add_row("accuracy", *(f"{report.accuracy:.1%}" for report in reports.values()))
    return table


def imitate(context: Context, card: AgentCard, paths: Sequence[Path]) -> None:
    config, reporter = context.config.imitation, context.reporter
    held_back = min(config.held_back_games, len(paths) // 2)
    imitator = Imitator(
        _starting_point(context, card),
        paths[held_back:],
        config,
        context.config.seed,
        len(context.crew.workers),
    )
    began, frames_before = time.monotonic(), imitator.frames
    milestones = [
        mark for mark in np.linspace(0, config.frames, config.evaluations + 1) if mark > imitator.frames
    ]
    with closing(imitator), reporter.task("Imitation", config.frames, imitator.frames) as advance:
        for milestone in milestones:
            while imitator.frames < milestone:
                loss = imitator.update()
                context.log(IMITATION, {"loss": loss}, imitator.frames)
                rate = (imitator.frames - frames_before) / (time.monotonic() - began)
                advance(imitator.frames, f"loss {loss:.2f}, {rate:,.0f} frames/s")
            reports = imitator.evaluate(paths[:held_back])
            for head, report in reports.items():
                context.log(
                    IMITATION,
                    {f"{name}/{head}": value for name, value in vars(report).items()},
                    imitator.frames,
                )
            imitator.checkpoint().save(context.folder.checkpoint(IMITATION))
            reporter.say(f"Imitation has seen {imitator.frames:,} frames.")
            reporter.show(_head_table(reports, held_back))
        imitator.checkpoint().agent.revised(frames=0).save(context.folder.agent(IMITATION))
