"""A third rule system runs through the pages with no change to them."""

import html
import re

import pytest
from django.urls import reverse

from armoury import statlines
from armoury.models import Armoury, Item
from combat.campaigns.models import Campaign
from combat.web.access import SCREENS_SESSION_KEY, SEATS_SESSION_KEY
from tests.support.scenarios import ScriptedDiceSource
from tests.support.third_system import third_system  # noqa: F401 (a fixture)


def submit_form(client, url, **changes):
    """Post the form at `url` with its initial values and `changes`, and return the redirect URL."""
    form = client.get(url).context["form"]
    values = {field.html_name: field.value() for field in form if field.value() is not None}
    response = client.post(url, values | changes)
    assert response.status_code == 302, response.context["form"].errors
    return response.url


def crawl_view_names(client, start_url):
    """Follow every internal link from `start_url`, and return the names of the views reached."""
    pending_urls, seen_urls, view_names = [start_url], {start_url}, set()
    while pending_urls:
        response = client.get(url := pending_urls.pop(), follow=True)
        assert response.status_code == 200, url
        view_names.add(response.resolver_match.view_name)
        if response["Content-Type"].startswith("text/html"):
            links = re.findall(r'<a [^>]*href="(/(?:campaigns|encounters|armouries)/[^"#?]*)', response.text)
            pending_urls += (new_urls := set(map(html.unescape, links)) - seen_urls)
            seen_urls |= new_urls
    return view_names


@pytest.fixture
def encounter(third_system, gm_client):  # noqa: F811
    armoury = Armoury.objects.create(name="Duelling case", system="d20")
    pistol = Item.from_profile(
        armoury, "weapon", statlines.parse_statline("d20", "weapon", {"Weapon": "Pistol", "Damage": "D6"})
    )
    pistol.save()
    submit_form(gm_client, reverse("campaigns:list"), name="Dawn", system_key="d20")
    campaign = Campaign.objects.get()
    submit_form(gm_client, reverse("campaigns:house_rules", args=[campaign.pk]), cover=6)
    for name, kind, grit in (("Ada", "player", 15), ("Rival", "npc", 9)):
        url = reverse("sheets:create", args=[campaign.pk])
        submit_form(gm_client, url, name=name, kind=kind, grit=grit, weapon=pistol.pk)
    setup_url = gm_client.post(reverse("encounter_setup:create", args=[campaign.pk])).url
    assert "encounter_setup:encounter" in crawl_view_names(gm_client, setup_url)
    rival = campaign.characters.get(name="Rival")
    gm_client.post(setup_url, {"name": "At dawn", "distance": 10, "characters": rival.key, "start": "1"})
    return campaign.encounters.running().get()


def test_a_player_fires_and_the_gm_undoes_it(encounter, gm_client, client, monkeypatch):
    campaign = Campaign.objects.get()
    ada, rival = campaign.characters.order_by("name")
    assert campaign.house_rules.cover == 6
    ada.seat = campaign.seats.create()
    ada.save()
    session = client.session
    session[SEATS_SESSION_KEY], session[SCREENS_SESSION_KEY] = (
        {campaign.pk: ada.seat.token},
        {campaign.pk: campaign.screen_token},
    )
    session.save()
    assert "75%" in client.get(reverse("play:phone", args=[campaign.pk])).text

    monkeypatch.setattr("combat.encounters.writer.server_dice", ScriptedDiceSource(test=[15], damage=[4]))
    client.post(reverse("play:act", args=["player", encounter.pk]), {"do": "shoot", "actor": ada.key})
    rival.refresh_from_db()
    assert rival.sheet.health == 6
    assert "Ada fires at Rival" in client.get(reverse("play:screen", args=[campaign.pk])).text
    view_names = crawl_view_names(gm_client, campaign.get_absolute_url())
    assert {
        "play:encounter",
        "sheets:detail",
        "sheets:inventory",
        "reference:rules",
        "armoury:browse",
    } <= view_names

    gm_client.post(reverse("play:act", args=["gm", encounter.pk]), {"do": "undo"})
    rival.refresh_from_db()
    assert rival.sheet.health == 10
