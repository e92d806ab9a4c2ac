"""Hit roll modifiers, in order: Ballistic Skill, additive modifiers, halvings."""

from msgspec import Struct

from combat.rules.d100.fire_modes import get_burst_sizes
from combat.rules.d100.rolls import list_automatic_result_modifiers
from combat.rules.d100.sheet import HitLocation, Weapon
from combat.rules.d100.state import PACE_LABELS, AimState, D100Combatant, D100State, FireMode, Pace
from combat.rules.events import Modifier, create_base_modifier, create_halving_modifier
from combat.rules.geometry.line_of_sight import Sightline

TARGET_PACE_MODIFIERS = {"walk": -10, "run": -20, "sprint": -20, "faster": -30}


class Volley(Struct, kw_only=True):
    """The shots that one weapon fires in one action."""

    weapon: Weapon
    mode: FireMode
    shots: int
    moving: Pace = "still"
    off_hand: bool = False
    is_paired: bool = False
    blind: bool = False
    placed: HitLocation | None = None


def list_hit_modifiers(
    state: D100State,
    shooter: D100Combatant,
    volley: Volley,
    target: D100Combatant,
    sightline: Sightline,
    gm_modifiers: list[Modifier],
) -> list[Modifier]:
    return [
        create_base_modifier("Ballistic Skill", shooter.sheet.bs, "to-hit"),
        _get_range_modifier(state, volley.weapon, sightline.distance),
        *_list_stance_and_burst_modifiers(state, shooter, volley, target),
        *_list_handling_modifiers(state, shooter, volley),
        *_list_target_modifiers(target, sightline),
        *gm_modifiers,
        *_list_halving_modifiers(state, shooter, volley, sightline),
        *list_automatic_result_modifiers(state.house_rules.automatic),
    ]


def is_aimed(shooter: D100Combatant, volley: Volley, target: D100Combatant) -> bool:
    can_use_aim = volley.moving == "still" and volley.mode != "full" and not volley.blind
    return can_use_aim and shooter.aim == AimState(target.id, volley.weapon.id)


def get_extreme_range(weapon: Weapon) -> int:
    return 2 * weapon.profile.long


def _is_rested(shooter: D100Combatant, volley: Volley) -> bool:
    return volley.moving == "still" and shooter.rested_weapon_id == volley.weapon.id


def _get_range_modifier(state: D100State, weapon: Weapon, distance: float) -> Modifier:
    profile = weapon.profile
    band = "short" if distance <= profile.short else "medium" if distance <= profile.medium else "long"
    weapon_type = state.house_rules.find_weapon_type(profile.type)
    if profile.is_thrown and not weapon_type:
        amount = getattr(state.house_rules.blasts, f"thrown_{band}")
        return Modifier(f"{band.title()} range", amount, "blasts", is_house_rule=True)
    label = (
        f"{band.title()} range"
        if weapon_type
        else f"{band.title()} range (nothing set for type {profile.type})"
    )
    return Modifier(label, getattr(weapon_type, band, 0), "range", is_house_rule=True)


def _list_stance_and_burst_modifiers(
    state: D100State, shooter: D100Combatant, volley: Volley, target: D100Combatant
) -> list[Modifier]:
    modifiers = []
    if is_aimed(shooter, volley, target):
        modifiers.append(Modifier("Aimed", 20, "aiming"))
        if "Deadeye Shot" in shooter.sheet.abilities:
            modifiers.append(
                Modifier("Deadeye Shot", state.house_rules.abilities.deadeye, "abilities", is_house_rule=True)
            )
    if _is_rested(shooter, volley):
        modifiers.append(Modifier("Rested weapon", 10, "resting"))
    shot_count = volley.shots
    is_below_minimum = shot_count < get_burst_sizes(state.house_rules, volley.weapon)[volley.mode].start
    if volley.mode == "semi":
        modifiers.append(
            Modifier(
                f"Semi-auto ({shot_count})", -5 * shot_count, "semi-auto", is_house_rule=is_below_minimum
            )
        )
    elif volley.mode == "full" and volley.moving == "still" and shooter.braced_weapon_id == volley.weapon.id:
        modifiers.append(
            Modifier(
                f"Full auto ({shot_count}), braced",
                -5 * shot_count,
                "bracing",
                is_house_rule=is_below_minimum,
            )
        )
    elif volley.mode == "full":
        modifiers.append(
            Modifier(
                f"Full auto ({shot_count})", -10 * shot_count, "full-auto", is_house_rule=is_below_minimum
            )
        )
    return modifiers


def _list_handling_modifiers(state: D100State, shooter: D100Combatant, volley: Volley) -> list[Modifier]:
    sheet, modifiers = shooter.sheet, []
    if volley.off_hand and "Ambidextrous" not in sheet.abilities:
        modifiers.append(Modifier("Off hand", -20, "hands"))
    encumbrance = volley.weapon.profile.encumbrance // (2 if _is_rested(shooter, volley) else 1)
    is_one_handed = volley.off_hand or volley.is_paired or state.is_one_handed(volley.weapon)
    strength = (
        sheet.get_arm_strength(state.house_rules, is_off_hand=volley.off_hand)
        if is_one_handed
        else sheet.strength
    )
    if encumbrance > strength:
        label = f"Encumbrance {encumbrance} over {'arm ' if is_one_handed else ''}Strength {strength}"
        # The penalty is printed; only the default Strength of an arm is a house rule.
        is_house_rule = is_one_handed and sheet.get_explicit_arm_strength(is_off_hand=volley.off_hand) is None
        modifiers.append(Modifier(label, strength - encumbrance, "encumbrance", is_house_rule))
    return modifiers


def _list_target_modifiers(target: D100Combatant, sightline: Sightline) -> list[Modifier]:
    modifiers = []
    if target.pace in TARGET_PACE_MODIFIERS:
        modifiers.append(
            Modifier(f"Target {PACE_LABELS[target.pace]}", TARGET_PACE_MODIFIERS[target.pace], "movement")
        )
    if target.sheet.size:
        modifiers.append(Modifier("Target size", target.sheet.size, "size"))
    if sightline.obscurity:
        modifiers.append(Modifier("Obscured", sightline.obscurity, "sight", is_house_rule=True))
    return modifiers


def _list_halving_modifiers(
    state: D100State, shooter: D100Combatant, volley: Volley, sightline: Sightline
) -> list[Modifier]:
    abilities, ability_rules, modifiers = shooter.sheet.abilities, state.house_rules.abilities, []
    if sightline.distance > volley.weapon.profile.long:
        modifiers.append(create_halving_modifier("Extreme range", "range"))
    if volley.moving == "run" and ability_rules.hipshooting and "Hipshooting" in abilities:
        modifiers.append(Modifier("Hipshooting: running does not halve", 0, "abilities", is_house_rule=True))
    elif volley.moving in ("run", "sprint"):
        modifiers.append(create_halving_modifier(f"Firing while {PACE_LABELS[volley.moving]}", "movement"))
    if volley.is_paired:
        modifiers.append(create_halving_modifier("Two weapons", "hands"))
    if (
        volley.placed not in (None, "head", "torso")
        and ability_rules.shoot_to_maim
        and "Shoot to Maim" in abilities
    ):
        modifiers.append(Modifier("Shoot to Maim: not halved", 0, "abilities", is_house_rule=True))
    elif volley.placed:
        modifiers.append(create_halving_modifier(f"Placed at the {volley.placed}", "placed-shots"))
    return modifiers
