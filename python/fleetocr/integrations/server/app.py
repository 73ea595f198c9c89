"""The routes, and a request's way from its upload to its answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from fleetocr.errors import InputError, OptionError, TooLargeError
from fleetocr.integrations.server.access import Access
from fleetocr.integrations.server.exchanges import Exchanges
from fleetocr.integrations.server.jobs import Jobs
from fleetocr.integrations.server.limits import Limits, Refusal
from fleetocr.integrations.server.memory import Memory, Share
from fleetocr.integrations.server.turns import Turns
from fleetocr.integrations.server.uploads import Upload, check_head, receive_upload

# An answer goes in pieces, so that what a slow client has yet to take stays within the budget.
PIECE_BYTES = 64 * 1024
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_REFUSAL_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def make_app(jobs: Jobs, access: Access, limits: Limits, threads: int) -> ASGIApp:
    # Twice the Reader's threads, so that each has its next page at hand while an answer is being written.
    turns = Turns(2 * threads, limits.queue)
    endpoint = partial(_Endpoint, access, limits, Memory(limits), turns)

    async def health(request: Request) -> Response:
        access.refuse_web_pages(request.headers)
        return JSONResponse({"status": "ok", "reading": turns.reading, "waiting": turns.waiting})

    routes = [
        Route("/read", endpoint(jobs.read), methods=["POST"]),
        Route("/ocr", endpoint(jobs.ocr), methods=["POST"]),
        Route("/health", health),
    ]
    handlers = dict.fromkeys([Refusal, HTTPException, Exception], _on_error)
    app = Starlette(routes=routes, exception_handlers=handlers)
    app.router.redirect_slashes = False
    return Exchanges(app, [route.path for route in routes], limits.seconds)


@dataclass(frozen=True, slots=True)
class _Endpoint:
    access: Access
    limits: Limits
    memory: Memory
    turns: Turns
    job: Callable[[Upload], Response]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        share = Share(self.memory)
        try:
            response = await self._answer(Request(scope, receive), share)
            response.headers.update(_HEADERS)
            share.hold(len(response.body))
            if len(response.body) <= PIECE_BYTES:
                await response(scope, receive, send)
            else:
                with share.in_transit():
                    await _send_in_pieces(response, send)
        except ClientDisconnect, Refusal:
            # The client has left, or is too slow to take its answer. Nobody is there to tell.
            pass
        finally:
            share.release()

    async def _answer(self, request: Request, share: Share) -> Response:
        try:
            self.access.refuse_web_pages(request.headers)
            self.access.require_token(request.headers)
            check_head(request, self.limits)
            self.turns.require_place()
            upload = await receive_upload(request, share, self.limits)
            return await self.turns.take(partial(self._run, upload), request.receive)
        except Refusal as refusal:
            return _refuse(refusal.status, str(refusal))

    def _run(self, upload: Upload) -> Response:
        """An error becomes an answer here: one that crossed threads would hold its upload in a cycle."""
        try:
            return self.job(upload)
        except Refusal as refusal:
            return _refuse(refusal.status, str(refusal))
        except MemoryError:
            return _refuse(503, "the server is out of memory; try again")
        except (InputError, OptionError) as error:
            return _refuse(413 if isinstance(error, TooLargeError) else 400, str(error))


async def _send_in_pieces(response: Response, send: Send) -> None:
    await send(
        {"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers}
    )
    for start in range(0, len(response.body), PIECE_BYTES):
        piece = response.body[start : start + PIECE_BYTES]
        await send({"type": "http.response.body", "body": piece, "more_body": True})
    await send({"type": "http.response.body"})


async def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return _refuse(error.status, str(error))
    if isinstance(error, HTTPException):
        response = _refuse(error.status_code, "there are POST /read, POST /ocr and GET /health")
        response.headers.update(error.headers or {})
        return response
    return _refuse(500, "the server has failed; its log has the cause")


def _refuse(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status, _REFUSAL_HEADERS.get(status))
