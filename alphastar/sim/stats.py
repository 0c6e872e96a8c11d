"""The figures of a unit that upgrades and statuses add to, as indices into its `stats`."""

NAMES = (
    *("attack_level", "armor_level", "shield_level", "armor", "ranged_armor", "barrier"),
    *("range", "damage", "bonus_damage", "speed", "health", "start_energy", "capacity", "supply", "creep"),
    *("spell_range", "spell_radius"),
    *("attack_speed", "haste", "work", "quickness", "recharge"),
    *("health_rate", "rest_rate", "energy_rate", "burn"),
)

ATTACK_LEVEL, ARMOR_LEVEL, SHIELD_LEVEL, ARMOR, RANGED_ARMOR, BARRIER = range(6)
RANGE, DAMAGE, BONUS_DAMAGE, SPEED, HEALTH, START_ENERGY, CAPACITY, SUPPLY, CREEP = range(6, 15)
SPELL_RANGE, SPELL_RADIUS = range(15, 17)
# Shares by which these go faster: attacks, movement, production, wind-ups and cooldowns.
ATTACK_SPEED, HASTE, WORK, QUICKNESS, RECHARGE = range(17, 22)
# Per 16 loops. A unit rests once its shields would return.
HEALTH_RATE, REST_RATE, ENERGY_RATE, BURN = range(22, 26)

COUNT = len(NAMES)
