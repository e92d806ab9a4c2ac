"""Repair of format 1 boards, in which cutting a doorway could leave a wall with too many points."""

from typing import Any

from combat.maps.drawing import split_polyline
from combat.rules.board import MAX_POINTS, MAX_SHAPES


def split_oversized_shapes(board: dict[str, Any]) -> dict[str, Any]:
    """Return `board` with each wall of more than `MAX_POINTS` points split into walls that join end to end.

    The extra walls are appended, because commands refer to doors by index. On a board that already has
    `MAX_SHAPES` shapes, the least significant points are dropped instead. Any other input, malformed
    included, is returned unchanged for the decoder to validate.
    """
    shapes = board.get("shapes")
    if not isinstance(shapes, list | tuple) or not any(map(_is_oversized_wall, shapes)):
        return board
    repaired = list(shapes)
    for index, shape in enumerate(shapes):
        if not _is_oversized_wall(shape):
            continue
        points = shape["points"]
        parts = [list(part) for part in split_polyline(points)]
        if len(repaired) + len(parts) - 1 > MAX_SHAPES:
            parts = [_simplify_points(points)]
        repaired[index] = shape | {"points": parts[0]}
        repaired += [shape | {"points": part} for part in parts[1:]]
    return board | {"shapes": repaired}


def _is_oversized_wall(shape: Any) -> bool:
    if not isinstance(shape, dict) or shape.get("kind") != "wall":
        return False
    points = shape.get("points")
    # The editor added at most two points to a valid wall; the bound keeps hostile input cheap.
    return (
        isinstance(points, list | tuple)
        and MAX_POINTS < len(points) <= 2 * MAX_POINTS
        and all(map(_is_point, points))
    )


def _is_point(point: Any) -> bool:
    return (
        isinstance(point, list | tuple)
        and len(point) >= 2
        and all(isinstance(value, int | float) and abs(value) < 1e9 for value in point)
    )


def _simplify_points(points: Any) -> list[Any]:
    """Return `MAX_POINTS` of `points`, dropping those that span the smallest triangles (Visvalingam)."""
    remaining = list(points)

    def get_area(index: int) -> float:
        (ax, ay, *_), (bx, by, *_), (cx, cy, *_) = remaining[index - 1 : index + 2]
        return float(abs((bx - ax) * (cy - ay) - (cx - ax) * (by - ay)))

    while len(remaining) > MAX_POINTS:
        del remaining[min(range(1, len(remaining) - 1), key=get_area)]
    return remaining
