"""The rule systems that a campaign can choose from."""

from combat.rules.d6.system import D6_SYSTEM
from combat.rules.d6.tactics import D6Tactics
from combat.rules.d100.system import D100_SYSTEM
from combat.rules.d100.tactics import D100Tactics
from combat.rules.state import EncounterState
from combat.rules.system import RuleSystem
from combat.rules.tactics import Tactics

SYSTEMS: dict[str, RuleSystem] = {system.key: system for system in (D100_SYSTEM, D6_SYSTEM)}

TACTICS_TYPES: dict[str, type[Tactics]] = {"d100": D100Tactics, "d6": D6Tactics}


def create_tactics(system: RuleSystem, state: EncounterState) -> Tactics:
    return TACTICS_TYPES.get(system.key, Tactics)(system, state)
