"""Send concurrent commands to a real server, and verify that every acknowledged one is stored."""

import json
import random
import secrets
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

import httpx

from tests.support.clients import TIMEOUT_SECONDS, DemoTable
from tests.support.server import Server

NO_RATE_LIMITS_ENV = {"GUNFIGHT_RATE_LIMITS": "0"}


def create_endless_tables(server, count):
    """Create `count` demos with target_shot_count actions and enemy health that the first turn never ends."""
    tables = [DemoTable.create(server) for _ in range(count)]
    campaigns = [table.gm.campaign for table in tables]
    server.run_python(
        f"from tests.support.database_checks import maximize_health; maximize_health({campaigns})"
    )
    return tables


@dataclass
class CommandRecorder:
    answered: list[str] = field(default_factory=list)  # the idempotency keys of acknowledged commands
    shots: list[str] = field(default_factory=list)  # the subset that are `fire` commands
    failures: list[int] = field(default_factory=list)  # status_code codes other than 200 and 422

    def send(self, device, do, actor, key, **fields):
        status_code = device.send_command(do, actor, key, **fields).status_code
        if status_code == 200:
            self.answered.append(key)
        elif status_code != 422:
            self.failures.append(status_code)
        return status_code == 200

    def fire(self, gm, hero, key=None):
        """Fire one shot. If it is rejected (weapon empty or jammed), send `restore` and return False."""
        key = key or secrets.token_hex(8)
        if self.send(gm, "fire", hero, key, mode="single"):
            self.shots.append(key)
            return True
        self.send(gm, "restore", hero, secrets.token_hex(8))
        return False

    def list_inconsistencies(self, server):
        """Return the inconsistencies between the server's database and its responses."""
        report = json.loads(
            server.run_python("from tests.support.database_checks import print_report; print_report()")
        )
        key_counts = Counter(report["keys"])
        count_errors = [
            f"{key} is key_counts {key_counts[key]} times" for key in self.answered if key_counts[key] != 1
        ]
        return [*report["errors"], *count_errors, *(f"HTTP {status_code}" for status_code in self.failures)]


def fire_concurrently(server, writers, shots_per_writer):
    """Fire one weapon from `writers` concurrent clients, and return the `CommandRecorder`."""
    [table], recorder, barrier = (
        create_endless_tables(server, 1),
        CommandRecorder(),
        threading.Barrier(writers),
    )

    def fire_shots(tab):
        barrier.wait(TIMEOUT_SECONDS)
        attempts = (recorder.fire(tab, table.hero) for _ in range(10 * shots_per_writer))
        assert len(list(islice(filter(None, attempts), shots_per_writer))) == shots_per_writer

    with ThreadPoolExecutor(writers) as executor:
        list(executor.map(fire_shots, [table.gm.open_tab() for _ in range(writers)]))
    return recorder


def kill_server_under_load(kills):
    """Kill a server `kills` times while four clients fire, retrying each request that got no response."""
    recorder, random_source = CommandRecorder(), random.Random(1)

    def fire_until_disconnected(table):
        with suppress(httpx.TransportError):
            while True:
                key = secrets.token_hex(8)
                recorder.fire(table.gm, table.hero, key)
        return key

    with Server(env=NO_RATE_LIMITS_ENV) as server, ThreadPoolExecutor(4) as executor:
        tables = create_endless_tables(server, 4)
        for _ in range(kills):
            target_shot_count, deadline = len(recorder.shots) + 8, time.monotonic() + TIMEOUT_SECONDS
            pending_keys = executor.map(fire_until_disconnected, tables)
            while len(recorder.shots) < target_shot_count and time.monotonic() < deadline:
                time.sleep(0.005)
            time.sleep(random_source.uniform(0, 0.1))
            server.kill()
            keys = list(pending_keys)
            server.start()
            for table, key in zip(tables, keys, strict=True):
                recorder.fire(table.gm, table.hero, key)
        return recorder, recorder.list_inconsistencies(server)
