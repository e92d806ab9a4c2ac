"""Splits an export into files that are each within the import limits, whatever the armoury's size."""

import html

from armoury.spreadsheets.rows import MAX_FILE_BYTES, MAX_ROWS

type Tables = dict[str, list[list[str]]]  # by title; the first row of each is its header

# At least the quotes, separator and apostrophe of a CSV cell, and the compressed markup of an XLSX cell.
CELL_OVERHEAD_BYTES = 8
# 10% is reserved for headers and the workbook's fixed parts.
MAX_PART_BYTES = MAX_FILE_BYTES * 9 // 10


def split_tables(tables: Tables) -> list[Tables]:
    parts: list[Tables] = [{}]
    row_count = byte_count = 0
    for title, (header, *rows) in tables.items():
        if not rows:
            parts[-1][title] = [header]
        for row in rows:
            # XML's escapes are longer than CSV's, so this bounds both formats.
            row_bytes = len(html.escape("".join(row)).encode()) + CELL_OVERHEAD_BYTES * len(row)
            if row_count == MAX_ROWS or byte_count + row_bytes > MAX_PART_BYTES:
                parts.append({})
                row_count = byte_count = 0
            parts[-1].setdefault(title, [header]).append(row)
            row_count += 1
            byte_count += row_bytes
    return parts
