"""The area of a blast on a map, for every rule system. Walls and closed doors stop it."""

import math
from collections.abc import Iterable
from functools import lru_cache

import shapely

from combat.rules.board import Board, Point
from combat.rules.geometry.measurement import measure_distance
from combat.rules.geometry.terrain import ARC_STEPS, get_terrain
from combat.rules.state import Combatant, EncounterState


def partition_by_blast[C: Combatant](
    state: EncounterState[C], center: Point, radius: float, *, is_airburst: bool = False
) -> tuple[list[C], list[C]]:
    """Return the combatants that a blast reaches, and those that only a wall or closed door protects.

    A blast reaches combatants below `center` only if `is_airburst`.
    """
    assert state.board, "partition_by_blast requires state.board"
    terrain = get_terrain(state.board)
    victims: list[C] = []
    sheltered: list[C] = []
    for combatant in state.list_combatants():
        is_in_radius = measure_distance(center, combatant.position) <= radius
        if is_in_radius and (is_airburst or combatant.position.z >= center.z):
            (victims if terrain.is_clear(center, combatant.position) else sheltered).append(combatant)
    return victims, sheltered


def list_explosion_victims[C: Combatant](state: EncounterState[C], scenery: Combatant) -> list[C]:
    """Return the other combatants that the explosion of `scenery` reaches. Empty without a map."""
    if not (state.board and scenery.explosion):
        return []
    victims, _ = partition_by_blast(state, scenery.position, scenery.explosion.radius)
    return [victim for victim in victims if victim.id != scenery.id]


def list_explosion_warnings(state: EncounterState, targets: Iterable[Combatant]) -> list[str]:
    """Return a warning for each of `targets` whose destruction would damage someone."""
    warnings = []
    for target in {target.id: target for target in targets if target.in_action}.values():
        if names := ", ".join(victim.name for victim in list_explosion_victims(state, target)):
            warnings.append(
                f"{target.name} explodes if destroyed, reaching {names}. The odds leave that out."
            )
    return warnings


@lru_cache(256)
def compute_blast_outline(board: Board, center: Point, radius: float) -> tuple[Point, ...]:
    """Return the closed outline of the area that a blast reaches. Empty if nothing obstructs the circle."""
    circle = shapely.Point(center.x, center.y).buffer(radius, ARC_STEPS)
    shadows = [
        _create_shadow(center, start, end, radius)
        for start, end in get_terrain(board).iter_wall_segments(circle)
    ]
    if not shadows:
        return ()
    area = max(shapely.get_parts(circle.difference(shapely.union_all(shadows))), key=shapely.area)
    coordinates = shapely.get_coordinates(shapely.get_exterior_ring(area)).tolist()
    return tuple(Point(round(x, 2), round(y, 2)) for x, y in coordinates)


@lru_cache(4096)
def is_line_in_blast_area(board: Board, center: Point, radius: float, start: Point, end: Point) -> bool:
    """Return whether segment `start`-`end` touches the area that a blast reaches, ignoring elevation."""
    segment = shapely.MultiPoint([(start.x, start.y), (end.x, end.y)]).convex_hull
    if segment.distance(shapely.Point(center.x, center.y)) > radius:
        return False
    outline = compute_blast_outline(board, center, radius)
    return not outline or bool(segment.intersects(shapely.Polygon([(point.x, point.y) for point in outline])))


def _create_shadow(center: Point, start: Point, end: Point, radius: float) -> shapely.Geometry:
    """Return a polygon that covers the part of the circle behind segment `start`-`end`."""
    start_angle, end_angle = (math.atan2(point.y - center.y, point.x - center.x) for point in (start, end))
    middle_angle = start_angle + math.remainder(end_angle - start_angle, math.tau) / 2
    # Each far edge spans at most 90 degrees, so at twice `radius` it stays outside the circle.
    far_vertices = [
        (center.x + 2 * radius * math.cos(angle), center.y + 2 * radius * math.sin(angle))
        for angle in (end_angle, middle_angle, start_angle)
    ]
    return shapely.Polygon([(start.x, start.y), (end.x, end.y), *far_vertices]).convex_hull
