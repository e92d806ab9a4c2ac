"""Damage resolution: scaling by outcome, armor absorption and degradation, and Stun."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from armoury.statlines.dice import Dice
from combat.rules.commands.base import Command, CommandContext
from combat.rules.d6.house_rules import PRINTED_MEDIUM_ARMOR, D6HouseRules
from combat.rules.d6.rolls import Outcome
from combat.rules.d6.sheet import Armor, ArmorState, Weapon
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.dice import Roll
from combat.rules.events import (
    DamageEvent,
    Modifier,
    create_base_modifier,
    create_halving_modifier,
    sum_modifiers,
)
from combat.rules.geometry.blast import list_explosion_victims

Scale = Literal["none", "half", "full", "double"]

ATTACK_SCALE: dict[Outcome, Scale] = {
    "critical success": "double",
    "success": "full",
    "partial": "half",
    "failure": "none",
    "critical failure": "none",
}
DEFENSE_SCALE: dict[Outcome, Scale] = {
    "critical success": "none",
    "success": "none",
    "partial": "half",
    "failure": "full",
    "critical failure": "full",
}
DAMAGE_ROLLS = (("damage", "Damage"), ("armor", "What armor absorbs"))
SCALE_MODIFIERS: dict[Scale, list[Modifier]] = {
    "half": [create_halving_modifier("Half damage", "damage")],
    "full": [],
    "double": [Modifier("Critical success", 0, "damage", operation="double")],
}


class RolledDamage(Struct):
    roll: Roll | None
    modifiers: list[Modifier]
    armor_bonus: list[Modifier]


def list_damage_modifiers(
    weapon: Weapon, roll_total: int, scale: Scale, gm_modifiers: list[Modifier]
) -> list[Modifier]:
    return [
        create_base_modifier(f"Damage {weapon.profile.damage}", roll_total, "damage"),
        *gm_modifiers,
        *SCALE_MODIFIERS[scale],
    ]


def sum_raw_damage(modifiers: list[Modifier]) -> int:
    return max(0, sum_modifiers(modifiers))


def find_struck_armor(target: D6Combatant, weapon: Weapon | None, raw_damage: int) -> Armor | None:
    return target.sheet.worn_armor if raw_damage and not (weapon and weapon.has_attribute("AP")) else None


def can_absorb(armor_state: ArmorState) -> bool:
    return armor_state == "intact"


def get_armor_state_after(
    house_rules: D6HouseRules, armor: Armor, armor_state: ArmorState, raw_damage: int
) -> ArmorState:
    max_absorption = armor.get_absorption_dice(house_rules).maximum
    if raw_damage > 2 * max_absorption:
        return "destroyed"
    return "damaged" if raw_damage > max_absorption and armor_state == "intact" else armor_state


def subtract_absorbed(raw_damage: int, absorbed: int) -> int:
    return max(0, raw_damage - max(0, absorbed))


def roll_damage(
    context: CommandContext[D6State],
    attacker: D6Combatant,
    weapon: Weapon,
    scale: Scale,
    command: Command,
    *,
    is_house_rule: bool = False,
) -> RolledDamage:
    """Roll `weapon`'s damage. `is_house_rule` marks the modifier for `scale` as a house rule."""
    damage = weapon.profile.damage
    roll, roll_total = context.roll_sum("damage", f"Damage ({damage})", attacker, damage)
    modifiers = list_damage_modifiers(weapon, roll_total, scale, command.get_gm_modifiers("damage"))
    if is_house_rule and SCALE_MODIFIERS[scale]:
        modifiers[-1] = replace(modifiers[-1], is_house_rule=True)
    return RolledDamage(roll, modifiers, command.get_gm_modifiers("armor"))


def apply_damage(
    context: CommandContext[D6State],
    attacker: D6Combatant,
    weapon: Weapon | None,
    rolled_damage: RolledDamage,
    target: D6Combatant,
) -> None:
    """Apply `rolled_damage` to `target`. `weapon` is None for an explosion of scenery."""
    house_rules, sheet, raw_damage = (
        context.state.house_rules,
        target.sheet,
        sum_raw_damage(rolled_damage.modifiers),
    )
    armor = find_struck_armor(target, weapon, raw_damage)
    armor_roll, absorbed, protection_modifiers = None, 0, []
    if armor and can_absorb(armor.state):
        dice = armor.get_absorption_dice(house_rules)
        armor_roll, absorbed = context.roll_sum("armor", f"{target.name}'s armor ({dice})", target, dice)
        is_rulebook_value = armor.profile.grade == "medium" and dice == PRINTED_MEDIUM_ARMOR
        protection_modifiers = [
            Modifier(f"{armor.name} ({dice})", -absorbed, "armor", is_house_rule=not is_rulebook_value)
        ]
        protection_modifiers += [replace(bonus, amount=-bonus.amount) for bonus in rolled_damage.armor_bonus]
        absorbed = -sum_modifiers(protection_modifiers)
    elif weapon and weapon.has_attribute("AP") and sheet.worn_armor:
        protection_modifiers = [Modifier("Armor-piercing", 0, "armor")]
    net_damage = subtract_absorbed(raw_damage, absorbed)
    health_lost = min(context.state.get_max_health_loss(target), net_damage)
    sheet.health -= health_lost
    context.events.append(
        DamageEvent(
            target.id,
            attacker.id,
            rolled_damage.roll,
            rolled_damage.modifiers,
            raw_damage,
            protection_modifiers,
            health_lost,
            sheet.health,
            "",
            armor_roll,
        )
    )
    if (
        armor
        and (armor_state := get_armor_state_after(house_rules, armor, armor.state, raw_damage)) != armor.state
    ):
        armor.state = armor_state
        context.log_sheet_change(target, f"has the {armor.name} {armor_state}")
    if (
        net_damage
        and weapon
        and weapon.has_attribute("Stun")
        and target.in_action
        and house_rules.attacks.stun_turns
    ):
        target.stunned = max(target.stunned, house_rules.attacks.stun_turns)
        context.log_text(target, "is stunned")
    if health_lost and not target.in_action and target.explosion:
        _explode_scenery(context, target, target.explosion.damage)


def _explode_scenery(context: CommandContext[D6State], scenery: D6Combatant, damage: Dice) -> None:
    context.log_text(scenery, "explodes")
    if victims := list_explosion_victims(context.state, scenery):
        roll, roll_total = context.roll_sum("damage", f"Damage ({damage})", scenery, damage)
        modifiers = [create_base_modifier(f"Damage {damage}", roll_total, "throwing", is_house_rule=True)]
        for victim in victims:
            apply_damage(context, scenery, None, RolledDamage(roll, modifiers, []), victim)
