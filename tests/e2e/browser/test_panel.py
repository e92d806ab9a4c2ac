"""Panel behaviour that depends on scripts and cookies."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible
from tests.e2e.browser.steps import get_log_entries, open_demo, submit_panel


def test_fire_before_htmx_has_loaded_is_sent_once(page):
    open_demo(page, "D100")
    url, entry_count, held_routes = page.url, get_log_entries(page).count(), []
    page.route("**/htmx*.js", lambda route: held_routes.append(route))
    page.reload(wait_until="commit")
    page.get_by_role("button", name="Fire", exact=True).click()
    assert page.evaluate("typeof htmx") == "undefined"
    [route] = held_routes
    route.continue_()
    expect(page.locator("#result")).to_contain_text("Mara Voss fires")
    expect(get_log_entries(page)).to_have_count(entry_count + 1)
    assert page.url == url


def test_manual_dice_setting_persists_across_pages(page):
    open_demo(page, "D100")
    url, checkbox = page.url, page.get_by_label("Real dice")
    checkbox.check()
    page.goto("/")
    page.goto(url)
    expect(checkbox).to_be_checked()
    submit_panel(page, "Fire")
    page.reload()
    expect(checkbox).to_be_checked()
    page.locator("[name=faces]").fill("99")
    submit_panel(page, "Use these dice")
    expect(checkbox).to_be_checked()
    checkbox.uncheck()
    page.reload()
    expect(checkbox).not_to_be_checked()


@pytest.mark.parametrize("phone", [False, True])
def test_chip_resets_folded_option(new_page, phone):
    page = new_page(phone=phone)
    open_demo(page, "D100")
    chance = page.locator(".chance b").first
    expected_chance = chance.inner_text()
    page.get_by_text("More options").click()
    page.get_by_label("Fire blind").check()
    expect(chance).not_to_have_text(expected_chance)
    page.get_by_label("GM's modifier").fill("10")
    expect(page.locator("#option-chips button")).to_have_count(2)
    page.get_by_text("More options").click()
    assert_accessible(page)
    page.get_by_role("button", name="Remove Fire blind").click()
    expect(page.locator("#option-chips button")).to_have_count(1)
    page.get_by_role("button", name="Remove GM's modifier").click()
    expect(chance).to_have_text(expected_chance)
    expect(page.get_by_label("GM's modifier")).to_have_value("0")
