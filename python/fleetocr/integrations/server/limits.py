"""What the server takes on, and how it declines the rest."""

from dataclasses import dataclass

MEGABYTE = 1_000_000
# When room is short, a client that has kept the server waiting for this many seconds must give way.
PATIENCE = 1.0


@dataclass(frozen=True, slots=True)
class Limits:
    body_bytes: int
    pages: int
    # Whole uploads that may wait for a thread.
    queue: int
    # For a client to send its headers, then its body, and then to take its answer.
    seconds: float

    @property
    def held_bytes(self) -> int:
        """Of all uploads and answers together."""
        return 4 * self.body_bytes


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status
