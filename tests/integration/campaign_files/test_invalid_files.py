import random
from io import BytesIO
from zipfile import ZIP_BZIP2

import pytest
from django.apps import apps

from combat.campaign_files import container
from combat.campaign_files.importing import import_campaign
from combat.exceptions import UserError
from tests.support.campaign_files import (
    decode_records,
    export_to_file,
    read_members,
    replace_value,
    zip_members,
    zip_with_valid_digests,
)
from tests.support.full_campaign import build_webp_bytes

RUNNING_INDEX, RUNNING_LOG = -1, "logs/4.jsonl"


@pytest.fixture
def members(encounter):
    return read_members(export_to_file(encounter.campaign))


@pytest.fixture
def get_import_error(stranger, media_root, django_capture_on_commit_callbacks):
    """Return a function that asserts that an import fails without side effects, and returns the error."""

    def get_stored_data():
        return [model._base_manager.count() for model in apps.get_models()], sorted(media_root.rglob("*.*"))

    def get_import_error(file):
        before = get_stored_data()
        with django_capture_on_commit_callbacks(execute=True), pytest.raises(UserError) as error:
            import_campaign(file, stranger)
        assert get_stored_data() == before
        return str(error.value)

    return get_import_error


def test_other_files_are_rejected(members, get_import_error):
    content = zip_members(members).getvalue()
    assert "not a campaign file" in get_import_error(BytesIO(b"Name,Damage\n"))
    assert "truncated" in get_import_error(BytesIO(content[: len(content) // 2]))
    assert "not a campaign file" in get_import_error(zip_members({"backup.json": "{}"}))
    assert "not a campaign file" in get_import_error(zip_with_valid_digests(members, kind="Something else"))
    assert "unsupported compression method" in get_import_error(zip_members(members, ZIP_BZIP2))


def test_a_newer_file_says_to_upgrade(members, get_import_error):
    assert "format 3, from a newer Gunfight" in get_import_error(
        zip_with_valid_digests(members, format=3, sha256="changed too")
    )


def test_a_flipped_byte_is_rejected_or_harmless(members, stranger):
    content, rng, rejected_count = zip_members(members).getvalue(), random.Random(1), 0
    for index in [*rng.sample(range(len(content)), 40), *range(len(content) - 100, len(content), 3)]:
        damaged = bytearray(content)
        damaged[index] ^= 0xFF
        try:
            copy = import_campaign(BytesIO(damaged), stranger)
        except UserError:
            rejected_count += 1
        else:
            assert read_members(export_to_file(copy)) == members
    assert rejected_count > 40


def test_an_edited_file_is_rejected(members, get_import_error):
    edited = replace_value(members, "campaign.jsonl", (0, "name"), "Mine now")
    assert "campaign.jsonl does not match its SHA-256 digest" in get_import_error(zip_members(edited))
    assert "../../evil.py is not listed" in get_import_error(zip_members(members | {"../../evil.py": b""}))
    del members[RUNNING_LOG]
    assert "logs/4.jsonl is missing" in get_import_error(zip_members(members))
    assert "logs/4.jsonl is missing" in get_import_error(zip_with_valid_digests(members))


def test_an_oversized_file_is_rejected(members, get_import_error, monkeypatch):
    monkeypatch.setattr(container, "MAX_UNPACKED_BYTES", 3 * 2**20)
    monkeypatch.setattr(container, "MAX_RECORD_BYTES", 2**20)
    assert "at most 3 MB" in get_import_error(
        zip_with_valid_digests(members | {"maps.jsonl": b" " * 4 * 2**20})
    )
    assert "maps.jsonl exceeds 1 MB" in get_import_error(
        zip_with_valid_digests(members | {"maps.jsonl": b" " * 2 * 2**20})
    )


def test_invalid_images_are_rejected(members, get_import_error):
    name = next(name for name in members if name.endswith("-small.webp"))
    for content in (b"<svg onload='alert(1)'/>", build_webp_bytes()[:-20], build_webp_bytes(4097)):
        assert "is not a WebP image" in get_import_error(zip_with_valid_digests(members | {name: content}))


def test_invalid_documents_are_rejected_with_their_location(members, get_import_error):
    combatant_id = decode_records(members, "encounters.jsonl")[RUNNING_INDEX]["state"]["turn_order"][0]
    hero_index = [record["name"] for record in decode_records(members, "characters.jsonl")].index("Mara Voss")
    weapon = (hero_index, "sheet_data", "weapons", 0)
    cases = [
        ("campaign.jsonl", (0, "system_key"), "d20", "campaign field system_key"),
        ("campaign.jsonl", (0, "name"), "x" * 61, "at most 60 characters"),
        ("campaign.jsonl", (0, "notes"), "a\0b", "null character"),
        ("campaign.jsonl", (0, "owner_id"), 1, "unknown field `owner_id`"),
        ("campaign.jsonl", (0, "house_rules_data", "draw_cost"), 99, "the house rules"),
        ("images.jsonl", (0, "key"), "../../x", "images.jsonl, line 1"),
        ("armouries.jsonl", (0, "system"), "d6", "another rule system"),
        ("armouries/2.jsonl", (0, "data"), {}, "an item in"),
        ("characters.jsonl", (0, "key"), combatant_id, "unique constraint"),
        ("characters.jsonl", (hero_index, "sheet_data", "max_health"), 0, "the sheet of Mara Voss"),
        (
            "characters.jsonl",
            (hero_index, "sheet_data", "held_weapon_ids"),
            ["i99"],
            "refers to a missing weapon",
        ),
        (
            "characters.jsonl",
            (*weapon, "profile", "modes", "full"),
            {"minimum": 1, "maximum": 10**9},
            "the sheet of",
        ),
        ("maps.jsonl", (-1, "undo_stack", 0, "width"), -1, "the map “Warehouse”"),
        ("encounters.jsonl", (RUNNING_INDEX, "status"), "preparing", "but state.status is 'running'"),
        ("encounters.jsonl", (RUNNING_INDEX, "version"), 3, "but version is 3"),
        ("encounters.jsonl", (RUNNING_INDEX, "redo_stack"), [1], "entry that is not undone"),
        (
            "encounters.jsonl",
            (RUNNING_INDEX, "pending_rolls", "", "request", "count"),
            10**9,
            "dice count and sides",
        ),
        (
            "encounters.jsonl",
            (RUNNING_INDEX, "state", "combatants", combatant_id, "cover"),
            "a duvet",
            "unknown cover",
        ),
        ("encounters.jsonl", (0, "state", "turn_order"), ["nobody"], "refers to a missing combatant"),
        (RUNNING_LOG, (2, "after", "board", "image_key"), "../secret_key", "entry 3"),
        (RUNNING_LOG, (2, "events"), [], "entry 3 in the log of “The warehouse”"),
        (RUNNING_LOG, (2, "before", "board"), 7, "entry 3"),
        (RUNNING_LOG, (2, "command", "do"), "format_disk", "entry 3"),
    ]
    for name, path, value, expected_message in cases:
        assert expected_message in get_import_error(
            zip_with_valid_digests(replace_value(members, name, path, value))
        ), (
            name,
            path,
        )
