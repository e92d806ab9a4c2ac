import pytest
from playwright.sync_api import expect

from tests.conftest import PASSWORD
from tests.e2e.browser.conftest import assert_accessible, sign_up, submit_sign_up
from tests.e2e.browser.steps import click_button


def replace_main_html(page, html):
    page.evaluate(
        "html => { const main = document.querySelector('main'); main.innerHTML = html; htmx.process(main) }",
        html,
    )


@pytest.mark.parametrize(("phone", "scheme"), [(False, "dark"), (True, "light")])
def test_account_and_error_pages_are_accessible(new_page, console_errors, phone, scheme):
    page = new_page(phone=phone, color_scheme=scheme)
    page.goto("/nowhere/")
    assert_accessible(page)
    console_errors[:] = [error for error in console_errors if "status of 404" not in error]
    for url in ("/", "/accounts/login/", "/accounts/signup/"):
        page.goto(url)
        assert_accessible(page)
    sign_up(page)
    page.get_by_role("link", name="Account").click()
    expect(page.get_by_role("heading", name="Change password")).to_be_visible()
    assert_accessible(page)


def test_signing_out_and_in(page):
    username = sign_up(page)
    page.get_by_role("link", name="Account").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Account")).to_be_hidden()
    page.goto("/accounts/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name=username)).to_be_visible()


def test_theme_persists_across_a_reload(new_page):
    page = new_page(color_scheme="dark")
    page.goto("/")
    page.get_by_role("button", name="Switch between dark and light").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_failed_request_shows_an_error_message(page, console_errors):
    page.goto("/")
    replace_main_html(page, '<button hx-post="/nowhere/">Send</button>')
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing here")
    page.context.set_offline(True)
    click_button(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    console_errors.clear()


def test_a_form_waits_for_confirmation(page):
    page.goto("/")
    requests = []
    page.on("request", lambda request: request.url.endswith("/health/") and requests.append(request))
    replace_main_html(page, '<form hx-post="/health/" data-confirm="Sure?"><button>Send</button></form>')
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Send").click()
    page.once("dialog", lambda dialog: dialog.accept())
    click_button(page, "Send")
    expect(page.locator("main")).to_have_text("ok")
    assert len(requests) == 1


def test_422_response_is_morphed_and_out_of_band_swaps_drop_their_wrapper(page):
    page.goto("/")
    replace_main_html(
        page,
        '<p id="a">old</p><div id="b"></div>'
        '<button hx-post="/x" hx-target="#a" hx-swap="outerMorph">Go</button>',
    )
    page.evaluate("window.original = document.getElementById('a')")
    body = '<p id="a">new</p><div hx-swap-oob="beforeend:#b"><i>added</i></div>'
    page.route("**/x", lambda route: route.fulfill(status=422, body=body))
    page.get_by_role("button", name="Go").click()
    expect(page.locator("#a")).to_have_text("new")
    expect(page.locator("#b > i")).to_have_text("added")
    assert page.evaluate("original.isConnected")


def test_signing_up_from_a_demo_returns_to_the_same_fight(page):
    page.goto("/")
    page.get_by_role("button", name="Try a D6 demo").click()
    expect(page.get_by_text("Your guest data expires in")).to_be_visible()
    table_url = page.url
    page.get_by_role("link", name="Sign up to keep it").click()
    submit_sign_up(page)
    expect(page).to_have_url(table_url)
    expect(page.get_by_text("Your guest data expires in")).to_be_hidden()
