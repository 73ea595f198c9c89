"""What happens around every request: its line in the log, and an ending that the client can hear."""

import logging
import time
from collections.abc import Collection
from dataclasses import dataclass

import anyio
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger("fleetocr.server")


@dataclass(frozen=True, slots=True)
class Exchanges:
    app: ASGIApp
    # Only these are logged. Any other path, and any query, may hold a file's name or a secret.
    paths: Collection[str]
    seconds: float

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, size, status = time.monotonic(), 0, "left"
        is_unread, has_left = True, False

        async def receiving() -> Message:
            nonlocal size, is_unread, has_left
            message = await receive()
            size += len(message.get("body", b""))
            is_unread, has_left = message.get("more_body", False), message["type"] == "http.disconnect"
            return message

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = "left" if has_left else message["status"]
            elif is_unread and not message.get("more_body"):
                # Closing on a client that is still sending would reset it before it had read its refusal.
                await send({**message, "more_body": True})
                with anyio.move_on_after(self.seconds):
                    while is_unread:
                        await receiving()
                message = {"type": "http.response.body"}
            await send(message)

        try:
            await self.app(scope, receiving, sending)
        finally:
            client, _ = scope["client"] or ("-", 0)
            path = scope["path"] if scope["path"] in self.paths else "-"
            log.info(
                "%s %s %s %s %d B %.3f s",
                client,
                scope["method"],
                path,
                status,
                size,
                time.monotonic() - start,
            )
