import pytest

from armoury.statlines.dice import Dice
from combat.rules.board import Explosion
from tests.support.scenarios import Scenario, build_board

SHOTS = {
    "d100": ("Laspistol", "fire", {"hit": [5], "damage": [3, 3], "location": [50] * 9}),
    "d6": ("9mm pistol", "attack", {"attack": [6, 2, 2, 2], "damage": [3, 3]}),
}


@pytest.mark.parametrize("system_key", SHOTS)
@pytest.mark.parametrize(("drum_health", "expected_health"), [(1, [25, 25, 30]), (30, [30, 30, 30])])
def test_destroyed_scenery_explodes_once_and_chains(system_key, drum_health, expected_health):
    weapon, tag, dice = SHOTS[system_key]
    scenario = Scenario(system_key, build_board(("wall", (29, 52), (31, 52)))).add_hero(weapon, at=(10, 50))
    for name, x, health in (("Drum", 30, drum_health), ("Tank", 34, 5)):
        scenario.add_combatant(name, role="scenery", at=(x, 50), health=health)
        scenario[name].explosion = Explosion(4, Dice(bonus=5))
    positions = {"Near drum": (28, 48), "Near tank": (38, 50), "Sheltered": (30, 53)}
    for name, position in positions.items():
        scenario.add_combatant(name, at=position)
    shot = scenario.start().build_option(tag, target="Drum").command
    assert shot.list_warnings(scenario.state) == [
        "Drum explodes if destroyed, reaching Near drum, Tank. The odds leave that out."
    ]
    scenario.run_command(tag, target="Drum", dice=dice)
    assert [scenario[name].sheet.health for name in positions] == expected_health
