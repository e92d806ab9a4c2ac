from django.core.exceptions import PermissionDenied
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.views.decorators.http import require_POST

from combat.rules.registry import SYSTEMS
from combat.services.demos import create_demo
from combat.web.seats.player_views import get_session_seats
from gunfight_site.accounts import guests
from gunfight_site.accounts.models import SitePolicy


def show_home(request: HttpRequest) -> HttpResponse:
    policy = SitePolicy.get_current()
    systems = SYSTEMS.values() if policy.allows_demo(request.user) else ()
    return render(
        request, "home.html", {"policy": policy, "systems": systems, "seats": get_session_seats(request)}
    )


@require_POST
def start_demo(request: HttpRequest, key: str) -> HttpResponse:
    if key not in SYSTEMS:
        raise Http404
    if not SitePolicy.get_current().allows_demo(request.user):
        raise PermissionDenied("Demos on this site need an account.")
    return redirect(create_demo(guests.get_or_create_user(request), key))


def redirect_favicon(request: HttpRequest) -> HttpResponse:
    """Serve pages that declare no icon, such as the admin's."""
    return redirect(static("icons/icon-192.png"))


def check_health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")
