from typing import Any

from django.core.management import BaseCommand

from combat.campaign_files.staging import purge_abandoned_imports


class Command(BaseCommand):
    help = "Delete the hidden rows and files that interrupted campaign imports left."

    def handle(self, *args: Any, **options: Any) -> None:
        purge_abandoned_imports()
