"""The flags that stand for `Reader`'s options, shared by the commands that make one."""

from collections.abc import Callable
from pathlib import Path

import click

from fleetocr.models.languages import split_codes
from fleetocr.models.registry import DEFAULT_MODEL, MODELS


def _split_codes(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return split_codes(",".join(given)) or None


languages_option = click.option(
    "-l",
    "--languages",
    multiple=True,
    callback=_split_codes,
    help="ISO 639-1 codes or Tesseract's, such as ru,en or rus+eng.",
)
model_dir_option = click.option(
    "--model-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder of models to use, with no network. Default: $FLEETOCR_MODEL_DIR, or the download cache.",
)
device_option = click.option(
    "--device", default="cpu", show_default=True, help="`fleetocr doctor` lists the devices."
)
threads_option = click.option(
    "--threads", type=click.IntRange(1), help="Default: as many as this process may use."
)

_READER_OPTIONS = [
    click.option("--model", type=click.Choice(list(MODELS)), default=DEFAULT_MODEL, show_default=True),
    languages_option,
    device_option,
    threads_option,
    click.option("--exact", is_flag=True, help="Run the unmodified float32 networks, which is slower."),
    model_dir_option,
]


def reader_options[Command: Callable[..., None]](command: Command) -> Command:
    for option in reversed(_READER_OPTIONS):
        command = option(command)
    return command


def raise_pixel_limit() -> None:
    limit_pixels(300)


def limit_pixels(megapixels: float) -> None:
    """The command is the application here, so the limit is its to set. Pillow refuses at twice its figure."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = round(megapixels * 1e6 / 2)
