"""Messages between the caller and a renderer: JSON after its length, then any bytes that it announces."""

import json
from typing import IO, Any


class Channel:
    """The pipes are unbuffered, so that a forked child inherits no half-sent message and no held lock."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, **message: Any) -> None:
        text = json.dumps(message).encode()
        self.send_bytes(len(text).to_bytes(4, "little") + text)

    def receive(self) -> dict[str, Any]:
        size = int.from_bytes(self.receive_bytes(4), "little")
        message: dict[str, Any] = json.loads(self.receive_bytes(size))
        return message

    def send_bytes(self, data: Any) -> None:
        rest = memoryview(data).cast("B")
        while rest:
            rest = rest[self._outgoing.write(rest) :]

    def receive_bytes(self, size: int) -> bytearray:
        self.receive_into(data := bytearray(size))
        return data

    def receive_into(self, buffer: Any) -> None:
        rest = memoryview(buffer).cast("B")
        while rest:
            if not (count := self._incoming.readinto(rest)):  # type: ignore[attr-defined]
                raise EOFError
            rest = rest[count:]

    def close(self) -> None:
        self._incoming.close()
        self._outgoing.close()
