"""What a change to the map pushes depends on the change, not on the map's size."""

import msgspec
import pytest
from bs4 import BeautifulSoup

from combat.campaigns.permissions import Viewer
from combat.rules.board import MAX_SHAPES, Board, Point, Shape
from combat.rules.commands.map_commands import SetBoard, ToggleDoor
from combat.web.live.diff import ClientDiffState
from combat.web.live.rendering import EncounterRenderer
from combat.web.presenters.encounter import EncounterPresenter
from combat.web.presenters.map_terrain import render_terrain
from combat.web.presenters.panel_hash import compute_panel_hash

DOOR = Shape("door", (Point(10, 10), Point(12, 10)))
SMOKE = Shape("smoke", (Point(20, 20), Point(24, 20), Point(24, 24)))


@pytest.fixture
def execute_and_diff(d100):
    diff_state = ClientDiffState("")

    def execute_and_diff(command):
        d100.execute(command)
        return diff_state.build_update(EncounterRenderer.for_current_encounter(d100.campaign), d100.gm)

    return execute_and_diff


def test_door_on_largest_map_pushes_under_5_kilobytes(execute_and_diff):
    corners = (Point(100 + index % 50 * 2, 100 + index // 50 * 2) for index in range(MAX_SHAPES - 1))
    walls = (Shape("wall", (corner, Point(corner.x + 1, corner.y))) for corner in corners)
    first = execute_and_diff(SetBoard(board=Board(200, 200, 2, (DOOR, *walls))))
    closed_door = BeautifulSoup(first.fragments["map-terrain"], "html.parser").find(id="map-door-0")
    update = execute_and_diff(ToggleDoor(shape=0))
    open_door = BeautifulSoup(update.fragments["map-door-0"], "html.parser")
    assert closed_door.select_one(".leaf")["d"] == "M200 200 240 200"
    assert open_door.select_one(".leaf")["d"] == "M200 200 208 228"
    assert len(msgspec.json.encode(update)) < 5000


@pytest.mark.parametrize("shape", [SMOKE, DOOR, Shape("wall", SMOKE.points)], ids=lambda shape: shape.kind)
def test_added_shape_pushes_whole_terrain(execute_and_diff, shape):
    execute_and_diff(SetBoard(board=Board(60, 60, 2, (DOOR,))))
    assert "map-terrain" in execute_and_diff(SetBoard(board=Board(60, 60, 2, (DOOR, shape)))).fragments


def test_thumbnail_has_no_ids():
    thumbnail = BeautifulSoup(render_terrain(Board(60, 60, 2, (DOOR, SMOKE)), 1), "html.parser")
    assert (len(thumbnail.select("svg > .door, svg > .smoke")), thumbnail.select("[id]")) == (2, [])


def test_stored_board_and_player_panel_hash_follow_a_door(d100):
    d100.execute(SetBoard(board=Board(60, 60, 2, (DOOR,))))
    player = Viewer(d100.campaign, "player", 1, tuple(d100.state.combatants))
    hashes = []
    for expected_is_open in (True, False, True):
        d100.execute(ToggleDoor(shape=0))
        assert d100.state.board.shapes[0].open is expected_is_open
        hashes.append(compute_panel_hash(EncounterPresenter(d100.encounter), player))
    assert hashes[0] == hashes[2] != hashes[1]
