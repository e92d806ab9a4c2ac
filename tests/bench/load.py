"""Load on loopback: many tables, each with a GM, four phones and a shared screen."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from functools import partial
from itertools import cycle, islice

from websockets.asyncio.client import connect

from gunfight_site.server import raise_open_file_limit
from tests.bench.harness import (
    Measurement,
    compare_values,
    get_interleaved_order,
    get_percentile,
    map_concurrently,
    time_server,
)
from tests.bench.processes import get_resident_megabytes
from tests.bench.shot_client import create_devices
from tests.bench.versions import BenchServer
from tests.support.clients import TIMEOUT_SECONDS, DemoTable
from tests.support.load_generator import CommandRecorder, fire_concurrently
from tests.support.postgres import Postgres

SHOTS_PER_SECOND, FIXED_RATE_SECONDS = 20, 15
ROUND_COUNT, ROUND_SECONDS, CONCURRENT_WRITERS = 4, 2, 4
SINGLE_TABLE_SHOT_COUNT = 30


def measure_throughput(session):
    async def run_rounds(load_tests):
        for index in range(session.scale_count(ROUND_COUNT)):
            for position in get_interleaved_order(len(load_tests), index):
                await load_tests[position].fire_at_maximum_rate(ROUND_SECONDS)

    with session.start_servers() as servers:
        load_tests = run_load_tests(servers, session.table_count, run_rounds)
        name = f"{session.table_count} tables"
        rates = [test.shot_count / test.seconds for test in load_tests]
        yield compare_values(
            f"{name}, every socket updated", rates, "shots/s", ratio_target=4, is_minimum=True
        )
        cpu_times = [test.cpu_milliseconds / test.shot_count for test in load_tests]
        yield compare_values(f"{name}, server CPU per shot", cpu_times, "ms")
        yield compare_values(
            f"{name}, memory", [test.megabytes for test in load_tests], "MB", ratio_target=0.7
        )
        yield load_tests[0].measure_inconsistencies()


def measure_single_table_memory(session):
    async def fire_shots(load_tests):
        for test in load_tests:
            while len(test.recorder.shots) < SINGLE_TABLE_SHOT_COUNT:
                await test.tables[0].fire(test.recorder)

    with session.start_servers() as servers:
        sizes = [test.megabytes for test in run_load_tests(servers, 1, fire_shots)]
    yield compare_values(
        f"One table after {SINGLE_TABLE_SHOT_COUNT} shots, memory", sizes, "MB", ratio_target=0.7
    )


def measure_sqlite_load(session):
    with BenchServer() as server:
        yield from measure_fixed_rate(session, server, target=100)


def measure_postgres_load(session):
    with Postgres() as postgres, BenchServer("--workers", "2", env={"DATABASE_URL": postgres.url}) as server:
        yield from measure_fixed_rate(session, server, target=None)


def measure_fixed_rate(session, server, target):
    async def fire_shots(load_tests):
        await load_tests[0].fire_at_fixed_rate(session.scale_count(FIXED_RATE_SECONDS))
        await load_tests[0].fire_at_maximum_rate(session.scale_count(ROUND_COUNT) * ROUND_SECONDS)

    recorder = fire_concurrently(server, writers=20, shots_per_writer=session.scale_count(10))
    error_count = len(recorder.list_inconsistencies(server))
    yield Measurement("20 writers at one table, errors or lost updates", error_count, "", 0)
    [test] = run_load_tests([server], session.table_count, fire_shots)
    for label, samples in (("answered", test.response_times), ("on all six sockets", test.delivery_times)):
        name = f"{session.table_count} tables, {SHOTS_PER_SECOND} shots/s, {label}"
        yield Measurement(f"{name}, p50", get_percentile(samples, 50), "ms")
        yield Measurement(f"{name}, p95", get_percentile(samples, 95), "ms", target)
    yield Measurement("Maximum rate, every socket updated", test.shot_count / test.seconds, "shots/s")
    yield Measurement("Server CPU per shot", test.cpu_milliseconds / test.shot_count, "ms")
    yield Measurement("Memory of the server's processes", test.megabytes, "MB")
    yield test.measure_inconsistencies()


def run_load_tests(servers, table_count, generate_load):
    """Await `generate_load(load_tests)` with every socket open, and return the `LoadTest` of each server."""
    raise_open_file_limit()
    load_tests = map_concurrently(partial(LoadTest, table_count=table_count), servers)

    async def run_with_sockets():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
        async with AsyncExitStack() as stack:
            await asyncio.gather(*(test.open_sockets(stack) for test in load_tests))
            await generate_load(load_tests)
            for test in load_tests:
                test.megabytes = get_resident_megabytes(test.server.process.pid)

    asyncio.run(run_with_sockets())
    return load_tests


class LoadTest:
    def __init__(self, server, table_count):
        self.server, self.recorder = server, CommandRecorder()
        self.tables = [TableSockets(DemoTable.create(server)) for _ in range(table_count)]
        server.seed("maximize_health", [sockets.table.gm.campaign for sockets in self.tables])
        self.table_cycle = cycle(self.tables)
        self.response_times, self.delivery_times = [], []  # at the fixed rate
        self.shot_count = self.seconds = self.cpu_milliseconds = 0  # at the maximum rate
        self.megabytes = None

    async def open_sockets(self, stack):
        for table in self.tables:
            await table.open_sockets(stack)

    async def fire_at_fixed_rate(self, seconds):
        """Schedule shots at fixed times and measure from those, so that queueing counts."""

        async def fire(table, due_at):
            await asyncio.sleep(due_at - time.perf_counter())
            if answered_at := await table.fire(self.recorder):
                self.response_times.append((answered_at - due_at) * 1000)
                self.delivery_times.append((time.perf_counter() - due_at) * 1000)

        start, tables = time.perf_counter() + 0.5, islice(self.table_cycle, seconds * SHOTS_PER_SECOND)
        await asyncio.gather(
            *(fire(table, start + index / SHOTS_PER_SECOND) for index, table in enumerate(tables))
        )

    async def fire_at_maximum_rate(self, seconds):
        """Resupplies take their time, but do not count as shots."""
        deadline = time.perf_counter() + seconds

        async def fire_until_deadline():
            while time.perf_counter() < deadline:
                if await next(self.table_cycle).fire(self.recorder):
                    self.shot_count += 1

        with time_server(self.server) as timing:
            await asyncio.gather(*(fire_until_deadline() for _ in range(CONCURRENT_WRITERS)))
        self.seconds += timing.milliseconds / 1000
        self.cpu_milliseconds += timing.cpu_milliseconds

    def measure_inconsistencies(self):
        """For the working tree only, whose helpers read the database."""
        error_count = len(self.recorder.list_inconsistencies(self.server))
        return Measurement("Errors and lost updates under load", error_count, "", 0)


class TableSockets:
    """One table's six sockets."""

    def __init__(self, table):
        self.table, self.sockets, self.lock = table, [], asyncio.Lock()
        self.devices = create_devices(table)
        for device in self.devices[1:]:
            device.http.close()

    async def open_sockets(self, stack):
        # Heartbeats are read only with the next shot, so the queue is unbounded. Browsers send no pings.
        for device in self.devices:
            connection = connect(**device.socket_options, max_queue=None, ping_interval=None)
            self.sockets.append(await stack.enter_async_context(connection))
        await self._wait_for_entries()

    async def fire(self, recorder):
        """Wait until every socket has the update. Return the response time, or None after a resupply."""
        async with self.lock:
            has_fired = await asyncio.to_thread(recorder.fire, self.table.gm, self.table.hero)
            answered_at = time.perf_counter()
            await self._wait_for_entries()
        return answered_at if has_fired else None

    async def _wait_for_entries(self):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            for socket in self.sockets:
                while '"entries"' not in await socket.recv():
                    pass
