"""The one WebSocket route. It runs outside Django's handler, so an idle socket holds no thread."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import get_args

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.db import Error as DatabaseError
from django.http import Http404, HttpRequest, QueryDict
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from combat.campaigns.permissions import ViewerRole
from combat.web.live import presence, pubsub
from combat.web.live.broadcaster import Client, broadcaster, run_in_database_thread
from combat.web.live.diff import ClientDiffState
from combat.web.live.subscriptions import Subscription
from combat.web.sessions import HandshakeSessionStore

MAX_SOCKETS_PER_SEAT = 20
HEARTBEAT_INTERVAL_SECONDS = 3  # half of HEARTBEAT_TIMEOUT_MS in live.js
CLOSE_CODE_REVOKED = 4403
CLOSE_CODE_TOO_MANY = 4429


async def handle_socket(socket: WebSocket) -> None:
    try:
        subscription = await run_in_database_thread(partial(_authenticate_socket, socket))
    except Http404, DatabaseError:
        await socket.close()
        return
    await socket.accept()
    if broadcaster.count_sockets(subscription) >= MAX_SOCKETS_PER_SEAT:
        await socket.close(
            CLOSE_CODE_TOO_MANY, f"At most {MAX_SOCKETS_PER_SEAT} live pages for one seat. Close some."
        )
        return
    client = Client(subscription, ClientDiffState(socket.query_params.get("seen", "")))
    broadcaster.add_client(client)
    send_task = asyncio.create_task(_send_messages(socket, client))
    try:
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass  # commands arrive only as POST requests
    finally:
        send_task.cancel()
        broadcaster.remove_client(client)
    if subscription.seat_id and not broadcaster.count_sockets(subscription):
        with suppress(DatabaseError):
            await run_in_database_thread(partial(presence.mark_absent, subscription.seat_id))


async def _send_messages(socket: WebSocket, client: Client) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):
        while True:
            with suppress(TimeoutError):  # on timeout, `pop_message` returns the heartbeat
                await asyncio.wait_for(client.ready.wait(), HEARTBEAT_INTERVAL_SECONDS)
            if client.is_revoked:
                break
            await socket.send_text(client.pop_message())
        await socket.close(CLOSE_CODE_REVOKED)


def _authenticate_socket(socket: WebSocket) -> Subscription:
    role, campaign_id = socket.path_params["role"], socket.path_params["campaign_id"]
    if role not in get_args(ViewerRole):
        raise Http404
    request = HttpRequest()
    request.GET = QueryDict(socket.url.query)
    request.session = HandshakeSessionStore(socket.cookies.get(settings.SESSION_COOKIE_NAME))
    request.user = get_user(request) if role == "gm" else AnonymousUser()
    subscription, _ = Subscription.from_request(request, role, campaign_id)
    if subscription.seat_id:
        presence.mark_present([subscription.seat_id])
    return subscription


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    broadcaster.loop, stop_event = asyncio.get_running_loop(), threading.Event()
    heartbeat_task = asyncio.create_task(broadcaster.send_heartbeats())
    pubsub.start_listening(stop_event)
    yield
    broadcaster.loop = None
    stop_event.set()
    heartbeat_task.cancel()


routes = [WebSocketRoute("/live/{role}/{campaign_id:int}/", handle_socket)]
