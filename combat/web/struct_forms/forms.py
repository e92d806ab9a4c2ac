"""A form generated from an annotated struct, which saves only the values that its user edited."""

from itertools import count, takewhile
from typing import Any

import msgspec
from crispy_forms.helper import FormHelper
from crispy_forms.layout import Div, Field, Fieldset, Layout
from django import forms
from django.http import QueryDict
from msgspec import Struct

from armoury.merge import MergeFormMixin, ThreeWayMerge
from combat.web.struct_forms.fields import create_field
from combat.web.struct_forms.row_merge import RowMerge
from combat.web.struct_forms.schema import (
    Data,
    EditableField,
    build_blank_row,
    diff_data,
    get_editable_data,
    list_editable_fields,
    merge_data,
)


class StructForm(MergeFormMixin, forms.Form):
    """Once valid, `result` is the edited struct's data and `changes` its top-level values that were edited.

    A field is named by its path, as in `cover-light` or `weapon_types-0-name`.
    """

    excluded_fields: tuple[str, ...] = ()

    def __init__(self, data: QueryDict | None, value: Struct, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self.struct, self.stored_data = type(value), get_editable_data(value)
        self.result: Data = {}
        self.changes: Data = {}
        self._merge = ThreeWayMerge(data)
        self._row_prefixes: tuple[str, ...] = ()
        self._group_titles: dict[str, str] = {}
        if self.is_bound:
            self.data = self._merge.data
        self.editable_fields = [
            editable_field
            for editable_field in list_editable_fields(self.struct)
            if editable_field.name not in self.excluded_fields
        ]
        self.helper = FormHelper()
        self.helper.form_tag = self.helper.include_media = False
        self.helper.disable_csrf = True
        self.helper.layout = self.build_layout(
            {
                editable_field.name: self.add_struct_field(
                    editable_field, editable_field.name, self.stored_data[editable_field.name]
                )
                for editable_field in self.editable_fields
            }
        )

    def build_merge(self) -> ThreeWayMerge:
        """Tables are merged earlier, in `_add_rows`, because the result decides which fields exist."""
        for name, field in self.fields.items():
            if not (field.disabled or name.startswith(self._row_prefixes)):
                group_title = self._group_titles.get(name.rpartition("-")[0])
                label = f"{group_title}: {field.label}" if group_title else str(self[name].label)
                self._merge.merge_field(name, field, self[name].initial, label)
        return self._merge

    def build_layout(self, blocks: dict[str, Any]) -> Layout:
        """Return the layout of `blocks`, which holds a layout object for each top-level field."""
        return Layout(*blocks.values())

    def add_struct_field(self, editable_field: EditableField, path: str, value: Any) -> Any:
        """Add the form fields for `editable_field` at `path`, and return their layout object."""
        if editable_field.shape == "group":
            self._group_titles[path] = editable_field.title
            return Fieldset(
                editable_field.title, Div(*self._add_group(editable_field, path, value), css_class="fields")
            )
        if editable_field.shape == "rows":
            return Fieldset(editable_field.title, *self._add_rows(editable_field, path, value))
        self.fields[path] = create_field(
            editable_field.type_info,
            label=editable_field.title,
            help_text=editable_field.description,
            initial=value,
        )
        return Field(path)

    def read_struct_field(self, editable_field: EditableField, path: str) -> Any:
        if editable_field.shape == "rows":
            rows = [
                row
                for row in self._list_submitted_row_paths(path)
                if not self._is_row_omitted(editable_field, row)
            ]
            if len(rows) > (maximum := getattr(editable_field.type_info, "max_length", None) or len(rows)):
                self.add_error(None, f"{editable_field.title}: list at most {maximum}.")
            return [self._read_group(editable_field, row) for row in rows]
        return (
            self._read_group(editable_field, path)
            if editable_field.shape == "group"
            else self.cleaned_data[path]
        )

    def clean(self) -> None:
        if self.errors:
            return
        submitted = {
            editable_field.name: self.read_struct_field(editable_field, editable_field.name)
            for editable_field in self.editable_fields
        }
        edits = diff_data(self.struct, self.stored_data, submitted)
        self.result = merge_data(self.struct, self.stored_data, edits)
        self.changes = {name: self.result[name] for name in edits}
        if not self.errors:
            self._validate_struct(self.result, self.struct, None)

    def _add_group(self, editable_field: EditableField, path: str, value: Data) -> list[Any]:
        return [
            self.add_struct_field(child, f"{path}-{child.name}", value[child.name])
            for child in list_editable_fields(editable_field.struct)
        ]

    def _add_rows(self, editable_field: EditableField, path: str, values: list[Data]) -> list[Div]:
        """Add the fields of each row, and of one extra row that is ignored unless it is edited."""
        RowMerge(self._merge, editable_field, path).merge_rows(values, self._list_submitted_row_paths(path))
        self._row_prefixes += (f"{path}-",)
        row_count = len(self._list_submitted_row_paths(path)) if self.is_bound else len(values) + 1
        rows = []
        for index in range(row_count):
            row, is_extra = f"{path}-{index}", index == row_count - 1
            value = (
                values[index]
                if index < len(values) and not is_extra
                else build_blank_row(editable_field.struct)
            )
            cells = self._add_group(editable_field, row, value)
            if is_extra:
                self.fields[f"{row}-{list_editable_fields(editable_field.struct)[0].name}"].widget.attrs[
                    "placeholder"
                ] = "Add one"
            else:
                self.fields[f"{row}-remove"] = forms.BooleanField(label="Remove", required=False)
                cells.append(Field(f"{row}-remove"))
            if self._is_row_omitted(editable_field, row) if self.is_bound else is_extra:
                for child in list_editable_fields(editable_field.struct):
                    self.fields[f"{row}-{child.name}"].required = False
            rows.append(Div(*cells, css_class="fields struct-row"))
        return rows

    def _list_submitted_row_paths(self, path: str) -> list[str]:
        submitted = {name.rpartition("-")[0] for name in self.data}
        return list(takewhile(submitted.__contains__, (f"{path}-{index}" for index in count())))

    def _is_row_omitted(self, editable_field: EditableField, row: str) -> bool:
        if f"{row}-remove" in self.fields:
            return bool(self[f"{row}-remove"].data)
        cells = (self[f"{row}-{child.name}"] for child in list_editable_fields(editable_field.struct))
        return not any(cell.field.has_changed(cell.initial, cell.data) for cell in cells)

    def _read_group(self, editable_field: EditableField, path: str) -> Data:
        data = {
            child.name: self.read_struct_field(child, f"{path}-{child.name}")
            for child in list_editable_fields(editable_field.struct)
        }
        self._validate_struct(
            data, editable_field.struct, next(name for name in self.fields if name.startswith(f"{path}-"))
        )
        return data

    def _validate_struct(self, data: Data, struct: type[Struct], field: str | None) -> None:
        try:
            msgspec.convert(data, struct)
        except msgspec.ValidationError as error:
            # The cause is what `__post_init__` raised, without msgspec's path after it.
            self.add_error(field, str(error.__cause__ or error))
