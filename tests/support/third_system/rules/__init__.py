from combat.rules.system import RuleSystem
from tests.support.third_system.rules.sheet import Sheet
from tests.support.third_system.rules.state import DuelCombatant, DuelHouseRules, DuelState, Shoot

SYSTEM = RuleSystem(
    key="d20",
    name="Duel (D20)",
    short_name="D20",
    description="Roll under Grit.",
    state_type=DuelState,
    combatant_type=DuelCombatant,
    sheet_type=Sheet,
    house_rules_type=DuelHouseRules,
    opening_range=20,
    own_actions=(Shoot,),
)
