"""Uploaded images are re-encoded, which discards everything except their pixels.

Decoding can take hundreds of megabytes, which an allocator does not return to the operating system, so it
runs in `image_worker`: a short-lived subprocess, one at a time.
"""

import shutil
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
from django.conf import settings
from django.core.files.base import File

from combat.exceptions import UserError

MAX_MEGABYTES = 20
MAX_MEGAPIXELS = 50
FORMATS = ("PNG", "JPEG", "WEBP")
FULL_SIDE = 4096
SMALL_SIDE = 1280
MIN_SIDE = 32
TIMEOUT_SECONDS = 120

_worker_lock = threading.Lock()


class ConvertedImage(msgspec.Struct):
    """WebP files of at most `FULL_SIDE` and `SMALL_SIDE` pixels a side, and the size of the first."""

    size: tuple[int, int]
    full: bytes
    small: bytes


def convert_upload(upload: File[Any]) -> ConvertedImage:
    """Wait for the worker and convert `upload`. Raise `UserError` if it is not a usable image."""
    if (upload.size or 0) > MAX_MEGABYTES * 2**20:
        raise UserError(f"The file is larger than {MAX_MEGABYTES} MB.")
    output = _run_worker(upload)
    result: ConvertedImage | str = msgspec.msgpack.decode(output, type=ConvertedImage | str)
    if isinstance(result, str):
        raise UserError(result)
    return result


def _run_worker(source: IO[bytes]) -> bytes:
    with _worker_lock, TemporaryFile(dir=settings.TEMPORARY_DIR) as stdin:
        shutil.copyfileobj(source, stdin)
        stdin.seek(0)
        try:
            return subprocess.run(
                [sys.executable, "-m", "combat.maps.image_worker"],
                cwd=Path(__file__).parents[2],  # `-m` imports from here
                stdin=stdin,
                stdout=subprocess.PIPE,
                timeout=TIMEOUT_SECONDS,
                check=True,
            ).stdout
        except subprocess.TimeoutExpired:
            raise UserError(f"The image was not converted within {TIMEOUT_SECONDS} seconds.") from None
        except subprocess.CalledProcessError as error:
            raise UserError(
                f"The image converter exited with status {error.returncode}, probably out of memory."
                " Scale the image down first."
            ) from None
