import re
import time

import pytest
from django.test import Client
from django.utils import timezone

from combat.web.models import SEAT_REQUEST_TIMEOUT, SeatRequest
from combat.web.seats.recovery import MAXIMUM_REQUESTS_PER_SEAT
from combat.web.seats.screen_codes import PERIOD_SECONDS
from tests.integration.web.seats.conftest import list_character_names
from tests.support.clients import find_in_response


@pytest.fixture
def invite_url(campaign):
    return f"/campaigns/{campaign.pk}/invite/"


@pytest.fixture
def request_seat(campaign, join_campaign):
    def request_seat(character, phone=None):
        phone = phone or join_campaign()
        phone.response = phone.post(f"/join/{campaign.join_token}/", {"requested": character.key})
        return phone

    return request_seat


@pytest.fixture
def get_action_url(gm_client, invite_url):
    return lambda action: find_in_response(
        rf'formaction="([^"]+/{action}/)"', gm_client.get(f"{invite_url}requests/")
    )


def test_approval_transfers_the_whole_seat(
    campaign, party, join_campaign, request_seat, gm_client, get_action_url
):
    old_phone = join_campaign(*party[:2])
    page = Client().get(f"/join/{campaign.join_token}/").text
    assert re.findall(">Rejoin as ([^<]+)<", page) == [character.name for character in party[:2]]
    phone, other_phone = request_seat(party[1]), request_seat(party[0])
    assert phone.get(phone.response.url).status_code == 202
    assert list_character_names(phone, campaign) is None

    gm_client.post(get_action_url("approve"))
    assert phone.get(phone.response.url).url == f"/play/{campaign.pk}/"
    assert list_character_names(phone, campaign) == [character.name for character in party[:2]]
    assert list_character_names(old_phone, campaign) is list_character_names(other_phone, campaign) is None
    assert "declined" in other_phone.get(other_phone.response.url).text


def test_a_requester_keeps_their_characters(
    campaign, party, join_campaign, request_seat, gm_client, get_action_url
):
    join_campaign(party[0])
    phone = request_seat(party[0], join_campaign(party[1]))
    gm_client.post(get_action_url("approve"))
    assert list_character_names(phone, campaign) == [character.name for character in party[:2]]
    assert campaign.seats.count() == 1


@pytest.mark.parametrize("cause", ["decline", "timeout", "new link", "other character"])
def test_an_ended_request_cannot_be_approved(
    campaign, party, join_campaign, request_seat, gm_client, get_action_url, invite_url, cause
):
    old_phone = join_campaign(party[0])
    phone = request_seat(party[0])
    approve_url = get_action_url("approve")
    match cause:
        case "decline":
            gm_client.post(get_action_url("decline"))
        case "timeout":
            SeatRequest.objects.update(created_at=timezone.now() - SEAT_REQUEST_TIMEOUT)
        case "new link":
            gm_client.post(f"{invite_url}links/join/replace/")
        case "other character":
            phone.post(f"/join/{campaign.join_token}/", {"character": party[1].key})
    assert gm_client.get(f"{invite_url}requests/").status_code == 204
    assert gm_client.post(approve_url).status_code == 422
    assert list_character_names(old_phone, campaign) == [party[0].name]


def test_only_the_campaigns_gm_can_approve(campaign, party, join_campaign, request_seat, get_action_url):
    join_campaign(party[0])
    phone = request_seat(party[0])
    approve_url = get_action_url("approve")
    assert phone.post(approve_url).status_code == 404
    phone.post("/demo/d6/")
    own_campaign = type(campaign).objects.exclude(pk=campaign.pk).get()
    own_url = approve_url.replace(f"/campaigns/{campaign.pk}/", f"/campaigns/{own_campaign.pk}/")
    assert phone.post(own_url).status_code == 422
    assert list_character_names(phone, campaign) is None


def test_requests_are_bounded_per_phone_and_per_seat(party, join_campaign, request_seat):
    join_campaign(party[0]), join_campaign(party[1])
    phone = request_seat(party[0], request_seat(party[1]))
    original = SeatRequest.objects.get()
    request_seat(party[0], phone)
    assert SeatRequest.objects.get() == original
    statuses = [request_seat(party[0]).response.status_code for _ in range(MAXIMUM_REQUESTS_PER_SEAT)]
    assert statuses == [302] * (MAXIMUM_REQUESTS_PER_SEAT - 1) + [422]
    SeatRequest.objects.update(created_at=timezone.now() - SEAT_REQUEST_TIMEOUT)
    request_seat(party[0])
    assert SeatRequest.objects.count() == 1


def test_requesting_a_free_character_takes_it(campaign, party, request_seat):
    assert list_character_names(request_seat(party[0]), campaign) == [party[0].name]


def test_the_short_screen_link_expires_but_the_screen_stays(campaign, gm_client, invite_url, monkeypatch):
    path = find_in_response(r'id="short-screen-link">http://testserver([^<]+)', gm_client.get(invite_url))
    screen, start_time = Client(), time.time()
    assert screen.get(f"/screen/{campaign.pk}aaaaaaaa/").status_code == 404
    monkeypatch.setattr(time, "time", lambda: start_time + PERIOD_SECONDS)
    assert screen.get(path, follow=True).status_code == 200
    monkeypatch.setattr(time, "time", lambda: start_time + 2 * PERIOD_SECONDS)
    assert Client().get(path).status_code == 404
    assert screen.get(f"/watch/{campaign.pk}/").status_code == 200


def test_replacing_the_screen_link_revokes_the_short_link(gm_client, invite_url):
    path = find_in_response(r'id="short-screen-link">http://testserver([^<]+)', gm_client.get(invite_url))
    gm_client.post(f"{invite_url}links/screen/replace/")
    assert Client().get(path).status_code == 404
