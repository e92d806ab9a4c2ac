"""GM commands for the opening range, the map, doors and token positions."""

from collections.abc import Sequence

from msgspec.structs import replace

from combat.rules.board import Board, MapOverlay, Point, SceneryItem
from combat.rules.commands.base import CommandContext, GMCommand
from combat.rules.commands.participants import (
    AddCombatants,
    NewCombatant,
    RemoveCombatant,
    find_free_position,
)
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry import terrain
from combat.rules.geometry.visibility import update_visibility
from combat.rules.state import MAX_DISTANCE, Combatant, EncounterState

MAX_ELEVATION = 1000


class SetRange(GMCommand, kw_only=True, tag="set_range"):
    label = "Set the range"
    requires_actor = False

    distance: float

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant | None, form: FormBuilder) -> bool:
        form.add_decimal(
            "distance", f"Between the sides ({state.unit})", 0, MAX_DISTANCE, state.opening_range
        )
        return state.board is None

    def validate(self, state: EncounterState) -> None:
        if state.board:
            raise IllegalCommandError("The range cannot be set in an encounter that has a map.")

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        state.opening_range = self.distance
        _reset_positions(state)
        context.log_text(None, f"The sides are {self.distance:g} {state.unit} apart.")


class SetBoard(GMCommand, kw_only=True, tag="set_board"):
    """Sets, replaces or removes the board. On replacement, tokens keep their positions if still valid."""

    requires_actor = False

    board: Board | None = None

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        had_board, state.board = state.board, self.board
        if had_board and self.board:
            for combatant in state.list_combatants():
                if not terrain.get_terrain(self.board).has_room_at(combatant.position):
                    combatant.position, combatant.last_seen_position = (
                        find_free_position(state, combatant.side),
                        None,
                    )
            update_visibility(state)
        else:
            _reset_positions(state)
        context.log_text(None, "The map changes." if self.board else "The map is put away.")


class PlaceToken(GMCommand, kw_only=True, tag="place"):
    label = "Place the token"

    point: Point | None = None
    elevation: float | None = None

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        position = actor.position
        form.add_point("point", "Place", Point(position.x, position.y), dependency_key=repr(position))
        form.add_decimal(
            "elevation",
            f"Elevation ({state.unit})",
            -MAX_ELEVATION,
            MAX_ELEVATION,
            position.z,
            dependency_key=repr(position),
        )
        return state.board is not None

    def validate(self, state: EncounterState) -> None:
        if not (state.board and self.point and state.board.contains(self.point)):
            raise IllegalCommandError("Choose a point on the map.")
        if not terrain.get_terrain(state.board).has_room_at(self.point):
            raise IllegalCommandError(f"Point {self.point.x:g},{self.point.y:g} is on a wall or closed door.")

    def list_map_overlays(self, state: EncounterState) -> list[MapOverlay]:
        return [MapOverlay("target", (self.point,))] if self.point else []

    def apply_effects(self, context: CommandContext) -> None:
        assert self.point
        combatant = context.state.get_combatant(self.actor)
        combatant.position = Point(
            self.point.x, self.point.y, combatant.position.z if self.elevation is None else self.elevation
        )
        update_visibility(context.state)
        context.log_text(combatant, "is placed by the GM", is_secret=True)


class ToggleDoor(GMCommand, kw_only=True, tag="toggle_door"):
    requires_actor = False

    shape: int

    def validate(self, state: EncounterState) -> None:
        shapes = state.board.shapes if state.board else ()
        if not (0 <= self.shape < len(shapes) and shapes[self.shape].kind == "door"):
            raise IllegalCommandError("That door is no longer on the map.")

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        assert state.board
        shapes = list(state.board.shapes)
        door = shapes[self.shape] = replace(shapes[self.shape], open=not shapes[self.shape].open)
        state.board = replace(state.board, shapes=tuple(shapes))
        update_visibility(state)
        context.log_text(None, "A door opens." if door.open else "A door closes.")


def _reset_positions(state: EncounterState) -> None:
    state.distance_overrides = {}
    for combatant in state.combatants.values():
        combatant.position, combatant.last_seen_position, combatant.out_of_sight = Point(), None, False
    for combatant in state.list_combatants():
        combatant.position = find_free_position(state, combatant.side)
    update_visibility(state)


class AssignMap(SetBoard, kw_only=True, tag="assign_map"):
    """Sets the board and its scenery in one undo step. Scenery common to both boards is unchanged."""

    new_scenery: list[NewCombatant] = []  # one per result of `list_new_scenery`

    def validate(self, state: EncounterState) -> None:
        if self.new_scenery:
            AddCombatants(combatants=self.new_scenery).validate(state)

    def apply_effects(self, context: CommandContext) -> None:
        removed_scenery = {
            (item.name, item.position) for item in list_new_scenery(self.board, context.state.board)
        }
        removed_combatants = [
            combatant
            for combatant in context.state.list_combatants()
            if combatant.role == "scenery" and (combatant.name, combatant.position) in removed_scenery
        ]
        for combatant in removed_combatants:
            RemoveCombatant(actor=combatant.id).apply_effects(context)
        context.events.clear()  # log only the map change
        super().apply_effects(context)
        AddCombatants(combatants=self.new_scenery).apply_effects(context)
        del context.events[1:]


def list_new_scenery(old: Board | None, new: Board | None) -> Sequence[SceneryItem]:
    return [item for item in new.scenery if not (old and item in old.scenery)] if new else []
