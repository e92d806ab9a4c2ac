import pytest

from combat.encounters.writer import apply_character_command
from combat.rules.commands.inventory import EditSheet
from combat.rules.d6.gm_commands import D6SetAmmunition


@pytest.fixture
def system():
    return "d6"


def set_skills(encounter, *skills):
    apply_character_command(encounter.gm, EditSheet(actor="mara", changes={"skills": list(skills)}))


def list_skill_values(page):
    return [checkbox["value"] for checkbox in page.soup.select("[name=skills]")]


def test_unknown_stored_skill_is_flagged_and_kept(encounter, open_page, get_sheet):
    set_skills(encounter, "Rifle", "Firearms (Pistols)")
    assert "No weapon uses the skill Rifle." in open_page("sheets:detail", "mara").get_text()
    page = open_page("sheets:edit", "mara")
    assert list_skill_values(page) == [
        *("Bows", "Firearms (Pistols)", "Heavy weapons", "Melee", "Rifle", "Rifles", "Shotguns", "Throwing")
    ]
    assert page.get_text().count("(no weapon uses it)") == 1
    page.press("Save", {"mind": 3})
    assert (get_sheet("mara").mind, get_sheet("mara").skills) == (3, ["Rifle", "Firearms (Pistols)"])
    page = open_page("sheets:edit", "mara").press("Save", {"skills": ["Rifles"]})
    assert get_sheet("mara").skills == ["Rifles"]
    assert "No weapon uses" not in page.get_text()


def test_new_unknown_skill_is_rejected(open_page):
    page = open_page("sheets:edit", "mara").press("Save", {"skills": ["Rifle"]})
    assert (page.status, "Rifle is not one of the available choices" in page.get_text()) == (422, True)


def test_carried_weapons_supply_skills_without_an_armoury(encounter, open_page):
    set_skills(encounter)
    encounter.campaign.armouries.clear()
    assert list_skill_values(open_page("sheets:edit", "mara")) == ["Pistols", "Throwing"]


def test_grenades_are_issued_with_spares_and_listed_once(open_page, get_sheet):
    page = open_page("sheets:inventory", "thug", query={"q": "stun grenade"})
    assert page.get_text("#found label") == "Spares"
    assert page.press("Issue Stun grenade", {"quantity": -1}).status == 422
    page = page.press("Issue Stun grenade", {"quantity": 3})
    assert "4 left" in page.get_text(".carried")
    assert page.get_text(".carried").count("Stun grenade") == 1


@pytest.mark.parametrize("is_running", [False, True])
def test_empty_pistol_stays_empty_when_the_count_limit_is_lowered(encounter, open_page, get_sheet):
    pistol_id = get_sheet("mara").weapons[0].id
    command = D6SetAmmunition(actor="mara", weapon=pistol_id, loaded=0, spares="0 0", loose=0)
    apply_character_command(encounter.gm, command)
    open_page("campaigns:house_rules").press("Save", {"attacks-count_up_to": 2})
    assert open_page("sheets:detail", "mara").get_text(".held .gauge") == "A0: out of ammo"
