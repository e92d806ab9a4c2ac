import pytest

from tests.support.full_campaign import create_full_campaign


@pytest.fixture(autouse=True)
def media_root(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return tmp_path


@pytest.fixture
def encounter(gm):
    return create_full_campaign(gm, "d100")
