"""Weapon jams and breakage, and the ResetJam action."""

from combat.rules.commands.base import Action, CommandContext
from combat.rules.commands.equipped_weapons import add_weapon_field, get_held_weapon
from combat.rules.d6 import rolls
from combat.rules.d6.sheet import Weapon
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.events import Forecast, Modifier
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder


def apply_malfunction(context: CommandContext[D6State], combatant: D6Combatant, weapon: Weapon) -> None:
    combatant.critical_failure_counts[weapon.id] = combatant.critical_failure_counts.get(weapon.id, 0) + 1
    if combatant.critical_failure_counts[weapon.id] > 1:
        _break_weapon(context, combatant, weapon)
    else:
        weapon.jammed, weapon.failed_resets = True, 0
        context.log_text(combatant, f"has jammed the {weapon.name}")


class ResetJam(Action[D6State, D6Combatant], kw_only=True, tag="reset"):
    label = "Reset the jam"
    modifiable_rolls = (("test", "The Mind roll"),)

    weapon: str = ""

    @classmethod
    def build_form(cls, state: D6State, combatant: D6Combatant, form: FormBuilder) -> bool:
        weapons = [weapon for weapon in combatant.sheet.held_weapons if weapon.jammed]
        form.is_default = True
        return bool(weapons and add_weapon_field(form, weapons))

    def validate(self, state: D6State) -> None:
        weapon = get_held_weapon(state.get_combatant(self.actor), self.weapon)
        if not weapon.jammed:
            raise IllegalCommandError(
                f"The {weapon.name} is {'broken and needs repair' if weapon.broken else 'not jammed'}."
            )

    def list_forecasts(self, state: D6State) -> list[Forecast]:
        return [rolls.build_forecast("Mind roll", self._list_pool_modifiers(state), state.house_rules.ladder)]

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        combatant = context.state.combatants[self.actor]
        weapon = get_held_weapon(combatant, self.weapon)
        context.log_text(combatant, f"tries to reset the {weapon.name}")
        outcome = rolls.roll_pool(context, combatant, "Mind roll", self._list_pool_modifiers(context.state))
        if outcome in rolls.FAILURES:
            weapon.failed_resets += 1
            if weapon.failed_resets > 1:
                _break_weapon(context, combatant, weapon)
            return
        weapon.jammed, weapon.failed_resets = False, 0
        if outcome == "partial":
            weapon.must_reload, weapon.last_shot = True, False
            context.log_text(combatant, "must reload before firing again")

    def _list_pool_modifiers(self, state: D6State) -> list[Modifier]:
        return state.list_attribute_modifiers(state.combatants[self.actor], "mind") + self.get_gm_modifiers(
            "test"
        )


def _break_weapon(context: CommandContext[D6State], combatant: D6Combatant, weapon: Weapon) -> None:
    weapon.broken, weapon.jammed = True, False
    context.log_text(combatant, f"has broken the {weapon.name}")
