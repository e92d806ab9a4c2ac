"""Binds request data to the fields that the rules define for a command. See `form/command.jinja`."""

from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode

import msgspec
from django import forms
from django.http import QueryDict

from combat.rules import engine
from combat.rules.board import Point
from combat.rules.commands.base import Action, Command
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FieldValue, FormBuilder, FormField
from combat.rules.formatting import format_points
from combat.rules.state import Combatant, EncounterState

type InputValue = str | bool | list[str]


class RenderedValues(msgspec.Struct, array_like=True):
    """A form's values when it was rendered. The hidden input `rendered_values` returns them to the server."""

    fields: dict[str, tuple[str, InputValue]] = {}  # name to dependency key and value
    chances: list[float] = []


@dataclass(frozen=True, slots=True)
class OptionChip:
    """An option that is off its default. A request with `reset_field` set to `name` resets it."""

    name: str
    text: str


class CommandForm:
    """A command's fields, with the values in `form_data` where they still apply and defaults elsewhere.

    Raises `IllegalCommandError` if `command_type` is unavailable to `actor`.
    """

    def __init__(
        self,
        command_type: type[Command],
        state: EncounterState,
        actor: Combatant | None,
        form_data: QueryDict | None = None,
        *,
        is_gm: bool = True,
        is_submitted: bool = False,
    ) -> None:
        form_data = form_data or QueryDict()
        self._previous = _decode_rendered_values(form_data.get("rendered_values", ""))
        inputs = _read_inputs(form_data, self._previous)
        inputs.pop(form_data.get("reset_field", ""), None)
        dependency_keys = {
            name: key for name, (key, value) in self._previous.fields.items() if inputs.get(name) == value
        }
        self._is_unedited = len(dependency_keys) == len(self._previous.fields) > 0
        if is_submitted:
            inputs.setdefault("out_of_turn", False)  # the turn may have ended since the form was rendered
        builder = FormBuilder(inputs, dependency_keys, is_gm=is_gm)
        option = engine.build_option(command_type, state, actor, builder)
        if option is None:
            raise IllegalCommandError(f"“{command_type.label}” is no longer possible.")
        self.option = option
        self.forecasts, self.summary = engine.preview_command(state, option.command)
        self.warnings = [] if option.error else option.command.list_warnings(state)
        self.values: dict[str, InputValue] = {}
        self.errors: dict[str, str] = {}
        for field in option.fields:
            keeps_input = field.error and not field.choices
            value = inputs[field.name] if keeps_input else _format_value(field, field.value)
            self.values[field.name] = value
            # Before submission, an unavailable choice reverts to the default without an error.
            if field.error and (is_submitted or not field.choices):
                self.errors[field.name] = field.error
            elif field.kind == "text" and "\0" in str(value):
                self.errors[field.name] = "Null characters are not allowed."

    @property
    def rendered_values(self) -> str:
        fields = {field.name: (field.dependency_key, self.values[field.name]) for field in self.option.fields}
        return msgspec.json.encode(RenderedValues(fields, self._chances)).decode()

    @property
    def chips(self) -> list[OptionChip]:
        is_action = isinstance(self.option.command, Action)
        return [
            OptionChip(field.name, _format_chip_text(field, self.values[field.name]))
            for field in self.option.fields
            if (field.is_advanced or field.per_target or (is_action and field.kind == "flag"))
            and not self._has_default_value(field)
        ]

    @property
    def minimal_command(self) -> Command:
        """The command with None for each unedited field that the rules can compute from the state.

        Only the remaining values are overrides, so the command also applies after a move.
        """
        command = self.option.command
        computed_names = {field.name for field in list_command_fields(type(command)) if field.default is None}
        unedited_names = {field.name for field in self.option.fields if self._has_default_value(field)}
        return msgspec.structs.replace(command, **dict.fromkeys(computed_names & unedited_names))

    def build_repeat_query(self) -> str:
        """Return the query that prefills the actor's next form with this form's lasting options.

        It includes their dependency keys, so an option ends when its target or weapon does.
        """
        fields = {
            field.name: (field.dependency_key, self.values[field.name])
            for field in self.option.fields
            if field.name != "target"
            and (field.per_target or (field.kind in ("choice", "flag") and not field.is_advanced))
        }
        query = {name: value for name, (_, value) in fields.items() if value is not False} | {
            "rendered_values": msgspec.json.encode(RenderedValues(fields)).decode(),
            "repeated_command": self.option.tag,
            "actor": self.option.command.actor,
            "follows_turn": "on",
        }
        return urlencode(query, doseq=True)

    def get_command(self) -> Command:
        """Return the command. Raise `IllegalCommandError` if it is invalid or its chances are stale."""
        for field in self.option.fields:
            if error := self.errors.get(field.name):
                raise IllegalCommandError(f"{field.label}: {error}")
        if self.option.error:
            raise IllegalCommandError(self.option.error)
        if self._is_unedited and self._previous.chances and self._previous.chances != self._chances:
            raise IllegalCommandError(
                "The chance has changed since this form was shown. Check it, and send it again."
            )
        return self.option.command

    def _has_default_value(self, field: FormField) -> bool:
        return self.values[field.name] == _format_value(field, field.default)

    @property
    def _chances(self) -> list[float]:
        return [round(forecast.chance, 4) for forecast in self.forecasts]


@cache
def list_command_fields(command_type: type[Command]) -> tuple[msgspec.structs.FieldInfo, ...]:
    """Cached, because msgspec evaluates the class's annotations on every call."""
    return msgspec.structs.fields(command_type)


def build_django_field(field: FormField) -> forms.Field:
    """Return the Django field with which `ThreeWayMerge` reads and describes the values of `field`."""
    match field.kind:
        case "choice":
            return forms.ChoiceField(choices=field.choices, required=False)
        case "several":
            return forms.MultipleChoiceField(choices=field.choices, required=False)
        case "flag":
            return forms.BooleanField(required=False)
        case "number":
            return forms.IntegerField(required=False)
        case "decimal":
            return forms.FloatField(required=False)
    return forms.CharField(required=False)


def _decode_rendered_values(text: str) -> RenderedValues:
    try:
        return msgspec.json.decode(text, type=RenderedValues)
    except msgspec.DecodeError:
        return RenderedValues()


def _read_inputs(form_data: QueryDict, previous: RenderedValues) -> dict[str, InputValue]:
    """Return the values by name. Browsers omit unchecked checkboxes, so `previous` identifies them."""
    inputs: dict[str, InputValue] = {
        name: values if len(values) > 1 else values[0] for name, values in form_data.lists()
    }
    for name, (_, value) in previous.fields.items():
        if isinstance(value, bool):
            inputs[name] = name in form_data
        elif isinstance(value, list):
            inputs[name] = sorted(form_data.getlist(name))
    return inputs


def _format_chip_text(field: FormField, value: InputValue) -> str:
    if isinstance(value, bool):
        return field.label if value else f"{field.label}: no"
    labels = dict(field.choices)
    text = ", ".join(labels.get(key, key) for key in (value if isinstance(value, list) else [value]))
    return f"{field.label}: {text or 'none'}"


def _format_value(field: FormField, value: FieldValue) -> InputValue:
    match field.kind, value:
        case "flag", is_checked:
            return bool(is_checked)
        case "several", list(keys):
            return sorted(map(str, keys))
        case "decimal", number:
            return f"{number:.1f}".removesuffix(".0")
        case "point", point:
            return format_points([point] if isinstance(point, Point) else [])
        case "path", list(points):
            return format_points([point for point in points if isinstance(point, Point)])
    return str(value)
