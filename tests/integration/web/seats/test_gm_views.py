from datetime import timedelta
from functools import partial

import pytest
from django.test import Client
from django.utils import timezone

from combat.campaigns.models import Seat
from tests.integration.web.seats.conftest import list_character_names
from tests.support.clients import find_in_response

LAN_URL, PUBLIC_URL = "http://192.168.1.20:8000", "https://gunfight.example.org"


@pytest.fixture
def invite_url(campaign):
    return f"/campaigns/{campaign.pk}/invite/"


@pytest.fixture
def post_as_gm(gm_client, invite_url, is_change_published):
    def post_as_gm(path, **data):
        assert is_change_published(partial(gm_client.post, invite_url + path, data))
        return gm_client.get(invite_url)

    return post_as_gm


def get_seat_id(character):
    return Seat.objects.get(characters=character).pk


@pytest.mark.parametrize(
    ("public_url", "lan_url", "host", "expected_origin"),
    [
        (PUBLIC_URL, LAN_URL, "10.0.0.5:8000", PUBLIC_URL),
        (None, LAN_URL, "10.0.0.5:8000", "http://10.0.0.5:8000"),
        (None, LAN_URL, "127.0.0.1:8000", LAN_URL),
        (None, LAN_URL, "localhost:8000", LAN_URL),
        (None, LAN_URL, "[::1]:8000", LAN_URL),
        (None, None, "127.0.0.1:8000", "http://127.0.0.1:8000"),
    ],
)
def test_join_link_uses_reachable_origin(
    settings, gm_client, campaign, invite_url, public_url, lan_url, host, expected_origin
):
    settings.PUBLIC_URL, settings.LAN_URL, settings.ALLOWED_HOSTS = public_url, lan_url, ["*"]
    page = gm_client.get(invite_url, headers={"Host": host})
    assert (
        find_in_response(r'id="join-link" value="([^"]+)"', page)
        == f"{expected_origin}/join/{campaign.join_token}/"
    )
    assert ("--lan" in page.text) == (lan_url is None)


def test_seat_list_poll_returns_204_until_it_changes(gm_client, invite_url, party, join_campaign):
    def poll_seat_list(page):
        return gm_client.get(find_in_response(r'hx-get="([^"]+)"', page))

    page = gm_client.get(invite_url)
    assert poll_seat_list(page).status_code == 204
    join_campaign(party[0])
    assert "Away" in (page := poll_seat_list(page)).text
    Seat.objects.update(connected_until=timezone.now() + timedelta(seconds=30))
    assert "Connected" in (page := poll_seat_list(page)).text
    Seat.objects.update(connected_until=timezone.now())
    assert "Away" in poll_seat_list(page).text


def test_query_count_is_independent_of_seat_count(
    gm_client, invite_url, party, join_campaign, django_assert_max_num_queries
):
    with django_assert_max_num_queries(10) as queries:
        gm_client.get(invite_url)
    query_count = len(queries)
    for character in party:
        join_campaign(character)
    with django_assert_max_num_queries(query_count):
        gm_client.get(invite_url)


def test_deleted_seat_loses_access_and_frees_its_character(campaign, party, join_campaign, post_as_gm):
    phone = join_campaign(party[0])
    post_as_gm(f"players/{get_seat_id(party[0])}/free/")
    assert list_character_names(phone, campaign) is None
    assert list_character_names(join_campaign(party[0]), campaign) == [party[0].name]


def test_transfer_link_is_single_use(campaign, party, join_campaign, post_as_gm):
    old, new = join_campaign(party[0], party[1]), Client()
    link = find_in_response(
        r'value="http://testserver(/seat/[^"]+)"', post_as_gm(f"players/{get_seat_id(party[0])}/move/")
    )
    assert list_character_names(old, campaign) is None
    assert f"Play as {party[0].name}, {party[1].name}" in new.get(link).text
    assert list_character_names(new, campaign) is None

    assert new.post(link).url == new.get(link).url == f"/play/{campaign.pk}/"
    assert list_character_names(new, campaign) == [party[0].name, party[1].name]
    assert old.get(link).status_code == old.post(link).status_code == 404
    assert list_character_names(old, campaign) is None


def test_transfer_keeps_recipients_characters(campaign, party, join_campaign, post_as_gm):
    join_campaign(party[0])
    phone = join_campaign(party[1])
    phone.post(
        find_in_response(
            r'value="http://testserver(/seat/[^"]+)"', post_as_gm(f"players/{get_seat_id(party[0])}/move/")
        )
    )
    assert list_character_names(phone, campaign) == [party[0].name, party[1].name]
    assert Seat.objects.count() == 1


def test_gm_assigns_and_unassigns_characters(campaign, party, join_campaign, post_as_gm):
    phone = join_campaign(party[0])
    post_as_gm(f"players/{get_seat_id(party[0])}/give/", character=party[1].key)
    assert list_character_names(phone, campaign) == [party[0].name, party[1].name]
    post_as_gm(f"characters/{party[0].key}/take-away/")
    assert list_character_names(phone, campaign) == [party[1].name]


def test_assigning_to_deleted_seat_reports_error(gm_client, invite_url, party):
    page = gm_client.post(f"{invite_url}players/999/give/", {"character": party[0].key}, follow=True)
    assert "That seat has been freed." in page.text


def test_replacing_link_revokes_old_token(campaign, party, join_campaign, post_as_gm, stranger_client):
    phone, screen = join_campaign(party[0]), Client()
    screen.get(f"/screen/{campaign.screen_token}/")
    old_links = {
        "join": f"/join/{campaign.join_token}/",
        "screen": f"/screen/{campaign.screen_token}/",
        "co-gm": f"/cogm/{campaign.co_gm_token}/",
    }
    for link_kind, old in old_links.items():
        new = find_in_response(
            rf'id="{link_kind}-link" value="http://testserver([^"]+)"',
            post_as_gm(f"links/{link_kind}/replace/"),
        )
        assert stranger_client.get(old).status_code == 404
        assert stranger_client.get(new, follow=True).status_code == 200
    assert screen.get(f"/watch/{campaign.pk}/").status_code == 404
    assert list_character_names(phone, campaign) == [party[0].name]


def test_only_the_owner_manages_co_gms(campaign, invite_url, post_as_gm, stranger, stranger_client):
    campaign.co_gms.add(stranger)
    for path in ("links/co-gm/replace/", f"co-gms/{stranger.pk}/remove/"):
        assert stranger_client.post(invite_url + path).status_code == 403
    post_as_gm(f"co-gms/{stranger.pk}/remove/")
    assert stranger_client.get(invite_url).status_code == 404
