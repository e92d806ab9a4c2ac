"""The Suppress action and its follow-up commands: TakeCover, DeclineCover and CheckAmmo."""

from msgspec.structs import replace

from armoury.statlines.dice import Dice
from combat.rules.board import MapOverlay, Point
from combat.rules.commands import map_overlays
from combat.rules.commands.base import Action, Command, CommandContext, create_choice, create_step
from combat.rules.commands.equipped_weapons import add_weapon_field, get_held_weapon, get_weapon
from combat.rules.commands.targeting import add_group_field, list_target_candidates, log_attack
from combat.rules.d6 import ammunition, damage
from combat.rules.d6.ammo_levels import roll_ammo_check
from combat.rules.d6.modifiers import get_effective_range
from combat.rules.d6.odds import WeaponDamageCalculator, compute_suppression_odds
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.events import (
    Modifier,
    RollEvent,
    create_base_modifier,
    format_with_modifiers,
    sum_modifiers,
)
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry import line_of_sight
from combat.rules.odds import Odds
from combat.rules.state import Prompt

TARGET_COUNT_DICE = Dice(2, 6)
DEFAULT_AREA_WIDTH = 30


class Suppress(Action[D6State, D6Combatant], kw_only=True, tag="suppress"):
    label = "Suppress"
    modifiable_rolls = (
        ("attack", "Each enemy's die"),
        ("count", "How many it reaches"),
        *damage.DAMAGE_ROLLS,
        ("test", "The ammo check"),
    )

    weapon: str = ""
    group: list[str] | None = None  # ids of the combatants in the area; None derives them from `point`
    point: Point | None = None
    width: float = DEFAULT_AREA_WIDTH

    @classmethod
    def build_form(cls, state: D6State, actor: D6Combatant, form: FormBuilder) -> bool:
        weapons = [weapon for weapon in actor.sheet.held_weapons if weapon.has_attribute("Suppress")]
        candidates = list_target_candidates(state, actor) if weapons else []
        enemy_choices = [
            (other, label) for other, label in candidates if other.is_hostile_to(actor) and other.in_action
        ]
        if not (enemies := [enemy for enemy, _ in enemy_choices]):
            return False
        add_weapon_field(form, weapons)
        in_area = [enemy for enemy in enemies if not enemy.is_secret]
        if state.board:
            nearest_position = enemies[0].position
            form.add_point("point", "Middle of the area", Point(nearest_position.x, nearest_position.y))
            form.add_decimal("width", "Width (ft)", 1, 1000, DEFAULT_AREA_WIDTH)
            in_area = [
                other
                for other in cls(actor=actor.id, **form.values).list_in_area(state)
                if other.is_hostile_to(actor) and other.in_action
            ]
        add_group_field(state, form, "In the area", enemy_choices, in_area, "")
        return True

    def list_in_area(self, state: D6State) -> list[D6Combatant]:
        """Return the combatants in the area. Secret combatants are included only through `group`."""
        if self.group is not None:
            return [state.get_combatant(combatant_id) for combatant_id in self.group]
        if not (state.board and self.point):
            return []
        actor = state.combatants[self.actor]
        return [
            other
            for other in line_of_sight.list_within_radius(state, self.point, self.width / 2)
            if line_of_sight.can_see(state, actor, other) and not other.is_secret
        ]

    def list_reachable_enemies(self, state: D6State) -> list[D6Combatant]:
        """Return the active enemies in the area and within effective range, nearest first."""
        actor = state.combatants[self.actor]
        effective_range = get_effective_range(state.house_rules, get_held_weapon(actor, self.weapon))
        enemies = [
            other for other in self.list_in_area(state) if other.is_hostile_to(actor) and other.in_action
        ]
        return line_of_sight.sort_by_distance(
            state,
            actor,
            [
                enemy
                for enemy in enemies
                if line_of_sight.get_distance(state, actor, enemy) <= effective_range
            ],
        )

    def validate(self, state: D6State) -> None:
        actor = state.get_combatant(self.actor)
        weapon = get_held_weapon(actor, self.weapon)
        if not weapon.has_attribute("Suppress"):
            raise IllegalCommandError(f"The {weapon.name} cannot lay down suppressing fire.")
        ammunition.validate_weapon_ready(state, actor, weapon)
        if not (self.point or self.list_in_area(state)):
            raise IllegalCommandError(
                "Mark the area on the map." if state.board else "Tick who is in the area."
            )
        if self.point and not (state.board and state.board.contains(self.point)):
            raise IllegalCommandError("Mark the area on the map.")
        self.list_in_area(state)

    def compute_odds(self, state: D6State) -> Odds:
        target_count = replace(TARGET_COUNT_DICE, bonus=sum_modifiers(self.get_gm_modifiers("count")))
        actor, reachable_enemies = (
            state.combatants[self.actor],
            self.list_reachable_enemies(state)[: target_count.maximum],
        )
        weapon_damage = WeaponDamageCalculator(
            state, get_held_weapon(actor, self.weapon), reachable_enemies, self
        )
        face_scales = [get_damage_scale(face, self.get_gm_modifiers("attack")) for face in range(1, 7)]
        return compute_suppression_odds(weapon_damage, actor, target_count, face_scales)

    def list_map_overlays(self, state: D6State) -> list[MapOverlay]:
        actor = state.get_combatant(self.actor)
        return [
            *map_overlays.build_range_rings(
                actor, effective=get_effective_range(state.house_rules, get_held_weapon(actor, self.weapon))
            ),
            *([map_overlays.build_area(self.point, self.width / 2)] if self.point else []),
            *map_overlays.build_target_markers(
                enemy.position for enemy in self.list_reachable_enemies(state)
            ),
        ]

    def format_summary(self, state: D6State) -> str:
        names = ", ".join(enemy.name for enemy in self.list_reachable_enemies(state))
        in_area = replace(self, group=None).list_in_area(state)
        ally_names = [
            other.name for other in in_area if not other.is_hostile_to(state.get_combatant(self.actor))
        ]
        allies_text = f" Also inside, but spared: {', '.join(ally_names)}." if ally_names else ""
        return (
            f"Reaches the nearest {TARGET_COUNT_DICE} of: {names}."
            if names
            else "No enemy there is in range."
        ) + allies_text

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        actor = context.state.combatants[self.actor]
        weapon, reachable_enemies = (
            get_held_weapon(actor, self.weapon),
            self.list_reachable_enemies(context.state),
        )
        log_attack(context, actor, f"lays down suppressing fire with the {weapon.name}", None)
        roll, target_count = context.roll_sum(
            "count", f"Enemies reached ({TARGET_COUNT_DICE})", actor, TARGET_COUNT_DICE
        )
        gm_modifiers = self.get_gm_modifiers("count")
        target_count = max(0, target_count + sum_modifiers(gm_modifiers))
        context.log_text(
            actor,
            f"can reach up to {target_count} enemies",
            detail=format_with_modifiers("", gm_modifiers),
            roll=roll,
        )
        ammunition.spend_ammunition(context, actor, weapon)
        prompts = []
        for enemy in reachable_enemies[:target_count]:
            decline_cover = self.copy_gm_modifier_to(
                DeclineCover(actor=enemy.id, suppressor=actor.id, weapon=weapon.id)
            )
            choices = [
                create_choice("cover", "Take cover", TakeCover(actor=enemy.id, suppressor=actor.id)),
                create_choice("stand", "Stand fast", decline_cover),
            ]
            prompts.append(
                Prompt(enemy.id, f"{enemy.name} is under suppressing fire.", choices, "take cover")
            )
        context.prepend_prompts(
            *prompts, create_step(self.copy_gm_modifier_to(CheckAmmo(actor=actor.id, weapon=weapon.id)))
        )


class TakeCover(Command[D6State, D6Combatant], kw_only=True, tag="take_cover"):
    suppressor: str

    def validate(self, state: D6State) -> None:
        state.get_combatant(self.actor)

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        actor = context.state.combatants[self.actor]
        actor.cover = actor.cover or "heavy"
        actor.pinned_by.append(self.suppressor)
        context.log_text(actor, "takes cover")


class DeclineCover(Command[D6State, D6Combatant], kw_only=True, tag="decline_cover"):
    modifiable_rolls = (("attack", "The die"), *damage.DAMAGE_ROLLS)

    suppressor: str
    weapon: str

    def validate(self, state: D6State) -> None:
        state.get_combatant(self.actor)
        get_weapon(state.get_combatant(self.suppressor), self.weapon)

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        actor, suppressor = context.state.combatants[self.actor], context.state.combatants[self.suppressor]
        weapon = get_weapon(suppressor, self.weapon)
        context.log_text(actor, "stands fast under fire from", suppressor)
        roll = context.roll_dice("extra", f"Suppressing fire at {actor.name}", suppressor, 1, 6)
        gm_modifiers = self.get_gm_modifiers("attack")
        scale = get_damage_scale(roll.faces[0], gm_modifiers)
        probability = sum(get_damage_scale(face, gm_modifiers) != "none" for face in range(1, 7)) / 6
        modifiers = [create_base_modifier("The die", roll.faces[0], "suppression"), *gm_modifiers]
        outcome = "no damage" if scale == "none" else f"{scale} damage"
        context.events.append(
            RollEvent(
                suppressor.id,
                "Suppressing fire",
                roll,
                1,
                probability,
                modifiers,
                outcome,
                scale != "none",
                actor.id,
            )
        )
        if scale != "none":
            rolled_damage = damage.roll_damage(context, suppressor, weapon, scale, self)
            damage.apply_damage(context, suppressor, weapon, rolled_damage, actor)


class CheckAmmo(Command[D6State, D6Combatant], kw_only=True, tag="check_ammo"):
    modifiable_rolls = (("test", "The ammo check"),)

    weapon: str

    def validate(self, state: D6State) -> None:
        get_weapon(state.get_combatant(self.actor), self.weapon)

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        actor = context.state.combatants[self.actor]
        roll_ammo_check(context, actor, get_weapon(actor, self.weapon), self.get_gm_modifiers("test"))


def get_damage_scale(face: int, gm_modifiers: list[Modifier]) -> damage.Scale:
    face += sum_modifiers(gm_modifiers)
    return "full" if face >= 6 else "half" if face >= 4 else "none"
