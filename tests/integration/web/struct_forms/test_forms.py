from typing import Annotated, Literal

import msgspec
import pytest
from django.http import QueryDict
from msgspec import Meta, Struct

from armoury.statlines.dice import Dice
from combat.web.struct_forms.forms import StructForm


class Span(Struct, frozen=True):
    minimum: Annotated[int, Meta(title="Minimum", ge=0, le=9)] = 1
    maximum: Annotated[int, Meta(title="Maximum", ge=0, le=9)] = 5

    def __post_init__(self):
        if self.minimum > self.maximum:
            raise ValueError("The minimum cannot exceed the maximum.")


class Stop(Struct, frozen=True):
    name: Annotated[str, Meta(title="Stop", min_length=1)]
    wait: Annotated[int, Meta(title="Wait")] = 0


class Trip(Struct):
    untitled: int = 7
    span: Annotated[Span, Meta(title="Span")] = Span()
    stops: Annotated[tuple[Stop, ...], Meta(title="Stops", max_length=2)] = (Stop("Quay"),)
    meals: Annotated[list[Literal["lunch", "tea"]], Meta(title="Meals")] = []
    tags: Annotated[list[Annotated[str, Meta(max_length=5)]], Meta(title="Tags", max_length=2)] = []
    guide: Annotated[int | None, Meta(title="Guide")] = None
    delay: Annotated[Dice, Meta(title="Delay")] = Dice(1, 6)


def submit_form(changes, stored_trip=None):
    """Render the form for a default `Trip`, then bind it with `changes` against `stored_trip`."""
    data = QueryDict(mutable=True)
    form = StructForm(None, Trip())
    values = {field.name: field.value() for field in form} | {"merge_base": form.merge.encode_next_base()}
    values |= changes
    for name, value in values.items():
        if value is not None:
            data.setlist(name, value if isinstance(value, list) else [str(value)])
    return StructForm(data, stored_trip or Trip())


def get_edited_trip(changes, stored_trip=None):
    form = submit_form(changes, stored_trip)
    assert form.is_valid(), form.errors
    return msgspec.convert(form.result, Trip)


def test_unedited_form_has_no_changes():
    form = submit_form({})
    assert form.is_valid()
    assert form.changes == {}
    assert "untitled" not in form.fields


def test_each_field_type_is_parsed():
    changes = {"span-maximum": 9, "meals": ["tea"], "tags": " wet, ,cold", "guide": 0, "delay": "2d4 + 1"}
    assert get_edited_trip(changes) == Trip(
        span=Span(1, 9), meals=["tea"], tags=["wet", "cold"], guide=0, delay=Dice(2, 4, 1)
    )


def test_rows_are_added_and_removed():
    assert get_edited_trip({"stops-1-name": "Mill"}).stops == (Stop("Quay"), Stop("Mill"))
    assert get_edited_trip({"stops-0-remove": "on", "stops-0-name": ""}).stops == ()


def test_concurrent_changes_are_preserved():
    stored_trip = Trip(span=Span(3, 5), guide=2, stops=(Stop("A"), Stop("B")))
    assert get_edited_trip({"span-maximum": 8}, stored_trip) == msgspec.structs.replace(
        stored_trip, span=Span(3, 8)
    )


@pytest.mark.parametrize(
    ("changes", "field", "expected_text"),
    [
        ({"span-minimum": 6}, "span-minimum", "The minimum cannot exceed the maximum."),
        ({"span-maximum": 10}, "span-maximum", "less than or equal to 9"),
        ({"delay": "lots"}, "delay", "Type dice such as 2D6+1"),
        ({"tags": "a, b, c"}, "tags", "at most 2"),
        ({"tags": "lengthy"}, "tags", "at most 5 characters"),
        ({"stops-1-wait": 3}, "stops-1-name", "required"),
        ({"stops-1-name": "B", "stops-2-name": "C", "stops-2-wait": 0}, "__all__", "Stops: list at most 2"),
    ],
)
def test_invalid_value_is_reported_on_its_field(changes, field, expected_text):
    assert expected_text in submit_form(changes).errors[field][0]


def test_edits_invalid_only_after_merge_are_rejected():
    form = submit_form({"span-maximum": 2}, Trip(span=Span(4, 5)))
    assert form.errors == {"span-minimum": ["The minimum cannot exceed the maximum."]}
