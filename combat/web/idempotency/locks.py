"""A lock per submission. It needs no transaction, and is released when its process dies."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection

TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.02

_owner_thread_ids: dict[str, int] = {}  # by key; SQLite has one server process


@contextmanager
def lock_submission(key: str) -> Iterator[bool]:
    """Hold the lock of the hexadecimal `key`. Yield whether it was acquired within `TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (is_acquired := _try_acquire_lock(key)) and time.monotonic() < deadline:
        time.sleep(POLL_INTERVAL_SECONDS)
    try:
        yield is_acquired
    finally:
        if is_acquired:
            _release_lock(key)


def _try_acquire_lock(key: str) -> bool:
    if connection.vendor == "postgresql":
        return _call_advisory_function("pg_try_advisory_lock", key)
    return _owner_thread_ids.setdefault(key, threading.get_ident()) == threading.get_ident()


def _release_lock(key: str) -> None:
    if connection.vendor == "postgresql":
        with suppress(Error):  # A lost connection has already released its locks.
            _call_advisory_function("pg_advisory_unlock", key)
    else:
        del _owner_thread_ids[key]


def _call_advisory_function(function_name: str, key: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function_name}(%s)", [int(key[:15], 16)])
        return bool(cursor.fetchone()[0])
