from collections import Counter
from typing import Any

import msgspec
from crispy_forms.layout import Div, Field, Layout
from django import forms
from django.forms.utils import flatatt
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from combat.campaigns.models import MAX_NAME_LENGTH, Campaign
from combat.characters.available_items import DEFAULT_QUANTITIES, get_available_items
from combat.characters.models import Character
from combat.rules.commands.inventory import EditSheet, add_to_inventory
from combat.rules.d6.sheet import D6Sheet
from combat.rules.sheet import Sheet
from combat.web.sheets.skills import SkillsField
from combat.web.struct_forms.forms import StructForm
from combat.web.struct_forms.schema import EditableField

KIND_LABELS = {**dict(Character.Role.choices), "template": "Enemy template"}
STARTING_ITEM_KINDS = ("weapon", "armour")


def get_role_fields(kind: str) -> dict[str, Any]:
    return {"role": Character.Role.NPC, "is_template": True} if kind == "template" else {"role": kind}


class FastSelect(forms.Select):
    """A `Select` without Django's per-option template, which takes a second for a large armoury."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = ((key, " selected" if str(key) == value else "", label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', rows)
        html_attrs = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, html_attrs, options)


class CopyForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    kind = forms.ChoiceField(choices=KIND_LABELS.items())


class SheetForm(StructForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)

    def __init__(self, data: QueryDict | None, campaign: Campaign, sheet: Sheet, **kwargs: Any) -> None:
        self.campaign, self.sheet = campaign, sheet
        super().__init__(data, sheet, **kwargs)

    def add_struct_field(self, editable_field: EditableField, path: str, value: Any) -> Any:
        if path == "skills" and isinstance(self.sheet, D6Sheet):
            self.fields[path] = SkillsField(self.campaign, self.sheet)
            return Field(path)
        return super().add_struct_field(editable_field, path, value)

    def build_layout(self, blocks: dict[str, Any]) -> Layout:
        """Lay out the declared fields, then integer fields in a grid, then the others, textareas last."""
        integer_names = [name for name in blocks if isinstance(self.fields.get(name), forms.IntegerField)]
        other_names = sorted((name for name in blocks if name not in integer_names), key=self._is_long_text)
        return Layout(
            Div(*self.declared_fields, css_class="fields wide"),
            Div(*map(blocks.get, integer_names), css_class="fields"),
            *map(blocks.get, other_names),
        )

    def _is_long_text(self, name: str) -> bool:
        return name in self.fields and isinstance(self.fields[name].widget, forms.Textarea)


class NewCharacterForm(SheetForm):
    excluded_fields = ("health", "conditions")

    kind = forms.ChoiceField(choices=KIND_LABELS.items())
    weapon = forms.ChoiceField(required=False, widget=FastSelect)
    armour = forms.ChoiceField(required=False, widget=FastSelect)

    def __init__(self, data: QueryDict | None, campaign: Campaign, kind: str) -> None:
        super().__init__(data, campaign, campaign.system.sheet_type(), initial={"kind": kind})
        self.available_items = get_available_items(campaign)
        self.fields["name"].widget.attrs["autofocus"] = True
        for name in STARTING_ITEM_KINDS:
            field: Any = self.fields[name]
            field.choices = [("", "None"), *self._list_item_choices(name)]

    def _list_item_choices(self, kind: str) -> list[tuple[int, str]]:
        """Return `(pk, label)` for items of `kind`. A duplicate name is labelled with its armoury."""
        items = self.available_items.filter(kind=kind).values_list("pk", "name", "armoury__name")
        name_counts = Counter(name for _, name, _ in items)
        return [(pk, f"{name} ({armoury})" if name_counts[name] > 1 else name) for pk, name, armoury in items]

    def save(self) -> Character:
        campaign, values = self.campaign, self.cleaned_data
        sheet = msgspec.convert(self.result, campaign.system.sheet_type)
        sheet.set_health(sheet.max_health)
        for item in self.available_items.filter(
            pk__in=[values[name] for name in STARTING_ITEM_KINDS if values[name]]
        ):
            kind: Any = item.kind
            add_to_inventory(
                sheet, kind, item.profile, item.uid, DEFAULT_QUANTITIES[kind], campaign.house_rules
            )
        character = Character.from_sheet(campaign, values["name"], sheet, **get_role_fields(values["kind"]))
        character.save()
        return character


class EditCharacterForm(SheetForm):
    kind = forms.ChoiceField(choices=KIND_LABELS.items(), required=False)

    def __init__(self, data: QueryDict | None, character: Character, *, is_gm: bool) -> None:
        self.excluded_fields = () if is_gm else ("gm_notes",)
        super().__init__(
            data,
            character.campaign,
            character.sheet,
            initial={"name": character.name, "kind": character.kind},
        )
        self.character = character
        self.fields["kind"].disabled = not is_gm

    def clean(self) -> None:
        super().clean()
        if "health" in self.changes:
            if self.result["health"] > (maximum := self.result["max_health"]):
                self.add_error(
                    "health", f"Health {self.result['health']} is more than full health, which is {maximum}."
                )
        elif "max_health" in self.changes and self.stored_data["health"] == self.stored_data["max_health"]:
            self.changes["health"] = self.changes["max_health"]  # full health stays full

    @property
    def new_kind(self) -> str:
        """The submitted `kind`, or "" if it is unchanged."""
        return self.cleaned_data["kind"] if "kind" in self.changed_data else ""

    def get_command(self) -> EditSheet | None:
        """Return the `EditSheet` command for the edits, or None if there are none."""
        name = self.cleaned_data["name"] if "name" in self.changed_data else ""
        return (
            EditSheet(actor=self.character.key, name=name, changes=self.changes)
            if name or self.changes
            else None
        )
