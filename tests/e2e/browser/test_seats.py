from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible, sign_up


def test_a_guest_invites_a_phone_then_moves_its_seat(page, new_page, console_errors):
    page.goto("/")
    page.get_by_role("button", name="Try a D100 demo").click()
    page.get_by_role("link", name="Invite players").click()
    phone = new_page(phone=True)
    phone.goto(page.get_by_label("Join link").input_value())
    assert_accessible(phone)
    phone.get_by_role("button", name="Play as Mara Voss").tap()
    expect(phone.get_by_text("Your turn, Mara Voss")).to_be_visible()
    expect(page.get_by_text("Connected", exact=True)).to_be_visible()

    page.get_by_role("button", name="Move to a new phone").click()
    expect(phone.get_by_text("You have no seat at this table")).to_be_visible()
    assert all("404" in error for error in console_errors)
    console_errors.clear()
    assert_accessible(page)
    new_phone = new_page(phone=True)
    new_phone.goto(page.get_by_label("Link for the new phone").input_value())
    new_phone.get_by_role("button", name="Play as Mara Voss").tap()
    expect(page.get_by_text("Connected", exact=True)).to_be_visible()

    new_phone.goto("/")
    assert_accessible(new_phone)
    new_phone.get_by_role("link", name="Back to D100 demo as Mara Voss").tap()
    expect(new_phone.get_by_text("Your turn, Mara Voss")).to_be_visible()
    page.set_viewport_size(phone.viewport_size)
    assert_accessible(page)


def test_a_campaign_is_exported_deleted_restored_and_imported(page):
    sign_up(page)
    page.get_by_role("button", name="Try a D6 demo").click()
    page.get_by_role("link", name="Campaign", exact=True).click()
    campaign_url = page.url
    page.get_by_role("link", name="Settings").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()

    page.get_by_role("link", name="Delete").click()
    assert_accessible(page)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("link", name="the trash").click()
    assert_accessible(page)
    page.get_by_role("button", name="Restore D6 demo").click()
    expect(page).to_have_url(campaign_url)

    page.get_by_role("link", name="Campaigns", exact=True).first.click()
    page.get_by_role("link", name="Import").click()
    assert_accessible(page)
    page.get_by_label("Campaign file").set_input_files(download.value.path())
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported “D6 demo”")).to_be_visible()
