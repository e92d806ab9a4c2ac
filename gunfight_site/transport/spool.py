"""Temporary storage for a request or response body."""

import errno
import shutil
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from django.conf import settings

# The maximum size of a body in memory, and the chunk size of file responses.
BUFFER_BYTES = 64 * 1024
# Uploads leave this much free, so that the database can still be written.
RESERVED_DISK_BYTES = 50 * 2**20


def create_spool() -> IO[bytes]:
    """Return a file that moves from memory to `TEMPORARY_DIR` when it exceeds `BUFFER_BYTES`."""
    return SpooledTemporaryFile(BUFFER_BYTES, dir=str(settings.TEMPORARY_DIR))


def close_spool(spool: IO[bytes]) -> None:
    # On a full disk the final flush fails, but the file is still closed and deleted.
    with suppress(OSError):
        spool.close()


def require_disk_space(byte_count: int) -> None:
    """Raise `OSError(ENOSPC)` if writing `byte_count` bytes would leave less than the reserve."""
    free_bytes = shutil.disk_usage(settings.TEMPORARY_DIR).free
    if byte_count + RESERVED_DISK_BYTES > free_bytes:
        message = f"Cannot store {byte_count} bytes: {free_bytes} free, {RESERVED_DISK_BYTES} reserved"
        raise OSError(errno.ENOSPC, message, str(settings.TEMPORARY_DIR))
