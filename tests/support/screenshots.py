"""Regenerate the README's screenshots from the D100 demo: `python -m tests.support.screenshots`."""

from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.e2e.browser.conftest import sign_up
from tests.e2e.browser.steps import get_invitation_links, open_demo, submit_panel, take_seat
from tests.support.chromium import LAPTOP, PHONE, launch_chromium
from tests.support.server import Server

OUTPUT_DIRECTORY = Path(__file__).resolve().parents[2] / "docs" / "screenshots"


def save_screenshot(page, name):
    page.wait_for_timeout(1500)  # for the last shot's animation to end
    image = Image.open(BytesIO(page.screenshot())).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE).save(
        OUTPUT_DIRECTORY / f"{name}.png", optimize=True
    )


def fire_burst(page):
    page.get_by_label("Mode").select_option("semi")
    page.get_by_label("Shots").fill("3")
    expect(page.locator("#forecast")).to_contain_text("Semi-auto (3)")
    submit_panel(page, "Fire")


def take_screenshots(gm, phone):
    sign_up(gm)
    open_demo(gm, "D100")
    take_seat(phone, get_invitation_links(gm)[0], "Idris Kane")
    submit_panel(gm, "Fire")
    fire_burst(gm)
    submit_panel(gm, "End turn")
    gm.mouse.move(0, 0)
    expect(phone.locator("#turn")).to_contain_text("Your turn")
    save_screenshot(gm, "table")
    save_screenshot(phone, "phone")

    open_demo(gm, "D100")
    gm.set_viewport_size({"width": 1100, "height": 768})
    gm.get_by_role("link", name="Simulate").click()
    gm.get_by_role("button", name="Run simulation").click()
    expect(gm.get_by_role("rowheader", name="Party wins")).to_be_visible(timeout=180_000)
    save_screenshot(gm, "simulator")


def main():
    with Server() as server, launch_chromium() as browser:
        page_options = {"base_url": server.url, "color_scheme": "dark"}
        gm = browser.new_page(**page_options, **LAPTOP)
        phone = browser.new_page(**page_options, **PHONE, device_scale_factor=1.5)
        take_screenshots(gm, phone)


if __name__ == "__main__":
    main()
