"""A GM's own campaign, from sign-up to the second fight."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible, sign_up
from tests.e2e.browser.steps import choose_action, click_button, follow_link, get_log_entries, submit_panel


def create_campaign(page, system):
    sign_up(page)
    page.get_by_role("link", name="Campaigns").first.click()
    page.get_by_label("Name").fill("Dust")
    page.get_by_label(f"({system})").check()
    click_button(page, "Create campaign")
    expect(page.get_by_role("heading", name="Dust")).to_be_visible()
    return page.url


def create_character(page, name, weapon, **field_values):
    follow_link(page, "New character")
    page.get_by_label(re.compile(r"^\s*Name")).fill(name)
    page.get_by_role("combobox", name="Weapon").select_option(label=weapon)
    for field, value in field_values.items():
        page.locator(f"[name={field}]").fill(str(value))
    click_button(page, "Create")
    expect(page.get_by_role("heading", name=name)).to_be_visible()


def start_encounter(page, thug_count):
    click_button(page, "New encounter")
    page.get_by_label("Thug", exact=True).fill(str(thug_count))
    click_button(page, "Start the fight")
    expect(page.locator("#order li")).to_have_count(thug_count + 2)


@pytest.mark.parametrize(
    ("system", "weapon", "first_to_act", "expected_ammunition"),
    [("D100", "Laspistol", {"initiative": 99}, "29/30"), ("D6", "Heavy revolver", {"agility": 8}, "5/6")],
)
def test_wounds_and_ammunition_persist_between_encounters(
    page, system, weapon, first_to_act, expected_ammunition
):
    campaign_url = create_campaign(page, system)
    for name, field_values in (("Ana", first_to_act), ("Bo", {})):
        create_character(page, name, weapon, max_health=20, **field_values)
        follow_link(page, "Dust")
    start_encounter(page, thug_count=5)

    page.get_by_label("Real dice").check()
    submit_panel(page, "Fire")
    faces = page.locator("[name=faces]")
    die_count = int(re.search(r"Roll (\d+)D", page.locator(".prompt label").inner_text())[1])
    faces.fill(" ".join(["3"] * die_count) if die_count > 1 else "90")
    submit_panel(page, "Use these dice")
    expect(get_log_entries(page).first).to_contain_text("Ana fires")
    choose_action(page, "Bo", "Adjust")
    page.get_by_label("Health").fill("7")
    submit_panel(page, "Adjust")
    choose_action(page, "Ana", "Close the encounter")
    page.get_by_label("Real dice").uncheck()
    submit_panel(page, "Close the encounter")
    expect(page.get_by_text("This encounter is closed")).to_be_visible()

    page.goto(campaign_url)
    expect(page.get_by_role("region", name="The party")).to_contain_text("7/20")
    follow_link(page, "Encounter 1")
    expect(page.get_by_role("log")).to_contain_text("Ana fires")
    page.goto(campaign_url)
    start_encounter(page, thug_count=1)
    expect(page.locator("#actor")).to_contain_text(expected_ammunition)
    expect(page.locator("#order li", has_text="Bo")).to_contain_text("7/20")


def test_inventory_is_edited_and_the_sheet_prints_on_one_page(page):
    create_campaign(page, "D100")
    create_character(page, "Ana", "Laspistol")
    follow_link(page, "Kit")
    page.get_by_role("searchbox").fill("service rev")
    expect(page.locator("#found li")).to_have_count(1)
    click_button(page, "Issue Service revolver")
    expect(page.get_by_role("searchbox")).to_have_value("service rev")
    follow_link(page, "Set ammunition")
    page.get_by_label("Weapon").select_option(label="Service revolver")
    expect(page.get_by_label("Loaded")).to_have_value("6")
    page.get_by_label("Loaded").fill("2")
    click_button(page, "Save")
    expect(page.get_by_role("region", name="Carried")).to_contain_text("2/6")
    follow_link(page, "Sheet")
    expect(page.get_by_role("button", name="Print")).to_be_visible()
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf())) == 1


def test_choosing_a_map_saves_the_setup_form(page):
    create_campaign(page, "D6")
    click_button(page, "New encounter")
    page.get_by_label("Thug", exact=True).fill("2")
    setup_url = page.url
    follow_link(page, "Choose a map")
    expect(page).not_to_have_url(setup_url)
    page.goto(setup_url)
    expect(page.get_by_role("group", name="Thug 2")).to_be_visible()


def test_a_whole_side_is_surprised_or_hidden_in_one_click(page):
    create_campaign(page, "D6")
    create_character(page, "Ana", "Pump shotgun")
    follow_link(page, "Dust")
    click_button(page, "New encounter")
    page.get_by_label("Thug", exact=True).fill("3")
    click_button(page, "Add")
    for button in ("Surprise the enemies", "Hide the enemies", "Surprise the enemies", "Surprise the party"):
        click_button(page, button)
    click_button(page, "Save")
    assert [checkbox.is_checked() for checkbox in page.get_by_label("Surprised", exact=True).all()] == [
        True,
        False,
        False,
        False,
    ]
    expect(page.get_by_role("checkbox", name="Hidden", exact=True, checked=True)).to_have_count(3)


def test_several_house_rule_rows_are_added_in_one_save(page):
    page.goto(f"{create_campaign(page, 'D100')}house-rules/")
    names = page.locator("[name^=weapon_types][name$=name]")
    row_count = names.count()
    for name in ("Sling", "Mortar"):
        names.last.fill(name)
    click_button(page, "Save")
    expect(page.get_by_text("House rules saved")).to_be_visible()
    assert [field.input_value() for field in names.all()[row_count - 1 :]] == ["Sling", "Mortar", ""]


def test_empty_states_name_the_next_step_and_are_accessible(new_page):
    page = new_page(phone=True, color_scheme="dark")
    campaign_url = create_campaign(page, "D6")
    for path, expected_text in (
        ("", "Start here"),
        ("maps/", "Start one"),
        ("invite/", "Add a player character"),
    ):
        page.goto(campaign_url + path)
        expect(page.get_by_text(expected_text)).to_be_visible()
        assert_accessible(page)
