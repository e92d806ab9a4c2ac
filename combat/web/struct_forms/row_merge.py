"""Three-way merge of a table of structs. A row is identified by its first cell, since indexes shift."""

from typing import Any

from armoury.merge import ThreeWayMerge, format_input_value, read_input_value, write_input_value
from combat.web.struct_forms.fields import create_field
from combat.web.struct_forms.schema import Data, EditableField, build_blank_row, list_editable_fields

type Cells = list[Any]


class RowMerge:
    def __init__(self, merge: ThreeWayMerge, editable_field: EditableField, path: str) -> None:
        self.merge, self.editable_field, self.path = merge, editable_field, path
        self.fields = {
            cell.name: create_field(cell.type_info, label=cell.title)
            for cell in list_editable_fields(editable_field.struct)
        }

    def merge_rows(self, stored_rows: list[Data], submitted_prefixes: list[str]) -> None:
        """Rewrite the submitted table as the stored rows, then the user's new rows, then a blank row."""
        stored = _index_by_name([self._format_row(row) for row in stored_rows])
        submitted = [self._read_row(prefix) for prefix in submitted_prefixes]
        base_names = self.merge.get_base_value(self.path, list(stored)) or []
        edited = dict(zip(base_names, submitted, strict=False))
        blank_cells = self._format_row(build_blank_row(self.editable_field.struct))
        new_rows = []
        for cells in filter(None, submitted[len(base_names) :]):
            if cells[0] in stored and cells[0] not in edited:
                edited[cells[0]] = cells  # both sides added a row with this name
            elif cells != blank_cells:
                new_rows.append(cells)
        names, rows = [], []
        for name in stored | edited:
            merged = self._merge_row(name, stored.get(name), edited.get(name, stored.get(name)))
            if merged or name in stored:
                names.append(name)
                rows.append((merged or stored[name], merged is None))
        self.merge.stored_values[self.path] = names
        self._write_rows(rows + [(cells, False) for cells in (*new_rows, blank_cells)])

    def _merge_row(self, name: str, stored: Cells | None, submitted: Cells | None) -> Cells | None:
        key, label = f"{self.path}:{name}", f"{self.editable_field.title}: {name}"
        self.merge.stored_values[key] = stored
        if stored is None or submitted is None:
            for column, value in zip(self.fields, stored or (), strict=False):
                self.merge.stored_values[f"{key}:{column}"] = value
            cells: Cells | None = self.merge.merge_value(key, label, stored, submitted)
            return cells
        return [
            self.merge.merge_value(
                f"{key}:{column}", f"{label}, {field.label}", stored[index], submitted[index], field
            )
            for index, (column, field) in enumerate(self.fields.items())
        ]

    def _format_row(self, row: Data) -> Cells:
        return [format_input_value(field, row[column]) for column, field in self.fields.items()]

    def _read_row(self, prefix: str) -> Cells | None:
        data = self.merge.data
        if data.get(f"{prefix}-remove"):
            return None
        return [read_input_value(field, data, f"{prefix}-{column}") for column, field in self.fields.items()]

    def _write_rows(self, rows: list[tuple[Cells, bool]]) -> None:
        data = self.merge.data
        for name in [name for name in data if name.startswith(f"{self.path}-")]:
            del data[name]
        for index, (cells, is_removed) in enumerate(rows):
            for (column, field), value in zip(self.fields.items(), cells, strict=True):
                write_input_value(field, data, f"{self.path}-{index}-{column}", value)
            if is_removed:
                data[f"{self.path}-{index}-remove"] = "on"


def _index_by_name(rows: list[Cells]) -> dict[str, Cells]:
    """Key each row by its first cell, with the row number appended to a repeated name."""
    indexed: dict[str, Cells] = {}
    for row_number, cells in enumerate(rows, 1):
        indexed[f"{cells[0]} (row {row_number})" if cells[0] in indexed else cells[0]] = cells
    return indexed
