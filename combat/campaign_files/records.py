"""The exported fields of each model, under the same names. Ids, owners, tokens and seats are omitted."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import Model
from msgspec import Meta, Struct

from armoury.statlines import Kind
from combat.encounters.models import MAX_IDEMPOTENCY_KEY_LENGTH, LogEntry

Document = dict[str, Any]  # `validation` checks each against the struct of the campaign's rule system
Timestamp = Annotated[datetime, Meta(tz=True)]
Key = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+\Z")]
Count = Annotated[int, Meta(ge=0, le=1_000_000_000)]

IMAGE_SIZES = ("full", "small")


class Record(Struct, forbid_unknown_fields=True):
    pass


def build_record[RecordT: Record](row: Model, record_type: type[RecordT], **values: object) -> RecordT:
    """`values` supplies the fields that `row` lacks."""
    names = (name for name in record_type.__struct_fields__ if name not in values)
    return record_type(**{name: getattr(row, name) for name in names}, **values)


class CampaignRecord(Record):
    name: str
    system_key: str
    house_rules_data: Document
    notes: str
    player_access: str
    players_type_dice: bool
    players_see_best_option: bool
    created_at: Timestamp


class ArmouryRecord(Record):
    name: str
    system: str
    precedence: Count  # of `CampaignArmoury`


class ItemRecord(Record):
    uid: Annotated[str, Meta(min_length=1, max_length=32)]
    kind: Kind
    data: Document
    retired: bool


class CharacterRecord(Record):
    key: Annotated[Key, Meta(max_length=16)]
    name: str
    role: str
    is_template: bool
    is_spawned: bool
    archived: bool
    sheet_data: Document
    deleted_at: Timestamp | None


class ImageRecord(Record):
    key: Annotated[Key, Meta(max_length=16)]


class MapRecord(Record):
    name: str
    board_data: Document
    undo_stack: list[Document]


class EncounterRecord(Record):
    name: str
    notes: str
    status: Literal["preparing", "running", "closed"]
    state: Document
    pending_rolls: Document
    redo_stack: list[Count]
    version: Count
    created_at: Timestamp
    started_at: Timestamp | None
    deleted_at: Timestamp | None


class LogEntryRecord(Record):
    """Repeats its model's constraints, because `clean_fields` is too slow for a long log."""

    number: Count
    public_id: Annotated[Key, Meta(max_length=16)]
    idempotency_key: Annotated[str, Meta(min_length=1, max_length=MAX_IDEMPOTENCY_KEY_LENGTH)]
    kind: LogEntry.Kind
    round: Count
    by_player: bool
    public: bool
    undone: bool
    target_number: Count | None
    command: Document
    events: list[Document]
    participants: Document
    before: Document
    after: Document
    created_at: Timestamp


class SimulationRecord(Record):
    """A finished simulation."""

    encounter_number: Count  # its encounter's line in encounters.jsonl
    version: Count
    runs: Count
    seed: Count
    varied_enemy_id: str
    total_run_count: Count
    report_data: Document
