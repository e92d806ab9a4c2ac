"""Starts, reads and cancels simulation jobs. One thread per job records its progress and result."""

import logging
import threading
import time
from contextlib import closing, suppress

import msgspec
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from combat.analysis.report import Variants, build_variants, run_simulation
from combat.campaigns.locks import lock_campaign
from combat.encounters.models import Encounter
from combat.encounters.repository import load_state
from combat.exceptions import UserError
from combat.simulation_jobs.models import Simulation

MAX_CONCURRENT_JOBS = 2
TIMEOUT_SECONDS = 300
HEARTBEAT_INTERVAL_SECONDS = 0.4

Status = Simulation.Status
logger = logging.getLogger(__name__)


def start_simulation(encounter: Encounter, runs: int, seed: int, varied_enemy_id: str = "") -> Simulation:
    variants = build_variants(encounter.campaign.system, load_state(encounter), varied_enemy_id)
    job = Simulation(
        encounter=encounter,
        version=encounter.version,
        runs=runs,
        seed=seed,
        varied_enemy_id=varied_enemy_id,
        total_run_count=runs * len(variants),
    )
    with lock_campaign(encounter.campaign_id):
        _release_abandoned_slots()
        if Simulation.objects.busy().filter(encounter__campaign=encounter.campaign_id).exists():
            raise UserError("This campaign already has a simulation running. Wait for it, or cancel it.")
        if previous_job := Simulation.objects.filter(encounter=encounter).first():
            job.report_data = previous_job.report_data  # kept until this job has its own
            previous_job.delete()
        _save_with_free_slot(job)
        transaction.on_commit(
            threading.Thread(target=_JobRunner(job).run, args=[variants], daemon=True).start
        )
    return job


def get_latest_simulation(encounter: Encounter) -> Simulation | None:
    jobs = Simulation.objects.filter(encounter=encounter)
    if jobs.abandoned().exists():
        with lock_campaign(encounter.campaign_id):
            _release_abandoned_slots()
    return jobs.first()


def cancel_simulation(encounter: Encounter) -> None:
    with lock_campaign(encounter.campaign_id):
        Simulation.objects.filter(encounter=encounter, status=Status.RUNNING).update(status=Status.CANCELLED)


class _JobAbortedError(Exception):
    """The job was cancelled or exceeded TIMEOUT_SECONDS."""


class _JobRunner:
    def __init__(self, job: Simulation) -> None:
        self.job = job
        self.queryset = Simulation.objects.filter(pk=job.pk)
        self.started_at = self.heartbeat_at = time.monotonic()

    def run(self, variants: Variants) -> None:
        job = self.job
        updates: dict[str, object]
        try:
            report = run_simulation(
                job.encounter.campaign.system, variants, job.runs, job.seed, on_progress=self._record_progress
            )
            updates = {"status": Status.DONE, "report_data": msgspec.to_builtins(report)}
        except _JobAbortedError:
            updates = {"status": Status.TOO_SLOW}  # a cancelled job keeps its status
        except InterruptedError:
            updates = {"status": Status.INTERRUPTED}
        except Exception:
            logger.exception("Simulation %s of encounter %s failed.", job.pk, job.encounter_id)
            updates = {"status": Status.FAILED}
        with closing(connection), lock_campaign(job.encounter.campaign_id):
            self.queryset.filter(status=Status.RUNNING).update(**updates)
            self.queryset.update(slot=None)

    def _record_progress(self, completed_count: int) -> None:
        if time.monotonic() - self.heartbeat_at < HEARTBEAT_INTERVAL_SECONDS:
            return
        self.heartbeat_at = time.monotonic()
        with lock_campaign(self.job.encounter.campaign_id):
            is_running = self.queryset.filter(status=Status.RUNNING).update(
                completed_run_count=completed_count, heartbeat_at=timezone.now()
            )
        if not is_running or self.heartbeat_at - self.started_at > TIMEOUT_SECONDS:
            raise _JobAbortedError


def _save_with_free_slot(job: Simulation) -> None:
    for slot in range(MAX_CONCURRENT_JOBS):
        job.slot = slot
        with suppress(IntegrityError), transaction.atomic():
            job.save()
            return
    raise UserError(
        f"This server runs {MAX_CONCURRENT_JOBS} simulations at once, and is busy. Try again in a moment."
    )


def _release_abandoned_slots() -> None:
    abandoned = Simulation.objects.abandoned()
    abandoned.filter(status=Status.RUNNING).update(status=Status.INTERRUPTED)
    abandoned.update(slot=None)
