"""Which replay each file of a dataset came from, so that decoding into it again loses and doubles nothing."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pydantic

from alphastar.errors import UsageError
from alphastar.learning.dataset import SUFFIX
from alphastar.training.datasets.decoding import Skipped, place_under
from replays import format as ours
from replays import sc2replay
from replays.files import write_atomically
from replays.folders import digest_of

NAME = "sources.json"


class _Sources(pydantic.BaseModel):
    version: Literal[1] = 1
    digests: dict[str, str] = pydantic.Field(default_factory=dict)
    """Each replay's SHA-256, by its place under the folder that it was decoded from."""


def claim_places(paths: Sequence[Path], folder: Path, out: Path) -> tuple[list[Path], list[Skipped]]:
    """The replays that may be decoded to their places under `out`, which are noted there, and the others."""
    known = {place: digest for place, digest in _read(out / NAME).items() if _is_decoded(out / place)}
    places, free, refused = {digest: place for place, digest in known.items()}, [], []
    for path in paths:
        suffix = sc2replay.SUFFIX if is_real(path) else ours.SUFFIX
        place = place_under(folder, path).with_suffix(suffix).as_posix()
        digest = digest_of(path)
        if digest and places.get(digest, place) != place:
            refused.append(Skipped(path, "in the dataset under another name", f"{path} is {places[digest]}."))
        elif digest and known.setdefault(place, digest) != digest:
            advice = (
                f"{path} is not the {place} that is there. Rename it, or decode into a subfolder of {out}."
            )
            refused.append(Skipped(path, "another game has its name in the dataset", advice))
        else:
            free.append(path)
    write_atomically(out / NAME, json.dumps(_Sources(digests=known).model_dump(), indent=1).encode())
    return free, refused


def is_real(path: Path) -> bool:
    """Whether it is for the game to decode. A served install saves our format under the real suffix."""
    return path.suffix.lower() == sc2replay.SUFFIX.lower()


def _is_decoded(place: Path) -> bool:
    sides = (".player1", ".player2") if is_real(place) else ("",)
    return any(place.with_suffix(side + SUFFIX).is_file() for side in sides)


def _read(path: Path) -> dict[str, str]:
    try:
        return _Sources(**json.loads(path.read_bytes())).digests if path.exists() else {}
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"{path} is damaged, or from a newer alphastar. Delete it to go on.") from error
