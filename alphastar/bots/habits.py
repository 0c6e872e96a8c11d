"""The teachers' reflexes."""

from alphastar.bots.reflexes import Reflex, When, tabulate
from alphastar.bots.view import AIR, BUILDING, GROUND, TROOPS

_NEAR, _CLEAR = When.NEAR, When.CLEAR

FIGHTING = tabulate(
    Reflex("SiegeTank", "Morph_SiegeMode_quick", _NEAR, 12, GROUND | BUILDING),
    Reflex("SiegeTankSieged", "Morph_Unsiege_quick", _CLEAR, 14, GROUND | BUILDING),
    Reflex("WidowMine", "BurrowDown_quick", _NEAR, 9, TROOPS),
    Reflex("WidowMineBurrowed", "BurrowUp_quick", _CLEAR, 11, TROOPS),
    Reflex("LurkerMP", "BurrowDown_quick", _NEAR, 9, GROUND | BUILDING),
    Reflex("LurkerMPBurrowed", "BurrowUp_quick", _CLEAR, 10, GROUND | BUILDING),
    Reflex("Liberator", "Morph_LiberatorAGMode_pt", _NEAR, 8, GROUND),
    Reflex("LiberatorAG", "Morph_LiberatorAAMode_quick", _CLEAR, 10, GROUND),
    Reflex("Oracle", "Behavior_PulsarBeamOn_quick", _NEAR, 6, GROUND, "OracleWeapon", energy=45),
    Reflex("Marine", "Effect_Stim_quick", _NEAR, 7, TROOPS, "Stimpack", health=0.8),
    Reflex("Marauder", "Effect_Stim_quick", _NEAR, 7, GROUND, "StimpackMarauder", health=0.8),
    Reflex("Banshee", "Behavior_CloakOn_quick", _NEAR, 9, TROOPS, "BansheeCloak", energy=45),
    Reflex("Infestor", "Effect_FungalGrowth_pt", _NEAR, 10, TROOPS),
    Reflex("Viper", "Effect_ParasiticBomb_unit", _NEAR, 8, AIR, period=224),
    Reflex("Viper", "Effect_BlindingCloud_pt", _NEAR, 10, GROUND),
    Reflex("HighTemplar", "Effect_PsiStorm_pt", _NEAR, 9, TROOPS, period=112),
    Reflex("Disruptor", "Effect_PurificationNova_pt", _NEAR, 11, GROUND, period=256),
    Reflex("SwarmHostMP", "Effect_SpawnLocusts_pt", _NEAR, 16, GROUND | BUILDING, period=336),
)
"""What a unit needs to be of use."""

RESTORING = tabulate(
    Reflex("WarpGate", "Morph_Gateway_quick"),
    Reflex("BarracksFlying FactoryFlying StarportFlying CommandCenterFlying OrbitalCommandFlying", "Land_pt"),
    Reflex("SpineCrawlerUprooted SporeCrawlerUprooted", "Morph_Root_pt"),
    Reflex("DroneBurrowed ZerglingBurrowed BanelingBurrowed QueenBurrowed RoachBurrowed", "BurrowUp_quick"),
    Reflex("RavagerBurrowed HydraliskBurrowed InfestorBurrowed UltraliskBurrowed", "BurrowUp_quick"),
    Reflex("SwarmHostBurrowedMP", "BurrowUp_quick"),
    Reflex("ObserverSiegeMode", "Morph_ObserverMode_quick"),
    Reflex("OverseerSiegeMode", "Morph_OverseerMode_quick"),
    Reflex("WarpPrismPhasing", "Morph_WarpPrismTransportMode_quick"),
    Reflex("Medivac WarpPrism OverlordTransport", "UnloadAllAt_pt", When.LADEN),
    Reflex("NydusNetwork", "UnloadAll_quick", When.LADEN),
)
"""Undoing what a teacher never does on purpose. A Warp Gate shows no cooldown, so it is turned back."""
