"""The `import_armoury` options that correspond to the controls of the preview."""

from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.management import CommandError

from armoury.models import KINDS
from armoury.spreadsheets.corrections import CorrectionKey
from armoury.spreadsheets.headings import IGNORED, TO_NOTES, HeadingMatcher
from armoury.spreadsheets.sections import NO_HEADER, Section, SpreadsheetContents
from armoury.statlines.values import fold_text

_CORRECTION_OPTIONS = {  # flag → metavar, help
    "--set": ("COLUMN=VALUE", "use one value in every row"),
    "--replace": ("COLUMN:OLD=NEW", "replace one value wherever the column has it"),
    "--replace-invalid": ("COLUMN=VALUE", "replace each value that has an error, and keep it in the notes"),
}


def parse_header_row(text: str) -> int:
    return NO_HEADER if text == "none" else int(text)


def add_table_arguments(parser: ArgumentParser) -> None:
    table = parser.add_argument_group("for the only table, or else for the tables whose kind is in doubt")
    table.add_argument("--kind", choices=list(KINDS), help="the kind of item in the table")
    table.add_argument("--header-row", type=parse_header_row, metavar="NUMBER|none")
    table.add_argument("--columns", metavar="A,B,…", help="in order; empty for the notes, - to leave out")
    corrections = parser.add_argument_group("corrections, for every table")
    for flag, (metavar, help_text) in _CORRECTION_OPTIONS.items():
        corrections.add_argument(flag, action="append", default=[], metavar=metavar, help=help_text)
    corrections.add_argument("--number-duplicates", action="store_true", help="add (2) to a repeated name")


def apply_table_options(contents: SpreadsheetContents, options: dict[str, Any]) -> None:
    contents.should_number_duplicates = options["number_duplicates"]
    sections = contents.sections
    selected = sections if len(sections) == 1 else [other for other in sections if other.is_kind_in_doubt]
    if not selected and any(options[name] is not None for name in ("kind", "header_row", "columns")):
        raise CommandError(
            f"The file has {len(sections)} tables and none is in doubt, so --kind, --header-row and "
            "--columns apply to none. The preview in the browser has these choices for each table."
        )
    for section in selected:
        if options["header_row"] is not None:
            section.select_header(options["header_row"])
        section.selected_kind = options["kind"]
        if options["columns"] and not section.is_kind_in_doubt:
            _map_columns(section, options["columns"].split(","))
    for flag, column, old_value, new_value in _iter_corrections(options):
        headings = [(section, _find_heading(section, column)) for section in sections]
        if not any(heading or section.is_kind_in_doubt for section, heading in headings):
            raise CommandError(f"{flag}: “{column}” is not a column of {_describe_headings(sections[0])}.")
        for section, heading in headings:
            if heading:
                key = CorrectionKey.for_value(heading, old_value)
                if flag != "--replace":
                    key = CorrectionKey("all" if flag == "--set" else "invalid", heading)
                section.corrections[key] = new_value.strip() or "-"


def _iter_corrections(options: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    """Yield the flag, column, old value and new value of each correction option."""
    for flag, (metavar, _) in _CORRECTION_OPTIONS.items():
        for text in options[flag.removeprefix("--").replace("-", "_")]:
            left, equals_sign, new_value = text.rpartition("=")
            column, colon, old_value = left.partition(":")
            if not equals_sign or bool(colon) != (flag == "--replace"):
                raise CommandError(f"{flag} takes {metavar}, not “{text}”.")
            yield flag, column, old_value, new_value


def _find_heading(section: Section, column: str) -> str | None:
    """Return the layout heading for `column`, which is a label in the file or a spelling of a heading."""
    for label, target in zip(section.labels, section.targets, strict=True):
        if fold_text(label) == fold_text(column) and target not in (TO_NOTES, IGNORED):
            return target
    return HeadingMatcher(section.layout).match_headings([column]).get(0)


def _map_columns(section: Section, names: list[str]) -> None:
    if len(names) > (column_count := len(section.labels)):
        raise CommandError(f"--columns has {len(names)} entries, but the table has {column_count} columns.")
    headings = HeadingMatcher(section.layout).match_headings(names)
    for index, name in enumerate(names):
        target = headings.get(index) or {"": TO_NOTES, "-": IGNORED}.get(name.strip())
        if not target:
            raise CommandError(
                f"--columns: “{name}” is repeated, or is not a column of {_describe_headings(section)}."
            )
        section.column_overrides[index] = target


def _describe_headings(section: Section) -> str:
    return f"{section.kind}: {', '.join([*section.layout.headings, *section.layout.foreign_headings])}"
