"""Which build of the real game the server passes for."""

from alphastar.protocol import Message
from alphastar.sim.roster import RULES_HASH

BASE_BUILD = 75689
DATA_VERSION = "B89B5D6FA7CBF6452E721311BFBC6CB2"


def write_version(reply: Message, rules_hash: str = RULES_HASH) -> None:
    """Fill the version fields of a ping or a replay's info."""
    # The suffix has no dot, since clients drop the last dotted part to get "4.10.0".
    reply.game_version = f"4.10.0.{BASE_BUILD}-sim-{rules_hash}"
    reply.data_version = DATA_VERSION
    reply.data_build = reply.base_build = BASE_BUILD
