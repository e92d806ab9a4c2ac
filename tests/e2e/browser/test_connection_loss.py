"""After a lost connection, a page shows the server's state and keeps what was entered."""

import signal

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import sign_up
from tests.e2e.browser.steps import (
    click_button,
    follow_link,
    get_invitation_links,
    get_log_entries,
    open_demo,
    submit_panel,
    take_seat,
)


@pytest.fixture(autouse=True)
def ignore_network_errors(console_errors):
    yield
    expected = (
        "net::ERR_",
        "htmx:error: Failed to fetch",
        "htmx:error: timeout",
        "status of 50",
        "WebSocket",
    )
    console_errors[:] = [error for error in console_errors if not any(text in error for text in expected)]


@pytest.fixture
def phone(page, new_page):
    open_demo(page, "D100")
    return take_seat(new_page(phone=True), get_invitation_links(page)[0], "Mara Voss")


def get_shots(page):
    return get_log_entries(page).filter(has_text="Mara Voss fires")


def test_a_target_changed_offline_never_shows_the_previous_odds(phone):
    target, forecast = phone.get_by_label("Target"), phone.locator("#forecast")
    enforcer_id = target.locator("option", has_text="Enforcer").get_attribute("value")
    expect(forecast).not_to_contain_text("Enforcer")
    phone.context.set_offline(True)
    target.select_option(enforcer_id)
    expect(phone.get_by_text("The server did not answer")).to_be_visible()
    expect(forecast).to_be_hidden()
    expect(phone.locator(".chance-summary")).to_be_hidden()

    phone.context.set_offline(False)
    expect(forecast).to_be_visible()
    expect(forecast).to_contain_text("Enforcer")
    expect(target).to_have_value(enforcer_id)
    expect(phone.locator("#failure")).to_be_hidden()


@pytest.mark.parametrize(
    "fail_request",
    [lambda route: route.abort(), lambda route: route.fulfill(status=503)],
    ids=["dropped", "503"],
)
def test_a_failed_panel_request_is_retried_when_the_turn_arrives(page, new_page, fail_request):
    open_demo(page, "D100")
    phone = take_seat(new_page(phone=True), get_invitation_links(page)[0], "Idris Kane")
    phone.route("**/panel/**", fail_request, times=1)
    submit_panel(page, "End turn")
    expect(phone.locator("#failure")).to_be_visible()
    expect(phone.get_by_role("button", name="Fire")).to_be_visible()
    expect(phone.locator("#failure")).to_be_hidden()


def test_an_action_whose_response_was_lost_is_reported_as_applied(phone):
    def drop_response(route):
        route.fetch()
        route.abort()

    phone.route("**/act/", drop_response, times=1)
    click_button(phone, "Fire")
    expect(phone.locator("#failure")).to_contain_text("went through")
    expect(get_shots(phone)).to_have_count(1)
    submit_panel(phone, "Fire")
    expect(get_shots(phone)).to_have_count(2)


def test_an_action_that_arrives_late_is_not_applied_twice(phone):
    requests = []
    phone.on("request", lambda request: request.url.endswith("/act/") and requests.append(request))
    phone.route("**/act/", lambda route: route.abort(), times=1)
    click_button(phone, "Fire")
    expect(phone.locator("#failure")).to_contain_text("did not go through")
    expect(get_shots(phone)).to_have_count(0)

    submit_panel(phone, "Fire")
    assert phone.request.fetch(requests[0]).ok
    phone.reload()
    expect(get_shots(phone)).to_have_count(1)


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="Requires SIGSTOP.")
def test_a_hung_server_shows_as_offline_and_the_pending_action_is_resolved(phone, server):
    # The page's clock is simulated, so that the 10 s bound does not depend on the machine's load.
    phone.clock.install()
    phone.reload()
    expect(phone.locator("#offline")).to_be_hidden()
    server.process.send_signal(signal.SIGSTOP)
    try:
        click_button(phone, "Fire")
        phone.clock.run_for(9_000)
        assert phone.locator("#offline").is_visible()
        expect(phone.locator("#panel[aria-disabled]")).to_have_count(0)
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(phone.locator("#offline")).to_be_hidden()
    expect(phone.locator("#failure")).to_contain_text("Your last action")
    # Reads and presses in one task, because the queued action can still arrive and change the message.
    phone.evaluate("""() => document.getElementById("failure").textContent.includes("did not go through")
        && document.getElementById("send-command").click()""")
    expect(phone.locator("#panel[aria-disabled]")).to_have_count(0)
    expect(get_shots(phone)).to_have_count(1)


def test_an_idle_socket_receives_heartbeats_before_it_times_out(phone):
    table_url = phone.url
    phone.goto("about:blank")  # so that the next socket belongs to the new page
    with phone.expect_websocket() as socket_info:
        phone.goto(table_url)
    for _ in range(2):
        socket_info.value.wait_for_event("framereceived", lambda payload: payload == "null")
    assert not socket_info.value.is_closed()


@pytest.mark.parametrize("failure", ["offline", "unreachable"])
def test_a_sheet_saved_without_a_connection_keeps_the_edit(page, failure):
    open_demo(page, "D100")
    follow_link(page, "Open Mara Voss's sheet")
    follow_link(page, "Edit")
    page.wait_for_load_state()
    form_url, name = page.url, page.locator("[name=name]")
    name.fill("Mara Quill")
    if failure == "offline":
        page.context.set_offline(True)
    else:
        page.route("**/*", lambda route: route.abort("connectionrefused"))
    click_button(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert page.url == form_url
    expect(name).to_have_value("Mara Quill")

    page.context.set_offline(False)
    page.unroute_all()
    click_button(page, "Save")
    expect(page.get_by_role("heading", name="Mara Quill").first).to_be_visible()
    assert page.url != form_url


def test_an_upload_submitted_offline_keeps_its_file(page, tmp_path):
    open_demo(page, "D100")
    follow_link(page, "Campaign")
    follow_link(page, "Settings")
    with page.expect_download() as download_info:
        follow_link(page, "Export")
    download_info.value.save_as(tmp_path / "campaign.zip")
    sign_up(page)
    page.goto("/campaigns/")
    follow_link(page, "Import")
    page.locator("[type=file]").set_input_files(tmp_path / "campaign.zip")
    page.wait_for_load_state()
    form_url = page.url
    page.context.set_offline(True)
    click_button(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    page.context.set_offline(False)
    click_button(page, "Import")
    expect(page).not_to_have_url(form_url)
    expect(page.get_by_role("main")).to_contain_text("Mara Voss")
