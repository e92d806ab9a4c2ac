"""Sending a Django response from the event loop."""

import asyncio
from contextlib import closing
from typing import cast

from django.http import FileResponse, HttpResponse, HttpResponseBase, StreamingHttpResponse
from starlette.types import Receive, Send

from gunfight_site.transport.spool import BUFFER_BYTES, close_spool, create_spool


def detach_response(response: HttpResponseBase) -> HttpResponseBase:
    """Return `response` with its body in memory or in a file. Call this in the view's thread.

    A generated body is consumed here, because it may use this thread's database connection and must not
    keep a transaction open for a slow client. The caller closes the result if it is `streaming`.
    """
    if isinstance(response, FileResponse) and response.file_to_stream is not None:
        response.block_size = BUFFER_BYTES
        return response
    with closing(response):
        return _spool_response(response) if isinstance(response, StreamingHttpResponse) else response


def _spool_response(response: StreamingHttpResponse) -> FileResponse:
    spool = create_spool()
    try:
        for chunk in response:
            spool.write(chunk)
        spool.seek(0)
    except BaseException:
        close_spool(spool)
        raise
    spooled_response = FileResponse(spool, status=response.status_code)
    spooled_response.block_size = BUFFER_BYTES
    spooled_response.headers, spooled_response.cookies = response.headers, response.cookies
    return spooled_response


async def send_response(response: HttpResponseBase, receive: Receive, send: Send) -> None:
    """Send a result of `detach_response`, or as much of it as the client stays connected for."""
    cookies = (("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values())
    headers = [
        (name.encode(), value.strip().encode("latin-1")) for name, value in (*response.items(), *cookies)
    ]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    if isinstance(response, FileResponse):
        await _send_file(response, receive, send)
    else:
        await send({"type": "http.response.body", "body": cast(HttpResponse, response).content})


async def _send_file(response: FileResponse, receive: Receive, send: Send) -> None:
    # The request body has been read, so the next message is the disconnect, which `send` does not report.
    disconnect = asyncio.ensure_future(receive())
    chunks = iter(response)
    try:
        while not disconnect.done() and (chunk := await asyncio.to_thread(next, chunks, b"")):
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body"})
    finally:
        disconnect.cancel()
