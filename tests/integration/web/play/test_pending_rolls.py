"""Commands that wait for manual dice, and what may happen meanwhile."""

from combat.rules.commands.gm import AddNote
from combat.rules.commands.turns import GiveTurn
from tests.support.encounters import StoredEncounter


def enter_dice(page, faces):
    return page.send(".prompt", do="type_dice", faces=faces)


def test_undo_cancels_only_the_pending_shot(d100, server_rolls):
    server_rolls(hit=[99])
    page = d100.open_gm_page().send()
    expected_state = d100.state
    enter_dice(page.send(typed="on"), "5").press("undo")
    assert (d100.state, d100.encounter.pending_rolls) == (expected_state, {})
    page.press("undo")
    assert d100.state.get_combatant("mara").remaining_actions == 3


def test_undo_is_enabled_for_first_pending_shot(d100):
    page = d100.open_gm_page().send(typed="on")
    assert not page.soup.select("#undo[disabled]")
    assert not page.press("undo").soup.select(".prompt")


def test_undo_and_redo_of_later_action_keep_pending_shot(d100):
    enter_dice(d100.open_gm_page().send(typed="on"), "5")
    entry = d100.execute(AddNote(text="Rain"))
    page = d100.open_gm_page().press("undo")
    entry.refresh_from_db()
    assert entry.undone
    assert "Damage" in page.get_text(".prompt label")
    assert "Damage" in page.press("redo").get_text(".prompt label")


def test_gm_supplies_player_dice_during_hidden_turn(gm):
    encounter = StoredEncounter(gm, "d100", ["Mara Voss", "Gang boss", "Thug"], hidden=["Thug"])
    encounter.execute(GiveTurn(actor="thug"))
    player_page = encounter.open_player_page("mara").send(typed="on")
    assert enter_dice(encounter.open_gm_page(), "99").status == 200
    assert encounter.state.turn_queue[:2] == ["mara", "thug"]
    assert "Mara Voss fires" in player_page.load().get_text("[role=log]")
    assert "Thug" not in "".join(player_page.received)


def test_house_rule_change_does_not_turn_hit_into_miss(d100):
    page = enter_dice(d100.open_gm_page().change(target="thug").send(typed="on", bonus="40"), "97")
    d100.campaign.house_rules_data = {"automatic": {"on": True}}
    d100.campaign.save()
    enter_dice(page, "4")
    assert d100.state.get_combatant("thug").sheet.health == 5  # 4 + 2, less 1 for leg armour
    assert "miss" in enter_dice(page.send(bonus="40"), "97").get_text("#result").lower()


def test_change_to_rolled_dice_is_rejected_until_roll_ends(d100):
    page = enter_dice(d100.open_gm_page().change(target="thug").send(typed="on"), "55")
    other_page = d100.open_gm_page().open("adjust", actor="thug").send(pace="sprint")
    assert "Finish or cancel Mara Voss's roll first" in other_page.get_text("#panel-error")
    assert d100.open_gm_page().open("adjust", actor="gang").send(pace="sprint").status == 200
    enter_dice(page, "4")
    assert d100.state.get_combatant("thug").sheet.health < 10
    assert other_page.send().status == 200


def test_invalid_die_during_suppression_keeps_the_actor(d6, server_rolls):
    server_rolls(count=[3, 3])
    page = d6.open_gm_page().open("suppress").send().send("form.prompt", choice="stand", typed="on")
    assert enter_dice(page, "9").status == 422
    assert page.get_text("#actor h2") == "Sister Oyelle"
    assert not page.soup.select("form.command")


def test_cookie_checks_manual_dice_for_its_role_only(d100):
    page = d100.open_gm_page()
    cookie_name = page.soup.select_one("#typed")["data-cookie"]
    player_page = d100.open_player_page("mara")
    page.client.cookies[cookie_name] = player_page.client.cookies[cookie_name] = "on"
    assert page.load().soup.select("#typed[checked]")
    assert not player_page.load().soup.select("#typed[checked]")
