from typing import Any

from django.core.management.base import BaseCommand

from armoury.staging import purge_staged_rows


class Command(BaseCommand):
    help = "Delete the hidden rows that interrupted armoury imports, copies and deletions left."

    def handle(self, *args: Any, **options: Any) -> None:
        purge_staged_rows()
