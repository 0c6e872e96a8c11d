"""Payoff tables and mixtures for a terminal."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from league.payoff import Payoff, Series
from league.results import EVEN

if TYPE_CHECKING:
    from league.nash import Mixture  # Printing a table should not load SciPy.

_UNPLAYED_MARK = "?"
_SELF_MARK = "-"
_LEGEND = (
    "Each cell: the row player's win rate in % (draws count half) above its games.\n"
    f"Columns are numbered as the rows. {_UNPLAYED_MARK} marks a pair that has not played."
)
# Win rates this near to even are left uncoloured.
_EVEN_MARGIN = 0.05
# Names wrap down to this width before columns move to a further block.
_MIN_NAME_WIDTH = 12
_BAR_WIDTH = 30


def describe_series(first: str, second: str, series: Series) -> str:
    low, high = series.interval
    return (
        f"{first} against {second}: {series.win_rate:.1%} (95% interval {low:.1%} to {high:.1%}); "
        f"{series.wins} wins, {series.draws} draws, {series.losses} losses."
    )


def payoff_table(payoff: Payoff) -> RenderableType:
    """Win rates over game counts, split into blocks of columns if the terminal is too narrow for all."""
    return _PayoffTable(payoff) if payoff.players else Text("The table has no players.")


def mixture_table(mixture: "Mixture") -> RenderableType:
    """The players that the mixture uses, largest share first, and its exploitability."""
    table = Table(box=None, pad_edge=False)
    table.add_column("Player", overflow="fold")
    table.add_column("Share", justify="right", no_wrap=True)
    table.add_column(style="blue", overflow="crop")
    used = {name: share for name, share in mixture.weights.items() if share > 0}
    for name, share in sorted(used.items(), key=lambda item: -item[1]):
        table.add_row(Text(name), f"{share:.1%}", "\N{FULL BLOCK}" * round(share * _BAR_WIDTH))
    summary = (
        f"The mixture uses {len(used)} of {len(mixture.weights)} players. "
        f"Exploitability: {mixture.exploitability:.4f}."
    )
    return Group(table, Text(summary, style="dim"))


@dataclass(frozen=True)
class _PayoffTable:
    """Lays itself out when printed, because only then is the terminal's width known."""

    payoff: Payoff

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        count = len(self.payoff.players)
        # Every width below includes the space that follows its column.
        cell_width = len(str(max(100, count, self.payoff.games.max()))) + 1
        free_width = options.max_width - len(str(count))
        longest_name = max(map(cell_len, ("Player", *self.payoff.players)))
        name_width = min(longest_name + 1, max(_MIN_NAME_WIDTH + 1, free_width - count * cell_width))
        block_size = max(1, (free_width - name_width) // cell_width)
        for start in range(0, count, block_size):
            yield self._block(range(start, min(start + block_size, count)), name_width, cell_width)
            yield Text()
        yield Text(_LEGEND, style="dim")

    def _block(self, columns: range, name_width: int, cell_width: int) -> Table:
        table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False)
        table.add_column(justify="right", style="bold")
        table.add_column("Player", width=name_width - 1, overflow="fold")
        for column in columns:
            table.add_column(str(column + 1), justify="right", width=cell_width - 1)
        win_rate, games = self.payoff.win_rate, self.payoff.games
        for row, name in enumerate(self.payoff.players):
            cells = [
                Text(_SELF_MARK, "dim") if row == column else _cell(win_rate[row, column], games[row, column])
                for column in columns
            ]
            table.add_row(str(row + 1), Text(name), *cells)
        return table


def _cell(win_rate: float, games: int) -> Text:
    if not games:
        return Text(_UNPLAYED_MARK, "dim")
    colour = "default" if abs(win_rate - EVEN) < _EVEN_MARGIN else "cyan" if win_rate > EVEN else "yellow"
    return Text.assemble((f"{100 * win_rate:.0f}", f"bold {colour}"), (f"\n{games}", "dim"))
