"""The Move command, which spends `remaining_move` and costs no action."""

from combat.rules.board import MapOverlay, Point
from combat.rules.commands import map_overlays, movement
from combat.rules.commands.base import Action, CommandContext
from combat.rules.commands.movement import HEADINGS, Heading
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder


class Move(Action[D6State, D6Combatant], kw_only=True, tag="move"):
    label = "Move"

    heading: Heading = "advance"
    feet: float = 0
    path: list[Point] = []
    into_cover: bool = False

    @classmethod
    def build_form(cls, state: D6State, actor: D6Combatant, form: FormBuilder) -> bool:
        if state.board:
            form.add_path("path", "Path")
        else:
            remaining_feet = actor.remaining_move if actor.is_mid_turn else state.house_rules.turn.move
            form.add_choice("heading", "Direction", HEADINGS)
            form.add_decimal(
                "feet",
                "Feet",
                0,
                state.house_rules.turn.move,
                remaining_feet,
                dependency_key=str(remaining_feet),
            )
            form.add_boolean("into_cover", "End in cover (0 feet: take it here)")
        return True

    def get_action_cost(self, state: D6State) -> int:
        return 0

    def get_length(self, state: D6State) -> float:
        return movement.get_path_length(state.combatants[self.actor], self.path) if state.board else self.feet

    def validate(self, state: D6State) -> None:
        actor = state.get_combatant(self.actor)
        remaining_feet = state.house_rules.turn.move if self.out_of_turn else actor.remaining_move
        if not remaining_feet:
            raise IllegalCommandError("No movement left this turn.")
        if self.get_length(state) < 0 or not (self.get_length(state) or self.into_cover):
            raise IllegalCommandError(
                "Mark a path on the map." if state.board else "Enter a distance above 0 feet."
            )
        if self.get_length(state) > remaining_feet:
            raise IllegalCommandError(
                f"That is {self.get_length(state):g} feet, with only {remaining_feet:g} left this turn."
            )
        movement.validate_path(state, actor, self.path)

    def format_summary(self, state: D6State) -> str:
        return f"{self.get_length(state):g} feet; costs no action."

    def list_map_overlays(self, state: D6State) -> list[MapOverlay]:
        actor = state.get_combatant(self.actor)
        return map_overlays.build_range_rings(
            actor, move=actor.remaining_move
        ) + map_overlays.build_path_overlays(state, actor, self.path)

    def apply_effects(self, context: CommandContext[D6State]) -> None:
        state = context.state
        actor, distance = state.combatants[self.actor], self.get_length(state)
        actor.on_move()
        if state.board:
            movement.follow_route(context, actor, movement.build_route(actor, self.path))
        else:
            distance = movement.move_without_map(context, actor, self.heading, distance)
        if not self.out_of_turn:
            actor.remaining_move = round(actor.remaining_move - distance, 1)
        actor.cover = "heavy" if self.into_cover else ""
        if self.into_cover and not distance:
            context.log_text(actor, "takes cover")
        else:
            movement.log_move(context, actor, "moves", distance, "" if state.board else self.heading)
