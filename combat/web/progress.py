"""Progress bars for long requests, and a limit on how many of those run at once.

The request stays synchronous. In the view:

    with acquire_long_request_slot(), track_progress(request) as on_progress:
        import_campaign(file, request.user, on_progress)

The domain function calls `on_progress(done, total)` any number of times, outside any transaction.
In the template, load `js/progress.js` and put `data-progress="Importing"` on the form (plain or htmx),
on one of its submit buttons, or on a download link. The value labels the bar.

The script identifies each request by a random cookie and polls `show_progress`. Progress is a database
row, so any worker can answer, and its key includes the session's, so only the requester can read it.
"""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from combat.campaigns.models import RequestProgress
from combat.exceptions import UserError

COOKIE_NAME = "progress"
WRITE_INTERVAL_SECONDS = 0.4
RETENTION = timedelta(hours=1)
MAX_LONG_REQUESTS = 4  # per process: half of the view threads

_long_request_slots = threading.BoundedSemaphore(MAX_LONG_REQUESTS)


class ServerBusyError(UserError):
    pass


@contextmanager
def acquire_long_request_slot() -> Iterator[None]:
    """Raise `ServerBusyError` if no slot is free: waiting for one would occupy a view thread too."""
    if not _long_request_slots.acquire(blocking=False):
        raise ServerBusyError(
            f"This server is already running {MAX_LONG_REQUESTS} large transfers. Try again in a moment."
        )
    try:
        yield
    finally:
        _long_request_slots.release()


@contextmanager
def track_progress(request: HttpRequest) -> Iterator[Callable[[int, int], None]]:
    """Yield the `on_progress(done, total)` callback. It does nothing unless a browser is polling."""
    token = request.COOKIES.get(COOKIE_NAME)
    if not token or not request.session.session_key:
        yield lambda done, total: None
        return
    key = _build_key(request, token)
    written_at = time.monotonic()

    def on_progress(done: int, total: int) -> None:
        nonlocal written_at
        if total and time.monotonic() - written_at >= WRITE_INTERVAL_SECONDS:
            _save_progress(key, done / total, is_finished=False)
            written_at = time.monotonic()

    try:
        yield on_progress
    finally:
        with transaction.atomic():
            _save_progress(key, 1, is_finished=True)
            RequestProgress.objects.filter(updated_at__lt=timezone.now() - RETENTION).delete()


@require_safe
def show_progress(request: HttpRequest, token: str) -> JsonResponse:
    """`fraction` is null until the request first reports, and for any other session's `token`."""
    rows = RequestProgress.objects.filter(key=_build_key(request, token)).values("fraction", "is_finished")
    return JsonResponse(rows.first() or {"fraction": None, "is_finished": False})


def _build_key(request: HttpRequest, token: str) -> str:
    return hashlib.sha256(f"{request.session.session_key} {token}".encode()).hexdigest()


def _save_progress(key: str, fraction: float, *, is_finished: bool) -> None:
    RequestProgress.objects.update_or_create(
        key=key, defaults={"fraction": fraction, "is_finished": is_finished}
    )
