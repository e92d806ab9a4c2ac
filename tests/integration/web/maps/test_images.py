import os
import time
from contextlib import ExitStack
from datetime import timedelta
from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.migrations.recorder import MigrationRecorder
from django.urls import reverse
from django.utils import timezone
from PIL import ExifTags, Image

from combat.encounters.map_assignment import assign_map
from combat.maps.models import MapImage
from combat.rules.commands.turns import StartEncounter
from combat.web.progress import MAX_LONG_REQUESTS, acquire_long_request_slot
from tests.support.images import build_image_bytes

pytestmark = pytest.mark.e2e  # each upload starts a subprocess


def upload_image(client, campaign, content):
    form_data = {
        "name": "Docks",
        "width": 48,
        "height": 36,
        "picture": SimpleUploadedFile("map.png", content),
    }
    return client.post(reverse("maps:list", args=[campaign.pk]), form_data)


def get_image_url(campaign, size="small"):
    return reverse("maps:image", args=[campaign.pk, campaign.images.get().key, size])


def fetch_image(client, url):
    return Image.open(BytesIO(client.get(url).getvalue()))


def set_board(encounter, board):
    with encounter.lock() as writer:
        assign_map(writer, board)


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "P"), ("PNG", "LA"), ("PNG", "1"), ("JPEG", "CMYK"), ("WEBP", "RGBA")]
)
def test_image_is_reencoded_with_small_copy(encounter, gm_client, kind, mode):
    upload_image(gm_client, encounter.campaign, build_image_bytes((1600, 400), kind, mode) + b"<script>")
    full, small = (
        fetch_image(gm_client, get_image_url(encounter.campaign, size)) for size in ("full", "small")
    )
    assert (full.format, full.size, small.size) == ("WEBP", (1600, 400), (1280, 320))
    assert b"<script>" not in gm_client.get(get_image_url(encounter.campaign, "full")).getvalue()
    board = encounter.campaign.maps.get().board
    assert board.width / board.height == 4


def test_exif_orientation_is_applied_and_tags_are_removed(encounter, gm_client):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Somebody"
    upload_image(gm_client, encounter.campaign, build_image_bytes((300, 200), "JPEG", exif=exif))
    served = fetch_image(gm_client, get_image_url(encounter.campaign))
    assert (served.size, dict(served.getexif())) == ((200, 300), {})


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        (lambda: build_image_bytes(kind="GIF"), "not a PNG, JPEG or WebP"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a PNG, JPEG or WebP"),
        (lambda: build_image_bytes((900, 900), "JPEG")[:3000], "damaged"),
        (lambda: build_image_bytes() + bytes(20 * 2**20), "larger than 20 MB"),
        (lambda: build_image_bytes((10_000, 5001), mode="1"), "more than 50 megapixels"),
        (lambda: build_image_bytes((900, 4)), "too narrow"),
    ],
)
def test_invalid_upload_is_rejected(encounter, gm_client, content, expected_error):
    assert expected_error in upload_image(gm_client, encounter.campaign, content()).text
    assert not encounter.campaign.maps.exists()
    assert not MapImage.objects.exists()


def test_players_get_image_only_while_started_encounter_uses_it(
    encounter, gm_client, stranger_client, client
):
    upload_image(gm_client, encounter.campaign, build_image_bytes())
    url, phone, screen = (
        get_image_url(encounter.campaign),
        encounter.open_player_page("mara"),
        encounter.open_screen(),
    )

    def get_statuses():
        return [visitor.get(url).status_code for visitor in (gm_client, phone.client, screen.client)]

    set_board(encounter, encounter.campaign.maps.get().board)
    assert get_statuses() == [200, 404, 404]
    encounter.execute(StartEncounter())
    assert get_statuses() == [200, 200, 200]
    assert [visitor.get(url).status_code for visitor in (stranger_client, client)] == [404, 404]
    assert phone.load().soup.select_one("image")["href"] == url
    assert screen.load().soup.select_one("image")["href"] == get_image_url(encounter.campaign, "full")
    set_board(encounter, None)
    assert get_statuses() == [200, 404, 404]


@pytest.mark.parametrize("use", ["", "shown", "undoable"])
def test_image_is_deleted_with_map_unless_encounter_references_it(encounter, gm_client, use):
    upload_image(gm_client, encounter.campaign, build_image_bytes())
    battle_map = encounter.campaign.maps.get()
    encounter.execute(StartEncounter())
    for board in {"": [], "shown": [battle_map.board], "undoable": [battle_map.board, None]}[use]:
        set_board(encounter, board)
    gm_client.post(reverse("maps:delete", args=[encounter.campaign.pk, battle_map.pk]))
    assert (encounter.campaign.maps.exists(), MapImage.objects.exists()) == (False, bool(use))


def test_files_are_deleted_with_campaign(encounter, gm_client, django_capture_on_commit_callbacks):
    upload_image(gm_client, encounter.campaign, build_image_bytes())
    names = MapImage.objects.values_list("full", "small").get()
    assert all(map(default_storage.exists, names))
    with django_capture_on_commit_callbacks(execute=True):
        encounter.campaign.delete()
    assert not any(map(default_storage.exists, names))


def test_a_missing_file_is_a_404_and_its_map_still_works(
    encounter, gm_client, django_capture_on_commit_callbacks
):
    upload_image(gm_client, encounter.campaign, build_image_bytes())
    battle_map, url = encounter.campaign.maps.get(), get_image_url(encounter.campaign)
    for name in MapImage.objects.values_list("full", "small").get():
        default_storage.delete(name)
    assert gm_client.get(url).status_code == 404
    for page_url in (battle_map.get_absolute_url(), reverse("maps:list", args=[encounter.campaign.pk])):
        assert gm_client.get(page_url).status_code == 200
    with django_capture_on_commit_callbacks(execute=True):
        assert (
            gm_client.post(reverse("maps:delete", args=[encounter.campaign.pk, battle_map.pk])).status_code
            == 302
        )
    assert not MapImage.objects.exists()


def test_only_old_orphaned_files_of_this_database_are_deleted(encounter, gm_client, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    call_command("empty_trash")  # before the directory exists
    upload_image(gm_client, encounter.campaign, build_image_bytes())
    MigrationRecorder.Migration.objects.update(applied=timezone.now() - timedelta(days=5))
    referenced = MapImage.objects.values_list("full", "small").get()
    age_in_days = {"maps/new": 0, "maps/orphan": 2, "maps/other-database": 9} | dict.fromkeys(referenced, 2)
    for name, days in age_in_days.items():
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - days * 86_400,) * 2)
    call_command("empty_trash")
    assert [name for name in age_in_days if not default_storage.exists(name)] == ["maps/orphan"]


def test_an_upload_beyond_the_long_request_limit_does_not_wait(encounter, gm_client):
    with ExitStack() as stack:
        for _ in range(MAX_LONG_REQUESTS):
            stack.enter_context(acquire_long_request_slot())
        assert "Try again" in upload_image(gm_client, encounter.campaign, build_image_bytes()).text
    assert upload_image(gm_client, encounter.campaign, build_image_bytes()).status_code == 302


def test_a_conversion_that_times_out_is_reported(encounter, gm_client, monkeypatch):
    monkeypatch.setattr("combat.maps.images.TIMEOUT_SECONDS", 0.001)
    assert "not converted within" in upload_image(gm_client, encounter.campaign, build_image_bytes()).text
    assert not MapImage.objects.exists()
