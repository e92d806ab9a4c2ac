"""Browser interactions shared by the tests."""

from contextlib import contextmanager

from playwright.sync_api import expect

DOUBLE_CLICK_INTERVAL_MS = 500  # as in double-click.js


def wait_for_double_click_interval(page):
    """Wait until a press at the position of the last one is deliberate, and not half of a double click."""
    page.wait_for_timeout(DOUBLE_CLICK_INTERVAL_MS)


def click_button(page, name, role="button"):
    wait_for_double_click_interval(page)
    page.get_by_role(role, name=name, exact=True).click()
    wait_for_submission(page)


def wait_for_submission(page):
    """A form is busy from its probe of the server until its POST replaces the page."""
    expect(page.locator("form[aria-busy]")).to_have_count(0)
    page.wait_for_load_state()


def follow_link(page, name):
    page.get_by_role("main").get_by_role("link", name=name).first.click()


def open_demo(page, system):
    page.goto("/")
    page.get_by_role("button", name=f"Try a {system} demo").click()
    expect(page.get_by_role("log")).to_be_visible()
    page.wait_for_load_state()  # the log shows before the scripts have run


def get_invitation_links(gm):
    table_url = gm.url
    gm.get_by_role("link", name="Invite players").click()
    links = gm.get_by_label("Join link").input_value(), gm.locator("input[value*='/screen/']").input_value()
    gm.goto(table_url)
    return links


def take_seat(phone, link, name):
    phone.goto(link)
    phone.get_by_role("button", name=f"Play as {name}").click()
    expect(phone.get_by_role("log")).to_be_attached()
    phone.wait_for_load_state()
    return phone


def get_log_entries(page):
    return page.get_by_role("log").locator("article")


def submit_panel(page, name):
    wait_for_double_click_interval(page)
    with page.expect_response("**/act/"):
        page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("#panel[aria-disabled]")).to_have_count(0)


def choose_action(gm, name, action):
    gm.locator("#order").get_by_role("link", name=name).click()
    expect(gm.locator("#actor h2")).to_have_text(name)
    link = gm.locator("#panel").get_by_role("link", name=action, exact=True, include_hidden=True).first
    if not link.is_visible():
        gm.locator("#panel details", has=gm.get_by_text(action, exact=True)).locator("summary").click()
    link.click()
    expect(gm.locator("#send-command")).to_have_text(action)


def get_centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


@contextmanager
def hold_pointer(page, point, *, touch):
    """Press at `point` for 150 ms plus the duration of the block."""
    wait_for_double_click_interval(page)
    if touch:
        session = page.context.new_cdp_session(page)
        session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    else:
        page.mouse.move(**point)
        page.mouse.down()
    yield
    page.wait_for_timeout(150)
    if touch:
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    else:
        page.mouse.up()


def press_slowly(page, locator, *, touch):
    with hold_pointer(page, get_centre(locator), touch=touch):
        pass
