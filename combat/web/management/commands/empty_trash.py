from typing import Any

from django.core.management import BaseCommand

from combat.services import trash


class Command(BaseCommand):
    help = f"Purge the campaigns, characters and encounters deleted over {trash.RETENTION.days} days ago."

    def handle(self, *args: Any, **options: Any) -> None:
        trash.purge_expired_trash()
