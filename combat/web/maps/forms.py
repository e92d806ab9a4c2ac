"""Forms that create a map, rename a map and place a token."""

from typing import Any

from crispy_forms.helper import FormHelper
from crispy_forms.layout import Column, Layout, Row
from django import forms
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from msgspec.structs import astuple

from armoury.merge import MergeFormMixin
from combat.campaigns.locks import lock_campaign
from combat.campaigns.models import MAX_NAME_LENGTH, Campaign
from combat.encounters.map_assignment import delete_unused_images
from combat.exceptions import UserError
from combat.maps import images
from combat.maps.drawing import MAX_SQUARES, MIN_SQUARES
from combat.maps.models import MAX_IMAGES, MAX_MAPS, BattleMap, MapImage
from combat.rules.board import Board, Point
from combat.rules.commands.map_commands import MAX_ELEVATION, PlaceToken
from combat.rules.form_schema import parse_points
from combat.rules.formatting import format_points
from combat.rules.state import Combatant, EncounterState
from combat.web.progress import acquire_long_request_slot

DEFAULT_COLUMN_COUNT, DEFAULT_ROW_COUNT = 24, 18


class PointsField(forms.Field):
    """A list of points, entered as text or filled in by `map.js`."""

    def __init__(self, kind: str, **options: Any) -> None:
        widget = forms.TextInput({"data-map": kind, "placeholder": "Tap the map", "autocomplete": "off"})
        super().__init__(widget=widget, required=False, **options)

    def to_python(self, value: Any) -> list[Point]:
        try:
            return parse_points(value or "")
        except UserError as error:
            raise ValidationError(str(error)) from None


def create_form_helper(*fields: Any) -> FormHelper:
    helper = FormHelper()
    helper.form_tag = False
    helper.layout = Layout(*fields)
    return helper


class NewMapForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    picture = forms.FileField(
        required=False,
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/webp"}),
        help_text=f"PNG, JPEG or WebP, up to {images.MAX_MEGABYTES} MB and {images.MAX_MEGAPIXELS}"
        " megapixels. You set its scale next. With no picture, the map is a blank grid of this size:",
    )

    def __init__(self, campaign: Campaign, *args: Any) -> None:
        super().__init__(*args)
        self.campaign = campaign
        unit, self.grid_size = campaign.system.state_type.unit, campaign.system.state_type.default_grid_size
        for dimension, square_count in (("width", DEFAULT_COLUMN_COUNT), ("height", DEFAULT_ROW_COUNT)):
            self.fields[dimension] = forms.IntegerField(
                label=f"{dimension.title()} ({unit})",
                initial=square_count * self.grid_size,
                min_value=MIN_SQUARES * self.grid_size,
                max_value=MAX_SQUARES * self.grid_size,
            )
        self.helper = create_form_helper("name", "picture", Row(Column("width"), Column("height")))

    def clean_picture(self) -> images.ConvertedImage | None:
        if not (upload := self.cleaned_data["picture"]):
            return None
        try:
            with acquire_long_request_slot():
                return images.convert_upload(upload)
        except UserError as error:
            raise ValidationError(str(error)) from None

    def clean(self) -> None:
        if self.campaign.maps.count() >= MAX_MAPS:
            raise ValidationError(f"A campaign can have at most {MAX_MAPS} maps. Delete one first.")
        if self.cleaned_data.get("picture"):
            delete_unused_images(self.campaign)
            if self.campaign.images.count() >= MAX_IMAGES:
                raise ValidationError(
                    f"This campaign's maps and encounters already use {MAX_IMAGES} pictures."
                )

    def save(self) -> BattleMap:
        name, image, width, height = (self.cleaned_data[field_name] for field_name in self.fields)
        if not image:
            return BattleMap.create(self.campaign, name, Board(width, height, self.grid_size))
        units_per_pixel = DEFAULT_COLUMN_COUNT * self.grid_size / max(image.size)
        width, height = (round(dimension * units_per_pixel, 2) for dimension in image.size)
        # The files are written first, because the transaction blocks every other writer.
        map_image = MapImage(campaign=self.campaign)
        map_image.full.save("full.webp", ContentFile(image.full), save=False)
        map_image.small.save("small.webp", ContentFile(image.small), save=False)
        with lock_campaign(self.campaign.pk):
            map_image.save()
            board = Board(width, height, self.grid_size, image_key=map_image.key)
            return BattleMap.create(self.campaign, name, board)


class RenameForm(MergeFormMixin, forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)


class PlacementForm(forms.Form):
    actor = forms.ChoiceField(label="Token")
    point = PointsField("point", label="Place")
    elevation = forms.FloatField(required=False, min_value=-MAX_ELEVATION, max_value=MAX_ELEVATION)

    def __init__(
        self,
        state: EncounterState,
        form_data: Any = None,
        *,
        url: str = "",
        combatant: Combatant | None = None,
    ) -> None:
        super().__init__(form_data)
        if combatant:
            x, y, z = astuple(combatant.position)
            self.initial = {
                "actor": combatant.id,
                "point": format_points([Point(x, y)]),
                "elevation": f"{z:g}",
            }
        self.fields["actor"] = forms.ChoiceField(
            label="Token",
            choices=[(option.id, option.name) for option in state.list_combatants()],
            widget=forms.Select({"data-map": "token", "hx-get": url, "hx-trigger": "change consume"}),
        )
        self.fields["elevation"].label = f"Elevation ({state.unit})"
        self.helper = create_form_helper(Row(*map(Column, self.fields)))

    def get_command(self) -> PlaceToken:
        if not self.is_valid():
            name, (error, *_) = next(iter(self.errors.items()))
            raise UserError(f"{self[name].label}: {error}")
        actor, points, elevation = (self.cleaned_data[field_name] for field_name in self.fields)
        return PlaceToken(actor=actor, point=points[0] if points else None, elevation=elevation)
