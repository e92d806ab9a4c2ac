from django.db import transaction

from armoury.models import Armoury
from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.characters.starter_characters import load_starter_characters


@transaction.atomic
def create_campaign(campaign: Campaign) -> None:
    """Save the new `campaign`, with the armouries visible to its owner and the starter templates."""
    campaign.save()
    campaign.armouries.set(Armoury.objects.visible_to(campaign.owner).filter(system=campaign.system_key))
    definitions = load_starter_characters(campaign.system_key).templates
    Character.objects.bulk_create(
        definition.build_character(campaign, role="npc", is_template=True) for definition in definitions
    )
