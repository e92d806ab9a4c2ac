"""Campaign export, from a consistent database snapshot and without locks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import IO

from django.db import connection
from django.db.models import Model
from django.db.models.fields.files import FieldFile

from combat.campaign_files import records, validation
from combat.campaign_files.container import CampaignFileWriter, open_writer
from combat.campaign_files.records import Record, build_record
from combat.campaigns.models import Campaign
from combat.encounters.models import LogEntry
from combat.exceptions import UserError
from combat.maps.models import MapImage
from combat.simulation_jobs.models import Simulation

BEGIN_SNAPSHOT = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}
ENTRIES_PER_QUERY = 50
IMAGE_PROGRESS_WEIGHT = 200  # an image takes about as long to write as this many entries


def export_campaign(
    campaign_id: int, file: IO[bytes], on_progress: Callable[[int, int], None] = lambda completed, total: None
) -> list[str]:
    """Write the campaign to `file`. Return the names of the maps that have an unreadable image file."""
    with open_writer(file) as writer:
        with _open_read_snapshot():
            campaign = Campaign.objects.get(pk=campaign_id)
            versions = dict(campaign.encounters.order_by("pk").values_list("pk", "version"))
            undone_entries = LogEntry.objects.filter(encounter__campaign=campaign, undone=True)
            undone_ids = set(undone_entries.values_list("pk", flat=True))
            images = list(campaign.images.order_by("pk"))
            _add_mutable_rows(writer, campaign)
            _add_simulations(writer, campaign, list(versions))
            _add_armouries(writer, campaign)

        # Logs and images are immutable, so they need no snapshot, and `on_progress` is free to write.
        completed, total = 0, sum(versions.values()) + IMAGE_PROGRESS_WEIGHT * len(images)

        def advance_progress(amount: int) -> None:
            nonlocal completed
            completed += amount
            on_progress(completed, total)

        for number, (encounter_id, version) in enumerate(versions.items(), start=1):
            entries = _iter_entries(encounter_id, version, undone_ids, advance_progress)
            _add_rows(writer, f"logs/{number}.jsonl", entries, records.LogEntryRecord)
        readable_counts = {}
        for image in images:
            readable_counts[image] = _add_image(writer, image)
            advance_progress(IMAGE_PROGRESS_WEIGHT)
        exported_images = [image for image in images if readable_counts[image]]
        _add_rows(writer, "images.jsonl", exported_images, records.ImageRecord)
    incomplete_images = [image for image in images if readable_counts[image] < len(records.IMAGE_SIZES)]
    return [name for image in incomplete_images for name in _list_map_names(campaign, image)]


@contextmanager
def _open_read_snapshot() -> Iterator[None]:
    """Open a read transaction. On SQLite, `transaction.atomic` would take the write lock."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(BEGIN_SNAPSHOT[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _add_rows(
    writer: CampaignFileWriter, name: str, rows: Iterable[Model], record_type: type[Record]
) -> None:
    writer.add_records(name, (build_record(row, record_type) for row in rows))


def _add_mutable_rows(writer: CampaignFileWriter, campaign: Campaign) -> None:
    _add_rows(writer, "campaign.jsonl", [campaign], records.CampaignRecord)
    _add_rows(
        writer, "characters.jsonl", campaign.characters.order_by("pk").iterator(50), records.CharacterRecord
    )
    _add_rows(
        writer, "encounters.jsonl", campaign.encounters.order_by("pk").iterator(5), records.EncounterRecord
    )
    _add_rows(writer, "maps.jsonl", campaign.maps.order_by("pk").iterator(1), records.MapRecord)


def _add_simulations(writer: CampaignFileWriter, campaign: Campaign, encounter_ids: list[int]) -> None:
    numbers = dict(zip(encounter_ids, count(1)))
    finished = Simulation.objects.filter(encounter__campaign=campaign).exclude(report_data={})
    writer.add_records(
        "simulations.jsonl",
        (
            build_record(row, records.SimulationRecord, encounter_number=numbers[row.encounter_id])
            for row in finished.order_by("encounter_id").iterator(5)
        ),
    )


def _add_armouries(writer: CampaignFileWriter, campaign: Campaign) -> None:
    armouries = campaign.armouries.order_by("campaign_links__precedence")
    numbered_armouries = list(enumerate(armouries, start=1))
    writer.add_records(
        "armouries.jsonl",
        (
            build_record(armoury, records.ArmouryRecord, precedence=number)
            for number, armoury in numbered_armouries
        ),
    )
    for number, armoury in numbered_armouries:
        items = armoury.items.order_by("pk").only("armoury", *records.ItemRecord.__struct_fields__)
        _add_rows(writer, f"armouries/{number}.jsonl", items.iterator(200), records.ItemRecord)


def _iter_entries(
    encounter_id: int, version: int, undone_ids: set[int], on_batch: Callable[[int], None]
) -> Iterator[LogEntry]:
    """Yield the log entries as of `version`. The log is append-only, and only `undone` is mutable."""
    for first_number in range(1, version + 1, ENTRIES_PER_QUERY):
        numbers = range(first_number, min(first_number + ENTRIES_PER_QUERY, version + 1))
        batch = LogEntry.objects.filter(encounter=encounter_id, number__range=(numbers[0], numbers[-1]))
        entries = list(batch.order_by("number"))
        if len(entries) != len(numbers):
            raise UserError("An encounter was purged from the trash during the export. Export again.")
        for entry in entries:
            entry.undone = entry.pk in undone_ids
            yield entry
        on_batch(len(entries))


def _add_image(writer: CampaignFileWriter, image: MapImage) -> int:
    """Return the number of readable sizes. A readable size is written in place of an unreadable one."""
    contents = {size: _read_image(getattr(image, size)) for size in records.IMAGE_SIZES}
    readable = [content for content in contents.values() if content]
    if readable:
        for size, content in contents.items():
            writer.add_member(f"images/{image.key}-{size}.webp", [content or readable[0]])
    return len(readable)


def _read_image(file: FieldFile) -> bytes | None:
    try:
        with file.open("rb"):
            content: bytes = file.read()
    except FileNotFoundError:
        return None
    return content if validation.is_valid_image(content) else None


def _list_map_names(campaign: Campaign, image: MapImage) -> list[str]:
    """Return the names of the saved maps that use `image`, or else of the encounters that do."""
    maps = campaign.maps.filter(board_data__image_key=image.key).values_list("name", flat=True)
    encounters = campaign.encounters.filter(state__board__image_key=image.key).values_list("name", flat=True)
    return list(maps) or list(encounters) or ["a deleted map"]
