"""A prepared query returns what its queryset returns, and reads the database on every call."""

from datetime import timedelta

import pytest
from django.utils import timezone

from combat.campaigns.prepared_queries import prepare_query
from combat.characters.models import Character
from combat.encounters.models import Encounter
from tests.support.encounters import StoredEncounter


@pytest.fixture
def stored(gm):
    return StoredEncounter(gm, "d100", ["Mara Voss", "Thug"])


def filter_characters(campaign_id, names, is_archived):
    characters = Character.objects.filter(campaign=campaign_id, name__in=names, archived=is_archived)
    return characters.filter(is_template=False).order_by("pk").values_list("name", "sheet_data", "archived")


def filter_encounters(encounter_id, created_after):
    encounters = Encounter.objects.select_related("campaign__owner")
    return encounters.filter(pk=encounter_id, created_at__gt=created_after)


def get_field_values(instance):
    return [getattr(instance, field.attname) for field in instance._meta.concrete_fields]


def test_rows_match_queryset_for_each_list_length_and_variant(stored):
    fetch_rows = prepare_query(filter_characters)
    Character.objects.filter(name="Thug").update(archived=True)
    cases = [([], 0), (["Thug"], 1), (["' OR 1=1 --"], 0), (["Thug", "Thug"], 1), (["Mara Voss", "Thug"], 2)]
    for names, expected_count in cases:
        rows = []
        for is_archived in (False, True):
            actual = fetch_rows(stored.campaign.pk, names, is_archived)
            assert actual == list(filter_characters(stored.campaign.pk, names, is_archived))
            rows += actual
        assert len(rows) == expected_count


def test_instances_and_relations_match_queryset(stored, django_assert_num_queries):
    arguments = stored.encounter.pk, timezone.now() - timedelta(minutes=1)
    expected = filter_encounters(*arguments).get()
    with django_assert_num_queries(1):
        [actual] = prepare_query(filter_encounters)(*arguments)
        assert get_field_values(actual) == get_field_values(expected)
        assert get_field_values(actual.campaign) == get_field_values(expected.campaign)
        assert get_field_values(actual.campaign.owner) == get_field_values(expected.campaign.owner)
    assert prepare_query(filter_encounters)(stored.encounter.pk, timezone.now() + timedelta(minutes=1)) == []


def test_queryset_is_built_once_and_results_are_never_cached(stored):
    calls = []

    @prepare_query
    def fetch_encounters(encounter_id):
        calls.append(encounter_id)
        return Encounter.objects.filter(pk=encounter_id)

    fetch_encounters(stored.encounter.pk)[0].state.clear()
    Encounter.objects.update(name="Renamed")
    [encounter] = fetch_encounters(stored.encounter.pk)
    assert (encounter.name, bool(encounter.state), len(calls)) == ("Renamed", True, 1)
    assert fetch_encounters(stored.encounter.pk + 1) == []


@pytest.mark.parametrize("encounter_id", [2**31, 2**63 - 1, 2**63, 10**40])
def test_out_of_range_id_is_not_found(gm_client, encounter_id):
    assert gm_client.get(f"/table/gm/{encounter_id}/panel/").status_code == 404


def test_expired_session_is_rejected(stored):
    page = stored.open_gm_page()
    url = f"/table/gm/{stored.encounter.pk}/panel/"
    assert page.client.get(url).status_code == 200
    page.client.session.model.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    assert page.client.get(url).status_code == 404
