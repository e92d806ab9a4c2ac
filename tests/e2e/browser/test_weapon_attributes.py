import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible
from tests.e2e.browser.steps import open_demo, press_slowly


@pytest.mark.parametrize("phone", [False, True])
def test_attributes_open_on_a_tap(new_page, phone):
    page = new_page(phone=phone)
    open_demo(page, "D6")
    page.goto(page.locator(".sheet-link a").get_attribute("href"))
    attributes = page.locator(".held .attributes")
    explanation = attributes.get_by_text("Shot or thrown, not swung.")
    expect(explanation).to_be_hidden()
    assert attributes.locator("summary").bounding_box()["height"] >= 44
    press_slowly(page, attributes.locator("summary"), touch=phone)
    expect(explanation).to_be_visible()
    assert_accessible(page)
