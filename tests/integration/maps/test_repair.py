from itertools import pairwise

import msgspec
import pytest

from combat.maps.repair import split_oversized_shapes
from combat.rules.board import MAX_POINTS, MAX_SHAPES, Board

DOOR = {"kind": "door", "points": [[0, 0, 0], [0, 2, 0]]}
WALL = {"kind": "wall", "points": [[index // 4 * 4 + index % 4, index // 4 % 2, 0] for index in range(202)]}


def build_board(*shapes):
    return {"width": 300, "height": 100, "grid": 2, "shapes": list(shapes)}


def test_an_oversized_wall_keeps_every_segment_and_doors_keep_their_index():
    repaired = split_oversized_shapes(build_board(WALL, DOOR))
    msgspec.convert(repaired, Board)
    first, door, second = repaired["shapes"]
    assert door == DOOR
    assert [*pairwise(first["points"]), *pairwise(second["points"])] == list(pairwise(WALL["points"]))


def test_a_full_board_drops_collinear_points_instead():
    board = msgspec.convert(split_oversized_shapes(build_board(WALL, *[DOOR] * (MAX_SHAPES - 1))), Board)
    points = board.shapes[0].points
    assert len(points) == MAX_POINTS
    assert {index for index in range(202) if index % 4 in (0, 3)} <= {point.x for point in points}


@pytest.mark.parametrize(
    "board",
    [{}, {"shapes": 3}, build_board(DOOR), build_board(None, {"kind": "wall", "points": ["x"] * 201})],
)
def test_any_other_board_is_unchanged(board):
    assert split_oversized_shapes(board) is board
