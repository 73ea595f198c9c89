"""The `fleetocr` command."""

from importlib import import_module
from typing import Any

import click

from fleetocr import __version__
from fleetocr.errors import Error, OptionError

# Each name is a module of this package that defines `command`. Only the one that runs is imported.
COMMANDS = ["read", "subtitles", "models", "inspect", "bench", "doctor", "serve", "mcp"]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"fleetocr.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OptionError as error:
            raise click.UsageError(str(error)) from error
        except Error as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="fleetocr")
def main() -> None:
    """Read the text in images and PDFs.

    \b
    Examples:
      fleetocr read photo.jpg
      fleetocr read scans/ --format json -o results/
      eval "$(_FLEETOCR_COMPLETE=bash_source fleetocr)"   # completion; or zsh_source
    """
