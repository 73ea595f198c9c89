"""One budget for the uploads and answers in memory, which slow clients cannot keep from the rest."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import anyio

from fleetocr.integrations.server.limits import PATIENCE, Limits, Refusal


class Memory:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.held = 0
        # The shares whose clients are sending or receiving, since when, and how to stop each.
        self.in_transit: dict[Share, tuple[float, anyio.CancelScope]] = {}

    def make_room(self, needy: Share) -> None:
        """Drop slow clients until the budget holds. The largest go first, so that the fewest go."""
        if self.held <= self.limits.held_bytes:
            return
        long_ago = time.monotonic() - PATIENCE
        slow = [
            share for share, (since, _) in self.in_transit.items() if since < long_ago and share is not needy
        ]
        for share in sorted(slow, key=lambda share: -share.size):
            if self.held <= self.limits.held_bytes or not share.size:
                return
            self.in_transit[share][1].cancel()
            share.release()


class Share:
    """What one request holds. Only bytes that have arrived count, so a promised length reserves nothing."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.size = 0

    def hold(self, size: int) -> bool:
        """Count this many bytes in all. Gives whether the budget has room for them."""
        memory = self._memory
        memory.held += size - self.size
        self.size = size
        memory.make_room(self)
        return memory.held <= memory.limits.held_bytes

    def release(self) -> None:
        self._memory.held -= self.size
        self.size = 0

    @contextmanager
    def in_transit(self) -> Iterator[None]:
        """For the time that the client takes to send or to receive."""
        memory, seconds = self._memory, self._memory.limits.seconds
        with anyio.move_on_after(seconds) as scope:
            memory.in_transit[self] = time.monotonic(), scope
            try:
                yield
            finally:
                del memory.in_transit[self]
        if scope.cancel_called:
            raise Refusal(
                408, f"the upload is too slow: it has {seconds:g} s, and less if others need the room"
            )
