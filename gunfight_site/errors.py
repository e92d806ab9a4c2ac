"""HTTP error handlers. Each returns an HTML page, or plain text for an htmx request."""

import sys

from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from gunfight_site.disk import is_full_disk


def render_error(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    if request.headers.get("HX-Request"):
        return HttpResponse(f"{title}. {detail}", status=status, content_type="text/plain; charset=utf-8")
    # No context processors: they would read the session, and the database may be what failed.
    context = {"request": request, "status": status, "title": title, "detail": detail}
    return HttpResponse(render_to_string("error.html", context), status=status)


def handle_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        detail = "Use the address that the server printed, or add this one to GUNFIGHT_ALLOWED_HOSTS."
        return render_error(request, 400, "This host name is not allowed", detail)
    if isinstance(exception, RequestDataTooBig | TooManyFieldsSent):
        return render_error(request, 413, "The request is too large", "Send it in smaller parts.")
    return render_error(request, 400, "The request is invalid", "Reload the page and try again.")


def handle_forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render_error(
        request, 403, "Permission denied", str(exception) or "Ask the campaign’s GM for access."
    )


def handle_csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "Nothing was changed. Reload the page, with cookies enabled, and try again."
    return render_error(request, 403, "The form has expired", detail)


def handle_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = (
        "It may have been deleted or belong to another account. If it was an invitation, ask for a new one."
    )
    return render_error(request, 404, "Nothing here", detail)


def handle_server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if is_full_disk(error):
        detail = "That was not saved; everything before it is safe. Free some space, then try again."
        return render_error(request, 507, "The server’s disk is full", detail)
    if isinstance(error, OperationalError | InterfaceError):
        detail = "No partial change was saved. Wait a moment, then try again."
        return render_error(request, 503, "The database is unavailable", detail)
    return render_error(
        request, 500, "Internal server error", "The details are in the server’s log. Reload and try again."
    )
