import pytest
from django.test import Client

from combat.campaigns.locks import campaign_changed
from combat.services.demos import create_demo


@pytest.fixture
def campaign(gm):
    return create_demo(gm, "d100").campaign


@pytest.fixture
def party(campaign):
    return list(campaign.characters.party())


@pytest.fixture
def join_campaign(campaign):
    """Return a function that opens the join link in a new client and claims `characters`."""

    def join_campaign(*characters):
        phone, link = Client(), f"/join/{campaign.join_token}/"
        phone.get(link)
        for character in characters:
            phone.response = phone.post(link, {"character": character.key})
        return phone

    return join_campaign


@pytest.fixture
def is_change_published(django_capture_on_commit_callbacks):
    """Return a function that calls `action` and returns whether `campaign_changed` was sent."""

    def is_change_published(action):
        signals = []

        def record_signal(**signal):
            signals.append(signal)

        campaign_changed.connect(record_signal)
        with django_capture_on_commit_callbacks(execute=True):
            action()
        campaign_changed.disconnect(record_signal)
        return bool(signals)

    return is_change_published


def list_character_names(phone, campaign):
    """Return the names of the characters seated at `phone`, or None if it has no seat."""
    page = phone.get(f"/play/{campaign.pk}/")
    if page.status_code == 404:
        return None
    return [
        character.name
        for character in campaign.characters.all()
        if f'id="sheet-{character.key}"' in page.text
    ]
