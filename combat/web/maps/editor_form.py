"""The map editor's form. A stroke is one tool applied to a list of points."""

from typing import Any, get_args

from crispy_forms.layout import Div, Field
from django import forms

from armoury.statlines.dice import Dice, parse_dice
from armoury.statlines.values import ParseError
from combat.campaigns.models import MAX_NAME_LENGTH
from combat.exceptions import UserError
from combat.maps import drawing
from combat.rules.board import COVER_GRADES, Board, Explosion, MapOverlay, Point, SceneryItem, Shape, Surface
from combat.rules.geometry.measurement import measure_path
from combat.rules.sheet import MAX_HEALTH
from combat.rules.state import MAX_DISTANCE, EncounterState
from combat.web.maps.forms import PointsField, create_form_helper

# The names of the tool-specific fields, by tool.
TOOLS = {
    "wall": ("box",),
    "door": (),
    "cover": ("box", "grade"),
    "smoke": ("modifier",),
    "ground": ("surface",),
    "scenery": ("name", "health", "blast_radius", "blast_damage"),
    "delete": (),
    "scale": ("length",),
}
TOOL_FIELD_NAMES = tuple(dict.fromkeys(name for names in TOOLS.values() for name in names))
OPTIONAL_FIELD_NAMES = ("blast_radius", "blast_damage")
TOOL_HINTS = {
    "wall": "Tap each corner. Walls stop sight and movement.",
    "door": "Tap the hinge, then the latch. On a wall, it makes its own doorway.",
    "cover": "Tap along it. It protects whoever is shot at across it.",
    "smoke": "Tap two opposite corners, or every corner.",
    "ground": "Tap two opposite corners, or every corner. Ground is only for the eye.",
    "scenery": "Tap where it stands. It can be shot and destroyed.",
    "delete": "Tap what should go.",
    "scale": "Tap both ends of something whose length you know.",
}


def _build_choices(keys: Any) -> list[tuple[str, str]]:
    return [(key, key.title()) for key in keys]


class EditorForm(forms.Form):
    hints = TOOL_HINTS

    tool = forms.ChoiceField(choices=_build_choices(TOOLS), widget=forms.RadioSelect)
    points = PointsField("path", help_text="Tap the last point again, or press Apply, to finish.")
    box = forms.BooleanField(label="A box from two corners", required=False)
    grade = forms.ChoiceField(choices=_build_choices(COVER_GRADES[1:]), required=False)
    modifier = forms.IntegerField(
        label="Modifier to attacks through it", min_value=-100, max_value=0, required=False
    )
    surface = forms.ChoiceField(choices=_build_choices(get_args(Surface)), required=False)
    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)
    health = forms.IntegerField(min_value=1, max_value=MAX_HEALTH, required=False)
    blast_radius = forms.FloatField(
        min_value=0.1,
        max_value=MAX_DISTANCE,
        required=False,
        help_text="Blank if it does not explode when destroyed.",
    )
    blast_damage = forms.CharField(max_length=20, required=False, help_text="Such as 2D6.")
    length = forms.FloatField(min_value=0.1, max_value=MAX_DISTANCE, required=False)
    snap = forms.BooleanField(label="Snap to half squares", required=False)

    def __init__(
        self,
        board: Board,
        state_type: type[EncounterState],
        form_data: Any = None,
        *,
        is_new_map: bool = False,
    ) -> None:
        tool = "scale" if board.image_key and is_new_map else "wall"
        initial = {"tool": tool, "modifier": state_type.default_smoke_modifier, "name": "Crate", "health": 10}
        super().__init__(form_data, initial=initial | {"snap": not board.image_key})
        self.board = board
        self.unit = state_type.unit
        self.fields["length"].label = f"Its true length ({self.unit})"
        self.fields["blast_radius"].label = f"Blast radius ({self.unit})"
        self.helper = create_form_helper(
            Field("tool", template="maps/tools.html"),
            *(
                Div(name, data_for=" ".join(tool for tool, names in TOOLS.items() if name in names))
                for name in TOOL_FIELD_NAMES
            ),
            "points",
            "snap",
        )

    def clean_blast_damage(self) -> Dice | None:
        try:
            return parse_dice(text) if (text := self.cleaned_data["blast_damage"]) else None
        except ParseError:
            raise forms.ValidationError("Enter dice such as 2D6 or D10+2, or a number.") from None

    def clean(self) -> None:
        """Require the selected tool's fields, and discard errors in other tools' hidden fields."""
        tool_fields = TOOLS.get(self.cleaned_data.get("tool", ""), ())
        has_blast = any(self.cleaned_data.get(name) for name in OPTIONAL_FIELD_NAMES)
        for name in TOOL_FIELD_NAMES:
            if name not in tool_fields:
                self.errors.pop(name, None)
            elif name in OPTIONAL_FIELD_NAMES:
                if has_blast and self.cleaned_data.get(name, False) is None:
                    self.add_error(name, "A blast needs both a radius and damage.")
            elif self.cleaned_data.get(name, False) in (None, ""):
                self.add_error(name, f"This field is required for the {self.cleaned_data['tool']} tool.")

    def apply_stroke(self) -> Board:
        """Return a copy of `board` with the stroke applied. Raise `UserError` if it is invalid."""
        values, board = self.cleaned_data, self.board
        if not values["points"]:
            raise UserError(TOOL_HINTS[values["tool"]])
        match values["tool"]:
            case "scale":
                return drawing.rescale_board(board, values["points"], values["length"])
            case "delete":
                return drawing.remove_element(board, drawing.find_nearest_element(board, self._last_point))
            case "scenery":
                radius = values["blast_radius"]
                explosion = Explosion(radius, values["blast_damage"]) if radius else None
                return drawing.add_scenery(
                    board, SceneryItem(values["name"], self._last_point, values["health"], explosion)
                )
        tool_fields = {name: values[name] for name in TOOLS[values["tool"]] if name != "box"}
        return drawing.add_shape(board, Shape(values["tool"], self._get_corners(), **tool_fields))

    def list_map_overlays(self) -> list[MapOverlay]:
        """Return a preview of the stroke. Only `tool` and `points` need to be valid."""
        self.is_valid()
        tool, points = self.cleaned_data.get("tool"), self.cleaned_data.get("points")
        if not (tool and points):
            return []
        if tool == "delete":
            element = drawing.find_nearest_element(self.board, self._last_point)
            return [
                MapOverlay("target", (element.position,))
                if isinstance(element, SceneryItem)
                else MapOverlay("blocked", element.points)
            ]
        if tool == "scenery" or len(points) == 1:
            return [MapOverlay("target", (self._last_point,))]
        line = tuple(points) if tool == "scale" else self._get_corners()
        return [MapOverlay("path", line, label=f"{measure_path(line):g} {self.unit}")]

    @property
    def _last_point(self) -> Point:
        point = self.cleaned_data["points"][-1]
        return Point(point.x, point.y)

    def _get_corners(self) -> tuple[Point, ...]:
        values = self.cleaned_data
        box = values["tool"] in ("smoke", "ground") or (values["box"] and "box" in TOOLS[values["tool"]])
        return drawing.snap_corners(self.board, values["points"], box=box)
