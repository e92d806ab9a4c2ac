from django.conf import settings
from django.http.request import split_domain_port, validate_host
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


class WebSocketOriginMiddleware:
    """Validate a WebSocket's Host and Origin headers, because it bypasses Django's middleware."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_rejected = scope["type"] == "websocket" and not _is_same_origin(Headers(scope=scope))
        await (WebSocketClose() if is_rejected else self.app)(scope, receive, send)


def _is_same_origin(headers: Headers) -> bool:
    host, origin = headers.get("host", ""), headers.get("origin")
    domain, _port = split_domain_port(host)
    if not validate_host(domain, settings.ALLOWED_HOSTS):
        return False
    # Browsers always send Origin, and other clients are not subject to cross-site request forgery.
    return origin is None or origin in settings.CSRF_TRUSTED_ORIGINS or origin.partition("://")[2] == host
