import secrets
from datetime import timedelta
from typing import Self

from django.db import models
from django.utils import timezone

from combat.campaigns.models import Seat

SEAT_REQUEST_TIMEOUT = timedelta(minutes=15)
IDEMPOTENCY_RETENTION = timedelta(days=1)


def generate_confirmation_code() -> str:
    return f"{secrets.randbelow(10_000):04}"


class SeatRequestQuerySet(models.QuerySet["SeatRequest"]):
    def pending(self) -> Self:
        return self.filter(created_at__gt=timezone.now() - SEAT_REQUEST_TIMEOUT)


class SeatRequest(models.Model):
    """A browser's request for a seat that is taken. It is deleted when a GM approves or declines it."""

    seat = models.ForeignKey(Seat, models.CASCADE, related_name="requests")
    token = models.CharField(max_length=32, unique=True, help_text="Becomes the seat's token on approval.")
    confirmation_code = models.CharField(
        max_length=4, default=generate_confirmation_code, help_text="Shown to the player and to the GM."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SeatRequestQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Request {self.confirmation_code} for seat {self.seat_id}"


class IdempotencyRecord(models.Model):
    """A form submission that wrote to the database. See `gunfight_site.idempotency`."""

    key = models.CharField(max_length=64, primary_key=True)
    encrypted_response = models.BinaryField(default=b"", help_text="Empty until the view has returned.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key
