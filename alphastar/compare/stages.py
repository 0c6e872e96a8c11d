"""The training that a study needs, each on one core: imitation, a variant's league, a best response."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from alphastar.compare.meter import metered, seconds_in
from alphastar.training.games.goals import goals_of_race
from alphastar.training.games.players import Player
from alphastar.training.pipeline import open_run
from alphastar.training.run.config import RunConfig
from alphastar.training.run.progress import Reporter
from alphastar.training.run.roster import IMITATION, of_race
from alphastar.training.run.run_folder import Manifest, RunFolder
from alphastar.training.stages.evaluation_stage import Referee
from alphastar.training.stages.league_stage import Coordinator
from league.files import atomic_path


def silent() -> Reporter:
    reporter = Reporter()
    reporter.console.quiet = True
    return reporter


def imitate(config: RunConfig, folder: Path) -> dict[str, Any]:
    """Leaves each race's first agent, and none of the bulky data behind it."""
    with open_run(config, folder, None, silent()) as context:
        for bulk in (context.folder.dataset, context.folder.replays("teachers")):
            shutil.rmtree(bulk, ignore_errors=True)
    return {}


def train(
    config: RunConfig,
    shared: Manifest,
    has_table: bool,
    folder: Path,
    starts: Sequence[Player],
    guests: Sequence[Player],
) -> dict[str, Any]:
    """The league stage, from the first agents of the run that `shared` describes."""
    _begin(config, shared, RunFolder(folder), {start.race: start for start in starts})
    ledger = folder / ".league-cpu"
    with open_run(config, folder, None, silent(), guests) as context:
        with metered(ledger):
            coordinator = Coordinator(context, {guest.name: guest for guest in guests})
            coordinator.run()
        if has_table:
            Referee(context, coordinator.league).finish()
        frames = sum(member.steps for member in context.store.members() if not member.frozen)
    return {"frames": frames, "league_cpu_s": seconds_in(ledger)}


def _begin(config: RunConfig, shared: Manifest, run: RunFolder, starts: Mapping[str, Player]) -> None:
    """Make the folder what it would be had this run done its own imitation."""
    goals = tuple(goal for race in config.races for goal in goals_of_race(shared.goals, race))
    with run.claim(Manifest(config=config, context=shared.context, goals=goals)):
        for race in config.races:
            if not (path := run.agent(of_race(config, race, IMITATION))).is_file():
                with atomic_path(path) as temporary:
                    shutil.copyfile(str(starts[race].members[0]), temporary)
