"""Form descriptions for commands.

Each `FormBuilder.add_*` method returns the field's current value, so a later field can depend on an
earlier one: the weapon determines the fire modes, and the mode the burst sizes.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from msgspec import Struct

from combat.rules.board import MAX_POINTS, Point
from combat.rules.exceptions import IllegalCommandError

Choices = Sequence[tuple[str, str]]
FieldKind = Literal["choice", "several", "number", "decimal", "flag", "text", "point", "path"]


FieldValue = str | bool | int | float | Point | list[str] | list[Point] | None


class FieldOptions(TypedDict, total=False):
    is_advanced: bool
    gm_only: bool
    per_target: bool
    dependency_key: str


class FormField(Struct, kw_only=True):
    """One input of a command.

    `dependency_key` identifies the inputs of `default`; a value rendered under another key is ignored.
    A `per_target` value lasts for as long as the `target` field keeps its value, also across commands.
    """

    name: str
    label: str
    kind: FieldKind
    choices: Choices = ()
    minimum: float = 0
    maximum: float = 0
    is_advanced: bool = False
    gm_only: bool = False
    per_target: bool = False
    dependency_key: str = ""
    default: FieldValue = None
    value: FieldValue = None
    error: str = ""


class FormBuilder:
    def __init__(
        self,
        form_data: Mapping[str, object] | None = None,
        dependency_keys: Mapping[str, str] | None = None,
        *,
        is_gm: bool = True,
    ) -> None:
        """`form_data` holds submitted values; `dependency_keys` holds the key of each server-supplied
        value.
        """
        self.form_data = form_data or {}
        self.dependency_keys = dependency_keys or {}
        self.is_gm = is_gm
        self.fields: list[FormField] = []
        self.values: dict[str, Any] = {}  # the keyword arguments of the command
        self.label = ""
        self.is_default = False
        self.modifiable_rolls: Choices = ()  # rolls that accept the GM's modifier

    def add_choice(
        self,
        name: str,
        label: str,
        choices: Choices,
        default: str | None = None,
        **options: Unpack[FieldOptions],
    ) -> str:
        keys = [key for key, _ in choices]
        field = FormField(name=name, label=label, kind="choice", choices=choices, **options)
        return self._add_field(
            field, default if default in keys else keys[0], lambda raw_value: _parse_choice(raw_value, keys)
        )

    def add_choice_if_several(
        self, name: str, label: str, choices: Choices, default: str = "", **options: Unpack[FieldOptions]
    ) -> str:
        """Like `add_choice`, but set the value without adding a field if there is only one choice."""
        if len(choices) > 1:
            return self.add_choice(name, label, choices, default, **options)
        self.values[name] = choices[0][0]
        return choices[0][0]

    def add_multiple_choice(
        self, name: str, label: str, choices: Choices, default: list[str], **options: Unpack[FieldOptions]
    ) -> list[str]:
        keys = [key for key, _ in choices]
        field = FormField(name=name, label=label, kind="several", choices=choices, **options)
        return self._add_field(
            field, default, lambda raw_value: [_parse_choice(item, keys) for item in _parse_list(raw_value)]
        )

    def add_integer(
        self, name: str, label: str, minimum: int, maximum: int, default: int, **options: Unpack[FieldOptions]
    ) -> int:
        field = FormField(name=name, label=label, kind="number", minimum=minimum, maximum=maximum, **options)
        return self._add_field(field, default, lambda raw_value: int(_parse_number(raw_value, field)))

    def add_decimal(
        self,
        name: str,
        label: str,
        minimum: float,
        maximum: float,
        default: float,
        **options: Unpack[FieldOptions],
    ) -> float:
        field = FormField(name=name, label=label, kind="decimal", minimum=minimum, maximum=maximum, **options)
        return self._add_field(field, default, lambda raw_value: round(_parse_number(raw_value, field), 1))

    def add_boolean(
        self, name: str, label: str, default: bool = False, **options: Unpack[FieldOptions]
    ) -> bool:
        field = FormField(name=name, label=label, kind="flag", **options)
        return self._add_field(
            field, default, lambda raw_value: str(raw_value).lower() not in ("", "false", "0")
        )

    def add_text(
        self, name: str, label: str, maximum: int, default: str = "", **options: Unpack[FieldOptions]
    ) -> str:
        field = FormField(name=name, label=label, kind="text", maximum=maximum, **options)
        return self._add_field(field, default, lambda raw_value: _parse_text(raw_value, maximum))

    def add_point(
        self, name: str, label: str, default: Point | None = None, **options: Unpack[FieldOptions]
    ) -> Point | None:
        field = FormField(name=name, label=label, kind="point", **options)
        return self._add_field(field, default, lambda raw_value: next(iter(parse_points(raw_value)), None))

    def add_path(self, name: str, label: str, **options: Unpack[FieldOptions]) -> list[Point]:
        return self._add_field(FormField(name=name, label=label, kind="path", **options), [], parse_points)

    def _add_field[T: FieldValue](self, field: FormField, default: T, parse: Callable[[object], T]) -> T:
        if field.gm_only and not self.is_gm:
            return default
        if field.per_target:
            field.dependency_key = f"{self.values['target']} {field.dependency_key}"
        value = field.default = default
        if (
            field.name in self.form_data
            and self.dependency_keys.get(field.name, field.dependency_key) == field.dependency_key
        ):
            try:
                value = parse(self.form_data[field.name])
            except IllegalCommandError as error:
                field.error = str(error)
        self.fields.append(field)
        field.value = self.values[field.name] = value
        return value


def parse_points(raw_value: object) -> list[Point]:
    """Parse whitespace-separated points of the form `x,y` or `x,y,z`."""
    tokens = re.sub(r"\s*,\s*", ",", _parse_text(raw_value, 30 * MAX_POINTS)).split()
    if len(tokens) > MAX_POINTS:
        raise IllegalCommandError(f"A path has at most {MAX_POINTS} points; received {len(tokens)}.")
    for token in tokens:
        if not re.fullmatch(r"-?\d{1,6}(\.\d+)?(,-?\d{1,6}(\.\d+)?){1,2}", token):
            raise IllegalCommandError(
                f"“{token[:20]}” is not a point. Tap the map, or type across and down, as in 12,8."
            )
    return [Point(*(round(float(part), 2) for part in token.split(","))) for token in tokens]


def _parse_list(raw_value: object) -> list[object]:
    return list(dict.fromkeys(raw_value)) if isinstance(raw_value, list) else [raw_value] if raw_value else []


def _parse_choice(raw_value: object, keys: list[str]) -> str:
    if str(raw_value) not in keys:
        raise IllegalCommandError("That choice is no longer available.")
    return str(raw_value)


def _parse_number(raw_value: object, field: FormField) -> float:
    try:
        number = float(str(raw_value).replace("−", "-"))
    except ValueError:
        number = math.nan
    is_integer = field.kind == "number"
    if not field.minimum <= number <= field.maximum or (is_integer and not number.is_integer()):
        raise IllegalCommandError(
            f"Type a {'whole ' if is_integer else ''}number from {field.minimum:g} to {field.maximum:g}."
        )
    return number


def _parse_text(raw_value: object, maximum: int) -> str:
    text = str(raw_value).strip()
    if len(text) > maximum:
        raise IllegalCommandError(f"Enter at most {maximum} characters; received {len(text)}.")
    return text
