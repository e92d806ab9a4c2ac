"""Management commands that `serve` runs hourly in a background thread."""

import logging
import threading
import time

from django.core.management import call_command
from django.db import connection

COMMAND_NAMES = (
    "purge_guests",
    "clearsessions",
    "empty_trash",
    "purge_imports",
    "purge_armouries",
    "purge_idempotency_records",
)
FIRST_DELAY_SECONDS = 60
INTERVAL_SECONDS = 60 * 60

logger = logging.getLogger(__name__)


def run_periodic_tasks() -> None:
    for command_name in COMMAND_NAMES:
        try:
            call_command(command_name, verbosity=0)
        except Exception:
            logger.exception("Task %s failed; retrying in %d seconds.", command_name, INTERVAL_SECONDS)


def start_thread() -> None:
    threading.Thread(target=_run_forever, name="periodic-tasks", daemon=True).start()


def _run_forever() -> None:
    time.sleep(FIRST_DELAY_SECONDS)
    while True:
        run_periodic_tasks()
        connection.close()
        time.sleep(INTERVAL_SECONDS)
