"""One press, one action. Input events carry explicit timestamps, so their interval is exact under load."""

import time

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.steps import click_button, get_centre, get_log_entries, open_demo

PRESS_SECONDS = 0.04


def press_in_sequence(page, points, interval_ms, *, touch=False):
    session, start_time = page.context.new_cdp_session(page), time.time()
    for index, point in enumerate(points):
        for is_down in (True, False):
            timestamp = start_time + index * interval_ms / 1000 + (0 if is_down else PRESS_SECONDS)
            time.sleep(max(0, timestamp - time.time()))
            if touch:
                event = {"type": "touchStart" if is_down else "touchEnd", "touchPoints": [point] * is_down}
                session.send("Input.dispatchTouchEvent", event | {"timestamp": timestamp})
            else:
                event = {"type": "mousePressed" if is_down else "mouseReleased", "button": "left", **point}
                session.send("Input.dispatchMouseEvent", event | {"clickCount": 1, "timestamp": timestamp})
    page.wait_for_timeout(700)


def double_click(page, name, interval_ms=400, *, touch=False):
    """Double-click the button `name`, and assert that exactly one POST is sent."""
    page.wait_for_load_state()
    page.wait_for_timeout(600)
    methods = []
    page.on("request", lambda request: methods.append(request.method))
    point = get_centre(page.get_by_role("button", name=name).first)
    press_in_sequence(page, [point] * 2, interval_ms, touch=touch)
    assert methods.count("POST") == 1, name


def open_campaign(page):
    open_demo(page, "D100")
    click_button(page, "Campaign", "link")


@pytest.mark.parametrize(("interval_ms", "touch"), [(150, False), (400, False), (300, True)])
def test_panel_buttons_act_once(new_page, interval_ms, touch):
    page = new_page(phone=touch)
    open_demo(page, "D100")
    entry_count = get_log_entries(page).count()
    for added_count, name in enumerate(("Fire", "End turn", "End turn"), 1):
        double_click(page, name, interval_ms, touch=touch)
        expect(get_log_entries(page)).to_have_count(entry_count + added_count)
    double_click(page, "Undo", interval_ms, touch=touch)
    expect(page.locator("[role=log] article.undone")).to_have_count(1)


def test_second_press_after_one_second_acts(page):
    open_demo(page, "D100")
    entry_count = get_log_entries(page).count()
    point = get_centre(page.get_by_role("button", name="End turn"))
    with page.expect_response("**/act/"):
        press_in_sequence(page, [point], 0)
    expect(page.locator("#panel[aria-disabled]")).to_have_count(0)
    press_in_sequence(page, [get_centre(page.get_by_role("button", name="End turn"))], 0)
    expect(get_log_entries(page)).to_have_count(entry_count + 2)


def test_quick_press_on_another_control_acts(page):
    open_demo(page, "D100")
    controls = page.get_by_role("button", name="End turn"), page.get_by_role("link", name="Invite players")
    press_in_sequence(page, [get_centre(control) for control in controls], 200)
    expect(page.get_by_label("Join link")).to_be_visible()


def test_held_key_acts_once(page):
    open_demo(page, "D100")
    entry_count = get_log_entries(page).count()
    page.get_by_role("button", name="Fire", exact=True).focus()
    for _ in range(8):
        page.keyboard.down("Enter")  # Each call after the first is a repeat.
        page.wait_for_timeout(200)
    page.keyboard.up("Enter")
    expect(get_log_entries(page)).to_have_count(entry_count + 1)


@pytest.mark.parametrize("interval_ms", [150, 400])
def test_import_delete_and_restore_act_once(page, tmp_path, interval_ms):
    open_campaign(page)
    campaign_url = page.url
    (path := tmp_path / "demo.gunfight").write_bytes(page.request.get(f"{campaign_url}export/").body())
    page.goto("/campaigns/import/")
    page.locator("input[type=file]").set_input_files(path)
    double_click(page, "Import", interval_ms)
    expect(page.get_by_role("status")).to_contain_text("Imported")
    page.goto(f"{campaign_url}delete/")
    double_click(page, "Delete", interval_ms)
    page.get_by_role("link", name="the trash").click()
    double_click(page, "Restore", interval_ms)
    expect(page).to_have_url(campaign_url)


@pytest.mark.parametrize("interval_ms", [150, 400])
def test_map_creation_and_editor_act_once(page, interval_ms):
    open_campaign(page)
    page.goto(f"{page.url}maps/")
    page.get_by_role("textbox", name="Name").last.fill("Cellar")
    double_click(page, "Create the map", interval_ms)
    page.get_by_role("radio", name="Wall").check()
    for points in ("2,2 2,8", "4,2 4,8"):
        page.locator("#stroke [name=points]").fill(points)
        double_click(page, "Apply", interval_ms)
        expect(page.locator("#stroke [name=points]")).to_have_value("")
    double_click(page, "Undo", interval_ms)
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()


def test_retry_of_unanswered_htmx_post_is_applied_once(page, console_errors):
    def drop_response(route):
        route.fetch()
        route.abort()

    open_campaign(page)
    page.goto(f"{page.url}maps/")
    page.get_by_role("textbox", name="Name").last.fill("Cellar")
    click_button(page, "Create the map")
    page.get_by_role("radio", name="Wall").check()
    page.locator("#stroke [name=points]").fill("2,2 2,8")
    page.route(page.url, drop_response, times=1)
    with page.expect_event("requestfailed", lambda request: request.method == "POST"):
        click_button(page, "Apply")
    click_button(page, "Apply")
    expect(page.locator("#stroke [name=points]")).to_have_value("")
    click_button(page, "Undo")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    console_errors.clear()


def test_back_to_setup_page_does_not_refill_copies(page):
    open_campaign(page)
    click_button(page, "New encounter")
    page.get_by_label("Thug", exact=True).fill("3")
    page.get_by_role("link", name="Choose a map").click()
    page.wait_for_url("**/map/")
    page.go_back()
    expect(page.get_by_label("Thug", exact=True)).to_have_value("")
    click_button(page, "Save")
    expect(page.locator(".line-up input[value^=Thug]")).to_have_count(3)
