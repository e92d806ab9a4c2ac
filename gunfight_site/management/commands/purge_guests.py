from typing import Any

from django.core.management import BaseCommand

from gunfight_site.accounts import guests


class Command(BaseCommand):
    help = "Delete expired guests and their campaigns and armouries."

    def handle(self, *args: Any, **options: Any) -> None:
        guests.purge_expired_guests()
