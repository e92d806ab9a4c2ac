"""Spatial queries on a board. Walls and cover are two-dimensional; elevation affects only distance."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import shapely
from shapely.geometry.base import BaseGeometry

from combat.rules.board import COVER_GRADES, Board, Point, Shape
from combat.rules.geometry.measurement import interpolate_point, measure_exact_distance

BLOCKING_KINDS = ("wall", "door")
ZONE_STEP = 0.25
ARC_STEPS = 32  # segments per quarter circle
LINE_CACHE_SIZE = 20_000


def iter_points_in_circle(a: Point, b: Point, center: Point, radius: float) -> Iterator[tuple[float, Point]]:
    """Yield (fraction along the segment, point) samples of the part of segment `a`-`b` inside the circle."""
    if (a.x, a.y) == (b.x, b.y):
        return
    segment = _create_segment(a, b)
    # Circumscribe the polygon, so that points on the circle's boundary are included.
    inside = segment.intersection(
        _create_point(center).buffer(radius / math.cos(math.pi / 4 / ARC_STEPS), ARC_STEPS)
    )
    for x, y in shapely.get_coordinates(inside.segmentize(ZONE_STEP)).tolist():
        fraction = math.hypot(x - a.x, y - a.y) / segment.length
        yield fraction, interpolate_point(a, b, fraction)


def subtract_door(wall: Shape, door: Shape, tolerance: float) -> list[tuple[Point, ...]]:
    """Return the polylines of `wall` left after removing `door`, with cut ends snapped to the door's
    points.
    """
    line, door_geometry = _create_geometry(wall), _create_geometry(door)
    if not line.buffer(tolerance).covers(door_geometry):
        return [wall.points]
    remainder = shapely.line_merge(line.difference(door_geometry.buffer(tolerance, cap_style="flat")))
    pieces = [
        [Point(x, y) for x, y in shapely.get_coordinates(part).tolist()]
        for part in shapely.get_parts(remainder)
    ]
    for piece in pieces:
        for end in (0, -1):
            piece[end] = next(
                (
                    endpoint
                    for endpoint in door.points
                    if measure_exact_distance(endpoint, piece[end]) <= tolerance
                ),
                piece[end],
            )
    return [tuple(piece) for piece in pieces if len(set(piece)) > 1]


def get_distance_to_shape(shape: Shape, point: Point) -> float:
    """Return the distance from `point` to `shape`, which is 0 inside an area."""
    return _create_geometry(shape).distance(_create_point(point))


class Terrain:
    """A spatial index of a board's shapes, with cached sight and cover queries."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.shapes = [shape for shape in board.shapes if not shape.open and shape.kind != "ground"]
        self.geometries = [_create_geometry(shape) for shape in self.shapes]
        self.index = shapely.STRtree(self.geometries)
        self.is_clear = lru_cache(LINE_CACHE_SIZE)(self._is_clear)
        self.get_cover = lru_cache(LINE_CACHE_SIZE)(self._compute_cover)
        self.get_adjacent_cover = lru_cache(LINE_CACHE_SIZE)(self._compute_adjacent_cover)
        self._get_distance = lru_cache(LINE_CACHE_SIZE)(self._compute_distance)
        self._get_crossed_indices = lru_cache(LINE_CACHE_SIZE)(self._query_crossed_indices)

    def has_room_at(self, position: Point) -> bool:
        return self.board.contains(position) and self.is_clear(position, position)

    def get_obscurity(self, a: Point, b: Point) -> int:
        return sum(
            self.shapes[index].modifier
            for index in self._get_crossed_indices(a, b)
            if self.shapes[index].kind == "smoke"
        )

    def get_crossed_cover(self, a: Point, b: Point) -> str:
        """Return the best cover grade that segment `a`-`b` crosses, including cover adjacent to `a`."""
        return self._get_best_grade(list(self._get_crossed_indices(a, b)))

    def iter_wall_segments(self, area: BaseGeometry) -> Iterator[tuple[Point, Point]]:
        """Yield the segments of walls and closed doors, clipped to `area`."""
        for index in self.index.query(area, predicate="intersects").tolist():
            if self.shapes[index].kind in BLOCKING_KINDS:
                for part in shapely.get_parts(self.geometries[index].intersection(area)):
                    yield from pairwise(Point(x, y) for x, y in shapely.get_coordinates(part).tolist())

    def _is_clear(self, a: Point, b: Point) -> bool:
        """Return whether no wall or closed door intersects segment `a`-`b`. Touching an endpoint blocks
        it.
        """
        return not any(self.shapes[index].kind in BLOCKING_KINDS for index in self._get_crossed_indices(a, b))

    def _compute_cover(self, shooter: Point, target: Point) -> str:
        """Return the best cover grade crossed, excluding cover adjacent to and nearer to `shooter`."""
        crossed = (
            index
            for index in self._get_crossed_indices(shooter, target)
            if self.shapes[index].kind == "cover"
        )
        return self._get_best_grade(
            [index for index in crossed if not self._is_shooter_cover(index, shooter, target)]
        )

    def _compute_adjacent_cover(self, position: Point) -> str:
        return self._get_best_grade(
            self.index.query(_create_point(position), "dwithin", self.board.grid).tolist()
        )

    def _get_best_grade(self, indices: list[int]) -> str:
        return max((self.shapes[index].grade for index in indices), key=COVER_GRADES.index, default="")

    def _is_shooter_cover(self, index: int, shooter: Point, target: Point) -> bool:
        shooter_distance = self._get_distance(index, shooter)
        return shooter_distance <= self.board.grid and shooter_distance < self._get_distance(index, target)

    def _compute_distance(self, index: int, point: Point) -> float:
        return self.geometries[index].distance(_create_point(point))

    def _query_crossed_indices(self, a: Point, b: Point) -> tuple[int, ...]:
        return tuple(self.index.query(_create_segment(a, b), predicate="intersects").tolist())


def get_terrain(board: Board) -> Terrain:
    return _get_cached_terrain(board.interned)


_get_cached_terrain = lru_cache(32)(Terrain)


def _create_point(point: Point) -> BaseGeometry:
    return shapely.Point(point.x, point.y)


def _create_segment(a: Point, b: Point) -> BaseGeometry:
    return _create_point(a) if (a.x, a.y) == (b.x, b.y) else shapely.linestrings([(a.x, a.y), (b.x, b.y)])


def _create_geometry(shape: Shape) -> BaseGeometry:
    vertices = [(point.x, point.y) for point in shape.points]
    is_area = shape.is_area and len(vertices) > 2
    return shapely.make_valid(shapely.Polygon(vertices) if is_area else shapely.LineString(vertices))
