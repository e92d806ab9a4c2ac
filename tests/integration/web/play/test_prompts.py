"""Prompts are stored state, so each test reads them from a newly loaded page."""

import pytest

from combat.rules.commands.turns import GiveTurn


def test_failed_nerve_prompts_for_nearest_target(d100, server_rolls):
    server_rolls(hit=[99, 99], test=[90])
    d100.open_gm_page().change(target="thug").send(distance="8").change(target="gang").send()
    player_page = d100.open_player_page("mara")
    assert player_page.get_text(".prompt button") == "Fire at Thug Do something else"
    assert not player_page.soup.select("form.command")
    assert "fires the Dock carbine at Thug" in player_page.answer("thug").get_text("#result")
    assert d100.state.get_combatant("mara").remaining_actions == 1


def test_overwatch_on_ally_adds_insanity_points(d100, server_rolls):
    server_rolls(test=[99, 99], hit=[99])
    d100.open_gm_page().open("overwatch").send(area="the door").open("enter_area", actor="mara").send(
        combatant="idris"
    )
    player_page = d100.open_player_page("mara")
    assert player_page.get_text(".prompt [role=alert]") == "Idris Kane enters the door."
    assert not player_page.answer("hold").soup.select(".prompt")
    assert "Waiting for the GM" in player_page.load().get_text("#turn")
    d100.open_gm_page().answer("test")
    d100.open_gm_page().answer("2")
    assert d100.state.get_combatant("mara").sheet.insanity == 2


def test_automatic_fire_prompts_for_second_attack(d6, server_rolls):
    server_rolls(attack=[4, 1, 1, 6, 1], damage=[1, 1])
    d6.open_player_page("sister").send(target="thug", automatic="on")
    player_page = d6.open_player_page("sister")
    assert "Attack again, with a Penalty" in player_page.get_text(".prompt")
    player_page.answer("attack")
    assert (d6.state.get_combatant("thug").sheet.health, d6.state.prompts) == (3, [])


def test_suppression_prompts_each_enemy_then_checks_ammo(d6, server_rolls):
    server_rolls(count=[3, 3], extra=[1], test=[4, 1, 1])
    d6.open_gm_page().open("suppress").send()
    page = d6.open_gm_page()
    assert len(page.soup.select("form.prompt")) == 2
    page.answer("cover")
    assert "Ammo check" in page.answer("stand").get_text("#result")
    assert d6.state.get_combatant("sister").sheet.weapons[0].level == 2


def test_player_rolls_own_defense(d6, server_rolls):
    server_rolls(test=[1, 2], damage=[4], armor=[3])
    d6.execute(GiveTurn(actor="thug"))
    d6.open_gm_page().send()
    player_page = d6.open_player_page("sister")
    assert "Your call" in player_page.get_text("#turn")
    assert (
        all(
            f"{amount} damage" in player_page.get_text(".prompt .chance") for amount in ("No", "Half", "Full")
        ),
        player_page.get_text(".prompt .odds"),
    ) == (
        True,
        "",
    )
    player_page.answer("defend")
    assert d6.state.get_combatant("sister").sheet.health == 9


def test_answered_prompt_rejects_second_answer(d6):
    d6.execute(GiveTurn(actor="thug"))
    page, player_page = d6.open_gm_page().send(), d6.open_player_page("sister")
    page.answer("defend")
    expected_state = d6.state
    assert player_page.answer("defend").status == 422
    assert d6.state == expected_state


def test_manual_dice_are_requested_in_order(d100, server_rolls):
    server_rolls()
    d100.open_gm_page().change(target="thug", mode="semi").send(shots="3", typed="on")
    page = d100.open_gm_page()
    assert "Roll 3D100" in page.get_text(".prompt label")
    page.send(".prompt", do="type_dice", faces="07, 00 100")
    assert "Damage (D6+2). Roll 1D6" in d100.open_gm_page().get_text(".prompt label")
    assert d100.log_entry_count == 1
    page.send(".prompt", do="type_dice", faces="4")
    assert d100.state.get_combatant("thug").sheet.health == 6
    assert "real dice" in page.load().get_text("article summary")


@pytest.mark.parametrize("faces", ["101", "0", "", "7 7", "x"])
def test_invalid_faces_are_rejected_and_redisplayed(d100, faces):
    page = d100.open_gm_page().send(typed="on").send(".prompt", do="type_dice", faces=faces)
    assert page.status == 422
    assert "D100" in page.get_text("#panel-error")
    assert page.get_form_values(".prompt")["faces"] == faces


def test_server_rolls_are_kept_when_command_resumes(d100, server_rolls):
    server_rolls(hit=[5])
    page = d100.open_gm_page().send(typed="on").send(".prompt", do="roll_for_me")
    page.send(".prompt", do="type_dice", faces="6")
    assert page.get_text("#result .die") == "05 6"


def test_player_cannot_enter_enemy_dice_or_cancel_roll(d6, server_rolls):
    server_rolls(armor=[1])
    player_page = (
        d6.open_player_page("sister")
        .send(target="gunner", typed="on")
        .send(".prompt", do="type_dice", faces="6 2 2")
    )
    assert "only the GM" in player_page.send(".prompt", do="abandon_dice").get_text("#panel-error")
    player_page.send(".prompt", do="type_dice", faces="2")
    assert d6.state.get_combatant("gunner").sheet.health == 8


def test_gm_can_disable_manual_dice_for_players(d100):
    d100.campaign.players_type_dice = False
    d100.campaign.save()
    player_page = d100.open_player_page("mara")
    assert not player_page.soup.select("#typed")
    assert "Mara Voss fires" in player_page.send(typed="on").get_text("#result")
