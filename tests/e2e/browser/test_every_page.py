"""Every page outside admin, found by following links: no axe-core violation, and no horizontal overflow.

A new URL fails here until a link leads to it or NON_PAGE_VIEWS names it.
"""

import re
from functools import partial
from urllib.parse import urlsplit

import pytest
from django.urls import resolve
from playwright.sync_api import expect

from tests.e2e.browser.conftest import assert_accessible, sign_up
from tests.e2e.browser.steps import (
    click_button,
    follow_link,
    open_demo,
    submit_panel,
    take_seat,
    wait_for_submission,
)
from tests.integration.access.test_urls import get_url_parameters
from tests.support.armoury_samples import WEAPONS

NON_PAGE_VIEWS = {
    "": "health favicon logout demo",
    "campaign_files": "export progress",
    "trash": "restore",
    "armoury": "copy delete export preview copy_item delete_item",
    "campaigns": "rest use_armoury",
    "maps": "preview rename delete image place door",
    "odds": "ranges",
    "encounter_setup": "create",
    "reports": "markdown csv",
    "seats": (
        "players free transfer assign_character unassign_character replace_link "
        "remove_co_gm screen list_requests approve_request decline_request select_address"
    ),
    "sheets": "set_archived",
    "simulator": "progress cancel sample",
    "play": "manifest panel act older_entries poll",
}
PAGE_VIEWS = {
    name
    for name in get_url_parameters()
    for namespace, _, view in [name.rpartition(":")]
    if namespace != "admin" and view not in NON_PAGE_VIEWS.get(namespace, "").split()
}
LONG_NAME = "Wolfeschlegelsteinhausenbergerdorff" + "w" * 25
GET_LINK_URLS = """[...document.querySelectorAll("a[href]:not([data-open])")].map((link) => link.href)"""


class Crawler:
    def __init__(self, check):
        self.check, self.visited_views = check, set()

    def check_page(self, page):
        self.visited_views.add(get_view_name(page.url))
        self.check(page)

    def crawl(self, page, *start_urls):
        """Visit one URL of each unvisited view that is reachable from `page` or `start_urls`."""
        urls = [*start_urls, *page.evaluate(GET_LINK_URLS)]
        for url in urls:
            if get_view_name(url) in PAGE_VIEWS - self.visited_views:
                assert page.goto(url, wait_until="load").ok
                expect(page.locator("[hx-trigger=load]")).to_have_count(0)
                if get_view_name(page.url) not in self.visited_views:
                    self.check_page(page)
                    urls += page.evaluate(GET_LINK_URLS)


def get_view_name(url):
    return resolve(urlsplit(url).path).view_name


def create_large_demo(gm, system):
    """Create a fight of 40 with names of maximum length, and a second encounter in preparation."""
    open_demo(gm, system)
    table_url = gm.url
    submit_panel(gm, "Fire")
    follow_link(gm, "Campaign")
    campaign_url = gm.url
    for path, button in (("settings/", "Save"), ("characters/new/?kind=template", "Create")):
        gm.goto(campaign_url + path)
        gm.locator("[name=name]").fill(LONG_NAME)
        click_button(gm, button)
    gm.goto(table_url)
    follow_link(gm, "Add")
    gm.get_by_label(LONG_NAME).fill("28")
    click_button(gm, "Add")
    gm.goto(campaign_url)
    click_button(gm, "New encounter")
    gm.get_by_label(LONG_NAME).fill("2")
    gm.locator("[name=name]").fill(LONG_NAME)
    follow_link(gm, "Choose a map")
    gm.get_by_role("button", name="Use this map").click()
    wait_for_submission(gm)
    return campaign_url, table_url


def visit_armoury_pages(gm, system, crawler):
    gm.goto("/armouries/new/")
    gm.get_by_label("Name").fill(LONG_NAME)
    gm.get_by_label("Rule system").select_option(system.lower())
    click_button(gm, "Create armoury")
    follow_link(gm, "Import")
    gm.get_by_label("Or paste cells").fill(WEAPONS)
    click_button(gm, "Preview")
    crawler.check_page(gm)
    gm.goto("/armouries/")
    follow_link(gm, f"Starter armoury: {'Percentile' if system == 'D100' else 'Pool'}")
    click_button(gm, "Make my own copy")
    copy_url = gm.url
    for checkbox in gm.locator("tbody [type=checkbox]").all()[:6]:
        checkbox.check()
    click_button(gm, "Compare ticked")
    crawler.check_page(gm)
    return copy_url


def visit_player_pages(gm, campaign_url, new_page, crawler):
    gm.goto(f"{campaign_url}invite/")
    join, screen, co_gm = (gm.locator(f"#{name}-link").input_value() for name in ("join", "screen", "co-gm"))
    player = new_page()
    player.goto(join)
    crawler.check_page(player)
    take_seat(player, join, "Mara Voss")
    crawler.check_page(player)
    crawler.crawl(player)
    player.goto(screen)
    crawler.check_page(player)
    gm.reload()
    click_button(gm, "Move to a new phone")
    player.goto(gm.get_by_label("Link for the new phone").input_value())
    crawler.check_page(player)
    sign_up(player)
    player.goto(co_gm)
    crawler.check_page(player)


def crawl_site(new_page, system, check, setup_link):
    gm, crawler = new_page(), Crawler(check)
    gm.goto("/")
    crawler.crawl(gm, "/", setup_link)
    sign_up(gm)
    campaign_url, table_url = create_large_demo(gm, system)
    setup_url = gm.url
    armoury_url = visit_armoury_pages(gm, system, crawler)
    gm.goto(armoury_url)
    crawler.crawl(gm, setup_url, table_url, campaign_url, armoury_url)
    visit_player_pages(gm, campaign_url, new_page, crawler)
    return crawler.visited_views


@pytest.mark.parametrize(("system", "phone", "scheme"), [("D100", True, "light"), ("D6", False, "dark")])
def test_every_page_is_accessible_with_large_data(new_page, server, system, phone, scheme):
    setup_link = re.search(r"http\S+/setup/\S+", server.output)[0]
    new_device_page = partial(new_page, phone=phone, color_scheme=scheme)
    assert crawl_site(new_device_page, system, assert_accessible, setup_link) == PAGE_VIEWS
