"""uvicorn's HTTP protocol, with the timeout and the header size limit that it lacks."""

import asyncio

from django.conf import settings
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADER_BYTES = 64 * 1024
CHECKS_PER_TIMEOUT = 10


class TimeoutProtocol(HttpToolsProtocol):
    """Abort a connection whose client makes no progress for `settings.CLIENT_TIMEOUT_SECONDS`.

    The headers must arrive within one timeout. A request or response body may take any time while
    bytes move, and time spent in a view does not count. The application sees an ordinary disconnect.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._is_reading_headers = False
        self._header_byte_count = 0
        self._unsent_byte_count = 0
        self._record_progress()
        self._schedule_check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self) -> None:
        self._timer.cancel()  # The WebSocket protocol has its own ping timeout.
        super().handle_websocket_upgrade()

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if self._is_reading_headers:
            self._header_byte_count += len(data)
            if self._header_byte_count > MAX_HEADER_BYTES and not self.transport.is_closing():
                self.send_400_response(f"The request headers exceed {MAX_HEADER_BYTES} bytes.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._is_reading_headers = True
        self._header_byte_count = 0
        self._record_progress()

    def on_headers_complete(self) -> None:
        self._is_reading_headers = False
        self._record_progress()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._record_progress()
        super().on_body(body)

    def resume_writing(self) -> None:
        self._record_progress()
        super().resume_writing()

    def _record_progress(self) -> None:
        self._last_progress_time = self.loop.time()

    def _schedule_check(self) -> None:
        interval = settings.CLIENT_TIMEOUT_SECONDS / CHECKS_PER_TIMEOUT
        self._timer = self.loop.call_later(interval, self._abort_if_stalled)

    def _abort_if_stalled(self) -> None:
        unsent_byte_count = self.transport.get_write_buffer_size()
        if unsent_byte_count != self._unsent_byte_count or not (unsent_byte_count or self._expects_input()):
            self._record_progress()
        self._unsent_byte_count = unsent_byte_count
        if self.loop.time() - self._last_progress_time < settings.CLIENT_TIMEOUT_SECONDS:
            self._schedule_check()
        else:
            self.transport.abort()  # close() would wait for the write buffer to drain.

    def _expects_input(self) -> bool:
        if self.cycle is None or self.cycle.response_complete:
            # Between requests the keep-alive timeout applies, until the first byte cancels it.
            return self.timeout_keep_alive_task is None
        return self.cycle.more_body and not self.cycle.response_started and not self.flow.read_paused
