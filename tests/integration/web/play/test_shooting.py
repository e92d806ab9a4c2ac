import pytest

from combat.rules.commands.gm import AddNote
from combat.rules.commands.map_commands import SetRange
from combat.rules.commands.turns import EndTurn
from combat.rules.d100.gm_commands import D100AdjustCombatant


def test_form_defaults_from_state_and_shows_breakdown(d100):
    page = d100.open_gm_page()
    assert (page.get_form_values()["target"], page.get_form_values()["distance"]) == ("gang", "25")
    assert page.get_text(".chance b") == "62%"
    assert "Medium range house rule +0" in page.get_text("#forecast .breakdown")

    page.change(distance="60")
    assert page.get_text(".chance b") == "52%"
    assert "Long range" in page.get_text("#forecast .breakdown")


def test_d100_shot_response_contains_result(d100, server_rolls):
    server_rolls(hit=[5], damage=[5])
    page = d100.open_gm_page().send(target="thug")
    result = page.get_text("#result")
    for expected in ("hit, torso", "5 damage", "Armour on the torso", "29 of 30 left"):
        assert expected in result
    assert page.get_text("#result .die") == "05 5"
    assert d100.state.get_combatant("thug").sheet.health == 5
    assert page.get_form_values()["target"] == "thug"


def test_d6_shot_response_contains_result(d6, server_rolls):
    server_rolls(attack=[4, 2, 1], damage=[6])
    page = d6.open_gm_page().send(target="thug")
    assert "partial, 3 damage" in page.get_text("#result h2")
    assert page.get_text("#command-error") == "No actions left this turn."


def test_entered_distance_is_stored_per_pair(d100):
    page = d100.open_gm_page().change(target="thug").send(distance="70")
    assert page.get_form_values()["distance"] == "70"
    assert page.change(target="gang").get_form_values()["distance"] == "25"


def test_changing_target_on_submit_resets_distance(d100):
    d100.open_gm_page().change(target="thug").send(distance="70")
    page = d100.open_gm_page().send(target="gang")
    assert page.status == 200
    assert page.get_form_values()["distance"] == "25"


def test_burst_defaults_to_best_size_and_mode_persists(d100):
    page = d100.open_gm_page().change(mode="full")
    assert page.get_form_values()["shots"] == "3"
    page.change(mode="semi").send()
    assert d100.state.get_combatant("mara").sheet.weapons[0].loaded == 24
    assert page.get_form_values()["mode"] == "semi"


def test_duplicate_submission_is_idempotent(d100):
    page = d100.open_gm_page()
    values = page.get_form_values()
    first = page.post(**values).get_text("#result")
    assert page.post(**values).get_text("#result") == first
    assert d100.state.get_combatant("mara").sheet.weapons[0].loaded == 29


def test_stale_form_is_accepted_if_chance_is_unchanged(d100):
    page = d100.open_gm_page()
    d100.execute(SetRange(distance=30))
    assert page.send().status == 200
    assert page.get_form_values()["distance"] == "30"


def test_stale_form_is_rejected_with_new_chance(d100):
    page = d100.open_gm_page()
    d100.execute(D100AdjustCombatant(actor="gang", pace="run"))
    expected_state = d100.state
    assert page.send().status == 422
    assert "chance has changed" in page.get_text("#panel-error")
    assert page.get_text(".chance b") == "42%"
    assert d100.state == expected_state
    assert page.send().status == 200


def test_form_from_ended_turn_is_rejected(d100):
    page = d100.open_gm_page()
    d100.execute(EndTurn(actor="mara"))
    assert page.send().get_text("#panel-error") == "It is not Mara Voss's turn."
    assert page.get_text("#actor h2") == "Idris Kane"


@pytest.mark.parametrize(
    ("changes", "expected_error"),
    [
        ({"distance": "161"}, "extreme range of 160 yards"),
        ({"distance": "far"}, "Type a number from 0 to 100000"),
        ({"distance": "nan"}, "Type a number"),
        ({"bonus": "1.5"}, "whole number"),
        ({"bonus_label": "\0"}, "Null characters"),
        ({"target": "nobody"}, "no longer available"),
        ({"do": "join"}, "not something you can do"),
        ({"actor": "nobody"}, "not in this fight"),
    ],
)
def test_invalid_command_reports_error_and_keeps_state(d100, changes, expected_error):
    expected_state = d100.state
    page = d100.open_gm_page().send(**changes)
    assert page.status == 422
    assert expected_error in page.get_text("#panel-error")
    assert (d100.state, d100.log_entry_count) == (expected_state, 1)


def test_gm_can_act_out_of_turn_with_labelled_modifier(d100):
    page = d100.open_gm_page().open("fire", actor="thug").change(bonus="15", bonus_label="High ground")
    assert "High ground +15" in page.get_text("#forecast .breakdown")
    assert "Thug fires" in page.send().get_text("#result")
    assert d100.state.active_combatant.id == "mara"


def test_gm_command_preserves_concurrent_changes(d100):
    page = d100.open_gm_page().open("adjust", actor="thug")
    d100.execute(D100AdjustCombatant(actor="thug", health=4))
    page.send(cover="heavy")
    thug = d100.state.get_combatant("thug")
    assert (thug.sheet.health, thug.cover) == (4, "heavy")


@pytest.mark.parametrize("fixture", ["d100", "d6"])
def test_every_panel_link_opens_form(fixture, request):
    page = request.getfixturevalue(fixture).open_gm_page()
    keys = {link["id"].removeprefix("do-") for link in page.soup.select("#panel a[id^=do-]")}
    assert {"move", "adjust", "roll_dice", "close", "leave"} <= keys
    for key in keys:
        assert page.open(key).get_form_values()["do"] == key


def test_undo_strikes_entry_through_and_adds_none(d100):
    page = d100.open_gm_page().send().press("undo").load()
    assert len(page.soup.select("[role=log] article")) == 2
    assert "Mara Voss fires" in page.get_text("[role=log] del")
    assert not page.press("redo").load().soup.select("[role=log] del")


def test_older_entries_load_on_demand(d100):
    for index in range(40):
        d100.execute(AddNote(text=f"Note {index}."))
    page = d100.open_gm_page()
    actual = page.get_text("article summary")
    while button := page.soup.select_one("#older button"):
        page.url = button["hx-get"]
        actual += " " + page.load().get_text("article summary")
    assert actual == " ".join(f"Note {index}." for index in reversed(range(40))) + " The fight begins."


def test_closed_encounter_displays_final_state(d100):
    d100.execute(D100AdjustCombatant(actor="mara", health=3))
    page = d100.open_gm_page().open("close").send()
    d100.campaign.characters.filter(key="mara").update(sheet_data={})
    assert "3/16" in page.load().get_text("#row-mara")
    assert not page.soup.select("form.command")


def test_query_count_is_independent_of_log_length(d100, django_assert_max_num_queries):
    for index in range(100):
        d100.execute(AddNote(text=f"Note {index}."))
    page = d100.open_gm_page()
    with django_assert_max_num_queries(10):
        page.load()
    with django_assert_max_num_queries(15):
        page.send()


def test_latest_result_persists_after_turns_end(d100):
    d100.open_gm_page().send(target="thug")
    for actor in ("mara", "idris"):
        d100.execute(EndTurn(actor=actor))
    assert "Mara Voss fires" in d100.open_screen().get_text("#result h2")


def test_undo_is_enabled_only_with_undoable_entry(d100):
    def is_undo_enabled():
        return not d100.open_gm_page().soup.select_one("#undo").has_attr("disabled")

    assert not is_undo_enabled()
    d100.execute(EndTurn(actor="mara"))
    assert is_undo_enabled()
    with d100.lock() as writer:
        writer.undo()
    assert not is_undo_enabled()


def test_victory_is_shown_to_gm_and_default_target_is_not_ally(d100):
    d100.execute(D100AdjustCombatant(actor="gang", health=0))
    assert not d100.open_gm_page().get_text("#victory")
    d100.execute(D100AdjustCombatant(actor="thug", health=0))
    page = d100.open_gm_page()
    assert "No enemy is standing" in page.get_text("#victory")
    assert page.get_form_values()["target"] in ("gang", "thug")
    assert not d100.open_player_page("mara").get_text("#victory")


def test_concurrent_undo_requests_undo_one_action(d100):
    d100.open_gm_page().press("end_turn").press("end_turn")
    first_page, second_page = d100.open_gm_page(), d100.open_gm_page()
    assert first_page.press("undo").status == 200
    assert "someone else acted first" in second_page.press("undo").get_text("#panel-error")
    assert d100.state.active_combatant.id == "idris"
    assert second_page.press("undo").status == 200
    assert d100.state.active_combatant.id == "mara"


def test_concurrent_next_round_requests_skip_one_round(d100):
    pages = [d100.open_gm_page().open("next_round") for _ in range(2)]
    assert [page.send().status for page in pages] == [200, 422]
    assert d100.state.round == 2
