import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible, sign_up
from tests.e2e.browser.steps import (
    choose_action,
    click_button,
    follow_link,
    get_log_entries,
    open_demo,
    submit_panel,
)
from tests.support.armoury_samples import WEAPONS

CP1252_CSV = """Guns of the estuary;;;;;;;
Name;Range;RoF;Dam;Clip;Rld;Enc;Kaliber
Müller longarm;400m;S/–/–;2d10;-7;-2;20;Slug
Net thrower;10m;S/–/–;Special;1;Full;20;Net
""".encode("cp1252")


def start_import(page):
    page.goto("/armouries/")
    assert_accessible(page)
    click_button(page, "New armoury", "link")
    page.get_by_label("Name").fill("Estuary")
    page.get_by_label("Rule system").select_option("d100")
    click_button(page, "Create armoury")
    click_button(page, "Import", "link")


def test_a_weapon_is_imported_issued_and_fired(page):
    open_demo(page, "D100")
    table_url = page.url
    start_import(page)
    page.get_by_label("File").set_input_files(
        {"name": "guns.csv", "mimeType": "text/csv", "buffer": CP1252_CSV}
    )
    click_button(page, "Preview")
    expect(page.get_by_text("Row 4 (Net thrower), Dam: “Special” is not accepted")).to_be_visible()
    page.get_by_label("“Kaliber”").select_option("Ammo")
    expect(page.get_by_text("Cap. (7) · Slug · Reload (2)")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Accept the conversions in 1 row").check()
    page.get_by_label("Leave out 1 row").check()
    click_button(page, "Import")

    click_button(page, "Müller longarm", "link")
    expect(page.get_by_role("article")).to_contain_text("Slug")
    page.get_by_label("Character").select_option(label="Mara Voss")
    click_button(page, "Give")
    expect(page.get_by_text("Issued to Mara Voss: Müller longarm.")).to_be_visible()

    page.goto(table_url)
    choose_action(page, "Mara Voss", "Change weapon")
    with page.expect_response("**/panel/**"):
        page.get_by_label("Take up").select_option(label="Müller longarm")
    submit_panel(page, "Change weapon")
    submit_panel(page, "Fire")
    expect(get_log_entries(page).first).to_contain_text("Mara Voss fires")
    expect(get_log_entries(page).first).to_contain_text("Müller longarm")


@pytest.mark.parametrize("options", [{"color_scheme": "dark"}, {"phone": True}], ids=["laptop", "phone"])
def test_pasted_weapons_are_searched_compared_and_edited(new_page, options):
    page = new_page(**options)
    sign_up(page)
    start_import(page)
    page.get_by_label("Or paste cells").fill(WEAPONS)
    click_button(page, "Preview")
    click_button(page, "Import")
    assert_accessible(page)

    page.get_by_label("Tick Coil lance").check()
    page.get_by_label("Search").fill("shell")
    expect(page.get_by_text("1 found")).to_be_visible()
    with page.expect_navigation():
        page.get_by_label("Search").press("Enter")
    page.get_by_label("Tick Deck sweeper").check()
    click_button(page, "Compare ticked")
    expect(page.get_by_role("columnheader")).to_contain_text(["Coil lance", "Deck sweeper"])
    assert_accessible(page)

    click_button(page, "Deck sweeper", "link")
    assert_accessible(page)
    click_button(page, "Edit", "link")
    preview = page.get_by_role("region", name="Preview")
    page.get_by_label("Mode").fill("semi")
    expect(preview).to_contain_text("“semi” is not accepted")
    page.get_by_label("Mode").fill("semi 2-4")
    expect(preview).to_contain_text("Semi-auto (2/4)")
    assert_accessible(page)
    click_button(page, "Save")
    click_button(page, "Card to print", "link")
    expect(page.get_by_role("article")).to_contain_text("Semi-auto (2/4)")
    assert_accessible(page)


def test_pool_weapons_are_filtered_by_attribute_as_it_is_chosen(page):
    sign_up(page)
    page.goto("/armouries/")
    follow_link(page, "Starter armoury: Pool")
    page.get_by_label("Attributes").select_option("Stun")
    expect(page.get_by_role("link", name="Crossbow")).to_be_hidden()
    expect(page.get_by_role("link", name="Stun baton")).to_be_visible()
