"""The entry point behind both `manage.py` and the installed `gunfight` command."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError, ManagementUtility
from django.db import DatabaseError

from gunfight_site import backups, data_directory, process_locks
from gunfight_site.disk import is_full_disk


class LockingUtility(ManagementUtility):
    """Acquire the shared data lock and recover an interrupted restore before running a command."""

    def execute(self) -> None:
        # Before the settings load, because they create the data directory.
        if self.argv[1:2] == ["backup"] and not self.is_help_request():
            data_directory.validate_has_data()
        super().execute()

    def fetch_command(self, subcommand: str) -> BaseCommand:
        command = super().fetch_command(subcommand)
        if subcommand != "restore" and not self.is_help_request():
            process_locks.acquire_shared_data_lock()
            backups.recover_interrupted_restore()
        return command

    def is_help_request(self) -> bool:
        return self.argv[1:2] == ["help"] or not {"-h", "--help"}.isdisjoint(self.argv)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gunfight_site.settings")
    try:
        LockingUtility().execute()
    except (CommandError, ImproperlyConfigured, OSError, DatabaseError) as error:
        # These are configuration or environment errors, so the message is more useful than a traceback.
        if "--traceback" in sys.argv:
            raise
        if is_full_disk(error):
            sys.exit(f"The disk is full. Free some space, then run the command again. ({error})")
        sys.exit(f"{type(error).__name__}: {error}")
