import pytest
from bs4 import BeautifulSoup

from combat.encounters import writer
from combat.rules.board import Point
from combat.rules.commands.map_commands import PlaceToken
from combat.rules.d100.attack import Fire
from combat.rules.d100.movement import Move
from combat.rules.d100.overwatch import SetOverwatch
from combat.rules.d100.stance import Aim
from tests.support.scenarios import ScriptedDiceSource


@pytest.fixture
def force_misses(monkeypatch):
    monkeypatch.setattr(writer, "server_dice", ScriptedDiceSource(hit=[95] * 3))


def get_token_labels(page):
    elements = page.load().soup.select("[aria-label='Battle map'] [role=button]")
    return {element["data-token"]: element["aria-label"] for element in elements}


def get_map_html(page):
    return str(page.load().soup.select_one(".map"))


def open_player_and_screen(encounter):
    return encounter.open_player_page("mara"), encounter.open_screen()


def test_token_label_has_name_side_status_and_position(mapped_encounter):
    mapped_encounter.execute(Aim(actor="mara", target="thug"))
    assert get_token_labels(mapped_encounter.open_gm_page()) == {
        "mara": "Mara Voss, party, unhurt, acting, aiming, at 10,40",
        "thug": "Thug, enemy, unhurt, at 30,44",
        "sharpshooter": "Sharpshooter, enemy, unhurt, hidden, at 77,93",
    }


def test_drag_modes_depend_on_viewer(mapped_encounter):
    def get_drag_modes(page):
        return {element["data-token"]: element["data-drag"] for element in page.soup.select("[data-drag]")}

    assert get_drag_modes(mapped_encounter.open_gm_page()) == {
        "mara": "move",
        "thug": "place",
        "sharpshooter": "place",
    }
    assert [get_drag_modes(page) for page in open_player_and_screen(mapped_encounter)] == [
        {"mara": "move"},
        {},
    ]


def test_hidden_enemy_commands_do_not_change_player_map(mapped_encounter):
    pages = open_player_and_screen(mapped_encounter)
    expected = [get_map_html(page) for page in pages]
    mapped_encounter.execute(PlaceToken(actor="sharpshooter", point=Point(81, 97)))
    mapped_encounter.execute(Aim(actor="sharpshooter", target="mara", out_of_turn=True))
    mapped_encounter.execute(SetOverwatch(actor="sharpshooter", point=Point(10, 46), out_of_turn=True))
    assert mapped_encounter.open_gm_page().soup.select(".zone")
    assert [get_map_html(page) for page in pages] == expected
    assert "harpshooter" not in "".join(text for page in pages for text in page.received)


def test_path_preview_ignores_hidden_overwatch_zone(mapped_encounter):
    phone = mapped_encounter.open_player_page("mara")
    expected = phone.open("move", path="10,50").soup.select_one("#map-overlay")
    mapped_encounter.execute(SetOverwatch(actor="sharpshooter", point=Point(10, 46), out_of_turn=True))
    assert phone.open("move", path="10,50").soup.select_one("#map-overlay") == expected
    assert "10 yd" in expected.text


def test_unseen_enemy_is_shown_at_last_seen_position(mapped_encounter):
    mapped_encounter.execute(Move(actor="thug", path=[Point(30, 36)], out_of_turn=True))
    pages = open_player_and_screen(mapped_encounter)
    expected = [get_map_html(page) for page in pages]
    assert [get_token_labels(page)["thug"] for page in pages] == ["Thug, enemy, last seen, at 30,41"] * 2
    mapped_encounter.execute(Move(actor="thug", path=[Point(34, 30)], pace="run", out_of_turn=True))
    mapped_encounter.execute(SetOverwatch(actor="thug", point=Point(40, 20), out_of_turn=True))
    assert [get_map_html(page) for page in pages] == expected


def test_the_latest_shot_is_drawn_until_it_is_undone(mapped_encounter, force_misses):
    mapped_encounter.execute(Fire(actor="mara", target="thug"))
    screen = mapped_encounter.open_screen()
    assert len(screen.soup.select(".shot .miss")) == 1
    mapped_encounter.open_gm_page().press("undo")
    assert not screen.load().soup.select(".shot")


def test_shot_at_hidden_enemy_is_drawn_only_for_gm(mapped_encounter, force_misses):
    mapped_encounter.execute(Fire(actor="mara", target="sharpshooter"))
    assert mapped_encounter.open_gm_page().soup.select(".shot")
    assert not any(page.soup.select(".shot") for page in open_player_and_screen(mapped_encounter))


def test_each_map_fragment_is_one_svg_with_its_id(mapped_encounter):
    fragments = {
        key: html
        for key, html in mapped_encounter.open_screen().poll()["fragments"].items()
        if key.startswith("map-")
    }
    assert {"map-terrain", "map-marks", "map-tokens", "map-shot"} <= fragments.keys()
    for key, html in fragments.items():
        assert [
            (element.name, element["id"]) for element in BeautifulSoup(html, "html.parser")(recursive=False)
        ] == [("svg", key)]
