"""The viewer, driven as a person would."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from alphastar.training.games.recording import GLOSSARY
from replays.viewer.game_page import game_page
from tests.viewer.games import HATCHERY, LARVA, NEXUS, ROACH, STALKER, melee, skirmish

MARKUP = '</script><img src="x" onerror="document.title=1"><b>&amp;'


@pytest.fixture
def watch(visit, tmp_path):
    def open_saved(replay, address=""):
        (path := tmp_path / "game.html").write_bytes(game_page(replay))
        return visit(path.as_uri() + address)

    return open_saved


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def drawn(page):
    return {unit["id"]: unit for unit in page.evaluate("viewer.scene.placed")}


def on_screen(page, x, y):
    box = page.locator("#map").bounding_box()
    return np.add(
        page.evaluate("point => viewer.camera.toPixels(point)", {"x": x, "y": y}), (box["x"], box["y"])
    )


def colour_at(page, x, y):
    left, top = on_screen(page, x, y).round()
    picture = page.screenshot(clip={"x": left, "y": top, "width": 1, "height": 1})
    return np.array(Image.open(io.BytesIO(picture)).getpixel((0, 0))[:3])


def hover(page, unit_id):
    unit = drawn(page)[unit_id]
    page.mouse.move(*on_screen(page, unit["x"], unit["y"]))
    return page.locator("#tip")


def test_play_pause_speed_and_scrubbing(watch):
    page = watch(skirmish())
    clock = page.locator("#clock")
    press(page, "ArrowRight", "Shift+ArrowRight")
    expect(clock).to_have_text("0:35")
    expect(page.locator("#score0 .figures")).to_have_text("99Minerals0Gas3/15Supply1Workers")
    press(page, "Home", "]")
    expect(clock).to_have_text("0:38")
    page.locator("#scrubber").click()
    expect(clock).to_have_text("0:42")
    page.locator(".plot").first.click(position={"x": 0, "y": 10})
    expect(clock).to_have_text("0:00")
    page.get_by_label("Speed").select_option("32")
    press(page, "ArrowUp")
    expect(page.get_by_label("Speed")).to_have_value("64")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("#result")).to_have_text("Blue wins")
    expect(page.locator("#result")).to_be_visible(timeout=20_000)
    press(page, " ", " ")
    assert page.evaluate("[viewer.isPlaying, viewer.loop < 1000]") == [False, True]
    press(page, "?")
    expect(page.locator("#help")).to_be_visible()


def test_units_glide_between_frames_and_keep_their_id_through_a_morph(watch):
    page = watch(skirmish(), "#t=10.357142857")  # Halfway from frame 14 to frame 15.
    assert drawn(page)[STALKER]["x"] == pytest.approx(16 + 14.5 / 2)
    assert drawn(page)[LARVA]["type"]["name"] == "Larva"
    press(page, "End")
    assert drawn(page)[LARVA]["type"]["name"] == "Mutalisk" and ROACH not in drawn(page)


def test_the_wheel_zooms_on_the_pointer_and_a_drag_pans(watch):
    page = watch(skirmish())
    start, far = on_screen(page, 30, 30).round(), on_screen(page, 40, 30)
    page.mouse.move(*start)
    for _ in range(3):
        page.mouse.wheel(0, -150)
        settle(page)
    assert on_screen(page, 30, 30) == pytest.approx(start, abs=2) and on_screen(page, 40, 30)[0] > far[0] + 50
    page.mouse.down()
    page.mouse.move(*start + np.array([40, -30]))
    page.mouse.up()
    assert on_screen(page, 30, 30) == pytest.approx(start + np.array([40, -30]), abs=2)
    press(page, "z")
    assert on_screen(page, 40, 30) == pytest.approx(far)


def test_fog_hides_the_enemy_and_remembers_its_buildings(watch):
    page = watch(skirmish())
    lit = colour_at(page, 33, 22)
    page.get_by_role("button", name="Blue", exact=True).click()
    settle(page)
    assert not {HATCHERY, ROACH} & set(drawn(page)) and colour_at(page, 33, 22).sum() < lit.sum() - 30
    press(page, "End", "z")
    expect(hover(page, HATCHERY)).to_contain_text("as last seen")
    assert LARVA not in drawn(page)
    press(page, "2")
    assert LARVA in drawn(page) and NEXUS not in drawn(page)


def test_creep_and_effects_come_and_go_in_either_direction(watch):
    page = watch(skirmish())
    press(page, "z")
    bare = colour_at(page, 53, 33)
    press(page, "End")
    assert colour_at(page, 53, 33)[0] > bare[0] + 15
    press(page, "Home", *["ArrowRight"] * 3)
    assert (colour_at(page, 53, 33) == bare).all() and colour_at(page, 30.5, 20.5)[2] > bare[2] + 30
    press(page, "ArrowRight")
    assert (colour_at(page, 30.5, 20.5) == bare).all()


def test_details_production_and_the_agents_mind(watch):
    page = watch(skirmish(), "#t=0:36")
    blue = page.locator("#panel0")
    expect(blue.locator(".chance b")).to_have_text("80%")
    expect(blue.locator(".weighed li").first).to_have_text("Train Void Ray80%")
    expect(blue.locator(".drawn")).to_have_text("Attack20%")
    expect(blue.locator(".order")).to_have_text("Stalker → Attack: Ravager")
    expect(blue.locator(".tiles")).to_have_text("Probe")
    expect(blue.locator(".steps li:not(.ahead)")).to_have_text("0:14Gateway")
    expect(page.locator("#panel1 .army")).to_have_text("Ravager2")
    expect(page.locator("#panel1 .mind")).to_have_count(0)
    with_aim = page.locator("#map").screenshot()
    press(page, "o")
    assert page.locator("#map").screenshot() != with_aim
    press(page, "z")
    expect(hover(page, STALKER)).to_have_text("StalkerBlueHealth80 / 80Shields16 / 80")
    expect(hover(page, NEXUS)).to_contain_text("Energy50MakingProbe, 40%")


def test_names_stay_text(watch):
    page = watch(skirmish(names=(MARKUP, "主 \ud800"), map_name=MARKUP))
    expect(page.locator("#score0 h1")).to_have_text(MARKUP)
    expect(page.locator("#map-name")).to_have_text(MARKUP)
    press(page, "End")
    assert page.locator("img").count() == 0 and page.title().startswith(MARKUP)


def test_no_two_ladder_types_look_alike(watch):
    # These differ from another type only in the game's bookkeeping, or say what they hold on hover.
    twins = "Rich", "Alternate", "Nova", "Overcharged", "Uprooted", "Cocoon", "MPEgg"
    types = [
        one.name
        for one in GLOSSARY.unit_types
        if one.race and one.kind != "spawn" and not one.name.endswith(twins)
        if one.name in ("Reactor", "TechLab") or not one.name.endswith(("Reactor", "TechLab"))
    ]
    pictures = watch(skirmish()).evaluate(
        """async (names) => {
            const { icon } = await import("glyphs");
            return names.map((name) => icon(viewer.game.typesByName.get(name), 0).toDataURL());
        }""",
        [*types, "Overlord", "Larva", "Egg", "MULE", "BanelingCocoon", "Unknown"],
    )
    assert len(types) > 120 and len(set(pictures)) == len(pictures)


def test_a_crowded_game_can_be_shown_at_any_moment(watch):
    page = watch(melee(minutes=2, count=400))
    press(page, "z")
    assert len(drawn(page)) == 400
    page.evaluate("for (let loop = 0; loop < 2700; loop += 301) viewer.still(loop, 8, loop % 2)")
