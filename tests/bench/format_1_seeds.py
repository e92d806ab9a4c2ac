"""The functions of `seeds` for a format 1 baseline. Runs in that checkout's shell, on its modules."""

import secrets
from itertools import cycle, islice

from combat.campaigns.viewers import Viewer
from combat.rules.deployment import SetBoard
from msgspec.structs import replace

from combat.encounters.models import Encounter, Entry
from combat.encounters.writer import writing
from combat.rules.board import Point, Shape
from tests.bench.warren import build as build_large_map
from tests.growth import grow as grow_campaign
from tests.hosting.ledger import toughen as maximize_health
from tests.lineups import even_up as balance_demo

__all__ = ["balance_demo", "build_large_map", "grow_campaign", "maximize_health"]


def add_door(encounter_id):
    campaign = Encounter.objects.get(pk=encounter_id).campaign
    with writing(encounter_id, Viewer(campaign, "gm")) as writer:
        board, door = writer.scene.board, Shape("door", (Point(4, 0), Point(4, 2)))
        writer.perform(SetBoard(board=replace(board, shapes=(*board.shapes, door))))


def create_long_log(encounter_id, hero, entry_count):
    grow_campaign(encounter_id, hero, entries=200)
    encounter = Encounter.objects.get(pk=encounter_id)
    originals = list(encounter.entries.filter(kind="action", undone=False).values())
    copies = islice(cycle(originals), entry_count - encounter.version)
    Entry.objects.bulk_create(
        Entry(**values | {"id": None, "number": number, "key": f"copy{number}", "ref": secrets.token_hex(6)})
        for number, values in enumerate(copies, encounter.version + 1)
    )
    Encounter.objects.filter(pk=encounter_id).update(version=entry_count)
