"""Which events count towards a build order, by the real game's tracker names.

Workers and supply are left out, as in the paper's statistic z: every build makes them all the time.
"""

_ARMY = """
    Marine Marauder Reaper Ghost Hellion HellionTank WidowMine SiegeTank Cyclone Thor VikingFighter Medivac
    Liberator Raven Banshee Battlecruiser

    Zealot Stalker Sentry Adept HighTemplar DarkTemplar Archon Observer WarpPrism Immortal Colossus Disruptor
    Phoenix VoidRay Oracle Tempest Carrier Mothership MothershipCore

    Queen Zergling Baneling Roach Ravager Hydralisk LurkerMP Infestor SwarmHostMP Ultralisk Overseer Mutalisk
    Corruptor BroodLord Viper
"""

_BUILDINGS = """
    CommandCenter Refinery RefineryRich Barracks EngineeringBay Bunker MissileTurret SensorTower Factory
    GhostAcademy Starport Armory FusionCore BarracksTechLab BarracksReactor FactoryTechLab FactoryReactor
    StarportTechLab StarportReactor

    Nexus Assimilator AssimilatorRich Gateway Forge CyberneticsCore PhotonCannon ShieldBattery
    RoboticsFacility Stargate TwilightCouncil RoboticsBay FleetBeacon TemplarArchive DarkShrine

    Hatchery Extractor ExtractorRich SpawningPool EvolutionChamber SpineCrawler SporeCrawler RoachWarren
    BanelingNest HydraliskDen LurkerDenMP InfestationPit Spire NydusNetwork NydusCanal UltraliskCavern
"""

COUNTED_TYPES = frozenset(_ARMY.split() + _BUILDINGS.split())

# Pairs of (before, after), because landing or unburrowing also changes a unit's type to one of these.
COUNTED_MORPHS = frozenset(
    {
        ("CommandCenter", "OrbitalCommand"),
        ("CommandCenter", "PlanetaryFortress"),
        ("Hatchery", "Lair"),
        ("Lair", "Hive"),
        ("Spire", "GreaterSpire"),
        ("BanelingCocoon", "Baneling"),
        ("BroodLordCocoon", "BroodLord"),
        ("LurkerMPEgg", "LurkerMP"),
        ("OverlordCocoon", "Overseer"),
        ("RavagerCocoon", "Ravager"),
    }
)
