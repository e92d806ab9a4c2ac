"""Distance, line of sight and cover between combatants, from the map or from GM overrides."""

from msgspec import Struct

from combat.rules.board import COVER_GRADES, Point
from combat.rules.geometry import terrain
from combat.rules.geometry.blast import is_line_in_blast_area
from combat.rules.geometry.measurement import measure_distance
from combat.rules.geometry.terrain import get_terrain
from combat.rules.state import Combatant, EncounterState, SightOverride


class Sightline(Struct):
    distance: float
    is_clear: bool = True
    cover: str = ""
    obscurity: int = 0


def get_distance(state: EncounterState, a: Combatant, b: Combatant, position: Point | None = None) -> float:
    """Return the distance from `a` to `b`, with `b` at `position` if given."""
    position = position or b.position
    if state.board:
        return measure_distance(a.position, position)
    distance = state.distance_overrides.get(_build_pair_key(a, b)) if state.distance_overrides else None
    if a.side == b.side:
        return abs(a.position.x - position.x) if distance is None else distance
    return round(abs((state.opening_range if distance is None else distance) - a.position.x - position.x), 1)


def set_distance_override(state: EncounterState, a: Combatant, b: Combatant, distance: float) -> None:
    """Store `distance` relative to the starting positions, so that later moves still change it."""
    if not state.board and distance != get_distance(state, a, b):
        state.distance_overrides[_build_pair_key(a, b)] = (
            distance if a.side == b.side else distance + a.position.x + b.position.x
        )


def clear_distance_overrides(state: EncounterState, combatant: Combatant) -> None:
    state.distance_overrides = {
        pair: distance
        for pair, distance in state.distance_overrides.items()
        if combatant.id not in pair.split(" ")
    }


def can_see(state: EncounterState, a: Combatant, b: Combatant) -> bool:
    if state.board and not (state.is_player_view and b.is_unseen):
        return terrain.get_terrain(state.board).is_clear(a.position, b.position) or _has_sight_override(a, b)
    return not b.out_of_sight


def get_sightline(
    state: EncounterState, a: Combatant, b: Combatant, position: Point | None = None
) -> Sightline:
    if not state.board:
        cloud_count = sum(cloud.covers(a) or cloud.covers(b, position) for cloud in state.list_smoke_clouds())
        obscurity = cloud_count * state.default_smoke_modifier
        return Sightline(get_distance(state, a, b, position), not b.out_of_sight, b.cover, obscurity)
    sightline = get_sightline_to_point(state, a, position or b.position)
    sightline.is_clear = (sightline.is_clear or _has_sight_override(a, b)) and not (
        state.is_player_view and b.is_unseen
    )
    sightline.cover = max(sightline.cover, b.cover, key=COVER_GRADES.index)
    return sightline


def get_sightline_to_point(state: EncounterState, a: Combatant, position: Point) -> Sightline:
    assert state.board, "get_sightline_to_point requires state.board"
    terrain, origin = get_terrain(state.board), a.position
    cloud_count = sum(
        is_line_in_blast_area(state.board.interned, cloud.center, cloud.radius, origin, position)
        for cloud in state.list_smoke_clouds()
        if cloud.center
    )
    return Sightline(
        measure_distance(origin, position),
        terrain.is_clear(origin, position),
        terrain.get_cover(origin, position),
        terrain.get_obscurity(origin, position) + cloud_count * state.default_smoke_modifier,
    )


def list_within_radius[C: Combatant](state: EncounterState[C], center: Point, radius: float) -> list[C]:
    return [
        combatant
        for combatant in state.list_combatants()
        if measure_distance(center, combatant.position) <= radius
    ]


def sort_by_distance[C: Combatant](state: EncounterState, combatant: Combatant, others: list[C]) -> list[C]:
    return sorted(others, key=lambda other: get_distance(state, combatant, other))


def _has_sight_override(a: Combatant, b: Combatant) -> bool:
    return a.sight_override is not None and a.sight_override == SightOverride(b.id, a.position, b.position)


def _build_pair_key(a: Combatant, b: Combatant) -> str:
    return f"{a.id} {b.id}" if a.id < b.id else f"{b.id} {a.id}"
