"""Clients that stop sending or reading affect no other client, use bounded resources and time out."""

import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from gunfight_site.limits import MEGABYTE
from gunfight_site.server import raise_open_file_limit
from tests.e2e.hosting.map_images import upload_map_image
from tests.support.clients import DemoTable, wait_for_update
from tests.support.raw_http import (
    build_request_head,
    open_connection,
    read_response,
    read_until_closed,
    wait_until,
)
from tests.support.server import Server

pytestmark = [pytest.mark.e2e, pytest.mark.skipif(sys.platform != "linux", reason="Reads /proc.")]

CLIENT_COUNT = 200
SHORT_TIMEOUT_SECONDS = 1
STATIC_PATH = "/static/large.bin"
UPLOAD_HEADERS = {"Content-Length": 4 * MEGABYTE}


@contextmanager
def start_server(timeout_seconds):
    """Yield a server with a file at `STATIC_PATH` that is too large for the socket buffers."""
    with Server(env={"GUNFIGHT_CLIENT_TIMEOUT": str(timeout_seconds)}) as server:
        (server.data_dir / STATIC_PATH.lstrip("/")).write_bytes(bytes(MEGABYTE // 2))
        server.restart()
        yield server


@pytest.fixture(scope="module")
def timeout_server():
    with start_server(SHORT_TIMEOUT_SECONDS) as server:
        yield server


@pytest.fixture(scope="module")
def gm_device(timeout_server):
    return DemoTable.create(timeout_server).gm


@pytest.fixture(scope="module")
def image_path(gm_device):
    return upload_map_image(gm_device, 1000)


def list_open_files(server):
    targets = []
    for descriptor in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            targets.append(str(descriptor.readlink()))
    return targets


def count_open_files(server, directory_name):
    return sum(
        target.startswith(f"{server.data_dir / directory_name}/") for target in list_open_files(server)
    )


def get_resident_bytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) * 1024


def is_open_on_server(server, connection):
    """Whether the server process holds its end of `connection`. Reading from it would count as progress."""
    ports = (f"{server.port:04X}", f"{connection.getsockname()[1]:04X}")
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines())
    sockets = {f"socket:[{row[9]}]" for row in rows if (row[1][-4:], row[2][-4:]) == ports}
    return not sockets.isdisjoint(list_open_files(server))


def test_stalled_clients_affect_no_other_client():
    raise_open_file_limit()
    with start_server(timeout_seconds=600) as server:
        table = DemoTable.create(server)
        cookies, image_path = table.gm.http.cookies, upload_map_image(table.gm, 2500)
        image = table.gm.http.get(image_path).content
        assert len(image) > 4_000_000
        partial_requests = [
            build_request_head("POST", "/campaigns/import/", cookies, UPLOAD_HEADERS) + bytes(MEGABYTE),
            build_request_head("GET", image_path, cookies),
            build_request_head("GET", STATIC_PATH),
            b"GET / HTTP/1.1\r\nHost: 127.0",
        ]
        initial_resident_bytes = get_resident_bytes(server)
        with ExitStack() as connections:
            for data in partial_requests * CLIENT_COUNT:
                connections.enter_context(open_connection(server.port)).sendall(data)
            wait_until(lambda: count_open_files(server, "tmp") == CLIENT_COUNT)
            wait_until(lambda: count_open_files(server, "uploads") == CLIENT_COUNT)
            wait_until(lambda: count_open_files(server, "static") == CLIENT_COUNT)

            other_table = DemoTable.create(server)
            with other_table.gm.open_socket() as socket:
                other_table.gm.send_command("add_note", text="Still responsive").raise_for_status()
                wait_for_update(socket, "Still responsive")
            assert table.gm.http.get(image_path).content == image
            assert table.gm.http.get(STATIC_PATH).status_code == 200
            # Held in memory, the partial uploads alone would exceed this, and the images would add 800 MB.
            assert get_resident_bytes(server) - initial_resident_bytes < 200 * MEGABYTE

        wait_until(lambda: not any(count_open_files(server, name) for name in ("tmp", "uploads", "static")))
        assert "Traceback" not in server.output


def test_stalled_clients_time_out(timeout_server, gm_device, image_path):
    cookies = gm_device.http.cookies
    partial_requests = {
        "no request": b"",
        "headers": b"GET / HTTP/1.1\r\nHost: 127.0",
        "upload": build_request_head("POST", "/campaigns/", cookies, UPLOAD_HEADERS) + bytes(MEGABYTE),
        "rejected upload": build_request_head("POST", "/", None, UPLOAD_HEADERS) + bytes(2 * MEGABYTE),
        "image download": build_request_head("GET", image_path, cookies),
        "static download": build_request_head("GET", STATIC_PATH),
    }
    with ExitStack() as stack:
        connections = {}
        for name, data in partial_requests.items():
            connections[name] = stack.enter_context(open_connection(timeout_server.port))
            connections[name].sendall(data)
        gm_device.http.get("/health/")  # The server has now accepted the earlier connections.
        wait_until(lambda: not any(is_open_on_server(timeout_server, item) for item in connections.values()))
        assert read_until_closed(connections["upload"]) == b""
        assert read_until_closed(connections["image download"]).startswith(b"HTTP/1.1 200")
    wait_until(lambda: count_open_files(timeout_server, "tmp") == 0)
    wait_until(lambda: count_open_files(timeout_server, "uploads") == 0)
    assert "Traceback" not in timeout_server.output


def test_headers_sent_byte_by_byte_time_out(timeout_server):
    def send_header_bytes():
        for _ in range(300):
            connection.sendall(b"x")
            time.sleep(SHORT_TIMEOUT_SECONDS / 10)

    with open_connection(timeout_server.port) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nX-Padding: ")
        with pytest.raises(ConnectionError):
            send_header_bytes()


def test_slow_transfers_and_idle_connections_outlast_the_timeout(timeout_server, gm_device, image_path):
    cookies, image, step_count = gm_device.http.cookies, gm_device.http.get(image_path).content, 25
    with (
        gm_device.open_socket() as socket,
        open_connection(timeout_server.port) as idle,
        open_connection(timeout_server.port) as upload,
        open_connection(timeout_server.port) as download,
        download.makefile("rb") as download_file,
    ):
        idle.sendall(build_request_head("GET", "/health/"))
        assert read_response(idle) == (200, "ok")
        upload.sendall(build_request_head("POST", "/health/", cookies, {"Content-Length": step_count}))
        download.sendall(build_request_head("GET", image_path, cookies, {"Connection": "close"}))
        received = b""
        for _ in range(step_count):
            time.sleep(SHORT_TIMEOUT_SECONDS / 10)
            upload.sendall(b"x")
            received += download_file.read(len(image) // step_count)
        assert (received + download_file.read()).endswith(image)
        assert read_response(upload) == (200, "ok")
        idle.sendall(build_request_head("GET", "/health/"))
        assert read_response(idle) == (200, "ok")
        gm_device.send_command("add_note", text="Still connected")
        wait_for_update(socket, "Still connected")
