"""Finding weights where an EasyOCR user keeps them."""

import os
from contextlib import suppress
from pathlib import Path

from fleetocr.core.files import cache_dir
from fleetocr.errors import ModelError
from fleetocr.models.easyocr.importing import find_checkpoints, import_checkpoint
from fleetocr.models.specs import ModelSpec, NetworkSpec
from fleetocr.models.store import fetch


class MissingWeightsError(ModelError, FileNotFoundError):
    """EasyOCR raises FileNotFoundError for this."""


def locate_model(spec: ModelSpec, storage: fetch.ModelDir, download: bool) -> list[fetch.NetworkFiles]:
    """As `fetch.locate_model` gives them, with a draft that is downloaded only along with another network."""
    named, cache = fetch.named_folder(None), cache_dir() / "models"
    home = os.environ.get("EASYOCR_MODULE_PATH") or os.environ.get("MODULE_PATH") or "~/.EasyOCR"
    folder = Path(storage or Path(home, "model")).expanduser()

    def on_disk(network: NetworkSpec) -> fetch.NetworkFiles | None:
        for root in filter(None, (folder, named, cache)):
            if (files := fetch.examine(network, root)) and (files.known or root != cache):
                return files
        if checkpoint := find_checkpoints(folder).get(network):
            import_checkpoint(network, checkpoint, cache)
            return fetch.locate(network, cache)
        return None

    def downloaded(network: NetworkSpec) -> fetch.NetworkFiles:
        if named or not download:
            reason = "FLEETOCR_MODEL_DIR is set" if named else "download_enabled is false"
            raise MissingWeightsError(
                f"{network.name} is in neither {folder} nor {named or cache}, "
                f"and is not downloaded because {reason}"
            )
        return fetch.fill(network, folder if storage else cache)

    found = [on_disk(network) for network in spec.networks]
    networks = [files or downloaded(network) for network, files in zip(spec.networks, found, strict=True)]
    draft = spec.draft and on_disk(spec.draft)
    if spec.draft and not draft and None in found:
        with suppress(ModelError):
            draft = downloaded(spec.draft)
    return [*networks, draft] if draft and draft.known else networks
