import pytest

from tests.support.scenarios import Scenario


@pytest.fixture
def create_duel():
    """Return a factory for a started scenario: Hero (BS 60, Strength 50) and Thug, 25 yards apart."""

    def create_scenario(*items, board=None, distance=None, hero_fields=None, thug_fields=None, **house_rules):
        scenario = Scenario("d100", board, distance, **house_rules)
        scenario.add_hero(*items or ["Dock carbine"], **{"bs": 60, "strength": 50} | (hero_fields or {}))
        return scenario.add_combatant("Thug", "Dock carbine", **{"bs": 60} | (thug_fields or {})).start()

    return create_scenario
