"""The ASGI application that runs Django's views in a fixed pool of threads.

Django's own ASGI handler starts a thread, and so opens a database connection, for every request. It also
has no limit on the size of a request body.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO

from django.core import signals
from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.core.handlers.exception import response_for_exception
from django.http import HttpResponseBase
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from gunfight_site import errors
from gunfight_site.limits import BodySizeLimit, BodyTooLargeError
from gunfight_site.transport.responses import detach_response, send_response
from gunfight_site.transport.spool import BUFFER_BYTES, close_spool, create_spool, require_disk_space


class ThreadPoolHandler(BaseHandler):
    """Receive the whole request, run its view in a thread, then send the finished response."""

    def __init__(self, thread_count: int) -> None:
        self.load_middleware()
        self._executor = ThreadPoolExecutor(thread_count, thread_name_prefix="view")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
            return
        body = create_spool()
        try:
            request = ASGIRequest(scope, body)
            try:
                await self._receive_body(request, Request(scope, receive), body)
            except ClientDisconnect:
                return
            except Exception as error:
                response = await self._run_in_thread(_build_error_response, request, error)
            else:
                response = await self._run_in_thread(self._run_view, request)
        finally:
            close_spool(body)
        try:
            await send_response(response, receive, send)
        finally:
            if response.streaming:
                await self._run_in_thread(response.close)

    async def _run_in_thread[*Args, T](self, function: Callable[[*Args], T], *args: *Args) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._executor, function, *args)

    async def _receive_body(self, request: ASGIRequest, source: Request, body: IO[bytes]) -> None:
        """Copy the request body to `body`. Raise `ClientDisconnect` if the client sends only a part."""
        limit = BodySizeLimit(request)
        declared_size = int(request.META.get("CONTENT_LENGTH") or 0)
        if declared_size > limit.maximum_bytes:
            await self._run_in_thread(limit.validate_size, declared_size)
        if declared_size > BUFFER_BYTES:
            await asyncio.to_thread(require_disk_space, declared_size)
        size = 0
        async for chunk in source.stream():
            size += len(chunk)
            if size > limit.maximum_bytes:
                await self._run_in_thread(limit.validate_size, size)
            if size > BUFFER_BYTES:
                await asyncio.to_thread(_write_to_disk, body, chunk)
            else:
                body.write(chunk)
        body.seek(0)
        # A chunked request declares no length, and Django's multipart parser needs one.
        request.META["CONTENT_LENGTH"] = str(size)

    def _run_view(self, request: ASGIRequest) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=request.scope)
        response = self.get_response(request)
        try:
            return detach_response(response)
        except Exception as error:
            return response_for_exception(request, error)


def _write_to_disk(body: IO[bytes], chunk: bytes) -> None:
    require_disk_space(len(chunk))
    body.write(chunk)


def _build_error_response(request: ASGIRequest, error: Exception) -> HttpResponseBase:
    try:
        raise error  # The 500 handler reads `sys.exception()`, which is local to each thread.
    except BodyTooLargeError:
        return errors.render_error(request, 413, "That upload is too large", str(error))
    except Exception:
        return response_for_exception(request, error)
