"""Duel (D20): a minimal rule system, which verifies that shared code does not depend on D100 or D6."""

import pytest

from armoury import statlines as registry
from combat.rules.registry import SYSTEMS
from tests.support.third_system import rules, statlines


@pytest.fixture
def third_system(monkeypatch):
    monkeypatch.setitem(registry.SYSTEMS, statlines.SYSTEM.key, statlines.SYSTEM)
    monkeypatch.setitem(SYSTEMS, rules.SYSTEM.key, rules.SYSTEM)
    return rules.SYSTEM
