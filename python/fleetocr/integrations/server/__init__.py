"""`fleetocr serve`: one Reader behind HTTP, on Starlette and uvicorn."""

import logging
import signal
import socket
from functools import partial
from typing import Any, cast

import uvicorn

from fleetocr.concurrency.cores import thread_count
from fleetocr.errors import Error, OptionError
from fleetocr.integrations.server.access import Access
from fleetocr.integrations.server.app import make_app
from fleetocr.integrations.server.connections import Connection
from fleetocr.integrations.server.exchanges import log
from fleetocr.integrations.server.jobs import Jobs
from fleetocr.integrations.server.limits import Limits
from fleetocr.integrations.server.writing import prepare_workers
from fleetocr.models.languages import iso_codes
from fleetocr.reader import Reader


def serve(host: str, port: int, token: str | None, no_token: bool, limits: Limits, **options: Any) -> None:
    """Until SIGTERM or SIGINT, and then until the requests in hand are answered. `options` are Reader's."""
    family, address = _resolve(host, port)
    access = Access(address[0], token, no_token)
    _start_log()
    prepare_workers()
    with Reader(**options) as reader, _listen(family, address) as listener:
        jobs = Jobs(reader, options["model"], iso_codes(options["languages"]), limits.pages)
        config = uvicorn.Config(
            make_app(jobs, access, limits, thread_count(options["threads"])),
            http=cast(type[Connection], partial(Connection, seconds=limits.seconds)),
            loop="asyncio",
            ws="none",
            lifespan="off",
            log_config=None,
            # uvicorn's would show each query.
            access_log=False,
            proxy_headers=False,
            server_header=False,
        )
        server = uvicorn.Server(config)
        # uvicorn raises the signal again when it has finished, which by default would end us as a failure.
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, server.handle_exit)
        name = f"[{access.address}]" if family == socket.AF_INET6 else access.address
        log.info("Listening on http://%s:%d", name, listener.getsockname()[1])
        server.run([listener])


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    """Once, so that the address that is judged is the one that is bound. IPv4 if the name has both."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise OptionError(f"cannot find the address of {host!r}: {error}") from error
    return family, address


def _listen(family: socket.AddressFamily, address: tuple[Any, ...]) -> socket.socket:
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise Error(f"Cannot listen: {error.strerror}") from error
    # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _start_log() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    # Its warnings quote from uploads.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
