"""A mutated campaign file is either rejected without side effects, or usable and stable on re-export."""

import json
import random
from itertools import islice

import pytest
from django.apps import apps
from django.db import transaction
from django.test import Client
from django.urls import reverse

from combat.campaign_files.importing import import_campaign
from combat.encounters.repository import load_state
from combat.exceptions import UserError
from tests.support.campaign_files import (
    decode_records,
    export_to_file,
    read_members,
    replace_value,
    zip_with_valid_digests,
)
from tests.support.full_campaign import create_full_campaign
from tests.support.stored_formats.make import DIRECTORY

MUTATION_COUNT = 8  # increase it for a thorough search
BOUNDARY_VALUES = {
    bool: [True, False],
    int: [-1, 0, 10**9, 10**30],
    float: [-1, 0, 1e-300, 1e300],
    str: ["", "nobody", "a/b", "é" * 3000],
    list: [[], [""], [0], [[]]],
    dict: [{}, {"nobody": {}}, None],
    type(None): [0, "", [], {}],
}


def iter_nodes(value, path=()):
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key), child
            yield from iter_nodes(child, (*path, key))


def is_field_name(key):
    is_character_key = len(str(key)) == 10 and set(str(key)) <= set("0123456789abcdef")
    return str(key).isidentifier() and not is_character_key


def iter_mutations(members, generator):
    """Yield (member name, path, value). Every field is equally likely, however often it occurs."""
    nodes_by_field = {}
    for name in sorted(name for name in members if name.endswith(".jsonl")):
        for path, value in iter_nodes(decode_records(members, name)):
            field = (name.partition("/")[0], *filter(is_field_name, path))
            nodes_by_field.setdefault(field, []).append((name, path, value))
    for field in generator.sample(sorted(nodes_by_field), len(nodes_by_field)):
        name, path, value = generator.choice(nodes_by_field[field])
        yield (
            name,
            path,
            generator.choice([other for other in BOUNDARY_VALUES[type(value)] if other != value]),
        )


def snapshot_storage(media_directory):
    row_counts = {model: model._base_manager.count() for model in apps.get_models()}
    return row_counts, set(media_directory.rglob("*.webp"))


def export_content(campaign):
    members = read_members(export_to_file(campaign))
    del members["manifest.json"]
    return {
        name: decode_records(members, name) if name.endswith(".jsonl") else members[name] for name in members
    }


def exercise_pages(campaign, gm_client):
    """The test client raises any exception of a view, so commands may be rejected but must not crash."""
    player_client = Client()
    for character in campaign.characters.party():
        player_client.post(reverse("seats:join", args=[campaign.join_token]), {"character": character.key})
    assert player_client.get(reverse("play:phone", args=[campaign.pk])).status_code == 200
    encounters = campaign.encounters.not_deleted()
    for instance in [campaign, *campaign.characters.party(), *campaign.maps.all(), *encounters]:
        assert gm_client.get(instance.get_absolute_url(), follow=True).status_code == 200
    assert gm_client.get(reverse("trash:list")).status_code == 200
    for encounter in campaign.encounters.started():
        assert gm_client.get(reverse("reports:summary", args=["gm", encounter.pk])).status_code == 200
        url = reverse("play:act", args=["gm", encounter.pk])
        if actor := load_state(encounter).active_combatant:
            for tag in ("roll_for_me", campaign.system.actions[0].get_tag(), "end_turn"):
                gm_client.post(url, {"do": tag} if tag == "roll_for_me" else {"do": tag, "actor": actor.id})
        for tag in ("undo", "undo", "undo", "undo", "undo", "redo"):
            gm_client.post(url, {"do": tag})
        assert gm_client.get(encounter.get_absolute_url(), follow=True).status_code == 200
        gm_client.post(reverse("trash:delete_encounter", args=[encounter.pk]))


@pytest.mark.parametrize("file_format", [1, 2])
@pytest.mark.parametrize("system", ["d100", "d6"])
def test_mutated_file_is_rejected_cleanly_or_round_trips(
    gm, gm_client, settings, django_capture_on_commit_callbacks, system, file_format
):
    if file_format == 1:
        members = read_members(DIRECTORY / "format-1" / f"{system}.gunfight")
    else:
        members = read_members(export_to_file(create_full_campaign(gm, system).campaign))
    outcomes = set()
    for name, path, value in islice(iter_mutations(members, random.Random(1)), MUTATION_COUNT):
        print(name, path, json.dumps(value)[:40])
        file = zip_with_valid_digests(replace_value(members, name, path, value))
        with transaction.atomic():
            before, campaign = snapshot_storage(settings.MEDIA_ROOT), None
            with django_capture_on_commit_callbacks(execute=True):
                try:
                    campaign = import_campaign(file, gm)
                except UserError as error:
                    print(error)
            if campaign:
                assert export_content(import_campaign(export_to_file(campaign), gm)) == export_content(
                    campaign
                )
                exercise_pages(campaign, gm_client)
            else:
                assert snapshot_storage(settings.MEDIA_ROOT) == before
            outcomes.add(bool(campaign))
            transaction.set_rollback(True)
    assert outcomes == {True, False}
