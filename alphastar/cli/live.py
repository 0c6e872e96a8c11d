"""`play` and `export`."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from alphastar.cli.output import AsJson, emit
from alphastar.errors import UsageError, suggest

if TYPE_CHECKING:
    from alphastar.live.pilot import Pilot
    from alphastar.sc2.install import Install
    from alphastar.training.games.players import Player

_RACES = ("Protoss", "Terran", "Zerg", "Random")
_RESULTS = {"Win": "won", "Loss": "lost", "Tie": "drew", "Undecided": "left with no result"}


def _check_writable(replay: Path) -> None:
    """Before the game, and not once it has been played."""
    if replay.is_dir():
        raise UsageError(f"{replay} is a folder. Give --save-replay the name of a file.")
    try:
        replay.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=replay.parent).close()
    except OSError as error:
        raise UsageError(
            f"Cannot write {replay}: {error.strerror}. Give --save-replay another place."
        ) from error


def _draw_game(
    player: "Player", install: "Install", map_name: str | None, seed: int | None, temperature: float
) -> tuple["Pilot", str]:
    """The pilot and the map, drawn as for a game of `match`."""
    import numpy as np

    from alphastar.bots.catalogue import Bot
    from alphastar.game.masks import ALL_FUNCTIONS
    from alphastar.live.pilot import Pilot, agent_controller
    from alphastar.training.games.fixtures import Conditions, series
    from alphastar.training.games.players import TEACHER
    from alphastar.training.games.venue import Venue

    if not isinstance(player.members[0], Path | Bot):
        raise UsageError(f"{player.name} is Blizzard's AI. Play it from the game's own menu.")
    rng = np.random.default_rng(seed)
    (fixture,) = series(player, TEACHER, 1, Conditions.for_players([player], Venue(install), map_name), rng)
    member, goal = fixture.sides[0].member, fixture.sides[0].goal
    controller = (
        member.script.controller(1, ALL_FUNCTIONS, rng)
        if isinstance(member, Bot)
        else agent_controller(cast(Path, member), int(rng.integers(1 << 31)), temperature)
    )
    return Pilot(controller, player.race, goal), fixture.setup.map


def play(
    name: Annotated[str, typer.Argument(metavar="PLAYER", help="An agent file, RUN:NAME or bot:NAME.")],
    map_name: Annotated[str | None, typer.Option("--map", help="`alphastar doctor` lists the maps.")] = None,
    race: Annotated[str, typer.Option(help="Yours: Protoss, Terran, Zerg or Random.")] = "Protoss",
    host: Annotated[
        bool,
        typer.Option("--host", help="Wait for a bot that joins by the ladder's flags, not for a person."),
    ] = False,
    minutes: Annotated[
        float | None, typer.Option(min=0, max=360, help="The agent leaves after so long.")
    ] = None,
    save_replay: Annotated[Path | None, typer.Option(help="Save the game as this .SC2Replay file.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes the agent's build order.")] = None,
    temperature: Annotated[float, typer.Option(min=0.01, max=10, help="Of the agent's sampling.")] = 1.0,
    as_json: AsJson = False,
) -> None:
    """Play against an agent in the real game, in real time. It takes a retail client on Windows or macOS."""
    from alphastar.sc2.install import Install
    from alphastar.training.games.players import find_player

    if race.title() not in _RACES:
        raise UsageError(f"There is no race {race!r}.{suggest(race, _RACES)}")
    if save_replay:
        _check_writable(save_replay)
    player, install = find_player(name), Install.find()
    pilot, map_name = _draw_game(player, install, map_name, seed, temperature)

    from alphastar.game.rules import LOOPS_PER_SECOND
    from alphastar.live.client import Client
    from alphastar.live.exhibition import Exhibition, check_window
    from alphastar.sc2.process import EngineFault
    from alphastar.training.run.progress import Reporter

    if not host:
        check_window(install)
    time_limit_loops = None if minutes is None else round(minutes * 60 * LOOPS_PER_SECOND)
    game, say = Exhibition(install, map_name, time_limit_loops, save_replay), Reporter().say
    client = Client(pilot)
    say(f"Starting two copies of the game on {map_name}." + ("" if host else " Yours fills the screen."))
    try:
        if host:
            report = game.against_program(
                client, lambda invitation: say(f"Start the opponent with: {' '.join(invitation.to_flags())}")
            )
        else:
            report = game.against_person(client, race.title())
    except EngineFault as fault:
        raise UsageError(f"The game failed ({fault}). `alphastar doctor` checks the install.") from fault
    emit(
        as_json,
        {"player": name, "map": map_name, **asdict(report)},
        f"{name} {_RESULTS[report.result]} after {report.game_loops / LOOPS_PER_SECOND / 60:.1f} minutes.",
    )


def export(
    name: Annotated[str, typer.Argument(metavar="PLAYER", help="An agent file or RUN:NAME.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    ladder: Annotated[bool, typer.Option("--ladder", help="Write a zip for AI Arena.")] = False,
    bundle: Annotated[
        list[str] | None, typer.Option(help="Put this installed library in the zip too. May be repeated.")
    ] = None,
    half: Annotated[bool, typer.Option("--half", help="Halve the file, with 16-bit weights.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write an agent as one file, or as a bot for the AI Arena ladder."""
    from alphastar.live.launcher import HOST_LIBRARIES
    from alphastar.live.packing import write_ladder_zip
    from alphastar.model.agent import Agent
    from alphastar.training.games.players import find_player

    player, bundle = find_player(name), bundle or []
    shares = {
        one: share for one, share in zip(player.members, player.shares, strict=True) if isinstance(one, Path)
    }
    members = [path.stem for path in shares]
    if not shares:
        raise UsageError(f"{name} is a script, with no weights to export. Give an agent file or RUN:NAME.")
    if bundle and not ladder:
        raise UsageError("--bundle adds libraries to a ladder zip. Add --ladder.")
    if half and ladder:
        raise UsageError("--half is for one agent file. Export that first, and then make the zip from it.")
    if len(shares) > 1 and not ladder:
        raise UsageError(
            f"{name} is a mixture of {', '.join(members)}, and an agent file holds one agent. Export one of "
            "them, or add --ladder for a bot that draws one for each game."
        )
    lines = [f"Wrote {out}."]
    if ladder:
        write_ladder_zip(out, shares, bundle)
        needs = ", ".join(library for library in HOST_LIBRARIES if library not in bundle)
        lines.append(f"Enter it as a {player.race} bot of type python. Its host needs: {needs}.")
    else:
        agent = Agent.load(next(iter(shares)))
        (agent.halved() if half else agent).save(out)
    emit(as_json, {"file": str(out), "race": player.race, "members": members}, *lines)
