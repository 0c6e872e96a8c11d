"""The engine's maps: generated ones, and real terrain that was imported."""

from alphastar.errors import UsageError, suggest
from alphastar.game.bitmap import MAX_MAP_SIDE
from alphastar.game.scenario import SCENARIOS, find_scenario
from alphastar.sim.maps.generated import MAP_SIZES, MIN_MAP_SIDE, generate, map_size
from alphastar.sim.maps.layout import BORDER, Layout, open_ground
from alphastar.sim.maps.library import find_real_map, imported_maps
from alphastar.sim.maps.real import RealMap

__all__ = ["BORDER", "Layout", "check_map", "find_layout", "find_terrain", "open_ground"]


def find_terrain(name: str) -> tuple[int, int] | RealMap:
    """A generated map's size, or else the real map with this name or path."""
    if found := map_size(name) or find_real_map(name):
        return found
    advice = suggest(name, imported_maps()) or " `alphastar maps import` adds a real map."
    raise UsageError(
        f"There is no map {name!r}. It is none of {', '.join(MAP_SIZES)}, "
        f"nor a size such as 72x64 with sides from {MIN_MAP_SIDE} to {MAX_MAP_SIDE}, "
        f"nor a scenario ({', '.join(SCENARIOS)} or a TOML file), nor an imported map.{advice}"
    )


def check_map(name: str) -> None:
    """Refuse a name that is neither a map nor a scenario."""
    if find_scenario(name) is None:
        find_terrain(name)


def find_layout(name: str, seed: int) -> Layout:
    terrain = find_terrain(name)
    return terrain.layout(seed) if isinstance(terrain, RealMap) else generate(terrain, seed)
