"""D100 damage: the damage roll minus cover and the armour at the hit location."""

from armoury.statlines.dice import Dice
from combat.rules.board import COVER_GRADES, Point
from combat.rules.commands.base import CommandContext
from combat.rules.d100.house_rules import D100HouseRules
from combat.rules.d100.rolls import get_location_at
from combat.rules.d100.sheet import HitLocation
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.events import DamageEvent, Modifier, create_base_modifier, sum_modifiers
from combat.rules.geometry.blast import list_explosion_victims
from combat.rules.geometry.measurement import measure_distance
from combat.rules.geometry.terrain import get_terrain


def list_protection_modifiers(
    house_rules: D100HouseRules, target: D100Combatant, location: HitLocation, cover: str
) -> list[Modifier]:
    modifiers = []
    is_exposed = location.endswith("arm") if target.fired_blind else location == "head"
    if cover and not (is_exposed and house_rules.cover.exposes_head):
        modifiers.append(
            Modifier(
                f"{cover.title()} cover", -getattr(house_rules.cover, cover), "cover", is_house_rule=True
            )
        )
    if armour := target.sheet.get_armour_at(location):
        modifiers.append(Modifier(f"Armour on the {location}", -armour, "injury", is_house_rule=True))
    return modifiers


def list_damage_modifiers(damage: Dice, roll_total: int, gm_modifiers: list[Modifier]) -> list[Modifier]:
    return [create_base_modifier(f"Damage {damage}", roll_total, "injury"), *gm_modifiers]


def sum_raw_damage(damage_modifiers: list[Modifier]) -> int:
    return max(0, sum_modifiers(damage_modifiers))


def get_wounds(raw_damage: int, protection_modifiers: list[Modifier]) -> int:
    return max(0, raw_damage + sum_modifiers(protection_modifiers))


def apply_hit(
    context: CommandContext[D100State],
    shooter: D100Combatant,
    target: D100Combatant,
    damage: Dice,
    location: HitLocation,
    cover: str,
    gm_modifiers: list[Modifier],
    *,
    roller: D100Combatant | None = None,
) -> None:
    """Roll and apply the damage of one hit. The dice are requested from `roller` (default: `shooter`)."""
    roll, roll_total = context.roll_sum("damage", f"Damage ({damage})", roller or shooter, damage)
    damage_modifiers = list_damage_modifiers(damage, roll_total, gm_modifiers)
    raw_damage = sum_raw_damage(damage_modifiers)
    protection_modifiers = list_protection_modifiers(context.state.house_rules, target, location, cover)
    sheet = target.sheet
    if health_lost := min(
        context.state.get_max_health_loss(target), get_wounds(raw_damage, protection_modifiers)
    ):
        sheet.health -= health_lost
        sheet.wounds[location] = sheet.wounds.get(location, 0) + health_lost
    if not target.in_action:
        target.on_weapon_change()
    context.events.append(
        DamageEvent(
            target.id,
            shooter.id,
            roll,
            damage_modifiers,
            raw_damage,
            protection_modifiers,
            health_lost,
            sheet.health,
            location,
        )
    )
    if health_lost and not target.in_action and target.explosion:
        context.log_text(target, "explodes")
        for victim in list_explosion_victims(context.state, target):
            victim_cover = get_cover_from_burst(context.state, target.position, victim)
            apply_blast_hit(context, target, victim, target.explosion.damage, victim_cover, [])


def get_cover_from_burst(state: D100State, center: Point, victim: D100Combatant) -> str:
    if not state.board or not measure_distance(center, victim.position):
        return victim.cover
    crossed_cover = get_terrain(state.board).get_crossed_cover(center, victim.position)
    return max(crossed_cover, victim.cover, key=COVER_GRADES.index)


def apply_blast_hit(
    context: CommandContext[D100State],
    source: D100Combatant,
    victim: D100Combatant,
    damage: Dice,
    cover: str,
    gm_modifiers: list[Modifier],
) -> None:
    """Roll a location and damage for one `victim` of a blast caused by `source`."""
    # Asking a player to roll for a concealed victim would reveal that victim.
    roller = victim if victim.is_concealed else source
    roll = context.roll_dice("location", f"Hit location on {victim.name}", roller, 1, 100)
    location = get_location_at(roll.faces[0], context.state.house_rules.locations)
    context.log_text(source, "hits", victim, detail=location, roll=roll, is_secret=victim.is_concealed)
    victim.braced_weapon_id = ""
    apply_hit(context, source, victim, damage, location, cover, gm_modifiers, roller=roller)
