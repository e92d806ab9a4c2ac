import pytest
from msgspec.structs import replace

from armoury.copying import copy_armoury
from armoury.models import Armoury, Item
from tests.support.pages import count_queries


def get_row_selector(name):
    return f'form[aria-label^="{name}"]'


def get_source_item(name):
    return Item.objects.filter(name=name, armoury__system="d100").latest("pk")


def rename_item(item, name):
    item.profile = replace(item.profile, name=name)
    item.save()


def test_search_and_issue_is_idempotent(open_page, get_sheet):
    page = open_page("sheets:inventory", "thug", query={"q": "laspis", "kind": "weapon"})
    for _ in range(2):
        after = page.press("Issue Laspistol", {"quantity": 1})
    assert [weapon.name for weapon in get_sheet("thug").weapons] == ["Service revolver", "Laspistol"]
    assert after.get_text("#found b") == "Laspistol"


def test_rejected_issue_shows_error_in_search_results(open_page, get_sheet):
    page, before = open_page("sheets:inventory", "thug", query={"q": "laspis"}), get_sheet("thug")
    assert "from 0 to 50" in page.press("Issue Laspistol", {"quantity": 51}).get_text("#found [role=alert]")
    Item.objects.filter(name="Laspistol").update(retired=True)
    rejected = page.press("Issue Laspistol")
    assert "no longer in this campaign" in rejected.get_text("#found [role=alert]")
    assert (rejected.get_text("#found b"), get_sheet("thug")) == ("", before)


def test_weapons_can_be_held_paired_stowed_and_discarded(open_page, get_sheet):
    def list_held_names():
        return [
            weapon.name
            for weapon in get_sheet("sister").weapons
            if weapon.id in get_sheet("sister").held_weapon_ids
        ]

    page = open_page("sheets:inventory", "sister").press(
        "Take in hand", within=get_row_selector("Service revolver")
    )
    page = page.press("Off hand", within=get_row_selector("Spark pistol"))
    assert list_held_names() == ["Service revolver", "Spark pistol"]
    page = page.press("Put away", within=get_row_selector("Service revolver"))
    assert list_held_names() == ["Spark pistol"]
    page.press("Discard", within=get_row_selector("Spark pistol"))
    assert list_held_names() == []
    assert "no longer carries" in page.press("Put away", within=get_row_selector("Spark pistol")).get_text(
        "[role=alert]"
    )


def test_duplicate_search_results_show_armoury_name(encounter, gm, open_page):
    armoury = Armoury.objects.create(name="Imports", system="d100", owner=gm)
    Item.from_profile(armoury, "weapon", get_source_item("Laspistol").profile).save()
    encounter.campaign.armouries.add(armoury)
    assert "Imports" in open_page("sheets:inventory", "mara", query={"q": "laspistol"}).get_text(
        "#found .badge"
    )


def test_two_handed_weapons_are_not_offered_for_pairing(open_page):
    assert "Off hand" not in open_page("sheets:inventory", "mara").get_text()


@pytest.mark.parametrize("system", ["d6"])
def test_worn_armour_can_be_selected(open_page, get_sheet, system):
    old = get_sheet("mara").worn_armor.name
    new = Item.objects.filter(kind="armour", armoury__system=system).exclude(name=old)[0].name
    page = open_page("sheets:inventory", "mara", query={"kind": "armour"}).press(f"Issue {new}")
    assert get_sheet("mara").worn_armor.name == new
    page.press("Wear", within=get_row_selector(old))
    assert get_sheet("mara").worn_armor.name == old


def test_ammunition_is_set_and_restored_per_item(open_page, get_sheet):
    assert "Repair and resupply" not in open_page("sheets:inventory", "thug").get_text(".carried")
    form = open_page("sheets:command", "thug", "set_ammunition")
    assert form.press("Save", {"loaded": 99}).status == 422
    page = form.press("Save", {"loaded": 2, "jammed": "on"})
    assert (get_sheet("thug").weapons[0].loaded, get_sheet("thug").weapons[0].jammed) == (2, True)
    page.press("Repair and resupply", within=get_row_selector("Service revolver"))
    assert (get_sheet("thug").weapons[0].loaded, get_sheet("thug").weapons[0].jammed) == (6, False)
    assert open_page("sheets:command", "thug", "leave").status == 404


def test_outdated_item_is_marked_and_refreshed(open_page, get_sheet):
    assert "Out of date" not in open_page("sheets:detail", "mara").get_text()
    rename_item(get_source_item("Dock carbine"), "Quay carbine")
    assert "Out of date with the armoury: Dock carbine." in open_page("sheets:detail", "mara").get_text()
    page = open_page("sheets:inventory", "mara").press("Refresh")
    assert get_sheet("mara").weapons[0].name == "Quay carbine"
    assert "Out of date" not in page.get_text()


def test_deleted_source_item_leaves_inventory_usable(open_page):
    rename_item(get_source_item("Dock carbine"), "Quay carbine")
    page = open_page("sheets:inventory", "mara")
    get_source_item("Quay carbine").armoury.delete()
    rejected = page.press("Refresh")
    assert "no longer applies" in rejected.get_text("[role=alert]")
    assert "Dock carbine" in open_page("sheets:detail", "mara").get_text()


def test_copied_armoury_overrides_original(encounter, gm, gm_client, open_page):
    url = open_page("sheets:inventory", "mara").url
    query_count = count_queries(gm_client, url)
    encounter.campaign.armouries.add(copy_armoury(get_source_item("Laspistol").armoury, gm.pk))
    rename_item(get_source_item("Laspistol"), "Laspistol mark 2")
    page = open_page("sheets:inventory", "mara", query={"q": "laspistol", "kind": "weapon"})
    assert page.get_text("#found b") == "Laspistol mark 2"
    assert "Out of date" in page.get_text(get_row_selector("Laspistol"))
    assert count_queries(gm_client, url) == query_count
