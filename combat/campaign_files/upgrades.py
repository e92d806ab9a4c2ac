"""Reads records from a file of any supported format. Format 1 is upgraded here, as raw dicts."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from combat.campaign_files.container import FORMAT, CampaignFileReader, DamagedFileError
from combat.campaign_files.format_1 import upgrade_record
from combat.campaign_files.records import Document, Record

MODEL_LABELS = {
    "campaign.jsonl": "campaigns.Campaign",
    "armouries/": "armoury.Item",
    "characters.jsonl": "characters.Character",
    "maps.jsonl": "maps.BattleMap",
    "encounters.jsonl": "encounters.Encounter",
    "logs/": "encounters.LogEntry",
}
STARTER_NAME = re.compile(r"Starter armoury: [^()]*")
COPY_SUFFIX = re.compile(r" \(copy(?: (\d{1,5}))?\)")


def iter_records[RecordT: Record](
    reader: CampaignFileReader, name: str, record_type: type[RecordT]
) -> Iterator[RecordT]:
    if reader.manifest.format == FORMAT:
        yield from reader.iter_lines(name, record_type)
        return
    for number, document in enumerate(upgrade_format_1(reader, name), start=1):
        try:
            yield msgspec.convert(document, record_type)
        except msgspec.ValidationError as error:
            raise DamagedFileError(f"{name}, line {number}: {error}") from error


def get_member_name(reader: CampaignFileReader, name: str) -> str:
    """Return the name that format 2's member `name` has in `source`."""
    return name if reader.manifest.format == FORMAT else re.sub("^images", "pictures", name)


def upgrade_format_1(reader: CampaignFileReader, name: str) -> Iterator[Document]:
    """Yield the records of member `name` in format 2."""
    if name == "simulations.jsonl":
        return
    documents = reader.iter_lines(get_member_name(reader, name), Document)
    if name == "armouries.jsonl":
        documents = _add_precedence(reader, list(documents))
    model_label = MODEL_LABELS.get(re.sub(r"/.*", "/", name))
    for number, document in enumerate(documents, start=1):
        try:
            yield upgrade_record(model_label, document) if model_label else document
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise DamagedFileError(f"{name}, line {number}: not a format 1 record ({error!r})") from error


def _add_precedence(reader: CampaignFileReader, armouries: list[Document]) -> Iterator[Document]:
    """Format 1 lists armouries by name, so infer which is a copy of which.

    In order of weight: a starter armoury is an original; "X (copy 2)" follows "X (copy)", which follows "X";
    the armoury whose profiles the characters carry took precedence; a copy retires more than its original.
    """
    issued = {
        _encode_item(item.get("source"), item.get("profile"))
        for character in reader.iter_lines("characters.jsonl", Document)
        for item in _iter_sheet_items(character.get("sheet_data"))
    }

    def get_sort_key(index: int) -> tuple[bool, list[int], int, int]:
        name = str(armouries[index].get("name"))
        issued_count = retired_count = 0
        for item in reader.iter_lines(f"armouries/{index + 1}.jsonl", Document):
            if isinstance(data := item.get("data"), dict):
                issued_count += _encode_item(item.get("uid"), data.get("profile")) in issued
            retired_count += item.get("retired") is True
        copy_numbers = [int(number or 1) for number in COPY_SUFFIX.findall(name)]
        return not STARTER_NAME.fullmatch(name), copy_numbers, issued_count, retired_count

    for precedence, index in enumerate(sorted(range(len(armouries)), key=get_sort_key), start=1):
        armouries[index]["precedence"] = precedence
    return iter(armouries)


def _iter_sheet_items(sheet: Any) -> Iterator[Document]:
    for field in ("weapons", "armour", "gear"):
        if isinstance(sheet, dict) and isinstance(items := sheet.get(field), list):
            yield from (item for item in items if isinstance(item, dict))


def _encode_item(uid: object, profile: object) -> bytes:
    return msgspec.json.encode([uid, profile], order="sorted")
