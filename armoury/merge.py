"""Three-way merge for every form that edits stored values.

A page carries the values that it was rendered from (the base) in a hidden input. On POST, a field that the
user did not edit takes the stored value, and a field that both sides changed is a conflict. Build the form
from rows read under a lock, save under the same lock, and include `forms/merge.html` in the template.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import msgspec
from django import forms
from django.core.exceptions import BadRequest
from django.db import models
from django.http import QueryDict

BASE_INPUT_NAME = "merge_base"

# A field's value as its inputs hold it. None stands for a row that does not exist.
type InputValue = str | bool | list[str | bool] | None


class MergeBase(msgspec.Struct):
    values: dict[str, InputValue] = {}
    conflict_keys: list[str] = []


@dataclass
class Conflict:
    key: str
    label: str
    stored_text: str
    submitted_text: str


class ThreeWayMerge:
    """Rewrites a copy of the submitted `data`, so that forms validate and display the merged values.

    A form that is rendered again is therefore based on the values stored now.
    """

    def __init__(self, data: QueryDict | None) -> None:
        self.data = QueryDict(mutable=True) if data is None else data.copy()
        self.base = _decode_base(self.data.get(BASE_INPUT_NAME, ""))
        self.stored_values: dict[str, InputValue] = {}
        self.conflicts: list[Conflict] = []

    def encode_next_base(self) -> str:
        conflict_keys = [conflict.key for conflict in self.conflicts]
        return msgspec.json.encode(MergeBase(self.stored_values, conflict_keys)).decode()

    def get_base_value(self, key: str, default: InputValue) -> Any:
        return self.base.values.get(key, default) if self.base else default

    def get_stale_keys(self) -> list[str]:
        """Return the keys whose stored value has changed since the page was rendered."""
        return [key for key, value in self.stored_values.items() if self.get_base_value(key, value) != value]

    def merge_form(self, form: forms.BaseForm, label_prefix: str = "") -> None:
        """Merge each enabled field of `form`, whose initial values must be the stored ones."""
        for bound_field in form:
            if not bound_field.field.disabled:
                label = f"{label_prefix}{bound_field.label}"
                self.merge_field(bound_field.html_name, bound_field.field, bound_field.initial, label)
        if form.is_bound:
            form.data = self.data

    def merge_field(self, name: str, field: forms.Field, stored: Any, label: str) -> None:
        stored = format_input_value(field, stored)
        submitted = read_input_value(field, self.data, name)
        if self.base and name not in self.base.values:
            merged = self.stored_values[name] = stored  # the field was not on the page
        elif self.base and isinstance(field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField):
            # Each option is merged separately, as a checkbox is, so a set never conflicts.
            self.stored_values[name] = stored
            base = set(self.get_base_value(name, None) or ())
            added, removed = set(submitted) - base, base - set(submitted)
            merged = sorted((set(stored) | added) - removed)
        else:
            merged = self.merge_value(name, label, stored, submitted, field)
        if merged != submitted:
            write_input_value(field, self.data, name, merged)

    def merge_value(
        self, key: str, label: str, stored: Any, submitted: Any, field: forms.Field | None = None
    ) -> Any:
        """Return the merged value. On a conflict, record it and return `submitted`."""
        self.stored_values[key] = stored
        if self.base is None or submitted == stored:
            return submitted
        base = self.base.values.get(key)
        if key in self.base.conflict_keys:
            choice = self.data.get(f"merge_choice-{key}")
            if choice == "stored":
                return stored
            if choice == "submitted" and stored == base:
                return submitted
        elif submitted == base:
            return stored
        elif stored == base:
            return submitted
        self.conflicts.append(
            Conflict(
                key, label, _format_conflict_value(stored, field), _format_conflict_value(submitted, field)
            )
        )
        return submitted


class MergeFormMixin(forms.BaseForm):
    """Merges the form before validation. The form is invalid while it has a conflict."""

    @cached_property
    def merge(self) -> ThreeWayMerge:
        return self.build_merge()

    def build_merge(self) -> ThreeWayMerge:
        merge = ThreeWayMerge(cast(QueryDict, self.data) if self.is_bound else None)
        merge.merge_form(self)
        return merge

    def full_clean(self) -> None:
        conflicts = self.merge.conflicts
        super().full_clean()
        for conflict in conflicts:
            message = f"Someone else also changed “{conflict.label}”. Choose a version above."
            self.add_error(conflict.key if conflict.key in self.fields else None, message)


def lock_row(model: type[models.Model], pk: object) -> None:
    """Lock the row until the transaction ends. On SQLite, the transaction already excludes other writers."""
    list(model._base_manager.select_for_update(no_key=True).filter(pk=pk).order_by().values_list("pk"))


def format_input_value(field: forms.Field, value: Any) -> Any:
    """Return what a browser submits for `field` when it displays `value`."""
    value, widget = field.prepare_value(value), field.widget
    if isinstance(widget, forms.MultiWidget):
        parts = zip(widget.widgets, widget.decompress(value) or (), strict=True)
        value = [part_widget.format_value(part) for part_widget, part in parts]
    return _normalize_value(field, value)


def read_input_value(field: forms.Field, data: QueryDict, name: str) -> Any:
    return _normalize_value(field, field.widget.value_from_datadict(data, {}, name))


def write_input_value(field: forms.Field, data: QueryDict, name: str, value: Any) -> None:
    widget = field.widget
    if isinstance(widget, forms.MultiWidget):
        for index, part in enumerate(value):
            data[f"{name}_{index}"] = part
    elif isinstance(value, bool):
        data.pop(name, None)
        if value:
            data[name] = "on"
    elif getattr(widget, "allow_multiple_selected", False):
        data.setlist(name, value)
    else:
        data[name] = ",".join(value) if isinstance(value, list) else value  # the admin's list of raw ids


def _normalize_value(field: forms.Field, value: Any) -> InputValue:
    if isinstance(field, forms.BooleanField):
        return bool(value)
    if isinstance(field, forms.MultiValueField):
        return [_normalize_text(part) for part in value]
    if isinstance(field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField):
        return [*sorted(map(_normalize_text, value or ()))]
    return _normalize_text(value)


def _normalize_text(value: Any) -> str:
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _format_conflict_value(value: InputValue, field: forms.Field | None) -> str:
    match value:
        case None:
            return "(removed)"
        case bool():
            return "yes" if value else "no"
        case list():
            return " / ".join(_format_conflict_value(part, None) for part in value)
    choices = getattr(field.widget, "choices", ()) if field else ()
    return next((str(label) for key, label in choices if str(key) == value), value or "(empty)")


def _decode_base(text: str) -> MergeBase | None:
    try:
        return msgspec.json.decode(text, type=MergeBase) if text else None
    except msgspec.DecodeError as error:
        raise BadRequest(f"The form field {BASE_INPUT_NAME!r} is invalid: {error}.") from None
