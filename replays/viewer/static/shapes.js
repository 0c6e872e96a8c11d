// What each type looks like from above, as [body, mark]. It faces right, and its radius is 10.
//
// Parts are separated by ";". A part is "oX,Y,R" for a circle, or points for a polygon, rounded if it
// starts with "~". Only one flank is given: what touches the axis is joined to its mirror image, and
// anything else is drawn on both sides.
export const SHAPES = {
  Probe: ["10,0 2,7 -6,9 -4,3 -8,0", "o2,0,2.6"],
  Zealot: ["7,0 3,4 3,9 -4,9 -6,4 -9,0", "14,4 3,6 3,10"],
  Stalker: ["9,0 5,4 11,11 0,6 -10,11 -5,4 -8,0", "o1,0,3"],
  Sentry: ["o1,0,8; -3,6 -13,8 -7,1", "o2,0,4"],
  Adept: ["13,0 3,4 3,10 -6,8 -8,0", "9,0 0,2.5 -4,0"],
  HighTemplar: ["~12,0 6,7 -13,14 -6,0", "o2,0,3.6"],
  DarkTemplar: ["9,0 6,8 -11,13 -2,5 -4,0", "15,0 3,2.2 -3,0"],
  Archon: ["11,0 6,2.5 8,8 2.5,6 0,11 -2.5,6 -8,8 -6,2.5 -11,0", "o0,0,4.6"],
  Immortal: ["6,0 5,4 12,4 12,8 -5,10 -9,5 -9,0", "12,5 12,7 -1,8 -1,5"],
  Colossus: ["10,12 0,2 -10,12 0,6; 11,0 8,6 3,7 -3,3 -12,0", "o6,3.2,1.7"],
  Disruptor: ["5,7 -3,14 -6,6; o0,0,9", "o0,0,5.5"],
  Observer: ["2,5 -4,12 -4,4; o0,0,6.5", "o2,0,2.6"],
  ObserverSiegeMode: ["2,4 9,11 -9,11 -2,4; o0,0,6.5", "o0,0,3.4"],
  WarpPrism: ["13,0 1,6 -3,11 -6,4 -11,0", "6,0 0,3.5 -6,0"],
  WarpPrismPhasing: ["12,0 4,4 0,12 -4,4 -12,0", "5,0 0,5 -5,0"],
  Phoenix: ["7,0 2,3 12,10 -2,10 -9,3 -6,0", "o0,0,2.2"],
  VoidRay: ["4,0 13,3 3,6.5 -9,5 -12,0", "9,0 0,2.4 -7,0"],
  Oracle: ["~13,0 6,10 -5,10 -14,5 -5,0", "o2,0,4"],
  Tempest: ["0,0 13,4 4,9 -8,8 -11,0", "o5,0,2.4"],
  Carrier: ["~16,0 7,6 -8,8 -13,4 -11,0", "9,2 -8,4.5 -8,2"],
  Mothership: ["12,0 5,5 6,10 -2,7 -6,10 -7,3 -12,0; o0,0,8.5", "o0,0,3; o3,5,1.2; o-6,0,1.2"],
  MothershipCore: ["2,5 -2,11 -5,4; o0,0,6.5", "o0,0,3.8"],
  Interceptor: ["10,0 -8,8 -3,0", ""],
  AdeptPhaseShift: ["", "13,0 3,4 3,10 -6,8 -8,0"],
  DisruptorPhased: ["o0,0,10", "o0,0,8"],
  ForceField: ["", "28,0 14,24 -14,24 -28,0"],
  OracleStasisTrap: ["10,0 0,10 -10,0", "o0,0,3"],

  SCV: ["5,0 5,4 10,4 10,8 -7,8 -7,0", "3,0 3,3 -2,3 -2,0"],
  MULE: ["4,0 11,5 6,10 -8,8 -10,0", "1,0 1,5 -5,5 -5,0"],
  Marine: ["o-1,0,8.5", "14,0 14,1.8 1,1.8 1,0"],
  Marauder: ["7,0 7,9 -5,10 -8,5 -8,0", "12,4.5 12,8.5 2,8.5 2,4.5"],
  Reaper: ["o1,0,7; -2,3 -2,10 -12,10 -10,3", "12,3 12,5.5 4,5.5 4,3"],
  Ghost: ["7,0 0,8 -9,0", "19,0 19,1.2 -1,1.8 -1,0"],
  Hellion: ["12,0 11,3 -9,5 -9,0; 9,4 9,7 4,7 4,4; -3,5 -3,9 -10,9 -10,5", "7,0 7,1.2 -5,2 -5,0"],
  HellionTank: ["5,0 5,4 9,5 7,11 -6,8 -8,0", "10,5 8,11 5,10 7,5"],
  WidowMine: ["12,0 3,3 -6,11 -5,0; o0,0,6.5", "o0,0,2.8"],
  SiegeTank: ["8,0 8,4 10,4 10,8 -10,8 -10,4 -8,4 -8,0", "13,0 13,1.3 3,1.3 2,3.6 -5,3.6 -5,0"],
  SiegeTankSieged: ["7,0 6,5 10,10 0,7 -10,10 -6,5 -7,0", "17,0 17,1.8 3,1.8 2,4 -5,4 -5,0"],
  Cyclone: ["11,0 8,7 -8,8 -10,0", "4,2.5 4,6 -7,6 -7,2.5"],
  Thor: ["6,0 5,5 11,6 11,11 -5,11 -9,6 -9,0", "12,7.5 12,9.5 1,9.5 1,7.5; o-1,0,3"],
  ThorAP: ["6,0 5,5 9,6 9,11 -5,11 -9,6 -9,0", "14,2 14,4.5 -7,4.5 -7,2"],
  VikingFighter: ["12,0 5,3 0,4 -1,12 -6,12 -6,4 -10,5 -9,0", "8,0 3,2 0,0"],
  VikingAssault: ["7,0 4,5 4,10 -5,10 -5,5 -8,3 -8,0", "12,6.5 12,9 1,9 1,6.5"],
  Medivac: ["11,0 9,4 3,4 3,10 -5,10 -5,4 -11,3 -11,0", "4,0 4,1.4 1,1.4 1,4.4 -2,4.4 -2,1.4 -5,1.4 -5,0"],
  Liberator: ["10,0 6,3 7,11 -3,12 -5,4 -11,2 -11,0", "o2,8,2"],
  LiberatorAG: ["6,0 4,3 1,13 -5,13 -5,4 -9,0", "16,0 16,1.6 -2,2.6 -2,0"],
  Raven: ["9,0 7,5 -2,6 -10,11 -7,3 -10,0", "o3,0,3"],
  Banshee: ["13,0 6,3 -12,1.5 -12,0; o0,7,5", "o0,7,2.4"],
  Battlecruiser: ["12,0 12,7 8,8 7,3 -1,3 -3,9 -9,9 -9,5 -12,4 -12,0", "6,0 6,1.2 -8,2.4 -8,0"],
  AutoTurret: ["6,0 3,6 -6,6 -6,0", "10,1 10,3 0,3 0,1"],

  Drone: ["~9,0 4,5 -2,12 -6,5 -12,0", "12,2 6,6 5,3"],
  Larva: ["~12,0 4,5 -6,4 -14,0", ""],
  Egg: ["~14,0 8,12 -8,12 -14,0", "o0,0,5"],
  Cocoon: ["~12,0 7,9 -7,9 -12,0", "4,0 2,6 0,0; -2,0 -4,6 -6,0"],
  Overlord: ["~11,0 8,9 -5,10 -10,4 -10,0; 4,7 2,13 0,7; -3,7 -7,12 -6,5; -6,0 -6,3 -15,0", "o0,5,2"],
  OverlordTransport: ["~11,0 8,9 -5,10 -10,4 -10,0; 4,7 2,13 0,7; -3,7 -7,12 -6,5; -6,0 -6,3 -15,0", "o3,5,3; o-4,5,3"],
  Overseer: ["~12,0 6,7 2,12 -4,8 -11,5 -10,0", "o4,0,3.6; o-3,4,1.5"],
  OverseerSiegeMode: ["~12,0 6,7 2,12 -4,8 -11,5 -10,0", "o0,0,6"],
  Queen: ["10,0 5,3 9,10 1,5 -3,11 -4,4 -13,0", "~7,0 2,4 -4,0"],
  Zergling: ["12,0 4,4 7,10 -1,5 -12,0", ""],
  Baneling: ["o5,0,5; o-2,0,8.5", "o-2,0,5.5"],
  Roach: ["~12,0 7,9 -6,11 -11,0", "7,0 -8,1.4 -8,0; 14,4 7,7 7,4"],
  Ravager: ["11,0 6,5 6,10 0,7 -4,12 -6,6 -12,6 -9,0", "o-2,0,4.2"],
  Hydralisk: ["~12,0 6,4 0,13 -3,3 -16,0", "14,5 4,8 5,4"],
  LurkerMP: ["11,0 4,3 8,12 0,5 -3,13 -4,4 -11,8 -8,0", "8,0 0,2 -6,0"],
  Infestor: ["~11,0 6,5 0,10 -11,8 -12,0", "o-1,4,2.2; o-6,0,2.6"],
  SwarmHostMP: ["10,0 7,5 9,9 0,9 -9,10 -7,5 -10,0", "o3,3.5,1.7; o-3,4,1.7; o0,0,1.7"],
  Ultralisk: ["~10,0 5,9 -8,9 -12,0", "15,2 12,9 3,10 9,6"],
  Mutalisk: ["10,0 4,3 7,9 -2,15 -1,6 -4,2 -13,0", "o4,0,2"],
  Corruptor: ["~13,0 7,8 -2,7 -1,0; 0,7 -13,9 -2,3; 0,0 0,2.5 -14,0", "o5,0,2.8"],
  BroodLord: ["~12,0 6,5 2,14 -7,12 -4,3 -17,0", "o0,7,1.8; o5,0,2"],
  Viper: ["11,0 6,2.5 5,10 1,3 -3,9 -3,2 -14,0", "o6,0,2"],
  Broodling: ["9,0 2,6 -9,0", ""],
  LocustMP: ["10,0 4,4 -2,8 -8,0", "o2,0,2.4"],
  LocustMPFlying: ["10,0 4,3 -3,13 -3,3 -9,0", "o2,0,2.4"],
  Changeling: ["~9,0 8,9 -2,5 -9,9 -8,0", "o1,0,2"],
  InfestorTerran: ["~9,0 4,9 -9,7 -6,0", "13,0 13,1.6 1,1.6 1,0"],
  CreepTumor: ["o0,0,4.5", "o0,0,2"],
};

// A building carries what players call it, or else an emblem.
export const BUILDINGS = {
  Nexus: "Nexus", Gateway: "Gate", WarpGate: "Warp", CyberneticsCore: "Core", Forge: "Forge",
  TwilightCouncil: "Twi", RoboticsFacility: "Robo", RoboticsBay: "Bay", Stargate: "Star", FleetBeacon: "Fleet",
  TemplarArchive: "Arch", DarkShrine: "DT",
  Pylon: ["7,0 0,4.5 -7,0"], PhotonCannon: ["o0,0,3; 9,0 9,1.2 0,1.2 0,0"], ShieldBattery: ["5,0 5,4.5 -2,4.5 -6,0"],

  CommandCenter: "CC", OrbitalCommand: "Orbital", PlanetaryFortress: "Fort", Barracks: "Rax", Factory: "Fact",
  Starport: "Port", EngineeringBay: "Ebay", Armory: "Arm", GhostAcademy: "Ghost", FusionCore: "Fus",
  Bunker: "Bunk", TechLab: "T", Reactor: "R",
  SupplyDepot: ["o3,3,2; o-3,3,2"], SupplyDepotLowered: ["o3,3,0.9; o-3,3,0.9"],
  MissileTurret: ["7,3 3,5 -5,5 -5,1.5 3,1.5"], SensorTower: ["7,0 -5,5 -2,0"],

  Hatchery: "Hatch", Lair: "Lair", Hive: "Hive", SpawningPool: "Pool", EvolutionChamber: "Evo",
  RoachWarren: "Roach", BanelingNest: "Bane", HydraliskDen: "Hydra", LurkerDenMP: "Lurk", InfestationPit: "Pit",
  Spire: "Sp", GreaterSpire: "GS", UltraliskCavern: "Ultra", NydusNetwork: "Nydus", NydusCanal: "Worm",
  SpineCrawler: ["9,0 -3,3 -6,0"], SporeCrawler: ["o3.5,0,2.4; o-2,3.2,2.4"],

  Assimilator: ["o0,0,3.4"], Refinery: ["3,0 3,3 -3,3 -3,0"], Extractor: ["~5,0 0,5 -5,0"],
};

export const PLATES = {
  Protoss: "10,0 10,4.4 4.4,10 -4.4,10 -10,4.4 -10,0",
  Terran: "9.6,0 9.6,8.2 8.2,9.6 -8.2,9.6 -9.6,8.2 -9.6,0",
  Zerg: "~11.5,0 8.5,3.5 8.3,8.3 3.5,8.5 0,11.5 -3.5,8.5 -8.3,8.3 -8.5,3.5 -11.5,0",
};

// Forms that differ from their base only in a state, which is drawn on top.
export function baseName(name) {
  if (name in SHAPES || name in BUILDINGS) return name;
  if (/Cocoon$|.Egg$/.test(name)) return "Cocoon";
  const kin = name.match(/^(Changeling|Ghost|Broodling|CreepTumor)|(TechLab|Reactor)$/);
  return kin?.[0] ?? name.replace(/Burrowed|Flying|Uprooted|Rich|Overcharged/, "");
}
