"""A Protoss bot on unmodified python-sc2. Run it with the Python of `.venv-sc2`.

With `--GamePort`, it joins a game by the ladder's contract. Without, it launches the game in SC2PATH and
plays the Computer, or with `--Mirror` a copy of itself. Its last line of output is a report in JSON.
"""

import argparse
import asyncio
import json
import random
import sys

import aiohttp
from loguru import logger
from sc2 import maps
from sc2.bot_ai import BotAI
from sc2.client import Client
from sc2.data import AIBuild, Difficulty, Race
from sc2.ids.ability_id import AbilityId
from sc2.ids.unit_typeid import UnitTypeId as Type
from sc2.ids.upgrade_id import UpgradeId
from sc2.main import _play_game, run_game
from sc2.player import Bot, Computer
from sc2.portconfig import Portconfig

WEAPONS = UpgradeId.PROTOSSGROUNDWEAPONSLEVEL1
WORKERS, GATEWAYS, ATTACKERS = 34, 5, 14


class ProtossBot(BotAI):
    def __init__(self, step, surrender_loop):
        self.step, self.surrender_loop = step, surrender_loop
        self.built, self.researched, self.deaths, self.attacked, self.result = [], [], 0, False, None

    async def on_start(self):
        self.client.game_step = self.step
        await self.chat_send("gl hf")

    async def on_step(self, iteration):
        if self.state.game_loop >= self.surrender_loop:
            await self.client.leave()
            return
        self.fight()
        if self.townhalls.ready and self.workers:
            await self.distribute_workers()
            await self.raise_buildings()
            await self.make_units()

    def count(self, unit_type):
        return self.structures(unit_type).ready.amount + self.already_pending(unit_type)

    def wants(self, unit_type, most):
        is_unlocked = self.tech_requirement_progress(unit_type) == 1
        return self.count(unit_type) < most and is_unlocked and self.can_afford(unit_type)

    async def raise_buildings(self):
        home = self.start_location.towards(self.game_info.map_center, 8)
        pylons, gateways = self.structures(Type.PYLON).ready, self.count(Type.GATEWAY)
        if (
            self.supply_left < 4 + 2 * gateways
            and self.supply_cap < 200
            and not self.already_pending(Type.PYLON)
        ):
            await self.build(Type.PYLON, near=home, placement_step=3)
        elif gateways and self.wants(Type.NEXUS, 2):
            await self.expand_now()
        elif self.count(Type.NEXUS) > 1 and self.wants(Type.ASSIMILATOR, 1):
            await self.build(Type.ASSIMILATOR, near=self.vespene_geyser.closest_to(self.start_location))
        elif pylons:
            plan = [(Type.GATEWAY, 1)]
            if self.count(Type.NEXUS) > 1:
                plan += [(Type.FORGE, 1), (Type.CYBERNETICSCORE, 1), (Type.GATEWAY, GATEWAYS)]
            if wanted := next((kind for kind, most in plan if self.wants(kind, most)), None):
                await self.build(wanted, near=pylons.random.position, placement_step=2)

    async def make_units(self):
        if self.supply_workers < WORKERS:
            self.train(Type.PROBE)
        if self.count(Type.NEXUS) < 2 and not self.researched:
            return
        if (forges := self.structures(Type.FORGE).ready.idle) and not self.already_pending_upgrade(WEAPONS):
            (abilities,) = await self.get_available_abilities([forges.first])
            if AbilityId.FORGERESEARCH_PROTOSSGROUNDWEAPONSLEVEL1 in abilities:
                self.research(WEAPONS)
        elif self.structures(Type.CYBERNETICSCORE).ready and self.can_afford(Type.STALKER):
            self.train(Type.STALKER)
        else:
            self.train(Type.ZEALOT)

    def fight(self):
        army = self.units.of_type({Type.ZEALOT, Type.STALKER})
        if army.amount >= ATTACKERS and self.researched:
            self.attacked = True
            target = self.enemy_structures.random_or(self.enemy_start_locations[0]).position
        elif (
            intruders := self.enemy_units.in_distance_of_group(self.structures, 12)
            if self.structures
            else None
        ):
            target = intruders.first.position
        else:
            return
        for unit in army.idle:
            unit.attack(target)

    async def on_building_construction_complete(self, unit):
        self.built.append(unit.name)

    async def on_upgrade_complete(self, upgrade):
        self.researched.append(upgrade.name)

    async def on_unit_destroyed(self, unit_tag):
        self.deaths += 1

    async def on_end(self, game_result):
        self.result = game_result.name

    def report(self):
        fields = ("result", "built", "researched", "deaths", "attacked")
        return {"loop": self.state.game_loop} | {name: getattr(self, name) for name in fields}


async def join_ladder_game(player, flags):
    ports = None
    if (start := flags.StartPort) is not None:
        ports = Portconfig(server_ports=[start + 2, start + 3], player_ports=[[start + 4, start + 5]])
    url = f"ws://{flags.LadderServer}:{flags.GamePort}/sc2api"
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
        await _play_game(player, Client(socket), flags.RealTime, ports)


def parse_flags():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--GamePort", type=int)
    parser.add_argument("--StartPort", type=int)
    parser.add_argument("--LadderServer", default="127.0.0.1")
    parser.add_argument("--RealTime", action="store_true")
    parser.add_argument("--Mirror", action="store_true")
    parser.add_argument("--Map", default="SimSmall")
    parser.add_argument("--Difficulty", default="VeryEasy")
    parser.add_argument("--Build", default="Macro")
    parser.add_argument("--Seed", type=int, default=1)
    parser.add_argument("--Step", type=int, default=24, help="Loops between decisions.")
    parser.add_argument("--SurrenderLoop", type=int, default=30_000, help="Leave the game at this loop.")
    parser.add_argument("--Replay")
    return parser.parse_known_args()[0]


def main():
    flags = parse_flags()
    logger.remove()
    logger.add(sys.stderr, level="WARNING")
    random.seed(flags.Seed)
    player, mirror = (Bot(Race.Protoss, ProtossBot(flags.Step, flags.SurrenderLoop), name) for name in "AB")
    if flags.GamePort is not None:
        asyncio.run(join_ladder_game(player, flags))
    else:
        computer = Computer(Race.Protoss, Difficulty[flags.Difficulty], AIBuild[flags.Build])
        players = [player, mirror if flags.Mirror else computer]
        run_game(
            maps.get(flags.Map), players, flags.RealTime, save_replay_as=flags.Replay, random_seed=flags.Seed
        )
    print(json.dumps(player.ai.report()))


if __name__ == "__main__":
    main()
