import math
from collections.abc import Sequence
from itertools import pairwise

from combat.rules.board import Point


def measure_exact_distance(a: Point, b: Point) -> float:
    return math.hypot(a.x - b.x, a.y - b.y, a.z - b.z)


def measure_distance(a: Point, b: Point) -> float:
    """Return the distance rounded to one decimal place, so that range checks match the displayed value."""
    return round(measure_exact_distance(a, b), 1)


def measure_path(path: Sequence[Point]) -> float:
    return round(sum(measure_exact_distance(a, b) for a, b in pairwise(path)), 1)


def interpolate_point(a: Point, b: Point, fraction: float) -> Point:
    return Point(*(round(p + (q - p) * fraction, 2) for p, q in ((a.x, b.x), (a.y, b.y), (a.z, b.z))))


def sample_path(path: Sequence[Point], max_spacing: float) -> list[Point]:
    """Return points along `path`, including its vertices, at most `max_spacing` apart."""
    segments = ((a, b, math.ceil(measure_exact_distance(a, b) / max_spacing)) for a, b in pairwise(path))
    return [
        path[0],
        *(
            interpolate_point(a, b, index / count)
            for a, b, count in segments
            for index in range(1, count + 1)
        ),
    ]
