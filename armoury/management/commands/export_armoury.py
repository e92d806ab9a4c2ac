from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from armoury import import_export, statlines
from armoury.management.base import SpreadsheetCommand
from armoury.models import KINDS


class Command(SpreadsheetCommand):
    help = "Export a site armoury as CSV or XLSX. Retired items are left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help=".csv or .xlsx (default: print CSV)")
        parser.add_argument("--armoury", required=True, metavar="NAME")
        parser.add_argument("--system", choices=list(statlines.SYSTEMS), help="if two share the name")
        parser.add_argument("--kind", choices=list(KINDS), help="default: every kind")

    def handle(self, *args: Any, file: Path | None, **options: Any) -> None:
        file_format = file.suffix.lower().removeprefix(".") if file else "csv"
        if file_format not in import_export.CONTENT_TYPES:
            raise CommandError(f"File name “{file}” must end in .csv or .xlsx.")
        if not (armoury := self.get_site_armoury(options["armoury"], options["system"])):
            raise CommandError(f"No site armoury is called “{options['armoury']}”.")
        parts = import_export.build_export_parts(armoury, options["kind"])
        if not file:
            if len(parts) > 1:
                raise CommandError(f"“{armoury}” is exported as {len(parts)} files. Give a file name.")
            self.print_csv(import_export.encode_tables(parts[0], "csv").decode("utf-8-sig"))
            return
        for number, tables in enumerate(parts, 1):
            path = file.with_stem(import_export.format_part_stem(file.stem, number, len(parts)))
            try:
                path.write_bytes(import_export.encode_tables(tables, file_format))
            except OSError as error:
                raise CommandError(f"{path}: {error.strerror}.") from error
            if len(parts) > 1:
                self.stdout.write(f"Wrote part {number} of {len(parts)}: {path}")
