"""The aim, rest and brace commands."""

from combat.rules.commands.base import Action, CommandContext
from combat.rules.commands.equipped_weapons import add_weapon_field, get_held_weapon
from combat.rules.commands.targeting import TargetedAction, add_target_field
from combat.rules.d100.sheet import Weapon
from combat.rules.d100.state import AimState, D100Combatant, D100State
from combat.rules.events import Forecast, Modifier
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.visibility import grant_sight


class Aim(TargetedAction[D100State, D100Combatant], kw_only=True, tag="aim"):
    label = "Aim"

    @classmethod
    def build_form(cls, state: D100State, actor: D100Combatant, form: FormBuilder) -> bool:
        weapons = actor.sheet.held_weapons
        target = add_target_field(state, actor, form) if weapons else None
        if target is None:
            return False
        add_weapon_field(form, weapons)
        if state.board and not line_of_sight.can_see(state, actor, target):
            form.add_boolean(
                "in_sight", "In sight, whatever the map says", gm_only=True, dependency_key=target.id
            )
        return True

    def validate(self, state: D100State) -> None:
        actor, target = state.get_combatant(self.actor), self.get_target(state)
        _validate_ranged(get_held_weapon(actor, self.weapon))
        if not (line_of_sight.can_see(state, actor, target) or (state.board and self.in_sight)):
            raise IllegalCommandError(f"{actor.name} cannot see {target.name}.")

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        actor, target = context.state.combatants[self.actor], context.state.combatants[self.target]
        weapon = get_held_weapon(actor, self.weapon)
        if self.in_sight:
            grant_sight(context.state, actor, target)
        actor.on_other_action()
        actor.aim = AimState(self.target, weapon.id)
        self.store_last_target(context.state)
        context.log_text(actor, f"aims the {weapon.name} at", target)


class RestWeapon(Action[D100State, D100Combatant], kw_only=True, tag="rest"):
    label = "Rest weapon"
    is_advanced = True

    weapon: str = ""

    @classmethod
    def build_form(cls, state: D100State, actor: D100Combatant, form: FormBuilder) -> bool:
        weapons = [
            weapon
            for weapon in actor.sheet.held_weapons
            if weapon.id != actor.rested_weapon_id and not weapon.profile.is_thrown
        ]
        return bool(weapons and add_weapon_field(form, weapons))

    def validate(self, state: D100State) -> None:
        weapon = get_held_weapon(state.get_combatant(self.actor), self.weapon)
        if weapon.profile.is_thrown:
            raise IllegalCommandError(f"The {weapon.name} is thrown, so it cannot be rested.")
        _validate_ranged(weapon)

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        actor = context.state.combatants[self.actor]
        weapon = get_held_weapon(actor, self.weapon)
        actor.on_other_action()
        actor.rested_weapon_id = weapon.id
        context.log_text(actor, f"rests the {weapon.name}")


class Brace(Action[D100State, D100Combatant], kw_only=True, tag="brace"):
    label = "Brace"
    modifiable_rolls = (("test", "The Strength test"),)

    weapon: str = ""

    @classmethod
    def build_form(cls, state: D100State, actor: D100Combatant, form: FormBuilder) -> bool:
        weapons = [
            weapon
            for weapon in actor.sheet.held_weapons
            if weapon.profile.modes.full and weapon.id != actor.braced_weapon_id
        ]
        return bool(weapons and add_weapon_field(form, weapons))

    def validate(self, state: D100State) -> None:
        weapon = get_held_weapon(state.get_combatant(self.actor), self.weapon)
        if not weapon.profile.modes.full:
            raise IllegalCommandError(f"The {weapon.name} has no full auto mode to brace for.")

    def list_forecasts(self, state: D100State) -> list[Forecast]:
        actor = state.combatants[self.actor]
        return [state.forecast_test(actor, "strength", self._list_test_modifiers(actor))]

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        actor = context.state.combatants[self.actor]
        weapon = get_held_weapon(actor, self.weapon)
        actor.on_other_action()
        context.log_text(actor, f"tries to brace the {weapon.name}")
        if context.state.roll_test(context, actor, "strength", self._list_test_modifiers(actor)):
            actor.braced_weapon_id = weapon.id

    def _list_test_modifiers(self, actor: D100Combatant) -> list[Modifier]:
        modifiers = []
        if "Specialist Weapon – Heavy" in actor.sheet.abilities:
            modifiers.append(Modifier("Specialist Weapon – Heavy", 20, "bracing"))
        if actor.rested_weapon_id == get_held_weapon(actor, self.weapon).id:
            modifiers.append(Modifier("Rested weapon", 20, "bracing"))
        return modifiers + self.get_gm_modifiers("test")


def _validate_ranged(weapon: Weapon) -> None:
    if weapon.profile.is_melee:
        raise IllegalCommandError(f"The {weapon.name} is a melee weapon, which cannot be aimed or rested.")
