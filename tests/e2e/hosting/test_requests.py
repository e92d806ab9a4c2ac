"""A request reaches its view whole or not at all, and within its size limit."""

import socket
from urllib.parse import urlencode

import httpx
import pytest

from gunfight_site.limits import MAX_BODY_BYTES, MAX_IMPORT_BODY_BYTES, MEGABYTE
from tests.e2e.hosting.map_images import build_map_fields, build_map_files, upload_map_image
from tests.support.clients import DemoTable, wait_for_update
from tests.support.raw_http import (
    FORM_CONTENT_TYPE,
    build_request_head,
    encode_chunk,
    open_connection,
    read_response,
    read_until_closed,
)

CHUNKED = {"Transfer-Encoding": "chunked"}


@pytest.fixture
def gm_device(server):
    return DemoTable.create(server).gm


def build_note_request(gm_device, text):
    """Return the path and body of a POST that adds a note, with `text` as its last field."""
    body = urlencode({"key": "0123456789abcdef", "do": "add_note", "actor": "", "text": text})
    return f"/table/gm/{gm_device.encounter}/act/", body.encode()


def get_table_html(gm_device):
    with gm_device.open_socket() as live_socket:
        return wait_for_update(live_socket)


@pytest.mark.parametrize("is_chunked", [False, True])
def test_truncated_post_changes_nothing(server, gm_device, is_chunked):
    path, body = build_note_request(gm_device, "The informant is the mayor")
    headers = CHUNKED if is_chunked else {"Content-Length": len(body)}
    with open_connection(server.port) as connection:
        connection.sendall(build_request_head("POST", path, gm_device.http.cookies, headers))
        connection.sendall(encode_chunk(body[:-5]) if is_chunked else body[:-5])
        gm_device.http.get("/health/")  # The server starts on the partial request before the disconnect.
        connection.shutdown(socket.SHUT_WR)
        assert read_until_closed(connection) == b""
    assert "The informant" not in get_table_html(gm_device)

    # A retry has the same idempotency key, which the truncated request must not have used.
    gm_device.http.post(path, content=body, headers={"Content-Type": FORM_CONTENT_TYPE})
    assert "The informant is the mayor" in get_table_html(gm_device)


def test_chunked_form_is_processed(gm_device):
    path, body = build_note_request(gm_device, "Sent in chunks")
    headers = {"Content-Type": FORM_CONTENT_TYPE, "HX-Request": "true"}
    response = gm_device.http.post(path, content=iter([body[:20], body[20:]]), headers=headers)
    assert response.request.headers["Transfer-Encoding"] == "chunked"
    assert response.status_code == 200
    assert "Sent in chunks" in get_table_html(gm_device)


def test_chunked_file_upload_is_processed(gm_device):
    path = f"/campaigns/{gm_device.campaign}/maps/"
    upload = httpx.Request("POST", path, data=build_map_fields("Chunked map"), files=build_map_files(800))
    response = gm_device.http.post(
        path, content=iter([upload.read()]), headers={"Content-Type": upload.headers["Content-Type"]}
    )
    assert response.history[0].request.headers["Transfer-Encoding"] == "chunked"
    assert "Chunked map" in response.text
    assert ".webp" in response.text


@pytest.mark.parametrize(
    ("path", "is_signed_in", "size", "expected_text"),
    [
        ("/accounts/login/", False, 2**30, "The limit is 200 MB"),
        ("/campaigns/", True, MAX_BODY_BYTES + 1, "The limit is 200 MB"),
        ("/campaigns/import/", True, MAX_IMPORT_BODY_BYTES + 1, "The limit is"),
        ("/campaigns/import/", False, 2**30, "Sign in to send more than 1 MB"),
        ("/accounts/login/", False, MEGABYTE + 1, "Sign in to send more than 1 MB"),
    ],
)
def test_oversized_body_is_rejected_unread(server, gm_device, path, is_signed_in, size, expected_text):
    cookies = gm_device.http.cookies if is_signed_in else {"sessionid": "expired-session-key"}
    with open_connection(server.port) as connection:
        connection.sendall(build_request_head("POST", path, cookies, {"Content-Length": size}))
        status_code, text = read_response(connection)
    assert status_code == 413
    assert expected_text in text


@pytest.mark.parametrize(("is_signed_in", "megabyte_count"), [(False, 2), (True, 201)])
def test_oversized_chunked_body_is_rejected_before_its_end(server, gm_device, is_signed_in, megabyte_count):
    cookies = gm_device.http.cookies if is_signed_in else None
    with open_connection(server.port) as connection:
        connection.sendall(build_request_head("POST", "/campaigns/", cookies, CHUNKED))
        for _ in range(megabyte_count):
            connection.sendall(encode_chunk(bytes(MEGABYTE)))
        assert read_response(connection)[0] == 413


def test_import_accepts_more_than_the_general_limit(server, gm_device):
    headers = {"Content-Length": 300 * MEGABYTE, "Expect": "100-continue"}
    with open_connection(server.port) as connection:
        connection.sendall(build_request_head("POST", "/campaigns/import/", gm_device.http.cookies, headers))
        assert connection.recv(100).startswith(b"HTTP/1.1 100 Continue")


def test_oversized_headers_are_rejected(server):
    with open_connection(server.port) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nX-Padding: " + b"x" * 2**16)
        assert b"headers exceed 65536 bytes" in read_until_closed(connection)


def test_query_string_that_is_not_utf8_is_rejected(server):
    with open_connection(server.port) as connection:
        connection.sendall(b"GET /?name=\xff HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        assert read_response(connection)[0] == 400


def test_compressed_downloads_are_not_recompressed(gm_device):
    for path in (upload_map_image(gm_device, 200), f"/campaigns/{gm_device.campaign}/export/"):
        response = gm_device.http.get(path, headers={"Accept-Encoding": "gzip"})
        assert "Content-Encoding" not in response.headers
        assert int(response.headers["Content-Length"]) == len(response.content)
