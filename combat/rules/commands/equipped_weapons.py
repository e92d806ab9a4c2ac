"""Held weapons: lookup, form fields and the action that changes them."""

from collections.abc import Callable
from typing import Protocol

from combat.rules.commands.base import Action, CommandContext
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.sheet import Item, Sheet
from combat.rules.state import Combatant, EncounterState


class DrawWeapon(Action, kw_only=True, tag="draw"):
    label = "Change weapon"

    weapon: str = ""
    off_hand: bool = False

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        sheet = actor.sheet
        others = [weapon for weapon in sheet.weapons if [weapon.id] != sheet.held_weapon_ids[:1]]
        if not others:
            return False
        form.is_default = not sheet.held_weapon_ids
        weapon = get_weapon(
            actor, form.add_choice("weapon", "Take up", [(weapon.id, weapon.name) for weapon in others])
        )
        if sheet.held_weapon_ids and can_pair_weapons(
            state, weapon, get_weapon(actor, sheet.held_weapon_ids[0])
        ):
            form.add_boolean("off_hand", "In the off hand, keeping the other")
        return True

    def get_action_cost(self, state: EncounterState) -> int:
        return state.house_rules.draw_cost

    def validate(self, state: EncounterState) -> None:
        combatant = state.get_combatant(self.actor)
        weapon, held_ids = get_weapon(combatant, self.weapon), combatant.sheet.held_weapon_ids
        if weapon.id in (held_ids if self.off_hand else held_ids[:1]):
            raise IllegalCommandError(f"The {weapon.name} is already in hand.")
        if self.off_hand and not (
            held_ids and can_pair_weapons(state, weapon, get_weapon(combatant, held_ids[0]))
        ):
            raise IllegalCommandError("Only two one-handed weapons can be paired.")

    def apply_effects(self, context: CommandContext) -> None:
        combatant = context.state.get_combatant(self.actor)
        weapon = get_weapon(combatant, self.weapon)
        combatant.sheet.held_weapon_ids = (
            [combatant.sheet.held_weapon_ids[0], weapon.id] if self.off_hand else [weapon.id]
        )
        combatant.on_other_action()
        combatant.on_weapon_change()
        context.log_text(
            combatant, f"takes up the {weapon.name}{' in the off hand' if self.off_hand else ''}"
        )


class WeaponHolder[WeaponT: Item](Protocol):
    """A combatant, with the type of their system's weapons."""

    @property
    def name(self) -> str: ...

    @property
    def sheet(self) -> Sheet[WeaponT]: ...


def get_weapon[WeaponT: Item](combatant: WeaponHolder[WeaponT], weapon_id: str) -> WeaponT:
    for weapon in combatant.sheet.weapons:
        if weapon.id == weapon_id:
            return weapon
    raise IllegalCommandError(f"{combatant.name} no longer carries that weapon.")


def get_held_weapon[WeaponT: Item](combatant: WeaponHolder[WeaponT], weapon_id: str = "") -> WeaponT:
    """Return the held weapon `weapon_id` (default: main hand), or raise `IllegalCommandError`."""
    held_ids = combatant.sheet.held_weapon_ids
    if not held_ids:
        raise IllegalCommandError(f"{combatant.name} has no weapon in hand.")
    weapon = get_weapon(combatant, weapon_id or held_ids[0])
    if weapon.id not in held_ids:
        raise IllegalCommandError(f"The {weapon.name} is not in hand.")
    return weapon


def sort_by_readiness[WeaponT: Item](
    weapons: list[WeaponT], validate_ready: Callable[[WeaponT], None]
) -> list[WeaponT]:
    """Return `weapons` with those that fail `validate_ready` last."""

    def is_unready(weapon: WeaponT) -> bool:
        try:
            validate_ready(weapon)
        except IllegalCommandError:
            return True
        return False

    return sorted(weapons, key=is_unready)


def add_weapon_field[WeaponT: Item](
    form: FormBuilder, weapons: list[WeaponT], *, always: bool = False
) -> WeaponT:
    add_field = form.add_choice if always else form.add_choice_if_several
    weapon_id = add_field("weapon", "Weapon", [(weapon.id, weapon.name) for weapon in weapons])
    return next(weapon for weapon in weapons if weapon.id == weapon_id)


def can_pair_weapons(state: EncounterState, *weapons: Item) -> bool:
    return state.house_rules.pair_two_handed or all(map(state.is_one_handed, weapons))
