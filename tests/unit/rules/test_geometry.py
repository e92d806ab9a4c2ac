import math
from fractions import Fraction
from itertools import pairwise

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from combat.rules.board import Board, Point, Shape
from combat.rules.geometry import terrain
from combat.rules.geometry.measurement import measure_distance, measure_path, sample_path
from tests.support.scenarios import build_board

coordinates = st.integers(0, 40).map(lambda halves: halves / 2)
points = st.builds(Point, coordinates, coordinates)
raised_points = st.builds(Point, coordinates, coordinates, coordinates)
walls = st.lists(st.tuples(points, points).filter(lambda ends: ends[0] != ends[1]), max_size=8)


def build_terrain(*shapes):
    return terrain.get_terrain(Board(200, 200, 2, shapes))


def build_shape(kind, *vertices, **options):
    return Shape(kind, tuple(Point(*corner) for corner in vertices), **options)


def segments_intersect(a, b, c, d):
    """Reference implementation of segment intersection in exact arithmetic."""

    def compute_orientation(p, q, r):
        px, py, qx, qy, rx, ry = map(Fraction, (p.x, p.y, q.x, q.y, r.x, r.y))
        return (qx - px) * (ry - py) - (qy - py) * (rx - px)

    def lies_on(p, q, r):
        inside = min(p.x, q.x) <= r.x <= max(p.x, q.x) and min(p.y, q.y) <= r.y <= max(p.y, q.y)
        return inside and compute_orientation(p, q, r) == 0

    crosses = (
        compute_orientation(a, b, c) * compute_orientation(a, b, d) < 0
        and compute_orientation(c, d, a) * compute_orientation(c, d, b) < 0
    )
    return crosses or lies_on(a, b, c) or lies_on(a, b, d) or lies_on(c, d, a) or lies_on(c, d, b)


@given(raised_points, raised_points, raised_points)
def test_distance_is_symmetric_and_satisfies_triangle_inequality(a, b, c):
    assert measure_distance(a, b) == measure_distance(b, a)
    assert measure_path([a, c, b]) >= measure_distance(a, b)


def test_distance_includes_elevation():
    assert measure_distance(Point(0, 0), Point(3, 4, 12)) == 13


@given(walls, points, points)
def test_sight_is_blocked_iff_segment_intersects_wall(ends, a, b):
    walled = build_terrain(*(Shape("wall", endpoints) for endpoints in ends))
    blocked = any(segments_intersect(a, b, *endpoints) for endpoints in ends)
    assert walled.is_clear(a, b) == walled.is_clear(b, a) == (not blocked)


@given(points)
def test_closed_room_blocks_all_sightlines(outside):
    room = build_terrain(
        build_shape("wall", (25, 25), (35, 25), (35, 35)), build_shape("wall", (35, 35), (25, 35), (25, 25))
    )
    assert not room.is_clear(Point(30, 30), outside)


def test_wall_endpoint_blocks_sight():
    corner = build_terrain(build_shape("wall", (10, 10), (10, 20)))
    assert not corner.is_clear(Point(0, 0), Point(20, 20))
    assert corner.is_clear(Point(0, 0), Point(20, 19.9))


@pytest.mark.parametrize(
    ("shape", "clear"),
    [
        (build_shape("door", (5, 0), (5, 9)), False),
        (build_shape("door", (5, 0), (5, 9), open=True), True),
        (build_shape("cover", (5, 0), (5, 9), grade="fortified"), True),
        (build_shape("ground", (4, 0), (6, 0), (5, 9), surface="water"), True),
    ],
)
def test_only_walls_and_closed_doors_block(shape, clear):
    assert build_terrain(shape).is_clear(Point(0, 3), Point(10, 3)) == clear


def test_best_cover_excludes_cover_adjacent_to_shooter():
    covers = build_terrain(
        build_shape("cover", (2, 0), (2, 9), grade="fortified"),
        build_shape("cover", (10, 0), (10, 9), grade="heavy"),
        build_shape("cover", (15, 0), (15, 9), grade="light"),
    )
    behind_sandbags, distant_point = Point(1, 5), Point(30, 5)
    assert covers.get_cover(behind_sandbags, distant_point) == "heavy"
    assert covers.get_cover(distant_point, behind_sandbags) == "fortified"


def test_each_smoke_area_applies_once():
    clouds = build_terrain(
        build_shape("smoke", (0, 0), (9, 0), (9, 9), (0, 9), modifier=-20),
        build_shape("smoke", (20, 0), (29, 9), (29, 0), (20, 9), modifier=-10),
    )
    assert clouds.get_obscurity(Point(2, 2), Point(3, 3)) == -20
    assert clouds.get_obscurity(Point(2, 2), Point(40, 2)) == -30


@given(points, points, points, st.integers(1, 8))
def test_segment_has_samples_in_circle_iff_it_intersects(a, b, center, radius):
    samples = list(terrain.iter_points_in_circle(a, b, center, radius))
    nearest = terrain.get_distance_to_shape(Shape("wall", (a, b)), center)
    if a != b and not radius < nearest < radius + 0.01:
        assert bool(samples) == (nearest <= radius)
    assert [fraction for fraction, _ in samples] == sorted(fraction for fraction, _ in samples)
    assert all(measure_distance(point, center) <= radius for _, point in samples)


@given(st.lists(points, min_size=2, max_size=5))
def test_sample_path_preserves_length_and_limits_spacing(path):
    steps = sample_path(path, 1)
    assert (steps[0], steps[-1]) == (path[0], path[-1])
    assert math.isclose(measure_path(steps), measure_path(path), abs_tol=0.11)
    assert all(measure_distance(a, b) <= 1 for a, b in pairwise(steps))


def test_equal_boards_share_cached_terrain():
    board = build_board(("wall", (1, 1), (5, 5)))
    reloaded = msgspec.convert(msgspec.to_builtins(board), Board)
    assert terrain.get_terrain(reloaded) is terrain.get_terrain(board)
