import random
from contextlib import suppress

import pytest
from django.apps import apps

from armoury.models import Armoury, Item
from combat.campaign_files import exporting, records
from combat.campaign_files.importing import import_campaign
from combat.campaigns.permissions import Viewer
from combat.characters import seat_assignment
from combat.encounters.repository import load_state
from combat.encounters.writer import lock_encounter
from combat.exceptions import UserError
from combat.rules import engine
from combat.rules.commands.prompts import AnswerPrompt
from combat.rules.dice import RandomDiceSource
from combat.rules.form_schema import FormBuilder
from combat.services.demos import create_demo
from combat.web.presenters.log import build_entry_view
from tests.support.campaign_files import export_to_file, read_members
from tests.support.full_campaign import build_webp_bytes, create_full_campaign

# For each model: its record, and the fields that a file leaves out on purpose.
STORED = {
    "Campaign": (
        records.CampaignRecord,
        "owner join_token screen_token co_gm_token deleted_at import_heartbeat_at",
    ),
    "Character": (records.CharacterRecord, "campaign seat"),
    "Encounter": (records.EncounterRecord, "campaign"),
    "Entry": (records.LogEntryRecord, "encounter"),
    "BattleMap": (records.MapRecord, "campaign"),
    "Picture": (records.ImageRecord, "campaign full small"),
    "Armoury": (records.ArmouryRecord, "owner starter hidden_at revision"),
    "CampaignArmoury": (records.Record, "campaign armoury precedence"),  # in ArmouryRecord
    "Simulation": (records.SimulationRecord, "encounter status slot fights_done heard_at"),
    "Item": (records.ItemRecord, f"armoury changeset_id replaced_id {' '.join(Item.PROFILE_FIELDS)}"),
}
DERIVED_FIELDS = {"Armoury": {"precedence"}, "Simulation": {"encounter_number"}}
NOT_PART_OF_A_CAMPAIGN = {
    "Seat",
    "SeatRequest",
    "IdempotencyRecord",
    "RequestProgress",
    "Changeset",
    "Upload",
    "UploadChunk",
    "LoadedStarterItem",
}


def test_every_stored_field_is_exported_or_left_out_on_purpose():
    for model in apps.get_models():
        if (
            model.__module__.startswith(("combat", "armoury"))
            and model.__name__ not in NOT_PART_OF_A_CAMPAIGN
        ):
            record, left_out = STORED[model.__name__]
            derived = DERIVED_FIELDS.get(model.__name__, set())
            fields = {field.name for field in model._meta.fields}
            assert fields == {"id", *record.__struct_fields__, *left_out.split()} - derived


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_a_copy_exports_the_same_file(gm, stranger, system):
    original = create_full_campaign(gm, system).campaign
    copy = import_campaign(export_to_file(original), stranger)
    assert copy.owner == stranger
    assert read_members(export_to_file(copy)) == read_members(export_to_file(original))
    assert copy.images.get().full.read() == build_webp_bytes()
    assert copy.images.get().full.name != original.images.get().full.name


def test_the_fight_carries_on_in_the_copy(fight, stranger):
    copy = import_campaign(export_to_file(fight.campaign), stranger)
    twin = copy.encounters.running().get()
    assert load_state(twin) == load_state(fight)
    with lock_encounter(twin.pk, Viewer(copy, "gm")) as writer:
        assert build_entry_view(writer.supply_dice("", "4"), is_gm=True).lines[0].rolls[0].faces == [4]

    twin = import_campaign(export_to_file(fight.campaign), stranger).encounters.running().get()
    with lock_encounter(twin.pk, Viewer(twin.campaign, "gm")) as writer:
        writer.redo()
        assert not twin.entries.filter(undone=True).exists()
        for _ in range(3):
            writer.undo()
        assert writer.state.board is None
    assert load_state(fight).board is not None


def test_links_seats_and_co_gms_stay_behind(fight, stranger):
    campaign = fight.campaign
    campaign.co_gms.add(stranger)
    seat_assignment.claim_character(
        campaign, "a-seat-token", seat_assignment.get_unseated_characters(campaign)[0].key
    )
    content = b"".join(read_members(export_to_file(campaign)).values()).decode(errors="ignore")
    for secret in (campaign.join_token, campaign.screen_token, campaign.co_gm_token, "a-seat-token"):
        assert secret not in content
    copy = import_campaign(export_to_file(campaign), campaign.owner)
    assert (copy.seats.count(), copy.co_gms.count()) == (0, 0)
    assert copy.join_token != campaign.join_token


def test_an_armoury_is_copied_unless_the_owner_can_use_its_equal(fight, stranger):
    site, private = (fight.campaign.armouries.get(owner=owner) for owner in (None, fight.campaign.owner))
    file = export_to_file(fight.campaign)
    first, second = import_campaign(file, stranger), import_campaign(file, stranger)
    copy = Armoury.objects.get(owner=stranger)
    assert set(first.armouries.all()) == set(second.armouries.all()) == {site, copy}
    assert list(copy.items.values(*Item.PROFILE_FIELDS)) == list(private.items.values(*Item.PROFILE_FIELDS))

    site.items.filter(kind="gear").delete()
    assert site not in import_campaign(file, stranger).armouries.all()


def test_a_file_holds_one_moment_though_play_carries_on(fight, monkeypatch):
    before, add_armouries = read_members(export_to_file(fight.campaign)), exporting._add_armouries

    def redo_meanwhile(*args):
        with lock_encounter(fight.pk, Viewer(fight.campaign, "gm")) as writer:
            writer.redo()
        add_armouries(*args)

    monkeypatch.setattr(exporting, "_add_armouries", redo_meanwhile)
    assert read_members(export_to_file(fight.campaign)) == before


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_whatever_play_leaves_behind_is_accepted(gm, system, monkeypatch):
    chance, fight = random.Random(1), create_demo(gm, system)
    monkeypatch.setattr("combat.encounters.writer.server_dice", RandomDiceSource(chance))
    for step in range(1, 151):
        with suppress(UserError), lock_encounter(fight.pk, Viewer(fight.campaign, "gm")) as writer:
            do_anything(writer, chance)
        if step % 30 == 0:
            file = export_to_file(fight.campaign)
            assert read_members(export_to_file(import_campaign(file, gm))) == read_members(file)
    assert fight.entries.logged().count() > 50


def do_anything(writer, chance):
    system, scene = writer.encounter.campaign.system, writer.state
    if writer.encounter.pending_rolls:
        return writer.supply_dice(next(iter(writer.encounter.pending_rolls)), None)
    if prompts := scene.list_open_prompts():
        return writer.execute(
            AnswerPrompt(actor=prompts[0].combatant_id, choice=chance.choice(prompts[0].choices).key)
        )
    if not scene.active_combatant or chance.random() < 0.1:
        return writer.undo()
    if chance.random() < 0.15:
        option = engine.build_option(
            chance.choice(system.gm_commands), scene, chance.choice(scene.list_combatants()), FormBuilder()
        )
    else:
        option = chance.choice(
            [each for each in engine.list_options(system, scene, scene.active_combatant) if not each.error]
        )
    return option and writer.execute(option.command, use_manual_dice=chance.random() < 0.3)
