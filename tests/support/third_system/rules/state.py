from typing import Annotated

from msgspec import Meta

from combat.rules import state
from combat.rules.commands.equipped_weapons import get_held_weapon
from combat.rules.commands.targeting import TargetedAction, add_target_field, log_attack
from combat.rules.events import (
    DamageEvent,
    Forecast,
    Modifier,
    RollEvent,
    create_base_modifier,
    sum_modifiers,
)
from combat.rules.exceptions import IllegalCommandError
from tests.support.third_system.rules.sheet import Sheet


class DuelHouseRules(state.HouseRules, frozen=True, kw_only=True):
    cover: Annotated[int, Meta(title="Cover takes off Grit", ge=0, le=20)] = 4


class DuelCombatant(state.Combatant, kw_only=True):
    sheet: Sheet


class DuelState(state.EncounterState[DuelCombatant], kw_only=True):
    unit = "m"
    characteristics = (("grit", "Grit"),)

    house_rules: DuelHouseRules

    def get_turn_priority(self, combatant):
        return combatant.sheet.grit

    def roll_test(self, context, combatant, characteristic, modifiers):
        return roll_under(
            context, combatant, [create_base_modifier("Grit", combatant.sheet.grit, "overrides"), *modifiers]
        )


def compute_probability(list_modifiers):
    return min(max(sum_modifiers(list_modifiers), 0), 20) / 20


def roll_under(context, combatant, list_modifiers, target=""):
    roll = context.roll_dice("test", "Grit", combatant, 1, 20)
    passed = roll.faces[0] <= sum_modifiers(list_modifiers)
    outcome = "passed" if passed else "failed"
    context.events.append(
        RollEvent(
            combatant.id,
            "Grit",
            roll,
            sum_modifiers(list_modifiers),
            compute_probability(list_modifiers),
            list_modifiers,
            outcome,
            passed,
            target,
        )
    )
    return passed


class Shoot(TargetedAction, kw_only=True, tag="shoot"):
    label = "Fire"
    modifiable_rolls = (("test", "The shot"),)

    @classmethod
    def build_form(cls, state, combatant, form):
        form.is_default = True
        return bool(combatant.sheet.held_weapon_ids and add_target_field(state, combatant, form))

    def validate(self, state):
        get_held_weapon(state.get_combatant(self.actor))
        if not self.get_sightline_to(state, self.get_target(state)).is_clear:
            raise IllegalCommandError("The target is out of sight.")

    def list_modifiers(self, state):
        in_cover = self.get_sightline_to(state, self.get_target(state)).cover
        cover = (
            [Modifier("Cover", -state.house_rules.cover, "distance", is_house_rule=True)] if in_cover else []
        )
        return [
            create_base_modifier("Grit", state.get_combatant(self.actor).sheet.grit, "overrides"),
            *cover,
            *self.get_gm_modifiers("test"),
        ]

    def list_forecasts(self, state):
        list_modifiers = self.list_modifiers(state)
        return [
            Forecast(
                "Shot",
                compute_probability(list_modifiers),
                list_modifiers,
                f"{sum_modifiers(list_modifiers)} or under",
                self.target,
            )
        ]

    def apply_effects(self, context):
        combatant, target = context.state.get_combatant(self.actor), self.get_target(context.state)
        log_attack(context, combatant, "fires at", target)
        if roll_under(context, combatant, self.list_modifiers(context.state), target.id):
            roll, raw_damage = context.roll_sum(
                "damage", "Damage", combatant, get_held_weapon(combatant).profile.damage
            )
            health_lost = min(raw_damage, context.state.get_max_health_loss(target))
            target.sheet.health -= health_lost
            damage_modifiers = [create_base_modifier("Damage", raw_damage, "overrides")]
            context.events.append(
                DamageEvent(
                    target.id,
                    combatant.id,
                    roll,
                    damage_modifiers,
                    raw_damage,
                    [],
                    health_lost,
                    target.sheet.health,
                )
            )
