"""Copying a whole database to a file and back, with each engine's own tools.

`load_database` commits a restore ID together with the data, which `read_restore_id` reads back.
"""

import errno
import os
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder

from gunfight_site.backups import progress
from gunfight_site.disk import POSTGRES_FULL_DISK_STATE, sync_path

SQLITE_FILE_SUFFIXES = ("-shm", "-wal", "")
LOADED_MARKER = "gunfight: loaded"


def list_applied_migrations() -> list[tuple[str, str]]:
    if connection.vendor == "sqlite" and not _get_sqlite_path().exists():
        return []  # Connecting would create the file.
    return list(MigrationRecorder(connection).applied_migrations())


def dump_database(target: IO[bytes], work_directory: Path) -> None:
    """Write a consistent snapshot, even while the server is writing."""
    if connection.vendor == "sqlite":
        snapshot_path = work_directory / "snapshot"
        # The snapshot is temporary, and one large fsync would delay the server's commits.
        _copy_sqlite(_get_sqlite_path(), snapshot_path, is_durable=False)
        with snapshot_path.open("rb") as snapshot:
            progress.copy_stream(snapshot, target, "Saving the database", snapshot_path.stat().st_size)
    else:
        with _run_postgres_tool("pg_dump", "--no-owner", "--no-privileges") as (_stdin, stdout):
            progress.copy_stream(stdout, target, "Saving the database")


def load_database(source: Path, restore_id: int) -> None:
    """Replace the whole database, in one transaction. `source` may be modified or moved."""
    if connection.vendor == "sqlite":
        _load_sqlite(source, restore_id)
    else:
        _load_postgres(source, restore_id)


def read_restore_id() -> str | None:
    """Return the ID of the last `load_database`, or None if the SQLite database is unreadable."""
    query = (
        "PRAGMA user_version"
        if connection.vendor == "sqlite"
        else "SELECT obj_description(to_regclass('django_migrations'), 'pg_class')"
    )
    try:
        with connection.cursor() as cursor:
            cursor.execute(query)
            return str(cursor.fetchone()[0])
    except DatabaseError as error:
        if not is_damaged_sqlite(error):
            raise
        return None


def is_damaged_sqlite(error: DatabaseError) -> bool:
    # A locked or full database raises OperationalError, and is not damaged.
    return connection.vendor == "sqlite" and not isinstance(error, OperationalError)


def copy_sqlite_files(target: Path) -> None:
    """Copy an unreadable database, with its write-ahead log, byte for byte."""
    connection.close()
    for suffix in SQLITE_FILE_SUFFIXES:
        if _get_sqlite_path(suffix).exists():
            sync_path(Path(shutil.copy(_get_sqlite_path(suffix), f"{target}{suffix}")))


def _get_sqlite_path(suffix: str = "") -> Path:
    return Path(f"{connection.settings_dict['NAME']}{suffix}")


def _load_sqlite(source: Path, restore_id: int) -> None:
    try:
        with connection.wrap_database_errors, closing(sqlite3.connect(source)) as database:
            if not database.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'django_migrations'"
            ).fetchall():
                raise CommandError("The backup's database holds no tables.")
            database.execute(f"PRAGMA user_version = {restore_id}")
    except DatabaseError as error:
        if not is_damaged_sqlite(error):
            raise
        raise CommandError(f"The backup's database is damaged ({error}).") from error
    connection.close()
    try:
        _copy_sqlite(source, _get_sqlite_path(), is_durable=True)
    except DatabaseError as error:
        if not is_damaged_sqlite(error):
            raise
        # SQLite cannot open a transaction on the damaged file, so the rename is the commit.
        for suffix in ("-shm", "-wal"):
            _get_sqlite_path(suffix).unlink(missing_ok=True)
        sync_path(source)
        shutil.move(source, _get_sqlite_path())
    sync_path(_get_sqlite_path().parent)


def _copy_sqlite(source: Path, target: Path, *, is_durable: bool) -> None:
    with (
        connection.wrap_database_errors,
        closing(sqlite3.connect(source)) as reader,
        closing(sqlite3.connect(target)) as writer,
    ):
        writer.executescript(f"PRAGMA synchronous={'FULL' if is_durable else 'OFF'}; PRAGMA fullfsync=ON")
        # One step is one read transaction, which blocks no WAL writer. Several would restart at each write.
        reader.backup(writer, pages=-1)


def _load_postgres(source: Path, restore_id: int) -> None:
    tables = map(connection.ops.quote_name, connection.introspection.table_names())
    drop_statements = "".join(f"DROP TABLE {table} CASCADE;" for table in tables)
    with _run_postgres_tool(
        "psql",
        *("--no-psqlrc", "--quiet", "--tuples-only", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=verbose"),
        f"--command=BEGIN; SET client_min_messages = warning; {drop_statements}",
        f"--file={source}",
        f"--command=RESET search_path; COMMENT ON TABLE django_migrations IS '{restore_id}'",
        f"--command=SELECT '{LOADED_MARKER}'",
        "--file=-",
    ) as (stdin, stdout):
        # COMMIT comes from this process, so a psql that outlives a killed restore rolls back.
        if any(LOADED_MARKER.encode() in line for line in stdout):
            stdin.write(b"COMMIT;\n")


@contextmanager
def _run_postgres_tool(tool: str, *options: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Yield the standard input and output of `tool`, then wait for it and raise if it failed."""
    (_psql, *arguments), env = connection.client.settings_to_cmd_args_env(connection.settings_dict, options)
    with TemporaryFile(dir=settings.TEMPORARY_DIR) as stderr:
        with subprocess.Popen(
            [tool, *arguments],
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        ) as process:
            assert process.stdin and process.stdout  # noqa: PT018
            yield process.stdin, process.stdout
            process.communicate()
        if process.returncode:
            stderr.seek(0)
            message = f"{tool} failed: {stderr.read().decode(errors='replace').strip()}"
            if f" {POSTGRES_FULL_DISK_STATE}: " in message:
                raise OSError(errno.ENOSPC, message)
            raise CommandError(message)
