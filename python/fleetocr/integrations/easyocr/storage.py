"""Finding weights where an EasyOCR user keeps them."""

import os
from pathlib import Path

from fleetocr.core.files import cache_dir
from fleetocr.errors import ModelError
from fleetocr.models.easyocr.importing import find_checkpoints, import_checkpoint
from fleetocr.models.specs import NetworkSpec
from fleetocr.models.store import fetch


class MissingWeightsError(ModelError, FileNotFoundError):
    """EasyOCR raises FileNotFoundError for this."""


def locate(spec: NetworkSpec, storage: fetch.ModelDir, download: bool) -> fetch.NetworkFiles:
    """Look for ONNX files, then for EasyOCR's own checkpoints, and only then on the hub."""
    named, cache = fetch.named_folder(None), cache_dir() / "models"
    home = os.environ.get("EASYOCR_MODULE_PATH") or os.environ.get("MODULE_PATH") or "~/.EasyOCR"
    folder = Path(storage or Path(home, "model")).expanduser()
    for root in filter(None, (folder, named, cache)):
        if (files := fetch.examine(spec, root)) and (files.known or root != cache):
            return files
    if checkpoint := find_checkpoints(folder).get(spec):
        import_checkpoint(spec, checkpoint, cache)
        return fetch.locate(spec, cache)
    if named or not download:
        reason = "FLEETOCR_MODEL_DIR is set" if named else "download_enabled is false"
        raise MissingWeightsError(
            f"{spec.name} is in neither {folder} nor {named or cache}, and is not downloaded because {reason}"
        )
    return fetch.fill(spec, folder if storage else cache)
