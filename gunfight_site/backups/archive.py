"""The backup file's format: writing it and validating it."""

import os
import secrets
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files.storage import default_storage
from django.core.files.utils import validate_file_name
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from gunfight_site import process_locks
from gunfight_site.backups import engines, progress, uploads
from gunfight_site.disk import open_with_incremental_sync, replace_file, sync_path

# A backup of an earlier format restores unchanged, and `serve` then migrates its database.
FORMAT_VERSION = 2
MANIFEST, DATABASE, SECRET_KEY, UPLOADS = "backup.json", "database", "secret_key", "uploads/"
# A file in the work directory that holds the path of the partial backup, which may be on another disk.
PARTIAL_POINTER, PARTIAL_SUFFIX = "partial_path", ".partial"
# Deflating these costs CPU time and saves no space.
COMPRESSED_SUFFIXES = (".webp",)


class Manifest(msgspec.Struct):
    format: int
    engine: str
    migrations: list[tuple[str, str]]


def create_backup(path: Path | None = None, label: str = "backup") -> Path:
    """Write a backup to `path`, or to a dated file in the data directory. Return its path."""
    with process_locks.hold_lock("backup"):
        if not (migrations := engines.list_applied_migrations()):
            name = connection.settings_dict["NAME"]
            raise CommandError(
                f"Database {name} holds no Gunfight data. Check GUNFIGHT_DATA_DIR and DATABASE_URL."
            )
        path = path or build_dated_path(label, ".zip")
        if path.exists():
            raise CommandError(f"{path} already exists. Name a new file.")
        if not path.parent.is_dir():
            raise CommandError(f"Directory {path.parent} does not exist.")
        delete_work_files()
        try:
            partial_path = _create_partial_file(path)
            _write_archive(partial_path, Manifest(FORMAT_VERSION, connection.vendor, migrations))
            replace_file(partial_path, path)
        finally:
            delete_work_files()
    return path


def get_work_directory() -> Path:
    return Path(settings.TEMPORARY_DIR) / "backup"


def delete_work_files() -> None:
    """Delete the work directory and the partial file. The caller must hold the backup lock."""
    # OSError: no backup was interrupted, or its target disk is no longer mounted.
    with suppress(OSError):
        partial_path = Path(os.fsdecode((get_work_directory() / PARTIAL_POINTER).read_bytes()))
        if partial_path.suffix == PARTIAL_SUFFIX:
            partial_path.unlink()
    shutil.rmtree(get_work_directory(), ignore_errors=True)


def validate_backup(path: Path) -> None:
    """Raise CommandError unless `path` is an intact backup that this install can restore."""
    try:
        with ZipFile(path) as archive:
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            archive.getinfo(DATABASE)
            for name in list_upload_names(archive):
                validate_file_name(name, allow_relative_path=True)
            for name in progress.track_files(archive.namelist(), "Verifying the backup"):
                with archive.open(name) as member:
                    while member.read(2**20):  # The last read verifies the checksum.
                        pass
    except (
        BadZipFile,
        EOFError,
        KeyError,
        SuspiciousFileOperation,
        zlib.error,
        msgspec.DecodeError,
    ) as error:
        raise CommandError(f"{path} is damaged or is not a Gunfight backup ({error}).") from error
    if manifest.format > FORMAT_VERSION or set(manifest.migrations) - set(
        MigrationLoader(None).disk_migrations
    ):
        raise CommandError(f"{path} comes from a newer Gunfight. Upgrade, then restore it.")
    if not manifest.migrations:
        raise CommandError(f"{path} holds no tables: it is a backup of an empty database.")
    if manifest.engine != connection.vendor:
        raise CommandError(
            f"{path} holds a {manifest.engine} database; this install uses {connection.vendor}."
        )


def list_upload_names(archive: ZipFile) -> list[str]:
    files = (member.filename for member in archive.infolist() if not member.is_dir())
    return [name.removeprefix(UPLOADS) for name in files if name.startswith(UPLOADS)]


def build_dated_path(label: str, suffix: str) -> Path:
    directory = Path(settings.DATA_DIR) / "backups"
    directory.mkdir(exist_ok=True)
    return directory / f"{label}-{timezone.localtime():%Y-%m-%d-%H%M%S-%f}{suffix}"


def _create_partial_file(path: Path) -> Path:
    """Create an empty file beside `path`, after recording it for `delete_work_files`."""
    partial_path = path.absolute().with_name(f".gunfight-{secrets.token_hex(8)}{PARTIAL_SUFFIX}")
    get_work_directory().mkdir()
    pointer_path = get_work_directory() / PARTIAL_POINTER
    pointer_path.write_bytes(os.fsencode(partial_path))
    sync_path(pointer_path)
    partial_path.touch(mode=0o600)
    return partial_path


def _write_archive(path: Path, manifest: Manifest) -> None:
    with open_with_incremental_sync(path) as file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, msgspec.json.encode(manifest))
        with archive.open(DATABASE, "w", force_zip64=True) as member:
            engines.dump_database(member, get_work_directory())
        if settings.SECRET_KEY_FILE.exists():
            archive.write(settings.SECRET_KEY_FILE, SECRET_KEY)
        for name in progress.track_files(list(uploads.iter_names()), "Saving uploads"):
            try:
                upload = default_storage.open(name)
            except FileNotFoundError:  # A running server deleted it after the listing.
                continue
            info = ZipInfo(UPLOADS + name)
            info.compress_type = ZIP_STORED if name.endswith(COMPRESSED_SUFFIXES) else ZIP_DEFLATED
            with upload, archive.open(info, "w") as member:
                shutil.copyfileobj(upload, member)
