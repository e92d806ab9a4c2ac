from typing import Any

from django import forms
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.http import QueryDict
from django.utils.html import format_html

from armoury.merge import MergeFormMixin
from armoury.models import Armoury
from combat.campaigns.models import Campaign
from combat.rules.registry import SYSTEMS


def list_system_choices() -> list[tuple[str, str]]:
    label = '<b>{}</b><br><small class="muted">{}</small>'
    return [(key, format_html(label, system.name, system.description)) for key, system in SYSTEMS.items()]


class NewCampaignForm(forms.ModelForm[Campaign]):
    system_key = forms.ChoiceField(label="Rule system", choices=list_system_choices, widget=forms.RadioSelect)

    class Meta:
        model = Campaign
        fields = ["name", "system_key"]


class SettingsForm(MergeFormMixin, forms.ModelForm[Campaign]):
    class Meta:
        model = Campaign
        fields = [
            "name",
            "notes",
            "player_access",
            "players_type_dice",
            "players_see_best_option",
            "armouries",
        ]
        widgets = {"notes": forms.Textarea({"rows": 5}), "armouries": forms.CheckboxSelectMultiple}
        help_texts = {
            "notes": "Only GMs can read these.",
            "armouries": "Kit is issued from these. A copy’s items stand in for their originals.",
        }

    def __init__(self, data: QueryDict | None, campaign: Campaign, user: AbstractBaseUser | AnonymousUser):
        super().__init__(data, instance=campaign)
        # Armouries in use remain choices even if `user` cannot see them: a co-GM may own them.
        armouries = Armoury.objects.visible_to(user) | Armoury.objects.filter(pk__in=campaign.armouries.all())
        field: Any = self.fields["armouries"]
        field.queryset = armouries.filter(system=campaign.system_key)
