"""A thousand fights of five against five through the simulator's page, alone and beside a live table."""

import time
from functools import partial

from tests.bench.harness import (
    Measurement,
    compare_cpu_time,
    compare_percentile,
    get_percentile,
    map_concurrently,
    measure_milliseconds,
    time_server,
)
from tests.bench.shot_client import create_large_table, prepare_shot, submit_shot
from tests.bench.versions import BenchServer
from tests.support.clients import DemoTable

FIGHT_COUNT = 1000
POLL_INTERVAL_SECONDS = 0.05


def run(session):
    with session.start_servers() as servers:
        for system in ("d100", "d6"):
            for has_map, label in ((False, "no map"), (True, "the demo's map")):
                tables = map_concurrently(partial(create_balanced_table, system, has_map), servers)
                timings = session.collect_samples(1, time_simulation, tables)
                name = f"{system}, {FIGHT_COUNT:,} fights, {label}"
                yield compare_percentile(name, timings, 50, ratio_target=0.4)
                yield compare_cpu_time(name, timings)


def measure_isolation(session):
    with BenchServer() as server:
        live_table, samples = create_large_table(server), []

        def fire():
            samples.append(measure_milliseconds(partial(submit_shot, live_table, prepare_shot(live_table))))

        run_simulation(create_balanced_table("d100", True, server), 1, fire)
        name = f"{len(samples)} shots at a live table during a simulation, p95"
        yield Measurement(name, get_percentile(samples, 95), "ms", 100)
        gm = DemoTable.create(server).gm
        gm.http.post(f"/encounters/{gm.encounter}/simulate/", data={"runs": 10_000, "seed": 1})
        time.sleep(3)
        yield Measurement("Stop on Ctrl-C during a simulation", measure_milliseconds(server.stop), "ms", 2000)


def create_balanced_table(system, has_map, server):
    table = DemoTable.create(server, system)
    server.seed("balance_demo", table.gm.encounter, mapped=has_map)
    return table


def time_simulation(table, index):
    with time_server(table.gm.server) as timing:
        run_simulation(table, index + 1, partial(time.sleep, POLL_INTERVAL_SECONDS))
    return timing


def run_simulation(table, seed, on_poll):
    """Submit the form, and poll until the report is shown."""
    http, url = table.gm.http, f"/encounters/{table.gm.encounter}/simulate/"
    page = http.post(url, data={"runs": FIGHT_COUNT, "seed": seed})
    while "<progress" in page.text:
        on_poll()
        page = http.get(f"{url}progress/")
    assert "Simulation results" in page.text, page.text
