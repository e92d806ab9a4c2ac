"""Imports and exports hold no lock while they work, and an unfinished import is invisible."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection

from armoury.models import Armoury
from combat.campaign_files import exporting, staging
from combat.campaign_files.importing import import_campaign
from combat.campaigns.locks import lock_campaign
from combat.campaigns.models import Campaign
from combat.characters.available_items import get_available_items
from combat.encounters.models import Encounter
from combat.exceptions import UserError
from tests.support.campaign_files import export_to_file, read_members
from tests.support.clients import DemoTable
from tests.support.server import Server


def test_an_unfinished_import_is_visible_nowhere(encounter, stranger, stranger_client, admin_client):
    file, checked_ids = export_to_file(encounter.campaign), []
    Campaign.objects.all().delete()

    def assert_hidden(completed, total):
        staged = Encounter.objects.running().first()
        if not staged or checked_ids:
            return
        checked_ids.append(staged.pk)
        for path in ("/campaigns/", "/campaigns/trash/", "/armouries/"):
            assert "Saga of" not in (text := stranger_client.get(path).text)
            assert "(copy)" not in text
        for path in ("campaigns/campaign", "characters/character", "encounters/encounter"):
            assert "Saga of" not in admin_client.get(f"/admin/{path}/").text
        campaign = staged.campaign
        for path in (
            f"/campaigns/{campaign.pk}/",
            f"/encounters/{staged.pk}/",
            f"/join/{campaign.join_token}/",
        ):
            assert stranger_client.get(path).status_code == 404

    import_campaign(file, stranger, assert_hidden)
    assert checked_ids
    assert "Saga of" in stranger_client.get("/campaigns/").text


def test_a_purged_import_is_not_published(encounter, stranger):
    def claim_for_purge(completed, total):
        Campaign.all_objects.filter(owner=stranger).update(import_heartbeat_at=staging.EXPIRED_AT)

    with pytest.raises(UserError, match="stalled"):
        import_campaign(export_to_file(encounter.campaign), stranger, claim_for_purge)
    assert not Campaign.all_objects.filter(owner=stranger).exists()
    assert not Armoury.objects.filter(owner=stranger).exists()


@pytest.mark.django_db(transaction=True)
def test_a_running_import_holds_no_transaction_and_is_not_purged(encounter, stranger, monkeypatch):
    monkeypatch.setattr(staging, "HEARTBEAT_INTERVAL", timedelta(0))
    fractions = []

    def on_progress(completed, total):
        assert not connection.in_atomic_block
        staging.purge_abandoned_imports()
        fractions.append(completed / total)

    assert (
        import_campaign(export_to_file(encounter.campaign), stranger, on_progress) in stranger.campaigns.all()
    )
    assert fractions == sorted(fractions)
    assert fractions[-1] > 0.9


@pytest.mark.django_db(transaction=True)
def test_export_reads_a_snapshot_and_blocks_no_writer(encounter, monkeypatch):
    expected, add_rows = read_members(export_to_file(encounter.campaign)), exporting._add_mutable_rows

    def rename_characters():
        with closing(connection), lock_campaign(encounter.campaign_id):
            encounter.campaign.characters.update(name="Renamed")

    def write_then_add_rows(*args):
        with ThreadPoolExecutor() as executor:
            executor.submit(rename_characters).result()
        add_rows(*args)

    monkeypatch.setattr(exporting, "_add_mutable_rows", write_then_add_rows)
    assert read_members(export_to_file(encounter.campaign)) == expected


KILLED_IMPORT = """
import os
from combat.campaign_files.importing import import_campaign
from combat.encounters.models import LogEntry
from gunfight_site.accounts.models import User
with open({path!r}, "rb") as file:
    owner = User.objects.create_user("gm")
    import_campaign(file, owner, lambda *_: LogEntry.objects.exists() and os._exit(0))
"""
PURGE = """
from datetime import timedelta
from armoury.models import Armoury
from combat.campaign_files import staging
from combat.campaigns.models import Campaign
print(Campaign.objects.count(), Campaign.all_objects.count())
staging.HEARTBEAT_TIMEOUT = timedelta(0)
staging.purge_abandoned_imports()
print(Campaign.all_objects.count(), Armoury.all_objects.exclude(owner=None).count())
"""


@pytest.mark.e2e
def test_a_killed_import_is_purged_with_its_files(encounter, tmp_path):
    path = tmp_path / "campaign.gunfight"
    path.write_bytes(export_to_file(encounter.campaign).read())
    with closing(Server()) as server:
        server.run_command("migrate")
        server.run_python(KILLED_IMPORT.format(path=str(path)))
        assert len(list(server.data_dir.glob("uploads/maps/*"))) == 2
        assert server.run_python(PURGE).split() == ["0", "1", "0", "0"]
        assert not list(server.data_dir.glob("uploads/maps/*"))


def test_a_file_imports_into_postgresql_with_the_same_available_items(encounter, postgres):
    file = export_to_file(encounter.campaign)
    with Server(env={"DATABASE_URL": postgres.url}) as server:
        gm = DemoTable.create(server).gm
        page = gm.http.post("/campaigns/import/", files={"file": ("campaign.gunfight", file.read())})
        assert gm.http.get(f"{page.url.path}export/").content.startswith(b"PK")
        actual = server.run_python(
            "from combat.campaigns.models import Campaign;"
            "from combat.characters.available_items import get_available_items;"
            "items = get_available_items(Campaign.objects.latest('pk'));"
            "print(sorted(items.values_list('uid', 'summary')))"
        )
    assert actual == str(sorted(get_available_items(encounter.campaign).values_list("uid", "summary")))
