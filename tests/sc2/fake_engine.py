"""A game binary that follows a script, to fail and to end games in ways that a sound engine will not.

Its install's `script.json` may hold `ending`, `end_loop`, `winner`, `leak_mb` (for each step) and `fault`.
It plays any replay as one in which the Nexus is rallied to a mineral field at each of the loops in `orders`.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from websockets.sync.server import serve

from alphastar.protocol import messages
from alphastar.sc2.install import Install

MAP = "Flat"
SIDE = 32
NEXUS, MINERAL_FIELD, UNKNOWN_UNIT, SMART = 59, 341, 60_000, 1
FOGGED_TAG, LIVE_TAG, UNFOGGED_LOOP = 7, 8, 100


def write_fake_install(root, **script):
    binary = root / "Versions" / "Base75689" / "SC2_x64"
    binary.parent.mkdir(parents=True)
    binary.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P "{__file__}" "$@"\n')
    binary.chmod(0o755)
    (root / "Maps").mkdir()
    (root / "Maps" / f"{MAP}.SC2Map").write_bytes(b"flat")
    (root / "script.json").write_text(json.dumps(script))
    return Install.find(root)


def image():
    return {"bits_per_pixel": 1, "size": {"x": SIDE, "y": SIDE}, "data": b"\xff" * (SIDE * SIDE // 8)}


class Fake:
    def __init__(self, script):
        self.script, self.status, self.is_host, self.leaked = script, "launched", False, []

    def answer(self, request):
        kind = request.WhichOneof("request")
        if self.script.get("fault") == f"crash in {kind}":
            os._exit(1)
        reply = getattr(self, kind, lambda _: {})(getattr(request, kind))
        body = {"error": [reply]} if isinstance(reply, str) else {kind: reply}
        return messages().Response(id=request.id, status=self.status, **body)

    def create_game(self, _):
        if self.script.get("fault") == "bad map":
            return {"error": "InvalidMapData"}
        self.status, self.is_host = "init_game", True
        return {}

    def join_game(self, _):
        self.status, self.loop, self.asks_since_end = "in_game", 0, 0
        # The host is the second player, so that nothing can take a side for its id.
        self.player_id = 2 if self.is_host else 1
        return {"player_id": self.player_id}

    def start_replay(self, request):
        self.status, self.loop, self.asks_since_end = "in_replay", 0, 0
        self.player_id, self.untold = request.observed_player_id, list(self.script["orders"])
        return {}

    def replayed(self):
        """More units, and the actions since the last observation."""
        tag = LIVE_TAG if self.loop >= UNFOGGED_LOOP else FOGGED_TAG
        units = [{"tag": tag, "unit_type": MINERAL_FIELD, "alliance": "Neutral", "pos": {"x": 15, "y": 9.5}}]
        if self.script.get("fault") == "no fog":
            units.append({"tag": 4, "unit_type": NEXUS, "alliance": "Enemy", "pos": {"x": 25, "y": 25}})
        told = [loop for loop in self.untold if loop < self.loop]
        del self.untold[: len(told)]
        raw = {
            "unit_command": {
                "ability_id": SMART,
                "unit_tags": [self.player_id],
                "target_unit_tag": FOGGED_TAG,
            }
        }
        is_timed = self.script.get("fault") != "untimed actions"
        return units, [{"action_raw": raw, "game_loop": loop if is_timed else None} for loop in told]

    def leave_game(self, _):
        self.status, self.is_host = "launched", False
        return {}

    def game_info(self, _):
        size = {"x": SIDE, "y": SIDE}
        grids = dict.fromkeys(("pathing_grid", "placement_grid", "terrain_height"), image())
        return {"start_raw": {"map_size": size, "playable_area": {"p1": size}, **grids}}

    def save_replay(self, _):
        return {"data": b"replay"}

    @property
    def is_over(self):
        return self.loop >= self.script.get("end_loop", 1 << 20)

    def action(self, request):
        if self.script.get("ending") == "action fails":
            self.loop, self.status = self.script["end_loop"], "ended"
            return "Not supported if game has already ended"
        return {"result": ["NotEnoughMinerals"] * len(request.actions)}

    def step(self, request):
        self.leaked.append(b"x" * (self.script.get("leak_mb", 0) << 20))
        if self.script.get("ending") == "overshoot":
            self.loop += request.count
            return {}
        self.loop = min(self.loop + request.count, self.script.get("end_loop", 1 << 20))
        if self.is_over and self.script.get("ending") == "step fails":
            return "Game has already ended"
        if self.is_over:
            self.status = "ended"
        return {}

    def observation(self, _):
        ending, results = self.script.get("ending"), []
        if self.is_over:
            self.status, self.asks_since_end = "ended", self.asks_since_end + 1
            winner = self.script.get("winner")
            results = [
                {
                    "player_id": player,
                    "result": "Victory" if player == winner else "Defeat" if winner else "Tie",
                }
                for player in (1, 2)
            ]
            if ending == "no results" or (ending == "late results" and self.asks_since_end == 1):
                results = []
            if ending == "empty shell":
                return {"observation": {"game_loop": 2**32 - 1}, "player_result": results}
        units = [
            {"tag": self.player_id, "unit_type": NEXUS, "alliance": "Self", "pos": {"x": 9, "y": 9}},
            {"tag": 3, "unit_type": UNKNOWN_UNIT, "alliance": "Neutral", "pos": {"x": 5, "y": 5}},
        ]
        more, actions = self.replayed() if "orders" in self.script else ([], [])
        raw = {"units": units + more, "map_state": {"visibility": image(), "creep": image()}}
        return {
            "observation": {"game_loop": self.loop, "raw_data": raw},
            "player_result": results,
            "actions": actions,
        }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("-port", type=int)
    parser.add_argument("-dataDir", type=Path)
    arguments, _ = parser.parse_known_args()
    fake = Fake(json.loads((arguments.dataDir / "script.json").read_text()))
    print("Starting up...", flush=True)
    if fake.script.get("fault") == "crash at launch":
        sys.exit("libc++.so: cannot open shared object file")

    def talk(socket):
        while True:
            request = messages().Request.FromString(socket.recv(decode=False))
            socket.send(fake.answer(request).SerializeToString())

    with serve(talk, "127.0.0.1", arguments.port, ping_interval=None) as server:
        server.serve_forever()


if __name__ == "__main__":
    main()
