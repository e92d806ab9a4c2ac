"""The GM command that sets a weapon's ammunition, for systems that count rounds."""

from typing import ClassVar

from combat.rules.commands.base import CommandContext, GMCommand
from combat.rules.commands.equipped_weapons import get_weapon
from combat.rules.commands.gm import copy_changed_fields
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.sheet import MAX_ROUNDS, MAX_SPARES, LoadedWeapon, Sheet
from combat.rules.state import EncounterState


class SetAmmunition[StateT: EncounterState, ActorT](
    GMCommand[StateT, ActorT], kw_only=True, tag="set_ammunition"
):
    """Sets the fields that are not None. A system's subclass adds the form and its own fields."""

    label = "Set ammunition"
    weapon_field_names: ClassVar[tuple[str, ...]] = ("loaded", "jammed")

    weapon: str
    loaded: int | None = None
    spares: str | None = None
    loose: int | None = None
    jammed: bool | None = None

    def validate(self, state: StateT) -> None:
        weapon = self._get_weapon(state)
        _parse_spares(self.spares or "", weapon.capacity)
        if not 0 <= (self.loaded or 0) <= weapon.capacity or (self.loose or 0) < 0:
            raise IllegalCommandError(f"The {weapon.name} holds 0 to {weapon.capacity} rounds.")

    def apply_effects(self, context: CommandContext[StateT]) -> None:
        combatant = context.state.get_combatant(self.actor)
        weapon = self._get_weapon(context.state)
        changes = self.apply_changes(combatant.sheet, weapon) + self.apply_state_changes(context.state)
        # Players also run this command, from their own sheet.
        context.log_sheet_change(combatant, f"has the {weapon.name}'s ammunition set", "; ".join(changes))

    def apply_state_changes(self, state: StateT) -> list[str]:
        """Apply the fields that are stored in the encounter and not on the sheet."""
        return []

    def get_edited_spares(self, weapon: LoadedWeapon) -> list[int] | None:
        """Return the parsed `spares`, or None if they are unset or equal to those of `weapon`."""
        spares = None if self.spares is None else _parse_spares(self.spares, weapon.capacity)
        return None if spares == weapon.spares else spares

    def apply_changes(self, sheet: Sheet, weapon: LoadedWeapon) -> list[str]:
        changes = copy_changed_fields(weapon, self, self.weapon_field_names)
        if (spares := self.get_edited_spares(weapon)) is not None:
            changes.append(f"spares {_format_spares(weapon.spares)} → {_format_spares(spares)}")
            weapon.spares = spares
        if self.loose is not None and self.loose != sheet.count_loose_rounds(weapon.ammo):
            changes.append(f"loose {sheet.count_loose_rounds(weapon.ammo)} → {self.loose}")
            sheet.set_loose_rounds(weapon.ammo, self.loose)
        return changes

    def _get_weapon(self, state: StateT) -> LoadedWeapon:
        weapon = get_weapon(state.get_combatant(self.actor), self.weapon)
        assert isinstance(weapon, LoadedWeapon), "SetAmmunition requires a LoadedWeapon"
        return weapon


def add_round_fields(form: FormBuilder, sheet: Sheet, weapon: LoadedWeapon, *, spares: bool) -> None:
    loose = sheet.count_loose_rounds(weapon.ammo)
    dependency_key = f"{weapon.id} {weapon.loaded} {weapon.spares} {loose}"
    form.add_integer("loaded", "Loaded", 0, weapon.capacity, weapon.loaded, dependency_key=dependency_key)
    if weapon.ammo:
        form.add_integer(
            "loose", f"Loose: {weapon.ammo}", 0, MAX_ROUNDS, loose, dependency_key=dependency_key
        )
    if spares:
        form.add_text(
            "spares",
            "Rounds in each spare",
            400,
            ", ".join(map(str, weapon.spares)),
            dependency_key=dependency_key,
        )


def _format_spares(spares: list[int]) -> str:
    return " + ".join(map(str, spares)) or "none"


def _parse_spares(text: str, capacity: int) -> list[int]:
    tokens = text.replace(",", " ").split()
    if len(tokens) > MAX_SPARES or not all(token.isdecimal() and int(token) <= capacity for token in tokens):
        raise IllegalCommandError(
            f"List up to {MAX_SPARES} spares by the rounds in each, from 0 to {capacity}."
        )
    return [int(token) for token in tokens]
