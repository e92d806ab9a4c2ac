import pytest

from combat.encounters.map_assignment import assign_map
from combat.rules.board import Point
from combat.rules.commands.map_commands import PlaceToken
from combat.rules.commands.turns import StartEncounter
from tests.support.encounters import StoredEncounter
from tests.support.scenarios import build_board

POSITIONS = {"mara": (10, 40), "thug": (30, 44), "sharpshooter": (77, 93)}


@pytest.fixture
def encounter(gm):
    """An encounter that has not started and has no map."""
    return StoredEncounter(
        gm, "d100", ["Mara Voss", "Thug", "Sharpshooter"], hidden=["Sharpshooter"], start=False
    )


@pytest.fixture
def mapped_encounter(encounter):
    """A running encounter with a wall that blocks Mara's line of sight to x > 20, y < 40."""
    with encounter.lock() as writer:
        assign_map(writer, build_board(("wall", (20, 0), (20, 40)), ("door", (60, 0), (60, 2))))
        for combatant_id, position in POSITIONS.items():
            writer.execute(PlaceToken(actor=combatant_id, point=Point(*position)))
        writer.execute(StartEncounter())
    return encounter
