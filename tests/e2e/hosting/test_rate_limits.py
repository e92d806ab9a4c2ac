"""Rate limits on PostgreSQL, counted by several processes."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from django_ratelimit.core import _get_window

from tests.support.server import Server

INCREMENT_SCRIPT = """
from concurrent.futures import ThreadPoolExecutor
from django.core.cache import caches

def increment_counter(index):
    cache = caches["rate_limits"]
    return 1 if cache.add("counter", 1) else cache.incr("counter")

with ThreadPoolExecutor(20) as executor:
    print(*executor.map(increment_counter, range(100)))
"""


def test_concurrent_increments_in_two_processes_are_all_counted(postgres):
    with Server(env={"DATABASE_URL": postgres.url}) as server, ThreadPoolExecutor(2) as executor:
        outputs = executor.map(server.run_python, [INCREMENT_SCRIPT] * 2)
        assert sorted(int(count) for output in outputs for count in output.split()) == list(range(1, 201))


def choose_client_address():
    """Return an address whose hourly window will not end during the test. Each has its own offset."""
    return max((f"127.0.0.{index}" for index in range(2, 50)), key=lambda address: _get_window(address, 3600))


def test_workers_allow_exactly_the_limit(postgres):
    with (
        Server("--workers", "2", env={"DATABASE_URL": postgres.url}) as server,
        server.create_client(headers={"X-Forwarded-For": choose_client_address()}) as client,
        ThreadPoolExecutor(20) as executor,
    ):
        # 200 an hour. Without a CSRF token the view does not run, but the request is counted.
        responses = executor.map(client.post, ["/accounts/signup/"] * 220)
        assert Counter(response.status_code for response in responses) == {403: 200, 429: 20}
