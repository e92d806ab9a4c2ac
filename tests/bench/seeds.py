"""Data for the benchmarks. `BenchServer.seed` calls these functions in the server's Django shell."""

from io import BytesIO
from itertools import cycle, islice
from random import Random

from django.core.files.base import ContentFile
from django.db import transaction
from msgspec.structs import replace
from PIL import Image

from combat.campaigns.permissions import Viewer
from combat.encounters.map_assignment import assign_map
from combat.encounters.models import Encounter, LogEntry, generate_public_id
from combat.encounters.writer import lock_encounter
from combat.maps.models import BattleMap, MapImage
from combat.rules.board import Board, Point, Shape
from combat.rules.commands.map_commands import PlaceToken, SetBoard
from combat.rules.commands.participants import RemoveCombatant
from combat.rules.commands.turns import EndTurn
from tests.support.data_generator import grow_campaign
from tests.support.database_checks import maximize_health
from tests.support.prepared_states import balance_demo

__all__ = ["balance_demo", "grow_campaign", "maximize_health"]

WIDTH, HEIGHT = 160, 120


def build_large_map(encounter_id, hero, wall_count, lane):
    """`lane` is a row along the top edge, which is kept free of walls."""
    encounter, random = Encounter.objects.get(pk=encounter_id), Random(0)

    def generate_corner():
        return Point(2 * random.randrange(1, WIDTH // 2 - 2), 2 * random.randrange(2, HEIGHT // 2 - 2))

    def generate_wall():
        start, (delta_x, delta_y) = generate_corner(), random.choice([(2, 0), (0, 2), (4, 0), (0, 4)])
        return Shape("wall", (start, Point(start.x + delta_x, start.y + delta_y)))

    with lock_encounter(encounter_id, Viewer(encounter.campaign, "gm")) as writer:
        assign_map(writer, Board(WIDTH, HEIGHT, 2, tuple(generate_wall() for _ in range(wall_count))))
        # Everyone passes through the party's sight first, so that every screen has every token.
        writer.execute(PlaceToken(actor=hero, point=Point(1, lane)))
        for key in [key for key in writer.state.turn_order if key != hero]:
            position = generate_corner()
            writer.execute(PlaceToken(actor=key, point=Point(3, lane)))
            writer.execute(PlaceToken(actor=key, point=Point(position.x + 1, position.y + 1)))


def add_door(encounter_id):
    """Append a door to the board's shapes, across the lane and beside the hero."""
    campaign = Encounter.objects.get(pk=encounter_id).campaign
    with lock_encounter(encounter_id, Viewer(campaign, "gm")) as writer:
        board, door = writer.state.board, Shape("door", (Point(4, 0), Point(4, 2)))
        writer.execute(SetBoard(board=replace(board, shapes=(*board.shapes, door))))


def create_long_log(encounter_id, hero, entry_count):
    """Play 200 entries and repeat them, which is much faster than playing `entry_count`."""
    grow_campaign(encounter_id, hero, entries=200)
    encounter = Encounter.objects.get(pk=encounter_id)
    originals = list(encounter.entries.undoable().values())
    copies = islice(cycle(originals), entry_count - encounter.version)
    LogEntry.objects.bulk_create(
        LogEntry(
            **values
            | {
                "id": None,
                "number": number,
                "idempotency_key": f"copy{number}",
                "public_id": generate_public_id(),
            }
        )
        for number, values in enumerate(copies, encounter.version + 1)
    )
    Encounter.objects.filter(pk=encounter_id).update(version=entry_count)


def create_image_maps(encounter_id, map_count):
    """Each image is noise of about 5 MB."""
    campaign, file = Encounter.objects.get(pk=encounter_id).campaign, BytesIO()
    Image.frombytes("L", (2700, 2700), Random(0).randbytes(2700**2)).save(file, "WEBP", method=0)
    thumbnail = BytesIO()
    Image.new("RGB", (1280, 1280)).save(thumbnail, "WEBP", method=0)
    with transaction.atomic():
        for index in range(map_count):
            full, small = (ContentFile(content.getvalue(), name="map.webp") for content in (file, thumbnail))
            key = MapImage.objects.create(campaign=campaign, full=full, small=small).key
            BattleMap.create(campaign, f"Map {index}", Board(48, 48, 2, image_key=key))


def create_large_battle(encounter_id, hero, combatant_count, wall_count):
    """Leave `hero` alone against enemies whose turn it is. Print the id of a second large map."""
    grow_campaign(encounter_id, hero, combatants=combatant_count)
    build_large_map(encounter_id, hero, wall_count, lane=1)
    campaign = Encounter.objects.get(pk=encounter_id).campaign
    with lock_encounter(encounter_id, Viewer(campaign, "gm")) as writer:
        state = writer.state
        for combatant in state.list_combatants():
            if combatant.id != hero and (combatant.role == "player" or combatant.hidden):
                writer.execute(RemoveCombatant(actor=combatant.id))
        writer.execute(EndTurn(actor=hero))
    walls = (*state.board.shapes[1:], Shape("wall", (Point(0, 0), Point(0, 2))))
    print(BattleMap.create(campaign, "Large", Board(WIDTH, HEIGHT, 2, walls)).pk)
