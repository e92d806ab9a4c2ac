"""Finds every form that is rendered with editable values, and requires the three-way merge in it."""

from bs4 import BeautifulSoup

from tests.integration.access.fixtures import AccessFixture
from tests.integration.access.test_urls import clone_client_with_rollback, iter_rule_urls

EDITABLE_CONTROLS = "textarea, select, input:not([type=hidden], [type=submit], [type=password], [type=file])"

# Pages with a form that creates something or issues a command, and so overwrites no stored value.
NON_EDITING_PAGES = {
    "admin:login",
    "admin:auth_user_password_change",
    "armoury:import",
    "armoury:import_preview",
    "armoury:item",
    "armoury:new",
    "armoury:new_item",
    "campaigns:detail",
    "campaigns:list",
    "login",
    "maps:edit",
    "maps:list",
    "encounter_setup:add",
    "seats:invite",
    "seats:players",
    "sheets:copy",
    "sheets:inventory",
    "sheets:create",
    "sheets:command",
    "simulator:page",
    "play:encounter",
    "play:panel",
}


def test_every_editing_form_is_merged(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    fixture, merged_pages, unmerged_pages = AccessFixture("d100"), set(), set()
    for rule, url in iter_rule_urls(fixture):
        role = "gm" if "gm" in rule.allowed else "admin"
        with clone_client_with_rollback(fixture.visitors[role]) as client:
            response = client.get(url)
        if response.status_code != 200 or "html" not in response["Content-Type"]:
            continue
        for form in BeautifulSoup(response.text, "html.parser").select("form[method=post], form[hx-post]"):
            if form.select("[name=merge_base]"):
                merged_pages.add(rule.name)
            elif form.select(EDITABLE_CONTROLS):
                unmerged_pages.add(rule.name)
    editing_pages = {name for name in unmerged_pages if not name.endswith(("_add", "_changelist"))}
    assert editing_pages - NON_EDITING_PAGES == set(), "Use armoury.merge, or list the page above."
    assert {"campaigns:settings", "admin:accounts_user_change", "encounter_setup:encounter"} <= merged_pages
