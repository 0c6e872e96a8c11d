"""Summarise a real .SC2Replay, with no game installed.

Every part read here is in Blizzard's self-describing encoding, whose field numbers hold across game
builds. So no table of protocols is needed, and a replay of a new build reads like any other.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from replays.errors import ReplayError
from replays.files import MIB, read_file
from replays.mpq import Mpq
from replays.summary import PlayerSummary, ReplaySummary, Result
from replays.tracker import Tracker, decoder_of

SUFFIX = ".SC2Replay"
MAGIC = b"MPQ\x1b"
MAX_BYTES = 64 * MIB

_SIGNATURE = b"StarCraft II replay"
_RESULTS: dict[int, Result] = {1: "Win", 2: "Loss", 3: "Tie"}
_METADATA_RACES = {"Prot": "Protoss", "Terr": "Terran", "Zerg": "Zerg"}
# sc2reader knows the Russian names only in the singular, and recent clients store the plural.
_RUSSIAN_RACES = {"Протоссы": "Protoss", "Терраны": "Terran", "Зерги": "Zerg"}


def read_sc2replay(path: str | Path) -> ReplaySummary:
    """What the file says about its game. Whatever it does not hold is named in `lacks`."""
    with open_sc2replay(Path(path)) as (archive, header):
        return _summarise(archive, header)


@contextmanager
def open_sc2replay(path: Path) -> Iterator[tuple[Mpq, dict[int, Any]]]:
    """The archive and its header. Whatever goes wrong in reading them becomes a ReplayError."""
    content = read_file(path, MAX_BYTES)
    if not content.startswith(MAGIC):
        raise ReplayError(f"{path} is not a StarCraft II replay: it does not start as one.")
    try:
        archive = Mpq(path, content, MAX_BYTES)
        header = decoder_of(archive.header["user_data_header"]["content"]).read_struct()
        if not header[0].startswith(_SIGNATURE):
            raise ReplayError(f"{path} is not a StarCraft II replay: it is from another Blizzard game.")
        yield archive, header
    except ReplayError:
        raise
    # mpyq and sc2reader have no error type: bad bytes surface as whatever their parsing trips over.
    except Exception as error:
        raise ReplayError(f"{path} is truncated or damaged ({type(error).__name__}: {error}).") from error


def _summarise(archive: Mpq, header: dict[int, Any]) -> ReplaySummary:
    # A replay that was stripped down for a dataset may keep only the backup.
    details_bytes = archive.read_file("replay.details") or archive.read_file("replay.details.backup")
    details = decoder_of(details_bytes).read_struct()
    metadata = json.loads(archive.read_file("replay.gamemetadata.json") or "{}")
    players = _players(details[0] or [], metadata.get("Players", []))
    events = archive.read_file("replay.tracker.events")

    lacks = []
    if not events:
        lacks.append("The file has no tracker events, so it gives no build orders, units or economy.")
    if len(players) != 2:
        lacks.append(
            f"The game is not a 1v1 (its player count is {len(players)}), "
            "so no build orders, units or economy are read."
        )
    elif events:
        tracker = Tracker(events)
        players = [tracker.complete(player, number) for number, player in enumerate(players, 1)]
        if tracker.may_count_hallucinations:
            lacks.append("The file is too old to mark hallucinations, so any count as real units.")
    if undecided := [str(number) for number, player in enumerate(players, 1) if player.result is None]:
        lacks.append(f"The file has no result for player {', '.join(undecided)}.")
    if unknown_races := {player.race for player in players} - set(_METADATA_RACES.values()):
        lacks.append(f"The file has no English name for the race {', '.join(sorted(unknown_races))}.")

    major_minor_patch_build = (header[1][number] for number in (1, 2, 3, 4))
    return ReplaySummary(
        version=metadata.get("GameVersion") or ".".join(map(str, major_minor_patch_build)),
        map=details[1].decode(),
        game_loops=int(header[3]),
        players=tuple(players),
        lacks=tuple(lacks),
        base_build=int(header[1][5]),
        data_version=metadata.get("DataVersion"),
    )


def _players(details: list[dict[int, Any]], metadata: list[dict[str, Any]]) -> list[PlayerSummary]:
    from sc2reader.constants import LOCALIZED_RACES

    # Old replays have no metadata, and in Archon mode it lists teams, which cannot be matched to people.
    if len(metadata) != len(details):
        metadata = [{}] * len(details)
    players = []
    for fields, extra in zip(details, metadata, strict=True):
        stored_race, result = fields[2].decode(), _RESULTS.get(fields[8])
        translated_race = (LOCALIZED_RACES | _RUSSIAN_RACES).get(stored_race, stored_race)
        race = _METADATA_RACES.get(extra.get("AssignedRace", ""), translated_race)
        players.append(PlayerSummary(race, result, mmr=extra.get("MMR")))
    return players
