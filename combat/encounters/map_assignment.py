"""Assignment of a map to an encounter, and deletion of unreferenced map images."""

from msgspec.structs import replace

from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.encounters.deletion import delete_in_batches
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.participants import build_new_combatant
from combat.encounters.repository import load_state
from combat.encounters.writer import EncounterWriter, server_dice
from combat.rules.board import Board
from combat.rules.commands.map_commands import AssignMap, list_new_scenery
from combat.rules.engine import resolve_command


def assign_map(writer: EncounterWriter, board: Board | None) -> None:
    campaign, items = writer.viewer.campaign, list_new_scenery(writer.state.board, board)
    sheets = (campaign.system.sheet_type(health=item.health, max_health=item.health) for item in items)
    scenery = Character.objects.bulk_create(
        Character.from_sheet(campaign, item.name, sheet, role=Character.Role.SCENERY, is_spawned=True)
        for item, sheet in zip(items, sheets, strict=True)
    )
    combatants = [
        replace(build_new_combatant(character, position=item.position), explosion=item.explosion)
        for character, item in zip(scenery, items, strict=True)
    ]
    writer.execute(AssignMap(board=board, new_scenery=combatants))


def warm_geometry_caches(encounter: Encounter, board: Board) -> None:
    """Resolve the map change and discard it, so that `assign_map` finds its sight lines already computed.

    Call it before taking the write lock: on a large map this is most of the work.
    """
    resolve_command(encounter.campaign.system, load_state(encounter), AssignMap(board=board), server_dice)


def delete_unused_images(campaign: Campaign) -> None:
    """Delete the images that no saved map, encounter state or undo snapshot refers to."""
    # Needs no lock. A key passes from a saved map to a state to a log entry, and is never in none of them
    # on the way, so reading in this order misses no reference.
    entries = LogEntry.objects.filter(encounter__campaign=campaign)
    unused_keys = set(campaign.images.values_list("key", flat=True))
    for keys in (
        campaign.maps.values_list("board_data__image_key", flat=True),
        campaign.encounters.values_list("state__board__image_key", flat=True),
        entries.values_list("before__board__image_key", flat=True).distinct(),
        entries.values_list("after__board__image_key", flat=True).distinct(),
    ):
        if unused_keys:
            unused_keys.difference_update(keys)
    delete_in_batches(campaign.images.filter(key__in=unused_keys))
