"""Encounters and their append-only logs. `state` is authoritative, and is not derived from the log."""

import secrets
from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from combat.campaigns.documents import DocumentField
from combat.campaigns.models import MAX_NAME_LENGTH, MAX_NOTES_LENGTH, Campaign

MAX_IDEMPOTENCY_KEY_LENGTH = 64


def generate_public_id() -> str:
    return secrets.token_hex(6)


class EncounterQuerySet(models.QuerySet["Encounter"]):
    def not_deleted(self) -> Self:
        return self.filter(deleted_at=None)

    def running(self) -> Self:
        return self.not_deleted().filter(status=Encounter.Status.RUNNING)

    def started(self) -> Self:
        """Filter to started encounters: the running one first, then by descending start time."""
        return (
            self.not_deleted().exclude(status=Encounter.Status.PREPARING).order_by("-status", "-started_at")
        )


class Encounter(models.Model):
    class Status(models.TextChoices):
        PREPARING = "preparing"
        RUNNING = "running"
        CLOSED = "closed"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="encounters")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    notes = models.TextField("GM's notes", max_length=MAX_NOTES_LENGTH, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.PREPARING, editable=False)
    state = DocumentField(default=dict, editable=False)  # see `repository`
    pending_rolls = DocumentField(default=dict, editable=False)  # commands awaiting manual dice, by actor
    redo_stack = DocumentField(default=list, editable=False)  # entry numbers, the next to redo last
    version = models.PositiveIntegerField(default=0, editable=False)  # the number of the last entry
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True, editable=False)
    deleted_at = models.DateTimeField(null=True, blank=True)

    objects = EncounterQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            # A character is then in at most one running encounter, which is the one that players see.
            models.UniqueConstraint(
                fields=["campaign"],
                condition=Q(status="running", deleted_at=None),
                name="one_fight_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("play:encounter", args=[self.pk])


class LogEntryQuerySet(models.QuerySet["LogEntry"]):
    def logged(self) -> Self:
        return self.filter(kind__in=LogEntry.LOGGED_KINDS)

    def undoable(self) -> Self:
        return self.filter(kind=LogEntry.Kind.ACTION, undone=False)


class LogEntry(models.Model):
    class Kind(models.TextChoices):
        SETUP = "setup"
        START = "start"
        ACTION = "action"
        DICE = "dice"
        UNDO = "undo"
        REDO = "redo"

    LOGGED_KINDS = (Kind.START, Kind.ACTION)

    encounter = models.ForeignKey(Encounter, models.CASCADE, related_name="entries", db_index=False)
    number = models.PositiveIntegerField()
    # Pages identify an entry by this, because gaps in `number` would reveal private actions.
    public_id = models.CharField(max_length=16, default=generate_public_id)
    idempotency_key = models.CharField(
        max_length=MAX_IDEMPOTENCY_KEY_LENGTH, help_text="Of the form that made it, so a repeat acts once."
    )
    kind = models.CharField(max_length=10, choices=Kind)
    round = models.PositiveIntegerField(default=0)
    by_player = models.BooleanField(default=False)
    public = models.BooleanField(default=False, help_text="Players may see some of it.")
    undone = models.BooleanField(default=False)
    target_number = models.PositiveIntegerField(
        null=True, blank=True, help_text="The entry undone or redone."
    )
    command = DocumentField(default=dict)
    events = DocumentField(default=list)
    participants = DocumentField(default=dict, help_text="Names, and what players knew of each, at the time.")
    before = DocumentField(default=dict)
    after = DocumentField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = LogEntryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "log entries"
        constraints = [
            models.UniqueConstraint(fields=["encounter", "number"], name="one_entry_per_number"),
            models.UniqueConstraint(fields=["encounter", "idempotency_key"], name="one_entry_per_form"),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"
