import pytest

from tests.support.encounters import StoredEncounter


@pytest.fixture
def d100(gm):
    """In turn order: Mara (carbine, BS 62), Idris, the Gang boss and a Thug, 25 yards apart."""
    return StoredEncounter(gm, "d100", ["Mara Voss", "Idris Kane", "Gang boss", "Thug"])


@pytest.fixture
def d6(gm):
    """In turn order: Sister Oyelle (submachine gun, 3 dice), a Thug and the Gunner, 60 feet apart."""
    return StoredEncounter(gm, "d6", ["Sister Oyelle", "Thug", "Gunner"])
