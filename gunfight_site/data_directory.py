"""Locating the data directory. `settings` creates it, so nothing here reads the settings."""

import os
import secrets
from pathlib import Path

from django.core.files import locks
from django.core.management import CommandError
from platformdirs import user_data_path

from gunfight_site.disk import sync_path

SQLITE_FILE_NAME = "gunfight.sqlite3"


def get_path() -> Path:
    path = Path(os.environ.get("GUNFIGHT_DATA_DIR") or user_data_path("gunfight", appauthor=False))
    return path.expanduser().resolve()


def validate_has_data() -> None:
    """Raise CommandError if the data directory lacks the files that the environment variables imply."""
    if not os.environ.get("DATABASE_URL"):
        expected_names = [SQLITE_FILE_NAME]
    elif not os.environ.get("GUNFIGHT_STORAGE"):
        expected_names = ["uploads", "secret_key", "static", "locks"]
    else:
        return
    if not any((get_path() / name).exists() for name in expected_names):
        raise CommandError(f"{get_path()} holds no Gunfight data. Check GUNFIGHT_DATA_DIR.")


def read_or_create_secret_key(path: Path) -> str:
    """Return the key stored in `path`. If there is none, generate it and write it with mode 0600."""
    if not path.exists() or not path.stat().st_size:
        path.touch(mode=0o600)
        with path.open("r+") as file:
            # Processes that start together must agree on one key.
            locks.lock(file, locks.LOCK_EX)
            if not file.read():
                file.write(secrets.token_urlsafe(50))
        sync_path(path)
        sync_path(path.parent)
    return path.read_text().strip()
