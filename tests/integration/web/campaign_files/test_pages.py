from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from combat.campaigns.models import Campaign
from combat.services.demos import create_demo
from tests.support.clients import find_in_response

TRASH = "/campaigns/trash/"
RESTORE = r'action="([^"]+/restore/)"'


@pytest.fixture
def encounter(gm):
    return create_demo(gm, "d6")


def test_a_download_can_be_uploaded_by_someone_else(encounter, gm_client, stranger, stranger_client):
    Campaign.objects.update(name='Fog "&" Iron\r\n')
    download = gm_client.get(reverse("campaign_files:export", args=[encounter.campaign_id]))
    assert (
        download["Content-Disposition"] == f'attachment; filename="fog-iron-{timezone.localdate()}.gunfight"'
    )
    answer = stranger_client.post(
        "/campaigns/import/", {"file": SimpleUploadedFile("x", download.getvalue())}
    )
    assert answer.url == stranger.campaigns.get().get_absolute_url()


def test_a_refused_upload_says_why(gm_client):
    answer = gm_client.post("/campaigns/import/", {"file": SimpleUploadedFile("notes.txt", b"Dear diary")})
    assert answer.status_code == 422
    assert "not a campaign file" in answer.text
    assert gm_client.post("/campaigns/import/").status_code == 422


@pytest.mark.parametrize("kind", ["campaign", "character", "encounter"])
def test_deleting_asks_first_and_can_be_taken_back(encounter, gm_client, stranger_client, kind):
    hero = encounter.campaign.characters.party()[0]
    thing, args = {
        "campaign": (encounter.campaign, [encounter.campaign_id]),
        "character": (hero, [encounter.campaign_id, hero.key]),
        "encounter": (encounter, [encounter.pk]),
    }[kind]
    delete = reverse(f"trash:delete_{kind}", args=args)
    assert f"Delete “{thing}”?" in gm_client.get(delete).text
    assert "The trash is empty" in gm_client.get(TRASH).text

    assert f'<a href="{TRASH}">' in gm_client.post(delete, follow=True).text
    assert gm_client.get(thing.get_absolute_url()).status_code == 404
    restore = find_in_response(RESTORE, gm_client.get(TRASH))
    assert "The trash is empty" in stranger_client.get(TRASH).text
    assert stranger_client.post(restore).status_code == 404

    assert f"Restored “{thing}”" in gm_client.post(restore, follow=True).text
    assert gm_client.get(thing.get_absolute_url()).status_code == 200


def test_a_second_running_fight_stays_in_the_trash(encounter, gm_client):
    gm_client.post(reverse("trash:delete_encounter", args=[encounter.pk]))
    encounter.campaign.encounters.create(name="The next one", status="running")
    page = gm_client.post(find_in_response(RESTORE, gm_client.get(TRASH)), follow=True)
    assert "Close “The next one” first." in page.text
    assert find_in_response(RESTORE, page)


def test_after_thirty_days_it_cannot_be_restored(encounter, gm_client):
    Campaign.objects.update(deleted_at=timezone.now() - timedelta(days=30, minutes=1))
    assert "The trash is empty" in gm_client.get(TRASH).text
    assert (
        gm_client.post(reverse("trash:restore", args=["campaign", encounter.campaign_id])).status_code == 404
    )
