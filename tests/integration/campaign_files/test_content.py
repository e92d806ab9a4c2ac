"""An imported campaign behaves as the exported one did."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from armoury.models import Armoury
from combat.analysis.report import build_variants, run_simulation
from combat.campaign_files import container
from combat.campaign_files.importing import import_campaign
from combat.characters.available_items import get_available_items
from combat.encounters.repository import load_state
from combat.rules.board import MAX_POINTS
from combat.simulation_jobs.models import Simulation
from tests.support.campaign_files import (
    decode_records,
    export_to_file,
    read_members,
    replace_value,
    zip_with_valid_digests,
)
from tests.support.stored_formats.make import DIRECTORY

FORMAT_1_FILE = DIRECTORY / "format-1" / "d100.gunfight"


def get_available_profiles(campaign):
    return {item.uid: item.profile for item in get_available_items(campaign)}


def build_format_1_file(copy_names):
    """Return the format 1 fixture with one copy of its armoury per name, each listed before the original."""
    members = read_members(FORMAT_1_FILE)
    original, copy = decode_records(members, "armouries.jsonl")
    armouries = [*(copy | {"name": name} for name in copy_names), original]
    item_lists = [members["armouries/2.jsonl"]] * len(copy_names) + [members["armouries/1.jsonl"]]
    members["armouries.jsonl"] = "\n".join(map(json.dumps, armouries)).encode()
    members |= {f"armouries/{number}.jsonl": items for number, items in enumerate(item_lists, start=1)}
    return zip_with_valid_digests(members)


@pytest.fixture
def campaign(encounter):
    """Its copy of the site armoury sorts first by name, changes one weapon and retires the gear."""
    copy = encounter.campaign.armouries.get(owner=encounter.campaign.owner)
    Armoury.objects.filter(pk=copy.pk).update(name="Alpha")
    weapon = copy.items.filter(kind="weapon").first()
    weapon.profile = replace(weapon.profile, notes="Modified")
    weapon.save()
    return encounter.campaign


def test_precedence_survives_import(campaign, stranger):
    expected = get_available_profiles(campaign)
    assert [profile.notes for profile in expected.values()].count("Modified") == 1
    assert not get_available_items(campaign).filter(kind="gear").exists()
    file = export_to_file(campaign)
    assert get_available_profiles(import_campaign(file, stranger)) == expected
    Armoury.objects.filter(owner=None).update(name="Renamed by a curator")
    assert get_available_profiles(import_campaign(file, stranger)) == expected


def test_a_format_1_copy_overrides_its_original(stranger):
    imported = import_campaign(build_format_1_file(["Alpha"]), stranger)
    assert imported.armouries.get(name__startswith="Starter").items.in_use().filter(kind="gear").exists()
    assert not get_available_items(imported).filter(kind="gear").exists()


def test_format_1_precedence_follows_copy_numbers(stranger):
    imported = import_campaign(build_format_1_file(["Alpha", "Alpha (copy 2)", "Alpha (copy)"]), stranger)
    names = [link.armoury.name for link in imported.armoury_links.order_by("precedence")]
    assert names[1:] == ["Alpha", "Alpha (copy)", "Alpha (copy 2)"]


def test_an_original_added_after_its_copy_does_not_override_it(campaign):
    expected, original = get_available_profiles(campaign), campaign.armouries.get(owner=None)
    campaign.armouries.remove(original)
    campaign.armouries.add(original)
    assert get_available_profiles(campaign) == expected


def test_stored_precedence_overrules_row_ids(campaign, stranger):
    campaign.armoury_links.filter(armoury__owner=None).update(precedence=9)
    assert get_available_items(campaign).filter(kind="gear").exists()
    assert get_available_profiles(
        import_campaign(export_to_file(campaign), stranger)
    ) == get_available_profiles(campaign)


def test_a_simulation_report_is_exported(encounter, stranger, stranger_client):
    planned, system = encounter.campaign.encounters.get(name="Next week"), encounter.campaign.system
    report = run_simulation(system, build_variants(system, load_state(planned), ""), 2, 1)
    Simulation.objects.create(
        encounter=planned, version=planned.version, runs=2, seed=1, total_run_count=2, status="done",
        report_data=msgspec.to_builtins(report),
    )  # fmt: skip
    imported = import_campaign(export_to_file(encounter.campaign), stranger).encounters.get(name="Next week")
    assert imported.simulation.report == Simulation.objects.get(encounter=planned).report


@pytest.mark.parametrize(("sizes", "image_count"), [(["small"], 1), (["small", "full"], 0)])
def test_a_missing_image_is_reported(encounter, gm_client, stranger, media_root, sizes, image_count):
    for size in sizes:
        (media_root / getattr(encounter.campaign.images.get(), size).name).unlink()
    assert gm_client.get(f"/campaigns/{encounter.campaign_id}/export/").getvalue().startswith(b"PK")
    assert "damaged on the server: “Warehouse”" in gm_client.get("/campaigns/").text
    assert import_campaign(export_to_file(encounter.campaign), stranger).images.count() == image_count


def test_a_format_1_wall_with_too_many_points_is_split(stranger):
    members = read_members(FORMAT_1_FILE)
    shapes = [{"kind": "wall", "points": [[index / 10, 1, 0] for index in range(MAX_POINTS + 2)]}]
    members = replace_value(members, "maps.jsonl", (-1, "board_data", "shapes"), shapes)
    members = replace_value(members, "encounters.jsonl", (-1, "state", "board", "shapes"), shapes)
    members = replace_value(members, "logs/4.jsonl", (2, "after", "board", "shapes"), shapes)
    imported = import_campaign(zip_with_valid_digests(members), stranger)
    assert [len(shape.points) for shape in imported.maps.get(name="Warehouse").board.shapes] == [200, 3]


def test_a_large_compressible_record_is_readable(encounter, stranger, monkeypatch):
    monkeypatch.setattr(container, "RECORD_ALLOWANCE", 1000)
    monkeypatch.setattr(container, "MAX_RECORD_RATIO", 1)
    battle_map = encounter.campaign.maps.get(name="Warehouse")
    battle_map.undo_stack = [battle_map.board_data] * 2000
    battle_map.save()
    imported = import_campaign(export_to_file(encounter.campaign), stranger)
    assert imported.maps.get(name="Warehouse").undo_stack == battle_map.undo_stack


def test_export_enforces_the_import_size_limit(encounter, gm_client, monkeypatch):
    monkeypatch.setattr(container, "MAX_UNPACKED_BYTES", 1000)
    assert "too large" in gm_client.get(f"/campaigns/{encounter.campaign_id}/export/", follow=True).text
