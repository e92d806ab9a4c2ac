"""The D100 `Strike` and `Charge` commands."""

import math

from msgspec.structs import replace

from combat.rules.board import MapOverlay, Point
from combat.rules.commands import map_overlays
from combat.rules.commands.base import CommandContext, create_step
from combat.rules.commands.equipped_weapons import add_weapon_field, get_held_weapon
from combat.rules.commands.targeting import (
    TargetedAction,
    list_friendly_fire_warnings,
    list_target_candidates,
    log_attack,
    log_friendly_fire,
)
from combat.rules.d100 import melee_blows, movement
from combat.rules.d100.melee_blows import UNARMED_WEAPON_ID, Blow
from combat.rules.d100.rolls import HitTest, get_target_number
from combat.rules.d100.sheet import Weapon
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.events import Forecast
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.measurement import interpolate_point
from combat.rules.geometry.pathfinding import Pathfinder
from combat.rules.odds import Odds
from combat.rules.plans import find_approach_path
from combat.rules.state import MAX_DISTANCE


class MeleeAttack(TargetedAction[D100State, D100Combatant], kw_only=True):
    """One blow at `target`. An empty `weapon` selects the first melee weapon in hand, or else bare hands."""

    modifiable_rolls = (("attack", "The hit roll"), ("damage", "Damage"))

    @property
    def is_charge(self) -> bool:
        raise NotImplementedError

    @classmethod
    def build_form(cls, state: D100State, attacker: D100Combatant, form: FormBuilder) -> bool:
        if not (valid_targets := cls._list_valid_targets(state, attacker)):
            return False
        choices = [(other.id, label) for other, label in list_target_candidates(state, attacker)]
        form.add_choice("target", "Target", choices, valid_targets[0].id)
        if weapons := attacker.sheet.held_melee_weapons:
            add_weapon_field(form, weapons)
        is_best_armament = bool(weapons) or not attacker.sheet.held_weapons
        form.is_default = is_best_armament and any(map(attacker.is_hostile_to, valid_targets))
        return True

    @classmethod
    def _list_valid_targets(cls, state: D100State, attacker: D100Combatant) -> list[D100Combatant]:
        """Return the valid targets on other sides: hostiles first, then the last target, then by distance."""
        targets = [
            other
            for other in state.list_combatants()
            if other.side != attacker.side
            and other.in_action
            and not other.hidden
            and (other.role != "scenery" or attacker.sheet.held_melee_weapons)
            and cls(actor=attacker.id, target=other.id).is_valid(state)
        ]
        return sorted(
            line_of_sight.sort_by_distance(state, attacker, targets),
            key=lambda other: (not attacker.is_hostile_to(other), other.id != attacker.last_target_id),
        )

    def is_valid(self, state: D100State) -> bool:
        try:
            self.validate(state)
        except IllegalCommandError:
            return False
        return True

    def get_weapon(self, state: D100State) -> Weapon:
        attacker = state.get_combatant(self.actor)
        if not self.weapon:
            weapons = attacker.sheet.held_melee_weapons
            return weapons[0] if weapons else melee_blows.build_unarmed_weapon(state.house_rules.melee)
        weapon = get_held_weapon(attacker, self.weapon)
        if not weapon.profile.is_melee:
            raise IllegalCommandError(f"The {weapon.name} is not a melee weapon.")
        return weapon

    def build_blow(self, state: D100State) -> Blow:
        attacker, weapon = state.get_combatant(self.actor), self.get_weapon(state)
        modifiers = melee_blows.list_blow_modifiers(state, attacker, weapon, is_charge=self.is_charge)
        modifiers += self.get_gm_modifiers("attack")
        hit_test = HitTest(get_target_number(modifiers), state.house_rules.automatic)
        return Blow(
            attacker, self.get_target(state), weapon, modifiers, hit_test, self.get_gm_modifiers("damage")
        )

    def list_forecasts(self, state: D100State) -> list[Forecast]:
        blow = self.build_blow(state)
        rating = f"{blow.hit_test.chance} or under"
        forecast = Forecast(blow.target.name, blow.hit_probability, blow.modifiers, rating, self.target)
        return list(filter(None, (forecast, melee_blows.forecast_parry(state, blow.target))))

    def compute_odds(self, state: D100State) -> Odds:
        return melee_blows.compute_blow_odds(state, [self.build_blow(state)])

    def format_summary(self, state: D100State) -> str:
        weapon = self.get_weapon(state)
        return f"With {_format_weapon_name(weapon)}: {weapon.profile.damage} damage."

    def list_warnings(self, state: D100State) -> list[str]:
        return list_friendly_fire_warnings(state.get_combatant(self.actor), [self.get_target(state)])


class Strike(MeleeAttack, kw_only=True, tag="strike"):
    label = "Strike"

    has_charged: bool = False  # True in the follow-up command of a `Charge`

    @property
    def is_charge(self) -> bool:
        return self.has_charged

    @classmethod
    def build_form(cls, state: D100State, attacker: D100Combatant, form: FormBuilder) -> bool:
        if not super().build_form(state, attacker, form):
            return False
        distance = line_of_sight.get_distance(state, attacker, state.get_combatant(form.values["target"]))
        form.add_decimal(
            "distance",
            f"Distance ({state.unit})",
            0,
            MAX_DISTANCE,
            distance,
            gm_only=True,
            is_advanced=state.board is not None,
            per_target=True,
            dependency_key=str(distance),
        )
        return True

    def validate(self, state: D100State) -> None:
        attacker, target = state.get_combatant(self.actor), self.get_target(state)
        distance = (
            line_of_sight.get_distance(state, attacker, target) if self.distance is None else self.distance
        )
        if distance > (reach := state.house_rules.melee.reach):
            raise IllegalCommandError(
                f"{target.name} is {distance:g} yd away, beyond the reach of {reach} yd."
            )
        if not line_of_sight.can_see(state, attacker, target):
            raise IllegalCommandError(f"{attacker.name} cannot see {target.name}.")
        self.get_weapon(state)

    def list_map_overlays(self, state: D100State) -> list[MapOverlay]:
        return [*map_overlays.build_target_markers([self.get_target(state).position])]

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        blow = self.build_blow(context.state)
        self.store_last_target(context.state)
        blow.attacker.on_other_action()
        headline = (
            f"{'charges' if self.has_charged else 'strikes'} with {_format_weapon_name(blow.weapon)} at"
        )
        log_attack(context, blow.attacker, headline, blow.target)
        log_friendly_fire(context, blow.attacker, blow.target, "a blow at")
        melee_blows.resolve_blow(context, blow)


class Charge(MeleeAttack, kw_only=True, tag="charge"):
    """Run to within reach of `target` and strike. On a map, an empty `path` selects the shortest one."""

    label = "Charge"

    path: list[Point] = []

    @property
    def is_charge(self) -> bool:
        return True

    @classmethod
    def build_form(cls, state: D100State, attacker: D100Combatant, form: FormBuilder) -> bool:
        if not (state.house_rules.melee.charge and super().build_form(state, attacker, form)):
            return False
        if state.board:
            form.add_path("path", "Path", is_advanced=True, per_target=True)
        return True

    def validate(self, state: D100State) -> None:
        attacker, target = state.get_combatant(self.actor), self.get_target(state)
        if not state.house_rules.melee.charge:
            raise IllegalCommandError("Charges are disabled in this campaign's house rules.")
        distance = line_of_sight.get_distance(state, attacker, target)
        if distance > (maximum := _get_max_charge_distance(state)):
            raise IllegalCommandError(
                f"{target.name} is {distance:g} yd away, beyond a charge of {maximum} yd."
            )
        self.get_weapon(state)
        strike = self.build_strike()
        if strike.is_valid(state):
            raise IllegalCommandError(f"{target.name} is already within reach.")
        path = self.get_path(state)
        movement.validate_single_action_move(state, attacker, "run", path)
        if not strike.is_valid(movement.get_state_after_move(state, attacker, "run", "advance", path)):
            raise IllegalCommandError(f"The run does not end within reach and sight of {target.name}.")

    def build_strike(self) -> Strike:
        strike = Strike(
            actor=self.actor, target=self.target, weapon=self.weapon, has_charged=True, out_of_turn=True
        )
        return self.copy_gm_modifier_to(strike)

    def get_path(self, state: D100State) -> list[Point]:
        return self.path or _find_run_path(state, state.get_combatant(self.actor), self.get_target(state))

    def list_map_overlays(self, state: D100State) -> list[MapOverlay]:
        attacker = state.get_combatant(self.actor)
        path = self.get_path(state) if self.is_valid(state) else self.path
        return [
            *map_overlays.build_range_rings(attacker, charge=_get_max_charge_distance(state)),
            *map_overlays.build_path_overlays(state, attacker, path),
            *map_overlays.build_target_markers([self.get_target(state).position]),
        ]

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        state = context.state
        context.prepend_prompts(create_step(self.build_strike()))  # an overwatch may interrupt the run
        movement.move_combatant(context, state.combatants[self.actor], "run", "advance", self.get_path(state))


def build_approach(
    state: D100State, attacker: D100Combatant, target: D100Combatant, pathfinder: Pathfinder | None = None
) -> movement.Move:
    if not state.board:
        return movement.Move(actor=attacker.id, pace="run", heading="advance")
    return movement.Move(
        actor=attacker.id, pace="run", path=_find_run_path(state, attacker, target, pathfinder)
    )


def _find_run_path(
    state: D100State, attacker: D100Combatant, target: D100Combatant, pathfinder: Pathfinder | None = None
) -> list[Point]:
    """Return one action's run towards `target`, which stops at the limit of reach. Empty without a map."""
    if not state.board:
        return []
    start, goal = attacker.position, target.position
    reach, speed = state.house_rules.melee.reach, movement.get_speed(state, "run")
    if not line_of_sight.can_see(state, attacker, target):
        return find_approach_path(pathfinder or Pathfinder(state.board), start, goal, speed, reach)
    ground_distance = math.hypot(goal.x - start.x, goal.y - start.y)
    ground_reach = math.sqrt(max(0, reach**2 - (goal.z - start.z) ** 2))
    if ground_distance <= ground_reach:
        return []
    fraction = min(speed, ground_distance - ground_reach) / ground_distance
    return [interpolate_point(start, replace(goal, z=start.z), fraction)]


def _get_max_charge_distance(state: D100State) -> int:
    return movement.get_speed(state, "run") + state.house_rules.melee.reach


def _format_weapon_name(weapon: Weapon) -> str:
    return weapon.name if weapon.id == UNARMED_WEAPON_ID else f"the {weapon.name}"
