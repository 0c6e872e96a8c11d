"""A staged scene behind the server's own code, with no sockets between."""

import asyncio

import numpy as np

from alphastar.game.observation import CHANGING_PLANES, OBSERVATION, UNIT
from alphastar.game.vocabulary import FUNCTIONS, RACES, UNITS
from alphastar.sc2.ids import Ids
from alphastar.sc2.observations import Observer
from alphastar.server.game_info import write_game_info
from alphastar.server.lobby import Lobby, Player
from alphastar.server.match import Match
from alphastar.server.play import Play
from alphastar.server.queries import Oracle
from tests.helpers import Scene
from tests.server.clients import OPTIONS, api, command, errors, query


def assert_same(served, direct):
    for name in ("loop", "unit_count", "effect_count", "player", *CHANGING_PLANES):
        assert np.array_equal(served[name], direct[name]), (name, served[name], direct[name])
    assert np.array_equal(*(one["effects"][: one["effect_count"]] for one in (served, direct)))
    ours, theirs = (one["units"][: one["unit_count"]] for one in (served, direct))
    for name in UNIT.names:
        assert np.array_equal(ours[name], theirs[name]), [
            (name, UNITS.names[other["type"]], FUNCTIONS.names[other["orders"][0]], one[name], other[name])
            for one, other in zip(ours, theirs, strict=True)
            if np.any(one[name] != other[name])
        ]


def assert_same_map(served, direct):
    for name in direct.dtype.names:
        assert np.array_equal(served[name], direct[name]), name


class Stage:
    """The client is the first side. Each look checks that both sides' messages read back unchanged."""

    def __init__(self, scene, options=OPTIONS):
        races = [RACES[race] for race in scene.sim.observations["player"]["race"]]
        players = tuple(Player(race_requested=race) for race in races)
        lobby = Lobby(map="small", map_name="", map_path="", seed=0, players=players)
        self.scene, self._match = scene, Match(lobby)
        self._match.sim = scene.sim
        self._plays = [Play(self._match, side, options) for side in (0, 1)]
        self._read, self._observers = np.zeros(2, OBSERVATION), []
        for side in (0, 1):
            info = api.ResponseGameInfo()
            write_game_info(info, lobby, side, options, scene.sim.observations[side])
            self._observers.append(Observer(info, Ids(), self._read[side]))

    @classmethod
    def of(cls, *races):
        scene = Scene(races=races)
        scene.fund(5000, 5000)
        return cls(scene)

    def message(self, side=0):
        reply = api.ResponseObservation()
        self._plays[side].view.write(reply)
        return api.ResponseObservation.FromString(reply.SerializeToString())

    def look(self, loops=8):
        self._match.advance(self._match.loop + loops)
        replies = self.message(0), self.message(1)
        for side, reply in enumerate(replies):
            self._observers[side].read(reply.observation)
            assert_same(self._read[side], self.scene.sim.observations[side])
        return replies[0]

    def send(self, *actions, side=0):
        play = self._plays[side]
        asyncio.run(play.step(self._match.loop - play._horizon))
        return list(map(errors.ActionResult.Name, play.act(actions)))

    def act(self, ability, *tags, point=None, target=None):
        point = None if point is None else tuple(point)
        return self.send(command(ability, list(map(int, tags)), point, target and int(target)))[0]

    def ask(self, **request):
        reply = query.ResponseQuery()
        Oracle(query.RequestQuery(**request), self.scene.sim.observations[0], self.scene.state).write(reply)
        return reply

    def abilities(self, tag, **request):
        (answer,) = self.ask(abilities=[{"unit_tag": int(tag)}], **request).abilities
        return {one.ability_id for one in answer.abilities}

    def fits(self, ability, point, **more):
        site = {"ability_id": ability, "target_pos": {"x": point[0], "y": point[1]}, **more}
        return (
            self.ask(placements=[site], ignore_resource_requirements=True).placements[0].result
            == errors.Success
        )


def unit_of(reply, tag):
    return next((unit for unit in reply.observation.raw_data.units if unit.tag == tag), None)
