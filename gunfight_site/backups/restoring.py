"""Restoring a backup atomically, with a journal.

The database's transaction is the commit point. Before it, uploads are only added; after it, existing
uploads and the secret key are replaced. `_resolve_journal` undoes the first step or completes the second,
and can itself be interrupted and repeated.
"""

import os
import secrets
import shutil
from pathlib import Path
from zipfile import ZipFile

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DatabaseError

from gunfight_site import data_directory, process_locks
from gunfight_site.backups import archive, engines, progress, uploads
from gunfight_site.backups.archive import DATABASE, SECRET_KEY, UPLOADS
from gunfight_site.disk import replace_file, sync_path

JOURNAL = "journal.json"


class Journal(msgspec.Struct):
    restore_id: int
    previous_restore_id: str | None
    added_uploads: list[str]
    replaced_uploads: list[str]  # The new content of each is staged in a file named by its index.
    obsolete_uploads: list[str]


def restore_backup(path: Path) -> Path | None:
    """Replace this install's data with a backup's. Return the copy of the replaced data, if there was any."""
    archive.validate_backup(path)
    process_locks.acquire_exclusive_data_lock()
    recover_interrupted_restore()
    try:
        _get_staging_directory().mkdir(mode=0o700)
        previous_data_path = _save_current_data()
        with ZipFile(path) as backup:
            # An upload is deleted only if the copy of the replaced data holds it.
            has_copy = previous_data_path is not None and previous_data_path.suffix == ".zip"
            journal = _stage_backup(backup, delete_obsolete=has_copy)
            for name in progress.track_files(journal.added_uploads, "Restoring uploads"):
                with backup.open(UPLOADS + name) as content:
                    uploads.write_file(name, content)
        engines.load_database(_get_staging_directory() / DATABASE, journal.restore_id)
    finally:
        recover_interrupted_restore()
    return previous_data_path


def recover_interrupted_restore() -> None:
    """Complete or undo an unfinished restore. The caller must hold the data lock."""
    if _get_staging_directory().exists():
        with process_locks.hold_lock("setup"):
            journal_path = _get_staging_directory() / JOURNAL
            if journal_path.exists():
                # First, because opening the database needs space and the disk may be full.
                (_get_staging_directory() / DATABASE).unlink(missing_ok=True)
                _resolve_journal(msgspec.json.decode(journal_path.read_bytes(), type=Journal))
                journal_path.unlink()
                sync_path(_get_staging_directory())
            shutil.rmtree(_get_staging_directory(), ignore_errors=True)
    if not os.environ.get("GUNFIGHT_SECRET_KEY"):
        # The settings were loaded before the lock was held, so they may have the replaced key.
        settings.SECRET_KEY = data_directory.read_or_create_secret_key(settings.SECRET_KEY_FILE)


def _get_staging_directory() -> Path:
    # Not in TEMPORARY_DIR: deleting the journal would leave the data inconsistent.
    return Path(settings.DATA_DIR) / "restore-in-progress"


def _save_current_data() -> Path | None:
    try:
        return archive.create_backup(label="before-restore") if engines.list_applied_migrations() else None
    except DatabaseError as error:
        if not engines.is_damaged_sqlite(error):
            raise
    path = archive.build_dated_path("damaged", ".sqlite3")
    engines.copy_sqlite_files(_get_staging_directory() / path.name)
    for copy_path in list(_get_staging_directory().iterdir()):
        replace_file(copy_path, path.with_name(copy_path.name))
    return path


def _stage_backup(backup: ZipFile, *, delete_obsolete: bool) -> Journal:
    """Extract all that the commit and the steps after it need, then write the journal."""
    directory = _get_staging_directory()
    with backup.open(DATABASE) as source, (directory / DATABASE).open("wb") as target:
        progress.copy_stream(source, target, "Extracting the database", backup.getinfo(DATABASE).file_size)
    if SECRET_KEY in backup.namelist():
        _stage_member(backup, SECRET_KEY, directory / SECRET_KEY)
    current_names, backup_names = set(uploads.iter_names()), set(archive.list_upload_names(backup))
    journal = Journal(
        restore_id=1 + secrets.randbelow(2**31 - 1),  # SQLite's user_version is a signed 32-bit integer.
        previous_restore_id=engines.read_restore_id(),
        added_uploads=sorted(backup_names - current_names),
        replaced_uploads=[],
        obsolete_uploads=sorted(current_names - backup_names) if delete_obsolete else [],
    )
    for name in progress.track_files(sorted(backup_names & current_names), "Comparing uploads"):
        with backup.open(UPLOADS + name) as content:
            if not uploads.has_content(name, content):
                _stage_member(backup, UPLOADS + name, directory / str(len(journal.replaced_uploads)))
                journal.replaced_uploads.append(name)
    partial_path = directory / f"{JOURNAL}.partial"
    partial_path.write_bytes(msgspec.json.encode(journal))
    replace_file(partial_path, directory / JOURNAL)
    sync_path(directory.parent)
    return journal


def _stage_member(backup: ZipFile, name: str, path: Path) -> None:
    path.touch(mode=0o600)
    with backup.open(name) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    sync_path(path)


def _resolve_journal(journal: Journal) -> None:
    directory = _get_staging_directory()
    restore_id = engines.read_restore_id()
    if restore_id == str(journal.restore_id):
        for name in journal.obsolete_uploads:
            default_storage.delete(name)
        for index, name in enumerate(journal.replaced_uploads):
            with (directory / str(index)).open("rb") as content:
                uploads.write_file(name, content)
        if (directory / SECRET_KEY).exists():
            replace_file(directory / SECRET_KEY, settings.SECRET_KEY_FILE)
    elif restore_id == journal.previous_restore_id:
        for name in journal.added_uploads:
            default_storage.delete(name)
    # Any other ID is a later restore from another machine, whose data may include these uploads.
