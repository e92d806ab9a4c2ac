from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from gunfight_site import backups


class Command(BaseCommand):
    help = "Save the database and uploads as one zip file. Safe while the server runs."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="default: a dated file in the data directory")

    def handle(self, *args: Any, file: Path | None, **options: Any) -> str:
        return f"Backed up to {backups.create_backup(file)}"
