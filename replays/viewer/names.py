"""The names that players use, for the game's internal ones."""

import re

_KNOWN_AS = {
    "no_op": "Wait",
    "raw_move_camera": "Move camera",
    "Smart": "Right-click",
    "HarvestGather": "Gather",
    "HarvestReturn": "Return cargo",
    "HellionTank": "Hellbat",
    "VikingFighter": "Viking",
    "VikingAssault": "Viking (landed)",
    "LiberatorAG": "Liberator (sieged)",
    "SiegeTankSieged": "Siege Tank (sieged)",
    "ThorAP": "Thor (high impact)",
    "NydusCanal": "Nydus Worm",
    "InfestorTerran": "Infested Terran",
    "CreepTumorQueen": "Creep Tumor",
    "AdeptPhaseShift": "Adept Shade",
    "DisruptorPhased": "Purification Nova",
    "BlinkTech": "Blink",
    "PsiStormTech": "Psionic Storm",
    "WarpGateResearch": "Warp Gate",
    "ShieldWall": "Combat Shield",
    "PunisherGrenades": "Concussive Shells",
    "AdeptPiercingAttack": "Resonating Glaives",
    "CentrificalHooks": "Centrifugal Hooks",
    "zerglingmovementspeed": "Metabolic Boost",
    "zerglingattackspeed": "Adrenal Glands",
    "overlordspeed": "Pneumatized Carapace",
}
_NOISE = re.compile(
    r"^(Effect|Behavior)_|_(pt|unit|quick)$|MP(?![a-z])(?<=[a-z]MP)|^(Protoss|Terran|Zerg)(?=[A-Z])|Level(?=\d)"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])")


def label(name: str) -> str:
    """Of a unit type, an upgrade or a function: `Train_VoidRay_quick` is `Train Void Ray`."""
    if name in _KNOWN_AS:
        return _KNOWN_AS[name]
    joined = _NOISE.sub("", name).replace("_autocast", "Autocast").replace("_", "")
    return _KNOWN_AS.get(joined) or _WORD_START.sub(" ", joined)
