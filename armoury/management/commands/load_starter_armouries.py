from typing import Any

from django.core.management.base import BaseCommand

from armoury.starter import load_starter_armouries


class Command(BaseCommand):
    help = "Load the starter items that were never loaded. Edits and deletions are preserved."

    def handle(self, *args: Any, verbosity: int, **options: Any) -> None:
        count = load_starter_armouries()
        if verbosity:
            self.stdout.write(f"Loaded {count} starter items.")
