"""Map editor operations. Boards are immutable, so each edit returns a new one."""

from collections.abc import Sequence

from msgspec.structs import replace

from combat.exceptions import UserError
from combat.rules.board import MAX_POINTS, MAX_SCENERY_ITEMS, MAX_SHAPES, Board, Point, SceneryItem, Shape
from combat.rules.geometry import terrain
from combat.rules.geometry.measurement import measure_distance, measure_exact_distance

MIN_SQUARES = 2
MAX_SQUARES = 500
MAX_TOTAL_POINTS = 10_000


def build_box(a: Point, b: Point) -> list[Point]:
    return [a, Point(b.x, a.y), b, Point(a.x, b.y), a]


def split_polyline[PointT](points: Sequence[PointT]) -> list[tuple[PointT, ...]]:
    """Return polylines of at most `MAX_POINTS` points, each starting where the previous one ends."""
    starts = range(0, len(points) - 1, MAX_POINTS - 1)
    return [tuple(points[start : start + MAX_POINTS]) for start in starts]


def snap_corners(board: Board, points: Sequence[Point], *, box: bool) -> tuple[Point, ...]:
    """Snap each point to a wall or door corner within a quarter square, so that walls leave no gap."""
    if not all(map(board.contains, points)):
        raise UserError("A point is off the map.")
    if box and len(points) == 2:
        points = build_box(*points)
    existing_corners = [
        point for shape in board.shapes if shape.kind in ("wall", "door") for point in shape.points
    ]
    snapped: list[Point] = []
    for point in points:
        ground_point = Point(point.x, point.y)
        nearby = (
            candidate
            for candidate in (*existing_corners, *snapped[:1])
            if measure_distance(candidate, ground_point) <= board.grid / 4
        )
        if (corner := next(nearby, ground_point)) not in snapped[-1:]:
            snapped.append(corner)
    return tuple(snapped)


def add_shape(board: Board, shape: Shape) -> Board:
    if len(set(shape.points)) < (3 if shape.is_area else 2):
        raise UserError("Mark two opposite corners, or every corner." if shape.is_area else "Mark both ends.")
    if shape.kind == "door" and len(shape.points) != 2:
        raise UserError("A door has two ends: mark its hinge, then its latch.")
    shapes = (*_cut_doorway(board, shape), shape) if shape.kind == "door" else (*board.shapes, shape)
    if len(shapes) > MAX_SHAPES or sum(len(other.points) for other in shapes) > MAX_TOTAL_POINTS:
        raise UserError(
            f"A map holds at most {MAX_SHAPES:,} shapes with {MAX_TOTAL_POINTS:,} corners in all."
        )
    return replace(board, shapes=shapes)


def add_scenery(board: Board, item: SceneryItem) -> Board:
    if len(board.scenery) >= MAX_SCENERY_ITEMS:
        raise UserError(f"A map holds at most {MAX_SCENERY_ITEMS} pieces of scenery.")
    if not terrain.get_terrain(board).has_room_at(item.position):
        raise UserError("A wall stands at that position.")
    return replace(board, scenery=(*board.scenery, item))


def find_nearest_element(board: Board, point: Point) -> SceneryItem | Shape:
    """Return the element at `point`. Priority: scenery, lines, areas, then the nearest and the newest."""
    tolerance = board.grid / 2
    for item in reversed(board.scenery):
        if measure_distance(item.position, point) <= tolerance:
            return item
    candidates = [
        ((shape.kind == "ground", shape.is_area, distance, -index), shape)
        for index, shape in enumerate(board.shapes)
        if (distance := terrain.get_distance_to_shape(shape, point)) <= tolerance
    ]
    if not candidates:
        raise UserError("There is nothing to delete there.")
    return min(candidates, key=lambda pair: pair[0])[1]


def remove_element(board: Board, element: SceneryItem | Shape) -> Board:
    return replace(
        board,
        shapes=tuple(shape for shape in board.shapes if shape is not element),
        scenery=tuple(item for item in board.scenery if item is not element),
    )


def rescale_board(board: Board, points: Sequence[Point], true_length: float) -> Board:
    """Scale the board and all its elements so that the two `points` are `true_length` apart."""
    if len(points) != 2 or not measure_distance(*points):
        raise UserError("Mark both ends of something whose length you know.")
    factor = true_length / measure_exact_distance(*points)
    square_counts = [side * factor / board.grid for side in (board.width, board.height)]
    if min(square_counts) < MIN_SQUARES or max(square_counts) > MAX_SQUARES:
        raise UserError(
            f"That would make the map {square_counts[0]:.0f} by {square_counts[1]:.0f} squares."
            f" Each side must be from {MIN_SQUARES} to {MAX_SQUARES}."
        )

    def scale_point(point: Point) -> Point:
        return Point(round(point.x * factor, 2), round(point.y * factor, 2))

    size = scale_point(Point(board.width, board.height))
    return replace(
        board,
        width=size.x,
        height=size.y,
        shapes=tuple(replace(shape, points=tuple(map(scale_point, shape.points))) for shape in board.shapes),
        scenery=tuple(replace(item, position=scale_point(item.position)) for item in board.scenery),
    )


def _cut_doorway(board: Board, door: Shape) -> list[Shape]:
    """Return the board's shapes, with the wall segments that `door` overlaps removed."""
    shapes = []
    for shape in board.shapes:
        pieces = (
            terrain.subtract_door(shape, door, board.grid / 4) if shape.kind == "wall" else [shape.points]
        )
        shapes += [replace(shape, points=points) for piece in pieces for points in split_polyline(piece)]
    return shapes
