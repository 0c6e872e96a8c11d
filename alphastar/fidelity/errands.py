"""Working out from a human's clicks where each worker and Queen was sent."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from alphastar.fidelity.script import Errand, Task, centre_of, kind_of, type_of
from alphastar.game.rules import UNIT_RULES, Kind
from replays.clicks import Click
from replays.opening import Conduct, Life

_SITE_SLACK = 0.75
_WALK_LOOPS = 96  # Allowed to a builder whose command is not found.


def find_errands(conduct: Conduct, resources: tuple[Life, ...]) -> list[Errand]:
    reader = _Reader(conduct, resources)
    return [*reader.first_errands(), *reader.errands()]


class _Reader:
    def __init__(self, conduct: Conduct, resources: tuple[Life, ...]) -> None:
        self._lives, self._clicks = conduct.lives, conduct.clicks
        self._kinds = {tag: kind_of(life) for tag, life in self._lives.items()}
        self._workers = {tag for tag, kind in self._kinds.items() if kind == Kind.WORKER}
        self._miners = self._workers | {tag for tag, life in self._lives.items() if life.name == "MULE"}
        self._queens = {tag for tag, life in self._lives.items() if life.name == "Queen"}
        self._patches = {life.tile: life.tag for life in resources if kind_of(life) == Kind.MINERAL}
        self._buildings = [life for life in self._lives.values() if _has_builder(life)]

    def errands(self) -> Iterator[Errand]:
        begun: dict[Click, Life] = {}
        for building in self._buildings:
            click = self._build_click(building)
            if click and click not in begun:
                begun[click] = building
            else:
                yield Errand(building.loop - _WALK_LOOPS, Task.BUILD, (), centre_of(building), building.tag)
        # The numbers of abilities change from build to build, so they are known by their use.
        build_menu = {click.ability for click in begun}
        harvest = {
            click.ability
            for click in self._clicks
            if click.ability and self._resource(click) and self._miners.issuperset(click.units)
        }
        for click in self._clicks:
            if click.point and (queens := tuple(tag for tag in click.units if tag in self._queens)):
                yield Errand(click.loop, Task.GO, queens, click.point, queued=click.queued)
            if not (miners := tuple(tag for tag in click.units if tag in self._miners)):
                continue
            if site := begun.get(click):
                builders = self._builders(click, site)
                yield Errand(click.loop, Task.BUILD, builders, centre_of(site), site.tag, click.queued)
            elif click.ability in build_menu and len(miners) > 1:
                continue  # It came to nothing, and only one of them would have gone.
            elif self._returns_cargo(click, harvest):
                yield Errand(click.loop, Task.RESUME, miners, queued=click.queued)
            elif click.point:
                yield self._errand(click, miners)

    def first_errands(self) -> Iterator[Errand]:
        """Each new worker's, from the rally point of its egg or its town hall."""
        rallies: dict[int, list[Errand]] = defaultdict(list)
        mules = {life.loop for life in self._lives.values() if life.name == "MULE"}
        for click in self._clicks:
            # An ability that is aimed at a resource is a rally, unless a MULE comes of it.
            if not click.point or (click.ability and (click.loop in mules or not self._resource(click))):
                continue
            for life in (self._lives[tag] for tag in click.units if tag in self._lives):
                form = life.form_at(click.loop)
                is_hall = self._kinds[life.tag] == Kind.TOWN_HALL and not form.endswith("Flying")
                if form == "Egg" or (is_hall and (life.name != "Hatchery" or self._resource(click))):
                    rallies[life.tag].append(self._errand(click, ()))
        for worker in (self._lives[tag] for tag in sorted(self._workers)):
            maker = self._lives.get(worker.maker)
            if maker is None:
                continue
            hall = maker.maker if maker.name == "Larva" else maker.tag
            route = _route(rallies[maker.tag], worker.loop) or _route(rallies[hall], worker.loop)
            for place, errand in enumerate(route):
                yield replace(errand, loop=worker.loop, units=(worker.tag,), queued=place > 0)

    def _errand(self, click: Click, units: tuple[int, ...]) -> Errand:
        assert click.point
        resource = self._resource(click)
        return Errand(
            click.loop, Task.GATHER if resource else Task.GO, units, click.point, resource, click.queued
        )

    def _resource(self, click: Click) -> int:
        if click.target is None or click.point is None:
            return 0
        if self._kinds.get(click.target) == Kind.GAS:
            return click.target
        return self._patches.get((int(click.point[0]), int(click.point[1])), 0)

    def _returns_cargo(self, click: Click, harvest: set[int]) -> bool:
        is_on_hall = self._kinds.get(click.target or 0) == Kind.TOWN_HALL
        return is_on_hall or (click.ability in harvest and not click.point)

    def _build_click(self, building: Life) -> Click | None:
        site = centre_of(building)
        for click in reversed(self._clicks):
            if click.loop <= building.loop and click.ability and click.point:
                is_there = math.dist(click.point, site) < _SITE_SLACK
                if is_there and not self._workers.isdisjoint(click.units):
                    return click
        return None

    def _builders(self, click: Click, building: Life) -> tuple[int, ...]:
        """Those that it may have been. A Drone gives itself away by dying as its building finishes."""
        selected = [self._lives[tag] for tag in click.units if tag in self._workers]
        spent = [life for life in selected if life.died and life.died == building.finished]
        return tuple(life.tag for life in spent or selected)


def _has_builder(life: Life) -> bool:
    rule = UNIT_RULES[type_of(life.name)]
    is_built = life.loop > 0 and rule["is_structure"] and life.name != "NydusCanal"
    return bool(is_built and not rule["is_add_on"] and rule["kind"] != Kind.SPAWN)


def _route(rallies: list[Errand], loop: int) -> list[Errand]:
    """The rally point at this loop, and any that were queued behind it."""
    route: list[Errand] = []
    for errand in rallies:
        if errand.loop <= loop:
            route = [*route, errand] if errand.queued else [errand]
    return route
