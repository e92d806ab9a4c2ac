"""Fire modes, burst sizes and weapon readiness."""

from combat.rules.d100.house_rules import D100HouseRules
from combat.rules.d100.sheet import Weapon
from combat.rules.d100.state import D100Combatant, D100State, FireMode
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder

MODE_NAMES: dict[FireMode, str] = {"single": "Single", "semi": "Semi-auto", "full": "Full auto"}


def get_burst_sizes(house_rules: D100HouseRules, weapon: Weapon) -> dict[FireMode, range]:
    modes = weapon.profile.modes
    sizes: dict[FireMode, range] = {}
    if modes.single:
        sizes["single"] = range(1, 2)
    if modes.semi:
        sizes["semi"] = range(modes.semi.minimum or modes.semi.maximum, modes.semi.maximum + 1)
    if modes.full:
        minimum = modes.full.minimum or min(house_rules.bursts.min_full_auto_shots, modes.full.maximum)
        sizes["full"] = range(minimum, modes.full.maximum + 1)
    return sizes


def get_usable_burst_sizes(house_rules: D100HouseRules, weapon: Weapon, mode: FireMode) -> range:
    """Return the burst sizes of `mode` up to `weapon.loaded`, always including the minimum size."""
    sizes = get_burst_sizes(house_rules, weapon)[mode]
    return sizes if weapon.recharges else sizes[: max(1, weapon.loaded - sizes.start + 1)]


def get_shot_count(
    house_rules: D100HouseRules, weapon: Weapon, mode: FireMode, requested_count: int | None
) -> int:
    """Validate `requested_count` (None is the minimum) and return it, capped at `weapon.loaded`."""
    sizes = get_burst_sizes(house_rules, weapon).get(mode)
    if sizes is None:
        raise IllegalCommandError(f"The {weapon.name} has no {MODE_NAMES[mode].lower()} mode.")
    shot_count = sizes.start if requested_count is None else requested_count
    if shot_count not in sizes and not (shot_count == weapon.loaded < sizes.start and not weapon.recharges):
        allowed_sizes = f"{sizes.start} to {sizes[-1]}" if len(sizes) > 1 else f"exactly {sizes.start}"
        raise IllegalCommandError(f"On {MODE_NAMES[mode].lower()} the {weapon.name} fires {allowed_sizes}.")
    if weapon.recharges or weapon.profile.is_thrown:
        return shot_count
    if weapon.loaded < sizes.start and not house_rules.bursts.fire_what_is_left:
        raise IllegalCommandError(
            f"The {weapon.name} has too few rounds for that burst: {weapon.loaded} of {sizes.start}."
        )
    return min(shot_count, weapon.loaded)


def validate_weapon_ready(state: D100State, shooter: D100Combatant, weapon: Weapon) -> None:
    if weapon.jammed:
        raise IllegalCommandError(f"The {weapon.name} is jammed.")
    if weapon.recharges:
        if (ready_round := shooter.recharge_ready_rounds.get(weapon.id, 0)) > state.round:
            raise IllegalCommandError(f"The {weapon.name} is recharging until round {ready_round}.")
    elif weapon.profile.is_thrown:
        if not (weapon.loaded or shooter.sheet.count_loose_rounds(weapon.ammo)):
            raise IllegalCommandError(f"No {weapon.name} is left.")
    elif weapon.reload_progress:
        raise IllegalCommandError(f"The {weapon.name} is being reloaded.")
    elif not weapon.loaded:
        raise IllegalCommandError(f"The {weapon.name} is empty.")


def add_mode_field(house_rules: D100HouseRules, weapon: Weapon, form: FormBuilder) -> FireMode:
    modes = list(get_burst_sizes(house_rules, weapon))
    selected_mode = form.add_choice_if_several(
        "mode", "Mode", [(mode, MODE_NAMES[mode]) for mode in modes], dependency_key=weapon.id
    )
    return next(mode for mode in modes if mode == selected_mode)
