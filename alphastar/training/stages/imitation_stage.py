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
from alphastar.runtime import usable_cores
from alphastar.training.context import Context
from alphastar.training.run.roster import IMITATION, of_race


def _head_table(reports: dict[str, HeadReport], games: int) -> Table:
    table = Table("", *reports, title=f"On {games} held-back games", title_justify="left", box=None)
    table.add_row("loss", *(f"{report.loss:.3f}" for report in reports.values()))
    table.add_row("accuracy", *(f"{report.accuracy:.1%}" for report in reports.values()))
    return table


def imitate(context: Context, card: AgentCard, paths: Sequence[Path]) -> None:
    config, reporter, seed = context.config.imitation, context.reporter, context.config.seed
    name, held_back = (
        of_race(context.config, card.race, IMITATION),
        min(config.held_back_games, len(paths) // 2),
    )
    path = context.folder.checkpoint(name)
    start = Checkpoint.load(path) if path.is_file() else Checkpoint(Agent.untrained(card, seed), {})
    imitator = Imitator(
        start, paths[held_back:], config, seed, min(len(context.crew.workers), usable_cores())
    )
    logbook, frames_before = context.logbook(name, imitator.frames), imitator.frames
    saved_at = began = time.monotonic()
    milestones = [
        mark for mark in np.linspace(0, config.frames, config.evaluations + 1) if mark > imitator.frames
    ]
    with closing(imitator), reporter.task("Imitation", config.frames, imitator.frames) as advance:
        for milestone in milestones:
            while imitator.frames < milestone:
                if logbook.is_due:
                    logbook.write(imitator.frames)
                is_due = time.monotonic() - saved_at >= context.config.checkpoint_s
                checkpoint = imitator.checkpoint() if is_due else None
                logbook.add({"loss": (loss := imitator.update())})
                if checkpoint:  # Only now are its weights known to work.
                    checkpoint.save(path)
                    saved_at = time.monotonic()
                rate = (imitator.frames - frames_before) / (time.monotonic() - began)
                advance(imitator.frames, f"loss {loss:.2f}, {rate:,.0f} frames/s")
            reports = imitator.evaluate(paths[:held_back])
            for head, report in reports.items():
                logbook.add({f"{measure}/{head}": value for measure, value in vars(report).items()})
            logbook.write(imitator.frames)
            imitator.checkpoint().save(path)
            reporter.say(f"{name} has seen {imitator.frames:,} frames.")
            reporter.show(_head_table(reports, held_back))
        imitator.checkpoint().agent.revised(frames=0).save(context.folder.agent(name))
