"""`fleetocr mcp`: serve OCR to an agent."""

from pathlib import Path
from typing import Any

import click

from fleetocr.cli.options import raise_pixel_limit, reader_options


@click.command("mcp")
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@reader_options
def command(folders: tuple[Path, ...], **options: Any) -> None:
    """Serve OCR over the Model Context Protocol, on standard input and output.

    Only files under FOLDERS can be read; the default is the current folder.

    \b
    Example:
      fleetocr mcp ~/Scans ~/Downloads
    """
    try:
        from fleetocr.integrations.mcp import make_server
    except ImportError as error:
        raise click.ClickException(f"this needs fleetocr's `mcp` extra: {error}") from error
    raise_pixel_limit()
    make_server(folders or [Path.cwd()], **options).run()
