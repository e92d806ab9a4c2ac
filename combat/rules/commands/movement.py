"""Movement along a path on a map, or by heading without a map."""

from itertools import pairwise
from typing import Literal

from msgspec.structs import replace

from combat.rules.board import Point
from combat.rules.commands.base import CommandContext
from combat.rules.exceptions import IllegalCommandError
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.measurement import measure_path, sample_path
from combat.rules.geometry.terrain import get_terrain
from combat.rules.geometry.visibility import list_observers, update_visibility
from combat.rules.state import Combatant, EncounterState

Heading = Literal["advance", "retreat", "sideways"]
HEADINGS = (("advance", "Advance"), ("retreat", "Retreat"), ("sideways", "Keep the range"))


def build_route(combatant: Combatant, path: list[Point]) -> list[Point]:
    """Prepend the position of `combatant` to `path`. A point with `z == 0` inherits the previous `z`."""
    points = [combatant.position]
    for point in path:
        points.append(point if point.z else replace(point, z=points[-1].z))
    return points


def get_path_length(combatant: Combatant, path: list[Point]) -> float:
    return measure_path(build_route(combatant, path))


def validate_path(state: EncounterState, combatant: Combatant, path: list[Point]) -> None:
    if not path:
        return
    if not state.board or not all(map(state.board.contains, path)):
        raise IllegalCommandError("That path leaves the map.")
    terrain = get_terrain(state.board)
    if not all(terrain.is_clear(a, b) for a, b in pairwise(build_route(combatant, path))):
        raise IllegalCommandError("A wall or a closed door is in the way.")


def set_position(context: CommandContext, combatant: Combatant, position: Point) -> None:
    combatant.position = position
    update_visibility(context.state)


def follow_route(context: CommandContext, combatant: Combatant, route: list[Point]) -> None:
    """Move to the end of `route`. If that is out of sight, record the last visible point as last seen."""
    state = context.state
    assert state.board, "follow_route requires state.board"
    set_position(context, combatant, route[-1])
    if combatant.out_of_sight and combatant.last_seen_position and not combatant.hidden:
        terrain, observers = get_terrain(state.board), list_observers(state, combatant.side)
        samples = reversed(sample_path(route, state.board.grid / 2))
        visible_points = (
            point
            for point in samples
            if any(terrain.is_clear(observer.position, point) for observer in observers)
        )
        combatant.last_seen_position = next(visible_points, combatant.last_seen_position)


def move_without_map(
    context: CommandContext, combatant: Combatant, heading: Heading, max_distance: float
) -> float:
    """Move `combatant` by `heading` and return the distance moved."""
    position, distance = get_mapless_destination(context.state, combatant, heading, max_distance)
    set_position(context, combatant, position)
    return distance


def get_mapless_destination(
    state: EncounterState, combatant: Combatant, heading: Heading, max_distance: float
) -> tuple[Point, float]:
    """Return (destination, distance). An advance stops `min_approach_distance` from a known enemy."""
    if heading == "advance":
        distances = (
            line_of_sight.get_distance(state, combatant, enemy, enemy.apparent_position)
            - state.min_approach_distance
            for enemy in state.combatants.values()
            if enemy.is_hostile_to(combatant) and enemy.appears_in_action and not enemy.is_secret
        )
        max_distance = min(max_distance, min((distance for distance in distances if distance > 0), default=0))
    # A sideways move changes `y` only: distances are unchanged, but it leaves `last_seen_position`.
    y_offset, x_offset = {
        "advance": (0, max_distance),
        "retreat": (0, -max_distance),
        "sideways": (max_distance, 0),
    }[heading]
    return Point(round(combatant.position.x + x_offset, 1), combatant.position.y + y_offset), max_distance


def log_move(
    context: CommandContext, combatant: Combatant, verb: str, distance: float, heading: str = ""
) -> None:
    suffix = {"advance": " forward", "retreat": " back", "sideways": " sideways"}.get(heading, "")
    context.log_text(
        combatant,
        f"{verb} {distance:g} {context.state.unit}{suffix}{' into cover' if combatant.cover else ''}",
    )
