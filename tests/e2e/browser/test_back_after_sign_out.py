import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import sign_up
from tests.e2e.browser.steps import click_button, open_demo
from tests.support.chromium import LAPTOP, find_chromium
from tests.support.raw_http import wait_until

SECRET_NOTE = "The informant is the mayor"


@pytest.fixture
def cached_page(browser, server):
    """A page in a Chromium with the back/forward cache, which Playwright disables by default."""
    with browser.browser_type.launch(
        executable_path=find_chromium(browser.browser_type),
        ignore_default_args=["--disable-back-forward-cache"],
    ) as cached_browser:
        yield cached_browser.new_page(base_url=server.url, **LAPTOP)


def read_history_entry(page, offset):
    """Go `offset` entries through the history, and return the text of that page."""
    # Playwright does not track a document restored from the cache, so this uses DevTools directly.
    session = page.context.new_cdp_session(page)

    def evaluate(expression):
        return session.send("Runtime.evaluate", {"expression": expression})["result"].get("value")

    evaluate(f"window.isPreviousPage = true; history.go({offset})")
    wait_until(lambda: evaluate("!window.isPreviousPage && document.readyState === 'complete'"))
    return evaluate("document.body.innerText")


def test_back_after_sign_out_does_not_show_gm_notes(cached_page):
    page = cached_page
    sign_up(page)
    open_demo(page, "D100")
    click_button(page, "Campaign", "link")
    click_button(page, "Settings", "link")
    page.get_by_label("Notes").fill(SECRET_NOTE)
    page.get_by_role("button", name="Save").first.click()
    expect(page.get_by_role("region", name="GM’s notes")).to_contain_text(SECRET_NOTE)
    click_button(page, "Account", "link")
    click_button(page, "Sign out")
    page.wait_for_url("/")

    text = read_history_entry(page, -2)
    assert SECRET_NOTE not in text
    assert "Nothing here" in text
