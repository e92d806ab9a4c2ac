"""The production web server."""

import contextlib
import os
import socket
import sys
import threading

import uvicorn
from django.conf import settings
from uvicorn.supervisors import Multiprocess

from gunfight_site.transport.protocol import TimeoutProtocol

OPEN_FILE_LIMIT = 10_000
SEND_BUFFER_BYTES = 128 * 1024


def create_listener(host: str, port: int) -> socket.socket:
    listener = socket.create_server((host, port), backlog=2048)
    # Connections inherit this. Without it, a small response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # Otherwise the kernel buffers megabytes for each stalled download, and hides a slow one's progress.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
    return listener


def raise_open_file_limit() -> None:
    """Raise RLIMIT_NOFILE towards `OPEN_FILE_LIMIT`, because each connection uses a file descriptor."""
    if sys.platform != "win32":
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        target_limit = (
            OPEN_FILE_LIMIT if hard_limit == resource.RLIM_INFINITY else min(OPEN_FILE_LIMIT, hard_limit)
        )
        if 0 <= soft_limit < target_limit:
            resource.setrlimit(resource.RLIMIT_NOFILE, (target_limit, hard_limit))


def run_server(listener: socket.socket, worker_count: int) -> None:
    """Serve until interrupted."""
    raise_open_file_limit()
    config = uvicorn.Config(
        "gunfight_site.asgi:application",
        workers=worker_count,
        http=TimeoutProtocol,
        lifespan="on",
        log_config=None,
        access_log=settings.LOG_REQUESTS,
        server_header=False,
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        # Clients only receive, and a deflate context would dominate each WebSocket's memory use.
        ws="websockets-sansio",
        ws_max_size=4096,
        ws_per_message_deflate=False,
        # A turn can take a minute, and the next request should reuse the connection.
        timeout_keep_alive=120,
        timeout_graceful_shutdown=1,
        timeout_worker_healthcheck=30,
    )
    with contextlib.suppress(KeyboardInterrupt):
        if worker_count > 1:
            Multiprocess(config, sockets=[listener]).run()
        else:
            uvicorn.Server(config).run(sockets=[listener])
    _schedule_forced_exit()


def _schedule_forced_exit() -> None:
    # Otherwise the interpreter joins view threads whose responses can no longer be sent.
    timer = threading.Timer(0.3, os._exit, [0])
    timer.daemon = True
    timer.start()
