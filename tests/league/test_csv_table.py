import csv

import numpy as np
import pytest

from league.csv_table import read_csv, write_csv
from league.errors import LeagueError
from league.payoff import Payoff
from tests.damage import in_little_memory, mutations, rounds, survivors

WIN_RATE = [[0.5, 0.625, 0.1], [0.375, 0.5, np.nan], [0.9, np.nan, 0.5]]
CLEAN = "player,a,b,c\na,0.5,0.625,0.1\nb,0.375,0.5,\nc,0.9,,0.5\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_csv(tmp_path / "table.csv")

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param("\N{BYTE ORDER MARK}" + CLEAN.replace("\n", "\r\n"), id="windows"),
        pytest.param(CLEAN.replace(",", ";").replace(".", ","), id="decimal commas"),
        pytest.param("sep=;\n" + CLEAN.replace(",", ";"), id="separator line"),
        pytest.param(CLEAN.replace(",", "\t"), id="tabs"),
        pytest.param(CLEAN.replace(",", " , "), id="padded"),
        pytest.param("Win rates,,,\n\n" + CLEAN.replace("\n", ",,\n,,,\n"), id="title and blanks"),
        pytest.param(',a,b,c\na,50%,"62,5 %",10%\nb,37.5%,50%,n/a\nc,90%,-,50%', id="percent"),
        pytest.param(",a,b,c\nc,0.9,,0.5\na,0.5,0.625,0.1\nb,0.375,0.5", id="sorted rows"),
        pytest.param(",a,b,c\na,,.625,1E-01\nb\nc", id="one triangle"),
    ],
)
def test_a_spreadsheets_forms_all_read_the_same(read, text):
    players, win_rate = read(text)
    assert players == ("a", "b", "c")
    np.testing.assert_allclose(win_rate, WIN_RATE)


def test_rounding_to_whole_percents_is_no_contradiction(read):
    assert read(",a,b\na,,63%\nb,38%,")[1][0, 1] == 0.63


def test_an_accent_matches_in_either_unicode_form(read):
    assert read(",a,\u00e9\na,,1\ne\u0301,0,")[0] == ("a", "\u00e9")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.625", "62.5", "Cell C2 holds '62.5'"),
        ("0.625", "-0.25", "Cell C2 holds '-0.25'"),
        ("0.9", "#DIV/0!", "Cell B4 holds '#DIV/0!'"),
        ("0.375", "0.7", r"Cells C2 \(0.625\) and B3 \(0.7\)"),
        ("a,0.5", "a,0", "Cell B2 gives a player 0 against itself"),
        ("\nc,", "\nd,", "Cell A4 names 'd', who has no column"),
        ("\nc,", "\nC,", "Cell A4 names 'C'.*Did you mean 'c'"),
        ("\nc,", "\na,", "Cells A2 and A4 both name 'a'"),
        ("c,0.9,,0.5\n", "", "Cell D1 names 'c', who has no row"),
        ("0.625", "0,625", "Cell E1 is empty"),
        (CLEAN, "", "No table"),
    ],
)
def test_a_doubtful_table_is_refused_by_file_and_cell(read, old, new, cause):
    with pytest.raises(LeagueError, match=f"table.csv: {cause}"):
        read(CLEAN.replace(old, new))


def test_an_unreadable_file_is_refused_with_the_fix(read, tmp_path):
    with pytest.raises(LeagueError, match="Save it as 'CSV UTF-8'"):
        read(CLEAN, "utf-16")
    with pytest.raises(LeagueError, match=r"absent\.csv"):
        read_csv(tmp_path / "absent.csv")


def test_awkward_names_stay_text_and_everything_reads_back_exactly(tmp_path):
    names = ("=1+1", "+a", "-b", "@c", "'=1+1", "'d", 'e,"f";g', "player", "0.5", "한글")
    payoff = Payoff.from_tally(names, {("=1+1", "한글", 1): 1, ("=1+1", "한글", 0): 2})
    write_csv(payoff, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
    players, win_rate = read_csv(tmp_path / "table.csv")
    assert players == names
    np.testing.assert_array_equal(win_rate, payoff.win_rate)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("a," * 50_000 + "\nb" * 1000, id="wide"),
        pytest.param(",a" + "\nb,1" * 50_000, id="long"),
    ],
)
def test_a_table_past_the_limit_is_refused_in_little_memory(read, text):
    with in_little_memory(8), pytest.raises(LeagueError, match="the limit is 2,000 players"):
        read(text)


@rounds(400)
def test_a_damaged_table_is_refused_by_name_or_is_consistent(tmp_path, count):
    contents = mutations(CLEAN.encode(), count)
    for players, rates in survivors(tmp_path / "table.csv", contents, read_csv, LeagueError):
        assert rates.shape == (len(players), len(players))
        assert not ((rates < 0) | (rates > 1) | (abs(rates + rates.T - 1) > 0.011)).any()
