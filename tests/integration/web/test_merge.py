"""Each editing form, open in two tabs that save one after the other."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.urls import reverse

from armoury.copying import copy_armoury
from armoury.models import Armoury
from combat.rules.commands.turns import StartEncounter
from gunfight_site.accounts.models import SitePolicy
from tests.support.clients import DemoTable, get_form_values
from tests.support.encounters import StoredEncounter
from tests.support.pages import Page, read_form_values


class Tab(Page):
    @property
    def form(self):
        return self.soup.select_one("[name=merge_base]").find_parent("form")

    @property
    def conflict_text(self):
        return self.get_text(".merge-conflicts fieldset")

    def get_value(self, name):
        return read_form_values(self.form).get(name, [None])[0]

    def save(self, changes=None, choice=None):
        """Submit with `changes` (None clears a checkbox) and `choice` for every conflict."""
        values = read_form_values(self.form)
        for select in self.form.select("select[multiple]"):
            values[select["name"]] = [option["value"] for option in select.select("[selected]")]
        values |= {radio["name"]: choice for radio in self.form.select("[name^=merge_choice]")}
        data = {name: value for name, value in (values | (changes or {})).items() if value is not None}
        url = self.form.get("action", self.url)
        response = self.client.post(url, data)
        return None if response.status_code == 302 else Tab(self.client, url, response)


@pytest.fixture
def encounter(gm):
    call_command("load_starter_armouries", verbosity=0)
    return StoredEncounter(gm, "d100", ["Mara Voss", "Thug"], start=False)


@pytest.fixture
def open_tab(encounter, gm, gm_client, admin_client):
    site_armoury = Armoury.objects.get(owner=None, system="d100")
    armoury = copy_armoury(site_armoury, gm.pk)
    SitePolicy.get_current().save()
    campaign_id, encounter_id = encounter.campaign.pk, encounter.encounter.pk
    arguments = {
        "campaigns:settings": [campaign_id],
        "campaigns:house_rules": [campaign_id],
        "encounter_setup:encounter": [encounter_id],
        "encounter_setup:notes": [encounter_id],
        "sheets:edit": [campaign_id, "mara"],
        "sheets:inventory": [campaign_id, "mara"],
        "sheets:command": [campaign_id, "mara", "set_ammunition"],
        "armoury:edit": [armoury.pk],
        "armoury:edit_item": [armoury.pk, armoury.items.filter(kind="weapon")[0].pk],
        "admin:armoury_armoury_change": [site_armoury.pk],
        "admin:armoury_item_change": [site_armoury.items.filter(kind="weapon")[0].pk],
        "admin:campaigns_campaign_change": [campaign_id],
        "admin:accounts_user_change": [gm.pk],
        "admin:accounts_sitepolicy_change": [1],
        "admin:auth_group_change": [Group.objects.create(name="Editors").pk],
    }
    return lambda name: Tab(
        admin_client if name.startswith("admin:") else gm_client, reverse(name, args=arguments[name])
    )


@pytest.mark.parametrize(
    ("url_name", "first_edit", "second_edit"),
    [
        ("campaigns:settings", {"notes": "One\nTwo", "players_type_dice": None}, {"name": "Docks"}),
        ("campaigns:house_rules", {"weapon_types-0-short": "15"}, {"weapon_types-0-long": "-25"}),
        ("campaigns:house_rules", {"weapon_types-3-name": "Bow"}, {"bursts-group_width": "12"}),
        ("encounter_setup:notes", {"notes": "Ambush"}, {"name": "Pier"}),
        ("encounter_setup:encounter", {"thug-hidden": "on", "distance": "33"}, {"thug-surprised": "on"}),
        ("encounter_setup:encounter", {"notes": "Ambush", "thug-name": "Boss"}, {"thug-side": "neutral"}),
        ("sheets:edit", {"name": "Mara", "gm_notes": "Spy"}, {"bs": "61"}),
        ("sheets:command", {"loaded": "1"}, {"jammed": "on"}),
        ("armoury:edit_item", {"damage": "4D6"}, {"notes": "Rare"}),
        ("admin:armoury_item_change", {"damage": "4D6", "retired": "on"}, {"notes": "Rare"}),
        (
            "admin:accounts_user_change",
            {"is_active": None, "date_joined_0": "03/02/2020"},
            {"first_name": "Al"},
        ),
        ("admin:accounts_sitepolicy_change", {"signup_open": None}, {"demos_open": None}),
    ],
)
def test_edits_to_different_fields_are_merged(open_tab, url_name, first_edit, second_edit):
    first_tab, second_tab = open_tab(url_name), open_tab(url_name)
    assert first_tab.save(first_edit) is None
    assert second_tab.save(second_edit) is None
    reloaded, expected = open_tab(url_name), first_edit | second_edit
    assert {name: reloaded.get_value(name) for name in expected} == expected


@pytest.mark.parametrize("choice", ["stored", "submitted"])
@pytest.mark.parametrize(
    ("url_name", "field"),
    [
        ("campaigns:settings", "notes"),
        ("campaigns:house_rules", "bursts-group_width"),
        ("campaigns:house_rules", "weapon_types-1-short"),
        ("encounter_setup:notes", "notes"),
        ("encounter_setup:encounter", "thug-name"),
        ("sheets:edit", "health"),
        ("sheets:command", "loaded"),
        ("armoury:edit", "name"),
        ("armoury:edit_item", "notes"),
        ("admin:armoury_armoury_change", "name"),
        ("admin:armoury_item_change", "notes"),
        ("admin:campaigns_campaign_change", "name"),
        ("admin:accounts_user_change", "first_name"),
        ("admin:auth_group_change", "name"),
    ],
)
def test_conflict_shows_both_values_until_one_is_chosen(open_tab, url_name, field, choice):
    first_tab, second_tab = open_tab(url_name), open_tab(url_name)
    first_tab.save({field: "2"})
    conflict = second_tab.save({field: "3"}).save()
    assert conflict.conflict_text.endswith("Keep theirs 2 Use mine, as in the form below 3")
    assert (conflict.get_value(field), open_tab(url_name).get_value(field)) == ("3", "2")
    assert conflict.save(choice=choice) is None
    assert open_tab(url_name).get_value(field) == {"stored": "2", "submitted": "3"}[choice]


def test_conflict_saves_nothing_and_a_third_edit_conflicts_again(open_tab):
    stale_tab = open_tab("campaigns:settings")
    open_tab("campaigns:settings").save({"notes": "First"})
    conflict = stale_tab.save({"notes": "Mine", "name": "Renamed"})
    assert open_tab("campaigns:settings").get_value("name") == "Test campaign"
    open_tab("campaigns:settings").save({"notes": "Third"})
    conflict = conflict.save(choice="submitted")
    assert "Third" in conflict.conflict_text
    conflict.save(choice="stored")
    assert [open_tab("campaigns:settings").get_value(name) for name in ("name", "notes")] == [
        "Renamed",
        "Third",
    ]


def test_sets_are_merged_by_member(open_tab, encounter, stranger, admin_user):
    tabs = [open_tab("admin:campaigns_campaign_change") for _ in range(2)]
    for tab, user in zip(tabs, (stranger, admin_user), strict=True):
        assert tab.save({"co_gms": str(user.pk)}) is None
    assert set(encounter.campaign.co_gms.all()) == {stranger, admin_user}


def test_invalid_base_is_rejected(open_tab):
    assert open_tab("campaigns:settings").save({"merge_base": "[", "name": "Docks"}).status == 400


@pytest.mark.parametrize(
    ("first_edit", "second_edit", "choice", "expected"),
    [
        ({"0-remove": "on"}, {"2-short": 5}, None, "Basic 10, Heavy 5"),
        ({"3-name": "Bow"}, {"3-name": "Sling"}, None, "Pistol 10, Basic 10, Heavy -10, Bow 0, Sling 0"),
        (
            {"3-name": "Bow"},
            {"3-name": "Bow", "3-short": 5},
            "submitted",
            "Pistol 10, Basic 10, Heavy -10, Bow 5",
        ),
        ({"0-remove": "on"}, {"0-short": 5}, "stored", "Basic 10, Heavy -10"),
        ({"0-remove": "on"}, {"0-short": 5}, "submitted", "Basic 10, Heavy -10, Pistol 5"),
        ({"0-short": 5}, {"0-remove": "on"}, "stored", "Pistol 5, Basic 10, Heavy -10"),
        ({"0-short": 5}, {"0-remove": "on"}, "submitted", "Basic 10, Heavy -10"),
        ({"3-name": "Mortar"}, {"0-short": 5}, None, "Pistol 5, Basic 10, Heavy -10, Mortar 0"),
    ],
)
def test_weapon_types_are_merged_by_name(open_tab, gm, first_edit, second_edit, choice, expected):
    tabs = [open_tab("campaigns:house_rules") for _ in range(2)]
    for tab, edit in zip(tabs, (first_edit, second_edit), strict=True):
        conflict = tab.save({f"weapon_types-{name}": value for name, value in edit.items()})
    assert bool(conflict) == bool(choice)
    if conflict:
        assert conflict.save(choice=choice) is None
    assert (
        ", ".join(f"{row.name} {row.short}" for row in gm.campaigns.get().house_rules.weapon_types)
        == expected
    )


@pytest.mark.parametrize("button", [{"reset_all": ""}, {"reset": "bursts-group_width"}])
def test_stale_reset_shows_the_newer_value_first(open_tab, gm, button):
    stale_tab = open_tab("campaigns:house_rules")
    open_tab("campaigns:house_rules").save({"bursts-group_width": 12})
    rejected = stale_tab.save(button)
    assert "Someone else changed what you are resetting" in rejected.get_text()
    assert rejected.get_value("bursts-group_width") == "12"
    assert rejected.save(button) is None
    assert gm.campaigns.get().house_rules_data == {}


def test_setup_notes_are_saved_after_another_tab_started_the_encounter(open_tab, encounter):
    stale_tab = open_tab("encounter_setup:encounter")
    encounter.execute(StartEncounter())
    stale_tab.save({"notes": "Ambush"})
    assert open_tab("encounter_setup:notes").get_value("notes") == "Ambush"


def test_stale_discard_does_not_remove_an_item_that_reuses_the_id(open_tab, encounter):
    stale_tab = open_tab("sheets:inventory")
    open_tab("sheets:inventory").press("Discard")
    Page(stale_tab.client, f"{stale_tab.url}?kind=gear").press("Issue")
    expected = encounter.state.get_combatant("mara").sheet
    assert "no longer carried" in stale_tab.press("Discard").get_text()
    assert encounter.state.get_combatant("mara").sheet == expected


def test_concurrent_saves_of_one_field_have_one_winner(server):
    gm = DemoTable.create(server).gm
    url = f"/campaigns/{gm.campaign}/settings/"
    form = BeautifulSoup(gm.http.get(url).text, "html.parser").select_one("main form")
    values = get_form_values(form)

    def save_notes(index):
        return gm.open_tab().http.post(url, data=values | {"notes": f"Version {index}"}).status_code

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(save_notes, range(6))) == [200, *[422] * 5]
