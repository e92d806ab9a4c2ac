"""Helpers that plan, import and export spreadsheet content."""

from armoury import import_export
from armoury.models import Armoury
from tests.support.armoury_samples import WEAPONS


def encode_content(content):
    return content.encode() if isinstance(content, str) else content


def build_plan(content, system="d100", armoury=None):
    armoury = armoury or Armoury(system=system)
    return import_export.plan_import(
        import_export.read_contents(encode_content(content), armoury.system), armoury
    )


def parse_cells(content, system="d100"):
    """Return the canonical cells of each row, asserting that no row has errors."""
    plan = build_plan(content, system)
    assert [error for row in plan.rows for error in row.errors] == []
    return [dict(zip(*row.layout.format_table([row.profile]), strict=True)) for row in plan.rows]


def export_single_file(armoury, file_format):
    [tables] = import_export.build_export_parts(armoury)
    return import_export.encode_tables(tables, file_format)


def import_content(armoury, content=WEAPONS):
    plan = build_plan(content, armoury=armoury)
    import_export.import_rows(armoury, plan.list_importable_rows(with_conversions=True))
    return plan
