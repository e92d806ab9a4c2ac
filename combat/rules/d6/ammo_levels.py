"""Ammo levels, A3 down to A0, for weapons whose rounds are not counted."""

from combat.rules.d6.rolls import roll_pool
from combat.rules.d6.sheet import AMMO_LEVEL_LABELS, D6Sheet, Weapon
from combat.rules.events import AmmoEvent, Modifier, create_base_modifier
from combat.rules.state import Combatant, EncounterState, RollContext

LEVELS_LOST_BY_OUTCOME = {"success": 0, "partial": 1, "failure": 2}


def roll_ammo_check(
    context: RollContext[EncounterState], combatant: Combatant, weapon: Weapon, gm_modifiers: list[Modifier]
) -> None:
    sheet = combatant.sheet
    assert isinstance(sheet, D6Sheet)
    if not (level := sheet.get_ammo_level(weapon)):
        return
    pool = [create_base_modifier(f"Ammo level A{level}", level, "ammo-levels"), *gm_modifiers]
    outcome = roll_pool(
        context, combatant, f"Ammo check: {weapon.name}", pool, allows_criticals=False, requires_stats=True
    )
    sheet.set_ammo_level(weapon, max(0, level - LEVELS_LOST_BY_OUTCOME[outcome]))
    context.events.append(
        AmmoEvent(combatant.id, weapon.name, 0, format_ammo_level(sheet.get_ammo_level(weapon)))
    )


def format_ammo_level(level: int) -> str:
    return f"A{level}, {AMMO_LEVEL_LABELS[level]}"
