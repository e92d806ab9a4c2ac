import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from combat.rules.commands.turns import CloseEncounter
from combat.rules.tactics import TARGETING_DESCRIPTION
from combat.simulation_jobs.models import Simulation
from tests.support.encounters import StoredEncounter


@pytest.fixture
def stored(gm):
    return StoredEncounter(gm, "d100", ["Mara Voss", "Thug"])


def run_simulate_command(*args):
    call_command("simulate", *map(str, args), stdout=(output := StringIO()))
    return output.getvalue()


@pytest.mark.parametrize("view", ["page", "progress", "cancel", "sample"])
def test_simulator_views_require_gm(stored, stranger_client, view):
    url = reverse(f"simulator:{view}", args=[stored.encounter.pk])
    for client in (stranger_client, stored.open_player_page("mara").client):
        assert (client.post if view == "cancel" else client.get)(url).status_code in (302, 404)


def test_invalid_input_shows_error_and_creates_no_job(stored, gm_client):
    url = reverse("simulator:page", args=[stored.encounter.pk])
    assert "less than or equal to 10000" in gm_client.post(url, {"runs": 10_001, "seed": 1}).text
    stored.execute(CloseEncounter())
    assert "This encounter is closed" in gm_client.post(url, {"runs": 10, "seed": 1}).text
    assert not Simulation.objects.exists()


def test_command_prints_report_with_tactics_and_house_rules(stored):
    stored.campaign.house_rules_data = {"turn": {"actions": 2}}
    stored.campaign.save()
    report = run_simulate_command(
        stored.encounter.pk, "--runs=20", "--vary=thug", "--sample", "--processes=1"
    )
    for expected in (
        "Party wins",
        "With another Thug",
        "Actions a turn: 2",
        TARGETING_DESCRIPTION,
        "Round 1: Mara Voss",
    ):
        assert expected in report


def test_json_flag_prints_public_keys(stored):
    report = json.loads(
        run_simulate_command(stored.encounter.pk, "--runs=2", "--seed=5", "--json", "--processes=1")
    )
    assert report["seed"] == 5
    assert "least_full_auto" in report["house"]["bursts"]
    assert all("who" in event for _, events in report["sample"] for event in events)


def test_command_lists_encounters_and_rejects_unknown_arguments(stored):
    assert "Test fight (Test campaign)" in run_simulate_command()
    with pytest.raises(CommandError, match="There are: Thug"):
        run_simulate_command(stored.encounter.pk, "--vary=Ogre")
    with pytest.raises(CommandError, match="no encounter 999999"):
        run_simulate_command(999_999)


def test_form_values_are_stored_on_job_and_shown_again(stored, gm_client):
    url, form_data = (
        reverse("simulator:page", args=[stored.encounter.pk]),
        {"runs": 5, "seed": 3, "varied": "thug"},
    )
    assert gm_client.post(url, form_data).status_code == 302
    assert gm_client.get(url).context["form"].initial == form_data
