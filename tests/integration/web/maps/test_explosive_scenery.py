import pytest

from armoury.statlines.dice import Dice
from combat.maps.models import BattleMap
from combat.rules.board import Board, Explosion
from combat.services.demos import create_demo


@pytest.mark.parametrize(
    ("radius", "damage", "expected_explosions", "expected_error"),
    [
        ("4", "2d6", [Explosion(4, Dice(2, 6))], ""),
        ("", "", [None], ""),
        ("4", "", [], "A blast needs both a radius and damage."),
        ("", "2D6", [], "A blast needs both a radius and damage."),
        ("4", "lots", [], "Enter dice such as 2D6"),
    ],
)
def test_editor_stores_only_a_complete_blast(
    encounter, gm_client, radius, damage, expected_explosions, expected_error
):
    battle_map = BattleMap.create(encounter.campaign, "Arena", Board(100, 100, 2))
    fields = {"tool": "scenery", "points": "5,5", "name": "Drum", "health": 6}
    response = gm_client.post(
        battle_map.get_absolute_url(), fields | {"blast_radius": radius, "blast_damage": damage}
    )
    assert [item.explosion for item in BattleMap.objects.get().board.scenery] == expected_explosions
    assert expected_error in response.text


@pytest.mark.parametrize("system_key", ["d100", "d6"])
def test_demo_fuel_drum_is_explosive(db, django_user_model, system_key):
    encounter = create_demo(django_user_model.objects.create_user("owner"), system_key)
    drum = encounter.campaign.characters.get(name="Fuel drum")
    combatants = encounter.state["combatants"]
    assert [key for key, combatant in combatants.items() if combatant["explosion"]] == [drum.key]
