"""Commands as the real game's raw actions."""

from alphastar.game.jit import Record
from alphastar.game.rules import FUNCTION_RULES, Target
from alphastar.protocol import Message, messages
from alphastar.sc2.ids import ABILITIES


def to_messages(command: Record) -> list[Message]:
    """The `Action` messages for a COMMAND: none for a no-op, and one for each repeat."""
    target = FUNCTION_RULES["target"][command["function"]]
    if target == Target.NOTHING:
        return []
    action = messages().Action()
    if target == Target.CAMERA:
        centre = action.action_raw.camera_move.center_world_space
        centre.x, centre.y = command["x"], command["y"]
        return [action]
    raw = action.action_raw.toggle_autocast if target == Target.AUTOCAST else action.action_raw.unit_command
    raw.ability_id = ABILITIES[command["function"]]
    raw.unit_tags.extend(command["tags"][: command["count"]].tolist())
    if target == Target.AUTOCAST:
        return [action]
    raw.queue_command = bool(command["queued"])
    if target == Target.POINT:
        raw.target_world_space_pos.x, raw.target_world_space_pos.y = command["x"], command["y"]
    elif target == Target.UNIT:
        raw.target_unit_tag = int(command["target_tag"])
    return [action] * max(int(command["repeat"]), 1)
