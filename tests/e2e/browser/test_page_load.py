"""The files that an encounter page loads, and what a press shows before its response."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.steps import get_invitation_links, open_demo, take_seat

MAX_HTTP1_CONNECTIONS = 6


def test_phone_page_requests_its_scripts_and_styles_in_one_round_trip(page, new_page):
    open_demo(page, "D100")
    phone = new_page(phone=True)
    take_seat(phone, get_invitation_links(page)[0], "Mara Voss")
    expect(phone.get_by_label("Battle map")).to_be_visible()
    requests = []
    phone.on("request", lambda request: requests.append(request))
    phone.reload()
    urls = {request.url for request in requests if request.resource_type in ("script", "stylesheet")}
    head_urls = phone.locator("head :is(script, link)").evaluate_all(
        "tags => tags.map(tag => tag.src ?? tag.href)"
    )
    assert 0 < len(urls) <= MAX_HTTP1_CONNECTIONS
    assert urls <= set(head_urls)


@pytest.mark.parametrize("is_answered", [True, False])
def test_pressed_button_is_pending_until_its_request_ends(page, is_answered, console_errors):
    open_demo(page, "D100")
    held_routes = []
    button = page.get_by_role("button", name="Fire", exact=True)
    page.route(
        "**" + page.locator("form.command").get_attribute("hx-post"), lambda route: held_routes.append(route)
    )
    button.click()
    expect(button).to_have_attribute("data-pending", "")
    expect(button).not_to_have_css("box-shadow", "none")
    [route] = held_routes
    if is_answered:
        route.continue_()
    else:
        route.abort()
    expect(page.locator("[data-pending]")).to_have_count(0)
    if not is_answered:
        console_errors.clear()


def test_action_link_is_pending_until_its_form_loads(page):
    open_demo(page, "D100")
    held_routes = []
    page.route(
        f"**{page.locator('#panel').get_attribute('data-url')}?*", lambda route: held_routes.append(route)
    )
    link = page.locator("#primary-actions a:not([aria-current])").first
    link.click()
    expect(link).to_have_attribute("data-pending", "")
    [route] = held_routes
    route.continue_()
    expect(page.locator("[data-pending]")).to_have_count(0)
