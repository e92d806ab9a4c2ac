"""Import: each record is parsed and validated outside any transaction, then staged. See `staging`."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.db import IntegrityError, transaction
from django.db.models import JSONField, Model
from msgspec.structs import asdict

from armoury.models import Armoury
from armoury.staging import insert_items, publish_armoury, stage_armoury
from combat.campaign_files import records, validation
from combat.campaign_files.container import CampaignFileReader, DamagedFileError
from combat.campaign_files.records import build_record
from combat.campaign_files.staging import insert_rows, publish_campaign, send_heartbeat, stage_campaign
from combat.campaign_files.upgrades import get_member_name, iter_records
from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.encounters.models import Encounter, LogEntry
from combat.maps.images import FULL_SIDE
from combat.maps.models import BattleMap, MapImage, generate_file_name
from combat.simulation_jobs.models import Simulation


def import_campaign(
    file: IO[bytes], owner: Any, on_progress: Callable[[int, int], None] = lambda completed, total: None
) -> Campaign:
    """Create a campaign for `owner`, or raise `UserError` and store nothing. Call outside a transaction."""
    reader = CampaignFileReader(file)
    campaign = _build_campaign(reader, owner)
    read_size, total_size = 0, reader.unpacked_size

    def on_read(byte_count: int) -> None:
        nonlocal read_size
        read_size = min(read_size + byte_count, total_size)
        # Releases the GIL. Otherwise other requests wait out the 5 ms switch interval after every query.
        time.sleep(0)
        send_heartbeat(campaign)
        on_progress(read_size, total_size)

    reader.on_read = on_read
    try:
        with stage_campaign(campaign), ExitStack() as stack:
            staged_armouries = _add_armouries(reader, campaign, stack)
            insert_rows(Character, _iter_characters(reader, campaign))
            insert_rows(BattleMap, _iter_maps(reader, campaign))
            _add_images(reader, campaign)
            encounter_ids = _add_encounters(reader, campaign)
            insert_rows(Simulation, _iter_simulations(reader, encounter_ids))
            with transaction.atomic():
                publish_campaign(campaign)
                for armoury in staged_armouries:
                    publish_armoury(armoury)
    except IntegrityError as error:
        raise DamagedFileError(
            "a unique constraint is violated, such as by a duplicate key or two running encounters"
        ) from error
    return campaign


def _build_campaign(reader: CampaignFileReader, owner: Any) -> Campaign:
    record = next(iter_records(reader, "campaign.jsonl", records.CampaignRecord), None)
    if record is None:
        raise DamagedFileError("campaign.jsonl is empty")
    campaign = _build_row(Campaign, asdict(record), owner=owner)
    validation.validate_house_rules(campaign)
    return campaign


def _add_armouries(reader: CampaignFileReader, campaign: Campaign, stack: ExitStack) -> list[Armoury]:
    """Link the file's armouries to `campaign`, lowest precedence first. Return those that are new."""
    numbered = enumerate(iter_records(reader, "armouries.jsonl", records.ArmouryRecord), start=1)
    staged = []
    armoury_id_by_uid: dict[str, int] = {}
    for precedence, (number, record) in enumerate(sorted(numbered, key=lambda pair: pair[1].precedence), 1):
        if record.system != campaign.system_key:
            raise DamagedFileError(f"the armoury “{record.name}” is for another rule system")
        values = {"name": record.name, "system": record.system}
        items = list(iter_records(reader, f"armouries/{number}.jsonl", records.ItemRecord))
        # An equal armoury is reused, unless it is older than one that it overrides: the owner's next
        # campaign would rank those two the other way round.
        overridden_id = max((armoury_id_by_uid.get(item.uid, 0) for item in items), default=0)
        same_name = Armoury.objects.visible_to(campaign.owner).filter(pk__gt=overridden_id, **values)
        candidates = same_name.exclude(campaigns=campaign).order_by("pk")
        armoury = next((candidate for candidate in candidates if _has_same_items(candidate, items)), None)
        if armoury is None:
            armoury = stack.enter_context(stage_armoury(_build_row(Armoury, values, owner=campaign.owner)))
            staged.append(armoury)
        campaign.armoury_links.create(armoury=armoury, precedence=precedence)
        if armoury in staged:
            insert_items(
                (validation.build_validated_item(armoury, item) for item in items),
                lambda _: send_heartbeat(campaign),
            )
        armoury_id_by_uid |= {item.uid: armoury.pk for item in items}
    return staged


def _has_same_items(armoury: Armoury, items: list[records.ItemRecord]) -> bool:
    if armoury.items.count() != len(items):
        return False
    stored_items = {item.uid: build_record(item, records.ItemRecord) for item in armoury.items.iterator()}
    return stored_items == {item.uid: item for item in items}


def _iter_characters(reader: CampaignFileReader, campaign: Campaign) -> Iterator[Character]:
    for record in iter_records(reader, "characters.jsonl", records.CharacterRecord):
        character = _build_row(Character, asdict(record), campaign=campaign)
        validation.validate_character(character)
        yield character


def _iter_maps(reader: CampaignFileReader, campaign: Campaign) -> Iterator[BattleMap]:
    for record in iter_records(reader, "maps.jsonl", records.MapRecord):
        battle_map = _build_row(BattleMap, asdict(record), campaign=campaign)
        validation.validate_battle_map(battle_map)
        yield battle_map


def _add_images(reader: CampaignFileReader, campaign: Campaign) -> None:
    for record in iter_records(reader, "images.jsonl", records.ImageRecord):
        image = MapImage(campaign=campaign, key=record.key)
        image.full, image.small = generate_file_name(image, ""), generate_file_name(image, "")
        image.save()  # before its files, so that a purge finds every file that was written
        for size in records.IMAGE_SIZES:
            name = get_member_name(reader, f"images/{record.key}-{size}.webp")
            content, file = reader.read_member(name), getattr(image, size)
            if not validation.is_valid_image(content):
                raise DamagedFileError(f"{name} is not a WebP image of at most {FULL_SIDE} pixels per side")
            file.name = file.storage.save(file.name, ContentFile(content))
        image.save()  # A storage backend may choose other names.


def _add_encounters(reader: CampaignFileReader, campaign: Campaign) -> dict[int, int]:
    """Return the id of each encounter by its line number."""
    encounter_ids = {}
    for number, record in enumerate(iter_records(reader, "encounters.jsonl", records.EncounterRecord), 1):
        encounter = _build_row(Encounter, asdict(record), campaign=campaign)
        validation.validate_encounter(encounter)
        encounter.save_base(raw=True, force_insert=True)  # Raw, so that `created_at` is kept.
        log_records = iter_records(reader, f"logs/{number}.jsonl", records.LogEntryRecord)
        entries = (LogEntry(encounter_id=encounter.pk, **asdict(entry)) for entry in log_records)
        insert_rows(LogEntry, validation.iter_validated_entries(encounter, entries))
        encounter_ids[number] = encounter.pk
    return encounter_ids


def _iter_simulations(reader: CampaignFileReader, encounter_ids: dict[int, int]) -> Iterator[Simulation]:
    for record in iter_records(reader, "simulations.jsonl", records.SimulationRecord):
        values = asdict(record) | {
            "status": Simulation.Status.DONE,
            "completed_run_count": record.total_run_count,
        }
        del values["encounter_number"]
        if (encounter_id := encounter_ids.get(record.encounter_number)) is None:
            raise DamagedFileError(
                f"a simulation belongs to encounter {record.encounter_number}, which is missing"
            )
        simulation = _build_row(Simulation, values, encounter=Encounter.objects.get(pk=encounter_id))
        validation.validate_simulation(simulation)
        yield simulation


def _build_row[ModelT: Model](model: type[ModelT], values: dict[str, Any], **relations: Model) -> ModelT:
    row = model(**values, **relations)
    excluded = [
        field.name for field in model._meta.fields if field.name not in values or isinstance(field, JSONField)
    ]
    try:
        row.clean_fields(exclude=excluded)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise DamagedFileError(f"{model._meta.verbose_name} field {field}: {messages[0]}") from error
    return row
