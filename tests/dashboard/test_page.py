"""The dashboard, driven as a person would."""

import pytest
from playwright.sync_api import expect

from alphastar.cli.watch import load
from alphastar.dashboard.site import Dashboard
from alphastar.training.run.run_folder import RunFolder
from league.members import Role
from league.results import Form
from replays.format import write_replay
from tests import program
from tests.agents import small_agent
from tests.dashboard.leagues import add, large_league, new_run, record, ring_of_three
from tests.viewer.games import skirmish

MARKUP = '<a href="x">%{y}<b>'


def click_cell(page, row, column):
    """Rows and columns are counted from the top left."""
    area = page.locator("#payoff .nsewdrag").bounding_box()
    rows, columns = page.evaluate(
        "(({ z }) => [z.length, z[0].length])(document.getElementById('payoff').data[0])"
    )
    x, y = (
        area["x"] + area["width"] * (column + 0.5) / columns,
        area["y"] + area["height"] * (row + 0.5) / rows,
    )
    page.mouse.move(x, y, steps=2)
    page.wait_for_selector("#payoff .hovertext")
    page.mouse.click(x, y)
    return page.get_by_role("dialog")


def chart(page, name):
    return page.evaluate("name => document.getElementById(name).data", name)


def test_it_follows_a_run_from_before_its_league(tmp_path, serve, visit):
    with new_run(tmp_path) as store:
        page = visit(serve(Dashboard(RunFolder(tmp_path), load).answer))
        expect(page.locator("#payoff")).to_have_attribute("data-empty", "The table begins with the league.")
        ring_of_three(store)
        store.save_form("main", "imitation", Form(3, 4, 4))
        expect(page.locator("#totals")).to_contain_text("Frozen players3", timeout=15_000)
    expect(page.locator("#nash .point")).to_have_count(5)
    assert chart(page, "payoff")[0]["z"] == [
        [None, 10, 90],
        [90, None, 10],
        [10, 90, None],
        [None, None, None],
        [75, None, None],
    ]
    assert {one["name"]: one["y"] for one in chart(page, "armies")} == {
        "Zealot": [1, 0.25],
        "Stalker": [0, 0.75],
    }
    page.get_by_label("Whose armies").select_option("exploiter")
    expect(page.locator("#armies[data-empty]")).to_be_visible()


def test_a_click_opens_that_pairs_saved_games_and_plays_new_ones(tmp_path, serve, visit):
    run = RunFolder(tmp_path / "run")
    with new_run(run.root) as store:
        ring_of_three(store)
    for name in ("imitation", "main-001"):
        small_agent().revised(time_limit_loops=400).save(run.agent(name))
    pairs = ("imitation", "main-001"), ("run:main-001", "run:imitation"), ("other:main-001", "imitation")
    for number, names in enumerate(pairs):
        write_replay(run.replays("matches") / f"{number}.asreplay", skirmish(names=names))
    files = set(run.root.rglob("*"))
    page = visit(serve(Dashboard(run, load).answer))
    dialog = click_cell(page, 1, 0)
    expect(dialog).to_contain_text(
        "main-001 against imitation90%9 won, 0 drawn, 1 lost; 95% interval 60 to 98%"
    )
    expect(dialog.get_by_role("link", name="wins")).to_have_count(2)
    for link, first, minds in (("imitation wins, 1:25", "imitation", 1), ("Game 2", "main-001", 2)):
        with page.expect_popup(timeout=300_000) as opened:  # The engine may have to be compiled.
            dialog.get_by_role("link", name=link).click()
        expect(opened.value.locator("#score0 h1")).to_have_text(first)
        expect(opened.value.locator(".mind")).to_have_count(minds)
    expect(opened.value.locator("#panel0 .weighed li")).to_have_count(5)
    assert set(run.root.rglob("*")) == files
    with pytest.raises(ValueError, match="has no player"):
        Dashboard(run, load).answer(
            "/play", {"first": "../agents/imitation", "second": "imitation", "number": "1"}
        )


def test_a_saved_page_stands_alone_and_names_stay_text(tmp_path, visit):
    with new_run(tmp_path / "run") as store:
        ring_of_three(store)
        add(store, MARKUP, Role.LEAGUE_EXPLOITER, "exploiter")
        record(store, MARKUP, "imitation", 1, 1, 0)
    program.answer("dashboard", tmp_path / "run", "--html", tmp_path / "league.html")
    page = visit((tmp_path / "league.html").as_uri())
    expect(page.locator("#payoff .ytick text").nth(3)).to_have_text(MARKUP)
    expect(click_cell(page, 3, 0)).to_contain_text(f"{MARKUP} against imitation75%")
    assert page.locator("main a, dialog a").count() == 0


def test_two_hundred_players_can_be_put_in_any_order(tmp_path, serve, visit):
    with new_run(tmp_path) as store:
        large_league(store, 200, games_per_pair=2)
    page = visit(serve(Dashboard(RunFolder(tmp_path), load).answer))
    expect(page.locator("#payoff .ytick text")).to_have_text(
        ["Main agents", "Main exploiters", "League exploiters"]
    )
    assert page.locator("#ratings .point").count() == 200
    page.get_by_role("button", name="By rating").click()
    best, *_, worst = (
        [rate for rate in row if rate is not None] for row in chart(page, "payoff")[0]["z"][:200]
    )
    assert len(best) == 199 and sum(best) / 199 > 75 and sum(worst) / 199 < 25


def test_a_folder_that_is_no_run_and_a_damaged_store_get_a_message(tmp_path):
    assert "is not a run" in program.run("dashboard", tmp_path, "--no-browser").stderr
    with new_run(tmp_path):
        pass
    RunFolder(tmp_path).store_path.write_bytes(b"notes" * 100)
    finished = program.run("dashboard", tmp_path, "--no-browser")
    assert "is damaged" in finished.stderr and "Traceback" not in finished.stderr
