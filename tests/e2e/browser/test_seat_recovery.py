from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible, sign_up


def test_a_phone_without_its_cookie_rejoins_after_approval(page, new_page):
    page.goto("/")
    page.get_by_role("button", name="Try a D100 demo").click()
    page.get_by_role("link", name="Invite players").click()
    join_url = page.get_by_label("Join link").input_value()
    phone = new_page(phone=True)
    phone.goto(join_url)
    phone.get_by_role("button", name="Play as Mara Voss").tap()
    expect(phone.get_by_text("Your turn, Mara Voss")).to_be_visible()
    phone.close()

    phone = new_page(phone=True)
    phone.goto(join_url)
    expect(phone.get_by_role("button", name="Play as Mara Voss")).to_have_count(0)
    assert_accessible(phone)
    phone.get_by_role("button", name="Rejoin as Mara Voss").tap()
    tray = page.get_by_label("Seat requests")
    expect(tray).to_contain_text(phone.locator(".confirmation-code").inner_text())
    assert_accessible(phone)
    assert_accessible(page)
    tray.get_by_role("button", name="Decline").click(delay=150)
    expect(phone.get_by_text("The GM declined your request")).to_be_visible()

    page.get_by_role("link", name="Back to the table").click()
    fire_button = page.get_by_role("button", name="Fire", exact=True)
    expected_box = fire_button.bounding_box()
    phone.get_by_role("button", name="Rejoin as Mara Voss").tap()
    expect(tray).to_contain_text("Mara Voss")
    assert fire_button.bounding_box() == expected_box
    tray.get_by_role("button", name="Approve").dblclick()
    expect(phone.get_by_text("Your turn, Mara Voss")).to_be_visible()
    expect(tray).to_contain_text("Approved.")
    fire_button.hover()
    expect(tray).to_be_empty()


def test_a_shared_screen_stays_live_after_a_sign_out_in_its_browser(page, new_page):
    sign_up(page)
    page.get_by_role("button", name="Try a D100 demo").click()
    page.get_by_role("link", name="Invite players").click()
    screen, phone = page.context.new_page(), new_page(phone=True)
    screen.goto(page.locator("#short-screen-link").inner_text())
    phone.goto(page.get_by_label("Join link").input_value())
    page.goto("/accounts/")
    page.get_by_role("button", name="Sign out").click()
    phone.get_by_role("button", name="Play as Mara Voss").tap()
    phone.get_by_role("button", name="End turn").tap()
    expect(screen.get_by_role("log")).to_contain_text("ends the turn")
    assert screen.reload().status == 200
