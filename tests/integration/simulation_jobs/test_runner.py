import multiprocessing
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from combat.analysis.report import MAX_RUNS
from combat.exceptions import UserError
from combat.simulation_jobs import runner
from combat.simulation_jobs.models import Simulation
from tests.support.clients import TIMEOUT_SECONDS
from tests.support.encounters import StoredEncounter

pytestmark = pytest.mark.django_db(transaction=True)

CHARACTER_NAMES = ["Mara Voss", "Big Tam", "Gang boss", "Gunner"]


@pytest.fixture
def stored(gm):
    return StoredEncounter(gm, "d100", CHARACTER_NAMES)


def wait_for_job(encounter):
    deadline = time.monotonic() + 4 * TIMEOUT_SECONDS
    while (job := runner.get_latest_simulation(encounter)).is_busy:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return job


def create_running_job(encounter, slot, **fields):
    """Create the row of a job that another server process is running."""
    return Simulation.objects.create(
        encounter=encounter, slot=slot, version=0, runs=1, seed=1, total_run_count=1, **fields
    )


def test_job_stores_report_without_changing_encounter(stored):
    before, entry_count = stored.state, stored.log_entry_count
    runner.start_simulation(stored.encounter, 20, 1, "gunner")
    job = wait_for_job(stored.encounter)
    assert [result.label for result in job.report.results] == [
        "As it stands",
        "Without Gunner",
        "With another Gunner",
    ]
    assert (stored.state, stored.log_entry_count) == (before, entry_count)


def test_cancel_terminates_workers_and_releases_slot(stored):
    stored.encounter.refresh_from_db()
    runner.start_simulation(stored.encounter, MAX_RUNS, 1, "gunner")
    with pytest.raises(UserError, match="already has a simulation running"):
        runner.start_simulation(stored.encounter, 1, 1)
    runner.cancel_simulation(stored.encounter)
    job = wait_for_job(stored.encounter)
    assert (job.status, job.report, multiprocessing.active_children()) == ("cancelled", None, [])


def test_job_is_aborted_after_timeout(stored, monkeypatch):
    monkeypatch.setattr(runner, "TIMEOUT_SECONDS", 0)
    stored.encounter.refresh_from_db()
    runner.start_simulation(stored.encounter, MAX_RUNS, 1)
    assert wait_for_job(stored.encounter).status == "too slow"


@pytest.mark.parametrize(("stop_method", "status"), [("terminate", "interrupted"), ("kill", "failed")])
def test_job_status_reflects_worker_signal(stored, monkeypatch, stop_method, status):
    monkeypatch.setattr("combat.analysis.workers.MAX_PROCESSES", 1)
    stored.encounter.refresh_from_db()
    runner.start_simulation(stored.encounter, MAX_RUNS, 1)
    while not runner.get_latest_simulation(stored.encounter).completed_run_count:
        assert runner.get_latest_simulation(stored.encounter).is_busy
        time.sleep(0.05)
    [worker] = multiprocessing.active_children()
    getattr(worker, stop_method)()
    assert wait_for_job(stored.encounter).status == status


def test_concurrent_job_count_is_limited(gm, stored):
    for slot in range(runner.MAX_CONCURRENT_JOBS):
        create_running_job(StoredEncounter(gm, "d6", CHARACTER_NAMES).encounter, slot)
    stored.encounter.refresh_from_db()
    with pytest.raises(UserError, match="busy"):
        runner.start_simulation(stored.encounter, 1, 1)


def test_expired_heartbeat_interrupts_job_and_releases_slot(stored):
    create_running_job(stored.encounter, 0, heartbeat_at=timezone.now() - timedelta(minutes=1))
    job = runner.get_latest_simulation(stored.encounter)
    assert (job.status, job.is_busy) == ("interrupted", False)
