import pytest
from django.test import Client

from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.web.access import SEATS_SESSION_KEY
from tests.integration.armoury.conftest import curator_client, own_armoury, site_armoury

__all__ = ["curator_client", "own_armoury", "site_armoury"]


@pytest.fixture
def campaign(gm, own_armoury):
    campaign = Campaign.objects.create(owner=gm, name="Docks", system_key="d100")
    campaign.armouries.add(own_armoury)
    return campaign


@pytest.fixture
def player_character(campaign):
    player_character = Character.from_sheet(
        campaign, "Ada", campaign.system.sheet_type(), seat=campaign.seats.create()
    )
    player_character.save()
    return player_character


@pytest.fixture
def player_client(player_character):
    client = Client()
    session = client.session
    session[SEATS_SESSION_KEY] = {str(player_character.campaign_id): player_character.seat.token}
    session.save()
    return client
