"""`fleetocr serve`: serve OCR over HTTP."""

import os
from pathlib import Path
from typing import Any

import click

from fleetocr.cli.options import limit_pixels, reader_options

TOKEN_VARIABLE = "FLEETOCR_TOKEN"
_POSITIVE = click.FloatRange(0, 1e6, min_open=True)


@click.command("serve", context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Any but a loopback address needs a token, or --no-token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@click.option(
    "--token-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=f"Holds the token that clients must send. Default: the token is ${TOKEN_VARIABLE}.",
)
@click.option("--no-token", is_flag=True, help="Serve anyone who can reach --host.")
@click.option("--max-megabytes", type=_POSITIVE, default=64, help="Of a request's body.")
@click.option("--max-pages", type=click.IntRange(1), default=200, help="Of a request.")
@click.option("--max-megapixels", type=_POSITIVE, default=64, help="Of a page.")
@click.option("--max-queue", type=click.IntRange(0), default=64, help="Requests that may wait their turn.")
@click.option("--timeout", type=_POSITIVE, default=60, help="Seconds for a client to send, or to receive.")
@reader_options
def command(
    host: str,
    port: int,
    token_file: Path | None,
    no_token: bool,
    max_megabytes: float,
    max_pages: int,
    max_megapixels: float,
    max_queue: int,
    timeout: float,
    **options: Any,
) -> None:
    """Serve OCR over HTTP.

    POST /read takes a file and gives any format. POST /ocr serves LiteParse. GET /health is for probes.

    \b
    Example:
      fleetocr serve --port 8000
      curl -F file=@scan.pdf -F format=markdown http://localhost:8000/read
    """
    try:
        from fleetocr.integrations.server import serve
        from fleetocr.integrations.server.limits import MEGABYTE, Limits
    except ImportError as error:
        raise click.ClickException(
            f"Serving needs an extra: pip install 'fleetocr[serve]' ({error})"
        ) from error
    # No option takes the token itself, as every user of a machine can see a command line.
    token = (
        token_file.read_text("utf-8-sig", "replace").strip() if token_file else os.environ.get(TOKEN_VARIABLE)
    )
    limit_pixels(max_megapixels)
    limits = Limits(round(max_megabytes * MEGABYTE), max_pages, max_queue, timeout)
    serve(host, port, token, no_token, limits, **options)
