"""Simulation jobs, stored in the database so that any server process can show or cancel one."""

from datetime import timedelta
from functools import cached_property
from typing import Self

import msgspec
from django.db import models
from django.utils import timezone

from combat.analysis.report import SimulationReport
from combat.encounters.models import Encounter

HEARTBEAT_TIMEOUT = timedelta(seconds=15)


class SimulationQuerySet(models.QuerySet["Simulation"]):
    def busy(self) -> Self:
        return self.exclude(slot=None)

    def abandoned(self) -> Self:
        """Filter to jobs that hold a slot and whose heartbeat is older than HEARTBEAT_TIMEOUT."""
        return self.busy().filter(heartbeat_at__lt=timezone.now() - HEARTBEAT_TIMEOUT)


class Simulation(models.Model):
    """The latest simulation job of an encounter. `report_data` is that of the latest job to finish."""

    class Status(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        CANCELLED = "cancelled", "You cancelled this simulation."
        TOO_SLOW = "too slow", "This simulation ran out of time. Try fewer fights, or fewer combatants."
        INTERRUPTED = "interrupted", "The server stopped during this simulation. Run it again."
        FAILED = "failed", "This simulation failed. The server's log has the cause."

    encounter = models.OneToOneField(Encounter, models.CASCADE, related_name="simulation")
    version = models.PositiveIntegerField(help_text="Of the encounter, when it was simulated.")
    runs = models.PositiveIntegerField()
    seed = models.PositiveIntegerField()
    varied_enemy_id = models.CharField(
        max_length=64, blank=True, help_text="The enemy to try one more and fewer of."
    )
    status = models.CharField(max_length=12, choices=Status, default=Status.RUNNING)
    # Set while the workers run. The unique constraint limits concurrent jobs across servers.
    slot = models.PositiveSmallIntegerField(null=True, unique=True)
    total_run_count = models.PositiveIntegerField()
    completed_run_count = models.PositiveIntegerField(default=0)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    report_data = models.JSONField(default=dict)

    objects = SimulationQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Simulation of {self.encounter}"

    @property
    def is_busy(self) -> bool:
        return self.slot is not None

    @cached_property
    def report(self) -> SimulationReport | None:
        return msgspec.convert(self.report_data, SimulationReport) if self.report_data else None
