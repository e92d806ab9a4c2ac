import pytest
from django.urls import reverse
from msgspec.structs import replace

from combat.encounters.repository import load_state
from combat.maps.models import BattleMap
from combat.rules import engine
from combat.rules.board import Board, Point, SceneryItem
from combat.rules.commands.gm import AdjustCombatant
from combat.rules.commands.turns import StartEncounter
from combat.rules.geometry import line_of_sight
from combat.rules.registry import SYSTEMS
from combat.services.demos import create_demo
from tests.support.pages import Page, count_queries

DRUM, CRATE = SceneryItem("Drum", Point(9, 9), 6), SceneryItem("<b>Crate</b>", Point(5, 9), 20)


@pytest.fixture
def battle_map(encounter):
    return BattleMap.create(encounter.campaign, "Yard", Board(40, 30, 2, scenery=(DRUM, CRATE)))


def get_scenery(encounter):
    return {
        combatant.name: combatant
        for combatant in encounter.state.list_combatants()
        if combatant.role == "scenery"
    }


def choose_map(client, encounter, label="Use this map: Yard"):
    return Page(client, reverse("maps:choose", args=[encounter.encounter.pk])).press(label)


class TestEditor:
    def submit_stroke(self, client, battle_map, button="Apply", **changes):
        page = Page(client, battle_map.get_absolute_url()).press(button, changes)
        battle_map.refresh_from_db()
        return page

    def test_a_blank_map_opens_in_the_editor(self, encounter, gm_client):
        list_page = Page(gm_client, reverse("maps:list", args=[encounter.campaign.pk]))
        assert (
            list_page.press("Create the map", {"name": "Yard", "width": 60, "picture": None}).get_text("h1")
            == "Yard"
        )
        assert encounter.campaign.maps.get().board == Board(60, 36, 2)

    def test_tools_use_only_their_own_fields_and_undo_reverts_last_stroke(self, gm_client, battle_map):
        self.submit_stroke(
            gm_client, battle_map, tool="cover", grade="heavy", box="on", points="2,2 4,4", health="x"
        )
        self.submit_stroke(gm_client, battle_map, tool="smoke", points="10,10 20,20")
        cover, smoke = battle_map.board.shapes
        assert (cover.grade, cover.modifier, len(cover.points)) == ("heavy", 0, 5)
        assert (smoke.grade, smoke.modifier) == ("", -20)
        self.submit_stroke(gm_client, battle_map, tool="delete", points="4,3")
        assert battle_map.board.shapes == (smoke,)
        self.submit_stroke(gm_client, battle_map, "Undo")
        assert battle_map.board.shapes == (cover, smoke)

    @pytest.mark.parametrize(
        ("changes", "expected_error"),
        [
            ({"points": "here"}, "is not a point"),
            ({"points": ""}, "Tap each corner"),
            ({"points": "1,1 99,1"}, "off the map"),
            ({"tool": "scale", "points": "1,1 9,1"}, "required for the scale tool"),
            ({"tool": "scale", "points": "1,1 9,1", "length": "nan"}, "Enter a number"),
        ],
    )
    def test_invalid_stroke_changes_nothing(self, gm_client, battle_map, changes, expected_error):
        page = self.submit_stroke(gm_client, battle_map, **changes)
        assert (page.status, battle_map.undo_stack) == (422, [])
        assert expected_error in page.get_text(".alert, .invalid-feedback")


class TestMapAssignment:
    def test_scenery_is_added_and_its_name_is_escaped(self, encounter, gm_client, battle_map):
        page = choose_map(gm_client, encounter)
        assert {name: combatant.sheet.health for name, combatant in get_scenery(encounter).items()} == {
            "Drum": 6,
            CRATE.name: 20,
        }
        assert page.soup.select_one(f"[aria-label^='{CRATE.name}']")
        assert not page.soup.select(".map b")

    def test_reassignment_keeps_tokens_and_damage_and_is_one_undo_step(
        self, encounter, gm_client, battle_map
    ):
        choose_map(gm_client, encounter)
        encounter.execute(StartEncounter())
        encounter.execute(AdjustCombatant(actor=get_scenery(encounter)["Drum"].id, health=2))
        before, entry_count = encounter.state, encounter.log_entry_count
        battle_map.save_board(replace(battle_map.board, scenery=(DRUM, SceneryItem("Lamp", Point(3, 3)))))
        choose_map(gm_client, encounter)
        assert {name: combatant.sheet.health for name, combatant in get_scenery(encounter).items()} == {
            "Drum": 2,
            "Lamp": 10,
        }
        assert (encounter.state.get_combatant("mara").position, encounter.log_entry_count) == (
            before.get_combatant("mara").position,
            entry_count + 1,
        )
        encounter.open_gm_page().press("undo")
        assert encounter.state == before

    def test_removing_map_removes_its_scenery(self, encounter, gm_client, battle_map):
        choose_map(gm_client, encounter)
        choose_map(gm_client, encounter, "Put the map away")
        assert (encounter.state.board, get_scenery(encounter)) == (None, {})

    def test_other_campaigns_map_is_rejected(self, encounter, gm, gm_client):
        other = create_demo(gm, "d6").campaign.maps.get()
        response = gm_client.post(reverse("maps:choose", args=[encounter.encounter.pk]), {"map": other.pk})
        assert "has been deleted" in response.text
        assert encounter.state.board is None

    def test_a_token_is_placed_with_its_elevation(self, encounter, gm_client, battle_map):
        choose_map(gm_client, encounter)
        url = reverse("maps:place", args=[encounter.encounter.pk])
        assert "4 yd up" in gm_client.post(url, {"actor": "thug", "point": "7,8", "elevation": 4}).text
        assert gm_client.post(url, {"actor": "thug", "point": "70,8"}).text == "Choose a point on the map."
        assert encounter.state.get_combatant("thug").position == Point(7, 8, 4)


def test_map_urls_require_gm(mapped_encounter, battle_map, stranger_client):
    url_args = {"list": [mapped_encounter.campaign.pk]}
    url_args |= dict.fromkeys(("edit", "preview", "delete"), (mapped_encounter.campaign.pk, battle_map.pk))
    url_args |= dict.fromkeys(("choose", "place", "door"), (mapped_encounter.encounter.pk,))
    before, form_data = (
        mapped_encounter.state,
        {"map": battle_map.pk, "actor": "mara", "point": "1,1", "shape": 1},
    )
    for client in (
        stranger_client,
        mapped_encounter.open_player_page("mara").client,
        mapped_encounter.open_screen().client,
    ):
        for name, args in url_args.items():
            response = (client.get if name == "preview" else client.post)(
                reverse(f"maps:{name}", args=args), form_data
            )
            assert response.status_code == 404 or "/login/" in response.url
    assert (mapped_encounter.state, mapped_encounter.campaign.maps.count()) == (before, 1)


def test_map_list_query_count_is_constant(encounter, gm_client, battle_map):
    url = reverse("maps:list", args=[encounter.campaign.pk])
    query_count = count_queries(gm_client, url)
    for index in range(5):
        BattleMap.create(encounter.campaign, f"Map {index}", battle_map.board)
    assert count_queries(gm_client, url) == query_count


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_demo_opens_on_a_map_with_a_clear_shot(gm, system):
    state = load_state(create_demo(gm, system))
    assert {shape.kind for shape in state.board.shapes} == {"wall", "door", "cover", "smoke", "ground"}
    assert [
        combatant.name for combatant in state.list_combatants() if combatant.is_secret or combatant.is_unseen
    ] == ["Lurker"]
    option = engine.list_options(SYSTEMS[system], state, state.active_combatant)[0]
    assert (state.active_combatant.role, option.label, option.error) == ("player", "Fire", "")
    assert line_of_sight.can_see(state, state.active_combatant, state.get_combatant(option.command.target))
    assert len(option.command.list_forecasts(state)) == 1


def test_a_saved_map_is_renamed_unless_the_name_is_blank(encounter, gm_client, battle_map):
    page = Page(gm_client, reverse("maps:list", args=[encounter.campaign.pk]))
    assert page.press("Save the name of Yard", {"name": "Dock"}).get_text(".map-card h2") == "Dock"
    assert "Keep theirs Dock" in page.press("Save the name of Yard", {"name": "Quay"}).get_text()
    page = Page(gm_client, page.url)
    assert "This field is required" in page.press("Save the name of Dock", {"name": " "}).get_text()


def test_demo_map_is_offered_and_saved_when_campaign_has_none(encounter, gm_client):
    page = Page(gm_client, reverse("maps:choose", args=[encounter.encounter.pk]))
    for _ in range(2):
        page.press("Use this map")
    assert encounter.state.board == encounter.campaign.maps.get().board


def test_editor_assigns_map_to_open_encounter(encounter, gm_client, battle_map):
    Page(gm_client, battle_map.get_absolute_url()).press(f"Use in {encounter.encounter.name}")
    assert encounter.state.board == battle_map.board
