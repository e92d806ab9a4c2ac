"""Durable file writes, and detection of a full disk."""

import contextlib
import errno
import io
import os
import sys
from collections.abc import Buffer
from pathlib import Path

# SQLITE_IOERR_SHMSIZE is what opening a WAL database raises when its index file cannot grow.
SQLITE_FULL_DISK_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
POSTGRES_FULL_DISK_STATE = "53100"
SYNC_INTERVAL_BYTES = 2 * 2**20


class _IncrementalSyncFile(io.FileIO):
    _unsynced_byte_count = 0

    def write(self, data: Buffer, /) -> int:
        byte_count = super().write(data)
        self._unsynced_byte_count += byte_count
        if self._unsynced_byte_count >= SYNC_INTERVAL_BYTES:
            os.fsync(self.fileno())
            self._unsynced_byte_count = 0
        return byte_count


def open_with_incremental_sync(path: Path) -> io.BufferedWriter:
    """Open `path` for writing, with an fsync after every `SYNC_INTERVAL_BYTES`.

    A single fsync of a large file blocks the database's fsync on the same device until it ends.
    """
    return io.BufferedWriter(_IncrementalSyncFile(path, "w"))


def is_full_disk(error: BaseException | None) -> bool:
    """Return whether `error`, or any exception in its chain, reports that no space is left."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) in SQLITE_FULL_DISK_ERRORS
        or getattr(error, "sqlstate", None) == POSTGRES_FULL_DISK_STATE
        or is_full_disk(error.__cause__ or error.__context__)
    )


def sync_path(path: Path) -> None:
    """Flush a file's content, or a directory's entries, to the storage device."""
    if sys.platform == "win32" and path.is_dir():
        return  # Windows cannot open a directory.
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            import fcntl

            # fsync leaves the data in the drive's cache. Network file systems reject F_FULLFSYNC.
            with contextlib.suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def replace_file(source: Path, target: Path) -> None:
    """Rename `source` to `target` atomically and durably. Both must be on one file system."""
    sync_path(source)
    source.replace(target)
    sync_path(target.parent)
