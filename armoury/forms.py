"""Armoury and item forms, shared by Django admin and the GM views."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from armoury.merge import MergeFormMixin
from armoury.models import Armoury, Item
from armoury.statlines import Column, Layout, StatlineError
from armoury.statlines.layout import NOTES
from armoury.statlines.values import fold_text


class ArmouryForm(MergeFormMixin, forms.ModelForm[Armoury]):
    class Meta:
        model = Armoury
        fields = ["name", "system"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk and "system" in self.fields:
            self.fields["system"].disabled = True

    def clean(self) -> None:
        super().clean()
        name, system = self.cleaned_data.get("name", ""), self.cleaned_data.get("system")
        sibling_armouries = Armoury.objects.filter(owner=self.instance.owner_id, system=system)
        if sibling_armouries.filter(name__iexact=name).exclude(pk=self.instance.pk).exists():
            self.add_error("name", "Another armoury for this rule system has that name.")


class DatalistInput(forms.TextInput):
    """A text input with a `<datalist>` of `suggestions`."""

    def __init__(self, suggestions: Sequence[str]) -> None:
        super().__init__({"autocomplete": "off"})
        self.suggestions = suggestions

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        field = super().render(name, value, {**(attrs or {}), "list": f"{name}-options"}, renderer)
        options = format_html_join("", '<option value="{}">', ((text,) for text in self.suggestions))
        return format_html('{}<datalist id="{}-options">{}</datalist>', field, name, options)


class ItemForm(MergeFormMixin, forms.ModelForm[Item]):
    """Base class for `build_item_form_class`, which adds a field for each column."""

    class Meta:
        model = Item
        fields = ["retired"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.columns = {column.heading: column.field for column in self.instance.layout.columns}
        if self.instance.pk:
            self.initial = {self.columns[heading]: text for heading, text in self.instance.cells.items()}
            self.initial["retired"] = self.instance.retired

    def clean(self) -> None:
        super().clean()
        item = self.instance
        try:
            profile = item.layout.parse_cells(
                {heading: self.cleaned_data.get(field, "") for heading, field in self.columns.items()}
            )
        except StatlineError as error:
            for cell_error in error.errors:
                self.add_error(self.columns[cell_error.column], cell_error.message)
            return
        if (
            item.armoury.items.filter(kind=item.kind, key=fold_text(profile.name))
            .exclude(pk=item.pk)
            .exists()
        ):
            self.add_error("name", f"This armoury already has “{profile.name}”. Choose another name.")
        else:
            item.profile = profile


def _build_column_field(column: Column) -> forms.CharField:
    if column is NOTES:
        help_text = "Everyone who can open this armoury, players included, can read these."
        return forms.CharField(required=False, widget=forms.Textarea({"rows": 3}), help_text=help_text)
    widget = DatalistInput(column.suggestions) if column.suggestions else forms.TextInput()
    if column.is_wide:
        widget.attrs["size"] = 60
    is_self_explanatory = column.unit or column.field == "name"
    return forms.CharField(
        label=column.label,
        required=False,  # `Layout.parse_cells` validates required columns
        help_text="" if is_self_explanatory else f"{capfirst(column.format_description)}.",
        widget=widget,
    )


def build_item_form_class(layout: Layout) -> type[ItemForm]:
    fields = {column.field: _build_column_field(column) for column in layout.columns}
    fields[NOTES.field] = fields.pop(NOTES.field)  # last
    return type("ItemForm", (ItemForm,), {**fields, "field_order": list(fields)})
