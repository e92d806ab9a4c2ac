import asyncio

import pytest
from starlette.datastructures import Headers

from gunfight_site.origins import WebSocketOriginMiddleware


def is_accepted(host, origin):
    message_types = []

    async def accept_socket(scope, receive, send):
        await send({"type": "websocket.accept"})

    async def record_message(message):
        message_types.append(message["type"])

    headers = Headers({"host": host} | ({"origin": origin} if origin else {}))
    asyncio.run(
        WebSocketOriginMiddleware(accept_socket)(
            {"type": "websocket", "headers": headers.raw}, None, record_message
        )
    )
    return message_types == ["websocket.accept"]


@pytest.mark.parametrize(
    ("host", "origin", "expected"),
    [
        ("localhost:8000", "http://localhost:8000", True),
        ("localhost:8000", None, True),
        ("127.0.0.1:8000", "https://public.example", True),
        ("localhost:8000", "http://localhost:9000", False),
        ("localhost:8000", "https://elsewhere.example", False),
        ("localhost:8000", "null", False),
        ("rebound.example:8000", "http://rebound.example:8000", False),
    ],
)
def test_socket_requires_allowed_host_and_origin(settings, host, origin, expected):
    settings.CSRF_TRUSTED_ORIGINS = ["https://public.example"]
    assert is_accepted(host, origin) is expected
