"""HTTP over a plain loopback socket, for clients that stop in the middle of a request or response."""

import socket
import time
from contextlib import suppress
from http.client import HTTPResponse

TIMEOUT_SECONDS = 100
FORM_CONTENT_TYPE = "application/x-www-form-urlencoded"


def open_connection(port):
    connection = socket.socket()
    # A small receive buffer, or the kernel would accept a whole download for a client that reads nothing.
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(TIMEOUT_SECONDS)
    connection.connect(("127.0.0.1", port))
    return connection


def build_request_head(method, path, cookies=None, headers=None):
    cookies = dict(cookies or {})
    all_headers = {
        "Host": "127.0.0.1",
        "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
        "X-CSRFToken": cookies.get("csrftoken", ""),
        "Content-Type": FORM_CONTENT_TYPE,
        **(headers or {}),
    }
    lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {value}" for name, value in all_headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def encode_chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def read_response(connection):
    """Return the status code and the text of the next response."""
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read().decode()


def read_until_closed(connection):
    """Return all that the server sends. Raise `TimeoutError` if it leaves the connection open."""
    received = bytearray()
    with suppress(ConnectionResetError):
        while data := connection.recv(2**16):
            received += data
    return bytes(received)


def wait_until(predicate):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not predicate():
        assert time.monotonic() < deadline, f"The condition was still false after {TIMEOUT_SECONDS} s."
        time.sleep(0.05)
