"""Encounter and combatant state of the Pool system."""

from combat.rules.d6.ammo_levels import roll_ammo_check
from combat.rules.d6.house_rules import D6HouseRules
from combat.rules.d6.rolls import FAILURES, roll_pool
from combat.rules.d6.sheet import D6Sheet, Weapon
from combat.rules.events import Modifier, create_base_modifier
from combat.rules.exceptions import IllegalCommandError
from combat.rules.sheet import Item
from combat.rules.state import Combatant, EncounterState, RollContext


class D6Combatant(Combatant["D6State"], kw_only=True):
    sheet: D6Sheet
    remaining_move: float = 0
    stunned: int = 0  # remaining turns to skip
    pinned_by: list[str] = []
    critical_failure_counts: dict[str, int] = {}  # by weapon id, in this encounter
    ammo_check_weapon_ids: list[str] = []  # weapons with a pending ammo check
    belt_reload_rounds: dict[str, int] = {}  # weapon id to the round of its last reload action

    def begin_turn(self, state: D6State) -> str:
        for other in state.combatants.values():
            if other.pinned_by:
                other.pinned_by = [
                    combatant_id
                    for combatant_id in other.pinned_by
                    if combatant_id != self.id and combatant_id in state.combatants
                ]
        if self.stunned:
            self.stunned -= 1
            return "is stunned"
        self.remaining_actions, self.remaining_move = (
            state.house_rules.turn.actions,
            state.house_rules.turn.move,
        )
        return ""

    def on_rest(self) -> None:
        super().on_rest()
        self.stunned, self.pinned_by = 0, []

    def list_weapons_needing_check(self) -> list[Weapon]:
        """Return the weapons fired on ammo levels, even if a house rule has since made them count rounds."""
        return [
            weapon
            for weapon in self.sheet.weapons
            if weapon.id in self.ammo_check_weapon_ids and self.sheet.get_ammo_level(weapon)
        ]

    def list_statuses(self, state: D6State) -> list[str]:
        held_weapons = self.sheet.held_weapons
        statuses = {
            "stunned": self.stunned,
            "pinned": self.pinned_by,
            "in smoke": any(cloud.covers(self) for cloud in state.list_smoke_clouds()),
            "jammed": any(weapon.jammed for weapon in held_weapons),
            "weapon broken": any(weapon.broken for weapon in held_weapons),
        }
        return [status for status, is_active in statuses.items() if is_active]


class D6State(EncounterState[D6Combatant], kw_only=True):
    unit = "ft"
    characteristics = (("agility", "Agility"), ("brawn", "Brawn"), ("mind", "Mind"))
    min_approach_distance = 5
    default_grid_size = 5
    default_smoke_modifier = -1

    house_rules: D6HouseRules

    def list_attribute_modifiers(
        self, combatant: D6Combatant, attribute: str, house_rule_anchor: str = ""
    ) -> list[Modifier]:
        """`house_rule_anchor` identifies the house rule that selected `attribute`, if any."""
        modifiers = [
            create_base_modifier(
                attribute.title(),
                getattr(combatant.sheet, attribute),
                house_rule_anchor or "pools",
                bool(house_rule_anchor),
            )
        ]
        if (
            attribute == "agility"
            and self.house_rules.turn.overload_penalties
            and combatant.sheet.is_overloaded(self.house_rules)
        ):
            modifiers.append(
                Modifier("Overloaded", -self.house_rules.turn.overload_penalties, "slots", is_house_rule=True)
            )
        return modifiers

    def roll_test(
        self,
        context: RollContext[D6State],
        combatant: D6Combatant,
        characteristic: str,
        gm_modifiers: list[Modifier],
    ) -> bool:
        label = f"{characteristic.title()} roll"
        return (
            roll_pool(
                context,
                combatant,
                label,
                self.list_attribute_modifiers(combatant, characteristic) + gm_modifiers,
            )
            not in FAILURES
        )

    def get_turn_priority(self, combatant: D6Combatant) -> int:
        priority: int = getattr(combatant.sheet, self.house_rules.turn.order_by)
        return priority

    def is_one_handed(self, weapon: Item) -> bool:
        assert isinstance(weapon, Weapon)
        return not weapon.has_attribute("2H")

    def on_encounter_close(self, context: RollContext[D6State]) -> None:
        for combatant in self.list_combatants():
            for weapon in combatant.list_weapons_needing_check():
                roll_ammo_check(context, combatant, weapon, [])
            combatant.ammo_check_weapon_ids, combatant.critical_failure_counts = [], {}

    def validate_removal(self, combatant: D6Combatant) -> None:
        if unchecked_weapons := combatant.list_weapons_needing_check():
            raise IllegalCommandError(
                f"{combatant.name} has used the {unchecked_weapons[0].name}. Roll its Ammo check first."
            )
