import msgspec
import pytest
from django.urls import reverse

from combat.analysis.report import build_variants, run_simulation
from combat.simulation_jobs import runner
from combat.simulation_jobs.models import Simulation
from tests.support.encounters import StoredEncounter

STALE_MESSAGE = "Out of date"


@pytest.fixture
def stored(gm):
    """A prepared encounter with a finished simulation."""
    stored = StoredEncounter(gm, "d100", ["Mara Voss", "Thug"], start=False)
    system = stored.campaign.system
    report = run_simulation(system, build_variants(system, stored.state), 1, 1, processes=1)
    Simulation.objects.create(
        encounter=stored.encounter, version=stored.encounter.version, runs=1, seed=1, total_run_count=1,
        status="done", report_data=msgspec.to_builtins(report),
    )  # fmt: skip
    return stored


def get_page_text(stored, client):
    return client.get(reverse("simulator:page", args=[stored.encounter.pk])).text


def test_report_is_stale_while_an_input_differs(stored, gm_client):
    character = stored.campaign.characters.filter(key="mara")
    sheet_data = character.get().sheet_data
    for changes, is_stale in (({}, False), ({"health": 1}, True), ({"gm_notes": "Owes money"}, False)):
        character.update(sheet_data=sheet_data | changes)
        assert (STALE_MESSAGE in get_page_text(stored, gm_client)) == is_stale
    stored.campaign.house_rules_data = {"turn": {"actions": 2}}
    stored.campaign.save()
    assert STALE_MESSAGE in get_page_text(stored, gm_client)


def test_report_is_kept_while_next_job_runs_and_after_it_is_cancelled(stored, gm_client):
    runner.start_simulation(stored.encounter, 5, 2)  # its thread starts on commit, so never in this test
    text = get_page_text(stored, gm_client)
    assert all(expected in text for expected in ("Playing 5 fights", "Previous results", "with seed 1."))
    runner.cancel_simulation(stored.encounter)
    Simulation.objects.update(slot=None)
    text = get_page_text(stored, gm_client)
    assert all(expected in text for expected in ("You cancelled", "Previous results", "with seed 1."))
