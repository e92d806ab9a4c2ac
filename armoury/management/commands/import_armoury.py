import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError, call_command

from armoury import import_export, statlines
from armoury.management.base import SpreadsheetCommand
from armoury.management.import_options import add_table_arguments, apply_table_options
from armoury.management.import_report import iter_error_lines, iter_note_lines
from armoury.models import Armoury
from armoury.spreadsheets.decoding import ENCODINGS
from armoury.spreadsheets.import_plan import ImportPlan
from armoury.spreadsheets.plan_report import format_row_count
from armoury.spreadsheets.rows import MAX_FILE_BYTES, SpreadsheetError
from armoury.spreadsheets.sections import SpreadsheetContents
from armoury.spreadsheets.text import write_csv
from armoury.staging import ConcurrentChangeError
from armoury.statlines.values import MAX_NAME_LENGTH, normalize_whitespace

# A running server polls for SQLite's write lock, and would miss a shorter gap between transactions.
BATCH_PAUSE_SECONDS = 0.025


class Command(SpreadsheetCommand):
    help = "Import a CSV, TSV, XLSX, JSON or Markdown table into a site armoury, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--system", required=True, choices=list(statlines.SYSTEMS))
        parser.add_argument("--armoury", help="created if missing (default: the file's name)", metavar="NAME")
        parser.add_argument("--accept-conversions", action="store_true", help="allow converted values")
        parser.add_argument("--skip-bad-rows", action="store_true", help="import the other rows")
        parser.add_argument("--dry-run", action="store_true", help="print the rows as CSV and save nothing")
        parser.add_argument(
            "--encoding",
            choices=list(ENCODINGS),
            default="",
            metavar="NAME",
            help=f"of a text file: {', '.join(ENCODINGS)}",
        )
        add_table_arguments(parser)

    def handle(self, *args: Any, file: Path, system: str, dry_run: bool, **options: Any) -> None:
        contents = self._read_file(file, system, options)
        name = normalize_whitespace(options["armoury"] or file.stem[:MAX_NAME_LENGTH])
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise CommandError(f"Armoury name “{name}” must have 1 to {MAX_NAME_LENGTH} characters.")
        existing = self.get_site_armoury(name, system) if options["armoury"] or not dry_run else None
        armoury = existing or Armoury(name=name, system=system)
        plan = import_export.plan_import(contents, armoury)
        rows = plan.list_importable_rows(with_conversions=options["accept_conversions"])
        self._print_report(plan, options)
        if plan.is_text_garbled and not options["encoding"]:
            raise CommandError(
                f"“{plan.encoding_samples[0][:60]}” looks garbled. Give the file's encoding with --encoding: "
                f"{', '.join(ENCODINGS)}. Nothing was saved."
            )
        if dry_run:
            tables = import_export.build_tables(
                system, ((row.kind, row.profile) for row in rows if row.profile)
            )
            self.print_csv(write_csv(tables.values()))
        excluded_count = len(plan.rows) - len(rows) + len(contents.unread_lines)
        if not rows or (excluded_count and (dry_run or not options["skip_bad_rows"])):
            raise CommandError(f"{format_row_count(excluded_count)} cannot be imported. Nothing was saved.")
        if not dry_run:
            if not self.has_database():
                call_command("migrate", verbosity=0)
            try:
                import_export.import_rows(armoury, rows, self._finish_batch)
            except ConcurrentChangeError as error:
                raise CommandError(f"{error} Run the command again.") from error
            counts = ImportPlan(contents, rows).counts
            self.stdout.write(
                f"{armoury}: {counts['new']} new, {counts['changed']} changed, {counts['same']} the same, "
                f"{excluded_count} left out."
            )

    def _finish_batch(self, done_count: int, total_count: int) -> None:
        if self.stderr.isatty():
            self.stderr.write(
                f"\rSaving: {done_count / total_count:.0%}",
                str,
                ending="\n" if done_count == total_count else "",
            )
        time.sleep(BATCH_PAUSE_SECONDS)

    def _read_file(self, file: Path, system: str, options: dict[str, Any]) -> SpreadsheetContents:
        try:
            with file.open("rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
            contents = import_export.read_contents(content, system, options["encoding"])
            apply_table_options(contents, options)
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from error
        except SpreadsheetError as error:
            raise CommandError(str(error)) from error
        return contents

    def _print_report(self, plan: ImportPlan, options: dict[str, Any]) -> None:
        is_verbose, accepts_conversions = options["verbosity"] > 1, options["accept_conversions"]
        for line in iter_note_lines(plan, is_verbose=is_verbose, accepts_conversions=accepts_conversions):
            self.stderr.write(f"Note: {line}", self.style.WARNING)
        for line in iter_error_lines(plan, is_verbose=is_verbose, accepts_conversions=accepts_conversions):
            self.stderr.write(line)
