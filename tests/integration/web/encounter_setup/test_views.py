import pytest
from django.urls import reverse

from combat.campaigns.permissions import Viewer
from combat.encounters.repository import load_state
from combat.encounters.writer import lock_encounter
from combat.rules.commands.turns import CloseEncounter
from combat.rules.state import MAX_COMBATANTS
from combat.services.demos import create_demo
from tests.support.pages import Page, count_queries


@pytest.fixture(params=["d100", "d6"])
def demo(gm, request):
    return create_demo(gm, request.param)


@pytest.fixture
def page(demo, gm_client):
    """The setup page of a new encounter, while the demo encounter is still running."""
    return Page(gm_client, demo.campaign.get_absolute_url()).press("New encounter")


def close_encounter(encounter):
    with lock_encounter(encounter.pk, Viewer(encounter.campaign, "gm")) as writer:
        writer.execute(CloseEncounter())


def get_copies_field(demo, name):
    return f"copies-{demo.campaign.characters.get(name=name, is_template=True).key}"


def get_latest_encounter(demo):
    return demo.campaign.encounters.latest("pk")


def load_combatants(encounter):
    encounter.refresh_from_db()
    return {combatant.name: combatant for combatant in load_state(encounter).combatants.values()}


def test_start_adds_template_copies_and_is_idempotent(demo, gm_client):
    close_encounter(demo)
    home = Page(gm_client, demo.campaign.get_absolute_url())
    page, _ = home.press("New encounter"), home.press("New encounter")
    for _ in range(2):
        encounter_page = page.press("Start the fight", {get_copies_field(demo, "Thug"): 5})
    encounter = demo.campaign.encounters.exclude(pk=demo.pk).get()
    assert (encounter.name, encounter.status, encounter_page.url) == (
        "Encounter 2",
        "running",
        encounter.get_absolute_url(),
    )
    enemies = sorted(
        name for name, combatant in load_combatants(encounter).items() if combatant.side == "enemy"
    )
    assert (enemies, len(load_combatants(encounter))) == ([f"Thug {index}" for index in range(1, 6)], 9)


def test_combatants_and_details_are_saved_together(demo, page):
    for _ in range(2):
        updated_page = page.press("Add", {get_copies_field(demo, "Thug"): 2})
    combatant_ids = {
        name: combatant.id for name, combatant in load_combatants(get_latest_encounter(demo)).items()
    }
    assert len(combatant_ids) == 6
    thug, other_thug = combatant_ids["Thug 1"], combatant_ids["Thug 2"]
    changes = {f"{thug}-name": "Lookout", f"{thug}-hidden": "on", f"{other_thug}-side": "party"}
    changes |= {f"{combatant_ids['Mara Voss']}-surprised": "on", f"{combatant_ids['Big Tam']}-stays": None}
    updated_page.press("Save", changes | {"name": "Ambush", "notes": "Rain", "distance": 12.5})
    encounter = get_latest_encounter(demo)
    combatants = load_combatants(encounter)
    assert (encounter.name, encounter.notes, load_state(encounter).opening_range) == ("Ambush", "Rain", 12.5)
    assert combatants["Lookout"].hidden
    assert combatants["Mara Voss"].surprised
    assert combatants["Thug 2"].side == "party"
    assert "Big Tam" not in combatants


def test_tiebreak_modifier_changes_turn_order(demo, page):
    updated_page = page.press("Add", {get_copies_field(demo, "Thug"): 2})
    first, second = (load_combatants(get_latest_encounter(demo))[name].id for name in ("Thug 1", "Thug 2"))
    close_encounter(demo)
    updated_page.press("Start the fight", {"roll-off-actor": second, "roll-off-bonus": 100})
    order = load_state(get_latest_encounter(demo)).turn_order
    assert order.index(second) < order.index(first)


def test_tiebreak_accepts_manual_dice(demo, page):
    updated_page = page.press("Add", {get_copies_field(demo, "Thug"): 2})
    first, second = (load_combatants(get_latest_encounter(demo))[name].id for name in ("Thug 1", "Thug 2"))
    close_encounter(demo)
    page = updated_page.press("Start the fight", {"roll-off-typed": "on"})
    assert "not a face of a D100" in page.press("Use this die", {"faces": "101"}).get_text()
    assert "Finish or cancel the roll-off" in updated_page.press("Save", {"name": "Late"}).get_text()
    faces = {"Thug 1": "01", "Thug 2": "00"}
    while name := page.get_text("label[for=faces]").partition(" is tied")[0]:
        if name in faces:
            page.press("Use this die", {"faces": faces[name]})
            page = page.press("Use this die", {"faces": faces[name]})  # a duplicate submission
        else:
            page = page.press("Roll for me")
    state = load_state(get_latest_encounter(demo))
    assert state.status == "running"
    assert state.turn_order.index(second) < state.turn_order.index(first)


def test_cancelled_tiebreak_returns_to_setup_page(demo, page):
    updated_page = page.press("Add", {get_copies_field(demo, "Thug"): 2})
    page = updated_page.press("Start the fight", {"roll-off-typed": "on"}).press("Cancel")
    assert "Line-up" in page.get_text()
    assert (get_latest_encounter(demo).status, get_latest_encounter(demo).pending_rolls) == ("preparing", {})


def test_stale_page_keeps_combatants_added_later(demo, page):
    page.press("Add", {get_copies_field(demo, "Thug"): 1})
    page.press("Save", {"name": "Ambush"})
    assert "Thug 1" in load_combatants(get_latest_encounter(demo))


@pytest.mark.parametrize(
    ("count", "expected_text"), [(3, "one fight at a time"), (200, "at most 200"), (-1, "marked below")]
)
def test_rejected_start_saves_nothing_and_keeps_form_values(demo, page, count, expected_text):
    before = demo.campaign.characters.count()
    rejected = page.press("Start the fight", {get_copies_field(demo, "Thug"): count, "name": "Ambush"})
    assert expected_text in rejected.get_text("[role=alert]")
    assert (get_latest_encounter(demo).name, demo.campaign.characters.count()) == ("Encounter 2", before)
    assert rejected.soup.select_one(f"[name={get_copies_field(demo, 'Thug')}]")["value"] == str(count)
    assert rejected.soup.select_one("[name=name]")["value"] == "Ambush"


def test_adding_to_running_encounter_is_idempotent(demo, gm_client):
    page, before = Page(gm_client, reverse("encounter_setup:add", args=[demo.pk])), load_combatants(demo)
    assert "Choose someone" in page.press("Add").get_text("[role=alert]")
    for _ in range(2):
        encounter_page = page.press(
            "Add", {get_copies_field(demo, "Gunner"): 1, "scenery": "Water butt", "hidden": "on"}
        )
    new_combatants = {
        name: (combatant.role, combatant.hidden)
        for name, combatant in load_combatants(demo).items()
        if name not in before
    }
    assert new_combatants == {"Gunner 1": ("npc", True), "Water butt": ("scenery", True)}
    assert encounter_page.url == demo.get_absolute_url()


def test_spawned_character_can_be_searched_and_reused(demo, page, gm_client):
    search = Page(
        gm_client, reverse("encounter_setup:add", args=[get_latest_encounter(demo).pk], query={"q": "lurk"})
    )
    (checkbox,) = search.soup.select("[name=characters]")
    assert search.press("Add", {"characters": checkbox["value"]}).url == page.url
    assert load_combatants(get_latest_encounter(demo))["Lurker"].id == load_combatants(demo)["Lurker"].id


def test_closed_encounter_rejects_combatants_but_can_be_renamed(demo, gm_client):
    page = Page(gm_client, reverse("encounter_setup:add", args=[demo.pk]))
    close_encounter(demo)
    assert "closed" in page.press("Add", {get_copies_field(demo, "Thug"): 1}).get_text("[role=alert]")
    renamed = Page(gm_client, reverse("encounter_setup:notes", args=[demo.pk])).press(
        "Save", {"name": "Old news"}
    )
    assert renamed.get_text("h1") == "Old news"


def test_query_count_is_independent_of_combatant_count(demo, page, gm_client):
    query_count = count_queries(gm_client, page.url)
    page.press("Add", {get_copies_field(demo, "Thug"): 20})
    assert count_queries(gm_client, page.url) == query_count


def test_removal_purges_only_unused_copies(demo, page):
    before, lurker = set(demo.campaign.characters.all()), load_combatants(demo)["Lurker"].id
    page = page.press("Add", {get_copies_field(demo, "Thug"): 1, "characters": lurker})
    page.press(
        "Save",
        {f"{load_combatants(get_latest_encounter(demo))['Thug 1'].id}-stays": None, f"{lurker}-stays": None},
    )
    assert len(load_combatants(get_latest_encounter(demo))) == 4
    assert set(demo.campaign.characters.all()) == before


def test_maximum_combatant_count_submits_with_all_checkboxes_set(demo, page):
    close_encounter(demo)
    page = page.press("Add", {get_copies_field(demo, "Thug"): MAX_COMBATANTS - 4})
    checkbox_values = {checkbox["name"]: "on" for checkbox in page.soup.select(".line-up [type=checkbox]")}
    assert page.press("Start the fight", checkbox_values).status == 200
    assert get_latest_encounter(demo).status == "running"
    assert (
        sum(combatant.hidden for combatant in load_combatants(get_latest_encounter(demo)).values())
        == MAX_COMBATANTS - 4
    )


def test_enemy_hidden_flag_applies_to_new_enemies_but_not_scenery(demo, page):
    close_encounter(demo)
    page.press(
        "Start the fight",
        {get_copies_field(demo, "Thug"): 2, "scenery": "Crate", "side_flags": "enemy-hidden"},
    )
    state = load_state(demo.campaign.encounters.running().get())
    assert sorted(combatant.name for combatant in state.list_combatants() if combatant.hidden) == [
        "Thug 1",
        "Thug 2",
    ]
