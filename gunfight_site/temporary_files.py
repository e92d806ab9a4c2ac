"""Deleting the temporary files of processes that were killed."""

import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from gunfight_site import backups, process_locks


def delete_stale_files() -> None:
    """Empty `TEMPORARY_DIR`, except for what a running backup or another server may be using."""
    with process_locks.hold_lock("backup", blocking=False) as is_acquired:
        if is_acquired:
            backups.delete_work_files()
    with process_locks.hold_lock("temporary", blocking=False) as is_only_server:
        if is_only_server:
            for path in set(Path(settings.TEMPORARY_DIR).iterdir()) - {backups.get_work_directory()}:
                with suppress(OSError):  # Windows cannot delete a file that another command has open.
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
    process_locks.acquire_shared_lock("temporary")
