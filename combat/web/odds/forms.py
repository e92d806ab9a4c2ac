"""The form that selects the shooter, armour and attack for the range charts."""

from dataclasses import dataclass
from typing import Any

from crispy_forms.helper import FormHelper
from crispy_forms.layout import Div, Layout
from django import forms
from django.db.models import Q
from django.http import HttpRequest

from armoury.models import Armoury
from armoury.statlines.profile import Profile
from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.characters.starter_characters import load_starter_characters
from combat.web.access import SEATS_SESSION_KEY

MAX_CHOICES = 200


@dataclass(frozen=True, slots=True)
class RangeScenario:
    shooter: Character
    armour: Profile | None
    use_best_plan: bool


class RangeForm(forms.Form):
    """A missing or invalid value falls back to the field's first choice."""

    shooter = forms.ChoiceField()
    armour = forms.ChoiceField(label="Target's armour", required=False)
    firing = forms.ChoiceField(choices=[("plain", "A plain attack"), ("best", "The best use of one action")])

    def __init__(self, request: HttpRequest, armoury: Armoury) -> None:
        self.armoury, self.starter_templates = (
            armoury,
            {template.name: template for template in load_starter_characters(armoury.system).templates},
        )
        self.characters = _get_readable_characters(request, armoury.system)
        character_rows = self.characters.order_by("is_template", "-campaign", "pk").values_list(
            "pk", "name", "campaign__name"
        )
        armour_rows = armoury.items.in_use().filter(kind="armour").values_list("pk", "name")
        choices: dict[str, list[tuple[str, str]]] = {
            "shooter": [
                *((str(pk), f"{name} ({campaign})") for pk, name, campaign in character_rows[:MAX_CHOICES]),
                *((name, f"{name} (starter)") for name in self.starter_templates),
                ("blank", "A new character"),
            ],
            "armour": [("", "None"), *((str(pk), name) for pk, name in armour_rows[:MAX_CHOICES])],
            "firing": [("plain", ""), ("best", "")],
        }
        form_data = {name: request.GET.get(name) for name in choices}
        super().__init__(
            {
                name: form_data[name] if form_data[name] in dict(options) else options[0][0]
                for name, options in choices.items()
            }
        )
        fields: Any = self.fields
        fields["shooter"].choices, fields["armour"].choices = choices["shooter"], choices["armour"]
        self.helper = FormHelper()
        self.helper.form_tag, self.helper.disable_csrf = False, True
        self.helper.layout = Layout(Div(*choices, css_class="row"))

    @property
    def scenario(self) -> RangeScenario:
        shooter_key, default_campaign = self.data["shooter"], Campaign(system_key=self.armoury.system)
        if shooter_key.isdecimal():
            shooter = self.characters.select_related("campaign").get(pk=shooter_key)
        elif shooter_key in self.starter_templates:
            shooter = self.starter_templates[shooter_key].build_character(default_campaign)
        else:
            shooter = Character.from_sheet(
                default_campaign, "A new character", default_campaign.system.sheet_type()
            )
        armour = self.armoury.items.get(pk=self.data["armour"]).profile if self.data["armour"] else None
        return RangeScenario(shooter, armour, self.data["firing"] == "best")


def _get_readable_characters(request: HttpRequest, system_key: str) -> Any:
    """Return the characters of campaigns that the user runs, and those of the session's seats."""
    is_readable = Q(campaign__in=Campaign.objects.run_by(request.user)) | Q(
        seat__token__in=request.session.get(SEATS_SESSION_KEY, {}).values()
    )
    return (
        Character.objects.in_play()
        .exclude(role=Character.Role.SCENERY)
        .filter(is_readable, campaign__system_key=system_key, campaign__deleted_at=None, is_spawned=False)
    )
