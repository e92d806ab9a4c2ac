import pytest
from django.test import Client
from hypothesis import settings as hypothesis_settings

from tests.support.postgres import Postgres, find_bin_directory
from tests.support.scenarios import ScriptedDiceSource
from tests.support.server import Server

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

PASSWORD = "a long test password"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")


def pytest_itemcollected(item):
    if item.get_closest_marker("django_db") or "django_db_setup" in item.fixturenames:
        item.add_marker("database")
    if {"server", "browser", "postgres"} & set(item.fixturenames):
        item.add_marker("e2e")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def create_client(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def gm(django_user_model):
    return django_user_model.objects.create_user("gm", password=PASSWORD)


@pytest.fixture
def stranger(django_user_model):
    """Another GM, with no access to the campaign under test."""
    return django_user_model.objects.create_user("stranger", password=PASSWORD)


@pytest.fixture
def gm_client(gm):
    return create_client(gm)


@pytest.fixture
def stranger_client(stranger):
    return create_client(stranger)


@pytest.fixture(scope="session")
def server():
    """The real server, with a database of its own, shared by the tests of one worker. Do not stop it."""
    with Server() as server:
        yield server


@pytest.fixture
def postgres():
    """An empty PostgreSQL, for `Server(env={"DATABASE_URL": postgres.url})`."""
    if not find_bin_directory():
        pytest.skip("PostgreSQL is not installed.")
    with Postgres() as postgres:
        yield postgres


@pytest.fixture
def server_rolls(monkeypatch):
    """`server_rolls(hit=[5], damage=[3])` scripts the server's next dice."""
    return lambda **faces: monkeypatch.setattr(
        "combat.encounters.writer.server_dice", ScriptedDiceSource(**faces)
    )
