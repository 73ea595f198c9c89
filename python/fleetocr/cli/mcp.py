"""`fleetocr mcp`: serve OCR to an agent."""

import sys
from pathlib import Path
from typing import Any

import click

from fleetocr.cli.options import raise_pixel_limit, reader_options
from fleetocr.concurrency.cores import thread_count
from fleetocr.models.registry import choose
from fleetocr.runtime.devices import choices


@click.command("mcp")
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@reader_options
def command(folders: tuple[Path, ...], **options: Any) -> None:
    """Serve OCR over the Model Context Protocol, on standard input and output.

    Only files under FOLDERS can be read.

    \b
    Example:
      fleetocr mcp ~/Scans ~/Downloads
    """
    # The Reader is made at the first call, when only the agent would hear of a bad value.
    choose(options["model"], options["languages"])
    choices(options["device"])
    thread_count(options["threads"])
    if sys.stdin is None or sys.stdout is None:
        raise click.ClickException("standard input or output is closed")
    try:
        from fleetocr.integrations.mcp import make_server
    except ImportError as error:
        raise click.ClickException(f"MCP needs an extra: pip install 'fleetocr[mcp]' ({error})") from error
    raise_pixel_limit()
    make_server(folders, **options).run()
