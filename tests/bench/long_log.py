"""Long logs: the summary, the CSV, and the import of a campaign file."""

from functools import partial
from io import BytesIO

from tests.bench.harness import compare_cpu_time, compare_percentile, map_concurrently, time_server
from tests.bench.isolation import download_export, post_form
from tests.support.clients import DemoTable

REPORT_ENTRY_COUNT, IMPORT_ENTRY_COUNT = 5000, 20_000


def create_long_encounter(server, entry_count):
    """Return the GM's device."""
    table = DemoTable.create(server)
    server.seed("create_long_log", table.gm.encounter, table.hero, entry_count)
    return table.gm


def measure_reports(session):
    def time_report(path, gm, index):
        # A new entry, so that a report that is cached by version is built again.
        gm.send_command(gm.server.version.note_tag, text=f"Note {index}").raise_for_status()
        with time_server(gm.server) as timing:
            gm.http.get(f"/table/gm/{gm.encounter}/{path}").raise_for_status()
        return timing

    with session.start_servers() as servers:
        devices = map_concurrently(partial(create_long_encounter, entry_count=REPORT_ENTRY_COUNT), servers)
        for label, path in (("Summary", "summary/"), ("CSV", "log.csv")):
            timings = session.collect_samples(7, partial(time_report, path), devices)
            name = f"{label} of {REPORT_ENTRY_COUNT:,} entries"
            yield compare_percentile(name, timings, 50, ratio_target=0.3)
            yield compare_cpu_time(name, timings)


def measure_import(session):
    """Each version imports its own export, so that neither pays for a format upgrade."""

    def export_long_campaign(server):
        gm, file = create_long_encounter(server, IMPORT_ENTRY_COUNT), BytesIO()
        download_export(gm, file)
        return gm, file.getvalue()

    def time_import(gm, content):
        with time_server(gm.server) as timing:
            files = {"file": ("large.gunfight", content)}
            post_form(gm.http, "/campaigns/import/", r"/campaigns/\d+/", files=files)
        return timing

    with session.start_servers() as servers:
        subjects = map_concurrently(export_long_campaign, servers)
        timings = session.collect_samples(1, lambda subject, _: time_import(*subject), subjects)
    name = f"Import of a {IMPORT_ENTRY_COUNT:,}-entry campaign"
    yield compare_percentile(name, timings, 50, ratio_target=0.3)
    yield compare_cpu_time(name, timings)
