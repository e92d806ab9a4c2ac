"""Weapon readiness, ammunition use and the Reload action."""

from typing import Literal

from armoury.statlines.dice import Dice
from combat.rules.commands.base import Action, CommandContext
from combat.rules.commands.equipped_weapons import add_weapon_field, get_held_weapon
from combat.rules.d6.ammo_levels import format_ammo_level
from combat.rules.d6.sheet import MAX_AMMO_LEVEL, D6Sheet, Weapon
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.dice import Roll
from combat.rules.events import AmmoEvent, Modifier, format_with_modifiers, sum_modifiers
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder

LOOSE_ROUND_DICE = Dice(1, 3, 1)
SPARE_NAMES = {"revolver": "speed-loader", "belt": "belt"}


def validate_weapon_ready(state: D6State, combatant: D6Combatant, weapon: Weapon) -> None:
    if weapon.broken:
        raise IllegalCommandError(f"The {weapon.name} is broken and needs repair.")
    if weapon.jammed:
        raise IllegalCommandError(f"The {weapon.name} is jammed.")
    if combatant.sheet.needs_reload(weapon, state.house_rules) or weapon.is_belt_half_loaded:
        raise IllegalCommandError(f"The {weapon.name} must be reloaded first.")
    if weapon.uses_levels(state.house_rules):
        if not combatant.sheet.get_ammo_level(weapon):
            raise IllegalCommandError(f"The {weapon.name} is at A0: out of ammo.")
    elif weapon.feed and not combatant.sheet.count_ready_rounds(weapon):
        raise IllegalCommandError(
            f"No {weapon.name} is left." if weapon.feed == "thrown" else f"The {weapon.name} is empty."
        )


def spend_ammunition(context: CommandContext[D6State], combatant: D6Combatant, weapon: Weapon) -> None:
    """Deduct one round, or schedule an ammo check if `weapon` uses ammo levels."""
    if weapon.last_shot:
        weapon.last_shot, weapon.must_reload = False, True
    if weapon.uses_levels(context.state.house_rules):
        if weapon.id not in combatant.ammo_check_weapon_ids:
            combatant.ammo_check_weapon_ids.append(weapon.id)
        level = combatant.sheet.get_ammo_level(weapon)
        remaining_text = "must reload" if weapon.must_reload else format_ammo_level(level)
        context.events.append(AmmoEvent(combatant.id, weapon.name, 0, remaining_text))
    elif weapon.feed:
        if weapon.loaded:
            weapon.loaded -= 1
        else:
            combatant.sheet.take_loose_rounds(weapon.ammo, 1)
        context.events.append(
            AmmoEvent(combatant.id, weapon.name, 1, f"{combatant.sheet.count_ready_rounds(weapon)} left")
        )


class Reload(Action[D6State, D6Combatant], kw_only=True, tag="reload"):
    label = "Reload"
    modifiable_rolls = (("rounds", "Loose rounds loaded"),)

    weapon: str = ""
    source: Literal["loose", "magazine", "refill"] = "loose"

    @classmethod
    def build_form(cls, state: D6State, combatant: D6Combatant, form: FormBuilder) -> bool:
        weapons = [
            weapon for weapon in combatant.sheet.held_weapons if weapon.feed and not weapon.loads_as_it_fires
        ]
        if not weapons:
            return False
        weapon = add_weapon_field(
            form, sorted(weapons, key=lambda candidate: candidate.loaded / candidate.capacity)
        )
        counts_rounds = not weapon.uses_levels(state.house_rules)
        form.is_default = (
            combatant.sheet.needs_reload(weapon, state.house_rules)
            or weapon.is_belt_half_loaded
            or (counts_rounds and not weapon.loaded)
        )
        if counts_rounds and weapon.spares:
            spare_name = SPARE_NAMES.get(weapon.feed or "", "magazine")
            sources = [
                ("magazine", f"A spare {spare_name}"),
                ("loose", "Loose rounds"),
                ("refill", f"Refill a {spare_name}"),
            ]
            default_source = "magazine" if max(weapon.spares) > weapon.loaded else "loose"
            form.add_choice(
                "source", "With", sources, default_source, dependency_key=f"{weapon.id} {default_source}"
            )
        if not (counts_rounds and weapon.is_firearm) or form.values.get("source") == "magazine":
            form.modifiable_rolls = ()
        return True

    def validate(self, state: D6State) -> None:
        combatant = state.get_combatant(self.actor)
        weapon = get_held_weapon(combatant, self.weapon)
        if weapon.feed in (None, "thrown"):
            raise IllegalCommandError(f"The {weapon.name} takes no ammunition.")
        if combatant.belt_reload_rounds.get(weapon.id) == state.round:
            raise IllegalCommandError("A belt takes two rounds to load.")
        needs_reload = weapon.must_reload or weapon.last_shot or weapon.is_belt_half_loaded
        if weapon.uses_levels(state.house_rules) or (needs_reload and self.source != "refill"):
            return
        if self.source != "loose" and not weapon.spares:
            raise IllegalCommandError(f"{combatant.name} has no spare for the {weapon.name}.")
        if self.source == "magazine" and not any(weapon.spares):
            raise IllegalCommandError(f"Every spare for the {weapon.name} is empty.")
        if self.source != "magazine":
            if (weapon.loaded if self.source == "loose" else min(weapon.spares)) >= weapon.capacity:
                raise IllegalCommandError(
                    f"The {weapon.name} is full."
                    if self.source == "loose"
                    else f"Every spare for the {weapon.name} is full."
                )
            if not combatant.sheet.count_loose_rounds(weapon.ammo):
                raise IllegalCommandError(f"{combatant.name} has no loose rounds for the {weapon.name}.")

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        combatant = context.state.combatants[self.actor]
        weapon = get_held_weapon(combatant, self.weapon)
        counts_rounds, gm_modifiers = (
            not weapon.uses_levels(context.state.house_rules),
            self.get_gm_modifiers("rounds"),
        )
        if counts_rounds:
            weapon.level = MAX_AMMO_LEVEL  # the counted rounds determine the level
        if counts_rounds and self.source == "refill":
            spare_rounds = weapon.list_refillable_spares()[0]
            roll, rounds = _take_rounds_to_load(context, combatant, weapon, spare_rounds, gm_modifiers)
            weapon.refill_spare(spare_rounds, rounds)
            detail = format_with_modifiers(f"{spare_rounds + rounds} in it", gm_modifiers)
            context.log_text(combatant, f"refills a spare for the {weapon.name}", detail=detail, roll=roll)
            return
        if weapon.feed == "belt":
            combatant.belt_reload_rounds[weapon.id] = context.state.round
            if not weapon.is_belt_half_loaded:
                weapon.is_belt_half_loaded = True
                context.log_text(combatant, f"starts loading a belt into the {weapon.name}")
                return
        weapon.must_reload = weapon.last_shot = weapon.is_belt_half_loaded = False
        roll = None
        if counts_rounds and self.source == "loose":
            roll, rounds = _take_rounds_to_load(context, combatant, weapon, weapon.loaded, gm_modifiers)
            weapon.loaded += rounds
        elif counts_rounds and weapon.spares:
            _swap_in_fullest_spare(weapon)
        elif not (counts_rounds or weapon.loaded):
            _load_empty_weapon(combatant.sheet, weapon)
        detail = f"{weapon.loaded} of {weapon.capacity} loaded" if counts_rounds else ""
        context.log_text(
            combatant,
            f"reloads the {weapon.name}",
            detail=format_with_modifiers(detail, gm_modifiers),
            roll=roll,
        )


def _swap_in_fullest_spare(weapon: Weapon) -> None:
    weapon.spares.sort()
    weapon.loaded, weapon.spares[-1] = weapon.spares[-1], weapon.loaded


def _load_empty_weapon(sheet: D6Sheet, weapon: Weapon) -> None:
    """Load a weapon that was emptied before it used ammo levels, without changing the total of rounds."""
    if any(weapon.spares):
        _swap_in_fullest_spare(weapon)
    else:
        weapon.loaded = sheet.take_loose_rounds(weapon.ammo, weapon.capacity)


def _take_rounds_to_load(
    context: CommandContext[D6State],
    combatant: D6Combatant,
    weapon: Weapon,
    loaded_count: int,
    gm_modifiers: list[Modifier],
) -> tuple[Roll | None, int]:
    """Deduct the loose rounds that one action can add to `loaded_count`. Return the roll and the count."""
    roll, rounds = None, min(weapon.capacity - loaded_count, combatant.sheet.count_loose_rounds(weapon.ammo))
    if rounds and weapon.is_firearm:
        roll, roll_total = context.roll_sum(
            "extra", f"Rounds loaded ({LOOSE_ROUND_DICE})", combatant, LOOSE_ROUND_DICE
        )
        rounds = min(rounds, max(0, roll_total + sum_modifiers(gm_modifiers)))
    return roll, combatant.sheet.take_loose_rounds(weapon.ammo, rounds)
