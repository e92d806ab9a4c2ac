"""Records which seats are connected, in the database so that all workers share it."""

from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from combat.campaigns.models import Seat

HEARTBEAT = timedelta(seconds=15)


def mark_present(seat_ids: Collection[int]) -> None:
    now = timezone.now()
    expiring_seats = Seat.objects.filter(pk__in=seat_ids).exclude(connected_until__gt=now + 2 * HEARTBEAT)
    if expiring_seats.exists():  # avoids taking the write lock on every poll
        expiring_seats.update(connected_until=now + 2.5 * HEARTBEAT)


def mark_absent(seat_id: int) -> None:
    Seat.objects.filter(pk=seat_id).update(connected_until=None)
