"""`maps list` and `maps import`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Column, Table

from alphastar.cli.output import AsJson, emit
from alphastar.errors import UsageError

if TYPE_CHECKING:
    from alphastar.sim.maps.captures import Capture
    from alphastar.sim.maps.real import RealMap

app = typer.Typer(help="The built-in engine's maps, and real terrain for it.", no_args_is_help=True)

_COLUMNS = ("name", "kind", "width", "height", "starts", "bases")


def _describe(name: str, real_map: "RealMap", path: Path) -> dict[str, Any]:
    figures = (name, "imported", *real_map.size, len(real_map.starts), len(real_map.bases))
    more = {"title": real_map.title, "digest": real_map.digest, "path": str(path)}
    return dict(zip(_COLUMNS, figures, strict=True)) | more


def _table(rows: list[dict[str, Any]]) -> Table:
    table = Table(Column("name", overflow="fold"), *_COLUMNS[1:], box=None)
    for row in rows:
        table.add_row(*(str(row[column] or "varies") for column in _COLUMNS))
    return table


@app.command("list")
def list_maps(as_json: AsJson = False) -> None:
    """List the maps that --map and game.maps take by name."""
    from alphastar.sim.maps.generated import MAP_SIZES, fixed_bases
    from alphastar.sim.maps.library import imported_maps, library_folder, read_map

    rows: list[dict[str, Any]] = [
        dict(zip(_COLUMNS, (name, "generated", *size, 2, fixed_bases(size)), strict=True))
        for name, size in MAP_SIZES.items()
    ]
    for name, path in imported_maps().items():
        try:
            rows.append(_describe(name, read_map(path), path))
        except UsageError as error:
            print(f"Skipped: {error}", file=sys.stderr)
    emit(as_json, rows, _table(rows), f"Imported maps are kept in {library_folder()}")


def _survey(capture: "Capture") -> "RealMap":
    real_map = capture.to_map()
    if unknown := ", ".join(f"{count} of type {name}" for name, count in capture.unknown.items()):
        print(f"{capture.source}: left out neutral units that the engine lacks: {unknown}", file=sys.stderr)
    return real_map


def _from_files(paths: list[Path]) -> Iterator[tuple[str, "RealMap"]]:
    from alphastar.sim.maps.captures import capture_files, capture_prefix, read_capture
    from alphastar.sim.maps.library import find_real_map

    prefixes: dict[Path, None] = {}
    for path in paths:
        if path.is_dir():
            found = filter(None, map(capture_prefix, sorted(path.glob("[!.]*.pb*"))))
            if not (inside := [prefix for prefix in found if {*capture_files(prefix)} - {"data"}]):
                raise UsageError(f"{path} holds no NAME.game_info.pb.gz with its NAME.observation.pb.gz.")
            prefixes |= dict.fromkeys(inside)
        elif prefix := capture_prefix(path):
            prefixes[prefix] = None
        elif real_map := find_real_map(str(path.absolute())):
            yield path.stem, real_map
        else:
            fault = "is neither a capture nor a map file" if path.exists() else "does not exist"
            raise UsageError(f"{path} {fault}. Give NAME.game_info.pb.gz, its folder, or a map's JSON.")
    for prefix in prefixes:
        yield prefix.name, _survey(read_capture(prefix))


def _from_install(names: list[str]) -> Iterator[tuple[str, "RealMap"]]:
    from alphastar.sc2.install import Install
    from alphastar.sc2.surveying import capture_map

    install = Install.find()
    for path in [install.find_map(name) for name in names]:  # A wrong name is refused before any launch.
        yield path.stem, _survey(capture_map(install, path.stem))


@app.command("import")
def import_maps(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Captures, folders of them, or map files.", show_default=False)
    ] = None,
    from_install: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Launch the game in SC2PATH and take this map.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="For a single map, in place of its file's.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite other terrain of that name.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make real terrain playable on the built-in engine, by its name. If one map is bad, none is imported."""
    from alphastar.sim.maps.library import name_for, place_for, write_map

    found = [*_from_files(paths or []), *(_from_install(from_install) if from_install else ())]
    if not found:
        raise UsageError("Give a capture's path, or --from-install NAME.")
    if name and len(found) > 1:
        raise UsageError(f"--name is for one map, and here are {len(found)}.")
    places = [(place_for(name or name_for(stem), real_map, replace), real_map) for stem, real_map in found]
    digests = {path.stem.lower(): real_map.digest for path, real_map in places}
    for path, real_map in places:
        if digests[path.stem.lower()] != real_map.digest:
            raise UsageError(f"Two different maps are named {path.stem}. Import one alone, with --name.")
    for path, real_map in places:
        write_map(path, real_map)
    rows = [_describe(path.stem, real_map, path) for path, real_map in dict(places).items()]
    emit(as_json, rows, _table(rows), f"To play on one: alphastar match A B --map {rows[0]['name']}")
