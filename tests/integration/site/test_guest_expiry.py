from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from armoury.models import Armoury
from combat.campaigns.models import Campaign
from gunfight_site.accounts import guests
from gunfight_site.accounts.models import User
from tests.support.stored_formats.make import DIRECTORY

pytestmark = pytest.mark.django_db


@pytest.fixture
def campaign(client):
    client.post("/demo/d6/", follow=True)
    return Campaign.objects.get()


@pytest.fixture
def advance_and_purge(monkeypatch):
    def advance_and_purge(days):
        now = timezone.now() + timedelta(days=days)
        monkeypatch.setattr(timezone, "now", lambda: now)
        call_command("purge_guests")

    return advance_and_purge


def seat_player(campaign):
    player_client = Client()
    player_client.post(
        f"/join/{campaign.join_token}/", {"character": campaign.characters.party()[0].key}, follow=True
    )
    return player_client


def test_unused_demo_is_purged_after_a_week(campaign, advance_and_purge):
    advance_and_purge(days=6)
    assert Campaign.objects.exists()
    advance_and_purge(days=2)
    assert not User.objects.exists()
    assert not Campaign.objects.exists()


@pytest.mark.parametrize("use", ["action", "player", "armoury", "import", "later visit", "later screen"])
def test_any_use_extends_expiry_by_a_year(client, campaign, advance_and_purge, use):
    match use:
        case "action":
            action = {"do": "add_note", "text": "A note", "key": "1"}
            assert client.post(f"/table/gm/{campaign.encounters.get().pk}/act/", action).status_code == 200
        case "player":
            seat_player(campaign)
        case "armoury":
            assert client.post("/armouries/new/", {"name": "Mine", "system": "d6"}).status_code == 302
        case "import":
            with (DIRECTORY / "format-1" / "d6.gunfight").open("rb") as file:
                client.post("/campaigns/import/", {"file": file})
        case "later visit":
            advance_and_purge(days=6)
            client.get("/campaigns/")
        case "later screen":
            advance_and_purge(days=6)
            Client().get(f"/screen/{campaign.screen_token}/", follow=True)
    advance_and_purge(days=366)
    assert Campaign.objects.filter(pk=campaign.pk).exists()
    advance_and_purge(days=2)
    assert not User.objects.exists()
    assert not Armoury.objects.exclude(owner=None).exists()


def test_use_renews_the_expiry_and_the_cookie_once_a_day(client, campaign, advance_and_purge):
    player_client = seat_player(campaign)
    advance_and_purge(days=300)
    with CaptureQueriesContext(connection) as queries:
        for _ in range(3):
            assert player_client.get(f"/play/{campaign.pk}/").status_code == 200
        responses = [client.get("/campaigns/") for _ in range(3)]
    assert sum(query["sql"].startswith('UPDATE "accounts_user"') for query in queries) == 1
    assert ["sessionid" in response.cookies for response in responses] == [True, False, False]
    advance_and_purge(days=300)
    assert client.get(campaign.get_absolute_url()).status_code == 200


def test_stale_guest_instance_does_not_undo_a_sign_up(campaign):
    guest = User.objects.get()
    User.objects.update(guest_until=None)
    guest.record_use(is_interaction=True)
    assert not User.objects.get().is_guest


def test_interrupted_purge_is_finished_by_the_next(client, campaign, advance_and_purge, monkeypatch):
    def raise_error(queryset):
        raise InterruptedError

    with monkeypatch.context() as patch:
        patch.setattr(guests, "delete_in_batches", raise_error)
        with pytest.raises(InterruptedError):
            advance_and_purge(days=8)
    client.get("/campaigns/")
    advance_and_purge(days=0)
    assert not User.objects.exists()


def test_migration_gives_stored_guests_a_year(campaign, gm, advance_and_purge):
    loader = MigrationExecutor(connection).loader
    [operation] = loader.get_migration("accounts", "0002_guest_expiry").operations
    User.objects.exclude(pk=gm.pk).update(guest_until=timezone.now() - timedelta(days=1))
    operation.code(loader.project_state().apps, connection.schema_editor())
    advance_and_purge(days=366)
    assert Campaign.objects.exists()
    assert not User.objects.get(pk=gm.pk).is_guest
