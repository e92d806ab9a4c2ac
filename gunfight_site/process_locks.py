"""Locks between processes. The operating system or PostgreSQL releases them when their holder dies.

| Lock | Shared | Exclusive |
|---|---|---|
| data | every command and PostgreSQL connection | `restore` |
| server | | `serve` on SQLite |
| temporary | `serve` | `serve`, while it deletes temporary files |
| setup | | `serve` during set-up; recovery from an interrupted restore |
| backup | | a backup |
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import locks
from django.core.management import CommandError
from django.db import Error, OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper

POSTGRES_DATA_LOCK, POSTGRES_SETUP_LOCK = 0x67756E_01, 0x67756E_02
RECONNECT_INTERVAL_SECONDS = 1
RESTORE_RUNNING_MESSAGE = "A restore of this data is in progress. Try again when it has finished."


@contextmanager
def hold_lock(name: str, *, blocking: bool = True) -> Iterator[bool]:
    """Hold the data directory's lock `name` exclusively. Yield whether it was acquired."""
    with _get_lock_path(name).open("ab") as file:
        yield locks.lock(file, locks.LOCK_EX | (0 if blocking else locks.LOCK_NB))


def acquire_shared_lock(name: str) -> None:
    """Share the data directory's lock `name` until this process exits."""
    _acquire_until_exit(_get_lock_path(name), locks.LOCK_SH)


def acquire_shared_data_lock() -> None:
    """Exclude `restore` until this process exits. Raise CommandError if one is running."""
    if not all(_acquire_until_exit(path, locks.LOCK_SH | locks.LOCK_NB) for path in _list_data_lock_paths()):
        raise CommandError(RESTORE_RUNNING_MESSAGE)


def acquire_exclusive_data_lock() -> None:
    """Exclude every other process until this one exits. Raise CommandError if one is running."""
    if not all(_acquire_until_exit(path, locks.LOCK_EX | locks.LOCK_NB) for path in _list_data_lock_paths()):
        address = _read_server_address()
        holder = f"the server at {address}" if address else "a server or another command"
        raise CommandError(f"This data is in use by {holder}. Stop it, then restore.")
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_lock(%s)", [POSTGRES_DATA_LOCK])
            if not cursor.fetchone()[0]:
                raise CommandError(
                    f"Database {connection.settings_dict['NAME']!r} is in use by a server or another "
                    "command, possibly on another machine. Stop it, then restore."
                )


def acquire_server_lock() -> None:
    """Register this process as a server until it exits. Raise CommandError for a second one on SQLite."""
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        threading.Thread(target=_keep_postgres_connection, name="data-lock", daemon=True).start()
    elif _acquire_until_exit(_get_sqlite_lock_path("server"), locks.LOCK_EX | locks.LOCK_NB):
        _get_sqlite_lock_path("address").unlink(missing_ok=True)
    else:
        address = _read_server_address()
        raise CommandError(
            f"Gunfight is already {f'running at {address}' if address else 'starting'} with the database "
            f"{connection.settings_dict['NAME']}. Use that server, or stop it first."
        )


def record_server_address(address: str) -> None:
    """Store `address` for the error messages of the processes that this server excludes."""
    if connection.vendor == "sqlite":
        # A file of its own, because Windows does not let other processes read a locked file.
        _get_sqlite_lock_path("address").write_text(address)


@contextmanager
def hold_setup_lock() -> Iterator[None]:
    """Serialise the set-up of servers that share a data directory or a PostgreSQL database."""
    with hold_lock("setup"):
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [POSTGRES_SETUP_LOCK])
        yield
        # After an exception the process exits, which releases the advisory lock.
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [POSTGRES_SETUP_LOCK])


def lock_postgres_connection(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    """Receiver of `connection_created`: share the data lock, which reaches other machines too."""
    if connection.vendor == "postgresql":
        result = connection.connection.execute("SELECT pg_try_advisory_lock_shared(%s)", [POSTGRES_DATA_LOCK])
        if not result.fetchone()[0]:
            connection.close()
            raise OperationalError(RESTORE_RUNNING_MESSAGE)


def _keep_postgres_connection() -> None:
    """Reconnect after a database restart, so that an idle server still holds the data lock."""
    while True:
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1")
        except Error:
            connection.close()
        time.sleep(RECONNECT_INTERVAL_SECONDS)


def _acquire_until_exit(path: Path, flags: int) -> bool:
    # The descriptor of an acquired lock is never closed: view threads can outlive the command.
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    is_acquired = locks.lock(descriptor, flags)
    if not is_acquired:
        os.close(descriptor)
    return is_acquired


def _read_server_address() -> str:
    """Return the address of the running SQLite server, or "" if there is none."""
    if connection.vendor != "sqlite":
        return ""
    with _get_sqlite_lock_path("server").open("ab") as file:
        if locks.lock(file, locks.LOCK_SH | locks.LOCK_NB):
            return ""
    path = _get_sqlite_lock_path("address")
    return path.read_text() if path.exists() else ""


def _list_data_lock_paths() -> list[Path]:
    return [
        _get_lock_path("data"),
        *([_get_sqlite_lock_path("data")] if connection.vendor == "sqlite" else []),
    ]


def _get_sqlite_lock_path(name: str) -> Path:
    # Beside the database, which DATABASE_URL can place outside the data directory.
    database_path = Path(connection.settings_dict["NAME"]).resolve()
    return _get_lock_path(f"{database_path.stem}-{name}", database_path.parent)


def _get_lock_path(name: str, parent: Path | None = None) -> Path:
    directory = (parent or Path(settings.DATA_DIR)) / "locks"
    directory.mkdir(exist_ok=True)
    return directory / name
