from combat.rules.d6 import ammunition, attack, gm_commands, malfunctions, movement, suppression
from combat.rules.d6.house_rules import D6HouseRules
from combat.rules.d6.plans import iter_attack_plans
from combat.rules.d6.sheet import D6Sheet
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.system import RuleSystem

D6_SYSTEM = RuleSystem(
    key="d6",
    name="Pool (D6)",
    short_name="D6",
    description="Roll a pool and read the highest die. Jams, suppressing fire, grenades and ammo levels.",
    state_type=D6State,
    combatant_type=D6Combatant,
    sheet_type=D6Sheet,
    house_rules_type=D6HouseRules,
    opening_range=60,
    own_actions=(
        attack.Attack,
        malfunctions.ResetJam,
        suppression.Suppress,
        movement.Move,
        ammunition.Reload,
    ),
    own_gm_commands=(gm_commands.D6AdjustCombatant, gm_commands.D6SetAmmunition, gm_commands.CallAmmoCheck),
    follow_up_commands=(
        attack.Defend,
        suppression.TakeCover,
        suppression.DeclineCover,
        suppression.CheckAmmo,
    ),
    iter_attack_plans=iter_attack_plans,
)
