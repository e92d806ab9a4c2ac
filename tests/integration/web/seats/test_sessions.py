import pytest
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore as DjangoSessionStore
from django.test import Client

from tests.conftest import PASSWORD
from tests.integration.web.seats.conftest import list_character_names


@pytest.mark.parametrize("event", ["sign-out", "other account", "password change"])
def test_a_flush_keeps_the_seat_and_the_screen(campaign, party, join_campaign, gm, stranger, event):
    browser = join_campaign(party[0])
    browser.get(f"/screen/{campaign.screen_token}/")
    browser.post("/accounts/login/", {"username": "gm", "password": PASSWORD})
    old_key = browser.cookies["sessionid"].value
    match event:
        case "sign-out":
            browser.post("/accounts/logout/")
        case "other account":
            browser.post("/accounts/login/", {"username": "stranger", "password": PASSWORD})
        case "password change":
            gm.set_password("another long password")
            gm.save()
    assert browser.get(f"/campaigns/{campaign.pk}/invite/").status_code == 404
    assert get_user(browser) != gm
    assert not DjangoSessionStore().exists(old_key)
    assert list_character_names(browser, campaign) == [party[0].name]
    assert browser.get(f"/watch/{campaign.pk}/").status_code == 200


def test_a_request_with_an_old_session_key_does_not_delete_the_cookie(db, client):
    client.cookies["sessionid"] = "a" * 32
    assert "sessionid" not in client.get("/").cookies


def test_signing_out_without_a_seat_deletes_the_cookie(gm_client):
    assert gm_client.post("/accounts/logout/").cookies["sessionid"]["max-age"] == 0


def test_a_session_signed_by_djangos_engine_keeps_its_seat(campaign, party, join_campaign):
    join_campaign(party[0])
    session, phone = DjangoSessionStore(), Client()
    session["seats"] = {str(campaign.pk): campaign.seats.get().token}
    session.create()
    phone.cookies["sessionid"] = session.session_key
    assert list_character_names(phone, campaign) == [party[0].name]
