import pytest

from combat.rules.registry import SYSTEMS
from tests.support.third_system import third_system  # noqa: F401 (a fixture)


@pytest.fixture(params=[*SYSTEMS, "third"])
def system(request):
    """Each registered rule system, and the test-only D20 system."""
    return SYSTEMS.get(request.param) or request.getfixturevalue("third_system")
