"""A player's page with an empty cache, on a slow network and processor: its size, and time until usable."""

from dataclasses import dataclass
from functools import partial

from tests.bench.browser import create_page, get_page_path
from tests.bench.harness import (
    Timing,
    compare_cpu_time,
    compare_percentile,
    compare_values,
    map_concurrently,
    time_server,
)
from tests.bench.shot_client import create_large_table
from tests.support.chromium import launch_chromium

SLOW_NETWORK = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1.6e6 / 8,
    "uploadThroughput": 750e3 / 8,
}
LOAD_COUNT = 5

# Deferred scripts have run by then, so the Fire button is painted and has its handlers.
USABLE_AT = """Math.max(performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd,
    performance.getEntriesByName("first-contentful-paint")[0].startTime)"""


@dataclass
class PageLoad(Timing):
    kilobytes: float = 0  # including headers and WebSocket frames
    request_count: int = 0


def run(session):
    with session.start_servers() as servers, launch_chromium() as browser:
        tables = map_concurrently(partial(create_large_table, entries=500), servers)
        phones = [table.seat_player(table.hero) for table in tables]
        loads = session.collect_samples(LOAD_COUNT, lambda phone, _: measure_load(browser, phone), phones)
    yield compare_percentile("Phone page usable on the slow profile", loads, 50, ratio_target=0.6)
    yield compare_cpu_time("Phone page", loads)
    sizes = [max(load.kilobytes for load in samples) for samples in loads]
    yield compare_values("Phone page with a map, transferred", sizes, "kB", target=50)
    request_counts = [max(load.request_count for load in samples) for samples in loads]
    yield compare_values("Phone page, requests", request_counts, "")


def measure_load(browser, phone):
    page, response_sizes, frame_sizes = create_page(browser, phone), [], []
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    devtools.on("Network.loadingFinished", lambda event: response_sizes.append(event["encodedDataLength"]))
    devtools.on(
        "Network.webSocketFrameReceived",
        lambda event: frame_sizes.append(len(event["response"]["payloadData"])),
    )
    with time_server(phone.server) as timing:
        page.goto(get_page_path(phone), wait_until="networkidle")
    assert page.get_by_role("button", name="Fire").is_enabled()
    usable_at = page.evaluate(USABLE_AT)
    page.context.close()
    return PageLoad(
        usable_at, timing.cpu_milliseconds, sum(response_sizes + frame_sizes) / 1000, len(response_sizes)
    )
