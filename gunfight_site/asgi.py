"""The ASGI application: static files and WebSockets on the event loop, each view in a thread pool."""

import gc
import os
import sys

import django
from django.conf import settings
from django.urls import reverse
from servestatic import ServeStaticASGI
from starlette.routing import Mount, Router

from gunfight_site.origins import WebSocketOriginMiddleware

# Each thread holds a database connection, and more threads would only contend for the GIL.
VIEW_THREAD_COUNT = 8


def build_application() -> ServeStaticASGI:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gunfight_site.settings")
    django.setup(set_prefix=False)
    reverse("home")  # Imports every view now, so that the first request is not slow.

    # These import models, which is possible only once Django is set up.
    from combat.web.live import sockets
    from gunfight_site.transport.handler import ThreadPoolHandler

    view_handler = ThreadPoolHandler(VIEW_THREAD_COUNT)

    gc.collect()
    gc.freeze()  # Otherwise each full collection traverses every imported object and delays a request.
    gc.set_threshold(10_000)  # A request allocates thousands of objects, which reference counting frees.
    # A request releases the GIL at every query, and waits this long to regain it from a CPU-bound thread.
    sys.setswitchinterval(0.0005)

    router = Router(routes=[*sockets.routes, Mount("/", view_handler)], lifespan=sockets.lifespan)
    return ServeStaticASGI(
        WebSocketOriginMiddleware(router), root=settings.STATIC_ROOT, prefix=settings.STATIC_URL
    )


application = build_application()
