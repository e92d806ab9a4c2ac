"""GM commands that set Pool conditions and ammunition."""

from typing import get_args

from combat.rules.commands import ammunition, gm
from combat.rules.commands.base import CommandContext, GMCommand
from combat.rules.commands.equipped_weapons import add_weapon_field, get_weapon
from combat.rules.d6.ammo_levels import roll_ammo_check
from combat.rules.d6.sheet import MAX_AMMO_LEVEL, ArmorState, D6Sheet, Weapon
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.sheet import MAX_ROUNDS, LoadedWeapon, Sheet

WEAPON_FLAG_LABELS = {"jammed": "Jammed", "broken": "Broken", "must_reload": "Must reload"}


class D6AdjustCombatant(gm.AdjustCombatant[D6State, D6Combatant], kw_only=True, tag="adjust"):
    combatant_field_names = (*gm.AdjustCombatant.combatant_field_names, "stunned")

    stunned: int | None = None
    armor: ArmorState | None = None
    unpin: bool = False

    @classmethod
    def build_form(cls, state: D6State, combatant: D6Combatant, form: FormBuilder) -> bool:
        super().build_form(state, combatant, form)
        form.add_integer(
            "stunned", "Turns stunned", 0, 20, combatant.stunned, dependency_key=str(combatant.stunned)
        )
        if armor := combatant.sheet.worn_armor:
            choices = [(armor_state, armor_state.title()) for armor_state in get_args(ArmorState)]
            form.add_choice("armor", armor.name, choices, armor.state, dependency_key=armor.state)
        if combatant.pinned_by:
            form.add_boolean("unpin", "No longer pinned")
        return True

    def apply_changes(self, combatant: D6Combatant) -> list[str]:
        changes, armor = super().apply_changes(combatant), combatant.sheet.worn_armor
        if armor and self.armor and self.armor != armor.state:
            changes.append(f"armor {armor.state} → {self.armor}")
            armor.state = self.armor
        if self.unpin:
            changes.append("not pinned")
            combatant.pinned_by = []
        return changes


class D6SetAmmunition(ammunition.SetAmmunition[D6State, D6Combatant], kw_only=True, tag="set_ammunition"):
    weapon_field_names = ("loaded", *WEAPON_FLAG_LABELS)

    level: int | None = None
    count: int | None = None  # total of a weapon that loads as it fires, such as grenades
    broken: bool | None = None
    must_reload: bool | None = None

    @classmethod
    def build_form(cls, state: D6State, combatant: D6Combatant, form: FormBuilder) -> bool:
        weapons = [weapon for weapon in combatant.sheet.weapons if weapon.feed]
        if not weapons:
            return False
        weapon = add_weapon_field(form, weapons, always=True)
        if weapon.uses_levels(state.house_rules):
            level = combatant.sheet.get_ammo_level(weapon)
            form.add_integer(
                "level", "Ammo level", 0, MAX_AMMO_LEVEL, level, dependency_key=f"{weapon.id} {level}"
            )
        elif weapon.loads_as_it_fires:
            count = combatant.sheet.count_ready_rounds(weapon)
            form.add_integer(
                "count", "Number left", 0, MAX_ROUNDS, count, dependency_key=f"{weapon.id} {count}"
            )
        else:
            ammunition.add_round_fields(form, combatant.sheet, weapon, spares=weapon.takes_spares)
        if weapon.is_firearm:
            for name, label in WEAPON_FLAG_LABELS.items():
                form.add_boolean(
                    name, label, getattr(weapon, name), dependency_key=f"{weapon.id} {getattr(weapon, name)}"
                )
        return True

    def validate(self, state: D6State) -> None:
        super().validate(state)
        if not 0 <= (self.level or 0) <= MAX_AMMO_LEVEL:
            raise IllegalCommandError(f"Ammo levels run from A0 to A{MAX_AMMO_LEVEL}; got {self.level}.")

    def apply_changes(self, sheet: Sheet, weapon: LoadedWeapon) -> list[str]:
        assert isinstance(sheet, D6Sheet)
        assert isinstance(weapon, Weapon)
        changes = super().apply_changes(sheet, weapon)
        if self.count is not None and self.count != (count := sheet.count_ready_rounds(weapon)):
            changes.append(f"number left {count} → {self.count}")
            weapon.loaded = min(self.count, weapon.capacity)
            sheet.set_loose_rounds(weapon.ammo, self.count - weapon.loaded)
        if self.loaded is not None or self.count is not None:
            weapon.level = MAX_AMMO_LEVEL  # the counted rounds determine the level
        if self.level is not None and self.level != (level := sheet.get_ammo_level(weapon)):
            changes.append(f"level {level} → {self.level}")
            sheet.set_ammo_level(weapon, self.level)
        weapon.jammed = weapon.jammed and not weapon.broken
        if not weapon.jammed:
            weapon.failed_resets = 0
        return changes


class CallAmmoCheck(GMCommand[D6State, D6Combatant], kw_only=True, tag="call_ammo_check"):
    """Roll a weapon's ammo check immediately, replacing the check at the end of the encounter."""

    label = "Ammo check"
    is_advanced = True
    modifiable_rolls = (("test", "The ammo check"),)

    weapon: str

    @classmethod
    def build_form(cls, state: D6State, combatant: D6Combatant, form: FormBuilder) -> bool:
        weapons = _list_checkable_weapons(state, combatant)
        return bool(weapons and add_weapon_field(form, weapons, always=True))

    def validate(self, state: D6State) -> None:
        combatant = state.get_combatant(self.actor)
        weapon = get_weapon(combatant, self.weapon)
        if weapon not in _list_checkable_weapons(state, combatant):
            raise IllegalCommandError(f"The {weapon.name} has no ammo level to check.")

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        combatant = context.state.combatants[self.actor]
        roll_ammo_check(context, combatant, get_weapon(combatant, self.weapon), self.get_gm_modifiers("test"))
        combatant.ammo_check_weapon_ids = [
            weapon_id for weapon_id in combatant.ammo_check_weapon_ids if weapon_id != self.weapon
        ]


def _list_checkable_weapons(state: D6State, combatant: D6Combatant) -> list[Weapon]:
    """Return the weapons with a pending ammo check, then the others that have an ammo level to lose."""
    sheet, pending = combatant.sheet, combatant.list_weapons_needing_check()
    return pending + [
        weapon
        for weapon in sheet.weapons
        if weapon not in pending and weapon.uses_levels(state.house_rules) and sheet.get_ammo_level(weapon)
    ]
