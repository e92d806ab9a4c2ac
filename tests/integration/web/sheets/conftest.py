import pytest
from django.core.management import call_command
from django.urls import reverse

from tests.support.encounters import StoredEncounter
from tests.support.pages import Page


@pytest.fixture
def system():
    return "d100"


@pytest.fixture
def is_running():
    return False


@pytest.fixture
def encounter(gm, system, is_running):
    call_command("load_starter_armouries", verbosity=0)
    return StoredEncounter(gm, system, ["Mara Voss", "Sister Oyelle", "Thug"], start=is_running)


@pytest.fixture
def open_page(encounter, gm_client):
    def open_page(url_name, *args, query=None, client=gm_client):
        return Page(client, reverse(url_name, args=[encounter.campaign.pk, *args], query=query))

    return open_page


@pytest.fixture
def get_sheet(encounter):
    return lambda key: encounter.campaign.characters.get(key=key).sheet
