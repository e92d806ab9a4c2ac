import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible


@pytest.mark.parametrize(("demo", "phone", "scheme"), [("D100", True, "dark"), ("D6", False, "light")])
def test_table_of_contents_links_to_rules(new_page, demo, phone, scheme):
    page = new_page(phone, color_scheme=scheme)
    page.goto("/")
    page.get_by_role("button", name=f"Try a {demo} demo").click()
    page.goto(page.locator("a[href$='/rules/']").first.get_attribute("href"))
    assert_accessible(page)
    page.get_by_role("navigation", name="Contents").get_by_role("link", name="Range").click()
    expect(page.get_by_role("heading", name="Range")).to_be_in_viewport()
    expect(page.locator("#range")).to_contain_text("house rule")
