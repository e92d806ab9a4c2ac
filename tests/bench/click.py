"""The GM's click on Fire in Chromium: its delay to a phone's DOM, and its cost to the server."""

from functools import partial

from tests.bench.browser import NOW, open_play_page
from tests.bench.harness import compare_cpu_time, compare_percentile, map_concurrently, time_server
from tests.bench.shot_client import create_devices, create_large_table, prepare_shot
from tests.support.chromium import launch_chromium

IDLE_MS = 700  # before a click, for the panel to refresh and the last shot's animation to end
FOLLOW_UP_MS = 200  # after the last page has the shot, for the requests that it causes

RECORD_CLICKS = f"addEventListener('click', () => window.clickedAt = {NOW}, true)"
RECORD_SHOTS = f"""() => {{
    const listEntries = () => [...document.querySelectorAll("#entries > article")];
    const knownIds = new Set(listEntries().map((entry) => entry.id));
    new MutationObserver(() => {{
        const now = {NOW};
        for (const entry of listEntries().filter(({{ id }}) => !knownIds.has(id))) {{
            knownIds.add(entry.id);
            if (entry.textContent.includes(" fires ")) window.resolveShot?.(now);
        }}
    }}).observe(document.body, {{ childList: true, subtree: true }});
}}"""
# A promise, because polling would compete with the page for the processor.
EXPECT_SHOT = """() => { window.shotArrival = new Promise((resolve, reject) => {
    window.resolveShot = resolve;
    setTimeout(reject, 30000, new Error("The shot was not in the log after 30 s."));
}) }"""


def measure_click_latency(session):
    timings = collect_clicks(session, 24, lambda table: [table.gm, table.seat_player()])
    name = "GM's click to a phone's DOM"
    yield compare_percentile(name, timings, 50, ratio_target=0.25)
    yield compare_percentile(name, timings, 95, ratio_target=0.25)
    yield compare_cpu_time(name, timings)


def measure_shot_cpu(session):
    """Real pages, so that the panel fetches are those that each version's scripts make."""
    timings = collect_clicks(session, 15, create_devices)
    yield compare_cpu_time("A shot with six open pages", timings, ratio_target=0.25)


def collect_clicks(session, count, list_devices):
    with session.start_servers() as servers, launch_chromium() as browser:
        subjects = []
        for table in map_concurrently(partial(create_large_table, entries=100), servers):
            pages = [open_play_page(browser, device) for device in list_devices(table)]
            pages[0].evaluate(RECORD_CLICKS)
            for page in pages[1:]:
                page.evaluate(RECORD_SHOTS)
            time_click(table, *pages)  # warms the caches
            subjects.append((table, *pages))
        return session.collect_samples(count, lambda subject, _: time_click(*subject), subjects)


def time_click(table, gm_page, *other_pages):
    prepare_shot(table)
    for page in other_pages:
        page.evaluate(EXPECT_SHOT)
    gm_page.wait_for_timeout(IDLE_MS)
    with time_server(table.gm.server) as timing:
        gm_page.get_by_role("button", name="Fire").click()
        arrived_at = max(page.evaluate("window.shotArrival") for page in other_pages)
        gm_page.wait_for_timeout(FOLLOW_UP_MS)
    timing.milliseconds = arrived_at - gm_page.evaluate("window.clickedAt")
    return timing
