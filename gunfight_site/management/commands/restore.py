from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from gunfight_site import backups


class Command(BaseCommand):
    help = "Replace the database and uploads with a backup's, keeping a copy of them."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file made by `backup`")

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        if previous_data_path := backups.restore_backup(file):
            return f"Restored {file}. The data it replaced is in {previous_data_path}"
        return f"Restored {file}."
