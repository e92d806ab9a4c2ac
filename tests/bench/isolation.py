"""The longest that one table's action takes while another user does something large, and upload memory."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile

from PIL import Image

from tests.bench.armoury import create_armoury, sign_up, upload_and_import
from tests.bench.harness import Measurement
from tests.bench.processes import get_resident_megabytes
from tests.bench.shot_client import HTMX, create_large_table, prepare_shot
from tests.bench.versions import BenchServer
from tests.support.armoury_samples import build_weapon_csv
from tests.support.clients import DemoTable

TARGET_MS = 250
ENTRY_COUNT, IMAGE_COUNT, COMBATANT_COUNT, WALL_COUNT, UPLOAD_COUNT = 20_000, 49, 40, 1999, 3
PROBE_INTERVAL_SECONDS = 0.02


def measure_play_operations(session):
    yield from measure_operations(iter_play_operations)


def measure_campaign_operations(session):
    yield from measure_operations(iter_campaign_operations)


def measure_operations(iter_operations):
    """`iter_operations` sets up each operation, then yields its name and a function that runs it."""
    with BenchServer() as server, ThreadPoolExecutor(1) as executor:
        table = create_large_table(server)
        for name, operation in iter_operations(server):
            started_at = time.monotonic()
            future = executor.submit(operation)
            latency = measure_maximum_latency(table, future)
            future.result()
            label = f"Slowest action during {name} ({time.monotonic() - started_at:.1f} s)"
            yield Measurement(label, latency, "ms", TARGET_MS)


def measure_maximum_latency(table, future):
    """Reload and fire until `future` is done. Return the slowest response's time in milliseconds."""
    http, responses = table.gm.http, []
    http.event_hooks["response"] = [responses.append]
    while not (responses and future.done()):
        http.post(f"/table/gm/{table.gm.encounter}/act/", data=prepare_shot(table), headers=HTMX)
        time.sleep(PROBE_INTERVAL_SECONDS)
    return max(response.raise_for_status().elapsed.total_seconds() for response in responses) * 1000


def iter_play_operations(server):
    yield "nothing else", partial(time.sleep, 2)
    yield (
        "the creation of 6 demos",
        lambda: [DemoTable.create(server, system) for system in ("d100", "d6") * 3],
    )
    yield from iter_map_operations(server)
    with closing(sign_up(server)) as client:
        armoury, rows = create_armoury(client, "Large"), build_weapon_csv(5000).encode()
        yield "a 5,000-row armoury import", partial(upload_and_import, client, armoury, rows)
        yield "a 5,000-item armoury copy", partial(post_form, client, f"{armoury}copy/", r"/armouries/\d+/")


def iter_map_operations(server):
    table = DemoTable.create(server)
    gm = table.gm
    map_id = server.seed("create_large_battle", gm.encounter, table.hero, COMBATANT_COUNT, WALL_COUNT)
    yield "Play enemies on a large map", lambda: gm.send_command("play_enemies").raise_for_status()
    choose_url, table_url = f"/encounters/{gm.encounter}/map/", rf".*/{gm.encounter}/"
    yield "assigning a large map", partial(post_form, gm.http, choose_url, table_url, data={"map": map_id})
    stroke = {"tool": "door", "points": "0,0 0,1"}
    editor_url = f"/campaigns/{gm.campaign}/maps/{map_id}/"
    yield "drawing on a large map", lambda: gm.http.post(editor_url, data=stroke).raise_for_status()


def iter_campaign_operations(server):
    table = DemoTable.create(server)
    server.seed("create_long_log", table.gm.encounter, table.hero, ENTRY_COUNT)
    with TemporaryFile() as file, closing(sign_up(server)) as client:
        yield f"a {ENTRY_COUNT:,}-entry export", partial(download_export, table.gm, file)
        upload = partial(post_form, client, "/campaigns/import/", r"/campaigns/\d+/")
        yield f"a {ENTRY_COUNT:,}-entry import", partial(upload, files={"file": ("large.gunfight", file)})
    gm = DemoTable.create(server).gm
    server.seed("create_image_maps", gm.encounter, IMAGE_COUNT)
    with TemporaryFile() as file:
        yield f"an export of {IMAGE_COUNT} images", partial(download_export, gm, file)
    yield "a backup", partial(server.run_command, "backup")
    campaigns = "from combat.campaigns.models import Campaign; rows = Campaign.objects"
    expired = f"{campaigns}.filter(pk__in={[table.gm.campaign, gm.campaign]})"
    server.run_python(f"{expired}; rows.update(deleted_at='2000-01-01T00:00Z')")
    yield "the trash's purge", partial(server.run_command, "empty_trash")
    assert server.run_python(f"{expired}; print(rows.count())") == "0"


def measure_upload_memory(session):
    with BenchServer() as server:
        yield from measure_concurrent_uploads(server)


def measure_concurrent_uploads(server):
    """Resident memory of the server and its subprocesses."""
    gm, file = DemoTable.create(server).gm, BytesIO()
    Image.linear_gradient("L").resize((8160, 6120)).convert("RGB").save(file, "WEBP", method=0)
    url = f"/campaigns/{gm.campaign}/maps/"
    form = {"data": {"name": "Large", "width": 48, "height": 36}, "files": {"picture": file.getvalue()}}
    before = peak = get_resident_megabytes(server.process.pid)
    with ThreadPoolExecutor(UPLOAD_COUNT) as executor:
        clients = [gm.open_tab().http for _ in range(UPLOAD_COUNT)]
        futures = [executor.submit(post_form, client, url, rf"{url}\d+/", **form) for client in clients]
        while not all(future.done() for future in futures):
            peak = max(peak, get_resident_megabytes(server.process.pid))
            time.sleep(0.01)
    for future in futures:
        future.result()
    name = f"{UPLOAD_COUNT} 50-megapixel uploads at once"
    yield Measurement(f"{name}: peak memory", peak, "MB", 1100)
    yield Measurement(
        f"{name}: memory retained", get_resident_megabytes(server.process.pid) - before, "MB", 50
    )


def post_form(client, url, expected_path, **options):
    response = client.post(url, **options).raise_for_status()
    assert response.history, f"{url} did not redirect"
    assert re.fullmatch(expected_path, response.url.path), f"{url} redirected to {response.url.path}"


def download_export(gm, file):
    with gm.http.stream("GET", f"/campaigns/{gm.campaign}/export/") as response:
        assert "attachment" in response.raise_for_status().headers["Content-Disposition"]
        file.writelines(response.iter_bytes())
    file.seek(0)
