import pytest
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible
from tests.e2e.browser.steps import (
    choose_action,
    click_button,
    get_invitation_links,
    get_log_entries,
    open_demo,
    submit_panel,
    take_seat,
)


def test_gm_two_phones_and_shared_screen_play_a_fight(new_page, console_errors):
    gm, screen = new_page(), new_page()
    open_demo(gm, "D6")
    join_link, screen_link = get_invitation_links(gm)
    mara = take_seat(new_page(phone=True), join_link, "Mara Voss")
    idris = take_seat(new_page(phone=True), join_link, "Idris Kane")
    screen.goto(screen_link)
    all_pages, frames = (gm, mara, idris, screen), []
    screen.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    screen.reload()

    expect(mara.locator("#turn")).to_contain_text("Your turn")
    expect(idris.get_by_role("button", name="Fire")).to_have_count(0)
    submit_panel(mara, "Fire")
    for page in all_pages:
        expect(get_log_entries(page).first).to_contain_text("Mara Voss fires")
        assert_accessible(page)

    submit_panel(gm, "Undo")
    for page in all_pages:
        expected_text = "Mara Voss fires" if page is gm else "An action that the GM took back"
        expect(get_log_entries(page).first.locator("del")).to_contain_text(expected_text)
        expect(get_log_entries(page)).to_have_count(2)

    choose_action(gm, "Gang boss", "Fire")
    gm.get_by_label("Target").select_option(
        idris.locator("#sheets section").get_attribute("id")[len("sheet-") :]
    )
    submit_panel(gm, "Fire")
    expect(screen.locator("#turn")).to_contain_text("Waiting for Idris Kane")
    mara.context.set_offline(True)
    expect(mara.get_by_text("Offline")).to_be_visible()
    submit_panel(idris, "Roll defense")
    expect(get_log_entries(gm).first).to_contain_text("Idris Kane defends")

    mara.context.set_offline(False)
    expect(get_log_entries(mara).first).to_contain_text("Idris Kane defends")
    expect(mara.get_by_text("Offline")).to_be_hidden()
    submit_panel(mara, "End turn")
    expect(gm.locator("#turn")).not_to_contain_text("Mara")
    assert frames
    assert "Lurker" not in "".join([*frames, mara.content(), screen.content()])
    console_errors[:] = [error for error in console_errors if "ERR_INTERNET_DISCONNECTED" not in error]


def test_live_update_preserves_input_focus_and_scroll_position(new_page):
    gm = new_page()
    open_demo(gm, "D100")
    phone = take_seat(new_page(phone=True), get_invitation_links(gm)[0], "Mara Voss")
    submit_panel(gm, "Fire")
    entry = get_log_entries(phone).filter(has_text="Mara Voss fires")
    entry.locator("summary").click()
    expect(phone.get_by_text("2 actions left")).to_be_visible()
    phone.get_by_label("Mode").select_option("semi")
    phone.get_by_label("Shots").fill("3")
    expect(phone.locator("#forecast")).to_contain_text("Semi-auto (3)")
    scroll_y = phone.evaluate("scrollY")

    choose_action(gm, "Mara Voss", "Adjust")
    gm.get_by_label("Actions left").fill("1")
    submit_panel(gm, "Adjust")
    expect(phone.get_by_text("1 action left")).to_be_visible()
    expect(phone.get_by_label("Shots")).to_have_value("3")
    expect(phone.get_by_label("Shots")).to_be_focused()
    expect(entry.locator("details")).to_have_attribute("open", "")
    assert phone.evaluate("scrollY") == pytest.approx(scroll_y, abs=100)


def test_a_page_polls_where_sockets_are_blocked(new_page):
    gm, phone = new_page(), new_page(phone=True)
    open_demo(gm, "D100")
    phone.add_init_script("window.WebSocket = class { static OPEN = 1; readyState = 0; close() {} }")
    take_seat(phone, get_invitation_links(gm)[0], "Idris Kane")
    submit_panel(gm, "End turn")
    expect(phone.get_by_role("button", name="Fire")).to_be_visible()
    submit_panel(phone, "Fire")
    expect(get_log_entries(phone).first).to_contain_text("Idris Kane fires")
    expect(phone.get_by_text("Offline")).to_be_hidden()


def test_pending_dice_request_persists_across_a_restart(page, server, console_errors):
    open_demo(page, "D100")
    page.get_by_label("Real dice").check()
    submit_panel(page, "Fire")
    server.stop()
    expect(page.get_by_text("Offline")).to_be_visible()
    page.get_by_label("Roll to hit").fill("00")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The server did not answer")).to_be_visible()
    server.start()
    expect(page.get_by_text("Offline")).to_be_hidden()
    expect(page.get_by_text("did not go through")).to_be_visible()
    submit_panel(page, "Use these dice")
    expect(get_log_entries(page).first).to_contain_text("miss")
    expect(get_log_entries(page).first).to_contain_text("real dice")
    console_errors.clear()


def test_freeing_a_seat_closes_its_connection(new_page, console_errors):
    gm = new_page()
    open_demo(gm, "D100")
    phone = take_seat(new_page(phone=True), get_invitation_links(gm)[0], "Mara Voss")
    gm.on("dialog", lambda dialog: dialog.accept())
    gm.get_by_role("link", name="Invite players").click()
    gm.get_by_role("button", name="Free").click()
    expect(phone.get_by_role("heading", name="You have no seat")).to_be_visible()
    console_errors[:] = [error for error in console_errors if "404" not in error]


def test_a_turn_can_be_played_by_keyboard_on_one_laptop_screen(page):
    open_demo(page, "D100")
    for key, expected_text in (("f", "Mara Voss fires"), ("e", "ends the turn"), ("u", "undone")):
        page.keyboard.press(key)
        expect(get_log_entries(page).first).to_contain_text(expected_text)
        expect(page.locator("#panel[aria-disabled]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    page.keyboard.press("?")
    expect(page.get_by_role("heading", name="Keyboard shortcuts")).to_be_visible()


def test_shared_screen_scrolls_to_the_current_combatant(page, new_page):
    open_demo(page, "D100")
    page.get_by_role("link", name="Add", exact=True).click()
    page.get_by_label("Trooper", exact=True).fill("28")
    click_button(page, "Add")
    screen = new_page()
    screen.goto(get_invitation_links(page)[1])
    last_enemy = screen.locator("#order .enemy").last
    expect(last_enemy).not_to_be_in_viewport()
    page.locator(f"#{last_enemy.get_attribute('id')} a").click()
    page.get_by_role("link", name="Give the turn").click()
    submit_panel(page, "Give the turn")
    expect(screen.locator("#order [aria-current]")).not_to_contain_text("Mara Voss")
    expect(screen.locator("#order [aria-current]")).to_be_in_viewport()
