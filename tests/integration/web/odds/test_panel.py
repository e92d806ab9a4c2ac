from urllib.parse import parse_qs, urlsplit

import pytest

from combat.rules.commands.turns import GiveTurn
from tests.support.encounters import StoredEncounter


@pytest.fixture
def d100_encounter(gm):
    return StoredEncounter(gm, "d100", ["Mara Voss", "Gang boss", "Enforcer", "Thug"])


def follow_link(page, label):
    link = next(anchor for anchor in page.soup.select("a[data-open]") if anchor.get_text().startswith(label))
    query = parse_qs(urlsplit(link["href"]).query, keep_blank_values=True)
    return page.open(query.pop("do", ""), **query)


def test_odds_update_with_form_values(d100_encounter):
    page = d100_encounter.open_gm_page().change(target="thug")
    assert "Any hit62%" in page.get_text(".odds")
    assert "Target down" in page.get_text(".odds")
    assert "Jam14%" in page.change(mode="full", shots=2).get_text(".odds")
    assert len(str(page.soup.select_one(".odds"))) < 1500


def test_a_player_sees_odds_before_armour_and_no_chance_to_drop(d100_encounter):
    page = d100_encounter.open_player_page("mara")
    assert "Damage3.4" in page.get_text(".odds")
    assert "before armour" in page.get_text(".odds")
    assert "target down" not in follow_link(page, "Best option").get_text(".odds, #best-option").lower()


def test_a_second_attack_shows_its_odds_before_it_is_taken(gm, server_rolls):
    page = StoredEncounter(gm, "d6", ["Sister Oyelle", "Gunner"]).open_gm_page()
    server_rolls(attack=[4, 2, 2], damage=[1], armor=[1])
    assert "Any hit75%" in page.change(automatic="on").send().get_text(".prompt .odds")


def test_selecting_plan_fills_form(d100_encounter):
    page = follow_link(d100_encounter.open_player_page("mara"), "Best option")
    assert "18 rounds" in page.get_text("#best-option")
    values = follow_link(page, "Semi-auto 6").get_form_values()
    assert (values["mode"], values["shots"]) == ("semi", "6")
    assert page.send().status == 200
    assert d100_encounter.state.get_combatant("mara").sheet.weapons[0].loaded == 24


def test_campaign_setting_hides_best_option_from_players(d100_encounter):
    d100_encounter.campaign.players_see_best_option = False
    d100_encounter.campaign.save()
    page = d100_encounter.open_player_page("mara").open("fire", best="on")
    assert page.get_text(".odds")
    assert not page.soup.select(".best-option-link, #best-option")
    assert d100_encounter.open_gm_page().open("fire", best="on").get_text("#best-option")


def test_suggestion_fills_form_without_executing(d100_encounter):
    assert "Suggest action" not in d100_encounter.open_gm_page().get_text("#panel")
    d100_encounter.execute(GiveTurn(actor="thug"))
    entry_count, page = (
        d100_encounter.log_entry_count,
        follow_link(d100_encounter.open_gm_page(), "Suggest action"),
    )
    assert (
        page.get_form_values()["do"],
        page.get_form_values()["target"],
        d100_encounter.log_entry_count,
    ) == (
        "aim",
        "mara",
        entry_count,
    )


def test_continuous_suggestions_cover_whole_turn(d100_encounter):
    d100_encounter.execute(GiveTurn(actor="thug"))
    page, command_tags = follow_link(d100_encounter.open_gm_page(), "Suggest every turn"), []
    for _ in range(4):
        command_tags.append(page.get_form_values()["do"])
        page.send(suggesting=page.soup.select_one("#suggesting")["value"])
    assert command_tags == ["aim", "fire", "fire", "end_turn"]


def test_play_enemies_stops_at_player_turn_and_is_idempotent(d100_encounter):
    d100_encounter.execute(
        d100_encounter.campaign.system.commands["edit_sheet"](
            actor="mara", changes={"health": 500, "max_health": 500}
        )
    )
    page = d100_encounter.open_gm_page().press("end_turn")
    values = page.get_form_values("#suggestions", do="play_enemies")
    page.post(**values)
    entry_count = d100_encounter.log_entry_count
    assert (d100_encounter.state.round, d100_encounter.state.active_combatant.id) == (2, "mara")
    assert (page.post(**values).status, d100_encounter.log_entry_count) == (200, entry_count)
    assert page.post(do="play_enemies").status == 422


def test_play_enemies_stops_at_player_prompts_and_hidden_enemies(gm):
    stored = StoredEncounter(gm, "d6", ["Mara Voss", "Gang boss", "Thug"], hidden=["Thug"])
    page = stored.open_gm_page().press("end_turn")
    assert stored.open_player_page("mara").post(do="play_enemies").status == 422
    page.post(do="play_enemies")
    assert [prompt.kind for prompt in stored.state.prompts] == ["defense"]
    stored.execute(
        stored.campaign.system.commands["edit_sheet"](actor="mara", changes={"health": 99, "max_health": 99})
    )
    page.answer("defend").post(do="play_enemies")
    assert (stored.state.active_combatant.id, stored.state.active_combatant.hidden) == ("thug", True)
