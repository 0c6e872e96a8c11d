"""The kernel that reads units, against protobuf's own reading."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from alphastar.game.observation import OBSERVATION
from alphastar.game.rules import QUEUE_LENGTH, Target
from alphastar.game.vocabulary import UNITS
from alphastar.protocol import messages
from alphastar.sc2.ids import Ids
from alphastar.sc2.observations import Observer
from alphastar.sc2.wire import read_units
from tests.sc2.driving import units_of
from tests.sc2.fake_engine import Fake, image

FLOATS, TAGS, SMALL = st.floats(width=32, allow_nan=False), st.integers(1, 2**63 - 1), st.integers(0, 200)
POINTS = st.fixed_dictionaries({}, optional=dict.fromkeys("xyz", FLOATS))
# The protocol's field, then ours and its values.
FIELDS = {
    "tag": ("tag", TAGS),
    "alliance": ("alliance", st.integers(1, 4)),
    "display_type": ("display", st.integers(1, 4)),
    "cloak": ("cloak", st.integers(0, 4)),
    "shield": ("shields", FLOATS),
    "shield_max": ("shields_max", FLOATS),
    "weapon_cooldown": ("cooldown", FLOATS),
    "vespene_contents": ("contents", st.integers(0, 2500)),
    "cargo_space_taken": ("cargo_used", SMALL),
    "cargo_space_max": ("cargo_max", SMALL),
    **{f"{kind}_upgrade_level": (f"{kind}_level", SMALL) for kind in ("attack", "armor", "shield")},
    **{name: (name, FLOATS) for name in ("health", "health_max", "energy", "build_progress")},
    **{name: (name, SMALL) for name in ("assigned_harvesters", "ideal_harvesters")},
    **{
        name: (name, st.booleans())
        for name in ("is_flying", "is_burrowed", "is_powered", "is_hallucination", "is_blip")
    },
}
ORDERS = st.one_of(
    st.fixed_dictionaries({"ability_id": SMALL, "progress": FLOATS}, optional={name: values})
    for name, values in (("target_unit_tag", TAGS), ("target_world_space_pos", POINTS))
)
TARGETS = {None: Target.NONE, "target_world_space_pos": Target.POINT, "target_unit_tag": Target.UNIT}
MESSAGES = st.fixed_dictionaries(
    {"orders": st.lists(ORDERS, max_size=7), "buff_ids": st.lists(SMALL, max_size=3)},
    optional={name: values for name, (_, values) in FIELDS.items()}
    | {"pos": POINTS, "buff_duration_remain": st.integers(-5, 5)},
)


@settings(deadline=None, max_examples=60)
@given(st.lists(MESSAGES, max_size=3))
def test_any_units_read_as_protobuf_reads_them(listed):
    raw = messages("raw").ObservationRaw(units=listed, player={"upgrade_ids": [1]})
    for message, unit, ids in zip(raw.units, *read_units(raw), strict=True):
        assert all(unit[ours] == getattr(message, theirs) for theirs, (ours, _) in FIELDS.items())
        assert (unit["x"], unit["y"]) == (message.pos.x, message.pos.y)
        assert ids["buffs"].tolist() == [*message.buff_ids, 0, 0][:2]
        orders, count = message.orders[:QUEUE_LENGTH], unit["order_count"]
        assert ids["abilities"][:count].tolist() == [order.ability_id for order in orders]
        assert ids["targets"][:count].tolist() == [TARGETS[order.WhichOneof("target")] for order in orders]
        for first in orders[:1]:
            point = first.target_world_space_pos
            assert (unit["order_target"], unit["order_progress"]) == (first.target_unit_tag, first.progress)
            assert (unit["order_x"], unit["order_y"]) == (point.x, point.y)


def test_passengers_ride_with_their_carrier_and_add_ons_name_their_type():
    def unit(tag, name, **fields):
        return {"tag": tag, "unit_type": int(UNITS.rows[UNITS[name]]["id"]), **fields}

    listed = [
        unit(1, "Medivac", pos={"x": 3, "y": 4}, passengers=[unit(2, "Marine", health=45)]),
        unit(3, "Barracks", add_on_tag=4),
        unit(4, "BarracksReactor"),
    ]
    observation = np.zeros(1, OBSERVATION)[0]
    Observer(messages().ResponseGameInfo(**Fake({}).game_info(None)), Ids(), observation).read(
        messages().Observation(
            raw_data={"units": listed, "map_state": {"visibility": image(), "creep": image()}}
        )
    )
    _, rider, barracks, _ = units_of(observation)
    assert barracks["add_on_type"] == UNITS["BarracksReactor"]
    assert rider[["tag", "type", "x", "y", "health", "in_cargo"]].item() == (
        2,
        UNITS["Marine"],
        3,
        4,
        45,
        True,
    )
