import secrets

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.e2e.browser.steps import wait_for_submission
from tests.support.chromium import LAPTOP, PHONE, ChromiumNotFoundError, launch_chromium

expect.set_options(timeout=15_000)


# Not for the whole session: while Playwright's event loop runs, Django refuses database calls.
@pytest.fixture(scope="package")
def browser():
    try:
        with launch_chromium() as browser:
            yield browser
    except ChromiumNotFoundError as reason:
        pytest.skip(str(reason))


@pytest.fixture
def console_errors():
    """Script errors, failed requests and CSP violations. A test that expects some clears the list."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def new_page(browser, server, console_errors):
    """Factory of pages, each in a new browser context whose base URL is the server's."""
    contexts = []

    def record_error(message):
        # A form with validation errors has status 422.
        if message.type == "error" and "status of 422" not in message.text:
            console_errors.append(f"{message.text} ({message.location['url']})")

    def new_page(phone=False, **options):
        context = browser.new_context(**{"base_url": server.url, **(PHONE if phone else LAPTOP), **options})
        context.on("console", record_error)
        context.on("weberror", lambda failure: console_errors.append(str(failure.error)))
        contexts.append(context)
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


def sign_up(page):
    """Create an account, leave `page` signed in to it, and return its username."""
    page.goto("/accounts/signup/?next=/")
    username = submit_sign_up(page)
    expect(page.get_by_role("link", name="Account")).to_be_visible()
    return username


def submit_sign_up(page):
    username = f"gm-{secrets.token_hex(4)}"
    page.get_by_label("Username").fill(username)
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    return username


def assert_accessible(page):
    """No axe-core violation, and no horizontal overflow."""
    wait_for_submission(page)
    page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
    results = Axe().run(page)
    assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"
    overflow = page.evaluate("document.documentElement.scrollWidth") - page.viewport_size["width"]
    assert overflow <= 0, f"{page.url} overflows horizontally by {overflow} px"
