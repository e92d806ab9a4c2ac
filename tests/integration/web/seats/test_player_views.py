import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from combat.campaigns.models import Campaign, Seat
from tests.conftest import create_client
from tests.integration.web.seats.conftest import list_character_names
from tests.support.clients import find_in_response


def list_offered_names(page):
    return re.findall(r">Play as ([^<]+)<", page.text)


def test_join_page_lists_only_unseated_player_characters(campaign, party, join_campaign):
    join_campaign(party[0])
    campaign.characters.filter(pk=party[1].pk).update(archived=True)
    page = Client().get(f"/join/{campaign.join_token}/")
    assert list_offered_names(page) == [character.name for character in party[2:]]
    for secret in ("Lurker", "Thug", campaign.screen_token, campaign.co_gm_token):
        assert secret not in page.text


def test_claim_creates_seat_and_join_link_then_redirects(campaign, party, join_campaign):
    phone, play_url = join_campaign(party[0]), f"/play/{campaign.pk}/"
    assert phone.response.url == play_url
    assert list_character_names(phone, campaign) == [party[0].name]
    assert phone.get(f"/join/{campaign.join_token}/").url == play_url
    assert f'href="{play_url}"' in phone.get("/").text
    assert play_url not in Client().get("/").text


def test_seated_client_claims_another_character(campaign, party, join_campaign):
    phone = join_campaign(party[0])
    claim_url = find_in_response(r'href="([^"]+)">Take another character', phone.get(f"/play/{campaign.pk}/"))
    assert list_offered_names(phone.get(claim_url)) == [character.name for character in party[1:]]
    phone.post(claim_url, {"character": party[1].key})
    assert list_character_names(phone, campaign) == [party[0].name, party[1].name]


def test_double_submit_keeps_seat_when_first_response_is_lost(campaign, party, join_campaign):
    phone, first_client = join_campaign(), Client()
    first_client.cookies.load({name: cookie.value for name, cookie in phone.cookies.items()})
    for browser in (first_client, phone):
        assert browser.post(f"/join/{campaign.join_token}/", {"character": party[0].key}).status_code == 302
    assert list_character_names(phone, campaign) == [party[0].name]


@pytest.mark.django_db(transaction=True)
def test_concurrent_claims_have_one_winner(campaign, party, join_campaign):
    barrier = threading.Barrier(6)

    def claim_character(phone):
        barrier.wait(30)
        try:
            return phone.post(f"/join/{campaign.join_token}/", {"character": party[0].key})
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(claim_character, [join_campaign() for _ in range(6)]))
    assert Seat.objects.count() == sum(response.status_code == 302 for response in responses) == 1
    assert sum("Someone else has just taken" in response.text for response in responses) == 5


def test_only_player_characters_can_be_claimed(campaign, join_campaign):
    phone = join_campaign()
    for key in (campaign.characters.get(name="Lurker").key, "nobody", "\0", ""):
        response = phone.post(f"/join/{campaign.join_token}/", {"character": key})
        assert (response.status_code, "Lurker" in response.text) == (422, False)
    assert not Seat.objects.exists()


def test_get_and_head_on_links_change_nothing(campaign, party, join_campaign, gm_client, stranger_client):
    join_campaign(party[0])
    page = gm_client.post(
        f"/campaigns/{campaign.pk}/invite/players/{Seat.objects.get().pk}/move/", follow=True
    )
    links = re.findall(r'value="http://testserver(/\w+/[\w-]+/)"', page.text)
    before = list(Campaign.objects.values()), list(Seat.objects.values())
    for link in links:
        for client in (Client(), stranger_client):
            assert client.get(link).status_code == client.head(link).status_code < 400
    assert len(links) == 4
    assert (list(Campaign.objects.values()), list(Seat.objects.values())) == before
    assert not campaign.co_gms.exists()


def test_screen_link_redirects_to_url_without_token(campaign):
    page = Client().get(f"/screen/{campaign.screen_token}/", follow=True)
    assert (page.redirect_chain, page.status_code) == ([(f"/watch/{campaign.pk}/", 302)], 200)
    assert campaign.screen_token not in page.text


def test_co_gm_link_requires_account_and_is_single_use(campaign, gm_client, stranger, django_user_model):
    link, invite_url = f"/cogm/{campaign.co_gm_token}/", f"/campaigns/{campaign.pk}/invite/"
    guest = Client()
    guest.post("/demo/d6/")
    for visitor in (Client(), guest):
        assert visitor.post(link).url == f"/accounts/login/?next={link}"
    gm_client.post(link)
    assert not campaign.co_gms.exists()

    assert create_client(stranger).post(link).url == campaign.get_absolute_url()
    page = create_client(stranger).get(invite_url)
    assert (page.status_code, "/cogm/" in page.text) == (200, False)
    assert create_client(django_user_model.objects.create_user("late")).post(link).status_code == 404
