"""Base class of the `import_armoury` and `export_armoury` commands."""

import io
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from armoury.models import Armoury


class SpreadsheetCommand(BaseCommand):
    requires_system_checks = []  # system checks are slower than a typical import

    def execute(self, *args: Any, **options: Any) -> str | None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a name may be outside the console's code page
        return super().execute(*args, **options)

    def print_csv(self, text: str) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # regardless of the console's code page
        self.stdout.write(text, ending="")

    def has_database(self) -> bool:
        return Armoury._meta.db_table in connection.introspection.table_names()

    def get_site_armoury(self, name: str, system: str | None) -> Armoury | None:
        if not self.has_database():
            return None
        armouries = Armoury.objects.filter(owner=None, name__iexact=name)
        matches = list(armouries.filter(system=system) if system else armouries)
        if len(matches) > 1:
            raise CommandError(f"Several site armouries are called “{name}”. Choose one with --system.")
        return matches[0] if matches else None
