"""Commands that change a sheet or its inventory, both inside and outside an encounter."""

from typing import Literal

import msgspec

from armoury.statlines import get_profile_type
from armoury.statlines.profile import Kind, Profile
from combat.rules.commands.base import CommandContext, GMCommand
from combat.rules.commands.equipped_weapons import DrawWeapon, get_weapon
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.sheet import MAX_ITEMS, MAX_ROUNDS, MAX_SPARES, Item, LoadedWeapon, Sheet
from combat.rules.state import Combatant, EncounterState, HouseRules


class EditSheet(GMCommand, kw_only=True, tag="edit_sheet"):
    """`changes` holds only edited fields, so a stale form does not overwrite concurrent changes."""

    name: str = ""
    changes: dict[str, object] = {}

    def validate(self, state: EncounterState) -> None:
        self._build_edited_sheet(state.get_combatant(self.actor).sheet)

    def apply_effects(self, context: CommandContext) -> None:
        combatant = context.state.get_combatant(self.actor)
        combatant.name, combatant.sheet = (
            self.name or combatant.name,
            self._build_edited_sheet(combatant.sheet),
        )
        combatant.sheet.set_health(combatant.sheet.health)
        edited = ", ".join(name.replace("_", " ") for name in self.changes if name != "gm_notes")
        if edited or self.name or not self.changes:
            context.log_sheet_change(combatant, "has an edited sheet", edited)
        if "gm_notes" in self.changes:
            context.log_text(combatant, "has edited GM’s notes", is_secret=True)

    def _build_edited_sheet(self, sheet: Sheet) -> Sheet:
        try:
            edited: Sheet = msgspec.convert(msgspec.to_builtins(sheet) | self.changes, type(sheet))
        except msgspec.ValidationError as error:
            raise IllegalCommandError(f"Invalid sheet value: {error}.") from None
        return edited


class IssueItem(GMCommand, kw_only=True, tag="issue"):
    """`quantity` is the reload count for a weapon, and the unit count for other kinds."""

    kind: Kind
    profile: dict[str, object]
    source_uid: str = ""
    quantity: int = 1

    @classmethod
    def from_profile(
        cls, actor: str, kind: Kind, profile: Profile, source_uid: str = "", quantity: int = 1
    ) -> IssueItem:
        return cls(
            actor=actor,
            kind=kind,
            profile=msgspec.to_builtins(profile),
            source_uid=source_uid,
            quantity=quantity,
        )

    def validate(self, state: EncounterState) -> None:
        minimum, maximum = {"weapon": (0, MAX_SPARES), "ammunition": (1, MAX_ROUNDS)}.get(
            self.kind, (1, MAX_ITEMS)
        )
        if not minimum <= self.quantity <= maximum:
            raise IllegalCommandError(
                f"The quantity runs from {minimum} to {maximum}; received {self.quantity}."
            )
        added_count = {"weapon": 1, "ammunition": 0}.get(self.kind, self.quantity)
        if len(list(state.get_combatant(self.actor).sheet.iter_items())) + added_count > MAX_ITEMS:
            raise IllegalCommandError(f"A sheet holds at most {MAX_ITEMS} items.")

    def apply_effects(self, context: CommandContext) -> None:
        combatant = context.state.get_combatant(self.actor)
        profile = msgspec.convert(self.profile, get_profile_type(context.system.key, self.kind))
        add_to_inventory(
            combatant.sheet, self.kind, profile, self.source_uid, self.quantity, context.state.house_rules
        )
        context.log_sheet_change(combatant, f"is issued: {profile.name}")


class RefreshItem(GMCommand, kw_only=True, tag="refresh_item"):
    """Replaces an issued item's profile with the current armoury profile."""

    item: str
    profile: dict[str, object]

    def validate(self, state: EncounterState) -> None:
        get_item(state.get_combatant(self.actor), self.item)

    def apply_effects(self, context: CommandContext) -> None:
        combatant = context.state.get_combatant(self.actor)
        item = get_item(combatant, self.item)
        item.profile = msgspec.convert(self.profile, type(item.profile))
        if isinstance(item, LoadedWeapon):
            _unload_surplus_rounds(combatant.sheet, item)
        else:
            item.clamp_to_profile()
        context.log_sheet_change(combatant, f"has an updated {item.name}")


class DiscardItem(GMCommand, kw_only=True, tag="discard"):
    """Removes an item by id, or all loose rounds of one ammunition type by name."""

    item: str

    def validate(self, state: EncounterState) -> None:
        if self.item not in state.get_combatant(self.actor).sheet.loose_rounds:
            get_item(state.get_combatant(self.actor), self.item)

    def apply_effects(self, context: CommandContext) -> None:
        combatant = context.state.get_combatant(self.actor)
        sheet, name = combatant.sheet, self.item
        if name in sheet.loose_rounds:
            del sheet.loose_rounds[name], sheet.resupply_rounds[name]
        else:
            name = get_item(combatant, self.item).name
            sheet.weapons = [weapon for weapon in sheet.weapons if weapon.id != self.item]
            sheet.armour = [piece for piece in sheet.armour if piece.id != self.item]
            sheet.gear = [item for item in sheet.gear if item.id != self.item]
            if self.item in sheet.held_weapon_ids:
                sheet.held_weapon_ids.remove(self.item)
                combatant.on_weapon_change()
        context.log_sheet_change(combatant, f"parts with: {name}")


class HoldWeapon(GMCommand, kw_only=True, tag="hold"):
    """Equips or unequips a weapon without the action cost of `DrawWeapon`."""

    weapon: str
    hand: Literal["main", "off", "none"] = "main"

    def validate(self, state: EncounterState) -> None:
        combatant = state.get_combatant(self.actor)
        get_weapon(combatant, self.weapon)
        if self.hand == "off":
            DrawWeapon(actor=self.actor, weapon=self.weapon, off_hand=True).validate(state)

    def apply_effects(self, context: CommandContext) -> None:
        combatant = context.state.get_combatant(self.actor)
        others = [held for held in combatant.sheet.held_weapon_ids if held != self.weapon]
        kept = {"main": [], "off": others[:1], "none": others}[self.hand]
        combatant.sheet.held_weapon_ids = kept if self.hand == "none" else [*kept, self.weapon]
        combatant.on_weapon_change()
        verb = "puts away" if self.hand == "none" else "takes up"
        context.log_text(combatant, f"{verb} the {get_item(combatant, self.weapon).name}")


class WearArmour(GMCommand, kw_only=True, tag="wear"):
    """Moves a piece of armour to the front, for systems in which only the first is worn."""

    item: str

    def validate(self, state: EncounterState) -> None:
        if get_item(state.get_combatant(self.actor), self.item).kind != "armour":
            raise IllegalCommandError("Only armour can be worn.")

    def apply_effects(self, context: CommandContext) -> None:
        combatant = context.state.get_combatant(self.actor)
        combatant.sheet.armour = sorted(combatant.sheet.armour, key=lambda piece: piece.id != self.item)
        context.log_sheet_change(combatant, f"puts on: {combatant.sheet.armour[0].name}")


class RestoreCharacter(GMCommand, kw_only=True, tag="restore"):
    """Heals, repairs and resupplies the whole sheet, or only `item` if set."""

    label = "Heal, repair, resupply"

    heal: bool = False
    repair: bool = False
    resupply: bool = False
    item: str = ""

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        items = [(item.id, item.name) for item in (*actor.sheet.weapons, *actor.sheet.armour)]
        form.add_choice("item", "What", [("", "Everything"), *items])
        for name, label in (
            ("heal", "Heal and end conditions"),
            ("repair", "Clear jams and repair"),
            ("resupply", "Resupply"),
        ):
            form.add_boolean(name, label, True)
        return True

    def validate(self, state: EncounterState) -> None:
        if not (self.heal or self.repair or self.resupply):
            raise IllegalCommandError("Tick at least one of heal, repair and resupply.")
        if self.item:
            get_item(state.get_combatant(self.actor), self.item)

    def apply_effects(self, context: CommandContext) -> None:
        combatant = context.state.get_combatant(self.actor)
        sheet, previous_health = combatant.sheet, combatant.sheet.health
        items = [get_item(combatant, self.item)] if self.item else list(sheet.iter_items())
        for item in items:
            if self.repair:
                sheet.repair_item(item)
            if self.resupply and item.kind == "weapon":
                sheet.resupply_weapon(item)
                combatant.on_resupply(item)
        if self.heal and not self.item:
            sheet.set_health(sheet.max_health)
            combatant.on_rest()
        if self.resupply and not self.item:
            sheet.loose_rounds = dict(sheet.resupply_rounds)
        operations = {"healed": self.heal, "repaired": self.repair, "resupplied": self.resupply}
        changes = [name for name, is_selected in operations.items() if is_selected]
        if sheet.health != previous_health:
            changes.append(f"health {previous_health} → {sheet.health}")
        context.log_sheet_change(combatant, "is restored", ", ".join(changes))


def _unload_surplus_rounds(sheet: Sheet, weapon: LoadedWeapon) -> None:
    """Clamp `weapon` to its profile. Rounds that no longer fit become loose."""
    previous_rounds = weapon.total_rounds
    weapon.clamp_to_profile()
    if weapon.ammo and (surplus := previous_rounds - weapon.total_rounds):
        sheet.set_loose_rounds(weapon.ammo, sheet.count_loose_rounds(weapon.ammo) + surplus)


def get_quantity_label(sheet_type: type[Sheet], kind: str, profile: Profile) -> str:
    """Return the label of `IssueItem.quantity`, or "" if it has no effect for `profile`."""
    if kind == "weapon":
        return sheet_type.get_quantity_label(profile)
    return "Rounds" if kind == "ammunition" else "How many"


def add_to_inventory(
    sheet: Sheet, kind: Kind, profile: Profile, source_uid: str, quantity: int, house_rules: HouseRules
) -> None:
    if kind == "ammunition":
        sheet.set_loose_rounds(profile.name, sheet.count_loose_rounds(profile.name) + quantity)
        return
    sheet.add_item(profile, source_uid, quantity, house_rules)
    if kind == "weapon" and not sheet.held_weapon_ids:
        sheet.held_weapon_ids = [sheet.weapons[-1].id]


def get_item(combatant: Combatant, item_id: str) -> Item:
    for item in combatant.sheet.iter_items():
        if item.id == item_id:
            return item
    raise IllegalCommandError(f"{combatant.name} no longer carries that item.")
