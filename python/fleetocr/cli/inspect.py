"""`fleetocr inspect`: what an ONNX model takes and gives."""

from pathlib import Path

import click

from fleetocr.runtime import Session

model_argument = click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))


@click.command("inspect")
@model_argument
def command(model: Path) -> None:
    """Show the inputs and outputs of an ONNX file. A ? is a dynamic dimension."""
    session = Session(model, threads=1, optimization="none")
    width = max(len(spec.name) for spec in session.inputs + session.outputs)
    for role, specs in ("input", session.inputs), ("output", session.outputs):
        for spec in specs:
            click.echo(f"{role:6}  {spec.name:{width}}  {spec}")
