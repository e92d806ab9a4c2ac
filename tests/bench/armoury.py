"""Importing and searching a large armoury, through HTTP."""

import csv
import io
from contextlib import closing

from tests.bench.harness import Measurement, get_percentile, measure_milliseconds
from tests.bench.versions import BenchServer
from tests.conftest import PASSWORD
from tests.support.armoury_samples import build_weapon_csv, build_workbook

SEARCHES = [
    {"q": "mark 12"},
    {"q": "carbine rifle"},
    {"q": "m"},
    {"q": "no such gun"},
    {"by-type": "Basic", "by-modes": "Full auto"},
    {"q": "mark", "sort": "-damage"},
]


def sign_up(server):
    client = server.create_client(follow_redirects=True)
    client.get("/accounts/signup/")
    client.post("/accounts/signup/", data={"username": "gm", "password1": PASSWORD, "password2": PASSWORD})
    return client


def create_armoury(client, name):
    return client.post("/armouries/new/", data={"name": name, "system": "d100"}).url.path


def upload_and_preview(client, armoury, content):
    response = client.post(f"{armoury}import/", files={"file": ("guns", content)})
    assert "Preview of guns" in response.text
    return response.url


def upload_and_import(client, armoury, content):
    """Upload and confirm, without requesting the preview page."""
    response = client.post(f"{armoury}import/", files={"file": ("guns", content)}, follow_redirects=False)
    assert "5,000 new" in client.post(response.headers["Location"]).text


def search_armoury(client, armoury, query):
    assert " found" in client.get(armoury, params=query, headers={"HX-Request": "true"}).text


def run(session):
    small, large = build_weapon_csv(500).encode(), build_weapon_csv(5000)
    workbook = build_workbook(csv.reader(io.StringIO(large)))
    with BenchServer() as server, closing(sign_up(server)) as client:
        armoury, other = create_armoury(client, "From CSV"), create_armoury(client, "From XLSX")
        previews = [
            measure_milliseconds(lambda: upload_and_preview(client, armoury, small)) for _ in range(9)
        ]
        yield Measurement("Upload and preview 500 rows, median of 9", get_percentile(previews, 50), "ms", 300)
        from_csv = measure_milliseconds(lambda: upload_and_import(client, armoury, large.encode()))
        yield Measurement("Upload and import 5,000 rows of CSV", from_csv, "ms", 3000)
        from_xlsx = measure_milliseconds(lambda: upload_and_import(client, other, workbook))
        yield Measurement("Upload and import 5,000 rows of XLSX", from_xlsx, "ms", 3000)
        searches = [
            measure_milliseconds(lambda query=query: search_armoury(client, armoury, query))
            for query in SEARCHES * session.scale_count(20)
        ]
        yield Measurement("Search among 5,000 weapons, p95", get_percentile(searches, 95), "ms", 30)
