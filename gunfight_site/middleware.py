"""Compression and caching of every view's response."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

TEXT_CONTENT_TYPES = ("text/", "application/json", "application/manifest+json", "image/svg+xml")

Handler = Callable[[HttpRequest], HttpResponseBase]


class TextGZipMiddleware(GZipMiddleware):
    """Compress only text. Images and ZIP files would not shrink, and would lose their Content-Length."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.get("Content-Type", "").startswith(TEXT_CONTENT_TYPES):
            return super().process_response(request, response)
        return response


def default_to_no_store(get_response: Handler) -> Handler:
    """Mark a response `no-store` unless its view set Cache-Control.

    Every page depends on a sign-in, a seat or a screen, and Back must not show it after access is revoked.
    """

    def add_cache_control(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Cache-Control", "no-store")
        return response

    return add_cache_control
