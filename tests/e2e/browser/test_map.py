import re

from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible
from tests.e2e.browser.steps import (
    choose_action,
    get_invitation_links,
    get_log_entries,
    open_demo,
    submit_panel,
    take_seat,
)
from tests.support.images import build_image_bytes


def get_token(page, name):
    return page.get_by_label("Battle map").get_by_role("button", name=re.compile(f"^{name},"))


def expect_token_at(page, name, position):
    expect(get_token(page, name)).to_have_attribute("data-place", position)


def to_screen_coordinates(page, x, y):
    page.get_by_label("Battle map").scroll_into_view_if_needed()
    viewport = page.locator(".map .land")
    box = viewport.bounding_box()
    scale = box["width"] / float(viewport.get_attribute("data-width"))
    return box["x"] + x * scale, box["y"] + y * scale


def click_on_map(page, *positions):
    for position in positions:
        page.mouse.click(*to_screen_coordinates(page, *position))


def drag_on_map(page, start, end):
    page.mouse.move(*to_screen_coordinates(page, *start))
    page.mouse.down()
    page.mouse.move(*to_screen_coordinates(page, *end), steps=3)
    page.mouse.up()


def swipe_fingers(page, *fingers):
    """Each item of `fingers` is a (start, end) pair of pixel coordinates."""
    session = page.context.new_cdp_session(page)
    for kind, fraction in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1)):
        points = [[a + (b - a) * fraction for a, b in zip(*finger, strict=True)] for finger in fingers]
        touches = [{"id": index, "x": x, "y": y} for index, (x, y) in enumerate(points)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def press_keys(page, *key_names):
    for name in key_names:
        page.keyboard.press(name)


def get_overlay(page):
    return page.locator("#map-overlay")


def open_gm_and_phone(new_page, system):
    gm = new_page()
    open_demo(gm, system)
    return gm, take_seat(new_page(phone=True), get_invitation_links(gm)[0], "Mara Voss")


def test_a_player_targets_and_moves_by_touch(new_page):
    gm, phone = open_gm_and_phone(new_page, "D100")
    expect(get_token(phone, "Lurker")).to_have_count(0)
    get_token(phone, "Enforcer").tap()
    expect(phone.locator("#forecast")).to_contain_text("Enforcer")
    expect(get_overlay(phone)).to_contain_text("heavy cover")
    assert_accessible(phone)

    get_token(phone, "Mara Voss").tap()
    expect(phone.locator("#send-command")).to_have_text("Move")
    for position in ((9, 19), (15, 19)):
        phone.touchscreen.tap(*to_screen_coordinates(phone, *position))
    expect(get_overlay(phone)).to_contain_text("10 yd · sprint, 1 action")
    phone.get_by_role("button", name="Step back").tap()
    expect(get_overlay(phone)).to_contain_text("4 yd · walk, 1 action")
    submit_panel(phone, "Move")
    expect_token_at(gm, "Mara Voss", "9,19")

    swipe_fingers(phone, (to_screen_coordinates(phone, 9, 19), to_screen_coordinates(phone, 15, 19)))
    expect(get_overlay(phone)).to_contain_text("6 yd · run")
    submit_panel(phone, "Move")
    expect_token_at(gm, "Mara Voss", "15,19")
    submit_panel(gm, "Undo")
    expect_token_at(phone, "Mara Voss", "9,19")


def test_a_pinched_and_panned_view_survives_live_updates(new_page):
    gm, phone = open_gm_and_phone(new_page, "D100")
    viewport, frame = phone.locator(".land"), phone.get_by_label("Battle map").bounding_box()
    initial_box, y = viewport.bounding_box(), frame["y"] + 60
    assert initial_box["width"] > frame["width"]
    swipe_fingers(phone, ((150, y), (110, y)), ((230, y), (270, y)))
    swipe_fingers(phone, ((250, y), (200, y)))
    zoomed_box = viewport.bounding_box()
    assert round(zoomed_box["width"] / initial_box["width"], 1) == 2
    assert zoomed_box["x"] < initial_box["x"] - 50

    click_on_map(gm, (39, 14))
    expect(get_log_entries(phone).first).to_contain_text("A door opens")
    drag_on_map(gm, (25, 15), (27, 17))
    expect_token_at(phone, "Thug 1", "27,17")
    assert viewport.bounding_box() == zoomed_box


def test_the_gm_moves_targets_and_opens_a_door_by_keyboard(page):
    open_demo(page, "D100")
    get_token(page, "Gunner").press("Enter")
    expect(page.locator("#forecast")).to_contain_text("Gunner")
    get_token(page, "Mara Voss").press("Enter")
    expect(page.locator("#send-command")).to_have_text("Move")
    press_keys(page, "ArrowDown", "Enter", "ArrowLeft", "Enter", "Backspace", "ArrowLeft", "Enter")
    expect(get_overlay(page)).to_contain_text("6 yd · run")
    press_keys(page, "f")
    expect_token_at(page, "Mara Voss", "5,17")
    expect(page.locator("#send-command")).to_have_text("Fire")
    get_token(page, "Gunner").focus()
    press_keys(page, "ArrowRight", "ArrowRight", "ArrowUp", "Shift+ArrowUp", "Enter")
    expect(get_log_entries(page).first).to_contain_text("A door opens")
    assert_accessible(page)


def test_an_enemy_walks_into_an_overwatch(new_page):
    gm, phone = open_gm_and_phone(new_page, "D100")
    phone.get_by_text("Other actions").tap()
    phone.get_by_role("link", name="Overwatch").tap()
    expect(phone.locator("#send-command")).to_have_text("Overwatch")
    phone.touchscreen.tap(*to_screen_coordinates(phone, 19, 15))
    expect(get_overlay(phone).locator(".area")).to_be_visible()
    submit_panel(phone, "Overwatch")
    expect(gm.locator(".zone")).to_be_visible()

    choose_action(gm, "Thug 1", "Move")
    click_on_map(gm, (15, 15))
    expect(get_overlay(gm)).to_contain_text("10 yd")
    submit_panel(gm, "Move")
    expect_token_at(phone, "Thug 1", "21,15")
    phone.locator("form.prompt").get_by_role("button", name="Fire", exact=True).tap()
    # One carbine round cannot drop a thug.
    expect_token_at(phone, "Thug 1", "15,15")
    expect(gm.locator(".zone")).to_have_count(0)
    expect(gm.locator(".shot")).to_be_attached()


def test_a_grenade_is_aimed_at_a_point(page):
    open_demo(page, "D6")
    page.get_by_role("link", name="Change weapon").click()
    page.get_by_label("Take up").select_option(label="Frag grenade")
    submit_panel(page, "Change weapon")
    submit_panel(page, "End turn")
    choose_action(page, "Mara Voss", "Throw")
    click_on_map(page, (40, 40))
    expect(page.locator("#forecast")).to_contain_text("In the blast: Mara Voss.")
    click_on_map(page, (55, 42.5))
    expect(page.locator("#forecast")).to_contain_text("In the blast: Thug 1, Thug 2.")
    expect(get_overlay(page).locator(".target")).to_have_count(2)
    submit_panel(page, "Throw")
    expect(get_log_entries(page).first).to_contain_text("throws the Frag grenade")


def test_map_image_is_scaled_edited_and_used_in_an_encounter(page):
    open_demo(page, "D100")
    page.get_by_role("link", name="Campaign", exact=True).click()
    page.get_by_role("button", name="New encounter").click()
    page.get_by_role("link", name="Choose a map").click()
    page.get_by_role("link", name="New map").click()
    assert_accessible(page)
    page.get_by_role("textbox", name="Name").fill("Cellar")
    picture = {"name": "cellar.png", "mimeType": "image/png", "buffer": build_image_bytes((600, 400))}
    page.get_by_label("Picture").set_input_files(picture)
    page.get_by_role("button", name="Create the map").click()

    expect(page.get_by_role("radio", name="Scale")).to_be_checked()
    page.get_by_label("Snap").check()
    click_on_map(page, (4, 4), (28, 4))
    page.get_by_label("Its true length").fill("12")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#stroke")).to_contain_text("24 × 16 yd")

    page.get_by_role("radio", name="Wall").check()
    click_on_map(page, (12, 2), (12, 14))
    expect(get_overlay(page)).to_contain_text("12 yd")
    click_on_map(page, (12, 14))
    expect(page.get_by_label("Points")).to_be_empty()
    page.get_by_role("radio", name="Door").check()
    click_on_map(page, (12, 6), (12, 8), (12, 8))
    expect(page.locator(".door")).to_have_count(1)
    page.get_by_role("radio", name="Scenery").check()
    page.get_by_label("Battle map").focus()
    press_keys(page, "ArrowLeft", "Enter", "Enter")
    expect_token_at(page, "Crate", "10,8")
    page.get_by_role("button", name="Undo").click()
    expect(get_token(page, "Crate")).to_have_count(0)
    assert_accessible(page)

    page.get_by_role("button", name="Use in").click()
    get_token(page, "Big Tam").click()
    expect(page.get_by_label("Token").locator("[selected]")).to_have_text("Big Tam")
    click_on_map(page, (7, 3))
    expect_token_at(page, "Big Tam", "7,3")
    page.get_by_label("Elevation").fill("4")
    press_keys(page, "Tab")
    expect_token_at(page, "Big Tam", "7,3,4")
    drag_on_map(page, (7, 3), (17, 5))
    expect_token_at(page, "Big Tam", "17,5,4")
    assert_accessible(page)
