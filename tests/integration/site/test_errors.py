import errno
import sqlite3
from contextlib import closing

import pytest
from django.core.handlers.exception import convert_exception_to_response
from django.db import OperationalError
from django.test import Client
from django.urls import path

from gunfight_site import urls

pytestmark = [pytest.mark.django_db, pytest.mark.urls(__name__)]


def raise_error(request):
    raise ValueError("a private detail")


def upload_to_full_disk(request):
    raise OSError(errno.ENOSPC, "No space left on device")


urlpatterns = [path("bug/", raise_error), path("upload/", upload_to_full_disk), *urls.urlpatterns]
handler400, handler403, handler404, handler500 = (getattr(urls, f"handler{n}") for n in (400, 403, 404, 500))


@pytest.mark.parametrize(
    ("method", "url", "headers", "status", "expected_text"),
    [
        ("GET", "/", {"Host": "elsewhere.example"}, 400, "GUNFIGHT_ALLOWED_HOSTS"),
        ("POST", "/accounts/signup/", {}, 403, "form has expired"),
        ("GET", "/nowhere/", {}, 404, "Nothing here"),
        ("GET", "/bug/", {}, 500, "Internal server error"),
        ("GET", "/upload/", {}, 507, "disk is full"),
    ],
)
@pytest.mark.parametrize(
    ("htmx_headers", "content_type"), [({}, "text/html"), ({"HX-Request": "true"}, "text/plain")]
)
def test_error_response_has_status_and_message(
    method, url, headers, status, expected_text, htmx_headers, content_type
):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    response = client.generic(method, url, headers=headers | htmx_headers)
    assert response.status_code == status
    assert response["Content-Type"].startswith(content_type)
    assert expected_text in response.text
    assert "a private detail" not in response.text


@pytest.mark.parametrize("url", ["/", "/nowhere/", "/bug/", "/admin/login/"])
def test_every_page_has_security_headers(url):
    response = Client(raise_request_exception=False).get(url)
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]
    assert response["Referrer-Policy"] == "same-origin"


def test_full_sqlite_database_returns_507(rf):
    def fill_database(request):
        try:
            with closing(sqlite3.connect(":memory:")) as database:
                database.executescript("PRAGMA max_page_count = 2; CREATE TABLE t AS SELECT zeroblob(100000)")
        except sqlite3.OperationalError as error:
            raise OperationalError from error  # As Django's backend does.

    assert convert_exception_to_response(fill_database)(rf.get("/")).status_code == 507
