import errno
import io

import pytest
from matplotlib.image import imread
from rich.console import Console

from league.errors import LeagueError
from league.files import atomic_path
from league.nash import Mixture
from league.payoff import Payoff
from league.plot import plot_payoff
from league.report import mixture_table, payoff_table


def printed(renderable):
    output = io.StringIO()
    Console(file=output, width=80, color_system=None).print(renderable)
    return output.getvalue()


def round_robin(count, games):
    names = [f"league_exploiter-{index:03d}" for index in range(count)]
    tally = {(winner, loser, 1): games for index, winner in enumerate(names) for loser in names[:index]}
    return Payoff.from_tally(names, tally)


def test_the_table_tells_unplayed_from_even_and_shows_names_as_typed():
    payoff = Payoff.from_tally(["[red]a", "[/b]", ":cat:"], {("[red]a", "[/b]", 0.5): 14})
    # Wilson's interval for 7 of 14 runs from 26.8% to 73.2%.
    assert [line.split() for line in printed(payoff_table(payoff)).splitlines()[:8]] == [
        ["Player", "1", "2", "3"],
        ["1", "[red]a", "-", "50", "?"],
        ["±23"],
        ["14"],
        ["2", "[/b]", "50", "-", "?"],
        ["±23"],
        ["14"],
        ["3", ":cat:", "?", "?", "-"],
    ]


@pytest.mark.parametrize(("count", "games", "blocks"), [(12, 400, 1), (12, 4000, 1), (20, 400, 2)])
def test_no_figure_is_cut_off_in_80_columns(count, games, blocks):
    words = printed(payoff_table(round_robin(count, games))).split()
    assert words.count(str(games)) == 2 * words.count("100") == count * (count - 1)
    assert words.count("Player") == blocks


def test_the_mixture_lists_only_used_players_largest_first():
    text = printed(mixture_table(Mixture({"unused": 0.0, "[/small]": 0.25, "large": 0.75}, 0.0)))
    assert [line.split()[:2] for line in text.splitlines()[1:3]] == [
        ["large", "75.0%"],
        ["[/small]", "25.0%"],
    ]
    assert "unused" not in text


def test_the_plot_takes_any_name_and_unplayed_pairs(tmp_path):
    plot_payoff(Payoff.from_tally(["$x^$", "b", "c"], {("b", "c", 1): 3}), tmp_path / "payoff.png")
    assert imread(tmp_path / "payoff.png").std() > 0
    assert [path.name for path in tmp_path.iterdir()] == ["payoff.png"]


def test_the_plot_refuses_an_unknown_format(tmp_path):
    with pytest.raises(LeagueError, match=r"\.png"):
        plot_payoff(round_robin(2, 1), tmp_path / "payoff.doc")


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt, KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), LeagueError)],
)
def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, failure, raised):
    path = tmp_path / "new folder" / "table.csv"
    with atomic_path(path) as temporary:
        temporary.write_text("old")
    with pytest.raises(raised), atomic_path(path) as temporary:
        temporary.write_text("half")
        raise failure
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_folder_is_never_replaced(tmp_path):
    with pytest.raises(LeagueError, match="folder"), atomic_path(tmp_path):
        pass
