"""Two servers on one PostgreSQL database, so that a test chooses the process that each client uses."""

import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import psycopg
import pytest
from websockets import ConnectionClosed

from combat.encounters.models import LogEntry
from tests.support.campaign_files import decode_records, read_members
from tests.support.clients import TIMEOUT_SECONDS, DemoTable, find_in_response, wait_for_update
from tests.support.load_generator import CommandRecorder, create_endless_tables, fire_concurrently
from tests.support.postgres import Postgres, find_bin_directory
from tests.support.server import Server

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def database():
    if not find_bin_directory():
        pytest.skip("PostgreSQL is not installed.")
    with Postgres() as database:
        yield database


@pytest.fixture(scope="module")
def servers(database):
    env = {"DATABASE_URL": database.url, "GUNFIGHT_SECRET_KEY": "the same on every machine" * 3}
    with Server("--workers", "2", env=env) as first, Server(env=env) as second:
        yield first, second


def test_updates_reach_sockets_on_another_server(servers):
    table = DemoTable.create(servers[0])
    player = table.seat_player(table.hero, servers[1])
    with table.gm.open_socket() as gm_socket, player.open_socket() as player_socket:
        wait_for_update(gm_socket), wait_for_update(player_socket)
        table.gm.send_command("add_note", text="The lights go out").raise_for_status()
        wait_for_update(player_socket, "The lights go out")
        player.send_command("end_turn", table.hero).raise_for_status()
        wait_for_update(gm_socket, "ends the turn")

        invitation = table.gm.http.get(f"/campaigns/{table.gm.campaign}/invite/")
        assert "Connected" in invitation.text
        table.gm.http.post(find_in_response(r'action="([^"]+/free/)"', invitation)).raise_for_status()
        with pytest.raises(ConnectionClosed):
            wait_for_update(player_socket, "anything more")


def test_live_updates_resume_after_database_restart(servers, database):
    table = DemoTable.create(servers[0])
    with table.seat_player(server=servers[1]).open_socket() as socket:
        wait_for_update(socket)
        database.stop()
        try:
            response = table.gm.send_command("add_note", text="Into the void")
        finally:
            database.start()
        assert (response.status_code, "database is unavailable" in response.text) == (503, True)
        # The first may be sent before the player's worker listens again; the second is sent after.
        for text in ("Back again", "And still here"):
            table.gm.send_command("add_note", text=text).raise_for_status()
            assert "Into the void" not in wait_for_update(socket, text)


def test_database_crash_rolls_back_command(servers, database):
    [table], recorder = create_endless_tables(servers[0], 1), CommandRecorder()
    assert recorder.fire(table.gm, table.hero)
    table.gm.send_command("restore", table.hero).raise_for_status()
    blocker = psycopg.connect(database.url)
    before = read_stored_sheets(database)
    # The shot changes the sheets and the encounter, then waits here to write its entry.
    blocker.execute(f"LOCK {LogEntry._meta.db_table} IN SHARE MODE")
    with ThreadPoolExecutor(1) as executor:
        shot = executor.submit(table.gm.send_command, "fire", table.hero, "cut off")
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not blocker.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        database.crash()
        blocker.close()
        database.start()
    assert shot.result().status_code == 503
    assert read_stored_sheets(database) == before

    assert recorder.fire(table.gm, table.hero, "cut off")
    assert read_stored_sheets(database) != before
    assert recorder.list_inconsistencies(servers[0]) == []


def test_twenty_writers_across_workers_lose_no_update(servers):
    recorder = fire_concurrently(servers[0], writers=20, shots_per_writer=4)
    assert len(recorder.shots) == 80
    assert recorder.list_inconsistencies(servers[0]) == []


def test_postgresql_export_imports_into_sqlite(servers, server):
    def export_campaign(gm):
        return gm.http.get(f"/campaigns/{gm.campaign}/export/").content

    def decode_campaign_file(file):
        members = read_members(BytesIO(file))
        return {name: decode_records(members, name) for name in members if name.endswith(".jsonl")}

    table, sqlite_gm = DemoTable.create(servers[0]), DemoTable.create(server).gm
    assert CommandRecorder().fire(table.gm, table.hero)
    file = export_campaign(table.gm)
    imported = sqlite_gm.http.post("/campaigns/import/", files={"file": file})
    sqlite_gm.campaign = find_in_response(r"/campaigns/(\d+)/settings/", imported)
    assert decode_campaign_file(export_campaign(sqlite_gm)) == decode_campaign_file(file)


def read_stored_sheets(database):
    with psycopg.connect(database.url) as reader:
        return reader.execute("SELECT sheet_data FROM characters_character ORDER BY id").fetchall()


def test_concurrent_duplicates_on_two_servers_are_applied_once(servers):
    gm = DemoTable.create(servers[0]).gm
    form_data = {"name": "Dust", "system_key": "d6", "csrfmiddlewaretoken": gm.http.cookies["csrftoken"]}
    tabs = [gm.open_tab(server) for server in servers * 3]
    with ThreadPoolExecutor(len(tabs)) as pool:
        paths = set(pool.map(lambda tab: tab.http.post("/campaigns/", data=form_data).url.path, tabs))
    assert len(paths) == 1
    assert gm.http.get("/campaigns/").text.count("Dust") == 1
