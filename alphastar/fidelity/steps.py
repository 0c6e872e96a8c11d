"""Working out from a replay when each purchase and spell began, and whose it was."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from alphastar.fidelity.script import Point, Step, centre_of, kind_of, type_of
from alphastar.game.rules import ADD_ON_OFFSET, PRODUCTS, UNIT_RULES, Kind, product_index
from alphastar.game.vocabulary import FUNCTIONS, UNITS, UPGRADES
from replays.build_order import COUNTED_MORPHS
from replays.opening import Conduct, Life

CHRONO_BOOST, SUPPLY_DROP = (
    FUNCTIONS["Effect_ChronoBoostEnergyCost_unit"],
    FUNCTIONS["Effect_SupplyDrop_unit"],
)
INJECT, CALL_MULE = FUNCTIONS["Effect_InjectLarva_unit"], FUNCTIONS["Effect_CalldownMULE_unit"]
CANCEL = FUNCTIONS["Cancel_quick"]

# These describe the real game, so they are not taken from the engine that is on trial.
_BOOST_LOOPS, _BOOSTED_PACE = 448, 1.5
_INJECT_LOOPS, _INJECTED_LARVAE, _BURST_LOOPS = 640, 3, 12
_DOUBLE_CLICK_LOOPS = 32
_LIFT_LOOPS = 32
_NEVER_BOOSTED = ("Assimilator", "AssimilatorRich", "Pylon", "ShieldBattery")


def find_steps(conduct: Conduct, player: int, resources: tuple[Life, ...]) -> list[Step]:
    spells = list(_aimed_spells(conduct))
    flights = list(_flights(conduct))
    boosts = [step for step in spells if step.function == CHRONO_BOOST]
    return [
        *spells,
        *flights,
        *_sites(conduct, player, resources, flights),
        *_trainings(conduct, boosts),
        *_morphs(conduct),
        *_research(conduct, boosts),
        *_mules(conduct, resources),
        *_injects(conduct),
    ]


def _purchase(loop: float, product: int, actor: int = 0, yields: tuple[int, ...] = ()) -> Step:
    return Step(max(int(loop), 0), int(PRODUCTS["function"][product]), actor, product=product, yields=yields)


def _nearest(lives: list[Life], point: Point) -> int:
    return min(lives, key=lambda life: math.dist(centre_of(life), point)).tag if lives else 0


def _aimed_spells(conduct: Conduct) -> Iterator[Step]:
    """Known by their caster and target, since the numbers of abilities change from build to build."""
    cast_at: dict[int, float] = defaultdict(lambda: -math.inf)
    for click in conduct.clicks:
        target = conduct.lives.get(click.target or 0)
        if not (click.ability and target and target.is_ready(click.loop)):
            continue
        casters = {conduct.lives[tag].form_at(click.loop) for tag in click.units if tag in conduct.lives}
        is_structure = UNIT_RULES["is_structure"][type_of(target.name)]
        boosts = "Nexus" in casters and is_structure and target.name not in _NEVER_BOOSTED
        drops = "OrbitalCommand" in casters and target.name == "SupplyDepot"
        if (boosts or drops) and click.loop > cast_at[target.tag] + _DOUBLE_CLICK_LOOPS:
            cast_at[target.tag] = click.loop
            yield Step(click.loop, CHRONO_BOOST if boosts else SUPPLY_DROP, target=target.tag)


def _flights(conduct: Conduct) -> Iterator[Step]:
    """A replay has no place for a landing, so it is that of the last command to aim the building."""
    for life in conduct.lives.values():
        point = centre_of(life)
        for (lifted, form), (landed, _) in pairwise([*life.forms, (0, "")]):
            if not (form.endswith("Flying") and UNIT_RULES["is_structure"][type_of(form)]):
                continue
            yield Step(lifted - _LIFT_LOOPS, FUNCTIONS["Lift_quick"], life.tag)
            for click in conduct.clicks:
                if click.ability and click.point and click.loop <= landed and life.tag in click.units:
                    point = click.point
            if landed:
                yield Step(lifted, FUNCTIONS["Move_pt"], life.tag, point=point)
                yield Step(max(landed - _LIFT_LOOPS, lifted), FUNCTIONS["Land_pt"], life.tag, point=point)


def _sites(conduct: Conduct, player: int, resources: tuple[Life, ...], flights: list[Step]) -> Iterator[Step]:
    """Buildings, add-ons and warp-ins: all that a replay shows from its start."""
    geysers = [life for life in resources if kind_of(life) == Kind.GEYSER]
    for life in conduct.lives.values():
        product, point = type_of(life.name), centre_of(life)
        rule, warp = UNIT_RULES[product], f"TrainWarp_{life.name}_pt"
        function, actor, target = int(PRODUCTS["function"][product]), 0, 0
        if life.finished == life.loop or not function or rule["kind"] == Kind.SPAWN:
            continue
        if rule["is_add_on"]:
            point = point[0] - ADD_ON_OFFSET[0], point[1] - ADD_ON_OFFSET[1]
            function = FUNCTIONS[FUNCTIONS.names[function].replace("_quick", "_pt")]
            actor = _host(conduct, life, point, flights)
        elif rule["kind"] == Kind.GAS:
            target = _nearest(geysers, point)
        elif warp in FUNCTIONS:
            function = FUNCTIONS[warp]
        yield Step(life.loop, function, actor, target, point, product, (life.tag,))
        if life.died and life.finished is None and life.killer == player:
            yield Step(life.died, CANCEL, life.tag)


def _host(conduct: Conduct, add_on: Life, point: Point, flights: list[Step]) -> int:
    places = {
        life.tag: centre_of(life)
        for life in conduct.lives.values()
        if add_on.name.startswith(life.name) and life.is_ready(add_on.loop)
    }
    for step in flights:
        if step.point and step.actor in places and step.loop <= add_on.loop:
            places[step.actor] = step.point
    return min(places, key=lambda tag: math.dist(places[tag], point), default=0)


def _began(finished: int, product: int, maker: int, boosts: list[Step]) -> int:
    """When the engine must start the product to finish it with the human."""
    pace = np.ones(finished)
    for boost in boosts:
        if boost.target == maker:
            pace[boost.loop : boost.loop + _BOOST_LOOPS] = _BOOSTED_PACE
    return finished - 1 - int(np.searchsorted(pace[::-1].cumsum(), PRODUCTS["loops"][product]))


def _trainings(conduct: Conduct, boosts: list[Step]) -> Iterator[Step]:
    litters: dict[tuple[int, int], list[Life]] = defaultdict(list)
    for life in conduct.lives.values():
        if life.maker in conduct.lives and PRODUCTS["function"][type_of(life.name)]:
            is_from_egg = conduct.lives[life.maker].name == "Larva"
            litters[life.maker, 0 if is_from_egg else life.tag].append(life)
    for litter in litters.values():
        first, maker = litter[0], conduct.lives[litter[0].maker]
        product, actor = type_of(first.name), maker.maker if maker.name == "Larva" else maker.tag
        if UNIT_RULES["is_structure"][type_of(maker.name)]:
            began = _began(first.loop, product, maker.tag, boosts)
        else:
            began = max((loop for loop, _ in maker.forms if loop < first.loop - _BURST_LOOPS), default=0)
        yield _purchase(began, product, actor, tuple(life.tag for life in litter))


def _morphs(conduct: Conduct) -> Iterator[Step]:
    for life in conduct.lives.values():
        for (since, before), (loop, after) in pairwise([(life.loop, life.name), *life.forms]):
            if (before, after) not in COUNTED_MORPHS:
                continue
            if UNIT_RULES["is_structure"][UNITS[after]]:
                yield _purchase(loop - PRODUCTS["loops"][UNITS[after]], UNITS[after], life.tag)
            else:
                yield _purchase(since, UNITS[after], life.tag, (life.tag,))


def _research(conduct: Conduct, boosts: list[Step]) -> Iterator[Step]:
    for loop, name in conduct.upgrades:
        if name in UPGRADES and PRODUCTS["function"][product := product_index(name)]:
            makers = (
                life for life in conduct.lives.values() if type_of(life.name) == PRODUCTS["maker"][product]
            )
            yield _purchase(_began(loop, product, next((life.tag for life in makers), 0), boosts), product)


def _mules(conduct: Conduct, resources: tuple[Life, ...]) -> Iterator[Step]:
    patches = [life for life in resources if kind_of(life) == Kind.MINERAL]
    for life in conduct.lives.values():
        if life.name == "MULE":
            patch = _nearest(patches, centre_of(life))
            yield Step(life.loop, CALL_MULE, target=patch, product=UNITS["MULE"], yields=(life.tag,))


def _injects(conduct: Conduct) -> Iterator[Step]:
    """Known by their larvae, which come together."""
    bursts: dict[int, list[int]] = defaultdict(list)
    for life in conduct.lives.values():
        if life.name == "Larva" and life.loop > _INJECT_LOOPS:
            burst = [loop for loop in (*bursts[life.maker], life.loop) if loop >= life.loop - _BURST_LOOPS]
            if len(burst) == _INJECTED_LARVAE:
                yield Step(burst[0] - _INJECT_LOOPS, INJECT, target=life.maker)
                burst = []
            bursts[life.maker] = burst
