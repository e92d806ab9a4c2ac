"""Django form fields for msgspec types. Initial and cleaned values are JSON-compatible data."""

from typing import Any

import msgspec
from django import forms
from msgspec import inspect

from armoury.statlines.dice import Dice, parse_dice
from armoury.statlines.values import ParseError

MAX_SINGLE_LINE_LENGTH = 300  # a longer `max_length` gets a textarea


class DiceField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return str(Dice(**value)) if isinstance(value, dict) else value

    def clean(self, value: Any) -> Any:
        try:
            return msgspec.to_builtins(parse_dice(super().clean(value)))
        except ParseError as error:
            raise forms.ValidationError(f"Type dice such as 2D6+1. {error}".strip()) from None


class CommaSeparatedField(forms.CharField):
    """A list of strings, entered as comma-separated text."""

    def __init__(self, max_item_count: int | None, max_item_length: int | None, **field_options: Any) -> None:
        super().__init__(required=False, **field_options)
        self.max_item_count, self.item_field = max_item_count, forms.CharField(max_length=max_item_length)
        self.help_text = f"{self.help_text}. Separate them with commas.".lstrip(". ")

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        items = [self.item_field.clean(item) for item in super().clean(value).split(",") if item.strip()]
        if self.max_item_count is not None and len(items) > self.max_item_count:
            raise forms.ValidationError(
                f"List at most {self.max_item_count} items; {len(items)} were entered."
            )
        return items


def create_field(type_info: inspect.Type, **field_options: Any) -> forms.Field:
    match type_info:
        case inspect.UnionType(types=(inner_type, inspect.NoneType())):
            field = create_field(inner_type, **field_options)
            field.required = False
            return field
        case inspect.BoolType():
            return forms.BooleanField(required=False, **field_options)
        case inspect.IntType():
            return forms.IntegerField(min_value=type_info.ge, max_value=type_info.le, **field_options)
        case inspect.StrType():
            if (type_info.max_length or 0) > MAX_SINGLE_LINE_LENGTH:
                field_options["widget"] = forms.Textarea({"rows": 3})
            return forms.CharField(
                required=bool(type_info.min_length), max_length=type_info.max_length, **field_options
            )
        case inspect.LiteralType():
            return forms.ChoiceField(choices=_build_choices(type_info), **field_options)
        case inspect.ListType(item_type=inspect.LiteralType() as literal_type):
            field_options["widget"] = forms.CheckboxSelectMultiple
            return forms.MultipleChoiceField(
                choices=_build_choices(literal_type), required=False, **field_options
            )
        case inspect.ListType(item_type=inspect.StrType() as item_type):
            return CommaSeparatedField(type_info.max_length, item_type.max_length, **field_options)
        case inspect.StructType() if type_info.cls is Dice:
            return DiceField(max_length=30, **field_options)
    raise TypeError(f"No form field is known for {type_info}.")


def _build_choices(type_info: inspect.LiteralType) -> list[tuple[str, str]]:
    return [(value, value[:1].upper() + value[1:]) for value in map(str, type_info.values)]
