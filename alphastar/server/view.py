"""What one client is shown of a match."""

import numpy as np

from alphastar.game.jit import Record
from alphastar.game.observation import Alliance, Display
from alphastar.game.rules import UNIT_RULES
from alphastar.game.vocabulary import EFFECTS, UPGRADES
from alphastar.protocol import Message, messages
from alphastar.sc2.actions import to_messages
from alphastar.server import grids
from alphastar.server.match import MOVE_CAMERA, Deed, Match
from alphastar.server.minimap import write_minimap
from alphastar.server.standing import player_results, write_player_common, write_score
from alphastar.server.units import Unit, UnitWriter, listed_units, owner_id
from alphastar.sim.figures import FIGURES

_UPGRADE_IDS = np.array([int(row["id"]) for row in UPGRADES.rows])
_EFFECT_IDS = tuple(int(row["id"]) for row in EFFECTS.rows)
_POWERS, _RADARS = UNIT_RULES["power"].tolist(), FIGURES["radar"].tolist()

api = messages()


class View:
    """Actions, errors, deaths and chat are each reported once, in the first observation after them."""

    def __init__(self, match: Match, side: int, options: Message) -> None:
        self.options, self._match, self._side = options, match, side
        x, y = self.observation["map"]["start"]
        self._camera = messages("common").Point(x=x, y=y)
        self._chat: list[Message] = []
        self._tags_in_sight: set[int] = set()
        self._writer = UnitWriter(match.game, self.observation, side)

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
                reply.action_errors.add(unit_tag=event.tag, ability_id=event.ability, result=event.result)
        reply.chat.extend(self._chat)
        self._chat.clear()
        if self._match.score is not None:
            reply.player_result.extend(player_results(self._match.score))
        self._write_state(reply.observation)

    def _echo(self, deed: Deed, reply: Message) -> None:
        command = deed.command
        if command["function"] == MOVE_CAMERA:
            self._camera.x, self._camera.y = command["x"], command["y"]
        for action in to_messages(command):
            action.game_loop = deed.loop
            if action.action_raw.HasField("toggle_autocast"):
                action.action_raw.toggle_autocast.ability_id = deed.ability
            elif action.action_raw.HasField("unit_command"):
                action.action_raw.unit_command.ability_id = deed.ability
                if not command["queued"]:
                    action.action_raw.unit_command.ClearField("queue_command")
            reply.actions.append(action)

    def _write_state(self, message: Message) -> None:
        observation, options = self.observation, self.options
        units = [
            unit
            for unit in listed_units(observation)
            if options.show_cloaked or unit.display != Display.HIDDEN or unit.is_blip
        ]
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
        self._writer.write(units, raw.units)
        self._write_circles(raw, units)
        raw.player.camera.CopyFrom(self._camera)
        raw.player.upgrade_ids.extend(_UPGRADE_IDS[observation["player"]["upgrades"] > 0].tolist())
        grids.write_image(raw.map_state.visibility, grids.visibility(observation))
        grids.write_image(raw.map_state.creep, grids.unpacked(observation["creep"], observation))
        if dead := self._take_deaths(units):
            raw.event.dead_units.extend(dead)

    def _write_circles(self, raw: Message, units: list[Unit]) -> None:
        """Power fields, radar rings and effects."""
        for unit in units:
            if unit.alliance == Alliance.SELF and unit.build_progress >= 1:
                if _POWERS[unit.type]:
                    raw.player.power_sources.add(
                        tag=unit.tag, radius=_POWERS[unit.type], pos={"x": unit.x, "y": unit.y}
                    )
                if _RADARS[unit.type]:
                    raw.radar.add(radius=_RADARS[unit.type], pos={"x": unit.x, "y": unit.y})
        for x, y, radius, kind, alliance in self.observation["effects"][
            : self.observation["effect_count"]
        ].tolist():
            raw.effects.add(
                effect_id=_EFFECT_IDS[kind],
                pos=[{"x": x, "y": y}],
                radius=radius,
                alliance=alliance,
                owner=owner_id(alliance, self._side),
            )

    def _take_deaths(self, units: list[Unit]) -> list[int]:
        bodies = self._match.game["bodies"][: self._match.game["used_slots"]]
        dead = self._tags_in_sight - set(bodies["tag"][bodies["alive"]].tolist())
        self._tags_in_sight = {unit.tag for unit in units if unit.display == Display.VISIBLE}
        return sorted(dead)
