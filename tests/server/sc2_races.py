"""A bot of each race on unmodified python-sc2, through the library's usual helpers."""

from collections import Counter

from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.ids.ability_id import AbilityId as Ability
from sc2.ids.buff_id import BuffId
from sc2.ids.unit_typeid import UnitTypeId as Type
from sc2.ids.upgrade_id import UpgradeId as Upgrade

WORKERS, ATTACK_SUPPLY = 34, 28


class TwoBaseBot(BotAI):
    """It expands once, builds an army, and attacks when it has researched something."""

    army_types = frozenset()

    def __init__(self, step, surrender_loop):
        self.step, self.surrender_loop = step, surrender_loop
        self.built, self.researched, self.deaths, self.attacked, self.result = [], [], 0, False, None
        self.made, self.seen, self.errors = Counter(), set(), Counter()

    async def on_start(self):
        self.client.game_step = self.step
        self.home = self.start_location.towards(self.game_info.map_center, 8)
        self.unsearched = sorted(self.expansion_locations_list, key=self.enemy_start_locations[0].distance_to)
        await self.chat_send("gl hf")

    async def on_step(self, iteration):
        if self.state.game_loop >= self.surrender_loop:
            await self.client.leave()
            return
        self.errors.update(error.exact_id.name for error in self.state.action_errors)
        self.seen |= {buff.name for unit in self.structures for buff in unit.buffs}
        self.fight()
        if self.townhalls.ready and self.workers:
            await self.distribute_workers()
            await self.raise_buildings()
            await self.make_units()

    def count(self, unit_type):
        return self.all_own_units.same_tech({unit_type}).ready.amount + self.already_pending(unit_type)

    def wants(self, unit_type, most):
        is_unlocked = self.tech_requirement_progress(unit_type) == 1
        return self.count(unit_type) < most and is_unlocked and self.can_afford(unit_type)

    def needs_supply(self, unit_type, margin):
        is_short = self.supply_left < margin and self.supply_cap < 200
        return is_short and not self.already_pending(unit_type) and self.can_afford(unit_type)

    async def take_gas(self, unit_type):
        await self.build(unit_type, near=self.vespene_geyser.closest_to(self.start_location))

    def fight(self):
        army = self.units.of_type(self.army_types)
        self.attacked |= self.supply_army >= ATTACK_SUPPLY and bool(self.researched)
        if self.attacked and army.idle.amount >= 6:
            if self.is_visible(self.unsearched[0]):
                self.unsearched.append(self.unsearched.pop(0))
            target = self.enemy_structures.random_or(self.unsearched[0]).position
        elif self.structures and (intruders := self.enemy_units.in_distance_of_group(self.structures, 12)):
            target = intruders.first.position
        else:
            return
        for unit in army.idle:
            unit.attack(target)

    async def on_building_construction_complete(self, unit):
        self.built.append(unit.name)

    async def on_unit_created(self, unit):
        self.made[unit.name] += 1

    async def on_unit_type_changed(self, unit, previous_type):
        self.made[unit.name] += 1

    async def on_upgrade_complete(self, upgrade):
        self.researched.append(upgrade.name)

    async def on_unit_destroyed(self, unit_tag):
        self.deaths += 1

    async def on_end(self, game_result):
        self.result = game_result.name

    def report(self):
        fields = ("result", "built", "researched", "deaths", "attacked", "made", "errors")
        return {name: getattr(self, name) for name in fields} | {
            "loop": self.state.game_loop,
            "seen": sorted(self.seen),
            "map": self.game_info.map_name,
            "expansions": len(self.unsearched),
            "enemy_race": self.enemy_race.name,
        }


class ProtossBot(TwoBaseBot):
    army_types = frozenset({Type.ZEALOT, Type.STALKER})

    async def raise_buildings(self):
        pylons, gateways = self.structures(Type.PYLON).ready, self.count(Type.GATEWAY)
        if self.needs_supply(Type.PYLON, 4 + 2 * gateways):
            await self.build(Type.PYLON, near=self.home, placement_step=3)
        elif gateways and self.wants(Type.NEXUS, 2):
            await self.expand_now()
        elif self.count(Type.NEXUS) > 1 and self.wants(Type.ASSIMILATOR, 1):
            await self.take_gas(Type.ASSIMILATOR)
        elif pylons:
            plan = [(Type.GATEWAY, 1)]
            if self.count(Type.NEXUS) > 1:
                plan += [(Type.CYBERNETICSCORE, 1), (Type.FORGE, 1), (Type.GATEWAY, 5)]
            if wanted := next((kind for kind, most in plan if self.wants(kind, most)), None):
                await self.build(wanted, near=pylons.random.position, placement_step=2)

    async def make_units(self):
        if self.supply_workers < WORKERS:
            self.train(Type.PROBE)
        for nexus in self.townhalls.ready.filter(lambda one: not one.has_buff(BuffId.CHRONOBOOSTENERGYCOST)):
            if nexus.energy >= 50 and await self.can_cast(nexus, Ability.EFFECT_CHRONOBOOSTENERGYCOST, nexus):
                nexus(Ability.EFFECT_CHRONOBOOSTENERGYCOST, nexus)
        if self.count(Type.NEXUS) < 2 and not self.researched:
            return
        for upgrade in (Upgrade.WARPGATERESEARCH, Upgrade.PROTOSSGROUNDWEAPONSLEVEL1):
            if not self.already_pending_upgrade(upgrade):
                self.research(upgrade)
        unit_type = Type.STALKER if self.can_afford(Type.STALKER) and self.researched else Type.ZEALOT
        if gates := self.structures(Type.WARPGATE).ready:
            await self.warp(gates, unit_type)
        else:
            self.train(unit_type)

    async def warp(self, gates, unit_type):
        ability = Ability[f"WARPGATETRAIN_{unit_type.name}"]
        for gate, abilities in zip(gates, await self.get_available_abilities(gates), strict=True):
            if ability in abilities and self.can_afford(unit_type):
                near = self.structures(Type.PYLON).ready.closest_to(self.game_info.map_center).position
                if point := await self.find_placement(ability, near.random_on_distance(3), placement_step=1):
                    gate.warp_in(unit_type, point)
        if self.units.not_ready and self.already_pending(unit_type):
            self.seen.add("warping in")


class TerranBot(TwoBaseBot):
    """It walls the ramp of a ladder map, which is what the library's wall positions are for."""

    army_types = frozenset({Type.MARINE, Type.MARAUDER})

    async def raise_buildings(self):
        depots = self.structures.of_type({Type.SUPPLYDEPOT, Type.SUPPLYDEPOTLOWERED})
        barracks, has_wall = self.count(Type.BARRACKS), self.game_info.map_name.endswith("LE")
        corners = self.main_base_ramp.corner_depots if has_wall else ()
        unbuilt = [corner for corner in corners if not depots.closer_than(1, corner)]
        if (
            has_wall
            and not unbuilt
            and self.structures.closer_than(1, self.main_base_ramp.barracks_correct_placement)
        ):
            self.seen.add("ramp walled")
        for depot in depots(Type.SUPPLYDEPOT).ready:
            depot(Ability.MORPH_SUPPLYDEPOT_LOWER)
        if self.needs_supply(Type.SUPPLYDEPOT, 4 + 2 * barracks):
            behind = self.start_location.towards(self.game_info.map_center, -9)
            await self.build(Type.SUPPLYDEPOT, near=unbuilt[0] if unbuilt else behind)
        elif self.wants(Type.BARRACKS, 1) and has_wall:
            await self.build(Type.BARRACKS, near=self.main_base_ramp.barracks_correct_placement)
        elif self.wants(Type.BARRACKS, 1 if self.count(Type.COMMANDCENTER) < 2 else 4):
            if point := await self.find_placement(
                Type.BARRACKS, self.home, placement_step=6, addon_place=True
            ):
                self.select_build_worker(point, force=True).build(Type.BARRACKS, point)
        elif barracks and self.wants(Type.REFINERY, 1):
            await self.take_gas(Type.REFINERY)
        elif barracks and self.wants(Type.COMMANDCENTER, 2):
            await self.expand_now()

    async def make_units(self):
        for hall in self.townhalls(Type.COMMANDCENTER).ready.idle:
            if self.wants(Type.ORBITALCOMMAND, 9):
                hall.build(Type.ORBITALCOMMAND)
        for orbital in self.townhalls(Type.ORBITALCOMMAND).filter(lambda one: one.energy >= 50):
            orbital(Ability.CALLDOWNMULE_CALLDOWNMULE, self.mineral_field.closest_to(orbital))
        if (
            self.supply_workers < WORKERS
            and self.structures(Type.BARRACKS).ready.amount <= self.count(Type.ORBITALCOMMAND) * 9
        ):
            self.train(Type.SCV)
        if self.count(Type.COMMANDCENTER) < 2 and not self.researched:
            return
        for barracks in self.structures(Type.BARRACKS).ready.idle.filter(lambda one: not one.has_add_on):
            add_on = Type.BARRACKSREACTOR if self.count(Type.BARRACKSTECHLAB) else Type.BARRACKSTECHLAB
            if self.can_afford(add_on) and await self.can_place_single(
                Type.SUPPLYDEPOT, barracks.add_on_position
            ):
                barracks.build(add_on)
                return
        if not self.already_pending_upgrade(Upgrade.STIMPACK):
            self.research(Upgrade.STIMPACK)
        if any(len(barracks.orders) == 2 for barracks in self.structures.filter(lambda one: one.has_reactor)):
            self.seen.add("two at a time")
        if not (self.researched and self.train(Type.MARAUDER)):
            self.train(Type.MARINE, 4)


class ZergBot(TwoBaseBot):
    army_types = frozenset({Type.ZERGLING, Type.ROACH, Type.RAVAGER})

    async def raise_buildings(self):
        if self.needs_supply(Type.OVERLORD, 2 + self.supply_used // 8):
            self.train(Type.OVERLORD)
        elif self.supply_workers >= 15 and self.wants(Type.HATCHERY, 2):
            await self.expand_now()
        elif self.count(Type.HATCHERY) > 1:
            if self.wants(Type.SPAWNINGPOOL, 1):
                await self.build(Type.SPAWNINGPOOL, near=self.home)
            elif self.count(Type.SPAWNINGPOOL) and self.wants(Type.EXTRACTOR, 1):
                await self.take_gas(Type.EXTRACTOR)
            elif self.wants(Type.ROACHWARREN, 1):
                await self.build(Type.ROACHWARREN, near=self.home)

    async def make_units(self):
        await self.use_queens()
        if self.supply_workers >= 15 and self.count(Type.HATCHERY) < 2 and not self.researched:
            return
        if self.wants(Type.QUEEN, 3):
            self.train(Type.QUEEN)
        if not self.already_pending_upgrade(Upgrade.ZERGLINGMOVEMENTSPEED):
            self.research(Upgrade.ZERGLINGMOVEMENTSPEED)
        if self.researched and self.units(Type.ROACH) and self.wants(Type.RAVAGER, 1):
            self.units(Type.ROACH).first.train(Type.RAVAGER)
        if (
            self.larva.amount > 3 * self.townhalls.amount
            or self.larva.closer_than(6, self.townhalls.first).amount > 3
        ):
            self.seen.add("spare larvae")
        if self.supply_workers + self.already_pending(Type.DRONE) < WORKERS:
            self.train(Type.DRONE, 2)
        elif not (self.already_pending_upgrade(Upgrade.ZERGLINGMOVEMENTSPEED) and self.train(Type.ROACH, 2)):
            self.train(Type.ZERGLING)

    async def use_queens(self):
        spreaders = self.units(Type.QUEEN).idle + self.structures(Type.CREEPTUMORBURROWED)
        if not spreaders:
            return
        for unit, abilities in zip(spreaders, await self.get_available_abilities(spreaders), strict=True):
            hall = self.townhalls.ready.closest_to(unit)
            if Ability.EFFECT_INJECTLARVA in abilities and not hall.has_buff(BuffId.QUEENSPAWNLARVATIMER):
                unit(Ability.EFFECT_INJECTLARVA, hall)
                continue
            for ability in {Ability.BUILD_CREEPTUMOR_QUEEN, Ability.BUILD_CREEPTUMOR_TUMOR} & {*abilities}:
                ahead = unit.position.towards(self.game_info.map_center, 7)
                if self.count(Type.CREEPTUMOR) < 2 + 2 * unit.is_structure and (
                    point := await self.find_placement(ability, ahead, 3, placement_step=1)
                ):
                    assert self.has_creep(point)
                    unit(ability, point)


BOTS = {Race.Protoss: ProtossBot, Race.Terran: TerranBot, Race.Zerg: ZergBot}
