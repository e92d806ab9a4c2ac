"""The house rules form, which shows each value with its default and a reset button."""

from typing import Any

import msgspec
from crispy_forms.layout import Div, Field, Fieldset, Layout
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from combat.rules.state import HouseRules
from combat.web.struct_forms.forms import StructForm
from combat.web.struct_forms.schema import (
    Data,
    EditableField,
    diff_data,
    get_editable_data,
    list_editable_fields,
)


class HouseRuleLayout:
    """A crispy layout object that renders one partial of `campaigns/house_rule.html`."""

    def __init__(self, partial_name: str, **context: Any) -> None:
        self.template_name, self.context = f"campaigns/house_rule.html#{partial_name}", context

    def render(self, form: StructForm, *args: Any, **kwargs: Any) -> SafeString:
        path = self.context["path"]
        return render_to_string(
            self.template_name, self.context | {"field": path in form.fields and form[path]}
        )


class HouseRulesForm(StructForm):
    """If the data has `reset`, the rule at that path takes its default and the others are saved."""

    def __init__(self, data: QueryDict | None, house_rules: HouseRules) -> None:
        self.house_rules_type = type(house_rules)
        self.defaults = get_editable_data(type(house_rules)())
        super().__init__(data, house_rules)

    @property
    def non_default_values(self) -> Data:
        """The values to store. Omitted rules follow later changes to their defaults."""
        return diff_data(self.struct, self.defaults, self.result)

    def has_stale_reset(self) -> bool:
        """Return whether a reset would discard a value that was saved after the page was rendered."""
        path = self.data.get("reset")
        return any(
            "reset_all" in self.data or key.partition(":")[0] == path for key in self.merge.get_stale_keys()
        )

    def clean(self) -> None:
        if self.has_stale_reset():
            message = "Someone else changed what you are resetting. Check its value below, then reset again."
            self.add_error(None, message)
        super().clean()
        if not self.errors:
            house_rules = msgspec.convert(self.result, self.house_rules_type)
            for name, message in house_rules.list_conflicts().items():
                if name in self.changes:
                    self.add_error(None, message)

    def build_layout(self, blocks: dict[str, Any]) -> Layout:
        general_blocks = [
            blocks.pop(editable_field.name)
            for editable_field in self.editable_fields
            if editable_field.shape == "value"
        ]
        return Layout(Fieldset("General", Div(*general_blocks, css_class="fields")), *blocks.values())

    def add_struct_field(self, editable_field: EditableField, path: str, value: Any) -> Any:
        block = super().add_struct_field(editable_field, path, value)
        if editable_field.shape == "group":
            return block
        if _is_row_path(path):
            return HouseRuleLayout("rule", path=path, default="")
        default = self._get_default(path)
        context = {"path": path, "title": editable_field.title, "is_changed": value != default}
        if isinstance(block, Field):
            return HouseRuleLayout(
                "rule", default=_format_value(self.fields[path].prepare_value(default)), **context
            )
        block.append(
            HouseRuleLayout(
                "default", default="; ".join(_format_row(editable_field, row) for row in default), **context
            )
        )
        return block

    def read_struct_field(self, editable_field: EditableField, path: str) -> Any:
        if path == self.data.get("reset") and not _is_row_path(path):
            return self._get_default(path)
        return super().read_struct_field(editable_field, path)

    def _get_default(self, path: str) -> Any:
        value: Any = self.defaults
        for name in path.split("-"):
            value = value[name]
        return value


def _is_row_path(path: str) -> bool:
    return any(segment.isdecimal() for segment in path.split("-"))


def _format_value(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _format_row(editable_field: EditableField, row: Data) -> str:
    name, *values = (
        _format_value(row[column.name]) for column in list_editable_fields(editable_field.struct)
    )
    return f"{name} {' / '.join(values)}"
