import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from combat.exceptions import UserError
from combat.maps import drawing
from combat.rules.board import MAX_SHAPES, Point, SceneryItem, Shape
from combat.rules.geometry.terrain import get_terrain
from tests.support.scenarios import build_board

ROOM = build_board(("wall", (10, 10), (30, 10), (30, 30), (10, 30), (10, 10)))
INSIDE = Point(20, 20)


@given(st.integers(10, 27), st.sampled_from([-0.3, 0, 0.3]), st.integers(0, 400))
def test_a_door_cuts_a_doorway_without_a_gap(start, offset, target_x):
    door = Shape("door", (Point(start, 10 + offset), Point(start + 2, 10 + offset)))
    board = drawing.add_shape(ROOM, replace(door, points=drawing.snap_corners(ROOM, door.points, box=False)))
    assert not get_terrain(board).is_clear(INSIDE, Point(target_x / 10, 9))
    opened = replace(board, shapes=(*board.shapes[:-1], replace(board.shapes[-1], open=True)))
    assert get_terrain(opened).is_clear(Point(start + 1, 12), Point(start + 1, 8))


def test_a_door_that_only_touches_a_wall_leaves_it_whole():
    board = drawing.add_shape(ROOM, Shape("door", (Point(20, 10), Point(20, 12))))
    assert board.shapes[0] == ROOM.shapes[0]


def test_a_corner_near_another_snaps_to_it():
    assert drawing.snap_corners(ROOM, [Point(30.3, 9.8), Point(40, 10)], box=False)[0] == Point(30, 10)


def test_delete_selects_scenery_then_lines_then_areas():
    floor = Shape("ground", tuple(drawing.build_box(Point(0, 0), Point(40, 40))))
    board = drawing.add_scenery(drawing.add_shape(ROOM, floor), SceneryItem("Drum", Point(20, 10.5)))
    for expected in (board.scenery[0], ROOM.shapes[0], floor):
        assert drawing.find_nearest_element(board, Point(20, 10.2)) == expected
        board = drawing.remove_element(board, drawing.find_nearest_element(board, Point(20, 10.2)))
    with pytest.raises(UserError, match="nothing to delete"):
        drawing.find_nearest_element(board, Point(20, 10.2))


def test_rescaling_scales_every_element():
    board = drawing.rescale_board(
        drawing.add_scenery(ROOM, SceneryItem("Drum", INSIDE)), [Point(10, 10), Point(30, 10)], 10
    )
    assert (board.width, board.grid) == (100, 2)
    assert (board.shapes[0].points[1], board.scenery[0].position) == (Point(15, 5), Point(10, 10))


@pytest.mark.parametrize(
    ("edit", "expected_message"),
    [
        (lambda: drawing.snap_corners(ROOM, [Point(1, 1), Point(201, 1)], box=False), "off the map"),
        (lambda: drawing.add_shape(ROOM, Shape("wall", (INSIDE,))), "both ends"),
        (lambda: drawing.add_shape(ROOM, Shape("smoke", (INSIDE, Point(), INSIDE))), "corners"),
        (lambda: drawing.add_scenery(ROOM, SceneryItem("Drum", Point(10, 20))), "wall stands"),
        (lambda: drawing.rescale_board(ROOM, [INSIDE, INSIDE], 5), "both ends"),
        (lambda: drawing.rescale_board(ROOM, [Point(), Point(1, 0)], 50), "squares"),
        (
            lambda: drawing.add_shape(replace(ROOM, shapes=ROOM.shapes * MAX_SHAPES), ROOM.shapes[0]),
            "at most",
        ),
    ],
)
def test_an_invalid_edit_is_rejected(edit, expected_message):
    with pytest.raises(UserError, match=expected_message):
        edit()
