"""Payoff tables and mixtures for a terminal."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Column, Table
from rich.text import Text

from league.members import Member
from league.payoff import Payoff, Series
from league.results import EVEN

if TYPE_CHECKING:
    from league.nash import Mixture  # Printing a table should not load SciPy.
    from league.standings import Standings

_UNPLAYED_MARK = "?"
_SELF_MARK = "-"
_LEGEND = (
    "Each cell: the row player's win rate in % (draws count half), how far its 95% interval reaches, and "
    f"its games. Columns are numbered as the rows. {_UNPLAYED_MARK} marks a pair that has not played."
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
    """Win rates, intervals and game counts, in several blocks of columns if the terminal is too narrow."""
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
    if mixture.left_out:
        summary += f"\nLeft out, for pairs that have not played: {', '.join(mixture.left_out)}."
    return Group(table, Text(summary, style="dim"))


def standings_table(standings: "Standings") -> RenderableType:
    """One line for each player, the highest Elo first, and then the cycles and the forgetting."""
    table = Table(Column("Player", overflow="fold"), box=None, pad_edge=False)
    for heading in ("Elo", "\N{PLUS-MINUS SIGN}", "Nash share", "Against the mixture", "Games"):
        table.add_column(heading, justify="right")
    mixture = standings.mixture
    for name in standings.ranking:
        rating, value = standings.elo.get(name), mixture.nash_average.get(name)
        table.add_row(
            Text(name),
            *((f"{rating.elo:.0f}", f"{rating.margin:.0f}") if rating else (_UNPLAYED_MARK, "")),
            f"{mixture.weights[name]:.1%}" if name in mixture.weights else _UNPLAYED_MARK,
            _UNPLAYED_MARK if value is None else f"{(1 + value) / 2:.1%}",
            str(standings.games[name]),
        )
    cycles = standings.cycles
    lines = [f"Cycles of three players with win rates of {cycles.threshold:.0%} or more: {cycles.count:,}."]
    lines += [f"  {' > '.join((*cycle, cycle[0]))}" for cycle in cycles.strongest]
    lines += [
        f"Forgetting: {learner}'s lowest win rate against a past version averages {rate:.1%}."
        for learner, rate in standings.forgetting.items()
    ]
    return Group(table, Text(), Text("\n".join(lines)))


def lineage_table(members: Sequence[Member]) -> RenderableType:
    """Each frozen player in the order of joining, with the player that it was trained on from."""
    table = Table(box=None, pad_edge=False)
    for heading in ("Player", "From", "Steps", "Traits"):
        table.add_column(heading, overflow="fold", justify="right" if heading == "Steps" else "left")
    for member in members:
        traits = [f"{key} = {json.dumps(value)}" for key, value in member.traits.items()]
        notes = ", ".join(filter(None, (member.title, *traits)))
        table.add_row(Text(member.name), Text(member.source or ""), f"{member.steps:,}", Text(notes))
    return table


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
        reach = np.abs(self.payoff.interval - win_rate[..., None]).max(2)
        for row, name in enumerate(self.payoff.players):
            cells = [
                Text(_SELF_MARK, "dim")
                if row == column
                else _cell(win_rate[row, column], reach[row, column], games[row, column])
                for column in columns
            ]
            table.add_row(str(row + 1), Text(name), *cells)
        return table


def _cell(win_rate: float, reach: float, games: int) -> Text:
    if not games:
        return Text(_UNPLAYED_MARK, "dim")
    colour = "default" if abs(win_rate - EVEN) < _EVEN_MARGIN else "cyan" if win_rate > EVEN else "yellow"
    return Text.assemble(
        (f"{100 * win_rate:.0f}", f"bold {colour}"),
        (f"\n\N{PLUS-MINUS SIGN}{100 * reach:.0f}\n{games}", "dim"),
    )
