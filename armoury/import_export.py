"""Import and export operations, shared by the views and the management commands."""

from collections.abc import Iterable, Sequence

from django.db.models import F

from armoury import staging, statlines
from armoury.models import KIND_PLURALS, Armoury, Item
from armoury.spreadsheets.import_plan import ImportPlan, build_import_plan
from armoury.spreadsheets.reading import read_document
from armoury.spreadsheets.row_planner import PlannedRow
from armoury.spreadsheets.sections import SpreadsheetContents
from armoury.spreadsheets.splitting import Tables, split_tables
from armoury.spreadsheets.table_detection import find_sections
from armoury.spreadsheets.text import write_csv
from armoury.statlines import Kind, Profile
from armoury.statlines.values import fold_text

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def read_contents(content: bytes, system: str, encoding: str = "") -> SpreadsheetContents:
    return find_sections(read_document(content, encoding), statlines.SYSTEMS[system])


def plan_import(contents: SpreadsheetContents, armoury: Armoury) -> ImportPlan:
    """Compare `contents` with the items of `armoury`. An unsaved `armoury` causes no queries."""
    if not armoury.pk:
        return build_import_plan(contents, {})
    staging.prepare_write(armoury)
    items = armoury.items.only("armoury", "kind", "key", "data").order_by().iterator()
    profiles = {(item.kind, item.key): item.profile for item in items}
    retired_keys = set(armoury.items.filter(retired=True).values_list("kind", "key"))
    return build_import_plan(contents, profiles, retired_keys)


def import_rows(
    armoury: Armoury, rows: Sequence[PlannedRow], on_progress: staging.ProgressCallback | None = None
) -> None:
    """Add the new rows and update the changed ones, which keep their id and uid and stay retired.

    `armoury` is the instance given to `plan_import`. Raise `ConcurrentChangeError` if it has changed since.
    """
    changes = [(row.kind, row.profile) for row in rows if row.profile and row.status != "same"]
    if not armoury.pk:
        with staging.stage_armoury(armoury):
            on_batch = staging.track_progress(len(changes), on_progress)
            staging.insert_items((Item.from_profile(armoury, *change) for change in changes), on_batch)
            staging.publish_armoury(armoury)
    elif changes:
        stored = armoury.items.order_by().values("kind", "key", "uid", "retired", replaces=F("pk"))
        identities = {
            (row["kind"], row["key"]): {
                "uid": row["uid"],
                "retired": row["retired"],
                "replaced_id": row["replaces"],
            }
            for row in stored
        }
        items = (
            Item.from_profile(armoury, kind, profile, **identities.get((kind, fold_text(profile.name)), {}))
            for kind, profile in changes
        )
        staging.write_items(armoury, items, staging.track_progress(2 * len(changes), on_progress))


def list_imported_items(armoury: Armoury, rows: Sequence[PlannedRow]) -> list[Item]:
    """Return the stored items that `import_rows` added or changed."""
    keys = {(row.kind, fold_text(row.name)) for row in rows if row.status != "same"}
    items = armoury.items.only("armoury", "kind", "key", "name")
    return [item for item in items if (item.kind, item.key) in keys]


def build_tables(
    system: str, entries: Iterable[tuple[str, Profile]], template_kind: Kind | None = None
) -> Tables:
    """Return a table per kind in `entries`, or only the header of `template_kind` if there are none."""
    profiles = {(kind, fold_text(profile.name)): profile for kind, profile in entries}
    tables = {}
    for kind, layout in statlines.SYSTEMS[system].layouts.items():
        rows = [profile for (entry_kind, _), profile in profiles.items() if entry_kind == kind]
        if rows or (not profiles and kind == template_kind):
            tables[KIND_PLURALS[kind]] = layout.format_table(rows)
    return tables


def build_export_parts(armoury: Armoury, kind: Kind | None = None) -> list[Tables]:
    """Return the tables of each export file, split to stay within the import limits."""
    items = armoury.items.in_use().filter(kind__in=[kind] if kind else KIND_PLURALS).order_by("pk")
    entries = ((item.kind, item.profile) for item in items.only("armoury", "kind", "data"))
    return split_tables(build_tables(armoury.system, entries, kind or "weapon"))


def format_part_stem(stem: str, part_number: int, part_count: int) -> str:
    return stem if part_count == 1 else f"{stem}-{part_number}-of-{part_count}"


def encode_tables(tables: Tables, file_format: str) -> bytes:
    if file_format == "xlsx":
        from armoury.spreadsheets.xlsx import write_xlsx  # deferred to reduce startup time

        return write_xlsx(tables)
    # Without the byte-order mark, Excel reads UTF-8 as a Windows code page.
    return write_csv(tables.values()).encode("utf-8-sig")
