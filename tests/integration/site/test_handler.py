"""`ThreadPoolHandler` with views and disk states that the product's own URLs cannot produce."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from django.contrib.auth import get_user_model
from django.db import connections, transaction
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path

from gunfight_site import urls
from gunfight_site.transport.handler import ThreadPoolHandler

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.urls(__name__)]

REPEAT_COUNT = 100_000


def stream_usernames(request):
    view_thread = threading.current_thread()

    def generate_chunks():
        with transaction.atomic():
            for user in get_user_model().objects.order_by("username").iterator(chunk_size=1):
                assert threading.current_thread() is view_thread
                yield user.username * REPEAT_COUNT
        if "fail" in request.GET:
            raise ValueError("The generator failed after its last chunk.")

    response = StreamingHttpResponse(generate_chunks(), status=201, content_type="text/csv")
    response.set_cookie("first", "1")
    response.set_cookie("second", "2")
    return response


urlpatterns = [
    path("stream/", stream_usernames),
    path("echo/", lambda request: HttpResponse(request.body)),
    *urls.urlpatterns,
]
handler500 = urls.handler500


def send_request(method, url, **options):
    async def run_request():
        handler = ThreadPoolHandler(thread_count=1)
        async with httpx.AsyncClient(transport=httpx.ASGITransport(handler)) as client:
            try:
                return await client.request(method, f"http://localhost{url}", **options)
            finally:
                await handler._run_in_thread(connections.close_all)

    # In another thread, because Playwright may be running an event loop in this one.
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(asyncio.run, run_request()).result()


def test_streaming_response_reads_the_database_in_the_view_thread(gm, stranger):
    response = send_request("GET", "/stream/")
    assert response.status_code == 201
    assert response.headers["Content-Type"] == "text/csv"
    assert dict(response.cookies) == {"first": "1", "second": "2"}
    assert response.text == "gm" * REPEAT_COUNT + "stranger" * REPEAT_COUNT


def test_failed_streaming_response_is_an_error_page(gm):
    response = send_request("GET", "/stream/?fail")
    assert response.status_code == 500
    assert "Internal server error" in response.text


def test_upload_cannot_use_the_reserved_disk_space(monkeypatch):
    monkeypatch.setattr("gunfight_site.transport.spool.RESERVED_DISK_BYTES", 2**60)
    response = send_request("POST", "/echo/", content=bytes(500_000))
    assert response.status_code == 507
    assert "disk is full" in response.text
    assert send_request("GET", "/echo/", content=b"small body").text == "small body"


@pytest.mark.skipif(sys.platform != "linux", reason="Writes to /dev/full.")
def test_disk_that_fills_during_an_upload_gives_507(monkeypatch):
    monkeypatch.setattr("gunfight_site.transport.handler.create_spool", lambda: Path("/dev/full").open("r+b"))  # noqa: SIM115
    response = send_request("POST", "/echo/", content=bytes(500_000))
    assert response.status_code == 507
    assert "disk is full" in response.text
