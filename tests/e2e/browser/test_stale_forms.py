import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible
from tests.e2e.browser.steps import click_button, open_demo


def open_campaign(page):
    open_demo(page, "D100")
    click_button(page, "Campaign", role="link")
    page.wait_for_url("**/campaigns/*/")
    return page.url


@pytest.mark.parametrize("phone", [False, True])
def test_two_tabs_merge_and_resolve_a_conflict(new_page, phone):
    first_tab = new_page(phone=phone)
    url = f"{open_campaign(first_tab)}settings/"
    second_tab = first_tab.context.new_page()
    for tab in (first_tab, second_tab):
        tab.goto(url)
    first_tab.get_by_label("Name").fill("Dockside")
    first_tab.get_by_label("GM's notes").fill("The fence lies.\nHe has the key.")
    click_button(first_tab, "Save")
    expect(first_tab.get_by_text("Settings saved.")).to_be_visible()
    second_tab.get_by_label("GM's notes").fill("The fence is honest.")
    second_tab.get_by_label("Players may type in real dice").uncheck()
    click_button(second_tab, "Save")

    conflicts = second_tab.get_by_role("region", name="Conflicting edits")
    expect(conflicts).to_contain_text("He has the key.")
    expect(conflicts).to_contain_text("The fence is honest.")
    assert_accessible(second_tab)
    conflicts.get_by_label("Use mine").check()
    click_button(second_tab, "Save")
    expect(second_tab.get_by_text("Settings saved.")).to_be_visible()

    first_tab.goto(url)
    expect(first_tab.get_by_label("Name")).to_have_value("Dockside")
    expect(first_tab.get_by_label("GM's notes")).to_have_value("The fence is honest.")
    expect(first_tab.get_by_label("Players may type in real dice")).not_to_be_checked()


@pytest.mark.parametrize("counts_first", [True, False])
def test_side_buttons_apply_to_enemies_that_are_not_yet_added(page, counts_first):
    open_campaign(page)
    click_button(page, "New encounter")
    page.wait_for_url("**/prepare/")
    count = page.get_by_label("Thug", exact=True)
    if counts_first:
        count.fill("3")
    click_button(page, "Hide the enemies")
    click_button(page, "Surprise the enemies")
    if not counts_first:
        count.fill("3")
    click_button(page, "Save")
    for name in ("Hidden", "Surprised"):
        expect(page.get_by_role("checkbox", name=name, exact=True, checked=True)).to_have_count(3)
