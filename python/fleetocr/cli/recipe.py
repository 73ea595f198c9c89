"""All that decides what `fleetocr read` makes of a file, other than the file itself."""

from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from fleetocr.cli.records import digest, file_digest
from fleetocr.core.fingerprint import fingerprint
from fleetocr.models.registry import choose
from fleetocr.models.store.fetch import locate_model

# Every build of ONNX Runtime is listed, since two of them overwrite each other.
LIBRARIES = [
    *("onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-ep-webgpu"),
    *("fonttools", "numpy", "onnx", "pikepdf", "pillow", "pillow-heif", "pypdfium2"),
]
# An option counts unless it is listed here. A password changes no text, and must leave no trace on disk.
WITHOUT_EFFECT = {"threads", "password", "model_dir"}


def recipe(options: Mapping[str, Any]) -> str:
    """A digest of these options of `Reader` and `read_many`, the model's files and the software."""
    chosen = {name: value for name, value in options.items() if name not in WITHOUT_EFFECT}
    chosen["pages"] = sorted(chosen["pages"] or ())
    networks = [
        (files.sha256, files.known, files.spec.config and file_digest(files.config))
        for files in locate_model(choose(options["model"], options["languages"]), options["model_dir"])
    ]
    return digest([chosen, networks, fingerprint(), versions(LIBRARIES)])


def versions(packages: list[str]) -> dict[str, str]:
    """Of those that are installed."""
    found = {}
    for package in packages:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found
