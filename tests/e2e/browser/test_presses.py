"""No panel refresh or live update changes the layout during a press."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.steps import (
    choose_action,
    get_centre,
    get_invitation_links,
    get_log_entries,
    hold_pointer,
    open_demo,
    press_slowly,
    submit_panel,
    take_seat,
)

pointer_types = pytest.mark.parametrize("touch", [False, True], ids=["mouse", "touch"])


@pointer_types
def test_a_note_starts_private_and_a_slow_press_toggles_it(new_page, touch):
    gm, screen = new_page(phone=touch), new_page()
    open_demo(gm, "D100")
    screen.goto(get_invitation_links(gm)[1])
    for text, is_private in (("The safe is a decoy", True), ("It starts to rain", False)):
        choose_action(gm, "Mara Voss", "Add a note")
        checkbox = gm.get_by_label("Private")
        expect(checkbox).to_be_checked()
        if is_private:
            checkbox.uncheck()
        gm.get_by_label("Note", exact=True).fill(text)
        press_slowly(gm, checkbox, touch=touch)
        expect(gm.locator("#command-error, [data-stale]")).to_have_count(0)
        expect(checkbox).to_be_checked(checked=is_private)
        press_slowly(gm, gm.get_by_role("button", name="Add a note"), touch=touch)
        expect(get_log_entries(gm).first).to_contain_text(text)
    expect(get_log_entries(screen).first).to_contain_text("It starts to rain")
    assert "decoy" not in screen.content()


@pointer_types
def test_a_panel_response_is_deferred_until_the_press_ends(new_page, touch):
    gm = new_page(phone=touch)
    open_demo(gm, "D100")
    routes = []
    gm.route("**/panel/**", lambda route: routes.append(route), times=1)
    gm.get_by_label("Mode").select_option("semi")
    checkbox = gm.get_by_label("Real dice")
    with hold_pointer(gm, get_centre(checkbox), touch=touch):
        with gm.expect_request_finished(lambda request: "/panel/" in request.url):
            routes[0].continue_()
        gm.wait_for_timeout(100)
        assert gm.get_by_label("Shots").count() == 0
    expect(gm.get_by_label("Shots")).to_be_visible()
    expect(checkbox).to_be_checked()


@pointer_types
def test_a_live_update_is_deferred_until_the_press_ends(new_page, touch):
    gm, player = new_page(), new_page(phone=touch)
    open_demo(gm, "D100")
    sockets = []
    player.on("websocket", lambda socket: sockets.append(socket))
    take_seat(player, get_invitation_links(gm)[0], "Idris Kane")
    submit_panel(gm, "Fire")  # Only an entry with lines can be expanded.
    choose_action(gm, "Idris Kane", "Give the turn")
    entry = get_log_entries(player).filter(has_text="Mara Voss fires")
    point = get_centre(entry.locator("summary"))
    with hold_pointer(player, point, touch=touch):
        with sockets[-1].expect_event("framereceived", lambda payload: "Your turn" in payload):
            gm.locator("#send-command").dispatch_event("click")
        assert "Your turn" not in player.locator("#turn").inner_text()
    expect(player.locator("#turn")).to_contain_text("Your turn")
    expect(entry.locator("details")).to_have_attribute("open", "")
    submit_panel(player, "Fire")
