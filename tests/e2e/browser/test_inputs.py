"""Input counts of common tasks. A click, a selection or a filled field counts as one."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.steps import (
    choose_action,
    follow_link,
    get_invitation_links,
    get_log_entries,
    open_demo,
    submit_panel,
    take_seat,
)

# Counts DOM events in sessionStorage, which persists across page loads.
COUNT_INPUTS = """for (const name of ["click", "input"]) addEventListener(name, () => {
    sessionStorage.inputs = +(sessionStorage.inputs ?? 0) + 1;
}, true)"""
POP_INPUT_COUNT = "() => { const count = +sessionStorage.inputs; sessionStorage.inputs = 0; return count }"


@pytest.fixture
def pop_input_count(page):
    """A function that returns the input count and resets it."""
    page.add_init_script(COUNT_INPUTS)
    return lambda: page.evaluate(POP_INPUT_COUNT)


def select_panel_option(page, label, **option):
    with page.expect_response("**/panel/**"):
        page.get_by_label(label, exact=True).select_option(**option)


@pytest.mark.parametrize("system", ["D100", "D6"])
def test_input_counts_of_demo_shot_undo_and_new_encounter(page, pop_input_count, system):
    open_demo(page, system)
    assert pop_input_count() == 1

    page.get_by_label("Battle map").get_by_role("button", name="Enforcer").click()
    expect(page.locator("#forecast")).to_contain_text("Enforcer")
    submit_panel(page, "Fire")
    expect(get_log_entries(page).first).to_contain_text("at Enforcer")
    assert pop_input_count() == 2

    submit_panel(page, "Undo")
    expect(get_log_entries(page).first).to_contain_text("undone")
    assert pop_input_count() == 1

    choose_action(page, "Mara Voss", "Close the encounter")
    submit_panel(page, "Close the encounter")
    follow_link(page, "Campaign")
    pop_input_count()
    page.get_by_role("button", name="New encounter").click()
    page.get_by_label("Thug", exact=True).fill("5")
    page.get_by_role("button", name="Start the fight").click()
    expect(page.locator("#order .enemy")).to_have_count(5)
    assert pop_input_count() == 3


def test_input_count_of_a_burst(page, pop_input_count):
    open_demo(page, "D100")
    pop_input_count()
    page.get_by_label("Battle map").get_by_role("button", name="Enforcer").click()
    expect(page.locator("#forecast")).to_contain_text("Enforcer")
    select_panel_option(page, "Mode", value="semi")
    page.get_by_label("Shots").fill("4")
    expect(page.locator("#forecast")).to_contain_text("Semi-auto (4)")
    submit_panel(page, "Fire")
    expect(get_log_entries(page).first).to_contain_text("(semi-auto 4) at Enforcer")
    assert pop_input_count() == 4


def test_keyboard_turn_is_announced_in_live_regions(page, new_page):
    open_demo(page, "D100")
    player = take_seat(new_page(), get_invitation_links(page)[0], "Mara Voss")
    keyboard = player.keyboard

    def press_tab_until_focused(control):
        for _ in range(60):
            if control.evaluate("(control) => control === document.activeElement"):
                return
            keyboard.press("Tab")
        pytest.fail(f"Tab never reached {control}")

    press_tab_until_focused(player.get_by_role("link", name="Aim", exact=True))
    keyboard.press("Enter")
    expect(player.locator("form.command")).to_be_focused()
    keyboard.press("t")
    keyboard.press("Enter")
    expect(player.get_by_role("log")).to_contain_text("Mara Voss aims")
    expect(player.locator("#send-command")).to_have_text("Fire")

    press_tab_until_focused(player.get_by_label("Real dice"))
    keyboard.press("Space")
    keyboard.press("f")
    expect(player.get_by_role("alert")).to_contain_text("Roll to hit")
    expect(player.get_by_label("Roll to hit")).to_be_focused()
    keyboard.type("95\n")
    expect(player.get_by_role("log")).to_contain_text("miss")
    expect(player.locator("#panel[aria-disabled]")).to_have_count(0)
    keyboard.press("e")
    expect(player.get_by_role("status")).to_contain_text("Idris Kane's turn")


def test_phone_shows_the_turn_controls_when_its_turn_starts(page, new_page):
    open_demo(page, "D100")
    phone = take_seat(new_page(phone=True), get_invitation_links(page)[0], "Mara Voss")
    phone.get_by_label("Real dice").check()
    phone.get_by_role("link", name="Log").tap()
    expect(phone.get_by_role("button", name="End turn")).to_be_in_viewport()
    submit_panel(phone, "End turn")
    choose_action(page, "Mara Voss", "Give the turn")
    submit_panel(page, "Give the turn")
    expect(phone.get_by_label("Target")).to_be_in_viewport()
    expect(phone.get_by_label("Real dice")).to_be_checked()
    phone.get_by_text("Other actions").tap()
    phone.get_by_role("link", name="Overwatch").tap()
    expect(phone.get_by_label("Middle of the area")).to_be_in_viewport()
    expect(phone.get_by_label("Battle map")).to_be_in_viewport(ratio=1)
