"""What one client is shown of a match."""

import numpy as np

from alphastar.game.jit import Record
from alphastar.game.observation import Alliance, Display
from alphastar.game.rules import UNIT_RULES
from alphastar.game.vocabulary import UPGRADES
from alphastar.sc2.actions import to_messages
from alphastar.sc2.ids import Message
from alphastar.sc2.protocol import messages
from alphastar.server import grids
from alphastar.server.abilities import specific_ability
from alphastar.server.match import MOVE_CAMERA, Deed, Match
from alphastar.server.minimap import write_minimap
from alphastar.server.standing import player_results, write_player_common, write_score
from alphastar.server.units import Unit, UnitWriter, listed_units

_UPGRADE_IDS = np.array([int(row["id"]) for row in UPGRADES.rows])

api = messages()


class View:
    """Actions, errors, deaths and chat are each reported once, in the first observation after them."""

    def __init__(self, match: Match, side: int, options: Message) -> None:
        self.options, self._match, self._side = options, match, side
        x, y = self.observation["map"]["start"]
        self._camera = messages("common").Point(x=x, y=y)
        self._chat: list[Message] = []
        self._tags_in_sight: set[int] = set()

    @property
    def observation(self) -> Record:
        return self._match.sim.observations[self._side]

    def hear(self, side: int, text: str) -> None:
        self._chat.append(api.ChatReceived(player_id=side + 1, message=text))

    def write(self, reply: Message) -> None:
        """Fill a `ResponseObservation`."""
        for event in self._match.take_events(self._side):
            if isinstance(event, Deed):
                self._echo(event, reply)
            else:
                ability = specific_ability(event.function, self.observation["player"])
                reply.action_errors.add(unit_tag=event.tag, ability_id=ability, result=event.result)
        reply.chat.extend(self._chat)
        self._chat.clear()
        if self._match.score is not None:
            reply.player_result.extend(player_results(self._match.score))
        self._write_state(reply.observation)

    def _echo(self, deed: Deed, reply: Message) -> None:
        command = deed.command
        ability = specific_ability(command["function"], self.observation["player"])
        if command["function"] == MOVE_CAMERA:
            self._camera.x, self._camera.y = command["x"], command["y"]
        for action in to_messages(command):
            action.game_loop = deed.loop
            if action.action_raw.HasField("unit_command"):
                action.action_raw.unit_command.ability_id = ability
                if not command["queued"]:
                    action.action_raw.unit_command.ClearField("queue_command")
            reply.actions.append(action)

    def _write_state(self, message: Message) -> None:
        observation, options = self.observation, self.options
        units = listed_units(observation)
        message.game_loop = self._match.loop
        write_player_common(message.player_common, observation, self._side)
        if options.score:
            write_score(message.score, observation)
        if options.raw:
            self._write_raw(message.raw_data, units)
        if options.HasField("feature_layer"):
            layers = message.feature_layer_data.minimap_renders
            write_minimap(layers, options.feature_layer, observation, units, self._side, self._camera)

    def _write_raw(self, raw: Message, units: list[Unit]) -> None:
        observation = self.observation
        writer = UnitWriter(self._match.game, observation, self._side)
        for unit in units:
            writer.write(unit, raw.units.add())
            if (
                (power := UNIT_RULES["power"][unit.type])
                and unit.alliance == Alliance.SELF
                and unit.build_progress >= 1
            ):
                source = raw.player.power_sources.add(tag=unit.tag, radius=power)
                source.pos.x, source.pos.y = unit.x, unit.y
        raw.player.camera.CopyFrom(self._camera)
        raw.player.upgrade_ids.extend(_UPGRADE_IDS[observation["player"]["upgrades"] > 0].tolist())
        grids.write_image(raw.map_state.visibility, grids.visibility(observation))
        grids.write_image(raw.map_state.creep, grids.unpacked(observation["creep"], observation))
        if dead := self._take_deaths(units):
            raw.event.dead_units.extend(dead)

    def _take_deaths(self, units: list[Unit]) -> list[int]:
        bodies = self._match.game["bodies"][: self._match.game["used_slots"]]
        dead = self._tags_in_sight - set(bodies["tag"][bodies["alive"]].tolist())
        self._tags_in_sight = {unit.tag for unit in units if unit.display == Display.VISIBLE}
        return sorted(dead)
