"""A shot through HTTP, from the posted form to the rendered result, with the GM's socket open."""

from contextlib import ExitStack
from functools import partial

from tests.bench.harness import compare_cpu_time, compare_percentile, map_concurrently, time_server
from tests.bench.shot_client import create_large_table, prepare_shot, submit_shot
from tests.support.clients import wait_for_update

SHOT_COUNT = 20
CASES = [  # the rule system, a label, the arguments of `grow_campaign`, the length of the log, the p95 target
    ("d100", "10 combatants, no map", {"mapped": False}, 0, 25),
    ("d100", "10 combatants on a map", {}, 0, 25),
    ("d6", "10 combatants on a map", {}, 0, 25),
    ("d100", "10 on a map, 5,000 log entries", {}, 5000, 25),
    ("d100", "100 combatants, no map", {"combatants": 100, "mapped": False}, 0, None),
    ("d100", "100 combatants on a map", {"combatants": 100}, 0, None),
]


def run(session):
    with session.start_servers() as servers:
        for system, label, size, entry_count, target in CASES:
            tables = map_concurrently(partial(create_table, system, size, entry_count), servers)
            with ExitStack() as stack:
                subjects = [
                    (table, stack.enter_context(table.gm.open_socket(max_size=None))) for table in tables
                ]
                timings = session.collect_samples(
                    SHOT_COUNT, lambda subject, index: time_shot(*subject, index), subjects
                )
            yield compare_percentile(f"{system}, {label}", timings, 50)
            yield compare_percentile(f"{system}, {label}", timings, 95, target=target)
            yield compare_cpu_time(f"{system}, {label}", timings)


def create_table(system, size, entry_count, server):
    table = create_large_table(server, system, **size)
    if entry_count:
        server.seed("create_long_log", table.gm.encounter, table.hero, entry_count)
    return table


def time_shot(table, socket, index):
    gm, values = table.gm, prepare_shot(table)
    gm.send_command(gm.server.version.note_tag, text=f"Ready {index}").raise_for_status()
    wait_for_update(socket, f"Ready {index}")
    with time_server(gm.server) as timing:
        submit_shot(table, values)
    return timing
