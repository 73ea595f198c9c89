"""`fleetocr doctor`: what is installed, and how a model would run."""

import platform
import sys
from contextlib import closing
from pathlib import Path

import click

from fleetocr import __version__, _native
from fleetocr.cli.models import state
from fleetocr.cli.options import reader_options
from fleetocr.cli.recipe import LIBRARIES, versions
from fleetocr.concurrency.workers import Workers
from fleetocr.core.files import cache_dir
from fleetocr.errors import ModelError
from fleetocr.models.registry import choose, load
from fleetocr.models.store import fetch
from fleetocr.runtime import available_devices

WITHOUT_DRAFT = "so reading is slower; `fleetocr models download` adds it"
DRAFT_STATES = {
    "ready": "ready",
    "missing": f"missing, {WITHOUT_DRAFT}",
    "damaged": f"damaged, {WITHOUT_DRAFT}",
}
OTHER_DRAFT = "unknown hash, so it is not used"


@click.command("doctor")
@reader_options
def command(
    model: str,
    languages: list[str] | None,
    device: str,
    threads: int | None,
    exact: bool,
    model_dir: Path | None,
) -> None:
    """Show versions, hardware, model files and what each network runs on. Downloads nothing."""
    _show("fleetocr", __version__)
    _show("Python", f"{platform.python_version()} at {sys.executable}, on {platform.platform()}")
    for package, version in versions([*LIBRARIES, "huggingface_hub"]).items():
        _show(package, version)
    _show("instruction set", f"{_native.active_isa()} (this CPU has {', '.join(_native.supported_isas())})")
    _show("devices", ", ".join(available_devices()))
    _show("cache", cache_dir())
    with closing(Workers(threads)) as workers:
        _show("threads", workers.threads)
        spec, root = choose(model, languages), fetch.models_root(model_dir)
        _show("model", model)
        roles = {"detector": spec.detector, "recogniser": spec.recognizer}
        states = {role: state(network, model_dir) for role, network in roles.items()}
        for role, network in roles.items():
            _show(role, f"{network.path(root, network.onnx)}: {states[role]}")
        if draft := spec.draft:
            found = state(draft, model_dir)
            _show("draft", f"{draft.path(root, draft.onnx)}: {DRAFT_STATES.get(found, OTHER_DRAFT)}")
        if {"missing", "damaged"} & set(states.values()):
            raise ModelError(f"{model} is not ready; run `fleetocr models download` with the same options")
        detector, recognizer = load(spec, model_dir=model_dir, device=device, exact=exact, workers=workers)
        for role, path in zip(roles, (detector.path, recognizer.path), strict=True):
            _show(f"{role} runs on", path)


def _show(name: str, value: object) -> None:
    click.echo(f"{name:22} {value}")
