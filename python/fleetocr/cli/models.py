"""`fleetocr models`: see, fetch and import model files."""

from pathlib import Path
from typing import Any

import click

from fleetocr.cli.options import languages_option, model_dir_option, reader_options
from fleetocr.errors import ModelError, OptionError
from fleetocr.models.registry import MODELS, choose
from fleetocr.models.specs import NetworkSpec
from fleetocr.models.store import fetch
from fleetocr.reader import Reader


@click.group("models")
def command() -> None:
    """List, download and import models."""


@command.command("list")
@languages_option
@model_dir_option
def list_models(languages: list[str] | None, model_dir: Path | None) -> None:
    """Show each model's networks for these languages, and whether they are here."""
    click.echo(f"Models in {fetch.models_root(model_dir)}")
    for model in MODELS:
        click.echo(model)
        try:
            for network in choose(model, languages).with_draft:
                click.echo(f"  {network.name:32} {state(network, model_dir)}")
        except OptionError as error:
            click.echo(f"  {error}")


@command.command()
@reader_options
def download(**options: Any) -> None:
    """Fetch a model and build its fused plans, so that later runs need no network and write nothing.

    \b
    Examples:
      fleetocr models download
      fleetocr models download --model ppocr-tiny --languages ko --model-dir /opt/models
    """
    model_dir = options["model_dir"]
    for network in choose(options["model"], options["languages"]).with_draft:
        # In the user's own folder a file of another hash may be fine-tuned weights.
        keep = bool(fetch.named_folder(model_dir))
        files = fetch.fill(network, fetch.models_root(model_dir), replace_unknown=not keep)
        click.echo(f"{files.onnx}: {state(network, model_dir)}")
    Reader(**options).close()


@command.command("import")
@click.argument("source_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--model-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write them. Default: $FLEETOCR_MODEL_DIR, or the download cache.",
)
def import_models(source_dir: Path, model_dir: Path | None) -> None:
    """Convert EasyOCR's .pth files to ONNX, without torch.

    SOURCE_DIR is usually ~/.EasyOCR/model. Only the files that EasyOCR publishes are accepted.
    """
    from fleetocr.models.easyocr.importing import CHECKPOINTS, find_checkpoints, import_checkpoint

    found = find_checkpoints(source_dir) or find_checkpoints(source_dir / "model")
    if not found:
        raise ModelError(f"{source_dir} holds none of {', '.join(name for name, _ in CHECKPOINTS.values())}")
    root, failures = fetch.models_root(model_dir), []
    for spec, checkpoint in found.items():
        try:
            click.echo(f"{checkpoint} -> {import_checkpoint(spec, checkpoint, root)}")
        except ModelError as error:
            failures.append(str(error))
    for other in sorted(set(checkpoint.parent.glob("*.pt*")) - set(found.values())):
        click.echo(f"Skipped {other}: it is not CRAFT or a second-generation recogniser", err=True)
    if failures:
        raise ModelError("\n".join(failures))


def state(network: NetworkSpec, model_dir: Path | None) -> str:
    files = fetch.examine(network, fetch.models_root(model_dir))
    if files is None:
        return "missing"
    if files.known:
        return "ready"
    return "unknown hash, so no shortcut is used" if fetch.named_folder(model_dir) else "damaged"
