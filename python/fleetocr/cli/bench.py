"""`fleetocr bench`: how long an ONNX model takes."""

import timeit
from pathlib import Path

import click
import numpy as np

from fleetocr.cli.inspect import model_argument
from fleetocr.cli.options import device_option, threads_option
from fleetocr.runtime.session import OPTIMIZATIONS, Session


@click.command("bench", context_settings={"show_default": True})
@model_argument
@device_option
@threads_option
@click.option("--optimization", type=click.Choice(list(OPTIMIZATIONS)), default="all")
@click.option("--dynamic", type=click.IntRange(0), default=1, help="The size of each dynamic dimension.")
@click.option("--shape", "shapes", multiple=True, metavar="NAME=1x3x640x640", help="One input's whole shape.")
@click.option("--warmup", type=click.IntRange(0), default=3, help="Runs before the timed ones.")
@click.option("--iterations", type=click.IntRange(1), default=20, help="Timed runs.")
def command(
    model: Path,
    device: str,
    threads: int | None,
    optimization: str,
    dynamic: int,
    shapes: tuple[str, ...],
    warmup: int,
    iterations: int,
) -> None:
    """Time an ONNX file on inputs of zeros."""
    session = Session(model, device=device, threads=threads, optimization=optimization)
    feed = session.zero_inputs(dynamic, shapes=dict(map(_named_shape, shapes)))
    click.echo(f"{session.provider}, threads: {session.threads}")
    for name, value in feed.items():
        click.echo(f"{name}: {list(np.shape(value))}")
    times = 1000 * np.array(timeit.repeat(lambda: session.run(feed), number=1, repeat=warmup + iterations))
    least, median, most = np.percentile(times[warmup:], [0, 50, 100])
    click.echo(f"first run {times[0]:.3f} ms")
    click.echo(f"{iterations} runs: median {median:.3f} ms, least {least:.3f}, most {most:.3f}")


def _named_shape(text: str) -> tuple[str, list[int]]:
    name, _, shape = text.rpartition("=")
    if not name or not all(size.isdecimal() for size in shape.split("x")):
        raise click.BadParameter(f"expected NAME=1x3x640x640; got {text!r}", param_hint="--shape")
    return name, [int(size) for size in shape.split("x")]
