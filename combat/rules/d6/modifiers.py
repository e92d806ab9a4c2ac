"""Pool modifiers of attack and defense rolls, and weapon ranges."""

from typing import get_args

from armoury.statlines.d6 import Range
from combat.rules.d6.house_rules import D6HouseRules
from combat.rules.d6.sheet import Weapon
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.events import Modifier
from combat.rules.geometry.line_of_sight import Sightline


def list_attack_modifiers(
    state: D6State, attacker: D6Combatant, weapon: Weapon, sightline: Sightline
) -> list[Modifier]:
    sheet, attack_rules = attacker.sheet, state.house_rules.attacks
    if weapon.feed == "thrown":
        modifiers = state.list_attribute_modifiers(attacker, attack_rules.throwing, "throwing")
    elif weapon.has_attribute("Ranged"):
        modifiers = state.list_attribute_modifiers(attacker, "agility")
    else:
        modifiers = state.list_attribute_modifiers(attacker, attack_rules.melee, "melee")
    if sheet.is_skilled_in(weapon.profile.skill):
        modifiers.append(Modifier(f"Skill: {weapon.profile.skill}", 1, "pools"))
    else:
        modifiers.append(Modifier(f"No {weapon.profile.skill} skill", 0, "pools"))
    if sightline.distance > get_effective_range(state.house_rules, weapon):
        modifiers.append(Modifier("Beyond effective range", -1, "range"))
    if weapon.has_attribute("Heavy") and sheet.brawn < 2:
        modifiers.append(Modifier("Heavy, with Brawn under 2", -1, "attributes"))
    if weapon.has_attribute("Recoil") and sheet.agility < 1:
        modifiers.append(Modifier("Recoil, with Agility under 1", -1, "attributes"))
    if sightline.cover and attack_rules.cover_penalties:
        modifiers.append(
            Modifier("Target in cover", -attack_rules.cover_penalties, "cover", is_house_rule=True)
        )
    if attacker.pinned_by and attack_rules.pinned_penalties:
        modifiers.append(
            Modifier(
                "Pinned by suppressing fire",
                -attack_rules.pinned_penalties,
                "suppression",
                is_house_rule=True,
            )
        )
    if sightline.obscurity:
        modifiers.append(Modifier("Obscured", sightline.obscurity, "cover", is_house_rule=True))
    return modifiers


def list_defense_modifiers(
    state: D6State, defender: D6Combatant, attack_modifiers: list[Modifier]
) -> list[Modifier]:
    """Return Agility plus one die per attack Penalty, summed so that their causes stay hidden."""
    modifiers = state.list_attribute_modifiers(defender, "agility", "defense")
    _attribute, *other_modifiers = attack_modifiers
    if bonus_dice := -sum(
        modifier.amount for modifier in other_modifiers if modifier.amount < 0 or modifier.rule == "overrides"
    ):
        modifiers.append(Modifier("The attacker's modifiers", bonus_dice, "defense", is_house_rule=True))
    return modifiers


RANGE_LEVELS: tuple[Range, ...] = get_args(Range)


def get_effective_range(house_rules: D6HouseRules, weapon: Weapon) -> int:
    feet: int = getattr(
        house_rules.ranges, weapon.profile.range if weapon.has_attribute("Ranged") else "close"
    )
    return feet


def get_max_range(house_rules: D6HouseRules, weapon: Weapon) -> int:
    if not weapon.has_attribute("Ranged"):
        return house_rules.ranges.close
    next_level = min(RANGE_LEVELS.index(weapon.profile.range) + 1, len(RANGE_LEVELS) - 1)
    feet: int = getattr(house_rules.ranges, RANGE_LEVELS[next_level])
    return feet
