from contextlib import ExitStack

import pytest
from django.db import connection

from combat.encounters.models import LogEntry
from combat.encounters.repository import load_state
from combat.services.demos import create_demo
from tests.support.clients import DemoTable, wait_for_update
from tests.support.load_generator import fire_concurrently, kill_server_under_load
from tests.support.server import MANAGE, Server

pytestmark = pytest.mark.e2e

POSTGRES_DISK_FULL_SQL = f"""
CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
CREATE TRIGGER no_space BEFORE INSERT ON {LogEntry._meta.db_table} EXECUTE FUNCTION no_space()
"""


def test_killed_server_keeps_every_acknowledged_command():
    recorder, errors = kill_server_under_load(kills=3)
    assert len(recorder.shots) >= 24
    assert errors == []


def test_concurrent_writers_lose_no_update():
    with Server() as server:
        recorder = fire_concurrently(server, writers=20, shots_per_writer=4)
        assert len(recorder.shots) == 80
        assert recorder.list_inconsistencies(server) == []


def test_low_open_file_limit_does_not_limit_sockets():
    limited_command = ["sh", "-c", 'ulimit -S -n 48 && exec "$@"', "sh", *MANAGE]
    with Server(command=limited_command) as server, ExitStack() as sockets:
        table = DemoTable.create(server)
        for player in [table.seat_player() for _ in range(3)] * 16:
            assert wait_for_update(sockets.enter_context(player.open_socket()))


@pytest.fixture
def disk(transactional_db):
    """Simulate a full disk: a page limit on SQLite, a trigger on PostgreSQL."""

    class Disk:
        def fill(self):
            self._run_script(sqlite="VACUUM; PRAGMA max_page_count = 1", postgresql=POSTGRES_DISK_FULL_SQL)

        def clear(self):
            self._run_script(
                sqlite="PRAGMA max_page_count = 1000000000",
                postgresql="DROP FUNCTION IF EXISTS no_space CASCADE",
            )

        def _run_script(self, **scripts):
            with connection.cursor() as cursor:
                (cursor.executescript if connection.vendor == "sqlite" else cursor.execute)(
                    scripts[connection.vendor]
                )

    yield Disk()
    Disk().clear()


def test_full_disk_rolls_back_command(gm, gm_client, disk):
    encounter = create_demo(gm, "d100")
    form_data = {"do": "fire", "actor": load_state(encounter).active_combatant.id, "key": "the form"}
    gm_client.raise_request_exception = False

    def read_stored_state():
        encounter.refresh_from_db()
        return load_state(encounter), encounter.version, encounter.entries.count()

    before = read_stored_state()
    disk.fill()
    response = gm_client.post(f"/table/gm/{encounter.pk}/act/", form_data, headers={"HX-Request": "true"})
    assert response.status_code == 507
    assert "disk is full" in response.text
    assert read_stored_state() == before

    disk.clear()
    assert gm_client.post(f"/table/gm/{encounter.pk}/act/", form_data).status_code == 200
    state, version, entry_count = read_stored_state()
    assert state != before[0]
    assert version == entry_count == before[1] + 1
