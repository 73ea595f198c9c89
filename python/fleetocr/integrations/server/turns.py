"""The queue of whole uploads, which take turns on a few threads."""

import asyncio
from collections.abc import Callable

import anyio
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from fleetocr.integrations.server.limits import Refusal


class Turns:
    def __init__(self, at_once: int, queue: int) -> None:
        self._at_once, self._queue = at_once, queue
        self._threads = anyio.CapacityLimiter(at_once)
        self._requests = 0

    @property
    def reading(self) -> int:
        return min(self._requests, self._at_once)

    @property
    def waiting(self) -> int:
        return self._requests - self.reading

    def require_place(self) -> None:
        if self._requests >= self._at_once + self._queue:
            raise Refusal(503, f"the queue of {self._queue} requests is full; try again")

    async def take[Result](self, job: Callable[[], Result], receive: Receive) -> Result:
        """If the client leaves, a waiting job is dropped, and a running one ends at `check_cancelled`."""
        self.require_place()
        self._requests += 1
        with anyio.CancelScope() as scope:
            watch = asyncio.create_task(_cancel_on_leaving(receive, scope))
            try:
                return await anyio.to_thread.run_sync(job, limiter=self._threads)
            finally:
                watch.cancel()
                self._requests -= 1
        raise ClientDisconnect


async def _cancel_on_leaving(receive: Receive, scope: anyio.CancelScope) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    scope.cancel()
