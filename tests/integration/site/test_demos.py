from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.utils import timezone

from combat.campaigns.models import Campaign
from combat.encounters.models import Encounter
from combat.rules.registry import SYSTEMS
from gunfight_site import periodic_tasks
from gunfight_site.accounts.models import SitePolicy, User
from tests.conftest import PASSWORD

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("system", SYSTEMS.values(), ids=SYSTEMS)
def test_demo_creates_guest_and_private_encounter(client, stranger_client, system):
    assert f"Try a {system.short_name} demo" in client.get("/").text
    encounter_url = client.post(f"/demo/{system.key}/").url
    guest = get_user(client)
    assert guest.is_guest
    assert not guest.has_usable_password()
    assert guest.campaigns.get().system_key == system.key
    assert "Your guest data expires in 6\xa0days" in client.get(encounter_url).text
    assert stranger_client.get(encounter_url).status_code == 404


def test_second_demo_reuses_guest_and_extends_expiry(client):
    client.post("/demo/d6/")
    User.objects.update(guest_until=timezone.now())
    client.post("/demo/d100/")
    guest = User.objects.get()
    assert guest.campaigns.count() == 2
    assert guest.guest_until > timezone.now() + timedelta(days=6)


def test_gms_demo_does_not_make_them_a_guest(gm, gm_client):
    gm_client.post("/demo/d6/")
    assert gm.campaigns.count() == 1
    assert not get_user(gm_client).is_guest


def test_signing_in_keeps_the_demo(client, gm):
    encounter_url = client.post("/demo/d6/").url
    client.post("/accounts/login/", {"username": "gm", "password": PASSWORD})
    assert Campaign.objects.get().owner == gm
    assert client.get(encounter_url).status_code == 200


def test_get_request_or_unknown_system_creates_no_guest(client):
    assert client.get("/demo/d6/").status_code == 405
    assert client.post("/demo/d20/").status_code == 404
    assert not User.objects.exists()


def test_closed_demos_need_an_account(client, gm_client):
    SitePolicy.objects.create(demos_open=False)
    assert "Try a" not in client.get("/").text
    assert client.post("/demo/d6/").status_code == 403
    assert gm_client.post("/demo/d6/").status_code == 302


def test_periodic_tasks_delete_expired_demo(client, caplog):
    client.post("/demo/d6/")
    User.objects.update(guest_until=timezone.now())
    periodic_tasks.run_periodic_tasks()
    assert not Encounter.objects.exists()
    assert caplog.text == ""
