import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from league.errors import LeagueError
from league.members import Member, Role
from league.payoff import Series
from league.store import GameResult, ResultStore
from tests.damage import mutations, rounds, survivors

WIN = GameResult("a", "b", 1, seed=0, length=10)
LOSS = GameResult("a", "b", 0, seed=1, length=10)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run #1?" / "league.sqlite"


def run_python(code, path):
    header = "import os, sys; from league.store import *; path = sys.argv[1]\n"
    return subprocess.run([sys.executable, "-c", header + code, path], capture_output=True, text=True).stdout


def test_results_come_back_whole_from_a_single_file(path):
    numpy_game = GameResult(
        "b", "a", np.float32(0.5), np.uint64(2**64 - 1), np.int32(7), np.True_, ({"rock": np.int64(3)}, {})
    )
    with ResultStore(path) as store:
        store.record([WIN, numpy_game, GameResult("a", "a", 1, 2, 3)])
    with ResultStore.open(path) as store:
        assert store.results()[:2] == [WIN, GameResult("b", "a", 0.5, 2**64 - 1, 7, True, ({"rock": 3}, {}))]
        assert (store.series("b", "a"), store.game_count()) == (Series(0, 1, 1), 3)
        assert store.payoff("ab").to_json()["games"] == [[0, 2], [2, 0]]
        assert store.payoff("ab").win_rate[0, 1] == 0.75
    assert list(path.parent.iterdir()) == [path]


def test_contexts_never_pool_and_a_reader_gets_the_latest_played(path):
    old, new = {"engine": "sim", "rules": "1"}, {"engine": "sim", "rules": "2"}
    for context, games in [(old, [WIN]), (new, [LOSS]), (dict(reversed(old.items())), [WIN]), ({}, [])]:
        with ResultStore(path, context) as store:
            store.record(games)
    with ResultStore.open(path) as latest, ResultStore.open(path, new) as chosen:
        assert (latest.context, latest.payoff("ab").wins.tolist()) == (old, [[0, 2], [0, 0]])
        assert (chosen.context, chosen.payoff("ab").wins.tolist()) == (new, [[0, 0], [1, 0]])
    with pytest.raises(LeagueError, match="holds nothing under"):
        ResultStore.open(path, {"engine": "other"})


def test_a_batch_that_fails_midway_leaves_nothing(path):
    with ResultStore(path) as store:
        with pytest.raises(LeagueError):
            store.record(GameResult("a", "b", score, 0, 1) for score in (1, 7))
        store.record([LOSS])
        with pytest.raises(KeyboardInterrupt), store.transaction():
            store.save_member(Member("a", Role.MAIN))
            raise KeyboardInterrupt
        assert (store.results(), store.series("a", "b"), store.members()) == ([LOSS], Series(0, 0, 1), [])


def test_measurements_past_a_checkpoint_can_be_taken_back(path):
    with ResultStore(path) as store:
        for subject, steps in (("a", 10), ("a", 20), ("b", 30)):
            store.measure(subject, steps, {"loss": 1 / steps})
        store.forget_measurements("a", 10)
        assert [one[1:] for one in store.measurements("a")] == [(10, {"loss": 0.1})]
        assert len(store.measurements("b")) == 1


def test_damage_deep_in_the_file_stops_a_writer_before_it_writes(path):
    with ResultStore(path) as store:
        store.record([WIN] * 2000)
    content = path.read_bytes()
    path.write_bytes(damaged := content[:-8192] + bytes(4096) + content[-4096:])
    with pytest.raises(LeagueError, match="damaged"):
        ResultStore(path)
    assert path.read_bytes() == damaged


def test_another_process_reads_finished_batches_during_a_write(path):
    with ResultStore(path) as store:
        store.record([WIN])
        with store.transaction():
            store.record([LOSS])
            assert run_python("print(len(ResultStore.open(path).results()))", path) == "1\n"


def test_a_writer_that_dies_loses_only_its_unfinished_batch(path):
    run_python(
        f"store = ResultStore(path); store.record([{WIN}])\n"
        f"with store.transaction(): store.record([{LOSS}]); os._exit(1)",
        path,
    )
    with ResultStore.open(path) as reader, ResultStore(path) as writer:
        assert reader.results() == writer.results() == [WIN]


def test_a_reader_neither_creates_nor_writes(path):
    with pytest.raises(LeagueError, match="no result store"):
        ResultStore.open(path)
    assert not path.parent.exists()
    ResultStore(path).close()
    with ResultStore.open(path) as store, pytest.raises(LeagueError, match="read-only"):
        store.record([WIN])


def edit(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)


@pytest.mark.parametrize("opener", [ResultStore, ResultStore.open])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: edit(path, "PRAGMA user_version = 99"), "format 99"),
        (lambda path: edit(path, "PRAGMA application_id = 0"), "not a league result store"),
        (lambda path: path.write_text("some notes\n" * 50), "not a league result store"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
    ],
)
def test_newer_foreign_and_damaged_files_are_refused_untouched(path, opener, spoil, cause):
    ResultStore(path).close()
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(LeagueError, match=f"league.sqlite.*{cause}"):
        opener(path)
    assert path.read_bytes() == before


@rounds(200)
def test_a_damaged_store_is_refused_by_name_or_can_be_read(tmp_path, count):
    path = tmp_path / "fuzzed.sqlite"
    with ResultStore(path, {"engine": "sim"}) as store:
        store.save_member(Member("a", Role.MAIN, traits={"rival": "b"}))
        store.record([GameResult("a", "b", 0.5, 7, 100, counts=({"Zealot": 2}, {}))])
        store.measure("a", 5, {"loss": 1.5})
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    used = np.flatnonzero(whole)  # Most of each page is empty.

    def contents():
        for damaged in mutations(whole[used].tobytes(), count, keep_length=True):
            copy = whole.copy()
            copy[used] = np.frombuffer(damaged, np.uint8)
            yield copy.tobytes()

    def read(path):
        with ResultStore.open(path) as store:
            return store.members(), store.results(), store.payoff("ab").to_json(), store.measurements("a")

    survivors(path, contents(), read, LeagueError)
