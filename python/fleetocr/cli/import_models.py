"""`fleetocr models import`."""

from pathlib import Path

import click

from fleetocr.errors import ModelError
from fleetocr.models.store.fetch import models_root


@click.command("import")
@click.argument("source_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--model-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write them. Default: $FLEETOCR_MODEL_DIR, or the download cache.",
)
def command(source_dir: Path, model_dir: Path | None) -> None:
    """Convert EasyOCR's .pth files to ONNX, without torch.

    SOURCE_DIR is usually ~/.EasyOCR/model. Only the files that EasyOCR publishes are accepted.
    """
    from fleetocr.models.easyocr.importing import CHECKPOINTS, find_checkpoints, import_checkpoint

    found = find_checkpoints(source_dir) or find_checkpoints(source_dir / "model")
    if not found:
        raise ModelError(f"{source_dir} holds none of {', '.join(name for name, _ in CHECKPOINTS.values())}")
    failures = []
    for spec, checkpoint in found.items():
        try:
            click.echo(f"{checkpoint} -> {import_checkpoint(spec, checkpoint, models_root(model_dir))}")
        except ModelError as error:
            failures.append(str(error))
    for other in sorted(set(checkpoint.parent.glob("*.pt*")) - set(found.values())):
        click.echo(f"Skipped {other}: it is not CRAFT or a second-generation recogniser", err=True)
    if failures:
        raise ModelError("\n".join(failures))
