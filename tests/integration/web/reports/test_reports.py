import csv
import io

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from armoury.statlines.starter import load_starter_items
from combat.rules.board import Point
from combat.rules.commands.gm import AddNote
from combat.rules.commands.inventory import EditSheet, HoldWeapon, IssueItem
from combat.rules.commands.map_commands import SetBoard
from combat.rules.commands.prompts import AnswerPrompt
from combat.rules.d6.attack import Attack
from combat.rules.d100.attack import Fire
from combat.rules.d100.stance import Aim
from tests.support.encounters import StoredEncounter
from tests.support.scenarios import build_board


@pytest.fixture
def encounter(gm, server_rolls):
    """Mara hits the Gang boss with one of three shots, he misses her, and the hidden Thug aims."""
    encounter = StoredEncounter(gm, "d100", ["Mara Voss", "Gang boss", "Thug"], hidden=["Thug"])
    server_rolls(hit=[5, 90, 91, 99], damage=[6])
    encounter.execute(Fire(actor="mara", target="gang", mode="semi", shots=3))
    encounter.execute(Fire(actor="gang", target="mara", out_of_turn=True))
    encounter.execute(Aim(actor="thug", target="mara", out_of_turn=True))
    return encounter


def get_report(encounter, name, role="gm"):
    page = encounter.open_gm_page() if role == "gm" else encounter.open_player_page("mara")
    return page.client.get(reverse(f"reports:{name}", args=[role, encounter.encounter.pk]))


def get_summary_rows(encounter, role="gm"):
    rows = BeautifulSoup(get_report(encounter, "summary", role).text, "html.parser").select("tbody tr")
    return {row.th.text: [cell.text for cell in row.select("td")] for row in rows}


def test_gm_summary_shows_all_statistics(encounter):
    health_lost = str(8 - encounter.state.get_combatant("gang").sheet.get_armour_at("torso"))
    rows = get_summary_rows(encounter)
    assert rows["Mara Voss"] == [
        "3",
        "1",
        health_lost,
        "0",
        "3",
        "As expected 1 of 3 rolls passed; 1.4 expected",
    ]
    assert rows["Gang boss"][:5] == ["1", "0", "0", health_lost, "1"]


def test_player_reports_omit_hidden_information(encounter):
    rows = get_summary_rows(encounter, "player")
    assert (rows["Mara Voss"][2], rows["Gang boss"]) == ("8*", ["1", "0", "0", "8*", "–", "–"])
    for name in ("markdown", "csv"):
        gm_text, player_text = get_report(encounter, name).text, get_report(encounter, name, "player").text
        for secret in ("Thug", "Armour on the torso", "Ballistic Skill 52"):
            assert secret in gm_text
            assert secret not in player_text


def test_undone_entries_are_struck_through_and_excluded_from_summary(encounter):
    for _ in range(2):
        with encounter.lock() as writer:
            writer.undo()
    assert get_summary_rows(encounter)["Gang boss"][0] == "0"
    assert (
        "- ~~Gang boss fires the Machine pistol at Mara Voss~~ *(undone)*"
        in get_report(encounter, "markdown").text
    )


def test_defence_roll_counts_as_attackers_shot(gm, server_rolls):
    encounter = StoredEncounter(gm, "d6", ["Mara Voss", "Thug"])
    server_rolls(test=[2, 2, 2], damage=[6], armor=[1])
    encounter.execute(Attack(actor="thug", target="mara", out_of_turn=True))
    encounter.execute(AnswerPrompt(actor="mara", choice="defend"))
    assert get_summary_rows(encounter)["Thug"][:3] == ["1", "1", "6"]


def test_point_targeted_blast_counts_as_shot(gm, server_rolls):
    encounter = StoredEncounter(gm, "d6", ["Mara Voss", "Thug"])
    kind, _, grenade = load_starter_items("d6")["Frag grenade"]
    encounter.execute(SetBoard(board=build_board()))
    encounter.execute(IssueItem.from_profile("mara", kind, grenade))
    encounter.execute(
        HoldWeapon(actor="mara", weapon=encounter.state.get_combatant("mara").sheet.weapons[-1].id)
    )
    server_rolls(attack=[6, 1, 1, 1], damage=[1, 1])
    encounter.execute(Attack(actor="mara", point=Point(25, 100), out_of_turn=True))
    assert (
        get_summary_rows(encounter)["Mara Voss"][:2]
        == get_summary_rows(encounter, "player")["Mara Voss"][:2]
        == ["1", "1"]
    )


def test_user_text_is_escaped(encounter):
    encounter.execute(EditSheet(actor="mara", name="=1+1"))
    encounter.execute(AddNote(text="# <b>[x](http://example.com)\n*now*"))
    assert r"\# \<b>[x\](http\://example.com) \*now\*" in get_report(encounter, "markdown").text
    cells = [cell for row in csv.reader(io.StringIO(get_report(encounter, "csv").text)) for cell in row]
    assert "'=1+1 has an edited sheet" in cells


@pytest.mark.parametrize("name", ["summary", "markdown", "csv"])
def test_gm_reports_return_404_to_others(encounter, stranger_client, name):
    url = reverse(f"reports:{name}", args=["gm", encounter.encounter.pk])
    assert (
        stranger_client.get(url).status_code
        == encounter.open_player_page("mara").client.get(url).status_code
        == 404
    )
