"""Hand to hand through the play pages, with the starter Brawler."""

import pytest

from combat.rules.commands.map_commands import SetRange
from tests.support.encounters import StoredEncounter


@pytest.fixture
def brawl(gm):
    """In turn order: Mara and the Brawler, 25 yards apart."""
    return StoredEncounter(gm, "d100", ["Mara Voss", "Brawler"])


def test_brawler_out_of_range_is_offered_no_attack(brawl):
    page = brawl.open_gm_page().press("end_turn")
    assert [link.text for link in page.soup.select("#primary-actions a")] == ["Move", "Change weapon"]


def test_play_enemies_runs_and_charges(brawl):
    page = brawl.open_gm_page().press("end_turn").post(do="play_enemies").load()
    page.press("end_turn").post(do="play_enemies").load()
    assert "Brawler charges with the Boarding axe at Mara Voss" in page.get_text("[role=log]")


def test_gm_enters_hit_parry_and_damage_dice_then_undoes_the_blow(brawl):
    brawl.execute(SetRange(distance=2))
    page = brawl.open_gm_page().open("strike").send(typed="on")
    for faces in ("45", "28", "3"):
        page.send(".prompt", do="type_dice", faces=faces)
    brawler = brawl.state.get_combatant("brawler")
    assert (brawler.sheet.health < 16, brawler.last_parry_round) == (True, 1)
    assert "Parry by Brawler" in brawl.open_player_page("mara").get_text("[role=log]")
    page.press("undo")
    brawler = brawl.state.get_combatant("brawler")
    assert (brawler.sheet.health, brawler.last_parry_round) == (16, 0)


def test_best_option_ranks_a_charge(brawl):
    brawl.execute(SetRange(distance=7))
    page = brawl.open_gm_page().press("end_turn")
    assert page.get_text("#send-command") == "Charge"
    assert "Charge, strike ×2" in page.change(best="on").soup.get_text()
