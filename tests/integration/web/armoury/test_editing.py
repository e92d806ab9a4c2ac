from pytest_django.asserts import assertContains

from armoury.models import Armoury
from tests.support.armoury_samples import build_weapon_form_data
from tests.support.pages import Page


def test_gm_creates_private_armoury(gm_client, gm):
    gm_client.post("/armouries/new/", {"name": "Mine", "system": "d6"})
    assertContains(
        gm_client.post("/armouries/new/", {"name": "mine", "system": "d6"}), "has that name", status_code=422
    )
    assert [(armoury.name, armoury.system) for armoury in gm.armouries.all()] == [("Mine", "d6")]


def test_copy_preserves_uids_and_source(gm_client, gm, site_armoury):
    gm_client.post(f"/armouries/{site_armoury.pk}/copy/")
    copy = gm.armouries.get()
    item = copy.items.get(name="Quay pistol")
    gm_client.post(f"/armouries/{copy.pk}/items/{item.pk}/edit/", build_weapon_form_data(name="Pier pistol"))
    assert copy.name == "Harbour (copy)"
    assert copy.items.get(uid=item.uid).name == "Pier pistol"
    assert site_armoury.items.get(uid=item.uid).name == "Quay pistol"


def test_invalid_statline_returns_field_error(gm_client, own_armoury):
    response = gm_client.post(
        f"/armouries/{own_armoury.pk}/new/weapon/", build_weapon_form_data(name="Zip", modes="Semi-auto")
    )
    assert list(response.context["form"].errors) == ["modes"]
    assertContains(response, 'value="Zip"', status_code=422)
    assert own_armoury.items.count() == 4


def test_add_duplicate_retire_and_delete(gm_client, own_armoury):
    armoury_url = f"/armouries/{own_armoury.pk}/"
    page = gm_client.post(f"{armoury_url}new/gear/", {"name": "Lamp"}).url
    gm_client.post(f"{page}copy/")
    gm_client.post(f"{page}edit/", {"name": "Lamp", "retired": "on"})
    gear = own_armoury.items.filter(kind="gear")
    assert [(item.name, item.retired) for item in gear.all()] == [("Lamp", True), ("Lamp (copy)", False)]
    gm_client.post(f"{page}delete/")
    assert gear.get().name == "Lamp (copy)"
    gm_client.post(f"{armoury_url}delete/")
    assert not Armoury.objects.filter(pk=own_armoury.pk).exists()


def test_live_preview_renders_profile_or_errors(gm_client, own_armoury):
    url = f"/armouries/{own_armoury.pk}/preview/weapon/"
    assertContains(gm_client.post(url, build_weapon_form_data(modes="semi 2-6")), "Semi-auto (2/6)")
    response = gm_client.post(url, build_weapon_form_data(damage="2d", long=""))
    assertContains(response, "Damage: “2d” is not accepted")
    assertContains(response, "once you fill in Long")


def test_armoury_page_adds_armoury_to_campaign(gm_client, campaign, own_armoury):
    campaign.armouries.clear()
    page = Page(gm_client, f"/armouries/{own_armoury.pk}/").press("Use in Docks")
    assert campaign.armouries.get() == own_armoury
    assert "Use in" not in page.get_text()


def test_site_armoury_can_be_added_to_a_campaign(gm_client, campaign, site_armoury):
    campaign.armouries.clear()
    page = Page(gm_client, f"/armouries/{site_armoury.pk}/").press("Use in Docks")
    assert campaign.armouries.get() == site_armoury
    assert "Use in" not in page.get_text()
