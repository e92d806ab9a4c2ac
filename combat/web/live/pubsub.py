"""Publishes campaign changes to every worker. On PostgreSQL it uses LISTEN/NOTIFY, with ids only."""

import logging
import secrets
import threading
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection

from combat.encounters.writer import CommitResult
from combat.web.live.broadcaster import broadcaster

CHANNEL = "gunfight_changes"
WORKER_ID = secrets.token_hex(4)
PING_INTERVAL_SECONDS = 5

logger = logging.getLogger(__name__)


def notify_workers(sender: object, campaign_id: int, commit_result: CommitResult | None, **_: Any) -> None:
    broadcaster.schedule_refresh_threadsafe(campaign_id, commit_result)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_notify(%s, %s)", [CHANNEL, f"{campaign_id} {WORKER_ID}"])


def start_listening(stop_event: threading.Event) -> None:
    if connection.vendor == "postgresql":
        threading.Thread(target=_listen_with_retry, args=[stop_event], name="pubsub", daemon=True).start()


def _listen_with_retry(stop_event: threading.Event) -> None:
    while not stop_event.is_set():
        try:
            _forward_notifications(stop_event)
        except DatabaseError as error:
            logger.warning("Live updates lost the database, and will try again: %s", error)
            connection.close()
            stop_event.wait(1)


def _forward_notifications(stop_event: threading.Event) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(f"LISTEN {CHANNEL}")
        if broadcaster.loop:
            broadcaster.loop.call_soon_threadsafe(
                broadcaster.schedule_refresh_all
            )  # for missed notifications
        while not stop_event.is_set():
            for notification in connection.connection.notifies(timeout=PING_INTERVAL_SECONDS):
                campaign_id, worker_id = notification.payload.split()
                if worker_id != WORKER_ID:
                    broadcaster.schedule_refresh_threadsafe(int(campaign_id))
            cursor.execute("SELECT 1")  # raises if the connection was dropped
