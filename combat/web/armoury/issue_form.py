"""The form that issues an item to a character whose sheet the viewer can edit."""

from typing import Any, cast

from django import forms
from django.db.models import Q
from django.http import HttpRequest

from armoury.models import Item
from armoury.statlines import Kind
from combat.campaigns.models import Campaign
from combat.characters.available_items import DEFAULT_QUANTITIES
from combat.characters.models import Character
from combat.encounters.writer import apply_character_command
from combat.exceptions import UserError
from combat.rules.commands.inventory import IssueItem, get_quantity_label
from combat.rules.registry import SYSTEMS
from combat.web.access import get_gm_or_player_or_404, get_viewer_or_404, list_seated_campaign_ids


def _list_recipients(request: HttpRequest, item: Item) -> list[Character]:
    editable = Q(campaign__in=Campaign.objects.not_deleted().run_by(request.user))
    for campaign in Campaign.objects.filter(pk__in=list_seated_campaign_ids(request), armouries=item.armoury):
        player = get_viewer_or_404(request, campaign.pk, "player")
        editable |= Q(campaign=campaign, key__in=list(filter(player.can_edit, player.character_keys)))
    characters = Character.objects.in_play().filter(editable, campaign__system_key=item.armoury.system)
    persistent_characters = characters.filter(is_spawned=False).exclude(role=Character.Role.SCENERY)
    return list(
        persistent_characters.select_related("campaign")
        .only("key", "name", "is_template", "campaign__name")
        .order_by("-campaign", "is_template", "-role", "name")
    )


class IssueForm(forms.Form):
    character = forms.ChoiceField()
    quantity = forms.IntegerField(min_value=0)

    def __init__(self, request: HttpRequest, item: Item) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request, self.item = request, item
        self.recipients = {
            f"{recipient.campaign_id}-{recipient.key}": recipient
            for recipient in _list_recipients(request, item)
        }
        by_campaign: dict[Campaign, list[tuple[str, str]]] = {}
        for value, recipient in self.recipients.items():
            label = f"{recipient.name} (template)" if recipient.is_template else recipient.name
            by_campaign.setdefault(recipient.campaign, []).append((value, label))
        character: Any = self.fields["character"]
        character.choices = [(campaign.name, choices) for campaign, choices in by_campaign.items()]
        quantity = self.fields["quantity"]
        quantity.label = get_quantity_label(SYSTEMS[item.armoury.system].sheet_type, item.kind, item.profile)
        if not quantity.label:
            quantity.widget = forms.HiddenInput()
        quantity.initial = DEFAULT_QUANTITIES[item.kind]

    def clean(self) -> None:
        if self.item.retired:
            raise forms.ValidationError("A retired item cannot be issued.")

    def issue_item(self) -> Character | None:
        """Issue the item and return the recipient. On failure, add a form error and return None."""
        if not self.is_valid():
            return None
        character, item = self.recipients[self.cleaned_data["character"]], self.item
        kind, quantity = cast(Kind, item.kind), self.cleaned_data["quantity"]
        viewer = get_gm_or_player_or_404(self.request, character.campaign_id)
        try:
            apply_character_command(
                viewer, IssueItem.from_profile(character.key, kind, item.profile, item.uid, quantity)
            )
        except UserError as error:
            self.add_error(None, str(error))
            return None
        return character
