"""Limits on a connection outside a request. uvicorn alone waits for ever for headers, or for a reader."""

import asyncio
import time
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from fleetocr.integrations.server.limits import PATIENCE

# Half of the usual limit on a process's open files.
MOST_CONNECTIONS = 512


class Connection(H11Protocol):
    def __init__(self, *arguments: Any, seconds: float, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._seconds = seconds
        self._stage: object = None
        self._since = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def _check(self) -> None:
        self._next_check = self.loop.call_later(PATIENCE / 2, self._check)
        request = self.cycle
        is_deaf = self.flow.write_paused or self.transport.is_closing()
        is_idle = is_deaf or request is None or request.response_complete
        if self._stage != (request, is_idle):
            self._stage, self._since = (request, is_idle), time.monotonic()
        waited = time.monotonic() - self._since
        is_in_the_way = len(self.connections) > MOST_CONNECTIONS and (is_idle or request.more_body)
        if (is_idle and waited > self._seconds) or (is_in_the_way and waited > PATIENCE):
            # At once, so that others whose checks are due now see that there is room.
            self.connections.discard(self)
            self.transport.abort()
