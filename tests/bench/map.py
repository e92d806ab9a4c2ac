"""Large maps: a move's delay to the other screens, and the bytes that one door stores and pushes."""

import sqlite3
import time
from contextlib import ExitStack, closing, suppress
from functools import partial

from tests.bench.browser import NOW, open_play_page
from tests.bench.harness import (
    compare_cpu_time,
    compare_percentile,
    compare_values,
    map_concurrently,
    time_server,
)
from tests.bench.shot_client import HTMX, create_large_table, grant_actions
from tests.support.chromium import launch_chromium
from tests.support.clients import TIMEOUT_SECONDS, wait_for_update

TOKEN_COUNT, WALL_COUNT, MOVE_COUNT = 100, 500, 20
DOOR_MAP_SHAPE_COUNT = 2000
LANE = 1  # the row along which the hero walks
QUIET_SECONDS = 0.5

EXPECT_MOVE = f"""([selector, position]) => {{ window.moveArrival = new Promise((resolve, reject) => {{
    new MutationObserver((_, observer) => {{
        if (document.querySelector(selector)?.dataset.place !== position) return;
        resolve({NOW});
        observer.disconnect();
    }}).observe(document.body, {{ attributes: true, childList: true, subtree: true }});
    setTimeout(reject, 30000, new Error(`The token was not at ${{position}} after 30 s.`));
}}) }}"""


def create_map_table(server, wall_count, **size):
    table = create_large_table(server, **size)
    server.seed("build_large_map", table.gm.encounter, table.hero, wall_count, LANE)
    return table


def measure_moves(session):
    """From the GM's request until a phone and the shared screen both have the token at its destination."""
    with session.start_servers() as servers, launch_chromium() as browser, ExitStack() as stack:
        create_table = partial(create_map_table, wall_count=WALL_COUNT, combatants=TOKEN_COUNT)
        subjects = []
        for table in map_concurrently(create_table, servers):
            devices = table.seat_player(table.hero), table.open_screen()
            subjects.append((table, [open_play_page(browser, device) for device in devices]))
            stack.enter_context(table.gm.open_socket(max_size=None, max_queue=None))
        timings = session.collect_samples(
            MOVE_COUNT, lambda subject, index: time_move(*subject, index), subjects
        )
    name = f"A move among {TOKEN_COUNT} tokens and {WALL_COUNT} walls"
    yield compare_percentile(name, timings, 50)
    yield compare_percentile(name, timings, 95, ratio_target=0.4)
    yield compare_cpu_time(name, timings)


def time_move(table, pages, index):
    server, column = table.gm.server, 70 - abs(70 - (index + 1) % 140)  # turns back before the map's edge
    position = f"{1 + 2 * column},{LANE}"
    grant_actions(table)
    for page in pages:
        page.evaluate(EXPECT_MOVE, [server.version.token_selector.format(table.hero), position])
    time.sleep(QUIET_SECONDS)
    with time_server(server) as timing:
        sent_at = time.time() * 1000
        table.gm.send_command("move", table.hero, path=position).raise_for_status()
        arrived_at = max(page.evaluate("window.moveArrival") for page in pages)
    timing.milliseconds = arrived_at - sent_at
    return timing


def measure_door(session):
    def create_table(server):
        table = create_map_table(server, DOOR_MAP_SHAPE_COUNT - 1)
        server.seed("add_door", table.gm.encounter)
        return table, [table.gm, table.seat_player(table.hero), table.open_screen()]

    with session.start_servers() as servers:
        subjects = map_concurrently(create_table, servers)
        samples = session.collect_samples(4, lambda subject, _: toggle_door(*subject), subjects)
    timings, stored_sizes, pushed_sizes = zip(
        *(zip(*results, strict=True) for results in samples), strict=True
    )
    name = f"A door on {DOOR_MAP_SHAPE_COUNT:,} shapes"
    yield compare_values(f"{name}, stored", map(max, stored_sizes), "kB", target=5)
    yield compare_values(f"{name}, pushed to one socket", map(max, pushed_sizes), "kB", target=5)
    yield compare_cpu_time(name, timings)


def toggle_door(table, devices):
    """Return the timing, the kB of new or changed column values, and the most kB that a socket received."""
    server, url = table.gm.server, f"/encounters/{table.gm.encounter}/map/door/"
    with ExitStack() as stack:
        sockets = [stack.enter_context(device.open_socket(max_size=None)) for device in devices]
        for socket in sockets:
            receive_update_size(socket)
        before = read_column_values(server)
        with time_server(server) as timing:
            table.gm.http.post(url, data={"shape": DOOR_MAP_SHAPE_COUNT - 1}, headers=HTMX).raise_for_status()
            pushed_size = max(map(receive_update_size, sockets))
        changed = read_column_values(server).items() - before.items()
    return timing, sum(len(value) for _, value in changed) / 1000, pushed_size / 1000


def receive_update_size(socket):
    """Return the uncompressed bytes of the next update and of the messages that closely follow it."""
    size, deadline = len(wait_for_update(socket).encode()), time.monotonic() + TIMEOUT_SECONDS
    with suppress(TimeoutError):
        while time.monotonic() < deadline:
            size += len(socket.recv(QUIET_SECONDS / 2, decode=False))
    return size


def read_column_values(server):
    """Return every value in the server's database as bytes, by table, row and column."""
    [path] = server.data_dir.glob("*.sqlite3")
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        tables = [name for [name] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            (table, row_id, index): value if isinstance(value, bytes) else str(value).encode()
            for table in tables
            for row_id, *values in database.execute(f'SELECT rowid, * FROM "{table}"')
            for index, value in enumerate(values)
        }
