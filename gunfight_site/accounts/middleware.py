from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from gunfight_site.accounts.models import User

Handler = Callable[[HttpRequest], HttpResponse]


def extend_guest_expiry(get_response: Handler) -> Handler:
    """Record a guest's own requests. `combat.web.access` records those of their players."""

    def middleware(request: HttpRequest) -> HttpResponse:
        user = request.user
        if isinstance(user, User) and user.is_guest:
            user.record_use(is_interaction=request.method == "POST")
            # The cookie is a guest's only credential, so it is renewed whenever `guest_until` changes.
            expiry = str(user.guest_until)
            if request.session.get("guest_until") != expiry:
                request.session["guest_until"] = expiry
        return get_response(request)

    return middleware
