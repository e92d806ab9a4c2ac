"""The `RuleSystem` definition for D100."""

from combat.rules.d100 import ammunition, attack, gm_commands, melee, movement, overwatch, stance
from combat.rules.d100.house_rules import D100HouseRules
from combat.rules.d100.melee_plans import iter_all_attack_plans
from combat.rules.d100.sheet import D100Sheet
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.system import RuleSystem

D100_SYSTEM = RuleSystem(
    key="d100",
    name="Percentile (D100)",
    short_name="D100",
    description="Roll under Ballistic Skill. Bursts, overwatch, hit locations, and every round counted.",
    state_type=D100State,
    combatant_type=D100Combatant,
    sheet_type=D100Sheet,
    house_rules_type=D100HouseRules,
    opening_range=25,
    own_actions=(
        attack.Fire,
        ammunition.ClearJam,
        stance.Aim,
        movement.Move,
        melee.Strike,
        melee.Charge,
        ammunition.Reload,
        stance.Brace,
        stance.RestWeapon,
        overwatch.SetOverwatch,
        ammunition.Refill,
    ),
    own_gm_commands=(gm_commands.D100AdjustCombatant, overwatch.EnterArea, gm_commands.D100SetAmmunition),
    follow_up_commands=(
        movement.ContinueMove,
        overwatch.OverwatchShot,
        overwatch.RollWillpower,
        overwatch.GainInsanity,
    ),
    iter_attack_plans=iter_all_attack_plans,
)
