"""Runs a bot of `sc2_races.py` on unmodified python-sc2, with the Python of `.venv-sc2`.

With `--GamePort`, it joins a game by the ladder's contract. Without, it launches the game in SC2PATH and
plays the Computer, or with `--Mirror` another such bot. Its last line of output is a report in JSON.
"""

import argparse
import asyncio
import json
import random
import sys

import aiohttp
from loguru import logger
from sc2 import maps
from sc2.client import Client
from sc2.data import AIBuild, Difficulty, Race
from sc2.main import _play_game, run_game
from sc2.player import Bot, Computer
from sc2.portconfig import Portconfig
from sc2_races import BOTS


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
    parser.add_argument("--Race", default="Protoss")
    parser.add_argument("--EnemyRace", default="Protoss")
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
    player, mirror = (
        Bot(Race[race], BOTS[Race[race]](flags.Step, flags.SurrenderLoop), name)
        for race, name in ((flags.Race, "A"), (flags.EnemyRace if flags.Mirror else flags.Race, "B"))
    )
    if flags.GamePort is not None:
        asyncio.run(join_ladder_game(player, flags))
    else:
        computer = Computer(Race[flags.EnemyRace], Difficulty[flags.Difficulty], AIBuild[flags.Build])
        players = [player, mirror if flags.Mirror else computer]
        run_game(
            maps.get(flags.Map), players, flags.RealTime, save_replay_as=flags.Replay, random_seed=flags.Seed
        )
    print(json.dumps(player.ai.report()))


if __name__ == "__main__":
    main()
