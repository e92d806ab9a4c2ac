from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from combat.campaign_files import importing
from combat.campaigns.models import Campaign
from combat.services import trash
from combat.services.demos import create_demo
from combat.web.idempotency import locks
from combat.web.models import IDEMPOTENCY_RETENTION, IdempotencyRecord
from tests.conftest import create_client
from tests.support.campaign_files import export_to_file

TOKEN = {"csrfmiddlewaretoken": "token"}


def post_campaign(client, **values):
    return client.post(reverse("campaigns:list"), {"name": "Dust", "system_key": "d6"} | TOKEN | values)


def post_import(client, content):
    file = SimpleUploadedFile("campaign.gunfight", content)
    return client.post(reverse("campaign_files:import"), {"file": file} | TOKEN)


def export_demo(gm, system):
    file = export_to_file(create_demo(gm, system).campaign)
    file.seek(0)
    return file.read()


def create_anonymous_client(csrf_secret="a" * 32):
    client = Client()
    client.cookies["csrftoken"] = csrf_secret
    return client


@pytest.mark.django_db(transaction=True)
def test_concurrent_duplicates_are_applied_once(gm, gm_client):
    def post_form(_):
        client = Client()
        client.cookies.update(gm_client.cookies)
        try:
            return post_campaign(client).url
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        redirect_urls = set(pool.map(post_form, range(4)))
    assert redirect_urls == {Campaign.objects.get().get_absolute_url()}


@pytest.mark.parametrize("changes", [{"csrfmiddlewaretoken": "another render"}, {"name": "Ash"}])
def test_new_token_or_changed_field_is_applied_again(gm_client, changes):
    post_campaign(gm_client)
    post_campaign(gm_client, **changes)
    assert Campaign.objects.count() == 2


def test_validation_error_leaves_no_record(gm_client):
    assert post_campaign(gm_client, name="").status_code == 422
    assert not IdempotencyRecord.objects.exists()
    assert post_campaign(gm_client).url == Campaign.objects.get().get_absolute_url()


def test_same_submission_succeeds_after_server_error(gm_client, monkeypatch):
    gm_client.raise_request_exception = False
    with monkeypatch.context() as patch:
        patch.setattr("combat.services.campaigns.load_starter_characters", None)
        assert post_campaign(gm_client).status_code == 500
    assert post_campaign(gm_client).url == Campaign.objects.get().get_absolute_url()


def test_uploads_are_compared_by_content(gm, gm_client):
    first_file, second_file = export_demo(gm, "d100"), export_demo(gm, "d6")
    urls = [post_import(gm_client, content).url for content in (first_file, first_file, second_file)]
    assert urls[0] == urls[1] != urls[2]
    assert Campaign.objects.count() == 4


@pytest.mark.django_db(transaction=True)
def test_import_runs_outside_a_transaction(gm, gm_client, monkeypatch):
    def import_campaign(*args):
        assert not connection.in_atomic_block
        return importing.import_campaign(*args)

    monkeypatch.setattr("combat.web.campaign_files.views.import_campaign", import_campaign)
    assert post_import(gm_client, export_demo(gm, "d6")).status_code == 302


def test_admin_form_is_applied_once(db):
    client = create_client(get_user_model().objects.create_superuser("admin"))
    responses = [client.post(reverse("admin:auth_group_add"), {"name": "Scribes"} | TOKEN) for _ in range(2)]
    assert [response.status_code for response in responses] == [302, 302]
    assert Group.objects.filter(name="Scribes").count() == 1
    assert "double-click.js" in client.get(reverse("admin:auth_group_add")).text


def test_client_that_missed_the_response_gets_its_session(db):
    first, duplicate = (create_anonymous_client() for _ in range(2))
    url = first.post("/demo/d6/", TOKEN).url
    assert duplicate.post("/demo/d6/", TOKEN).url == url
    assert first.post("/demo/d6/", TOKEN).url == url  # with the cookies that the sign-in rotated
    assert (duplicate.get(url).status_code, Campaign.objects.count()) == (200, 1)
    record = IdempotencyRecord.objects.get()
    assert first.session.session_key.encode() not in bytes(record.encrypted_response)


def test_response_is_not_replayed_to_another_browser(db):
    create_anonymous_client().post("/demo/d6/", TOKEN)
    response = create_anonymous_client("b" * 32).post("/demo/d6/", TOKEN)
    assert (response.status_code, response.get("Location"), response.cookies) == (409, None, {})


def test_response_is_not_replayed_after_sign_out(gm_client):
    post_campaign(gm_client)
    gm_client.logout()
    response = post_campaign(gm_client)
    assert (response.status_code, response.get("Location")) == (409, None)


def test_submission_interrupted_after_its_commit_is_not_applied_again(gm_client):
    post_campaign(gm_client)
    IdempotencyRecord.objects.update(encrypted_response=b"")
    response = post_campaign(gm_client)
    assert (response.status_code, Campaign.objects.count()) == (409, 1)
    assert "already submitted" in response.text


def test_duplicate_stops_waiting_at_the_timeout(gm_client, monkeypatch):
    monkeypatch.setattr(locks, "TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(locks, "_try_acquire_lock", lambda key: False)
    assert "still being processed" in post_campaign(gm_client).text
    assert not Campaign.objects.exists()


def test_panel_command_uses_only_its_log_entry(gm, gm_client):
    encounter = create_demo(gm, "d100")
    url, data = reverse("play:act", args=["gm", encounter.pk]), {"key": "k", "do": "add_note", "text": "Hi"}
    entry_count = encounter.entries.count()
    with CaptureQueriesContext(connection) as queries:
        for _ in range(2):
            assert gm_client.post(url, data, headers={"Idempotency-Key": "key"}).status_code == 200
    assert not [
        query for query in queries if "idempotencyrecord" in query["sql"] or "advisory" in query["sql"]
    ]
    assert encounter.entries.count() == entry_count + 1


def test_restore_from_a_second_tab_redirects_to_the_campaign(gm, gm_client):
    campaign = create_demo(gm, "d6").campaign
    trash.move_to_trash(campaign)
    url = reverse("trash:restore", args=["campaign", campaign.pk])
    redirect_urls = {gm_client.post(url, {"csrfmiddlewaretoken": token}).url for token in "ab"}
    assert redirect_urls == {campaign.get_absolute_url()}


def test_purge_deletes_only_expired_records(db):
    IdempotencyRecord.objects.create(key="expired")
    IdempotencyRecord.objects.update(created_at=timezone.now() - IDEMPOTENCY_RETENTION - timedelta(seconds=1))
    IdempotencyRecord.objects.create(key="recent")
    call_command("purge_idempotency_records")
    assert IdempotencyRecord.objects.get().key == "recent"
