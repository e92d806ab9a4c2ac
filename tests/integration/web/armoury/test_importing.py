import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains

from armoury.models import Upload
from tests.support.armoury_import import parse_cells
from tests.support.armoury_samples import WEAPONS

MIXED_CSV = WEAPONS.replace("2D6-1", "3D6") + (
    "Tide gun,Basic,10 m,20 m,40 m,Single,D10,9,Slug,2,20,\n"
    "Net gun,Basic,5,10,15,Single,Special,1,Net,2,20,\n"
)


def upload_text(client, armoury, text):
    return client.post(f"/armouries/{armoury.pk}/import/", {"pasted": text}).url


def test_preview_reports_changes_without_saving(gm_client, own_armoury):
    response = gm_client.get(upload_text(gm_client, own_armoury, MIXED_CSV))
    assert response.context["plan"].counts == {"new": 1, "changed": 1, "same": 3, "bad": 1}
    for text in ("Row 7", "“Special” is not accepted", "“10 m” becomes 11", "was 2D6-1, and will be 3D6"):
        assertContains(response, text)
    assert own_armoury.items.count() == 4


@pytest.mark.parametrize(
    ("checked_fields", "count"), [([], 4), (["skip"], 4), (["conversions"], 4), (["skip", "conversions"], 5)]
)
def test_conversions_and_invalid_rows_require_confirmation(gm_client, own_armoury, checked_fields, count):
    gm_client.post(upload_text(gm_client, own_armoury, MIXED_CSV), dict.fromkeys(checked_fields, "on"))
    assert own_armoury.items.count() == count


def test_confirming_twice_imports_once(gm_client, own_armoury):
    url = upload_text(gm_client, own_armoury, "Gear,Enc.\nLamp,2")
    assertContains(gm_client.post(url, follow=True), "1 new")
    assertContains(gm_client.post(url, follow=True), "imported already")
    assert not Upload.objects.exists()


def test_kind_and_column_mapping_can_be_overridden(gm_client, own_armoury):
    url = upload_text(gm_client, own_armoury, "Ding,Gewicht,Preis\nLampe,2,9")
    assertContains(gm_client.post(url, {"skip": "on"}), "Nothing can be imported yet", status_code=422)
    matched = f"{url}?t0=gear&t0-gear-0=Gear&t0-gear-1=Enc."
    assertContains(
        gm_client.post(f"{matched}&t0-gear-2=Enc."), "Two columns are matched to Enc.", status_code=422
    )
    gm_client.post(matched)
    assert own_armoury.items.get(kind="gear").cells == {"Gear": "Lampe", "Enc.": "2", "Notes": "Preis: 9"}


@pytest.mark.parametrize(
    ("content", "message"), [(None, "Choose a file or paste"), (b"", "empty"), (b"PK\x03\x04junk", "damaged")]
)
def test_invalid_upload_returns_error(gm_client, own_armoury, content, message):
    data = {} if content is None else {"file": SimpleUploadedFile("guns.xlsx", content)}
    assertContains(gm_client.post(f"/armouries/{own_armoury.pk}/import/", data), message, status_code=422)


def test_curator_import_is_logged(curator_client, site_armoury):
    curator_client.post(upload_text(curator_client, site_armoury, WEAPONS.replace("2D6-1", "3D6")))
    assert {entry.get_edited_object() for entry in LogEntry.objects.all()} == {
        site_armoury,
        site_armoury.items.get(name="Quay pistol"),
    }


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_download_round_trips(gm_client, site_armoury, file_format):
    response = gm_client.get(f"/armouries/{site_armoury.pk}/export.{file_format}")
    assert response["Content-Disposition"] == f'attachment; filename="harbour.{file_format}"'
    assert parse_cells(response.content) == parse_cells(WEAPONS)
