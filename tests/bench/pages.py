"""Every page and partial that people read, at the typical size and at ten times it."""

from tests.bench.harness import Measurement, get_percentile, measure_milliseconds
from tests.bench.shot_client import HTMX, create_large_table
from tests.bench.versions import BenchServer
from tests.support.clients import find_in_response

REQUEST_COUNT = 20
TYPICAL_SIZE = {"combatants": 10, "entries": 500, "weapons": 500, "encounters": 20}
TARGET_MS = 50
MODELS = "from armoury.models import Item; from combat.encounters.models import Encounter"


def measure_typical_size(session):
    yield from measure_pages(session, 1, TARGET_MS)


def measure_large_size(session):
    yield from measure_pages(session, 10, None)


def measure_pages(session, size_factor, target):
    size = {name: count * size_factor for name, count in TYPICAL_SIZE.items()}
    entry_count = size.pop("entries")
    with BenchServer() as server:
        table = create_large_table(server, **size)
        server.seed("create_long_log", table.gm.encounter, table.hero, entry_count)
        for name, device, url, headers in iter_pages(table):
            milliseconds = measure_page(device, url, headers, session.scale_count(REQUEST_COUNT))
            yield Measurement(f"{name}, p95", milliseconds, "ms", target)


def measure_page(device, url, headers, request_count):
    def fetch_page():
        device.http.get(url, headers=headers).raise_for_status()

    fetch_page()
    return get_percentile([measure_milliseconds(fetch_page) for _ in range(request_count)], 95)


def iter_pages(table):
    gm, phone, screen = table.gm, table.seat_player(table.hero), table.open_screen()
    campaign, encounter, table_url = (
        f"/campaigns/{gm.campaign}",
        f"/encounters/{gm.encounter}",
        f"/table/gm/{gm.encounter}",
    )
    sheet = f"{campaign}/characters/{table.hero}"
    prepared = gm.server.run_python(
        f"{MODELS}; print(Encounter.objects.filter(campaign={gm.campaign}).first().pk)"
    )
    armoury, item = gm.server.run_python(
        f"{MODELS}; print(*Item.objects.values_list('armoury', 'pk').latest('pk'))"
    ).split()
    for name, url in {
        "home": "/",
        "campaigns": "/campaigns/",
        "campaign": f"{campaign}/",
        "settings": f"{campaign}/settings/",
        "house rules": f"{campaign}/house-rules/",
        "rules reference": f"{campaign}/rules/",
        "characters": f"{campaign}/characters/",
        "sheet": f"{sheet}/",
        "sheet form": f"{sheet}/edit/",
        "inventory": f"{sheet}/kit/",
        "invitation": f"{campaign}/invite/",
        "maps": f"{campaign}/maps/",
        "map editor": find_in_response(rf'"({campaign}/maps/\d+/)"', gm.http.get(f"{campaign}/maps/")),
        "prepare": f"/encounters/{prepared}/prepare/",
        "add combatants": f"{encounter}/prepare/add/",
        "GM's table": f"{encounter}/",
        "simulator": f"{encounter}/simulate/",
        "summary": f"{table_url}/summary/",
        "log as CSV": f"{table_url}/log.csv",
        "armouries": "/armouries/",
        "armoury": f"/armouries/{armoury}/",
        "weapon": f"/armouries/{armoury}/items/{item}/",
    }.items():
        yield name, gm, url, {}
    yield "panel", gm, f"{table_url}/panel/", HTMX
    yield (
        "older log entries",
        gm,
        find_in_response(rf'"({table_url}/log/\w+/)"', gm.http.get(f"{encounter}/")),
        HTMX,
    )
    yield "phone", phone, f"/play/{gm.campaign}/", {}
    yield "phone's poll, whole", phone, f"/poll/player/{gm.campaign}/", {}
    yield "shared screen", screen, f"/watch/{gm.campaign}/", {}
