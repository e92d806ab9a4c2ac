import pytest

from tests.support.scenarios import Scenario


@pytest.fixture
def create_duel():
    """Return a factory of started scenarios with Hero (Agility 2) and Thug, 30 feet apart by default."""

    def create_scenario(*items, board=None, distance=30, hero=None, thug=None, thug_armor=(), **house_rules):
        scenario = Scenario("d6", board, distance, **house_rules)
        scenario.add_hero(*items or ["9mm pistol"], **{"agility": 2} | (hero or {}))
        return scenario.add_combatant("Thug", "9mm pistol", *thug_armor, **thug or {}).start()

    return create_scenario
