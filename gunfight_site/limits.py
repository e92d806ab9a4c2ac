"""Rate limits per client address, and size limits for request bodies."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django_ratelimit import ALL
from django_ratelimit.core import get_usage

from combat.campaign_files.container import MAX_FILE_BYTES
from gunfight_site import errors

MEGABYTE = 2**20
# No form that works without a sign-in takes a file.
MAX_ANONYMOUS_BODY_BYTES = MEGABYTE
MAX_BODY_BYTES = 200 * MEGABYTE
# The extra megabyte is for the multipart headers and the form's other fields.
MAX_IMPORT_BODY_BYTES = MAX_FILE_BYTES + MEGABYTE

Handler = Callable[[HttpRequest], HttpResponse]


@dataclass(frozen=True)
class RateLimit:
    path_pattern: str
    rate: str
    method: object = "POST"
    key: str | Callable[[str, HttpRequest], str] = "ip"


def _build_login_key(group: str, request: HttpRequest) -> str:
    # With the address in the key, failed logins from elsewhere cannot lock the user out.
    return f"{request.META['REMOTE_ADDR']} {request.POST.get('username', '').strip().casefold()}"


# Many users may share one address, so the rates are high.
RATE_LIMITS = (
    RateLimit("/(accounts|admin)/login/", "100/5m"),
    RateLimit("/(accounts|admin)/login/", "15/5m", key=_build_login_key),
    RateLimit("/(accounts/signup|setup)/", "200/h"),
    RateLimit("/campaigns/import/", "100/h"),
    RateLimit("/demo/", "600/h"),
    RateLimit("/(join|seat|screen|cogm)/", "600/m", method=ALL),
)


def limit_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        return _enforce_rate_limits(request) or get_response(request)

    return middleware


def _enforce_rate_limits(request: HttpRequest) -> HttpResponse | None:
    """Count `request` against each matching limit. Return a 429 response if it exceeds one."""
    for limit in RATE_LIMITS:
        if not re.match(limit.path_pattern, request.path_info):
            continue
        usage = get_usage(
            request, limit.path_pattern, key=limit.key, rate=limit.rate, method=limit.method, increment=True
        )
        if usage and usage["should_limit"]:
            retry_seconds = max(usage["time_left"], 1)
            detail = f"Try again in {retry_seconds // 60 + 1} min."
            response = errors.render_error(request, 429, "Too many attempts from this address", detail)
            response["Retry-After"] = retry_seconds
            return response
    return None


class BodyTooLargeError(Exception):
    """A request body exceeds its `BodySizeLimit`. The message is for the user."""


class BodySizeLimit:
    """The limit on one request's body. It starts at the anonymous limit, so a small body costs no query."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self.maximum_bytes = MAX_ANONYMOUS_BODY_BYTES

    def validate_size(self, byte_count: int) -> None:
        """Set `maximum_bytes` for the user and URL. Raise `BodyTooLargeError` if `byte_count` is more."""
        request = self._request
        is_import = request.path_info == reverse("campaign_files:import")
        signed_in_maximum = MAX_IMPORT_BODY_BYTES if is_import else MAX_BODY_BYTES
        if byte_count > signed_in_maximum:
            raise BodyTooLargeError(f"The limit is {signed_in_maximum // MEGABYTE:,} MB.")
        close_old_connections()
        request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        if get_user(request).is_authenticated:
            self.maximum_bytes = signed_in_maximum
        elif byte_count > self.maximum_bytes:
            raise BodyTooLargeError(f"Sign in to send more than {self.maximum_bytes // MEGABYTE} MB.")
