"""A log entry stores the shapes that its command changed, not the whole board."""

import msgspec
import pytest

from combat.campaign_files.importing import import_campaign
from combat.campaigns.permissions import Viewer
from combat.encounters.models import LogEntry
from combat.encounters.writer import lock_encounter
from combat.exceptions import UserError
from combat.rules.board import MAX_SHAPES, Board, Point, Shape
from combat.rules.commands.map_commands import SetBoard, ToggleDoor
from tests.support.campaign_files import export_to_file
from tests.support.encounters import StoredEncounter

DOOR = Shape("door", (Point(10, 10), Point(12, 10)))
WALL = Shape("wall", (Point(20, 20), Point(22, 20)))
BOARD = Board(60, 60, 2, (WALL, DOOR))


@pytest.fixture
def stored(gm):
    stored = StoredEncounter(gm, "d100", ["Mara Voss", "Thug"])
    stored.execute(SetBoard(board=BOARD))
    return stored


def test_door_on_largest_map_logs_under_5_kilobytes(stored):
    corners = (Point(100 + index % 50 * 2, 100 + index // 50 * 2) for index in range(MAX_SHAPES - 1))
    walls = (Shape("wall", (corner, Point(corner.x + 1, corner.y))) for corner in corners)
    stored.execute(SetBoard(board=Board(200, 200, 2, (DOOR, *walls))))
    entry = stored.execute(ToggleDoor(shape=0))
    assert len(msgspec.json.encode([entry.command, entry.events, entry.before, entry.after])) < 5000


@pytest.mark.parametrize(
    "command",
    [
        ToggleDoor(shape=1),
        SetBoard(board=Board(60, 60, 2, (DOOR, WALL))),
        SetBoard(board=Board(80, 60, 2, (DOOR, WALL))),
        SetBoard(board=Board(60, 60, 2, (DOOR,))),
        SetBoard(),
    ],
)
def test_undo_and_redo_restore_state(stored, command):
    before = stored.state
    stored.execute(command)
    after = stored.state
    assert after.board != before.board
    for method, expected in (("undo", before), ("redo", after)):
        with stored.lock() as writer:
            getattr(writer, method)()
        assert stored.state == expected


def test_imported_door_can_be_undone(stored, stranger):
    stored.execute(ToggleDoor(shape=1))
    campaign = import_campaign(export_to_file(stored.campaign), stranger)
    with lock_encounter(campaign.encounters.get().pk, Viewer(campaign, "gm")) as writer:
        assert writer.state.board.shapes[1].open
        writer.undo()
        assert writer.state.board == BOARD


@pytest.mark.parametrize("shapes", [7, {"x": {}}, {"1": {"kind": "door"}}])
def test_import_rejects_invalid_shapes(stored, stranger, shapes):
    entry = stored.execute(ToggleDoor(shape=1))
    LogEntry.objects.filter(pk=entry.pk).update(before=entry.before | {"shapes": shapes})
    with pytest.raises(UserError, match=f"entry {entry.number}"):
        import_campaign(export_to_file(stored.campaign), stranger)


def test_undo_rejects_shape_index_out_of_range(stored):
    entry = stored.execute(ToggleDoor(shape=1))
    LogEntry.objects.filter(pk=entry.pk).update(
        before=entry.before | {"shapes": {"2": entry.before["shapes"]["1"]}}
    )
    with pytest.raises(UserError, match="not on this map"), stored.lock() as writer:
        writer.undo()
