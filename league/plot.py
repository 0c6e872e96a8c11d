"""The payoff table as a heat map."""

import math
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from league.errors import LeagueError
from league.files import atomic_path
from league.payoff import Payoff
from league.results import EVEN

_SUFFIXES = (".png", ".svg", ".pdf")
_UNPLAYED_COLOUR = "#9e9e9e"
_MAX_ANNOTATED_PLAYERS = 20
_MAX_LABELS = 50
# Further than this from even, a cell is too dark for black text.
_DARK_MARGIN = 0.3


def plot_payoff(payoff: Payoff, path: str | Path) -> None:
    """Save the win rates as a PNG, SVG or PDF file, as the suffix of `path` says."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise LeagueError(
            f"Cannot tell an image format from {path}. End it in one of {', '.join(_SUFFIXES)}."
        )
    if not payoff.players:
        raise LeagueError("The table has no players to plot. Give at least one.")
    figure = _heat_map(payoff)
    with atomic_path(path) as temporary:
        figure.savefig(temporary, dpi=130, bbox_inches="tight")


def _heat_map(payoff: Payoff) -> Figure:
    count = len(payoff.players)
    side_inches = float(np.clip(0.5 * count, 4, 11))
    figure = Figure(figsize=(side_inches, side_inches))
    axes = figure.add_subplot()
    # ColorBrewer's red to blue is safe for the common kinds of colour blindness.
    colours = colormaps["RdBu"].with_extremes(bad=_UNPLAYED_COLOUR)
    image = axes.imshow(payoff.win_rate, cmap=colours, vmin=0, vmax=1, interpolation="nearest")
    figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), format=PercentFormatter(xmax=1))
    axes.set_title("Win rate of row against column", loc="left")

    ticks = range(0, count, math.ceil(count / _MAX_LABELS))
    names = [payoff.players[tick] for tick in ticks]
    axes.set_xticks(ticks, names, parse_math=False, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(ticks, names, parse_math=False)
    if count <= _MAX_ANNOTATED_PLAYERS:
        _annotate(axes, payoff)
    if np.isnan(payoff.win_rate).any():
        key = Patch(color=_UNPLAYED_COLOUR, label="not played")
        axes.legend(handles=[key], loc="lower left", bbox_to_anchor=(0.9, 1), frameon=False)
    return figure


def _annotate(axes: Axes, payoff: Payoff) -> None:
    win_rate = payoff.win_rate
    for row, column in np.argwhere(payoff.games > 0):
        rate, games = win_rate[row, column], payoff.games[row, column]
        colour = "white" if abs(rate - EVEN) > _DARK_MARGIN else "black"
        axes.text(column, row, f"{rate:.0%}", ha="center", va="bottom", color=colour, fontsize=8)
        axes.text(column, row + 0.08, f"n={games}", ha="center", va="top", color=colour, fontsize=5.5)
