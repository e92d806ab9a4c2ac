"""No editor stroke can store a board that fails to decode."""

import math
from random import Random

import msgspec
import pytest
from django.urls import reverse

from combat.campaign_files.format_1 import COLUMN_UPGRADES
from combat.exceptions import UserError
from combat.maps import drawing
from combat.maps.models import BattleMap
from combat.rules.board import MAX_POINTS, Board, Point, SceneryItem, Shape
from combat.rules.commands.map_commands import SetBoard
from combat.rules.formatting import format_points
from combat.rules.geometry import terrain
from combat.rules.geometry.terrain import get_terrain
from combat.web.maps.editor_form import TOOLS
from tests.support.boards import build_closed_wall, build_door_on_closed_wall


@pytest.fixture
def battle_map(encounter):
    return BattleMap.create(encounter.campaign, "Arena", Board(100, 100, 2))


def post_stroke(client, battle_map, tool, points, **fields):
    return client.post(
        battle_map.get_absolute_url(), {"tool": tool, "points": format_points(points), **fields}
    )


def assert_map_opens(client, encounter, battle_map):
    choose_url = reverse("maps:choose", args=[encounter.encounter.pk])
    for url in (
        battle_map.get_absolute_url(),
        reverse("maps:list", args=[encounter.campaign.pk]),
        choose_url,
    ):
        assert client.get(url).status_code == 200
    client.post(choose_url, {"map": battle_map.pk})
    terrain = get_terrain(encounter.state.board)
    assert not any(terrain.is_clear(Point(50, 50), Point(x, y)) for x in range(100) for y in (0, 100))


def test_a_door_on_a_closed_wall_of_the_maximum_size(encounter, gm_client, battle_map):
    assert post_stroke(gm_client, battle_map, "wall", build_closed_wall()).status_code == 200
    assert post_stroke(gm_client, battle_map, "door", build_door_on_closed_wall()).status_code == 200
    assert_map_opens(gm_client, encounter, battle_map)
    assert [shape.kind for shape in encounter.state.board.shapes] == ["wall", "wall", "door"]


def test_format_1_upgrade_repairs_oversized_wall_in_map_and_undo_stack(encounter, gm_client, battle_map):
    door = Shape("door", build_door_on_closed_wall())
    (points,) = terrain.subtract_door(Shape("wall", build_closed_wall()), door, 0.5)
    assert len(points) > MAX_POINTS
    invalid = msgspec.to_builtins(Board(100, 100, 2, (Shape("wall", points), door)))
    for key, format_1_key in {"image_key": "picture", "scenery": "props"}.items():
        if key in invalid:
            invalid[format_1_key] = invalid.pop(key)
    columns = {"board_data": invalid, "undo_stack": [invalid]}
    upgrades = COLUMN_UPGRADES["maps.BattleMap"]
    BattleMap.objects.update(**{name: upgrades[name](document) for name, document in columns.items()})
    assert_map_opens(gm_client, encounter, battle_map)
    assert gm_client.post(battle_map.get_absolute_url(), {"undo": ""}).status_code == 200
    assert_map_opens(gm_client, encounter, battle_map)


def test_an_encounter_never_stores_an_unreadable_board(encounter):
    with pytest.raises(UserError, match="would be invalid"):
        encounter.execute(
            SetBoard(board=Board(9, 9, 2, (Shape("wall", (Point(), Point(1, 1)) * MAX_POINTS),)))
        )
    assert encounter.state.board is None


@pytest.mark.parametrize("seed", range(2))
def test_random_strokes_store_only_readable_boards(gm_client, battle_map, seed):
    random, saved_count = Random(seed), 0
    post_stroke(gm_client, battle_map, "wall", build_closed_wall())
    for _ in range(30):
        battle_map.refresh_from_db()
        board, tool = battle_map.board, random.choice([*TOOLS, "door", "door", "wall"])
        walls = [shape.points for shape in board.shapes if shape.kind == "wall"]
        if tool == "door" and walls:
            wall = random.choice(walls)
            points = wall[(index := random.randrange(len(wall) - 1)) : index + 2]
        else:
            point_count = random.choice([1, 2, 2, 3, 5, MAX_POINTS - 1, MAX_POINTS])
            radius = random.uniform(0.1, 0.5) * board.width
            angles = sorted(random.uniform(0, math.tau) for _ in range(point_count))
            points = [
                Point(board.width / 2 + radius * math.cos(angle), board.height / 2 + radius * math.sin(angle))
                for angle in angles
            ]
            points[-1] = random.choice([points[0], points[-1], points[-1]])
        fields = {"grade": "light", "modifier": -100, "surface": "road", "name": "x" * 60, "health": 9999}
        response = post_stroke(gm_client, battle_map, tool, points, length=random.uniform(1, 99), **fields)
        assert response.status_code in (200, 422)
        assert "would be invalid" not in response.text
        saved_count += response.status_code == 200
        battle_map.refresh_from_db()
        msgspec.convert([battle_map.board_data, *battle_map.undo_stack[-1:]], list[Board])
    assert saved_count >= 10


@pytest.mark.parametrize(
    ("board", "path"),
    [
        (Board(9, 9, 2, (Shape("wall", (Point(),) * (MAX_POINTS + 1)),)), r"shapes\[0\].points"),
        (Board(9, 9, 2, scenery=(SceneryItem("Drum", Point(float("nan"))),)), r"scenery\[0\].position"),
        (Board(0, 9, 2), "width"),
    ],
)
def test_an_unreadable_board_is_rejected(battle_map, board, path):
    for store in (battle_map.save_board, lambda board: BattleMap.create(battle_map.campaign, "New", board)):
        with pytest.raises(UserError, match=path):
            store(board)
    assert BattleMap.objects.get().board == Board(100, 100, 2)


def test_a_stroke_saved_while_another_is_computed_is_kept(gm_client, battle_map, monkeypatch):
    add_shape, other_wall = drawing.add_shape, Shape("wall", (Point(1, 1), Point(9, 1)))

    def draw_concurrently(board, shape):
        if not board.shapes:
            battle_map.save_board(add_shape(board, other_wall))
        return add_shape(board, shape)

    monkeypatch.setattr(drawing, "add_shape", draw_concurrently)
    post_stroke(gm_client, battle_map, "wall", [Point(1, 5), Point(9, 5)])
    battle_map.refresh_from_db()
    assert [shape.points[0].y for shape in battle_map.board.shapes] == [1, 5]
    assert len(battle_map.undo_stack) == 2
