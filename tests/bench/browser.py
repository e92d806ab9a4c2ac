"""Opens a `Device`'s page in Chromium."""

from tests.support.chromium import LAPTOP, PHONE

PAGE_PATHS = {
    "gm": "/encounters/{0.encounter}/",
    "player": "/play/{0.campaign}/",
    "screen": "/watch/{0.campaign}/",
}
NOW = "performance.timeOrigin + performance.now()"  # JavaScript; comparable between pages


def get_page_path(device):
    return PAGE_PATHS[device.role].format(device)


def create_page(browser, device):
    """Return a blank page in a new context that has the device's cookies and an empty cache."""
    screen = LAPTOP if device.role == "gm" else PHONE | {"viewport": {"width": 390, "height": 844}}
    context = browser.new_context(base_url=device.server.url, **screen)
    cookies = device.http.cookies.items()
    context.add_cookies([{"name": name, "value": value, "url": device.server.url} for name, value in cookies])
    return context.new_page()


def open_play_page(browser, device):
    page = create_page(browser, device)
    page.goto(get_page_path(device))
    return page
