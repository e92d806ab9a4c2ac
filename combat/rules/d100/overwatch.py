"""Overwatch commands, and the Willpower test after firing on a non-hostile combatant."""

from msgspec.structs import replace

from combat.rules.board import MapOverlay, Point
from combat.rules.commands import map_overlays
from combat.rules.commands.base import (
    Action,
    Command,
    CommandContext,
    GMCommand,
    create_choice,
    validate_running,
)
from combat.rules.commands.equipped_weapons import add_weapon_field, get_held_weapon
from combat.rules.commands.participants import reveal_combatant
from combat.rules.commands.targeting import list_target_candidates
from combat.rules.commands.turns import end_turn
from combat.rules.d100 import fire_modes
from combat.rules.d100.attack import Fire
from combat.rules.d100.modifiers import get_extreme_range
from combat.rules.d100.sheet import MAX_INSANITY
from combat.rules.d100.state import D100Combatant, D100State, FireMode, OverwatchState
from combat.rules.events import Forecast
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.formatting import format_count
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.visibility import update_visibility
from combat.rules.odds import Odds
from combat.rules.state import MAX_DISTANCE, Prompt

DEFAULT_AREA_WIDTH = 4


class SetOverwatch(Action[D100State, D100Combatant], kw_only=True, tag="overwatch"):
    label = "Overwatch"
    is_advanced = True

    weapon: str = ""
    mode: FireMode = "single"
    shots: int | None = None
    area: str = ""
    point: Point | None = None
    width: float = DEFAULT_AREA_WIDTH

    @classmethod
    def build_form(cls, state: D100State, watcher: D100Combatant, form: FormBuilder) -> bool:
        if not (weapons := watcher.sheet.held_weapons):
            return False
        if state.board:
            form.add_point("point", "Middle of the area")
            form.add_decimal(
                "width", "Width (yd)", 1, 100, DEFAULT_AREA_WIDTH, gm_only=True, is_advanced=True
            )
        else:
            form.add_text("area", "Area covered", 60, "the way ahead")
        weapon = add_weapon_field(form, weapons)
        mode = fire_modes.add_mode_field(state.house_rules, weapon, form)
        if len(sizes := fire_modes.get_usable_burst_sizes(state.house_rules, weapon, mode)) > 1:
            form.add_integer(
                "shots", "Shots", sizes.start, sizes[-1], sizes.start, dependency_key=f"{weapon.id} {mode}"
            )
        return True

    def get_action_cost(self, state: D100State) -> int:
        return state.house_rules.turn.overwatch_cost

    def validate(self, state: D100State) -> None:
        watcher = state.get_combatant(self.actor)
        weapon = get_held_weapon(watcher, self.weapon)
        fire_modes.validate_weapon_ready(state, watcher, weapon)
        fire_modes.get_shot_count(state.house_rules, weapon, self.mode, self.shots)
        if not state.board:
            return
        if not (self.point and state.board.contains(self.point)):
            raise IllegalCommandError("Mark the area on the map.")
        sightline = line_of_sight.get_sightline_to_point(state, watcher, self.point)
        if not sightline.is_clear:
            raise IllegalCommandError(f"{watcher.name} cannot see the centre of the overwatch area.")
        if sightline.distance > (maximum_range := get_extreme_range(weapon)):
            raise IllegalCommandError(
                f"The overwatch area is beyond the {weapon.name}'s extreme range of {maximum_range} yards."
            )

    def list_map_overlays(self, state: D100State) -> list[MapOverlay]:
        if not self.point:
            return []
        watcher = state.get_combatant(self.actor)
        sightline = map_overlays.build_line_of_fire(
            state, watcher, self.point, line_of_sight.get_sightline_to_point(state, watcher, self.point)
        )
        return [map_overlays.build_area(self.point, self.width / 2), sightline]

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        watcher = context.state.combatants[self.actor]
        weapon = get_held_weapon(watcher, self.weapon)
        watcher.on_other_action()
        watcher.overwatch = OverwatchState(
            weapon_id=weapon.id,
            mode=self.mode,
            shots=self.shots
            or fire_modes.get_burst_sizes(context.state.house_rules, weapon)[self.mode].start,
            area_name=self.area or "the area",
            centre=self.point,
            width=self.width,
        )
        context.log_text(watcher, f"sets overwatch on {watcher.overwatch.area_name}")
        if context.state.house_rules.turn.overwatch_ends_turn and not self.out_of_turn:
            end_turn(context, watcher)


class EnterArea(GMCommand[D100State, D100Combatant], kw_only=True, tag="enter_area"):
    """Trigger the overwatch of `actor` on `entrant`. On a map, movement issues this command."""

    label = "Someone enters the overwatch"

    entrant: str = ""
    distance: float | None = None
    cover: str | None = None

    @classmethod
    def build_form(cls, state: D100State, watcher: D100Combatant, form: FormBuilder) -> bool:
        if not watcher.overwatch:
            return False
        entrant_choices = [
            (other.id, label) for other, label in list_target_candidates(state, watcher) if other.in_action
        ]
        if not entrant_choices:
            return False
        form.is_default = state.board is None
        entrant_id = form.add_choice(
            "entrant",
            f"Who enters {watcher.overwatch.area_name}",
            entrant_choices,
            state.active_combatant.id if state.active_combatant else None,
        )
        if not state.board:
            entrant = state.get_combatant(entrant_id)
            distance = _estimate_entry_distance(state, watcher, entrant)
            key = f"{entrant.id} {distance} {entrant.cover}"
            form.add_decimal("distance", "Distance (yd)", 0, MAX_DISTANCE, distance, dependency_key=key)
            form.add_choice("cover", "Cover", state.cover_choices, entrant.cover, dependency_key=key)
        return True

    def build_shot(self) -> OverwatchShot:
        return OverwatchShot(actor=self.actor, target=self.entrant, distance=self.distance, cover=self.cover)

    def validate(self, state: D100State) -> None:
        validate_running(state)
        self.build_shot().validate(state)

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        state = context.state
        watcher, entrant = state.combatants[self.actor], state.combatants[self.entrant]
        assert watcher.overwatch
        if not state.board:
            entrant.out_of_sight = False
            update_visibility(state)
        if watcher.side == "party" or watcher.role == "player":
            reveal_combatant(context, entrant)
        context.log_text(entrant, "enters the area covered by", watcher, is_secret=watcher.is_unseen)
        choices = [
            create_choice("fire", "Fire", self.build_shot()),
            create_choice("hold", "Try to hold fire", replace(self.build_shot(), hold=True)),
        ]
        if not watcher.is_hostile_to(entrant):
            choices.reverse()
        context.prepend_prompts(
            Prompt(watcher.id, f"{entrant.name} enters {watcher.overwatch.area_name}.", choices, "overwatch")
        )


def _estimate_entry_distance(state: D100State, watcher: D100Combatant, entrant: D100Combatant) -> float:
    """Return the distance to `entrant`, or for an untracked ally that to the nearest known enemy."""
    distance = line_of_sight.get_distance(state, watcher, entrant)
    if distance or entrant.side != watcher.side:
        return distance
    enemy_distances = (
        line_of_sight.get_distance(state, watcher, enemy, enemy.apparent_position)
        for enemy in state.combatants.values()
        if enemy.is_hostile_to(watcher) and enemy.appears_in_action and not enemy.is_secret
    )
    return min(enemy_distances, default=state.opening_range)


class OverwatchShot(Command[D100State, D100Combatant], kw_only=True, tag="overwatch_shot"):
    modifiable_rolls = (("attack", "The hit rolls"), ("damage", "Damage"), ("test", "The Initiative test"))

    target: str
    hold: bool = False
    distance: float | None = None
    cover: str | None = None

    def get_modified_roll(self) -> str:
        return self.bonus_on or ("test" if self.hold else "attack")

    def build_fire_command(self, state: D100State) -> Fire:
        watcher = state.get_combatant(self.actor)
        if not (watcher.overwatch and watcher.in_action):
            raise IllegalCommandError(f"{watcher.name} is not on overwatch.")
        shot = Fire(
            actor=self.actor,
            weapon=watcher.overwatch.weapon_id,
            mode=watcher.overwatch.mode,
            shots=watcher.overwatch.shots,
            target=self.target,
            distance=self.distance,
            cover=self.cover,
            group=[],
            in_sight=True,
            nerve=False,
        )
        return self.copy_gm_modifier_to(shot)

    def validate(self, state: D100State) -> None:
        self.build_fire_command(state).validate(state)

    def list_forecasts(self, state: D100State) -> list[Forecast]:
        if self.hold:
            return [
                state.forecast_test(state.combatants[self.actor], "initiative", self.get_gm_modifiers("test"))
            ]
        return self.build_fire_command(state).list_forecasts(state)

    def compute_odds(self, state: D100State) -> Odds | None:
        return None if self.hold else self.build_fire_command(state).compute_odds(state)

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        state = context.state
        watcher, entrant = state.combatants[self.actor], state.combatants[self.target]
        if self.hold and state.roll_test(context, watcher, "initiative", self.get_gm_modifiers("test")):
            context.log_text(watcher, "holds fire")
            return
        self.build_fire_command(state).apply_effects(context)
        watcher.overwatch = None
        if not watcher.is_hostile_to(entrant):
            choices = [
                create_choice("test", "Test Willpower", RollWillpower(actor=self.actor)),
                create_choice("decline", "Let it go"),
            ]
            context.prepend_prompts(
                Prompt(watcher.id, f"{watcher.name} fired on an innocent.", choices, "innocent", for_gm=True)
            )


class RollWillpower(Command[D100State, D100Combatant], kw_only=True, tag="roll_willpower"):
    modifiable_rolls = (("test", "The Willpower test"),)

    def validate(self, state: D100State) -> None:
        state.get_combatant(self.actor)

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        actor = context.state.combatants[self.actor]
        if not context.state.roll_test(context, actor, "willpower", self.get_gm_modifiers("test")):
            choices = [
                create_choice(
                    str(points), format_count(points, "point"), GainInsanity(actor=actor.id, points=points)
                )
                for points in (1, 2, 3, 5)
            ]
            text = f"Insanity points for {actor.name}?"
            context.prepend_prompts(
                Prompt(actor.id, text, [*choices, create_choice("decline", "None")], "insanity", for_gm=True)
            )


class GainInsanity(Command[D100State, D100Combatant], kw_only=True, tag="gain_insanity"):
    points: int

    def validate(self, state: D100State) -> None:
        state.get_combatant(self.actor)

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        actor = context.state.combatants[self.actor]
        actor.sheet.insanity = min(MAX_INSANITY, actor.sheet.insanity + self.points)
        context.log_sheet_change(actor, f"gains {format_count(self.points, 'Insanity point')}")
